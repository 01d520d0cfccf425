package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

// A survey reads up to some number of samples. Of large ones it reads as many as
// hold some number of values between them, but at least the fewest.
type surveySize struct {
	most, fewest, values int64
	// holes says that a value may be missing, as it may lie in a channel or a span that is not kept.
	holes bool
}

var (
	surveyOfSamples    = surveySize{most: 64, fewest: 8, values: 8 << 20}
	surveyOfRecordings = surveySize{most: 16, fewest: 4, values: 1 << 20, holes: true}
	glance             = surveySize{most: 1, fewest: 1, holes: true}
)

// Settle completes the set's Reading, by a survey of some samples that never sees a label.
// It also returns the samples. Those that the survey read are not read a second time.
func (s *Set) Settle(ctx context.Context) (Reading, []Sample, error) {
	summary, samples, err := surveyOf(ctx, s.Samples, surveyOfSamples)
	if err != nil {
		return Reading{}, nil, err
	}
	reading, err := s.stated.completed(summary)
	if reading.Kind == Points {
		reading.PointRange = usualRange(ctx, samples)
	}
	if errors.Is(err, errCubeAxes) {
		err = fmt.Errorf("%s: %w", samples[trainingSide(samples)[0]].Name, err)
	}
	return reading, samples, err
}

// surveyOf sums up some of the samples, passing over those with faults unless all have them.
func surveyOf(ctx context.Context, samples []Sample, size surveySize) (survey.Summary, []Sample, error) {
	samples = slices.Clone(samples)
	all, err := lookAtSome(ctx, samples, size, survey.Of)
	if err != nil {
		return survey.Summary{}, nil, err
	}
	return survey.Summarise(all), samples, nil
}

