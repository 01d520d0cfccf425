package stream

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

// A layout says which values of a time sample, as the sensor sends it, the model keeps.
// They differ if the model was trained on some of the channels, or in another order.
type layout struct {
	kept                 []int // the shape of what is kept
	keptWidth, sentWidth int   // in values
	places               []int // of each kept value among those sent; nil if all are kept as they come
}

func layoutOf(r data.Reading) (layout, error) {
	time := r.TimeAxis()
	l := layout{kept: slices.Delete(slices.Clone(r.Shape), time, time+1)}
	l.keptWidth, _ = nd.Count(l.kept...) // a Reading's shape is within the limit
	l.sentWidth = l.keptWidth
	if r.Recorded == nil {
		return l, nil
	}
	// Conforming one time sample that holds its own places shows where each goes.
	axis := slices.IndexFunc(r.Axes, func(a nd.Axis) bool { return a.Names != nil })
	if axis < 0 || axis == time {
		return l, errors.New("the model's channels have no axis")
	}
	sent := nd.Array{Shape: slices.Clone(r.Shape)}.WithRoles(r.Roles()...)
	sent.Shape[time], sent.Shape[axis] = 1, len(r.Recorded)
	var err error
	if l.sentWidth, err = nd.Count(sent.Shape...); err != nil {
		return l, err
	}
	for place := range l.sentWidth {
		sent.Re = append(sent.Re, float64(place))
	}
	picked, err := r.Conform(sent)
	for _, place := range picked.Re {
		l.places = append(l.places, int(place))
	}
	if err == nil && len(l.places) != l.keptWidth {
		err = errors.New("the model's channels do not match its shape")
	}
	return l, err
}

// takes reports whether a time sample of so many values has all the channels, or just those kept.
func (l layout) takes(width int) bool { return width == l.sentWidth || width == l.keptWidth }

// placesAmong returns the place of each kept value in a time sample of some width, or nil if it takes none such.
func (l layout) placesAmong(width int) []int {
	switch {
	case width == l.sentWidth && l.places != nil:
		return l.places
	case width == l.keptWidth:
		return nd.Range(width)
	}
	return nil
}

// pick returns the kept values of whole time samples.
func (l layout) pick(sent []float64) (kept []float64) {
	if l.places == nil {
		return sent
	}
	for sample := range slices.Chunk(sent, l.sentWidth) {
		kept = append(kept, nd.Pick(sample, l.places)...)
	}
	return kept
}

// A form is what is known of a feed's time samples: from a model, or else from the first of them.
type form struct {
	data.Options               // as the user gave them
	reading      *data.Reading // nil until it is known
	layout       layout
	axes         []nd.Axis // of a piece
}

// holdTo makes the feed give samples of a Reading.
func (f *form) holdTo(r data.Reading) (err error) {
	if r.TimeAxis() < 0 {
		return fmt.Errorf("the model takes %s that have no time axis; train it on the signals", r)
	}
	f.reading, f.axes = &r, timeFirst(r)
	f.layout, err = layoutOf(r)
	return err
}

// timeFirst returns a Reading's axes in the order of a piece.
func timeFirst(r data.Reading) []nd.Axis {
	time := r.TimeAxis()
	return slices.Concat([]nd.Axis{{Role: r.Roles()[time]}}, r.Axes[:time], r.Axes[time+1:])
}

// piece wraps whole time samples that have only the kept values.
func (f *form) piece(re, im []float64, rate float64) Piece {
	length := len(re) / f.layout.keptWidth
	shape := append([]int{length}, f.layout.kept...)
	a := nd.Array{Shape: shape, Re: re, Im: im, Axes: f.axes, Rate: cmp.Or(f.Rate, rate)}
	return Piece{Array: a, Length: length}
}

// picks reports whether a list of channels, by name or by number from 1, is the one that the model keeps anyway.
func (f *form) picks(channels []string) bool {
	names := f.reading.Channels()
	if places, err := nd.FindNames(names, channels); err == nil && slices.Equal(places, nd.Range(len(names))) {
		return true
	}
	places, _ := nd.FindNames(f.reading.Recorded, names) // there are none if nothing was picked
	return slices.EqualFunc(places, channels, func(at int, number string) bool { return strconv.Itoa(at+1) == number })
}
