package geom_test

import (
	"math/rand/v2"
	"testing"

	"github.com/subtend/subtend/geom"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// The values are nearly all at the ends of a byte's range, where a long sum would overflow single precision.
func TestBytesHaveTheDistancesOfOtherVectors(t *testing.T) {
	Property(t, 12, func(t *testing.T, rng *rand.Rand) {
		rows := nd.NewMatrix(8+rng.IntN(140), 2+rng.IntN(900))
		for i := range rows.Data {
			rows.Data[i] = float64((127 - rng.IntN(2)) * (1 - 2*rng.IntN(2)))
		}
		rows.Data[0] *= float64(1 + rng.IntN(2)) // which may not fit
		whole := Must(geom.WholeVectors(rows))
		var plain []*geom.Vector
		for i := range rows.Rows {
			plain = append(plain, Must(geom.NewVector(nd.Real(rows.Row(i)))))
		}
		want, euclid := Must(geom.Euclid{}.Pairs(t.Context(), plain)), geom.Euclid{}
		Close(t, "pairs", Must(euclid.Pairs(t.Context(), whole)).Data, want.Data, 0)
		for _, count := range []int{1, 7} {
			got := Must(euclid.Between(t.Context(), whole[1:1+count], whole))
			Close(t, "rows", got.Data, want.RowRange(1, 1+count).Data, 0)
		}
	})
}

func TestACovarianceOfFewTimeSamplesHasTheLogarithmOfItsMatrix(t *testing.T) {
	Property(t, 12, func(t *testing.T, rng *rand.Rand) {
		signal := Noise(rng, 12+rng.IntN(9), 3+rng.IntN(9))
		clear(signal.Row(0))
		cov := geom.Covariance{Ridge: []float64{1e-6, 2e-4, 1}[rng.IntN(3)]}
		cov.Uncentred, cov.Lags = rng.IntN(2) == 0, rng.IntN(2)
		point := Must(cov.OfAnyRank(signal.Array()))
		want := Must(Must(geom.NewSPD(point.Matrix())).LogVector())
		Close(t, "the logarithm", Must(point.LogVector()).Array().Re, want.Array().Re, 1e-9)
	})
}
