package data

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/columns"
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
			return a.Rearranged(func(a nd.Array) (nd.Array, error) { return f(sample, a) })
		}
	}
}

// arrange applies the options about one recording: it transposes, names the axes, and picks channels.
// Under a model's Reading, it then conforms the recording to that. cuts says that time must be found.
func (s *Set) arrange(ctx context.Context, opts Options, cuts bool) error {
	if opts.Rate > 0 && opts.Reading == nil && len(s.Samples) > 0 {
		s.stated.OverruledRates = s.statedRates(ctx)
	}
	if opts.Transpose || opts.Axes != nil || opts.Rate > 0 {
		s.change(func(_ Sample, a nd.Array) (nd.Array, error) { return opts.describe(a) })
	}
	if opts.Reading != nil {
		s.change(func(sample Sample, a nd.Array) (nd.Array, error) { return opts.conform(sample, a) })
		return nil
	}
	if err := s.judgeChannels(ctx, opts, cuts); err != nil {
		return err
	}
	if !cuts && (opts.Channels == nil || s.stated.Table) {
		return nil
	}
	// Channels and cuts need to know the axes before the samples exist, so the recordings are surveyed.
	summary, samples, err := surveyOf(ctx, s.Samples, surveyOfRecordings)
	if err != nil {
		return ctx.Err() // each fault is reported, or skipped, when its sample is used
	}
	s.Samples = samples
	summary, isCube, err := withCubeRoles(summary, opts.Kind)
	if err != nil {
		return inFile(samples[trainingSide(samples)[0]].Name, err)
	}
	time, _ := findTime(summary, opts.Kind)
	hasHeader := len(summary.Shape) == 2 && summary.Typical().Axis(1).Names != nil
	if opts.Channels != nil && hasHeader {
		time = 0
	}
	typical := withTime(summary.Typical(), time)
	if axis := channelAxis(typical); opts.Channels != nil && axis >= 0 && !s.Samples[0].picked {
		s.stated.Recorded = channelNames(typical, axis)
	}
	s.change(func(sample Sample, a nd.Array) (nd.Array, error) {
		if len(a.Shape) == len(typical.Shape) {
			a = withTime(a, time)
			if isCube {
				a = a.WithRoles(typical.Roles()...)
			}
		}
		return opts.pickChannels(sample, a)
	})
	return nil
}

// statedRates returns the rates that the set's files state.
func (s *Set) statedRates(ctx context.Context) []float64 {
	rateOf := func(a nd.Array) float64 { return a.Rate }
	rates, _ := lookAtSome(ctx, s.Samples, glance, rateOf) // a fault is reported when its sample is used
	if !slices.Equal(rates, []float64{0}) {
		rates, _ = lookAtSome(ctx, s.Samples, surveyOfRecordings, rateOf)
	}
	slices.Sort(rates)
	return slices.DeleteFunc(slices.Compact(rates), func(rate float64) bool { return rate == 0 })
}

// trueRate returns the rate of a recording whose file states one, or 0: that which the
// user gives now, or gave in training for files that stated the same, or else the file's.
func (o Options) trueRate(stated float64) float64 {
	trained := o.trained()
	isSame := func(rate float64) bool { return math.Abs(stated/rate-1) <= rateTolerance }
	if slices.ContainsFunc(trained.OverruledRates, isSame) {
		stated = trained.Rate
	}
	return cmp.Or(o.Rate, stated)
}

// willCut reports whether a recording that has just been loaded is longer than the samples that it gives.
func (o Options) willCut(sample Sample) bool {
	isMarked := sample.marks != nil && (sample.marks().stretches != nil || sample.marks().events != nil)
	isReplayed := o.set == nil && sample.listed != nil // as a feed, which is cut as it comes
	return isMarked || isReplayed || o.Window.Length > 0 || sample.bounds != bounds{} ||
		o.cutsEpochs() && !sample.isEpoch && eventsBeside(sample.File) != ""
}

// describe gives a recording what the user said of its order, its axes and its rate.
func (o Options) describe(a nd.Array) (nd.Array, error) {
	if o.Rate > 0 {
		a.Rate = o.Rate
	}
	// The axes of a model that transposes its files are those after it has done so.
	repeatsAxes := o.trained().Transpose && o.Axes != nil && slices.Equal(o.Axes, o.Reading.Roles())
	if o.Transpose || repeatsAxes {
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

// conform holds a recording to a model's Reading, and converts its rate if that is safe.
// Channels that the user picks take the place of the model's.
func (o Options) conform(sample Sample, a nd.Array) (nd.Array, error) {
	a.Rate = o.trueRate(a.Rate)
	a, err := o.Reading.matchRank(o.Reading.paired(a))
	if err != nil {
		return a, err
	}
	a = o.Reading.orient(a)
	if o.Channels != nil {
		if a, err = o.pickInPlaceOfModels(sample, a); err != nil {
			return a, err
		}
	}
	a = o.Reading.atItsRate(a, o.willCut(sample))
	if err := o.Reading.checkRate(a.Rate, "the training samples"); err != nil {
		return a, err
	}
	return o.Reading.Conform(a)
}

// pickInPlaceOfModels picks the user's channels. Unless they have the model's names, they stand for those in order.
func (o Options) pickInPlaceOfModels(sample Sample, a nd.Array) (nd.Array, error) {
	a, err := o.pickChannels(sample, a)
	axis := o.Reading.namedAxis()
	if err != nil || axis < 0 {
		return a, err
	}
	wanted, names := o.Reading.Channels(), a.Axis(axis).Names
	if len(names) != len(wanted) {
		return a, nil
	}
	if !areNumbers(names) {
		picks, err := columns.InPlaceOf(columnsNamed(wanted), columns.Uses(columnsNamed(names)))
		if err != nil {
			return a, err
		}
		places := make([]int, len(picks))
		for k, pick := range picks {
			places[k] = pick.Place
		}
		a = a.Along(axis, places)
	}
	a.Axes = slices.Clone(a.Axes)
	a.Axes[axis].Names = wanted
	return a, nil
}

// columnsNamed returns a signal for each name.
func columnsNamed(names []string) (signals []FileColumn) {
	for _, name := range names {
		signals = append(signals, FileColumn{Name: name, Role: columns.Signal})
	}
	return signals
}

// pickChannels keeps the channels that the user listed.
func (o Options) pickChannels(sample Sample, a nd.Array) (nd.Array, error) {
	if o.Channels == nil || sample.picked {
		return a, nil
	}
	axis := channelAxis(a)
	if axis < 0 {
		return a, fmt.Errorf("it is %s, which has no channels to pick", a)
	}
	names := channelNames(a, axis)
	places, err := findByNameOrNumber(names, o.Channels)
	if err != nil {
		return a, err
	}
	a = a.WithRoles(statedRoles(a)...)
	a.Axes[axis].Names = names
	return a.Along(axis, places), nil
}

// findByNameOrNumber returns the place of each wanted channel. They are all names, or else all numbers from 1.
func findByNameOrNumber(names, wanted []string) ([]int, error) {
	places, err := nd.FindNames(names, wanted)
	if err == nil || areNumbers(names) {
		return places, err
	}
	if places, numberErr := nd.FindNames(numbering(len(names)), wanted); numberErr == nil {
		return places, nil
	}
	return nil, err
}

// channelAxis returns the axis that channels are picked along, or -1. In a matrix, it is the one that is not time.
// A vector has channels only if they have names, as a row of a data frame does.
func channelAxis(a nd.Array) int {
	if len(a.Shape) == 1 && a.Axis(0).Names != nil {
		return 0
	}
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
