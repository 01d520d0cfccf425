package pipe_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/internal/testkit/tones"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

func fitTones(t testing.TB, pipeline string) (*pipe.Model, []data.Sample) {
	train, test := tones.For(pipeline, 1)
	return Must(eval.Train(t.Context(), train, pipeline, eval.Options{})).Model, test.Samples
}

func fileOf(m *pipe.Model) []byte {
	var file bytes.Buffer
	Must(0, m.Write(&file))
	return file.Bytes()
}

func modelOf(file []byte) (*pipe.Model, error) {
	return pipe.Read(context.Background(), bytes.NewReader(file), int64(len(file)))
}

func TestThreadsDoNotChangeTheModel(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, text := range tones.Pipelines {
		var files [][]byte
		for _, threads := range []int{1, 5} {
			runtime.GOMAXPROCS(threads)
			model, _ := fitTones(t, text)
			files = append(files, fileOf(model))
		}
		if !bytes.Equal(files[0], files[1]) {
			t.Errorf("%s depends on the thread count", text)
		}
	}
}

func TestGoroutinesShareAModel(t *testing.T) {
	model, test := fitTones(t, tones.Pipelines[3])
	recording := Must(test[0].Read(t.Context()))
	want := Must(model.Predict(t.Context(), recording))
	var users sync.WaitGroup
	for range 4 {
		users.Go(func() {
			if got := Must(model.Predict(t.Context(), recording)); !reflect.DeepEqual(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
	users.Wait()
}

func TestAnEmptyModelRefuses(t *testing.T) {
	var model pipe.Model
	_, test := tones.For("", 1)
	_, err := model.Predict(t.Context(), nd.Real([]float64{1}))
	Refuses(t, err, "empty")
	_, err = model.Transform(t.Context(), test.Samples)
	Refuses(t, err, "empty")
	_, err = model.Calibrate(t.Context(), test.Samples)
	Refuses(t, err, "empty")
	Refuses(t, model.Write(io.Discard), "empty")
}

func ExampleParse() {
	specs, _ := pipe.Parse("db | yen | flat | euclid | knn(k={1,5})")
	fmt.Println(specs[1])

	_, err := pipe.Parse("flat | pca(dim=30) | euclid | svm")
	fmt.Println(err)
	// Output:
	// db(top=all) | yen(to=binary) | flat | euclid | knn(k=5, balance=auto)
	// svm takes kernel values but is given distances
	//   flat | pca(dim=30) | euclid | svm
	//                                 ^ put gauss, laplace or hermite before it
}

func TestStrangeRecordings(t *testing.T) {
	model, _ := fitTones(t, tones.Pipelines[0])
	_, err := model.Predict(t.Context(), nd.Real(make([]float64, 8), 2, 2, 2))
	Refuses(t, err, "the training samples are real matrices")

	model, _ = fitTones(t, "flat | euclid | knn")
	_, err = model.Predict(t.Context(), Noise(Rand(2), 110, 4).Array())
	Refuses(t, err, "it has 110 channels, and the training samples have 4; if its time runs along the other axis")
}

func TestDamageIsDetected(t *testing.T) {
	model, _ := fitTones(t, tones.Pipelines[1])
	file := fileOf(model)
	for at := 0; at < len(file); at += 7 {
		if _, err := modelOf(file[:at]); err == nil {
			t.Fatalf("a file cut at %d loads", at)
		}
		altered := slices.Clone(file)
		altered[at] ^= 0x10
		// Some bytes of a zip file, such as dates, hold nothing of the model.
		if loaded, err := modelOf(altered); err == nil && !bytes.Equal(fileOf(loaded), file) {
			t.Fatalf("a change at %d gives another model", at)
		}
	}
}

// FuzzModel changes one member of a model and mends the checksums, so that the change reaches the loader.
// Whatever loads must predict, or say why not.
func FuzzModel(f *testing.F) {
	var archives []*zip.Reader
	var recordings []nd.Array
	for _, text := range tones.Pipelines {
		if strings.Contains(text, "cnn1") { // slow to train, and loaded as cnn2 is
			continue
		}
		model, test := fitTones(f, text)
		file := fileOf(model)
		archive := Must(zip.NewReader(bytes.NewReader(file), int64(len(file))))
		for k := range archive.File {
			f.Add(uint8(len(archives)), uint8(k), uint16(128), []byte{0, 0, 0x80, 0x40})
		}
		archives, recordings = append(archives, archive), append(recordings, Must(test[0].Read(f.Context())))
	}
	for _, path := range Must(filepath.Glob("testdata/released/1/re*.model")) { // so that the migration is fuzzed too
		file := Must(os.ReadFile(path))
		f.Add(uint8(len(archives)), uint8(0), uint16(200), []byte("2"))
		archives = append(archives, Must(zip.NewReader(bytes.NewReader(file), int64(len(file)))))
		recordings = append(recordings, Must(data.ReadArray(f.Context(), path+".npz", data.Options{Var: "x0"})))
	}
	f.Fuzz(func(t *testing.T, which, member uint8, at uint16, patch []byte) {
		archive := archives[int(which)%len(archives)]
		var file bytes.Buffer
		w := zip.NewWriter(&file)
		for k, entry := range archive.File {
			content := Must(io.ReadAll(Must(entry.Open())))
			if k == int(member)%len(archive.File) {
				copy(content[int(at)%len(content):], patch)
			}
			Must(Must(w.CreateHeader(&zip.FileHeader{Name: entry.Name})).Write(content))
		}
		Must(0, w.Close())
		if model, err := modelOf(file.Bytes()); err == nil {
			p, err := model.Predict(t.Context(), recordings[int(which)%len(archives)])
			if err == nil && len(p.Scores) != len(model.Classes()) {
				t.Errorf("%d scores for %d classes", len(p.Scores), len(model.Classes()))
			}
		}
	})
}
