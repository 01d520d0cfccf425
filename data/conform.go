package data

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/subtend/subtend/nd"
)

// rateTolerance is the share by which two sample rates may differ and still count as one.
const rateTolerance = 0.01

// Conform makes a well-shaped recording into a sample of this Reading, or says why it cannot be one.
// It transposes, gives the axes their roles, and picks the channels in their order.
// A recording that states no rate is taken to have the Reading's. Conforming twice changes nothing more.
func (r Reading) Conform(a nd.Array) (nd.Array, error) {
	if r.Kind == Points {
		return r.conformPoints(a)
	}
	if !r.Continuous { // each training sample was filtered by itself
		a.Surroundings = nil
	}
	return a.Rearranged(r.conform)
}

func (r Reading) conform(a nd.Array) (nd.Array, error) {
	a, err := r.matchRank(a)
	if err != nil {
		return a, err
	}
	a = r.orient(a)
	if err := r.CheckRate(a.Rate); err != nil {
		return a, err
	}
	if a.Rate == 0 {
		a.Rate = r.Rate
	}
	return r.matchChannels(a)
}

// CheckRate refuses a sample rate other than the Reading's. Videos and points may have any, and 0 means unknown.
func (r Reading) CheckRate(rate float64) error { return r.checkRate(rate, "the others") }

func (r Reading) checkRate(rate float64, others string) error {
	if rate == 0 || r.Rate == 0 || r.Kind == Frames || r.Kind == Points || math.Abs(rate/r.Rate-1) <= rateTolerance {
		return nil
	}
	const format = "it is sampled at %g Hz, and %s at %g Hz; resample it, or give the true rate with --rate"
	return fmt.Errorf(format, rate, others, r.Rate)
}

// matchRank lets a vector stand for a matrix of one channel, and the other way round.
// It refuses any other number of axes, and a radar's axes in another order.
func (r Reading) matchRank(a nd.Array) (nd.Array, error) {
	switch want := len(r.Shape); {
	case want == len(a.Shape):
		return a, r.checkOrder(a)
	case want == 1 && len(a.Shape) == 2 && slices.Contains(a.Shape, 1):
		long := slices.Index(a.Shape, len(a.Re))
		a.Shape, a.Axes = []int{len(a.Re)}, []nd.Axis{{Names: a.Axis(long).Names}}
		return a, nil
	case want == 2 && len(a.Shape) == 1:
		a.Shape, a.Axes = []int{1, len(a.Re)}, nd.AxesOf(nd.Channel, nd.Time)
		return a, nil
	}
	return a, fmt.Errorf("it is %s, and the training samples are %s", a, r)
}

// checkOrder refuses a cube or maps that have the Reading's sizes on other axes, and do not name those.
func (r Reading) checkOrder(a nd.Array) error {
	if hasRoles(a) || r.Transpose || r.misfit(a) == nil {
		return nil
	}
	for _, order := range combin.Permutations(len(a.Shape), len(a.Shape)) {
		if r.fits(nd.Pick(a.Shape, order)) {
			return r.misfit(a)
		}
	}
	return nil
}

// Mismatch says how a conformed recording differs from the training samples, if it does.
// Not every pipeline minds, so it serves to explain a failure.
func (r Reading) Mismatch(a nd.Array) error {
	if a.IsComplex() && !r.Complex {
		return fmt.Errorf("it is %s, and the training samples are %s", a, r)
	}
	if !r.isSeries() || len(a.Shape) != 2 || r.TimeAxis() < 0 || r.fits(a.Shape) {
		return r.misfit(a)
	}
	axis := 1 - r.TimeAxis()
	err := fmt.Errorf(otherChannels, a.Shape[axis], r.Shape[axis])
	return r.suggestTranspose(a, err)
}

// suggestTranspose adds the cure to an error, if the recording is a matrix that would fit the other way round.
func (r Reading) suggestTranspose(a nd.Array, err error) error {
	if len(a.Shape) == 2 && r.fits([]int{a.Shape[1], a.Shape[0]}) {
		return fmt.Errorf("%w; if its time runs along the other axis, add --transpose", err)
	}
	return err
}

// misfit says how a cube or maps differ in size from the Reading's, if they do.
func (r Reading) misfit(a nd.Array) error {
	isRadar := (r.Kind == Chirps || r.Kind == RangeDoppler) && len(r.Shape) > 2
	if !isRadar || len(a.Shape) != len(r.Shape) || r.fits(a.Shape) {
		return nil
	}
	const format = "it is %s, and the training samples are %s, whose axes are %s; " +
		"if its own lie in another order, name them with --axes"
	return fmt.Errorf(format, nd.ShapeText(a.Shape), nd.ShapeText(r.Shape), nd.RolesText(r.Roles(), ","))
}

