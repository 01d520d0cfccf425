package pipe_test

import (
	"archive/zip"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/internal/testkit/tones"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

var release = flag.Bool("release", false, "add a model of each example that has none in this format version")

// inputsFor returns the recordings that a released model's answers are for: those beside it, or else tones.
func inputsFor(t *testing.T, path string, model *pipe.Model) []data.Sample {
	if _, err := os.Stat(path + ".npz"); err != nil {
		_, test := tones.For(model.Spec().String(), 1)
		return test.Samples[:3]
	}
	var recordings []nd.Array
	for _, name := range []string{"x0", "x1", "x2"} {
		recordings = append(recordings, Must(data.ReadArray(t.Context(), path+".npz", data.Options{Var: name})))
	}
	return Must(data.FromArrays(recordings, nil)).Samples
}

// answersOf gives the output of a model with no learner as its Scores.
func answersOf(t *testing.T, model *pipe.Model, samples []data.Sample) (answers []pipe.Prediction) {
	for i, s := range samples {
		if model.Spec().Learns() {
			answers = append(answers, Must(model.Predict(t.Context(), Must(s.Read(t.Context())))))
		} else {
			out := Must(model.Transform(t.Context(), samples[i:i+1]))
			answers = append(answers, pipe.Prediction{Scores: out.Entry(0).Re})
		}
	}
	return answers
}

// The files were written on amd64, so under qemu this also shows that ARM gives the same answers.
func TestReleasedModelsStillOpen(t *testing.T) {
	if *release {
		addReleasedModels(t)
	}
	for version := 1; version <= pipe.FormatVersion; version++ {
		paths := Must(filepath.Glob(fmt.Sprintf("testdata/released/%d/*.model", version)))
		if len(paths) == 0 {
			t.Errorf("there are no released models of version %d", version)
		}
		for _, path := range paths {
			t.Run(path, func(t *testing.T) { checkReleased(t, path) })
		}
	}
}

func checkReleased(t *testing.T, path string) {
	var want []pipe.Prediction
	ReadJSON(t, path+".json", &want)
	model := Must(pipe.Load(t.Context(), path))
	for _, m := range []*pipe.Model{model, Must(modelOf(fileOf(model)))} {
		for i, got := range answersOf(t, m, inputsFor(t, path, m)) {
			Close(t, "scores", got.Scores, want[i].Scores, 1e-5)
			Within(t, "distance", got.Distance, want[i].Distance, 1e-5*want[i].Distance)
			if got.Unknown != want[i].Unknown || got.Label != want[i].Label && !m.Regresses() {
				t.Errorf("got %v, want %v", got, want[i])
			}
		}
	}
	// An option that a file does not spell out would take today's default, so a new option needs a migration.
	archive := Must(zip.OpenReader(path))
	defer archive.Close()
	var meta struct{ Pipeline string }
	Must(0, json.NewDecoder(Must(archive.Open("meta.json"))).Decode(&meta))
	migrated := strings.NewReplacer("balance=false", "") // what the migrations spell out
	options := func(text string) int { return strings.Count(migrated.Replace(text), "=") }
	if options(meta.Pipeline) != options(model.Spec().String()) {
		t.Errorf("%s was read as %s", meta.Pipeline, model.Spec())
	}
}

func TestVersion1GetsAReading(t *testing.T) {
	load := func(name string) *pipe.Model {
		return Must(pipe.Load(t.Context(), "testdata/released/1/"+name+".model"))
	}
	for name, want := range map[string]string{
		"auto-signal":       "signal [channel time] [C3 C4 Cz] 250 true",
		"auto-time-in-rows": "signal [time channel] [x y z] 0 true",
		"auto-one-channel":  "signal [time] [] 0 false",
		"auto-iq":           "iq [time] [] 0 false",
		"auto-chirps":       "chirps [chirp channel sample] [] 0 false",
		"auto-spectrogram":  "spectrogram [doppler time] [] 31.25 false",
		"auto-frames":       "frames [time row column] [] 0 false",
		"auto-spd":          "spd [row column] [] 0 false",
		"auto-vector":       "vector [time] [] 0 false",
	} {
		r := load(name).Reading()
		if got := fmt.Sprintln(r.Kind, r.Roles(), r.Channels(), r.Rate, r.Steady); got != want+"\n" {
			t.Errorf("%s: got %s want %s", name, got, want)
		}
	}
	if spec := load("auto-chirps").Spec().String(); !strings.HasPrefix(spec, "fmcw(bins=8, first=0,") {
		t.Errorf("a model of range bin 0 became %.40s", spec)
	}
	old := load("auto-vector")
	newcomer := inputsFor(t, "testdata/released/1/auto-vector.model", old)[2:]
	newcomer[0].Label = "new"
	if got := answersOf(t, Must(old.Calibrate(t.Context(), newcomer)), newcomer)[0]; got.Label != "new" || got.Unknown {
		t.Errorf("after calibration, its own example is %v", got)
	}
}
