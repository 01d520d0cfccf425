package pipe

import (
	"context"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/reduce"
)

var clouds = &kind{
	name:  "clouds",
	array: func(p any) nd.Array { return p.(*geom.Cloud).Array() },
	bytes: func(p any) int { return 8 * p.(*geom.Cloud).Len() * p.(*geom.Cloud).Dim() },
	sizes: func(p any) []int { return []int{p.(*geom.Cloud).Dim(), 0} },
}

var cloudStages = []*stage{
	{
		name: "cloud", in: arrays, out: clouds, each: plain(geom.NewCloud),
		help: "the frames, or the columns, as a set of vectors",
	},
	{
		name: "pca", in: clouds, out: clouds, options: pcaOptions,
		fit: func(ctx context.Context, a args, t *training) (mapping, error) {
			var frames []*geom.Vector
			for _, c := range typed[*geom.Cloud](t.points) {
				frames = append(frames, c.Vectors()...)
			}
			p, err := reduce.PCA{Dim: a.int("dim")}.Fit(ctx, frames)
			return cloudProjection{projection{p}}, err
		},
		load: func(_ args, r *reader) mapping { return cloudProjection{loadProjection(r)} },
	},
}

type cloudProjection struct{ projection }

func (p cloudProjection) apply(ctx context.Context, points []any) ([]any, error) {
	return mapEach(ctx, points, func(c *geom.Cloud) (*geom.Cloud, error) {
		scores, err := p.Apply(ctx, c.Vectors()...)
		if err != nil {
			return nil, err
		}
		return geom.NewCloud(scores.T().Array())
	})
}
