package catalogue

import (
	"context"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/reduce"
)

var cloud = stage.Def[none]{
	Name: "cloud",
	Help: "the frames, or the columns, as a set of vectors",
	Does: stage.Plain(geom.NewCloud),
}

var (
	emd       = distance("emd", "the earth mover's distance, by exact transport", geom.EMD{})
	hausdorff = distance("hausdorff", "the farthest that a point of either cloud lies from the other", geom.Hausdorff{})
)

type cloudMap = stage.Map[*geom.Cloud, *geom.Cloud]

var pcaOfClouds = stage.Def[reduce.PCA]{
	Name:     "pca",
	Defaults: usualPCA,
	Options:  pcaOptions,
	Does:     stage.Fit(fitCloudProjection, loadCloudProjection),
}

// A cloudProjection projects each point of a cloud.
type cloudProjection struct{ projection }

func fitCloudProjection(ctx context.Context, pca reduce.PCA, all []*geom.Cloud, _ *stage.Training) (cloudMap, error) {
	var points []*geom.Vector
	for _, c := range all {
		points = append(points, c.Vectors()...)
	}
	p, err := pca.Fit(ctx, points)
	return cloudProjection{projection{p}}, err
}

func (p cloudProjection) Apply(ctx context.Context, clouds []*geom.Cloud, _ stage.Batch) ([]*geom.Cloud, error) {
	return stage.MapEach(ctx, clouds, func(c *geom.Cloud) (*geom.Cloud, error) {
		scores, err := p.components.Apply(ctx, c.Vectors()...)
		if err != nil {
			return nil, err
		}
		return geom.NewCloud(scores.Array().WithRoles(nd.Time, nd.Channel))
	})
}

func loadCloudProjection(_ reduce.PCA, r *modelfile.Reader) cloudMap {
	return cloudProjection{loadProjection(r)}
}
