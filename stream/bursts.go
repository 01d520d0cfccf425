package stream

import (
	"context"
	"slices"

	"github.com/subtend/subtend/data"
)

// bursts gives each burst of movement one answer. It serves models whose samples differ in length.
type bursts struct {
	extent   data.Extent
	block    int64
	detector detector
	waiting  [][]cut // for the end of their margins; each burst has the cuts that it may have, the likeliest first
}

const widestMargin = 4 // blocks

// margins are the blocks kept before and after a burst, in the order that they are tried.
var margins = [][2]int64{{2, 2}, {1, 1}, {2, 0}, {0, 2}, {widestMargin, widestMargin}}

func newBursts(extent data.Extent, rise float64) *bursts {
	block := blockOf(extent) // a short one has been rounded down by much
	pause := max(longestPause, (longestPause*gestureLength(extent)+blocksInGesture/2)/(blocksInGesture*block))
	return &bursts{extent: extent, block: block, detector: detector{rise: rise, pause: pause}}
}

// gestureLength returns the time samples in a usual gesture, towards which loose margins do not count.
func gestureLength(e data.Extent) int64 { return int64(min(e.Length, 2*(e.Length-e.Before-e.After))) }

// blockOf returns the time samples in a block.
func blockOf(e data.Extent) int64 { return max(1, gestureLength(e)/blocksInGesture) }

func (b *bursts) reach() int64 {
	return b.block*(longestBurst+b.detector.pause+2*widestMargin) + int64(b.extent.Before+b.extent.After)
}

func (b *bursts) step(ctx context.Context, r *Recogniser, now int64) {
	if now == 1 && r.tape.channels != nil { // a radar's first points may well be a gesture, after empty frames
		b.detector.history = make([]float64, blocksInGesture)
	}
	if now%b.block == 0 && b.detector.next(now/b.block-1, r.tape.level(cut{now - b.block, now})) {
		b.waiting = append(b.waiting, b.cuts(r.tape))
	}
	for len(b.waiting) > 0 && !slices.ContainsFunc(b.waiting[0], func(c cut) bool { return c.end > now }) {
		b.nameNext(ctx, r)
	}
}

func (b *bursts) finish(ctx context.Context, r *Recogniser, _ int64) {
	if b.detector.close() {
		b.waiting = append(b.waiting, b.cuts(r.tape))
	}
	b.detector.woke = 0
	for len(b.waiting) > 0 {
		b.nameNext(ctx, r)
	}
}

// cuts returns those that the burst which has just ended may have.
func (b *bursts) cuts(t *Tape) (cuts []cut) {
	for _, m := range margins {
		cuts = append(cuts, cut{(b.detector.first - m[0]) * b.block, (b.detector.last + 1 + m[1]) * b.block})
	}
	if b.extent.Longest == 0 {
		return cuts
	}
	moving, _ := t.movement(cuts[0])
	asTrained := cut{moving.start - int64(b.extent.Before), moving.end + int64(b.extent.After)}
	if asTrained.length() > cuts[0].length() {
		return slices.Insert(cuts, 0, asTrained)
	}
	return append(cuts, asTrained)
}

// isTooLong reports whether a cut is well over the length of any training sample, even with the widest margins.
func (b *bursts) isTooLong(c cut) bool {
	return b.extent.Longest > 0 && c.length() > int64(b.extent.Longest)+2*widestMargin*b.block
}

// nameNext names the burst that has waited longest. It tries its other
// cuts if the first gives unknown, as the training samples were cut by another rule.
func (b *bursts) nameNext(ctx context.Context, r *Recogniser) {
	cuts := b.waiting[0]
	b.waiting = b.waiting[1:]
	var answers []answer
	for _, c := range cuts {
		if c = r.tape.unbroken(c); c.length() <= 0 {
			continue
		}
		a := r.doubted(r.ask(ctx, c), b.isTooLong(c))
		if !a.Unknown {
			r.announce(ctx, a)
			return
		}
		answers = append(answers, a)
	}
	if len(answers) > 0 {
		r.announce(ctx, answers[0])
	}
}
