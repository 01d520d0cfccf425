package eval

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

// A feed is named through a sliding window, which seldom falls as a clip was cut. It sees one kind of background
// give way to another, which rises and falls like a gesture, and it sees gestures early or late, with background
// beside them. So a model that has background classes also learns from splices: each clip again, moved along
// in time, with a piece of some background clip in the room that this leaves.

// These are the least and the greatest share of a clip that its splice gives up.
var (
	backgroundShift = [2]float64{0.2, 0.5}
	gestureShift    = [2]float64{0.03, 0.16}
)

// addSplices adds a splice for each sample, and a second for each of the background.
// It does so only for clips of one length, some of which are background.
func (st *study) addSplices(opts Options) {
	r, clips := st.reading, len(st.samples)
	isBackground := func(i int) bool { return slices.Contains(opts.Background, st.samples[i].Label) }
	background := slices.DeleteFunc(nd.Range(clips), func(i int) bool { return !isBackground(i) })
	areClips := r.TimeAxis() >= 0 && !r.Ragged && !r.Continuous && r.Window.Length == 0
	if len(background) == 0 || !areClips || opts.Classes == data.StateClasses || opts.Regress {
		return
	}
	rng := rand.New(rand.NewPCG(st.seed, 5))
	for _, i := range slices.Concat(nd.Range(clips), background) { // which is the more varied
		shift := gestureShift
		if isBackground(i) {
			shift = backgroundShift
		}
		share, filler := shift[0]+rng.Float64()*(shift[1]-shift[0]), background[rng.IntN(len(background))]
		isLate := rng.IntN(2) == 0
		st.samples[i].Source = cmp.Or(st.samples[i].Source, fmt.Sprint("clip ", i)) // no fold parts the two
		splice := st.samples[i]
		splice.Load = func(ctx context.Context) (nd.Array, error) {
			clip, err := st.conformed(ctx, i)
			if err != nil {
				return clip, err
			}
			fill, err := st.conformed(ctx, filler)
			if err != nil {
				return clip, ctx.Err() // its fault is reported, or skipped, under its own name
			}
			return spliced(clip, fill, r.TimeAxis(), share, isLate), nil
		}
		st.samples = append(st.samples, splice)
		if st.groups != nil {
			st.groups = append(st.groups, st.groups[i])
		}
	}
	st.splices = len(st.samples) - clips
}

// isSplice reports whether a sample was made by addSplices.
func (st *study) isSplice(i int) bool { return i >= len(st.samples)-st.splices }

// clips returns the usable samples that the user gave.
func (st *study) clips() []int { return slices.DeleteFunc(slices.Clone(st.usable), st.isSplice) }

// spliced moves a clip along its time axis by a share of its length, and fills the room from another.
func spliced(clip, fill nd.Array, time int, share float64, isLate bool) nd.Array {
	a, b := clip.MoveAxis(time, 0), fill.MoveAxis(time, 0)
	if !slices.Equal(a.Shape[1:], b.Shape[1:]) || a.IsComplex() != b.IsComplex() {
		return clip
	}
	width := len(a.Re) / a.Shape[0]
	moved := width * min(max(1, int(share*float64(a.Shape[0]))), b.Shape[0])
	join := func(own, other []float64) []float64 {
		switch {
		case own == nil:
			return nil
		case isLate:
			return slices.Concat(other[len(other)-moved:], own[:len(own)-moved])
		}
		return slices.Concat(own[moved:], other[:moved])
	}
	a.Re, a.Im = join(a.Re, b.Re), join(a.Im, b.Im)
	return a.MoveAxis(0, time)
}
