package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

// Follow takes a source's pieces until it or ctx ends. It calls heard with each, and
// with the gestures that ended, and stops at an error from that.
func (r *Recogniser) Follow(ctx context.Context, source *Source, heard func(Piece, []Gesture) error) error {
	for {
		piece, ended := source.Next(ctx)
		var found []Gesture
		var err error
		if ended == nil {
			found, err = r.Take(ctx, piece)
		} else {
			found, err = r.Flush(ctx)
		}
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = heard(piece, found)
		}
		if err != nil || ended == io.EOF {
			return err
		}
		if ended != nil {
			return ended
		}
	}
}

// Take is Push for a piece from a Source. No gesture spans a long gap, or an unplugged cable.
func (r *Recogniser) Take(ctx context.Context, p Piece) ([]Gesture, error) {
	if err := r.take(ctx, p); err != nil {
		return nil, err
	}
	return r.collect(ctx)
}

func (r *Recogniser) take(ctx context.Context, p Piece) (err error) {
	const shortestBreak = 4 // as a part of a gesture; a shorter gap may be no more than a late clock
	isShort := p.Lost > 0 && p.Lost*shortestBreak < int64(extentOf(r.reading).Length)
	switch {
	case p.Skipped != 0, p.Event == Unplugged, p.Event == Gap && !isShort:
		r.finish(ctx)
		r.tape.since, r.skipped = r.tape.now, r.skipped+p.Skipped
	case p.Event == Silent && r.tape.channels != nil:
		r.finish(ctx)
	}
	if p.Length <= 0 {
		return nil
	}
	if p, err = r.conform(p); err != nil {
		return err
	}
	if err := r.tape.admit(p); err != nil {
		return err
	}
	for re, im := range p.timeSamples() {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		d := r.downsampler
		if d == nil {
			r.advance(ctx, re, im)
			continue
		}
		if d.add(re, im); d.isReady() {
			slowRe, slowIm := d.next()
			r.advance(ctx, slowRe, slowIm)
		}
	}
	return nil
}

// conform holds a piece to the model's Reading.
func (r *Recogniser) conform(p Piece) (Piece, error) {
	if r.model == nil || r.reading.Kind == data.Points && data.HoldsPoints(p.Array) {
		return p, nil
	}
	if err := cmp.Or(p.CheckShape(), r.noteRate(p.Rate)); err != nil {
		return p, err
	}
	p.Rate = 0 // it is settled
	conformed, err := r.reading.Conform(p.Array)
	if err != nil {
		return p, err
	}
	byTime := conformed.MoveAxis(r.reading.TimeAxis(), 0)
	if !slices.Equal(byTime.Shape[1:], r.layout.kept) || p.IsComplex() != r.reading.Complex {
		const format = "it is %s, and the model was trained on samples like %s, which are %s"
		return p, fmt.Errorf(format, p.Array, nd.ShapeText(r.reading.Shape), r.reading)
	}
	byTime.Axes = timeFirst(r.reading)
	return Piece{Array: byTime, Length: byTime.Shape[0]}, nil
}

// Push takes the next part of the feed, of any length, laid out like the model's training files.
// Points have the radar's own frame numbers, under the names of data.PointChannels.
// It returns the gestures that ended. How a feed is cut into parts changes nothing.
func (r *Recogniser) Push(ctx context.Context, part nd.Array) ([]Gesture, error) {
	if err := part.CheckShape(); err != nil {
		return nil, err
	}
	switch {
	case data.HoldsPoints(part):
		return r.pushPoints(ctx, part)
	case r.reading.Kind == data.Points:
		return nil, fmt.Errorf("the model takes points, as a matrix whose rows are named %q", r.reading.Channels())
	case r.model == nil:
		part = part.MoveAxis(max(0, part.TimeAxis()), 0)
	case r.Width() == 1 && slices.Contains(part.Shape, len(part.Re)): // one channel may lie either way
		if err := r.noteRate(part.Rate); err != nil {
			return nil, err
		}
		return r.PushValues(ctx, part.Re, part.Im)
	}
	return r.Take(ctx, Piece{Array: part, Length: part.Shape[0]})
}

func (r *Recogniser) pushPoints(ctx context.Context, points nd.Array) ([]Gesture, error) {
	if r.framer == nil {
		r.framer = &framer{channels: points.Axis(0).Names, rate: points.Rate}
	}
	if !slices.Equal(points.Axis(0).Names, r.framer.channels) {
		return nil, fmt.Errorf("the feed has changed its form, to %s", points)
	}
	r.framer.add(inRows(points))
	if err := r.takeFrames(ctx); err != nil {
		return nil, err
	}
	return r.collect(ctx)
}

func (r *Recogniser) takeFrames(ctx context.Context) (err error) {
	for _, p := range r.framer.ready {
		err = cmp.Or(err, r.take(ctx, p))
	}
	r.framer.ready = nil
	return err
}

// PushValues is Push for whole time samples that follow one another, as a sensor sends them.
// im is nil for a real feed. A time sample that is not finite is replaced by the one before it.
func (r *Recogniser) PushValues(ctx context.Context, re, im []float64) ([]Gesture, error) {
	if r.model == nil || r.reading.Kind == data.Points {
		return nil, errors.New("only a model of signals or frames knows what bare values are; use Push")
	}
	if len(re)%r.Width() != 0 || r.reading.Complex && len(im) != len(re) || !r.reading.Complex && im != nil {
		return nil, fmt.Errorf("the model takes %s, with %d values in each time sample", r.reading, r.Width())
	}
	f := form{layout: r.layout, axes: timeFirst(r.reading)}
	return r.Take(ctx, f.piece(r.layout.pick(re), r.layout.pick(im), 0))
}
