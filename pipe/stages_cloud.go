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
	save: func(w *writer, points []any) {
		saveMatrices(w, points, func(c *geom.Cloud) *nd.Matrix { return &nd.Matrix{Rows: c.Dim(), Cols: c.Len(), Data: c.Array().Re} })
	},
	load: func(r *reader) []any {
		return loadMatrices(r, func(m *nd.Matrix) (*geom.Cloud, error) { return geom.NewCloud(m.Array()) })
	},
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
	{
		name: "emd", in: clouds, out: distances, metric: fixed(geom.EMD{}),
		help: "the earth mover's distance, by exact transport",
	},
	{
		name: "hausdorff", in: clouds, out: distances, metric: fixed(geom.Hausdorff{}),
		help: "the farthest that a point of either cloud lies from the other",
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