// lookAtSome returns what see makes of one or more samples, from all over the training side.
// It changes their loaders, so that they are not read a second time.
func lookAtSome[T any](ctx context.Context, samples []Sample, size surveySize, see func(nd.Array) T) ([]T, error) {
	var places []int
	for _, rows := range byRecording(samples, trainingSide(samples)) {
		places = append(places, rows[0])
	}
	if len(places) == 0 {
		return nil, errors.New("there are no samples")
	}
	var kept atomic.Int64
	look := func(i int) ([]T, error) {
		a, err := samples[i].Read(ctx)
		whole := a
		if err != nil && size.holes && a.CheckShape() == nil && a.Check() != nil {
			a, err = withoutHoles(a), nil
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", samples[i].Name, err)
		}
		if kept.Add(int64(len(a.Re)+len(a.Im))) <= size.values || i == places[0] {
			samples[i].Load = handedOverOnce(whole, samples[i].Load)
		}
		return []T{see(a)}, nil
	}
	first, firstFault := look(places[0])
	count := max(size.fewest, min(size.most, size.values/max(1, kept.Load())))
	others := survey.Evenly(places, int(count))[1:]
	seen, err := par.Map(ctx, len(others), func(k int) ([]T, error) {
		one, _ := look(others[k]) // a fault is reported, or skipped, when the sample is used
		return one, nil
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	all := append(first, slices.Concat(seen...)...)
	if len(all) == 0 {
		return nil, firstFault
	}
	return all, nil
}

// trainingSide returns the places of the samples that a survey may see: all but those that are marked for testing.
// If every one is so marked, nothing is held out from anything, and it returns them all.
func trainingSide(samples []Sample) []int {
	places := slices.DeleteFunc(nd.Range(len(samples)), func(i int) bool { return samples[i].heldOut })
	if len(places) == 0 {
		return nd.Range(len(samples))
	}
	return places
}

// sideColumns lists the columns that may say train or test.
func (o Options) sideColumns() []string {
	names := []string{splitColumn}
	for _, name := range o.Describing {
		names = append(names, table.ColumnName(name))
	}
	return names
}

// markHeldOut marks the samples that a folder or a column puts on the test side.
func (s *Set) markHeldOut(opts Options) {
	for _, name := range opts.sideColumns() {
		for i, sample := range s.Samples {
			s.Samples[i].heldOut = sample.heldOut || strings.EqualFold(sample.Columns[name], testSide)
		}
	}
}

// handedOverOnce returns a loader that gives a the first time, and lets go of it.
func handedOverOnce(a nd.Array, load Loader) Loader {
	var held atomic.Pointer[nd.Array]
	held.Store(&a)
	return func(ctx context.Context) (nd.Array, error) {
		if a := held.Swap(nil); a != nil {
			return *a, nil
		}
		return load(ctx)
	}
}

// completed fills in what the user did not state.
func (r Reading) completed(s survey.Summary) (Reading, error) {
	_, basis := findTime(s, r.Kind)
	s, isCube, err := withCubeRoles(s, r.Kind)
	if err != nil {
		return r, err
	}
	if isCube && basis != Stated {
		basis = Surveyed
	}
	typical := s.Typical()
	time, _ := findTime(s, r.Kind)
	standard := s.Standard(withTime(typical, time).Roles())
	if r.Kind == "" {
		r.Kind, r.Rivals = findKind(standard, typical)
	}
	roles, err := rolesOf(r.Kind, typical, time)
	if err != nil {
		return r, err
	}
	r.Axes = typical.WithRoles(roles...).Axes
	r.Basis = basis
	r.Shape = s.Shape
	r.Complex = s.Complex
	r.Rate = s.Rate
	r.Ragged = slices.Max(s.Varies) > 0 || r.Kind == Points
	r.Steady = r.Kind == Signal && !r.Ragged && !pauses(s, time)
	return r, nil
}

// withTime states that time runs along one axis, unless the array has stated another.
func withTime(a nd.Array, axis int) nd.Array {
	if a.StatesTime() || axis < 0 {
		return a
	}
	roles := statedRoles(a)
	roles[axis] = nd.Time
	return a.WithRoles(roles...)
}

// rolesOf returns the role of each axis of a sample of some kind. Roles that the sample states are kept.
func rolesOf(kind Kind, typical nd.Array, time int) ([]nd.Role, error) {
	rank := len(typical.Shape)
	if least, most := kind.ranks(); rank < least || rank > most {
		return nil, fmt.Errorf("samples of %s cannot be of the kind %s", nd.ShapeText(typical.Shape), kind)
	}
	switch {
	case kind == SPD:
		return []nd.Role{nd.Row, nd.Column}, nil
	case kind == Vector && rank == 1 && typical.Axis(0).Names != nil:
		return []nd.Role{nd.Column}, nil
	}
	roles := withTime(typical, time).Roles()
	besideTime := map[Kind][]nd.Role{ // from the last axis backwards; any more are channels
		Spectrogram:  {nd.Doppler},
		Frames:       {nd.Column, nd.Row},
		RangeDoppler: {nd.Doppler, nd.RangeBin},
		Chirps:       {nd.Sample},
	}[kind]
	for axis := rank - 1; axis >= 0; axis-- {
		switch {
		case typical.Axis(axis).Role != "" && axis != time:
		case axis == time && kind == Chirps && !slices.Contains(roles, nd.Chirp):
			roles[axis] = nd.Chirp
		case axis == time:
		case len(besideTime) > 0:
			roles[axis], besideTime = besideTime[0], besideTime[1:]
		default:
			roles[axis] = nd.Channel
		}
	}
	return roles, nil
}

// ranks returns the least and the most axes that a sample of the kind has.
func (k Kind) ranks() (least, most int) {
	switch k {
	case Signal, IQ:
		return 1, 2
	case Spectrogram, Points, SPD:
		return 2, 2
	case Frames, RangeDoppler:
		return 3, nd.MaxAxes
	case Chirps:
		return 2, nd.MaxAxes
	}
	return 1, nd.MaxAxes
}
