package pipe

import (
	"context"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

var groupColumns = []string{data.Subject, "session", "recording"}

var recenterStages = []*stage{
	recenterStage(spds, metricOf(geom.AIRM{}), func(centre any) (func(any) (any, error), error) {
		space, err := geom.NewTangentSpace(centre.(*geom.SPD))
		return func(p any) (any, error) { return space.Whiten(p.(*geom.SPD)) }, err
	}),
	recenterStage(vectors, metricOf(geom.Euclid{}), func(centre any) (func(any) (any, error), error) {
		return func(p any) (any, error) {
			a, err := difference(p.(*geom.Vector), centre.(*geom.Vector))
			if err != nil {
				return nil, err
			}
			return geom.NewVector(a)
		}, nil
	}),
	recenterStage(products, metricOf(geom.ProductOf{Part: geom.LogEuclid{}}), func(centre any) (func(any) (any, error), error) {
		return func(p any) (any, error) {
			a, err := difference(p.(*geom.Product).Vector(), centre.(*geom.Product).Vector())
			if err != nil {
				return nil, err
			}
			return geom.NewProduct(&nd.Matrix{Rows: a.Shape[0], Cols: a.Shape[1], Data: a.Re})
		}, nil
	}),
}

func difference(a, b *geom.Vector) (nd.Array, error) {
	w, err := geom.WindowOf([]*geom.Vector{a, b})
	if err != nil {
		return nd.Array{}, err
	}
	out := w.Fill(a)
	simd.Axpy(-1, w.Fill(b).Re, out.Re)
	return out, nil
}

// A mover returns the map that takes a centre to the origin.
type mover func(centre any) (move func(point any) (any, error), err error)

func recenterStage(k *kind, m metric, about mover) *stage {
	return &stage{
		name: "recenter", in: k, out: k,
		help:    "move each person's mean to the origin; it uses a new person's unlabelled recordings, which a saved model gets from calibrate",
		options: []Option{choice("by", "the column whose groups are moved", groupColumns...)},
		fit: func(ctx context.Context, a args, t *training) (mapping, error) {
			r := recentring{kind: k, metric: m, about: about, column: a["by"]}
			groups, err := t.column(r.column)
			if err == nil {
				r.known, err = r.centres(ctx, t.points, groups)
			}
			if err == nil && t.final {
				return r.at(ctx, t.points)
			}
			return r, err
		},
		load: func(a args, r *reader) mapping {
			centre := k.load(r)
			r.require(len(centre) == 1)
			return recentring{kind: k, metric: m, about: about, column: a["by"], centre: append(centre, nil)[0]}
		},
	}
}

// A recentring moves the samples of each group by that group's mean. Samples that
// come with no group, as in a prediction, are all moved by one stored centre.
type recentring struct {
	kind   *kind
	metric metric
	about  mover
	column string
	known  map[string]any // the training groups' means
	centre any
}

// at returns r with the points' mean as its centre.
func (r recentring) at(ctx context.Context, points []any) (_ recentring, err error) {
	r.centre, err = r.metric.mean(ctx, points)
	return r, err
}

func (r recentring) save(w *writer) { r.kind.save(w, []any{r.centre}) }

func (r recentring) apply(ctx context.Context, points []any) ([]any, error) {
	move, err := r.about(r.centre)
	if err != nil {
		return nil, err
	}
	return mapEach(ctx, points, move)
}

// centres returns each group's mean: the training one if there is one, and else that of its points.
func (r recentring) centres(ctx context.Context, points []any, groups []string) (map[string]any, error) {
	names, places := data.Index(groups)
	means, err := par.Map(ctx, len(names), func(g int) (any, error) {
		if mean, ok := r.known[names[g]]; ok {
			return mean, nil
		}
		return r.metric.mean(ctx, pick(points, slices.DeleteFunc(nd.Range(len(points)), func(i int) bool { return places[i] != g })))
	})
	centres := map[string]any{}
	for g, mean := range means {
		centres[names[g]] = mean
	}
	return centres, err
}

func (r recentring) applyByGroup(ctx context.Context, points []any, groups []string) ([]any, error) {
	centres, err := r.centres(ctx, points, groups)
	moves := map[string]func(any) (any, error){}
	for name, centre := range centres {
		if err == nil {
			moves[name], err = r.about(centre)
		}
	}
	if err != nil {
		return nil, err
	}
	return par.Map(ctx, len(points), func(i int) (any, error) { return moves[groups[i]](points[i]) })
}

// Recentres reports whether the pipeline uses a new person's unlabelled recordings.
func (s Spec) Recentres() bool {
	return s.Auto() != nil && s.Auto().Recenter != "" || slices.ContainsFunc(slices.Concat(s.views...), func(s step) bool { return s.name == "recenter" })
}
