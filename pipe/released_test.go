package pipe

import (
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

var release = flag.Bool("release", false, "add a model of each example that has none in this format version")

// The files were written on amd64, so under qemu this also shows that ARM gives the same answers.
func TestReleasedModelsStillOpen(t *testing.T) {
	if *release {
		addReleasedModels(t)
	}
	paths := Must(filepath.Glob("testdata/released/*/*.model"))
	if len(paths) == 0 {
		t.Fatal("there are no released models")
	}
	for _, path := range paths {
		var want []Prediction
		ReadJSON(t, path+".json", &want)
		model := Must(Load(t.Context(), path))
		recordings, _ := tones(trained+tried, model.Spec())
		for i, w := range want {
			got := Must(model.Predict(t.Context(), recordings[trained+i]))
			if Close(t, path, append(got.Scores, got.Distance), append(w.Scores, w.Distance), 1e-4); got.Label != w.Label || got.Unknown != w.Unknown {
				t.Errorf("%s: got %v, want %v", path, got, w)
			}
		}
	}
}

func addReleasedModels(t *testing.T) {
	dir := filepath.Join("testdata", "released", fmt.Sprint(FormatVersion))
	Must(0, os.MkdirAll(dir, 0o777))
	for _, text := range examples {
		path := filepath.Join(dir, fmt.Sprintf("%08x.model", crc32.ChecksumIEEE([]byte(text))))
		if _, err := os.Stat(path); err == nil {
			continue
		}
		model, test, _ := fitTones(t, Must(Parse(text))[0])
		var answers []Prediction
		for p, err := range model.PredictAll(t.Context(), test[:3]) {
			answers = append(answers, Must(p, err))
		}
		Must(0, model.Save(t.Context(), path))
		Must(0, os.WriteFile(path+".json", Must(json.Marshal(answers)), 0o666))
	}
}
