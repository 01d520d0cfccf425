// Package stream finds and names gestures in an endless feed, in constant memory.
package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// DefaultRise is how many decibels a gesture must stand above the noise floor.
const DefaultRise = 5

// Options say how a feed is read and cut. With the zero value, a model of steady signals such as
// EEG gets windows of its training length, and any other looks for bursts of movement.
type Options struct {
	Window, Hop int     // in time samples at the model's rate; no Hop means half the Window
	Rise        float64 // look for bursts that rise by this many decibels

	// Rate is the feed's true rate, whatever its clock, its title or its layout says.
	// A signal that is faster than the model's is filtered and resampled, and a slower one is refused.
	Rate float64
	// Channels lists, by name or by number from 1, the channels of a text or binary feed that stand for the model's.
	Channels []string
}

// A Gesture is a stretch of the feed, and the model's answer for it. Times count the feed's time samples from 0.
type Gesture struct {
	Start, End int64 // End is the first time sample after it
	Heard      int64 // how much of the feed had come when it was named
	pipe.Prediction
	Err error // why the model had no answer; Unknown is then set
}

// A Recogniser cuts a feed into gestures, and names them. It is for one goroutine.
type Recogniser struct {
	model       *pipe.Model
	live        *pipe.Live // nil unless it learns its user
	reading     data.Reading
	layout      layout
	window, hop int // window is 0 when looking for bursts
	block       int
	detector    detector
	// The model's filters see so many time samples before and after a gesture.
	before, after int64
	waiting       []candidate // for those after them to come

	channels []string // as the user listed them
	trueRate float64  // as the user stated it
	// downsampler is nil if the feed has the model's rate. A text feed's title sets it, in the goroutine that reads.
	downsampler atomic.Pointer[downsampler]

	re, im  []float64 // a ring of the latest time samples, with only the model's channels
	bad     []bool    // for each of them
	now     int64
	damaged int64
}

// New returns a Recogniser at the start of a feed.
func New(model *pipe.Model, opts Options) (*Recogniser, error) {
	r := &Recogniser{model: model, reading: model.Reading(), window: opts.Window}
	r.channels, r.trueRate = slices.Clone(opts.Channels), opts.Rate
	switch {
	case !model.Spec().Learns():
		return nil, errors.New("the model has no learner")
	case r.reading.Kind == data.Points:
		return nil, errors.New("the model takes detected points, which a feed cannot give; " +
			"cut a recording of them with predict --window")
	case r.reading.TimeAxis() < 0:
		return nil, fmt.Errorf("the model takes %s that have no time axis; train it on the signals", r.reading)
	case opts.Window < 0 || opts.Hop < 0 || !(opts.Rise >= 0) || opts.Rise > 0 && opts.Window+opts.Hop > 0:
		return nil, errors.New("give a positive window and hop, or a positive rise")
	case !(opts.Rate >= 0):
		return nil, errors.New("give a positive rate")
	}
	var err error
	if r.layout, err = layoutOf(r.reading); err != nil {
		return nil, err
	}
	if err := r.setRate(opts.Rate); err != nil {
		return nil, fmt.Errorf("the feed: %w", err)
	}
	length := r.reading.Shape[r.reading.TimeAxis()]
	if r.window == 0 && opts.Rise == 0 && (opts.Hop > 0 || r.reading.Steady) {
		r.window = length
	}
	r.hop = cmp.Or(opts.Hop, (r.window+1)/2)
	r.block = max(1, length/blocksInGesture)
	r.detector.rise = cmp.Or(opts.Rise, DefaultRise)

	if r.reading.Continuous {
		before, after := engine.Reach(notation.Spec(model.Spec()), r.reading.Rate)
		r.before, r.after = int64(before), int64(after)
	}

	kept := cmp.Or(r.window, r.block*(longestBurst+widestMargin+2)) + 1 + int(r.before+r.after)
	size, err := nd.Count(kept, r.layout.keptWidth)
	if err != nil {
		return nil, fmt.Errorf("%d time samples of %s cannot be held", kept, nd.ShapeText(r.layout.kept))
	}
	r.re, r.bad = make([]float64, size), make([]bool, kept)
	if r.reading.Complex {
		r.im = make([]float64, size)
	}
	return r, nil
}

// Adapt makes the Recogniser learn its user from each gesture that it names, so that an answer depends on the
// earlier ones. The Live model that it returns gives what has been learned, whenever no Push is under way.
func (r *Recogniser) Adapt(ctx context.Context) (live *pipe.Live, err error) {
	r.live, err = r.model.Live(ctx)
	return r.live, err
}

// Width returns the number of values in a time sample, with all the channels that the
// training files had. A complex value counts once.
func (r *Recogniser) Width() int { return r.layout.sentWidth }

// Delay returns how many time samples, at the model's rate, must follow a gesture before it can be named.
// It is 0 unless the model has a filter that runs backwards too.
func (r *Recogniser) Delay() int { return int(r.after) }

