package geom_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/subtend/subtend/geom"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// checkMetricLaws holds a metric to what the Metric interface promises.
func checkMetricLaws[P any](t *testing.T, m geom.Metric[P], points []P) *nd.Matrix {
	t.Helper()
	pairs := Must(m.Pairs(t.Context(), points))
	Close(t, "symmetry", pairs.T().Data, pairs.Data, 0)
	Close(t, "Between", Must(m.Between(t.Context(), points[1:], points)).Data, pairs.RowRange(1, len(points)).Data, 0)
	for i, p := range points {
		Within(t, "to itself", pairs.At(i, i), 0, 0)
		Within(t, "alone", Must(geom.Dist(m, points[0], p)), pairs.At(0, i), 0)
		for j := range points {
			if pairs.At(i, j) > (pairs.At(i, 0)+pairs.At(0, j))*(1+1e-9) {
				t.Fatalf("points %d and %d break the triangle inequality", i, j)
			}
		}
	}
	return pairs
}

func TestEuclidOnRaggedVectorsOfEveryStorage(t *testing.T) {
	entries := []func(*rand.Rand) float64{
		func(r *rand.Rand) float64 { return r.NormFloat64() },
		func(r *rand.Rand) float64 { return float64(r.IntN(2)) },
		func(r *rand.Rand) float64 { return max(0, r.NormFloat64()-1) },
		func(r *rand.Rand) float64 { return float64(r.Float32()) },
		func(r *rand.Rand) float64 { return max(0, float64(r.IntN(9)-6)) },
	}
	Property(t, 36, func(t *testing.T, rng *rand.Rand) {
		storage, rank := rng.IntN(6), 1+rng.IntN(3)
		points := make([]*geom.Vector, 2+rng.IntN(9))
		for i := range points {
			shape := []int{1 + rng.IntN(3), 30 + rng.IntN(4), 60 + rng.IntN(150)}[3-rank:]
			a := nd.Real(make([]float64, Must(nd.Count(shape...))), shape...)
			entry := entries[[]int{0, 1, 2, 3, 4, i % 5}[storage]]
			for k := range a.Re {
				a.Re[k] = entry(rng)
			}
			points[i] = Must(geom.NewVector(a))
			Close(t, "round trip", points[i].Array().Re, a.Re, 0)
		}
		pairs, w := checkMetricLaws(t, geom.Euclid{}, points), Must(geom.WindowOf(points))
		first := w.Fill(points[0]).Re
		for i, p := range points {
			sum := 0.0
			for k, x := range w.Fill(p).Re {
				sum += (x - first[k]) * (x - first[k])
			}
			Within(t, "padded by hand", pairs.At(0, i), math.Sqrt(sum), 1e-9)
		}
	})
}

func TestOneRowOfManyColumnsEqualsTheTable(t *testing.T) {
	rng, points := Rand(1), make([]*geom.Vector, 75)
	for i := range points {
		points[i] = Must(geom.NewVector(Noise(rng, 30, 70).Array()))
	}
	table := Must(geom.Euclid{}.Pairs(t.Context(), points))
	Close(t, "two rows", Must(geom.Euclid{}.Between(t.Context(), points[:2], points)).Data, table.RowRange(0, 2).Data, 0)
}

func TestWindowPadsAndCropsAboutTheCentre(t *testing.T) {
	three, five := Must(geom.NewVector(nd.Real([]float64{1, 2, 3}))), Must(geom.NewVector(nd.Real([]float64{1, 2, 3, 4, 5})))
	w := Must(geom.WindowOf([]*geom.Vector{five, three}))
	Close(t, "odd column on the right", w.Fill(three).Re, []float64{0, 1, 2, 3, 0, 0}, 0)
	Close(t, "crop", Must(geom.Window{3}.Crop(five)).Array().Re, []float64{2, 3, 4}, 0)
	if Must(w.Crop(five)) != five {
		t.Error("a vector that fits was copied")
	}
	_, err := geom.Window{3, 3}.Crop(five)
	Refuses(t, err, "cannot be compared")
}

func TestBinaryVectorsTakeABitAnEntry(t *testing.T) {
	if n := Must(geom.NewVector(nd.Real(make([]float64, 800*512), 800, 512))).Bytes(); n != 800*512/8 {
		t.Errorf("%d bytes", n)
	}
}

func ExampleEuclid() {
	short, _ := geom.NewVector(nd.Real([]float64{1, 1}))
	long, _ := geom.NewVector(nd.Real([]float64{3, 1, 1, 4}))
	fmt.Println(geom.Dist(geom.Euclid{}, short, long))
	// Output: 5 <nil>
}
