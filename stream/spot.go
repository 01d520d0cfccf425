package stream

import (
	"cmp"
	"context"

	"github.com/subtend/subtend/data"
)

// A spotter decides which cuts of a Recogniser's tape to ask about, and which answers to announce.
type spotter interface {
	// step is called for each time sample. The spotter may look at those before now.
	step(ctx context.Context, r *Recogniser, now int64)
	// finish is called when the feed ends, or breaks off. Steps may follow.
	finish(ctx context.Context, r *Recogniser, now int64)
	// reach is the most time samples that it looks back.
	reach() int64
}

func spotterFor(r data.Reading, regresses bool, opts Options) spotter {
	extent := extentOf(r)
	window := int64(cmp.Or(opts.Window, extent.Length))
	everyWindow := &windows{length: window, hop: cmp.Or(int64(opts.Hop), (window+1)/2)}
	areStates := cmp.Or(opts.Classes, r.ClassKind()) == data.StateClasses
	switch {
	case opts.Rise > 0:
		return newBursts(extent, opts.Rise)
	case opts.Classes == "" && (opts.Window > 0 || opts.Hop > 0), areStates && regresses:
		return everyWindow
	case areStates:
		return newStates(r, window, int64(opts.Hop))
	case r.Ragged:
		return newBursts(extent, DefaultRise)
	}
	return newScan(extent, len(r.Background) > 0)
}

// extentOf returns a Reading's Extent. Where training measured none, a gesture is taken to fill its sample.
func extentOf(r data.Reading) data.Extent {
	if r.Extent.Length > 0 || r.TimeAxis() < 0 {
		return r.Extent
	}
	length := r.Shape[r.TimeAxis()]
	return data.Extent{Length: length, Middle: length / 2}
}

// windows announces every window.
type windows struct{ length, hop int64 }

func (w *windows) reach() int64 { return w.length }

// endingAt returns the window that ends now, if one does. They start afresh after a break.
func (w *windows) endingAt(t *Tape, now int64) (c cut, found bool) {
	start := now - w.length
	return cut{start, now}, start >= t.since && (start-t.since)%w.hop == 0
}

func (w *windows) step(ctx context.Context, r *Recogniser, now int64) {
	if c, found := w.endingAt(r.tape, now); found {
		r.announce(ctx, r.ask(ctx, c))
	}
}

func (w *windows) finish(context.Context, *Recogniser, int64) {}