// Position returns how many time samples have come, and how many of them were not finite.
func (r *Recogniser) Position() (heard, damaged int64) {
	if d := r.downsampler.Load(); d != nil {
		return d.heard(), d.damaged
	}
	return r.now, r.damaged
}

// Push takes the next piece of the feed, of any length, laid out like the model's training
// files. It returns the gestures that ended. How a feed is cut into pieces changes nothing.
func (r *Recogniser) Push(ctx context.Context, piece nd.Array) ([]Gesture, error) {
	if err := piece.CheckShape(); err != nil {
		return nil, err
	}
	if err := r.noteRate(piece.Rate); err != nil {
		return nil, err
	}
	piece.Rate = 0                                                     // it is settled
	if r.Width() == 1 && slices.Contains(piece.Shape, len(piece.Re)) { // one channel may lie either way
		return r.PushValues(ctx, piece.Re, piece.Im)
	}
	conformed, err := r.reading.Conform(piece)
	if err != nil {
		return nil, err
	}
	byTime := conformed.MoveAxis(r.reading.TimeAxis(), 0)
	if !slices.Equal(byTime.Shape[1:], r.layout.kept) || piece.IsComplex() != r.reading.Complex {
		const format = "it is %s, and the model was trained on samples like %s, which are %s"
		return nil, fmt.Errorf(format, piece, nd.ShapeText(r.reading.Shape), r.reading)
	}
	return r.pushKept(ctx, byTime.Re, byTime.Im)
}

// PushValues is Push for whole time samples that follow one another, as a sensor sends them.
// im is nil for a real feed. A time sample that is not finite is replaced by the one before it.
func (r *Recogniser) PushValues(ctx context.Context, re, im []float64) ([]Gesture, error) {
	if len(re)%r.Width() != 0 || r.reading.Complex && len(im) != len(re) || !r.reading.Complex && im != nil {
		return nil, fmt.Errorf("the model takes %s, with %d values in each time sample", r.reading, r.Width())
	}
	return r.pushKept(ctx, r.layout.pick(re), r.layout.pick(im))
}

// pushKept is PushValues for time samples that have only the model's channels.
func (r *Recogniser) pushKept(ctx context.Context, re, im []float64) (found []Gesture, err error) {
	width, d := r.layout.keptWidth, r.downsampler.Load()
	for at := 0; at < len(re) && ctx.Err() == nil; at += width {
		var oneIm []float64
		if im != nil {
			oneIm = im[at:][:width]
		}
		if d == nil {
			found = r.advance(ctx, found, re[at:][:width], oneIm)
			continue
		}
		d.add(re[at:][:width], oneIm)
		if d.isReady() {
			slowRe, slowIm := d.next()
			found = r.advance(ctx, found, slowRe, slowIm)
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return found, nil
}

// advance takes one time sample at the model's rate, and appends the gestures that it completes.
func (r *Recogniser) advance(ctx context.Context, found []Gesture, re, im []float64) []Gesture {
	r.keep(re, im)
	switch block, window := int64(r.block), int64(r.window); {
	case window > 0 && r.now >= window && (r.now-window)%int64(r.hop) == 0:
		r.waiting = append(r.waiting, candidate{{r.now - window, r.now}})
	case window == 0 && r.now%block == 0 && r.detector.next(r.now/block-1, r.level()):
		r.waiting = append(r.waiting, r.burst())
	}
	for len(r.waiting) > 0 && r.waiting[0].end()+r.after <= r.now {
		found = append(found, r.nameNext(ctx))
	}
	return found
}

// Flush ends the feed, and returns the gestures that were under way, if any.
func (r *Recogniser) Flush(ctx context.Context) (found []Gesture, err error) {
	d := r.downsampler.Load()
	for d != nil && d.hasRest() {
		re, im := d.next()
		found = r.advance(ctx, found, re, im)
	}
	if r.detector.close() {
		r.waiting = append(r.waiting, r.burst())
	}
	for len(r.waiting) > 0 {
		found = append(found, r.nameNext(ctx))
	}
	if found == nil {
		return nil, nil
	}
	return found, ctx.Err()
}

func (r *Recogniser) slot(t int64) int { return int((t + int64(len(r.bad))) % int64(len(r.bad))) }

// at returns time sample t from one part of the ring.
func (r *Recogniser) at(part []float64, t int64) []float64 {
	if part == nil {
		return nil
	}
	return part[r.slot(t)*r.layout.keptWidth:][:r.layout.keptWidth]
}

func (r *Recogniser) keep(re, im []float64) {
	bad := nd.FirstNonFinite(re) >= 0 || nd.FirstNonFinite(im) >= 0
	r.bad[r.slot(r.now)] = bad
	if bad {
		re, im = r.at(r.re, r.now-1), r.at(r.im, r.now-1)
		r.damaged++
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
	const shortestStuck = 8 // time samples; a sensor that is stuck says nothing of the noise
	if power == 0 && r.block >= shortestStuck || 2*steps < float64(r.block) {
		return math.NaN()
	}
	return 10 * math.Log10(max(1e-300, min(power/steps, 1e300)))
}
