package catalogue

import (
	"context"
	"maps"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

var (
	recenterSPDs    = geometry[*geom.SPD]{geom.AIRM{}, whitening}
	recenterVectors = geometry[*geom.Vector]{geom.Euclid{}, subtraction}
	recenterCells   = geometry[*geom.Product]{geom.ProductOf{Part: geom.LogEuclid{}}, subtractionOfLogs}
)

// A move takes one point, the centre, to the origin, and all the others along with it.
type move[P any] func(P) (P, error)

// whitening maps X to C^-1/2 X C^-1/2.
func whitening(centre *geom.SPD) (move[*geom.SPD], error) {
	space, err := geom.NewTangentSpace(centre)
	if err != nil {
		return nil, err
	}
	return space.Whiten, nil
}

func subtraction(centre *geom.Vector) (move[*geom.Vector], error) {
	return func(v *geom.Vector) (*geom.Vector, error) {
		a, err := difference(v, centre)
		if err != nil {
			return nil, err
		}
		return geom.NewVector(a)
	}, nil
}

func subtractionOfLogs(centre *geom.Product) (move[*geom.Product], error) {
	return func(p *geom.Product) (*geom.Product, error) {
		a, err := difference(p.Vector(), centre.Vector())
		if err != nil {
			return nil, err
		}
		return geom.NewProduct(&nd.Matrix{Rows: a.Shape[0], Cols: a.Shape[1], Data: a.Re})
	}, nil
}

func difference(a, b *geom.Vector) (nd.Array, error) {
	window, err := geom.WindowOf([]*geom.Vector{a, b})
	if err != nil {
		return nd.Array{}, err
	}
	out := window.Fill(a)
	simd.Axpy(-1, window.Fill(b).Re, out.Re)
	return out, nil
}

// A geometry defines recenter on one kind of point: how to find a mean, and how to move it to the origin.
type geometry[P any] struct {
	metric geom.Averager[P]
	moveOf func(centre P) (move[P], error)
}

type recenterOptions struct{ column string }

func (g geometry[P]) Stage() *stage.Stage {
	return stage.Def[recenterOptions]{
		Name: "recenter",
		Help: "move each person's mean to the origin; it uses a new person's unlabelled recordings, " +
			"which a saved model gets from calibrate",
		Traits:   stage.Traits{UsesGroups: true},
		Defaults: recenterOptions{column: groupColumns[0]},
		Options: func(o *recenterOptions) []stage.Binding {
			return []stage.Binding{orGroupColumn(stage.Choice(&o.column, "by", "the column whose groups are moved"))}
		},
		Does: stage.Fit(g.fit, g.load),
	}.Stage()
}

var groupColumns = []string{"subject", "session", "recording"}

// orGroupColumn lets an option name any column of groups.
func orGroupColumn(option stage.Field[string]) stage.Binding {
	for _, column := range groupColumns {
		option = option.Or(column, column)
	}
	return option
}

// A recentring moves the samples of each group by that group's mean.
// Samples that come with no group, as in a prediction, are all moved by one stored centre.
type recentring[P any] struct {
	geometry[P]
	column string
	means  map[string]P // of the training groups
	centre P
}

func (g geometry[P]) fit(
	ctx context.Context, o recenterOptions, points []P, t *stage.Training,
) (stage.Map[P, P], error) {
	r := recentring[P]{geometry: g, column: o.column}
	groups, err := t.Batch.Groups(o.column)
	if err != nil {
		return nil, err
	}
	r.means, err = r.meansOf(ctx, points, groups)
	if err != nil {
		return nil, err
	}
	return r.Adapt(ctx, points)
}

// Adapt makes the points' mean the stored centre.
func (r recentring[P]) Adapt(ctx context.Context, points []P) (stage.Map[P, P], error) {
	var err error
	r.centre, err = r.metric.Mean(ctx, points)
	return r, err
}

// meansOf returns each group's mean: the one from training if there is one, and else that of its points.
func (r recentring[P]) meansOf(ctx context.Context, points []P, groups []string) (map[string]P, error) {
	members := map[string][]P{}
	for i, group := range groups {
		members[group] = append(members[group], points[i])
	}
	names := slices.Sorted(maps.Keys(members))
	means, err := par.Map(ctx, len(names), func(g int) (P, error) {
		if mean, known := r.means[names[g]]; known {
			return mean, nil
		}
		return r.metric.Mean(ctx, members[names[g]])
	})
	byName := map[string]P{}
	for g, mean := range means {
		byName[names[g]] = mean
	}
	return byName, err
}

func (r recentring[P]) Apply(ctx context.Context, points []P, batch stage.Batch) ([]P, error) {
	groups, err := batch.Groups(r.column)
	if err != nil {
		return nil, err
	}
	if groups == nil {
		toOrigin, err := r.moveOf(r.centre)
		if err != nil {
			return nil, err
		}
		return stage.MapEach(ctx, points, toOrigin)
	}
	means, err := r.meansOf(ctx, points, groups)
	if err != nil {
		return nil, err
	}
	moves := map[string]move[P]{}
	for group, mean := range means {
		if moves[group], err = r.moveOf(mean); err != nil {
			return nil, err
		}
	}
	return stage.MapEach(ctx, nd.Range(len(points)), func(i int) (P, error) { return moves[groups[i]](points[i]) })
}

func (r recentring[P]) Save(w *modelfile.Writer) { stage.KindOf[P]().Save(w, []any{r.centre}) }

func (g geometry[P]) load(o recenterOptions, r *modelfile.Reader) stage.Map[P, P] {
	centre := stage.KindOf[P]().Load(r)
	if !r.Require(len(centre) == 1) {
		return nil
	}
	return recentring[P]{geometry: g, column: o.column, centre: centre[0].(P)}
}
