package engine

import (
	"fmt"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

func noisyArrays(count, rows, cols int) (arrays []nd.Array) {
	for i := range count {
		arrays = append(arrays, Noise(Rand(i), rows, cols).Array())
	}
	return arrays
}

func TestAFoldInOnePartMeasuresOnlyThatPart(t *testing.T) {
	spec, arrays := specOf("flat | euclid | gauss | ridge"), noisyArrays(30, 2, 3)
	scoresWith := func(parts []string) (scores []float64, measured int) {
		s := storeOf(t, arrays, spec)
		s.source.Parts = parts
		training := Training{Rows: []int{1, 4, 7, 10}, Labels: learn.Labels{Classes: 2, Of: []int{0, 1, 0, 1}}}
		for _, heldOut := range []int{13, 16, 0} { // the last is in another part
			fold := Must(s.Fold(training, []int{heldOut}))
			fitted := Must(fold.Fit(t.Context(), spec))
			scores = append(scores, Must(fitted.Scores(t.Context(), fold.HeldOut()))[0].Scores...)
		}
		for _, once := range s.columns[planOf(spec).views[0].front.key()].tables {
			measured += Must(once.Get(nil)).dists.Order
		}
		return scores, measured
	}
	var parts []string
	for i := range arrays {
		parts = append(parts, fmt.Sprint(i%3))
	}
	want, _ := scoresWith(nil)
	got, measured := scoresWith(parts)
	Close(t, "scores", got, want, 0)
	Within(t, "samples in the tables", float64(measured), 10, 0)
}

func TestTheTablesOfAllThePartsTakeNoMoreRoomThanOne(t *testing.T) {
	defer func(before int) { mostShared = before }(mostShared)
	mostShared = 20
	spec := specOf("flat | euclid | knn")
	for count, want := range map[int]int{40: 1, 50: 0} { // 4 · 10² is 20², and 5 · 10² is more
		s := storeOf(t, noisyArrays(count, 2, 3), spec)
		for i := range count {
			s.source.Parts = append(s.source.Parts, fmt.Sprint(i/10))
		}
		training := Training{Rows: []int{0, 1, 2, 3}, Labels: learn.Labels{Classes: 2, Of: []int{0, 1, 0, 1}}}
		fold := Must(s.Fold(training, []int{4}))
		Must(Must(fold.Fit(t.Context(), spec)).Scores(t.Context(), fold.HeldOut()))
		if got := len(s.columns[planOf(spec).views[0].front.key()].tables); got != want {
			t.Errorf("%d samples keep %d tables, and not %d", count, got, want)
		}
	}
}

// The views read their distances from a shared table, afresh for each tile, and from a table of the fold's own.
func TestAKernelInTilesIsTheKernelOfItsDistances(t *testing.T) {
	const count = 430
	spec := specOf("(flat | euclid | gauss) + (flat | pca(dim=4) | euclid | laplace) + " +
		"(flat | standardize | euclid | gauss)")
	fold := foldOf(t, noisyArrays(count, 2, 30), count, 2, spec)
	fitted, want := Must(fold.fitKernels(t.Context(), spec)), nd.NewMatrix(count, count)
	for k, v := range fitted.views {
		for i, d := range Must(v.measure().Pairs(t.Context(), fitted.Examples(k))).Data {
			want.Data[i] += v.fittedKernel.Kernel.At(d) / 3
		}
	}
	Close(t, "all", Must(fold.Gram(t.Context(), spec)).Data, want.Data, 1e-12)
	places := nd.Range(count)[count/2:]
	Close(t, "some", Must(fold.Among(places).Gram(t.Context(), spec)).Data, want.Pick(places, places).Data, 1e-12)
}

func TestViewsShareAnActivityOnlyOfTheSamePicture(t *testing.T) {
	texts := []string{"focus(time=span)", "floor(share=0.9) | focus(time=span)", "focus(time=warp)"}
	var fronts []front
	for _, text := range texts {
		fronts = append(fronts, planOf(specOf(text)).views[0].front)
	}
	picture := noisyArrays(1, 20, 30)[0]
	for k, together := range Must(runFronts(t.Context(), picture, fronts, unobserved)) {
		alone := Must(runFronts(t.Context(), picture, fronts[k:k+1], unobserved))[0]
		Close(t, texts[k], together.point.(nd.Array).Re, alone.point.(nd.Array).Re, 0)
	}
}
