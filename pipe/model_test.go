package pipe

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/linalg"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// examples use every row of the catalogue between them, on the samples of tones.
var examples = []string{
	"fmcw(bins=3, first=0) | stft(window=16) | resize(cols=2) | flat | euclid | knn",
	"iq | center | stft(window=16, hop=8) | db | yen | flat | pca(dim=5) | euclid | hermite | svm",
	"iq | stft(window=16, hop=8) | log1p | crop(rows=12) | resize(rows=4, cols=3) | transpose | flat | pca(dim=4) | euclid | knn(k=3)",
	"stft(window=16, hop=8) | (db | yen | flat | euclid | gauss) + (flat | euclid | laplace) | svm",
	"bandpass(lo=1, hi=45, bands=3, rate=100) | cov | isometry(dim=8) | airm | mdm",
	"cov(lags=1, ridge=1e-3) | sspddr(steps=3) | maxvar(dim=3, steps=3) | stein | mdm",
	"cov(lags=1) | pddrspd(dim=6, steps=3) | lgspddr(dim=4) | logeuclid | hermite | svm",
	"stft(window=16, hop=4) | cloud | pca(dim=6) | cov(center=false) | psssd(dim=3, steps=3) | darg(dim=2, steps=3) | tangent-lr",
	"stft(window=16, hop=4) | equalize | hog | flat | euclid | mdm",
	"spd | tangent | pca | logistic",
	"cov2d | airm | knn",
	"stft(window=16, hop=4) | db | floor | focus(rows=16, cols=8) | flat | euclid | gauss | ridge(temperature=0.1)",
	"gabor(rows=4, steps=1) | flat | standardize | euclid | knn",
	"stft(window=16, hop=4) | cells(rows=3, steps=2) | (logeuclid | gauss(weight=3)) + (airm | gauss) + (stein | gauss) + (logm | euclid | gauss) | ridge",
	"cov(lags=1) | logm | logistic",
	"stft(window=16, hop=4) | svd(rank=2) | svddist | gauss | ridge",
	"stft(window=16, hop=4) | subspace(rank=1) | geodesic | mdm",
	"arma(dim=2, blocks=3) | projection | hermite(q=4) | direct",
	"stft(window=16, hop=8) | cloud | (emd | gauss) + (hausdorff | gauss) | ridge(centres=9)",
	"stft(window=16, hop=8) | resize(rows=40, cols=40) | cnn2(epochs=30, rate=0.01)",
	"stft(window=16, hop=8) | resize(rows=61, cols=61) | cnn1(epochs=12, batch=8)",
}

var classNames = []string{"high", "low", "middle"}

// tones returns noisy signals of 4 channels whose pitch is their class. The
// last few are longer than the rest, so a test on those has to crop.
func tones(n int, spec Spec) (recordings []nd.Array, labels []int) {
	rng := Rand(1)
	for i := range n {
		length, class := 100+rng.IntN(20)+max(0, 40*(i-n+3)), i%3
		m := Noise(rng, 4, length)
		for k := range m.Data {
			m.Data[k] = 0.2*m.Data[k] + math.Cos([]float64{2.2, 0.5, 1.3}[class]*float64(k%length-k/length))
		}
		a := m.Array()
		switch spec.views[0][0].name { // some stages take other things
		case "spd":
			a = linalg.MulSymmetric(linalg.N(m), linalg.T(m)).Array()
		case "cov2d":
			a = nd.Real(m.T().Data, length, 4, 1)
		}
		recordings, labels = append(recordings, a), append(labels, class)
	}
	return recordings, labels
}

const trained, tried = 24, 9

// fitTones fits a pipeline on the first tones, and tries it on the others as eval would.
func fitTones(t testing.TB, spec Spec) (model *Model, test []data.Sample, scores [][]float64) {
	recordings, labels := tones(trained+tried, spec)
	samples := Must(data.FromArrays(recordings, nil)).Samples
	cache := Must(Prepare(t.Context(), samples, []Spec{spec}, false))
	train := Training{Index: nd.Range(trained), Labels: learn.Labels{Of: labels[:trained], Classes: 3}}
	outcome, err := Must(cache.Fold(train, nd.Range(trained + tried)[trained:])).Trial(t.Context(), spec)
	if err == nil {
		model, _, err = cache.Fit(t.Context(), spec, train, classNames)
	}
	if err != nil {
		t.Fatal(err)
	}
	return model, samples[trained:], outcome.Scores
}

func fileOf(m *Model) []byte {
	var file bytes.Buffer
	Must(0, m.Write(&file))
	return file.Bytes()
}

func modelOf(file []byte) (*Model, error) {
	return Read(context.Background(), bytes.NewReader(file), int64(len(file)))
}

