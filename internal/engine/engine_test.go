package engine

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/internal/stage"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/internal/testkit/tones"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

func specOf(text string) notation.Spec { return Must(notation.Parse(text))[0] }

func storeOf(t *testing.T, arrays []nd.Array, specs ...notation.Spec) *Store {
	source := Source{Load: func(_ context.Context, row int) (nd.Array, error) { return arrays[row], nil }}
	for row := range arrays {
		source.Names = append(source.Names, fmt.Sprint("s", row))
	}
	return Must(NewStore(t.Context(), source, specs, false))
}

// foldOf trains on the first arrays, whose classes take turns, and holds out the others.
func foldOf(t *testing.T, arrays []nd.Array, trained, classes int, specs ...notation.Spec) *Fold {
	labels := learn.Labels{Classes: classes}
	for i := range trained {
		labels.Of = append(labels.Of, i%classes)
	}
	training := Training{Rows: nd.Range(trained), Labels: labels, Seed: 1}
	return Must(storeOf(t, arrays, specs...).Fold(training, nd.Range(len(arrays))[trained:]))
}

func toneArrays(t *testing.T) (arrays []nd.Array) {
	train, test := tones.For("", 1)
	for _, s := range slices.Concat(train.Samples, test.Samples) {
		arrays = append(arrays, Must(s.Read(t.Context())))
	}
	return arrays
}

func passOf(t *testing.T, f *Fitted, arrays []nd.Array) *Pass {
	var recordings []Recording
	for _, a := range arrays {
		recordings = append(recordings, Must(f.Prepare(t.Context(), a)))
	}
	return NewPass(recordings)
}

func savedAndLoaded(t *testing.T, f *Fitted) (loaded *Fitted) {
	var file bytes.Buffer
	Must(0, modelfile.Write(&file, modelfile.Current, f.Save))
	content := io.NewSectionReader(bytes.NewReader(file.Bytes()), 0, int64(file.Len()))
	Must(0, modelfile.Read(t.Context(), content, new(modelfile.Header), func(r *modelfile.Reader) {
		loaded = Load(r, f.Spec(), f.Labels().Classes)
	}))
	return loaded
}

func TestARowCannotBeOnBothSides(t *testing.T) {
	store := storeOf(t, toneArrays(t), specOf("flat"))
	_, err := store.Fold(Training{Rows: []int{0, 1, 2}}, []int{3, 1})
	Refuses(t, err, "s1 is in a fold twice")
	_, err = store.Fold(Training{Rows: []int{0}}, []int{99})
	Refuses(t, err, "not a usable one")
}

// Some held-out tones are longer than any in training, so the shared table is wrong for them.
// pca then works on that table, and its Fitted must still be one that can be saved.
func TestSharedTablesChangeNothing(t *testing.T) {
	arrays := toneArrays(t)
	for _, text := range []string{"flat | euclid", "flat | pca(dim=4) | euclid"} {
		fold := foldOf(t, arrays, tones.Trained, 3, specOf(text))
		fitted := Must(fold.Fit(t.Context(), specOf(text)))
		shared := Must(fitted.Distances(t.Context(), fold.HeldOut(), 0, fitted.Examples(0)))
		loaded := savedAndLoaded(t, fitted)
		fresh := Must(loaded.Distances(t.Context(), passOf(t, loaded, arrays[tones.Trained:]), 0, loaded.Examples(0)))
		Close(t, text, shared.Data, fresh.Data, 1e-10)
		if tables := len(fold.train.store.columns[fitted.views[0].front.key()].tables); tables != 1 {
			t.Errorf("%s shares %d tables", text, tables)
		}
	}
}

func TestNoPointIsMeasuredTwice(t *testing.T) {
	var points []any
	for i := range 6 {
		points = append(points, Must(geom.NewVector(nd.Real([]float64{float64(i)}))))
	}
	metric, count := stage.MetricOf(geom.Euclid{}), 0
	between := metric.Between
	metric.Between = func(ctx context.Context, rows, cols []any) (*nd.Matrix, error) {
		count += len(cols)
		return between(ctx, rows, cols)
	}
	var known measured
	for _, places := range [][]int{{1, 3}, {5, 3, 2}, {1, 2}, {1, 3, 5, 2}} {
		got := Must(known.to(t.Context(), metric, points[:1], nd.Pick(points, places)))
		if fmt.Sprint(got.Data) != fmt.Sprint(places) {
			t.Errorf("the distances to %v are %v", places, got.Data)
		}
	}
	Within(t, "points measured", float64(count), 4, 0)
}

func TestASweepFitsItsSharedStartOnce(t *testing.T) {
	specs := Must(notation.Parse("cov | isometry(dim=2) | airm | knn(k={1,3})"))
	other := specOf("cov | airm | mdm")
	fold := foldOf(t, toneArrays(t), tones.Trained, 3, append(specs, other)...)
	reducerOf := func(spec notation.Spec) (*nd.Matrix, Cost) {
		return Must(fold.Fit(t.Context(), spec)).Reducers()[0].W, fold.TakeCost()
	}
	first, firstCost := reducerOf(specs[0])
	second, secondCost := reducerOf(specs[1])
	if first != second || !maps.Equal(firstCost.Shared, secondCost.Shared) {
		t.Errorf("the reducer was fitted again, or %v became %v", firstCost.Shared, secondCost.Shared)
	}
	Must(fold.Fit(t.Context(), other))
	fold.TakeCost()
	if again, _ := reducerOf(specs[0]); again == first {
		t.Error("a fit that the last pipeline did not use was kept")
	}
}

