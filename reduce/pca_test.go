package reduce_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/reduce"
)

func rowVectors(m *nd.Matrix) []*geom.Vector {
	vectors := make([]*geom.Vector, m.Rows)
	for i := range vectors {
		vectors[i] = Must(geom.NewVector(nd.Real(m.Row(i))))
	}
	return vectors
}

func TestPCAAgreesWithScikitLearn(t *testing.T) {
	var ref struct {
		Cases []struct {
			X, Test, Components Matrix
			Scores              Matrix `json:"test_scores"`
			R                   int
			Mean, Variance      []float64
		}
	}
	Reference(t, "pca", &ref)
	for _, c := range ref.Cases {
		p := Must(reduce.PCA{Dim: c.R}.Fit(t.Context(), rowVectors(c.X.Matrix)))
		Close(t, "mean", p.Mean, c.Mean, 1e-10)
		Close(t, "components", p.Components.Data, c.Components.Data, 1e-10)
		Close(t, "variance", p.Variance, c.Variance, 1e-10)
		Close(t, "scores", Must(p.Apply(t.Context(), rowVectors(c.Test.Matrix)...)).Data, c.Scores.Data, 1e-10)
	}
}

func TestPCAOfLowRankDataFarFromTheOrigin(t *testing.T) {
	for _, features := range []int{8, 1500} {
		rng := Rand(features)
		left, right := Noise(rng, 100, 3), Noise(rng, 3, features)
		for _, m := range []*nd.Matrix{left, right} {
			for i, v := range m.Data {
				m.Data[i] = math.Round(8*v) / 8 // so that adding 1e9 is exact
			}
		}
		x := linalg.Mul(linalg.N(left), linalg.N(right))
		near := Must(reduce.PCA{Dim: 6}.Fit(t.Context(), rowVectors(x)))
		x = x.Clone()
		for i := range x.Data {
			x.Data[i] += 1e9
		}
		far := Must(reduce.PCA{Dim: 6}.Fit(t.Context(), rowVectors(x)))
		Within(t, "components kept", float64(len(near.Variance)), 3, 0)
		Close(t, "variance", far.Variance, near.Variance, 1e-10)
	}
	_, err := reduce.PCA{Dim: 2}.Fit(t.Context(), rowVectors(nd.NewMatrix(5, 9)))
	Refuses(t, err, "all the same")
}

func TestEmbeddingGivesTheProjectionsScores(t *testing.T) {
	Property(t, 5, func(t *testing.T, rng *rand.Rand) {
		ctx, pca := t.Context(), reduce.PCA{Dim: 5}
		train, test := rowVectors(Noise(rng, 90, 20+rng.IntN(200))), []*geom.Vector(nil)
		for _, extra := range []int{-4, 0, 7} { // padded, as it is, and cropped
			test = append(test, rowVectors(Noise(rng, 1, train[0].Shape()[0]+extra))...)
		}
		want := Must(Must(pca.Fit(ctx, train)).Apply(ctx, test...))
		e := Must(pca.Embed(ctx, Must(geom.Euclid{}.Pairs(ctx, train))))
		got := Must(e.Place(ctx, Must(geom.Euclid{}.Between(ctx, test, train))))
		for i := range got.Data {
			got.Data[i] = math.Copysign(got.Data[i], want.Data[i])
		}
		Close(t, "scores", got.Data, want.Data, 1e-9)
	})
}

func ExamplePCA() {
	var line []*geom.Vector
	for t := range 5 {
		v, _ := geom.NewVector(nd.Real([]float64{3 * float64(t), 4 * float64(t)}))
		line = append(line, v)
	}
	projection, _ := reduce.PCA{Dim: 2}.Fit(context.Background(), line)
	scores, _ := projection.Apply(context.Background(), line[0], line[4])
	fmt.Printf("direction %.1f, scores %.0f\n", projection.Components.Data, scores.Data)
	// Output: direction [0.6 0.8], scores [-10 10]
}