// variants returns each example, and each again with every word that an option of its stages lists.
func variants(t *testing.T) (all []Spec) {
	unused := slices.Clone(catalogue)
	for _, text := range examples {
		spec := Must(Parse(text))[0]
		all = append(all, spec)
		for _, s := range append(slices.Concat(spec.views...), *spec.learner) {
			if !slices.Contains(unused, s.stage) {
				continue
			}
			unused = slices.DeleteFunc(unused, func(other *stage) bool { return other == s.stage })
			for _, o := range s.options {
				for _, word := range o.Words {
					if word != s.args[o.Name] && word != "file" { // tones have no sample rate
						changed := step{stage: s.stage, args: maps.Clone(s.args)}
						changed.args[o.Name] = word
						all = append(all, Must(Parse(strings.Replace(spec.String(), s.full(), changed.full(), 1)))[0])
					}
				}
			}
		}
	}
	for _, s := range unused {
		if s.name != "auto" && s.name != "recenter" { // which depend on other samples, and are tested in package eval
			t.Errorf("no example has %s on %s", s.name, s.in.name)
		}
	}
	return all
}

// The scores are the same in evaluation, from a fresh model, from its file, in a batch and alone.
func TestEveryStageTrainsSavesAndLoads(t *testing.T) {
	for _, spec := range variants(t) {
		t.Run(spec.String(), func(t *testing.T) {
			model, test, evaluated := fitTones(t, spec)
			file := fileOf(model)
			loaded := Must(modelOf(file))
			if !bytes.Equal(fileOf(loaded), file) {
				t.Error("saving a loaded model gives another file")
			}
			i, right := 0, 0
			for got, err := range loaded.PredictAll(t.Context(), test) {
				alone := Must(model.Predict(t.Context(), Must(test[i].Read(t.Context()))))
				Close(t, "alone", append(Must(got, err).Scores, got.Distance), append(alone.Scores, alone.Distance), 0)
				Close(t, "in evaluation", got.Scores, evaluated[i], 1e-7)
				if got.Label == classNames[i%3] {
					right++
				}
				i++
			}
			if i != tried || right < 6 && !strings.Contains(spec.String(), "largest") {
				t.Errorf("%d of %d are right", right, i)
			}
		})
	}
}

func TestThreadsDoNotChangeTheModel(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, text := range examples {
		var files [][]byte
		for _, threads := range []int{1, 5} {
			runtime.GOMAXPROCS(threads)
			model, _, _ := fitTones(t, Must(Parse(text))[0])
			files = append(files, fileOf(model))
		}
		if !bytes.Equal(files[0], files[1]) {
			t.Errorf("%s depends on the thread count", text)
		}
	}
}

func TestSharedDistancesAreThoseOfCroppedSamples(t *testing.T) {
	spec := Must(Parse("flat | euclid | knn"))[0]
	model, test, _ := fitTones(t, spec)
	recordings, _ := tones(trained+tried, spec)
	cache := Must(Prepare(t.Context(), Must(data.FromArrays(recordings, nil)).Samples, []Spec{spec}, false))
	f := Must(cache.Fold(Training{Index: nd.Range(trained)}, nd.Range(trained + tried)[trained:]))
	dists, want := Must(f.measure(t.Context(), spec, testSide)(0)), Must(model.Transform(t.Context(), test))
	for i := range tried {
		Close(t, "distances", dists.Row(i), want.Entry(i).Re, 0)
	}
}

func TestStrangeRecordings(t *testing.T) {
	model, _, _ := fitTones(t, Must(Parse(examples[0]))[0])
	_, err := model.Predict(t.Context(), nd.Real(make([]float64, 8), 2, 2, 2))
	Refuses(t, err, "the model takes real matrices")

	model, _, _ = fitTones(t, Must(Parse("flat | euclid | knn"))[0])
	_, err = model.Predict(t.Context(), Noise(Rand(2), 110, 4).Array())
	Refuses(t, err, "its size is 110 x 4, and the usual size is 4 x any")
}

func TestDamageIsDetected(t *testing.T) {
	model, _, _ := fitTones(t, Must(Parse(examples[1]))[0])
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
	for _, text := range examples {
		if strings.Contains(text, "cnn1") { // slow to train, and loaded as cnn2 is
			continue
		}
		model, test, _ := fitTones(f, Must(Parse(text))[0])
		file := fileOf(model)
		archive := Must(zip.NewReader(bytes.NewReader(file), int64(len(file))))
		for k := range archive.File {
			f.Add(uint8(len(archives)), uint8(k), uint16(128), []byte{0, 0, 0x80, 0x40})
		}
		archives, recordings = append(archives, archive), append(recordings, Must(test[0].Read(f.Context())))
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
			if p, err := model.Predict(t.Context(), recordings[int(which)%len(archives)]); err == nil && len(p.Scores) != len(model.Classes()) {
				t.Errorf("%d scores for %d classes", len(p.Scores), len(model.Classes()))
			}
		}
	})
}
