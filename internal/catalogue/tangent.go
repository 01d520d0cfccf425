package catalogue

import (
	"context"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
)

type tangentOptions struct{ mean geom.Averager[*geom.SPD] }

var tangent = stage.Def[tangentOptions]{
	Name:     "tangent",
	Help:     "tangent vectors at the mean of the training matrices",
	Defaults: tangentOptions{mean: geom.AIRM{}},
	Options: func(o *tangentOptions) []stage.Binding {
		return []stage.Binding{
			stage.Choice(&o.mean, "mean", "the metric of that mean").
				Or("airm", geom.AIRM{}).Or("logeuclid", geom.LogEuclid{}),
		}
	},
	Does: stage.Fit(fitTangentSpace, loadTangentSpace),
}

type tangentMap = stage.Map[*geom.SPD, *geom.Vector]

// A tangentSpace maps X to log(M^-1/2 X M^-1/2), as a vector, where M is the mean.
type tangentSpace struct{ space *geom.TangentSpace }

func fitTangentSpace(ctx context.Context, o tangentOptions, points []*geom.SPD, _ *stage.Training) (tangentMap, error) {
	mean, err := o.mean.Mean(ctx, points)
	if err != nil {
		return nil, err
	}
	space, err := geom.NewTangentSpace(mean)
	return tangentSpace{space}, err
}

func (t tangentSpace) Apply(ctx context.Context, points []*geom.SPD, _ stage.Batch) ([]*geom.Vector, error) {
	return stage.MapEach(ctx, points, t.space.Vector)
}

func (t tangentSpace) Save(w *modelfile.Writer) { w.Matrix("mean", t.space.Base().Matrix()) }

func loadTangentSpace(_ tangentOptions, r *modelfile.Reader) tangentMap {
	mean, err := geom.NewSPD(r.Matrix("mean", modelfile.AnySize, modelfile.AnySize))
	if err != nil {
		r.Fail(err)
		return nil
	}
	space, err := geom.NewTangentSpace(mean)
	r.Fail(err)
	return tangentSpace{space}
}
