package pipe_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/format/npy"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/internal/testkit/tones"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/sim"
)

// addReleasedModels saves a model of every stage, of auto on every kind of sample, and of every way to learn a user.
func addReleasedModels(t *testing.T) {
	for _, text := range tones.Pipelines {
		model, test := fitTones(t, text)
		pin(t, fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))), model, test)
	}
	train := func(set *data.Set, pipeline string, opts eval.Options) *pipe.Model {
		return Must(eval.Train(t.Context(), set, pipeline, opts)).Model
	}
	for _, format := range []sim.Format{sim.Spectrograms, sim.Signals, sim.Points, sim.RangeDoppler} {
		set := Must(sim.Study{People: 2, Repeats: 1, Seed: 1}.SetOf(format))
		test := Must(sim.Study{People: 1, Repeats: 1, Seed: 2}.SetOf(format)).Samples
		pinWithInputs(t, "auto-"+string(format), train(set, "auto", eval.Options{}), test)
	}
	for name, pipeline := range map[string]string{
		"signal": "auto", "spd": "spd | auto", "small": "auto(size=small)", "scorer": "cov | logm | logistic",
	} {
		set, test := tones.For(pipeline, 1)
		model := train(set, pipeline, eval.Options{})
		pinWithInputs(t, name, model, test.Samples)
		own := slices.Clone(test.Samples[3:])
		own[0].Label, own[1].Label = "new", ""
		pinWithInputs(t, "personal-"+name, Must(model.Calibrate(t.Context(), own)), test.Samples)
	}
	set, test := tones.For("auto", 1)
	pinWithInputs(t, "background", train(set, "auto", eval.Options{Background: []string{"low"}}), test.Samples)
	for i := range set.Samples {
		set.Samples[i].Label = fmt.Sprint(i % len(tones.Classes))
	}
	for name, pipeline := range map[string]string{"auto": "auto", "small": "auto(size=small)"} {
		pinWithInputs(t, "regression-"+name, train(set, pipeline, eval.Options{Regress: true}), test.Samples)
	}
}

// pin saves a model with its answers, and returns its path. It is empty if the model was there already.
func pin(t *testing.T, name string, model *pipe.Model, test []data.Sample) string {
	path := filepath.Join("testdata", "released", fmt.Sprint(pipe.FormatVersion), name+".model")
	if _, err := os.Stat(path); err == nil {
		return ""
	}
	Must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	Must(0, model.Save(t.Context(), path))
	Must(0, os.WriteFile(path+".json", Must(json.Marshal(answersOf(t, model, test[:3]))), 0o666))
	return path
}

// pinWithInputs saves the recordings too, in single precision, so that no simulator has to go on giving the same ones.
func pinWithInputs(t *testing.T, name string, model *pipe.Model, test []data.Sample) {
	path := pin(t, name, model, test)
	if path == "" {
		return
	}
	file := Must(os.Create(path + ".npz"))
	archive := zip.NewWriter(file)
	for i, s := range test[:3] {
		Must(0, npy.Write(Must(archive.Create(fmt.Sprintf("x%d.npy", i))), Must(s.Read(t.Context())), npy.Single))
	}
	Must(0, archive.Close())
	Must(0, file.Close())
	answers := answersOf(t, model, inputsFor(t, path, model))
	Must(0, os.WriteFile(path+".json", Must(json.Marshal(answers)), 0o666))
}
