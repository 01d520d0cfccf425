package geom_test

import (
	"math/rand/v2"
	"testing"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestCellLaws(t *testing.T) {
	Property(t, 4, func(t *testing.T, rng *rand.Rand) {
		cells, shape := geom.Cells{Steps: 3, Rows: 2, Cols: 1, Unstretched: true}, []int{6, 12, 15}[rng.IntN(2):]
		var points []*geom.Product
		for range 3 {
			a := nd.Real(Noise(rng, 1, Must(nd.Count(shape...))).Data, shape...)
			p := Must(cells.Of(a))
			simd.Scale(1e9, a.Re)
			Close(t, "at another gain", Must(cells.Of(a)).Logs().Data, p.Logs().Data, 1e-6)
			points = append(points, p)
		}
		for _, part := range []geom.Averager[*geom.SPD]{geom.LogEuclid{}, geom.AIRM{}, geom.Stein{}} {
			whole, squares := checkMetricLaws(t, geom.ProductOf{Part: part}, points).At(0, 1), 0.0
			for k := range 6 {
				d := Must(geom.Dist(part, Must(points[0].Part(k)), Must(points[1].Part(k))))
				squares += d * d
			}
			Within(t, "squared distances add", whole*whole, squares, 1e-8)
			Close(t, "the mean of one", Must(geom.ProductOf{Part: part}.Mean(t.Context(), points[:1])).Logs().Data, points[0].Logs().Data, 1e-8)
		}
	})
}
