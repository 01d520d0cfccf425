// Package stream finds and names gestures in an endless feed, in constant memory.
package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// DefaultRise is how many decibels a gesture must stand above the noise floor.
const DefaultRise = 5

// Options say how a feed is cut. With the zero value, a model of steady signals such as
// EEG gets windows of its training length, and any other looks for bursts of movement.
type Options struct {
	Window, Hop int     // in time samples; no Hop means half the Window
	Rise        float64 // look for bursts that rise by this many decibels
}

// A Gesture is a stretch of the feed, and the model's answer for it. Times count time samples from 0.
type Gesture struct {
	Start, End int64 // End is the first time sample after it
	Heard      int64 // how much of the feed had come when it was named
	pipe.Prediction
	Err error // why the model had no answer; Unknown is then set
}

// A Recogniser cuts a feed into gestures, and names them. It is for one goroutine.
type Recogniser struct {
	model       *pipe.Model
	input       pipe.Input
	shape       []int // of one time sample
	width       int   // its values
	window, hop int   // window is 0 when looking for bursts
	block       int
	detector    detector

	re, im  []float64 // a ring of the latest time samples
	bad     []bool    // for each of them
	now     int64
	damaged int64
}

// New returns a Recogniser at the start of a feed.
func New(model *pipe.Model, opts Options) (*Recogniser, error) {
	r := &Recogniser{model: model, input: model.Input(), window: opts.Window}
	switch {
	case !model.Spec().Learns() || len(r.input.Shape) == 0:
		return nil, errors.New("the model has no learner")
	case !model.Spec().HasTime():
		return nil, errors.New("the model takes matrices that have no time axis; train it on the signals")
	case opts.Window < 0 || opts.Hop < 0 || !(opts.Rise >= 0) || opts.Rise > 0 && opts.Window+opts.Hop > 0:
		return nil, errors.New("give a positive window and hop, or a positive rise")
	}
	axis := model.Spec().TimeAxis(len(r.input.Shape))
	length := r.input.Shape[axis]
	r.shape = slices.Delete(slices.Clone(r.input.Shape), axis, axis+1)
	r.width, _ = nd.Count(r.shape...) // it is checked with the ring
	if r.window == 0 && opts.Rise == 0 && (opts.Hop > 0 || model.Steady()) {
		r.window = length
	}
	r.hop, r.block, r.detector.rise = cmp.Or(opts.Hop, (r.window+1)/2), max(1, length/blocksInGesture), cmp.Or(opts.Rise, DefaultRise)
	kept := cmp.Or(r.window, r.block*(longestBurst+widestMargin+2)) + 1
	size, err := nd.Count(kept, r.width)
	if err != nil || size == 0 {
		return nil, fmt.Errorf("%d time samples of %s cannot be held", kept, nd.ShapeText(r.shape))
	}
	if r.re, r.bad = make([]float64, size), make([]bool, kept); r.input.Complex {
		r.im = make([]float64, size)
	}
	return r, nil
}

// Width returns the number of values in a time sample. A complex value counts once.
func (r *Recogniser) Width() int { return r.width }

// Position returns how many time samples have come, and how many of them were not finite.
func (r *Recogniser) Position() (heard, damaged int64) { return r.now, r.damaged }

// Push takes the next piece of the feed, of any length, laid out like the model's training
// samples. It returns the gestures that ended. How a feed is cut into pieces changes nothing.
func (r *Recogniser) Push(ctx context.Context, piece nd.Array) ([]Gesture, error) {
	if err := piece.CheckShape(); err != nil {
		return nil, err
	}
	piece, err := r.input.Conform(piece)
	if err != nil {
		return nil, err
	}
	axis := r.model.Spec().TimeAxis(len(piece.Shape))
	if r.width == 1 && slices.Contains(piece.Shape, len(piece.Re)) {
		return r.PushValues(ctx, piece.Re, piece.Im)
	}
	if !slices.Equal(slices.Delete(slices.Clone(piece.Shape), axis, axis+1), r.shape) {
		return nil, fmt.Errorf("it is %s, and the model was trained on samples like %s", piece, nd.ShapeText(r.input.Shape))
	}
	if axis > 0 {
		piece, _ = dsp.Transpose(piece) // its shape is sound
	}
	return r.PushValues(ctx, piece.Re, piece.Im)
}

