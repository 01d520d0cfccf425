package stream

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// levels feeds a detector, and returns the first and last blocks of each gesture. Each pair is a level and a length.
func levels(stretches ...[2]int) (found [][2]int64) {
	d, block := detector{rise: DefaultRise, pause: longestPause}, int64(0)
	for _, s := range stretches {
		for range s[1] {
			if d.next(block, float64(s[0])) {
				found = append(found, [2]int64{d.first, d.last})
			}
			block++
		}
	}
	return found
}

func TestWhatCountsAsABurst(t *testing.T) {
	rest := [2]int{0, 50}
	for name, c := range map[string]struct {
		found [][2]int64
		want  string
	}{
		"a gesture":            {levels(rest, [2]int{9, 10}, rest), "[[50 59]]"},
		"one with a pause":     {levels(rest, [2]int{9, 4}, [2]int{0, 5}, [2]int{9, 4}, rest), "[[50 62]]"},
		"a click":              {levels(rest, [2]int{30, 1}, rest), "[]"},
		"a swell with no peak": {levels(rest, [2]int{4, 10}, rest), "[]"},
		"a gesture over new noise": {
			levels(rest, rest, rest, [2]int{20, 100}, [2]int{30, 10}, [2]int{20, 9}), "[[250 259]]",
		},
	} {
		if got := fmt.Sprint(c.found); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestDamageIsBridgedUpToATwentieth(t *testing.T) {
	model := steadyModel(t, "cov | airm | mdm", 4, 100, data.Options{})
	model.Reject = 0
	for damaged, unknown := range map[int]bool{4: false, 6: true} {
		feed := loudOn(Rand(1), 0, 4, 100) // the first training sample
		for k := range damaged {
			feed.Re[4*(10+10*k)] = math.NaN()
		}
		if g := hear(t, model, feed)[0]; g.Label != "a" || g.Unknown != unknown || g.Err != nil {
			t.Errorf("with %d damaged time samples: %+v", damaged, g)
		}
	}
}

func TestFlushNamesTheGestureUnderWay(t *testing.T) {
	feed, truth := simulated(1, false)
	r := Must(New(radarModel(), Options{}))
	early := Must(r.Push(t.Context(), feed.Between(0, int(truth[0].End))))
	if last := Must(r.Flush(t.Context())); len(early) != 0 || len(last) != 1 || last[0].Label != truth[0].Label {
		t.Errorf("got %v, and then %v", early, last)
	}
}

// The model knows only clips that were cut at their very edges, so the usual margins make a burst unknown.
func TestOtherMarginsAreTriedForAnUnknownBurst(t *testing.T) {
	rng := Rand(1)
	clip := func(class int) []float64 {
		x := Noise(rng, 1, 160).Data
		for k := range x {
			x[k] = x[k]/10 + math.Sin(float64(k*(1+class))/3)
		}
		return x
	}
	var clips []nd.Array
	for i := range 20 {
		clips = append(clips, nd.Real(slices.Concat(make([]float64, 10), clip(i%2), make([]float64, 10))))
	}
	set := Must(data.FromArrays(clips, slices.Repeat([]string{"a", "b"}, 10)))
	model := Must(eval.Train(t.Context(), set, "resize(cols=180) | flat | euclid | knn", eval.Options{})).Model
	r := Must(New(model, Options{Rise: 20}))
	r.spotter.(*bursts).block = 10 // so that the blocks meet the clip's edges
	rest := Noise(rng, 1, 300).Data
	simd.Scale(1e-3, rest)
	burst := make([]float64, 160)
	for k := range len(burst) - 1 { // it ends at rest, so that the next block is quiet
		burst[k] = math.Sin(float64(2*k) / 3)
	}
	found := Must(r.Push(t.Context(), nd.Real(slices.Concat(rest, burst, rest))))
	if len(found) != 1 || found[0].Label != "b" || found[0].End-found[0].Start != 180 {
		t.Errorf("got %+v", found)
	}
}

func TestATallyLeavesOutWhatIsUnknown(t *testing.T) {
	tally := NewTally([]Interval{{0, 10, "a"}, {20, 30, "a"}})
	tally.Add(Gesture{Start: 0, End: 10, Prediction: pipe.Prediction{Label: "a", Unknown: true}})
	tally.Add(Gesture{Start: 24, End: 34, Heard: 36, Prediction: pipe.Prediction{Label: "b"}})
	tally.Add(Gesture{Start: 22, End: 30, Prediction: pipe.Prediction{Label: "a"}})
	got := fmt.Sprint(tally.Found, tally.Right, tally.FalseAlarms, tally.Recall(), tally.Delay())
	if got != "1 0 1 0.5 6" {
		t.Errorf("got %s", got)
	}
}
