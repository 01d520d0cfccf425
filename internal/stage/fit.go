package stage

import (
	"context"
	"errors"
	"fmt"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// A Batch is some samples at one place in a pipeline. The engine makes them.
type Batch interface {
	Points() []any
	// Groups returns each sample's value in a column such as subject. Samples that are only to be predicted have none.
	Groups(column string) ([]string, error)
	// DistancesTo measures from these points to another batch's. Where the points are still those
	// that all folds share, so is their table. The result must not be changed.
	DistancesTo(ctx context.Context, m Metric, other Batch) (*nd.Matrix, error)
	// DistancesAmong measures among the points at some places, which ascend.
	DistancesAmong(ctx context.Context, m Metric, places []int) (*nd.Matrix, error)
}

// Training is all that a fit can see.
type Training struct {
	Batch  Batch
	Labels learn.Labels // empty if the samples have none
	Seed   uint64
	Note   func(format string, a ...any)

	// Metric is the one that a kernel or a learner follows.
	Metric Metric
	// HeldOutInTable says that the fit is for held-out samples whose distances to these are in a shared table.
	HeldOutInTable bool
	// Landmarks, if positive, says that the samples are too many for a table among them all. So many may stand in.
	Landmarks int
}

// Distances returns those among the training points. The result must not be changed.
func (t *Training) Distances(ctx context.Context, m Metric) (*nd.Matrix, error) {
	return t.Batch.DistancesTo(ctx, m, t.Batch)
}

// A Map is a fitted stage. What it makes of a point does not depend on the other
// points, unless its stage UsesGroups. Any number of goroutines may apply it.
type Map[A, B any] interface {
	// Apply takes the points of a batch. Few maps need more than the points.
	Apply(ctx context.Context, points []A, batch Batch) ([]B, error)
	Save(*modelfile.Writer)
}

// An Adapter is a Map that can be fitted again to one person's samples, without labels.
type Adapter[A, B any] interface {
	Adapt(ctx context.Context, points []A) (Map[A, B], error)
}

// A Mapping is a Map with its types erased.
type Mapping interface {
	Apply(context.Context, Batch) ([]any, error)
	Save(*modelfile.Writer)
	// Adapt returns the Mapping itself, unless its Map is an Adapter.
	Adapt(context.Context, Batch) (Mapping, error)
	// Map returns the typed Map, which may be a Reducer or a Padder.
	Map() any
}

type erasedMap[A, B any] struct{ typed Map[A, B] }

func (m erasedMap[A, B]) Map() any                 { return m.typed }
func (m erasedMap[A, B]) Save(w *modelfile.Writer) { m.typed.Save(w) }

func (m erasedMap[A, B]) Apply(ctx context.Context, batch Batch) ([]any, error) {
	points, err := m.typed.Apply(ctx, Typed[A](batch.Points()), batch)
	return Erased(points), err
}

func (m erasedMap[A, B]) Adapt(ctx context.Context, batch Batch) (Mapping, error) {
	adapter, ok := m.typed.(Adapter[A, B])
	if !ok {
		return m, nil
	}
	adapted, err := adapter.Adapt(ctx, Typed[A](batch.Points()))
	return erasedMap[A, B]{adapted}, err
}

// A Padder is a Map whose points are all taken to be padded to one window.
type Padder interface{ Padding() geom.Window }

// A PointError says which point of a batch was at fault.
type PointError struct {
	Index int
	Cause error
}

func (e PointError) Error() string { return e.Cause.Error() }
func (e PointError) Unwrap() error { return e.Cause }

// MapEach applies f to each point, in parallel. Its error is a PointError.
func MapEach[A, B any](ctx context.Context, points []A, f func(A) (B, error)) ([]B, error) {
	return par.Map(ctx, len(points), func(i int) (B, error) {
		out, err := f(points[i])
		if err != nil {
			return out, PointError{i, err}
		}
		return out, nil
	})
}

// A Metric is a geom.Metric with its type of point erased.
type Metric struct {
	Key     string // equal for equal metrics
	Takes   *Kind
	Pairs   func(ctx context.Context, points []any) (*nd.Matrix, error)
	Between func(ctx context.Context, rows, cols []any) (*nd.Matrix, error)
	// Mean returns the point with the least sum of squared distances to the others, or ErrNoMean.
	Mean func(ctx context.Context, points []any) (any, error)
}

// ErrNoMean is the error of a Metric that is no geom.Averager.
var ErrNoMean = errors.New("this distance has no mean")

// MetricOf erases a metric's type of point.
func MetricOf[P any](m geom.Metric[P]) Metric {
	return Metric{
		Key:   fmt.Sprintf("%#v", m),
		Takes: KindOf[P](),
		Pairs: func(ctx context.Context, points []any) (*nd.Matrix, error) {
			return m.Pairs(ctx, Typed[P](points))
		},
		Between: func(ctx context.Context, rows, cols []any) (*nd.Matrix, error) {
			return m.Between(ctx, Typed[P](rows), Typed[P](cols))
		},
		Mean: func(ctx context.Context, points []any) (any, error) {
			averager, ok := m.(geom.Averager[P])
			if !ok {
				return nil, ErrNoMean
			}
			return averager.Mean(ctx, Typed[P](points))
		},
	}
}

// Typed restores the type of some points.
func Typed[P any](points []any) []P {
	out := make([]P, len(points))
	for i, p := range points {
		out[i] = p.(P)
	}
	return out
}

// Erased undoes Typed.
func Erased[P any](points []P) []any {
	out := make([]any, len(points))
	for i, p := range points {
		out[i] = p
	}
	return out
}
