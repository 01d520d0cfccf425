package data

import (
	"context"
	"fmt"
	"slices"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/nd"
)

// change makes every sample's loader pass its recording through f.
func (s *Set) change(f func(Sample, nd.Array) (nd.Array, error)) {
	for i, sample := range s.Samples {
		s.Samples[i].Load = func(ctx context.Context) (nd.Array, error) {
			a, err := sample.Load(ctx)
			if err == nil {
				err = a.CheckShape()
			}
			if err != nil {
				return a, err
			}
			return f(sample, a)
		}
	}
}

// arrange applies the options about one recording: it transposes, names the axes, and picks channels.
// Under a model's Reading, it then conforms the recording to that.
func (s *Set) arrange(ctx context.Context, opts Options) error {
	if opts.Transpose || opts.Axes != nil || opts.Rate > 0 {
		s.change(func(_ Sample, a nd.Array) (nd.Array, error) { return opts.describe(a) })
	}
	if opts.Reading != nil {
		s.change(opts.conform)
		return nil
	}
	if opts.Channels == nil && opts.Window.Length == 0 {
		return nil
	}
	// Channels and windows need to know the axes before the samples exist, so the recordings are surveyed.
	summary, samples, err := surveyOf(ctx, s.Samples)
	if err != nil {
		return ctx.Err() // each fault is reported, or skipped, when its sample is used
	}
	s.Samples = samples
	time, _ := findTime(summary, opts.Kind)
	hasHeader := len(summary.Shape) == 2 && summary.Typical().Axis(1).Names != nil
	if opts.Channels != nil && hasHeader {
		time = 0
	}
	typical := withTime(summary.Typical(), time)
	if axis := channelAxis(typical); opts.Channels != nil && axis >= 0 && !picksAsItReads(s.Samples[0]) {
		s.stated.Recorded = channelNames(typical, axis)
	}
	s.change(func(sample Sample, a nd.Array) (nd.Array, error) {
		if len(a.Shape) == len(typical.Shape) {
			a = withTime(a, time)
		}
		return opts.pickChannels(sample, a)
	})
	return nil
}

// describe gives a recording what the user said of its order, its axes and its rate.
func (o Options) describe(a nd.Array) (nd.Array, error) {
	if o.Rate > 0 {
		a.Rate = o.Rate
	}
	if o.Transpose {
		a, _ = dsp.Transpose(a) // its shape is sound
		a = withTime(a, a.TimeAxis())
		if o.Reading != nil && len(a.Shape) == len(o.Reading.Shape) {
			a = a.WithRoles(o.Reading.Roles()...)
		}
	}
	if o.Axes == nil {
		return a, nil
	}
	if len(o.Axes) != len(a.Shape) {
		return a, fmt.Errorf("it is %s, and --axes names %d axes", a, len(o.Axes))
	}
	return a.WithRoles(o.Axes...), nil
}

// conform holds a recording to a model's Reading. Channels that the user picks take the place of the model's.
func (o Options) conform(sample Sample, a nd.Array) (nd.Array, error) {
	if o.Channels == nil {
		return o.Reading.Conform(a)
	}
	a, err := o.Reading.matchRank(a)
	if err != nil {
		return a, err
	}
	a = o.Reading.orient(a)
	axis := channelAxis(a)
	unnamed := a.Axis(axis).Names == nil
	a, err = o.pickChannels(sample, a)
	if err != nil {
		return a, err
	}
	if wanted := o.Reading.Channels(); unnamed && len(wanted) == len(a.Axis(axis).Names) {
		a.Axes[axis].Names = wanted
	}
	return o.Reading.Conform(a)
}

// picksAsItReads reports whether a sample's format reads only the channels that were asked for.
func picksAsItReads(s Sample) bool { return formats[extension(s.File)].events }

// pickChannels keeps the channels that the user listed.
func (o Options) pickChannels(sample Sample, a nd.Array) (nd.Array, error) {
	if o.Channels == nil || picksAsItReads(sample) {
		return a, nil
	}
	axis := channelAxis(a)
	if axis < 0 {
		return a, fmt.Errorf("it is %s, which has no channels to pick", a)
	}
	names := channelNames(a, axis)
	places, err := nd.FindNames(names, o.Channels)
	if err != nil {
		byNumber, numberErr := nd.FindNames(numbering(len(names)), o.Channels)
		if numberErr != nil {
			return a, err
		}
		places = byNumber
	}
	a = a.WithRoles(statedRoles(a)...)
	a.Axes[axis].Names = names
	return a.Along(axis, places), nil
}

// channelAxis returns the axis that channels are picked along, or -1. In a matrix, it is the one that is not time.
func channelAxis(a nd.Array) int {
	if len(a.Shape) == 2 && a.TimeAxis() >= 0 {
		return 1 - a.TimeAxis()
	}
	return slices.Index(a.Roles(), nd.Channel)
}

// channelNames returns the names along an axis, or else their numbers.
func channelNames(a nd.Array, axis int) []string {
	if names := a.Axis(axis).Names; names != nil {
		return names
	}
	return numbering(a.Shape[axis])
}

// statedRoles returns each axis's role, which is empty where nothing has said.
func statedRoles(a nd.Array) []nd.Role {
	roles := make([]nd.Role, len(a.Shape))
	for i := range roles {
		roles[i] = a.Axis(i).Role
	}
	return roles
}
