// Package stream finds and names gestures in an endless feed, in constant memory.
//
// A [Source] reads a pipe, a file or a serial port, with or without a model, and gives it in pieces.
// A [Recogniser] takes those, or arrays from anywhere, and gives one answer for each event or change of state.
package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/model"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// DefaultRise is how many decibels a gesture must stand above the noise floor.
const DefaultRise = 5

// Options say how a feed is cut. With the zero value, the model's Reading says.
type Options struct {
	// Classes overrules the model on whether its classes are events or states.
	Classes data.ClassKind
	// Window and Hop count time samples at the model's rate; no Hop means half the Window.
	// With either, every window is answered, unless Classes asks for states.
	Window, Hop int
	// Rise makes every burst that rises by this many decibels an event.
	Rise float64
	// Rate is the feed's true rate, whatever its pieces say.
	// A signal that is faster than the model's is filtered and resampled, and a slower one is refused.
	Rate float64
}

func (o Options) check() error {
	asksForWindows := o.Window > 0 || o.Hop > 0
	switch {
	case o.Window < 0 || o.Hop < 0 || !(o.Rise >= 0) || o.Rise > 0 && asksForWindows:
		return errors.New("give a positive window and hop, or a positive rise")
	case !(o.Rate >= 0):
		return errors.New("give a positive rate")
	case o.Rise > 0 && o.Classes == data.StateClasses:
		return errors.New("a rise is for events, and not for states")
	case asksForWindows && o.Classes == data.EventClasses:
		return errors.New("events are cut as the training samples were, so they take no window or hop")
	}
	return o.Classes.Check()
}

// A Gesture is a stretch of the feed, and the model's answer for it. Times count
// the feed's time samples from 0. For points, they are the radar's frame numbers.
type Gesture struct {
	Start, End int64 // End is the first time sample after it
	Heard      int64 // how much of the feed had come when it was named
	// Skipped is the sum of Piece.Skipped before it. Without that, its times are those of a Tape of the same pieces.
	Skipped int64
	// Lasts says that it is a state, which began at Start and still held at End.
	Lasts bool
	pipe.Prediction
	Err error // why the model had no answer; Unknown is then set
	// Sample is the cut that the answer is for, as Predict and Calibrate take it.
	Sample nd.Array
}

// A Recogniser cuts a feed into gestures, and names them. It is for one goroutine.
type Recogniser struct {
	model   *pipe.Model // nil if it only cuts
	live    *model.Live // nil unless it learns its user
	reading data.Reading
	layout  layout
	// The model's filters see so many time samples before and after a gesture.
	before, after int64

	trueRate    float64      // as the user stated it
	downsampler *downsampler // nil if the feed has the model's rate
	framer      *framer      // for the points that Push takes
	skipped     int64        // what the feed's count is ahead of the time samples that came

	tape    *Tape
	spotter spotter
	spotted int64 // how far the spotter has come; it stays behind by what the filters need
	found   []Gesture
	fault   error // of learning
}

// New returns a Recogniser at the start of a feed.
func New(model *pipe.Model, opts Options) (r *Recogniser, err error) {
	r = &Recogniser{model: model, reading: model.Reading(), trueRate: opts.Rate}
	if !model.Spec().Learns() {
		return nil, errors.New("the model has no learner")
	}
	var f form
	if err := cmp.Or(opts.check(), f.holdTo(r.reading)); err != nil {
		return nil, err
	}
	r.layout = f.layout
	if err := r.setRate(opts.Rate); err != nil {
		return nil, fmt.Errorf("the feed: %w", err)
	}
	if r.reading.Continuous && r.reading.Kind != data.Points {
		before, after := engine.Reach(notation.Spec(model.Spec()), r.reading.Rate)
		r.before, r.after = int64(before), int64(after)
	}
	r.spotter = spotterFor(r.reading, model.Regresses(), opts)
	kept := r.spotter.reach() + r.before + r.after
	if _, err := nd.Count(int(min(kept, 1<<30)), momentOverhead+r.layout.keptWidth); err != nil || kept < 0 {
		return nil, fmt.Errorf("%d time samples of %s cannot be held", kept, nd.ShapeText(r.layout.kept))
	}
	r.tape = NewTape(int(kept))
	r.tape.usual = extentOf(r.reading).Length
	return r, nil
}

// momentOverhead is how many values' worth of memory a time sample takes on a tape, besides its own.
const momentOverhead = 8

// NewCutter returns a Recogniser with no model. It gives each burst of movement with its Sample, which has
// margins fit for training, and no label. usual is about how many time samples, or frames, a gesture takes.
func NewCutter(usual int) *Recogniser {
	r := &Recogniser{reading: data.Reading{Extent: data.Extent{Length: usual}}}
	r.spotter = newBursts(r.reading.Extent, DefaultRise)
	r.tape = NewTape(int(r.spotter.reach()))
	r.tape.usual = usual
	return r
}

// Adapt makes the Recogniser learn its user from each gesture that it announces, so that an answer depends on the
// earlier ones. The Live model that it returns gives what has been learned, whenever no Push is under way.
func (r *Recogniser) Adapt(ctx context.Context) (live *pipe.Live, err error) {
	if r.model == nil {
		return nil, errors.New("there is no model to adapt")
	}
	live, err = r.model.Live(ctx)
	r.live = (*model.Live)(live)
	return live, err
}

// Width returns the number of values in a time sample, with all the channels that the
// training files had. A complex value counts once.
func (r *Recogniser) Width() int { return r.layout.sentWidth }

// Delay returns how many time samples, at the model's rate, the model's filters make each answer wait.
// It is 0 unless the model has a filter that runs backwards too.
func (r *Recogniser) Delay() int { return int(r.after) }

// Position returns how many time samples have come, and how many of them were not finite.
func (r *Recogniser) Position() (heard, damaged int64) {
	if d := r.downsampler; d != nil {
		return d.heard(), d.damaged
	}
	return r.tape.now, r.tape.damaged
}

// Flush ends the feed, and returns the gestures that were under way, if any.
func (r *Recogniser) Flush(ctx context.Context) ([]Gesture, error) {
	if r.framer != nil {
		r.framer.flush()
		if err := r.takeFrames(ctx); err != nil {
			return nil, err
		}
	}
	for d := r.downsampler; d != nil && d.hasRest(); {
		re, im := d.next()
		r.advance(ctx, re, im)
	}
	r.finish(ctx)
	return r.collect(ctx)
}

// advance takes one time sample at the model's rate.
func (r *Recogniser) advance(ctx context.Context, re, im []float64) {
	r.tape.add(re, im)
	r.spotUpTo(ctx, r.tape.now-r.after)
}

func (r *Recogniser) spotUpTo(ctx context.Context, time int64) {
	for r.spotted < time {
		r.spotted++
		r.spotter.step(ctx, r, r.spotted)
	}
}

// finish announces what is under way, as nothing will be added to it.
func (r *Recogniser) finish(ctx context.Context) {
	r.spotUpTo(ctx, r.tape.now)
	if r.tape.now > r.tape.since {
		r.spotter.finish(ctx, r, r.tape.now)
	}
}

// collect hands over what has been announced.
func (r *Recogniser) collect(ctx context.Context) ([]Gesture, error) {
	found, err := r.found, cmp.Or(ctx.Err(), r.fault)
	r.found, r.fault = nil, nil
	if err != nil {
		return nil, err
	}
	return found, nil
}
