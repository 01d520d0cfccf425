package eval

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestPublicSetsAsTheirAuthorsSavedThem(t *testing.T) {
	const sessions = "subject{subject}/session{session}/*.csv"
	for _, c := range []struct {
		path string
		opts data.Options
		want string // samples, their shape and rate, and people
	}{
		{"wand", data.Options{Paths: "{label}.*.csv"}, "250 [150 6] 100 0"},
		{"myo", data.Options{
			Paths: "{subject}-{session}/*.txt", LabelColumn: "9", Window: data.Span{Length: 50}, Hop: data.Span{Length: 200},
		}, "4804 [50 8] 0 5"},
		{"muse/P300", data.Options{
			Paths: sessions, Epoch: [2]float64{0, 0.8}, Events: map[string]string{"1": "other", "2": "target"},
			Channels: []string{"TP9", "AF7", "AF8", "TP10"},
		}, "2127 [205 4] 256 1"},
		{"muse/SSVEP", data.Options{
			Paths: sessions, Epoch: [2]float64{1, 3}, Events: map[string]string{"1": "30Hz", "2": "20Hz"},
		}, "449 [512 5] 256 3"},
		{"imagery", data.Options{Var: "data", LabelsVar: "label", Rate: 250}, "1080 [1000 3] 250 9"},
	} {
		t.Run(c.path, func(t *testing.T) {
			set := Must(data.Open(t.Context(), PublicData(t, c.path), c.opts))
			defer set.Close()
			s := Must(set.Summarise(t.Context()))
			if got := fmt.Sprint(s.Samples, s.Shapes[0].Largest, s.Rate, len(s.Subjects)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			if s.Kind != data.Signal || len(s.Unusable) > 0 || c.path == "muse/P300" && s.Classes["target"] != 325 {
				t.Errorf("got %+v", s)
			}
			if c.path != "wand" {
				return
			}
			if got := Must(Run(t.Context(), set, []string{"auto"}, Options{Seed: 1})).Results[0].Accuracy; got < 0.94 {
				t.Errorf("%.3f right", got)
			}
		})
	}
}

// A habit is one way to save clips as text.
type habit struct {
	columns   []string // x, y, z and any others, in their order
	hasHeader bool
	separator string
	offset    float64
	layout    int
	clockName string
}

func randomHabit(rng *rand.Rand) habit {
	h := habit{
		columns: []string{"x", "y", "z"}, hasHeader: rng.IntN(3) > 0, layout: rng.IntN(4),
		separator: []string{",", ";", "\t", " ", ", "}[rng.IntN(5)],
		offset:    []float64{0, 0, 512, -4000}[rng.IntN(4)],
		clockName: []string{"time", "Timestamp", "millis", "Zeit"}[rng.IntN(4)],
	}
	if h.hasHeader {
		rng.Shuffle(3, func(i, j int) { h.columns[i], h.columns[j] = h.columns[j], h.columns[i] })
	}
	for _, other := range []string{h.clockName, "k", "code", "flag"} { // a clock, a counter, a label and a marker
		if rng.IntN(2) == 0 {
			h.columns = slices.Insert(h.columns, rng.IntN(len(h.columns)+1), other)
		}
	}
	return h
}

const clipRows, clipCount = 48, 40

// classOf puts the classes in order of recording, so that every other column gives them away.
func classOf(clip int) int { return 2 * clip / clipCount }

// clipsOf returns noise of time x 3, in which each class has one channel louder by some gain.
func clipsOf(rng *rand.Rand, gain float64) (clips []*nd.Matrix) {
	for i := range clipCount {
		m := Noise(rng, clipRows, 3)
		for row := range clipRows {
			m.Row(row)[2*classOf(i)] *= gain
		}
		clips = append(clips, m)
	}
	return clips
}

func (h habit) text(clip int, m *nd.Matrix) []byte {
	var lines []string
	if h.hasHeader {
		lines = append(lines, strings.Join(h.columns, h.separator))
	}
	for row := range m.Rows {
		var cells []string
		for _, name := range h.columns {
			value := map[string]float64{
				h.clockName: float64(5000*clip + 10*row), "k": float64(clipRows*clip + row), "code": float64(10 * classOf(clip)),
			}[name]
			if channel := strings.Index("xyz", name); channel >= 0 {
				value = h.offset + math.Round(1000*m.Row(row)[channel])/1000
			}
			if name == "flag" && row == 5 {
				value = float64(20 + 20*classOf(clip))
			}
			cells = append(cells, fmt.Sprintf("%.3f", value))
		}
		lines = append(lines, strings.Join(cells, h.separator))
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

// save writes the clips, and returns the options that open them, in their order.
func (h habit) save(t *testing.T, clips []*nd.Matrix) (dir string, opts data.Options) {
	dir = t.TempDir()
	manifest := "file,label\n"
	for i, m := range clips {
		format := []string{"%c/%d.csv", "%c_%d.csv", "%c/session1/%d.txt", "clips/%[2]d.csv"}[h.layout]
		name := fmt.Sprintf(format, 'a'+classOf(i), i)
		manifest += fmt.Sprintf("%s,%c\n", name, 'a'+classOf(i))
		Must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		Must(0, os.WriteFile(filepath.Join(dir, name), h.text(i, m), 0o666))
	}
	switch h.layout {
	case 1:
		opts.Paths = "{label}_*.csv"
	case 3:
		Must(0, os.WriteFile(filepath.Join(dir, "labels.csv"), []byte(manifest), 0o666))
	}
	return dir, opts
}

func (h habit) open(t *testing.T, clips []*nd.Matrix, reading *data.Reading) (*data.Set, error) {
	dir, opts := h.save(t, clips)
	opts.Reading = reading
	return data.Open(t.Context(), dir, opts)
}

// The same clips, saved in two ways, get the same answers or a refusal. Noise saved in any way stays at chance.
func TestHowClipsAreSavedChangesNothing(t *testing.T) {
	const pipeline = "cov | logeuclid | mdm"
	plain := habit{columns: []string{"x", "y", "z"}, hasHeader: true, separator: ","}
	answered, asked := 0, 0
	Property(t, 30, func(t *testing.T, rng *rand.Rand) {
		old, fresh := clipsOf(rng, 1.2), clipsOf(rng, 1.2)
		trainedAs, askedAs := randomHabit(rng), randomHabit(rng)
		if !trainedAs.hasHeader || !askedAs.hasHeader { // nothing could then tell the order of the channels
			for _, h := range []*habit{&trainedAs, &askedAs} {
				h.columns = inOrder(h.columns)
			}
		}
		answers := func(trainedAs, askedAs habit) (labels []string) {
			model := Must(Train(t.Context(), Must(trainedAs.open(t, old, nil)), pipeline, Options{})).Model
			set := Must(askedAs.open(t, fresh, new(model.Reading())))
			for p, err := range model.PredictAll(t.Context(), set.Samples) {
				if err != nil {
					t.Log(err)
					return nil
				}
				labels = append(labels, p.Label)
			}
			return labels
		}
		want, got := answers(plain, plain), answers(trainedAs, askedAs)
		asked++
		if got != nil {
			answered++
		}
		if got != nil && !slices.Equal(got, want) {
			t.Errorf("trained as %+v and asked as %+v:\n got %v\nwant %v", trainedAs, askedAs, got, want)
		}
		noise := Must(trainedAs.open(t, clipsOf(rng, 1), nil))
		if got := Must(Run(t.Context(), noise, []string{"flat | euclid | mdm"}, Options{})).Results[0].Accuracy; got > 0.8 {
			t.Errorf("noise saved as %+v scores %g", trainedAs, got)
		}
	})
	if 10*answered < 9*asked {
		t.Errorf("only %d of %d were answered", answered, asked)
	}
}

// Noise stays at chance beside a clock or a label, however short and wide its files are.
func TestWideNoiseStaysAtChance(t *testing.T) {
	Property(t, 20, func(t *testing.T, rng *rand.Rand) {
		rows, channels := 8+rng.IntN(40), 12+rng.IntN(40)
		place, isClock, hasHeader := rng.IntN(channels), rng.IntN(2) == 0, rng.IntN(2) == 0
		dir := t.TempDir()
		for clip := range clipCount {
			var text []byte
			for channel := 0; hasHeader && channel < channels; channel++ {
				text = fmt.Append(text, "e", channel, " ")
			}
			m := Noise(rng, rows, channels)
			for row := range rows {
				m.Set(row, place, float64(20*classOf(clip)))
				if isClock {
					m.Set(row, place, float64(5000*clip+10*row))
				}
				text = fmt.Append(text, "\n", strings.Trim(fmt.Sprint(m.Row(row)), "[]"))
			}
			Must(0, os.WriteFile(filepath.Join(dir, fmt.Sprint(classOf(clip), "_", clip, ".txt")), text, 0o666))
		}
		set := Must(data.Open(t.Context(), dir, data.Options{Paths: "{label}_*.txt"}))
		report := Must(Run(t.Context(), set, []string{"flat | euclid | mdm"}, Options{}))
		if got := report.Results[0].Accuracy; got > 0.8 {
			t.Errorf("%d x %d, with a clock: %t, with a header: %t, scores %g", rows, channels, isClock, hasHeader, got)
		}
	})
}

// inOrder puts x, y and z in that order, in the places that they have.
func inOrder(columns []string) []string {
	next := 0
	for j, name := range columns {
		if len(name) == 1 && strings.Contains("xyz", name) {
			columns[j] = "xyz"[next : next+1]
			next++
		}
	}
	return columns
}
