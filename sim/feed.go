package sim

import (
	"iter"
	"math"
	"math/rand/v2"

	"github.com/subtend/subtend/nd"
)

// A Scene is a stretch of a feed, with at most one gesture in its time samples Start to End−1.
type Scene struct {
	Signal     nd.Array
	Gesture    string
	Start, End int
}

// Feed returns an endless I/Q feed in which the study's people make new gestures at random,
// about two seconds apart. A quiet feed has only clutter and noise.
func (s Study) Feed(quiet bool) (iter.Seq[Scene], error) {
	takes, err := s.Takes()
	return func(yield func(Scene) bool) {
		rng := rand.New(rand.NewPCG(s.Seed, math.MaxUint64))
		for len(takes) > 0 {
			t := takes[rng.IntN(len(takes))]
			t.seed, t.full = rng.Uint64(), false
			if !yield(t.again().scene(quiet)) {
				return
			}
		}
	}, err
}

// scene fades the echoes in and out, so that scenes join without a step.
func (t Take) scene(quiet bool) Scene {
	const rest, fade = 1, 0.7 // seconds
	t.start, t.length = rest, int(Rate*(t.duration+2*rest))
	s := Scene{Gesture: t.Gesture, Start: Rate * rest, End: t.length - Rate*rest}
	if quiet {
		s, t.start = Scene{}, math.Inf(1)
	}
	s.Signal = t.signal(func(i int) float64 {
		return 0.5 - 0.5*math.Cos(math.Pi*min(1, float64(min(i, t.length-i))/(fade*Rate)))
	})
	return s
}
