package stream

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/format/npy"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// drifting returns two channels at 100 Hz, as make_continuous.py does.
func drifting(length int) nd.Array {
	a := nd.Real(nil, 2, length).WithRoles(nd.Channel, nd.Time)
	for channel := range 2 {
		for i := range length {
			c, t := float64(channel), float64(i)/100
			v := 50 * math.Sin(0.9*t+c)
			for _, f := range []float64{1.3, 7, 11, 29, 47} {
				v += math.Sin(2*math.Pi*f*t + c*f)
			}
			a.Re = append(a.Re, v)
		}
	}
	a.Rate = 100
	return a
}

// cutAt opens stretches of a recording that start at some time samples. Their labels take turns.
func cutAt(t *testing.T, recording nd.Array, starts []int, length int) *data.Set {
	var file bytes.Buffer
	Must(0, npy.Write(&file, recording, npy.Double))
	manifest := []byte("path,label,start,end\n")
	for i, start := range starts {
		manifest = fmt.Appendf(manifest, "long.npy,%c,%d,%d\n", 'a'+i%2, start, start+length)
	}
	dir := t.TempDir()
	Must(0, os.WriteFile(filepath.Join(dir, "long.npy"), file.Bytes(), 0o666))
	Must(0, os.WriteFile(filepath.Join(dir, "manifest.csv"), manifest, 0o666))
	return Must(data.Open(t.Context(), dir, data.Options{Rate: 100, Axes: recording.Roles()}))
}

func TestAFilteredEpochIsCutFromTheFilteredRecording(t *testing.T) {
	var ref struct {
		Starts  []int
		Length  int
		Filters []struct {
			Stage  string
			Epochs [][]float64
		}
	}
	Reference(t, "continuous", &ref)
	set := cutAt(t, drifting(3000), ref.Starts, ref.Length)
	for _, f := range ref.Filters {
		out := Must(eval.Transform(t.Context(), set, Must(pipe.Parse(f.Stage))[0], eval.Options{}))
		for i, want := range f.Epochs {
			Close(t, f.Stage, out.Entry(i).Re, want, 2e-3)
		}
	}
}

func every(hop, end int) (starts []int) {
	for start := 0; start <= end; start += hop {
		starts = append(starts, start)
	}
	return starts
}

func TestAFeedGetsTheScoresOfPredict(t *testing.T) {
	const window, length = 50, 1500
	recording := drifting(length)
	for i, v := range Noise(Rand(1), 2, length).Data {
		recording.Re[i] += v
	}
	set := cutAt(t, recording, every(window, length-window), window)
	var alone []nd.Array
	var labels []string
	for _, s := range set.Samples {
		a := Must(s.Read(t.Context()))
		alone, labels = append(alone, a.WithValues(a.Re)), append(labels, s.Label)
	}
	const views = "(bandpass(lo=2, hi=9) | cov | logm | euclid | gauss) + (cov | logm | euclid | gauss) | ridge"
	for _, pipeline := range []string{"bandpass(lo=1, hi=40) | cov | tangent | logistic", "bandpass | auto", views} {
		for cameCut, train := range map[bool]*data.Set{false: set, true: Must(data.FromArrays(alone, labels))} {
			model := Must(eval.Train(t.Context(), train, pipeline, eval.Options{})).Model
			r := Must(New(model, Options{Window: window, Hop: window}))
			found := append(Must(r.Push(t.Context(), recording)), Must(r.Flush(t.Context()))...)
			if len(found) != len(alone) || cameCut != (r.Delay() == 0) {
				t.Fatalf("%s: %d windows, with a delay of %d", pipeline, len(found), r.Delay())
			}
			for i, g := range found {
				want := Must(model.Predict(t.Context(), Must(train.Samples[i].Read(t.Context()))))
				Close(t, pipeline, g.Scores, want.Scores, 0)
				Within(t, "heard", float64(g.Heard), float64(min(length, g.End+int64(r.Delay()))), 0)
			}
		}
	}
}
