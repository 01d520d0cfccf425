package pipe

import (
	"context"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/nd"
)

var spds = &kind{
	name:  "SPD matrices",
	array: func(p any) nd.Array { return p.(*geom.SPD).Matrix().Array() },
	bytes: func(p any) int { return 20 * p.(*geom.SPD).Order() * p.(*geom.SPD).Order() },
	sizes: func(p any) []int { return []int{p.(*geom.SPD).Order(), p.(*geom.SPD).Order()} },
	save:  func(w *writer, points []any) { saveMatrices(w, points, (*geom.SPD).Matrix) },
	load:  func(r *reader) []any { return loadMatrices(r, geom.NewSPD) },
}

var covOptions = []Option{
	choice("shrink", "the rule: oracle approximating, or Ledoit and Wolf's; it works on correlations", "oas", "lw"),
	number("ridge", 0, 1e-15, 1000, "add this times the trace to the diagonal, in place of shrinking").or("none"),
	choice("center", "remove each channel's mean", "true", "false"),
	whole("lags", 0, 0, 256, "add this many delayed copies of the channels"),
	whole("delay", 1, 1, maxSide, "time samples between the copies"),
}

var spdStages = []*stage{
	{
		name: "spd", in: arrays, out: spds, axes: 2,
		help: "a matrix that is a covariance already, real or Hermitian; a singular one has its diagonal raised by 1e-4",
		each: plain(func(x nd.Array) (any, error) {
			spd, lifted, err := geom.AsSPD(x)
			return noteIf(lifted, spd, "have low rank, so their diagonals were raised a little"), err
		}),
	},
	{
		name: "cov", in: arrays, out: spds, axes: 2, options: covOptions,
		help: "the covariance of the channels, or of the pixels of frames, shrunk so that it is well conditioned",
		each: with(covariance),
	},
	{
		name: "cov", in: clouds, out: spds, options: covOptions,
		each: with(func(a args, c *geom.Cloud) (any, error) { return covariance(a, c.Array()) }),
	},
	{
		name: "cov2d", in: arrays, out: spds, axes: 3,
		help:    "the covariance of a set of pictures, as matrices; its order is their height",
		options: []Option{number("ridge", 1e-5, 1e-15, 1000, "add this times the trace to the diagonal")},
		each:    with(func(a args, x nd.Array) (*geom.SPD, error) { return geom.ImageSetCovariance(x, a.float("ridge")) }),
	},
	{
		name: "tangent", in: spds, out: vectors,
		help:    "tangent vectors at the mean of the training matrices",
		options: []Option{choice("mean", "the metric of that mean", "airm", "logeuclid")},
		fit: func(ctx context.Context, a args, t *training) (mapping, error) {
			mean, err := spdMetrics[a["mean"]].Mean(ctx, typed[*geom.SPD](t.points))
			if err != nil {
				return nil, err
			}
			space, err := geom.NewTangentSpace(mean)
			return tangent{space}, err
		},
		load: func(_ args, r *reader) mapping { return tangent{loadTangentSpace(r)} },
	},
	{
		name: "airm", in: spds, out: distances, metric: fixed(geom.AIRM{}),
		help: "the affine-invariant Riemannian distance",
	},
	{
		name: "logeuclid", in: spds, out: distances, metric: fixed(geom.LogEuclid{}),
		help: "the Euclidean distance between matrix logarithms",
	},
	{
		name: "stein", in: spds, out: distances, metric: fixed(geom.Stein{}),
		help: "the square root of the Stein divergence",
	},
}

var spdMetrics = map[string]geom.Averager[*geom.SPD]{"airm": geom.AIRM{}, "logeuclid": geom.LogEuclid{}}

func covariance(a args, x nd.Array) (any, error) {
	c := geom.Covariance{Ridge: a.float("ridge"), Uncentred: a["center"] == "false", Lags: a.int("lags"), Delay: a.int("delay")}
	if a["shrink"] == "lw" {
		c.Shrinkage = geom.LedoitWolf
	}
	spd, rank, err := c.Of(x)
	if err != nil {
		return nil, err
	}
	return noteIf(rank < spd.Order() && c.Ridge == 0, spd, "have a lower rank than channels (flat or dependent channels, or few time samples), which cov makes up for"), nil
}

type tangent struct{ *geom.TangentSpace }

func (t tangent) apply(ctx context.Context, points []any) ([]any, error) {
	return mapEach(ctx, points, t.Vector)
}

func (t tangent) save(w *writer) { w.matrix("mean", t.Base().Matrix()) }

func loadTangentSpace(r *reader) (space *geom.TangentSpace) {
	mean, err := geom.NewSPD(r.matrix("mean", anySize, anySize))
	if err == nil {
		space, err = geom.NewTangentSpace(mean)
	}
	r.fail(err)
	return space
}

// saveMatrices writes a matrix for each point: their shapes, and their values end to end.
func saveMatrices[P any](w *writer, points []any, matrix func(P) *nd.Matrix) {
	var shapes, values []float64
	for _, p := range points {
		m := matrix(p.(P))
		shapes, values = append(shapes, float64(m.Rows), float64(m.Cols)), append(values, m.Data...)
	}
	w.array("shapes", nd.Real(shapes, len(points), 2))
	w.floats("values", values)
}

func loadMatrices[P any](r *reader, point func(*nd.Matrix) (P, error)) (points []any) {
	shapes, values := r.matrix("shapes", anySize, 2), r.floats("values", anySize)
	for i := range shapes.Rows {
		shape := r.asShape(shapes.Row(i))
		if !r.ok() || !r.require(shape[0]*shape[1] <= len(values)) {
			return nil
		}
		m := &nd.Matrix{Rows: shape[0], Cols: shape[1], Data: values[:shape[0]*shape[1]]}
		p, err := point(m)
		r.fail(err)
		points, values = append(points, p), values[len(m.Data):]
	}
	return points
}