// orient puts time where the Reading has it, and gives every axis the Reading's role.
func (r Reading) orient(a nd.Array) nd.Array {
	isSameRole := func(has, wanted nd.Axis) bool { return has.Role == wanted.Role && has.Role != "" }
	if len(a.Axes) > 0 && slices.EqualFunc(a.Axes, r.Axes, isSameRole) { // as after the first time
		return a
	}
	roles := r.Roles()
	switch byRole := orderByRoles(statedRoles(a), roles); {
	case byRole != nil:
		a = a.Permute(byRole)
	case a.StatesTime() && r.TimeAxis() >= 0:
		from, to := nd.StandardOrder(a.Roles()), nd.StandardOrder(roles)
		order := make([]int, len(roles))
		for place, axis := range to {
			order[axis] = from[place]
		}
		a = a.Permute(order)
	case r.namesChannelsAlongTime(a):
		a = a.MoveAxis(1, 0)
	case r.Transpose && !hasRoles(a):
		// A recording whose sizes fit only as they are has been transposed by its owner.
		transposed := a.MoveAxis(len(a.Shape)-1, 0)
		if r.fits(transposed.Shape) || !r.fits(a.Shape) {
			a = transposed
		}
	}
	return a.WithRoles(roles...)
}

// namesChannelsAlongTime reports whether a matrix has the channels' names on the axis where the Reading has time.
func (r Reading) namesChannelsAlongTime(a nd.Array) bool {
	if len(a.Shape) != 2 || r.TimeAxis() < 0 || r.Channels() == nil || areNumbers(r.Channels()) {
		return false
	}
	_, err := nd.FindNames(a.Axis(r.TimeAxis()).Names, r.Channels())
	return err == nil
}

// orderByRoles returns the place among has of each wanted role, or nil if they are not the same roles.
func orderByRoles(has, wanted []nd.Role) (order []int) {
	free := slices.Clone(has)
	for _, role := range wanted {
		at := slices.Index(free, role)
		if at < 0 {
			return nil
		}
		order, free[at] = append(order, at), ""
	}
	return order
}

func hasRoles(a nd.Array) bool {
	return slices.ContainsFunc(a.Axes, func(axis nd.Axis) bool { return axis.Role != "" })
}

// fits reports whether a shape has the Reading's size along every axis but time, before or after channels are picked.
func (r Reading) fits(shape []int) bool {
	for axis, size := range shape {
		allChannels := axis == r.namedAxis() && size == len(r.Recorded)
		if axis != r.TimeAxis() && size != r.Shape[axis] && !allChannels {
			return false
		}
	}
	return true
}

// fitsAsItIs reports whether a recording has no channel to spare, which could hold its labels. r may be nil.
func (r *Reading) fitsAsItIs(a nd.Array) bool {
	return r != nil && (len(a.Shape) != 2 || r.takesChannels(slices.Min(a.Shape)))
}

// matchChannels picks the Reading's channels, in its order.
func (r Reading) matchChannels(a nd.Array) (nd.Array, error) {
	axis := r.namedAxis()
	if axis < 0 {
		return a, nil
	}
	names := a.Axis(axis).Names
	places, err := r.FindChannels(names, a.Shape[axis])
	if axis == r.TimeAxis() && (err != nil || len(places) != a.Shape[axis]) {
		return a, nil // a header along time names no channels
	}
	if err != nil && names == nil {
		return a, r.suggestTranspose(a, err)
	}
	if err != nil {
		return a, err
	}
	if !slices.Equal(places, nd.Range(a.Shape[axis])) {
		a = a.Along(axis, places)
	}
	a.Axes = slices.Clone(a.Axes)
	a.Axes[axis].Names = r.Channels()
	return a, nil
}

// FindChannels returns the place of each of the Reading's channels among count that have the given names, or none.
// Without names, they are taken to be all the channels that the training files had, or else just those kept.
func (r Reading) FindChannels(names []string, count int) ([]int, error) {
	wanted := r.Channels()
	if names != nil {
		places, err := nd.FindNames(names, wanted)
		if err == nil {
			return places, nil
		}
		if !r.picksByNumber() && !areNumbers(names) {
			return nil, fmt.Errorf("%w. Rename them, or list them in the right order with --channels", err)
		}
	}
	switch {
	case count == len(r.Recorded):
		return nd.FindNames(r.Recorded, wanted)
	case count == len(wanted):
		return nd.Range(count), nil
	case len(r.Recorded) > len(wanted):
		const format = "it has %d channels, and the training files had %d, of which %d were kept; " +
			"pick those with --channels"
		return nil, fmt.Errorf(format, count, len(r.Recorded), len(wanted))
	}
	if areNumbers(wanted) {
		return nil, fmt.Errorf(otherChannels, count, len(wanted))
	}
	return nil, fmt.Errorf(otherChannels+"; give just %.200s", count, len(wanted), strings.Join(wanted, ", "))
}

const otherChannels = "it has %d channels, and the training samples have %d"

// picksByNumber reports whether the channels were picked from files that gave them no names.
func (r Reading) picksByNumber() bool {
	names := r.Recorded
	if names == nil {
		names = r.Channels()
	}
	return names != nil && areNumbers(names)
}

// areNumbers reports whether names are only the numbers of columns or channels that have none.
func areNumbers(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return strings.Trim(name, "0123456789") != "" })
}

// numbering names channels by their numbers from 1.
func numbering(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = strconv.Itoa(i + 1)
	}
	return names
}