// PushValues is Push for whole time samples that follow one another, as a sensor sends them.
// im is nil for a real feed. A time sample that is not finite is replaced by the one before it.
func (r *Recogniser) PushValues(ctx context.Context, re, im []float64) (found []Gesture, err error) {
	if len(re)%r.width != 0 || r.input.Complex && len(im) != len(re) || !r.input.Complex && im != nil {
		return nil, fmt.Errorf("the model takes %s, with %d values in each time sample", r.input, r.width)
	}
	for at := 0; at < len(re) && ctx.Err() == nil; at += r.width {
		if im == nil {
			r.keep(re[at:][:r.width], nil)
		} else {
			r.keep(re[at:][:r.width], im[at:][:r.width])
		}
		switch block, window := int64(r.block), int64(r.window); {
		case window > 0 && r.now >= window && (r.now-window)%int64(r.hop) == 0:
			found = append(found, r.name(ctx, r.now-window, r.now))
		case window == 0 && r.now%block == 0 && r.detector.next(r.now/block-1, r.level()):
			found = append(found, r.nameBurst(ctx))
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return found, nil
}

// Flush ends the feed, and returns the gesture that was under way, if any.
func (r *Recogniser) Flush(ctx context.Context) ([]Gesture, error) {
	if !r.detector.close() {
		return nil, nil
	}
	return []Gesture{r.nameBurst(ctx)}, ctx.Err()
}

func (r *Recogniser) slot(t int64) int { return int((t + int64(len(r.bad))) % int64(len(r.bad))) }

// at returns time sample t from one part of the ring.
func (r *Recogniser) at(part []float64, t int64) []float64 {
	if part == nil {
		return nil
	}
	return part[r.slot(t)*r.width:][:r.width]
}

func (r *Recogniser) keep(re, im []float64) {
	bad := nd.FirstNonFinite(re) >= 0 || nd.FirstNonFinite(im) >= 0
	if r.bad[r.slot(r.now)] = bad; bad {
		re, im, r.damaged = r.at(r.re, r.now-1), r.at(r.im, r.now-1), r.damaged+1
	}
	copy(r.at(r.re, r.now), re)
	copy(r.at(r.im, r.now), im)
	r.now++
}

// level is 10 log10 of the mean |x[t] − x[t−1]|² in the latest block. Whatever stands still cancels.
func (r *Recogniser) level() float64 {
	power, steps := 0.0, 0.0
	for t := max(1, r.now-int64(r.block)); t < r.now; t++ {
		if r.bad[r.slot(t)] || r.bad[r.slot(t-1)] {
			continue
		}
		for _, part := range [2][]float64{r.re, r.im} {
			before := r.at(part, t-1)
			for k, x := range r.at(part, t) {
				power += (x - before[k]) * (x - before[k])
			}
		}
		steps++
	}
	if power == 0 && r.block >= 8 || 2*steps < float64(r.block) { // a sensor that is stuck says nothing of the noise
		return math.NaN()
	}
	return 10 * math.Log10(max(1e-300, min(power/steps, 1e300)))
}

// nameBurst tries other margins if the usual ones give unknown, as the training samples were cut by another rule.
func (r *Recogniser) nameBurst(ctx context.Context) (usual Gesture) {
	block := int64(r.block)
	for k, m := range margins {
		g := r.name(ctx, max(0, (r.detector.first-m[0])*block), min(r.now, (r.detector.last+1+m[1])*block))
		if !g.Unknown {
			return g
		}
		if k == 0 {
			usual = g
		}
	}
	return usual
}

func (r *Recogniser) name(ctx context.Context, start, end int64) Gesture {
	a, damaged := nd.Array{Shape: append([]int{int(end - start)}, r.shape...)}, int64(0)
	for t := start; t < end; t++ {
		if a.Re, a.Im = append(a.Re, r.at(r.re, t)...), append(a.Im, r.at(r.im, t)...); r.bad[r.slot(t)] {
			damaged++
		}
	}
	if r.model.Spec().TimeAxis(len(a.Shape)) > 0 {
		for range r.shape { // each brings the last axis to the front
			a, _ = dsp.Transpose(a)
		}
	}
	g := Gesture{Start: start, End: end, Heard: r.now}
	g.Prediction, g.Err = r.model.Predict(ctx, a)
	g.Unknown = g.Unknown || g.Err != nil || 20*damaged > end-start
	return g
}