func TestTheWeightsOfASumCount(t *testing.T) {
	specs := Must(notation.Parse("cov | {airm | gauss, stein | laplace, (airm | gauss(weight=3)) + (stein | laplace)}"))
	fold := foldOf(t, toneArrays(t), tones.Trained, 3, specs...)
	want := nd.NewMatrix(tones.Trained, tones.Trained)
	simd.Axpy(0.75, Must(fold.Gram(t.Context(), specs[0])).Data, want.Data)
	simd.Axpy(0.25, Must(fold.Gram(t.Context(), specs[1])).Data, want.Data)
	Close(t, "the sum", Must(fold.Gram(t.Context(), specs[2])).Data, want.Data, 1e-15)
}

func TestLandmarksComeNearTheExactFit(t *testing.T) {
	const n, trained = 900, 600
	rng := Rand(1)
	var arrays []nd.Array
	for i := range n {
		x := Noise(rng, 1, 700).Data
		for k := range 60 {
			x[k] += float64(i%2) - 0.5
		}
		arrays = append(arrays, nd.Real(x))
	}
	defer func(a, b int) { mostShared, landmarkCount = a, b }(mostShared, landmarkCount)
	mostShared, landmarkCount = 300, 150
	defer func(usual func() int) { mostExact = usual }(mostExact)
	mostExact = func() int { return 300 }
	const sweep = "flat | {{none, pca(dim=5)} | euclid | gauss | ridge, pca(dim=5) | euclid | knn}"
	for _, spec := range Must(notation.Parse(sweep)) {
		text := spec.Short()
		fold := foldOf(t, arrays, trained, 2, spec)
		fitted := Must(fold.Fit(t.Context(), spec))
		if !strings.Contains(fmt.Sprint(fold.Notes()), "150 landmarks") {
			t.Errorf("%s: the notes are %q", text, fold.Notes())
		}
		loaded := savedAndLoaded(t, fitted)
		fresh := Must(loaded.Scores(t.Context(), passOf(t, loaded, arrays[trained:])))
		right := 0.0
		for k, answer := range Must(fitted.Scores(t.Context(), fold.HeldOut())) {
			if learn.Best(answer.Scores) == (trained+k)%2 {
				right++
			}
			Close(t, text, fresh[k].Scores, answer.Scores, 1e-6)
		}
		Within(t, text, right/(n-trained), 1, 0.02)
	}
}

func TestALargeSetStaysExactWhileItFits(t *testing.T) {
	const trained = 700
	rng := Rand(1)
	var arrays []nd.Array
	for range trained + 20 {
		arrays = append(arrays, nd.Real(Noise(rng, 1, 30).Data))
	}
	scores := func(spec notation.Spec) (all []float64) {
		fold := foldOf(t, arrays, trained, 2, spec)
		for _, answer := range Must(Must(fold.Fit(t.Context(), spec)).Scores(t.Context(), fold.HeldOut())) {
			all = append(all, answer.Scores...)
		}
		return all
	}
	const kernel = "flat | euclid | gauss(gamma=0.02) | "
	ridge, linear := specOf(kernel+"ridge"), specOf(kernel+"linear")
	wantOfRidge, wantOfLinear := scores(ridge), scores(linear)
	defer func(a, b int) { mostShared, landmarkCount = a, b }(mostShared, landmarkCount)
	mostShared, landmarkCount = 300, 150
	Close(t, "ridge", scores(ridge), wantOfRidge, 1e-9)
	Close(t, "linear, whose offsets come from the landmarks' mean", scores(linear), wantOfLinear, 0.08)
}

// Only the whole set can teach what is between the landmarks.
func TestLandmarksLearnFromEverySample(t *testing.T) {
	const trained = 2500
	defer func(a, b int) { mostShared, landmarkCount = a, b }(mostShared, landmarkCount)
	mostShared, landmarkCount = 300, 20
	defer func(usual func() int) { mostExact = usual }(mostExact)
	mostExact = func() int { return 40 }
	rng, spec := Rand(1), specOf("flat | euclid | gauss | ridge(lambda=1e-6)")
	var arrays []nd.Array
	var values []float64
	for range trained + 50 {
		x := rng.Float64()
		arrays, values = append(arrays, nd.Real([]float64{x})), append(values, x+0.5*rng.NormFloat64())
	}
	training := Training{Rows: nd.Range(trained), Labels: learn.Numbers(values[:trained])}
	fold := Must(storeOf(t, arrays, spec).Fold(training, nd.Range(len(arrays))[trained:]))
	for k, answer := range Must(Must(fold.Fit(t.Context(), spec)).Scores(t.Context(), fold.HeldOut())) {
		Within(t, "the estimate", answer.Scores[0], arrays[trained+k].Re[0], 0.15)
	}
}

func TestTimeAloneMayVary(t *testing.T) {
	signal := func(length, channels int) nd.Array {
		return Noise(Rand(length), length, channels).Array().WithRoles(nd.Time, nd.Channel)
	}
	for _, text := range []string{"flat | euclid", "cov | logm | euclid"} {
		spec := specOf(text)
		fitted := Must(foldOf(t, slices.Repeat([]nd.Array{signal(50, 3)}, 3), 3, 1, spec).Fit(t.Context(), spec))
		Must(fitted.Prepare(t.Context(), signal(90, 3)))
		_, err := fitted.Prepare(t.Context(), signal(50, 4))
		Refuses(t, err, "the usual size is")
	}
}
