package reduce_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/reduce"
)

func unshrunk(epoch *nd.Matrix) *geom.SPD {
	point, _, err := geom.Covariance{Ridge: 1e-12}.Of(epoch.Array())
	return Must(point, err)
}

func covariancesOf(epochs []*nd.Matrix) (points []*geom.SPD) {
	for _, epoch := range epochs {
		points = append(points, unshrunk(epoch))
	}
	return points
}

// magnitudes are for values whose signs are arbitrary.
func magnitudes(values []float64) (out []float64) {
	for _, v := range values {
		out = append(out, math.Abs(v))
	}
	return out
}

func TestSpatialFiltersAgreeWithPyRiemann(t *testing.T) {
	var ref struct {
		Spatial []struct {
			Epochs                         []Matrix
			Labels                         []int
			CSP, Xdawn, ERPCov, Components Matrix
		}
	}
	Reference(t, "eeg", &ref)
	for _, c := range ref.Spatial {
		labels := learn.Labels{Of: c.Labels, Classes: slices.Max(c.Labels) + 2} // the last has no samples
		var epochs []*nd.Matrix
		for _, epoch := range c.Epochs {
			epochs = append(epochs, epoch.Matrix)
		}
		points := covariancesOf(epochs)
		filters := Must(reduce.CSP{Dim: 3}.Fit(t.Context(), points, labels))
		for i, point := range points { // pyRiemann stops its joint diagonalisation sooner
			Close(t, "csp", reduce.LogPowers(filters, point), c.CSP.Row(i), 2e-3)
		}
		filters = Must(reduce.Xdawn{Dim: 2}.Fit(t.Context(), epochs, labels))
		Close(t, "xdawn", magnitudes(filters.Data), magnitudes(c.Xdawn.Data), 1e-8)
		for dim, want := range []Matrix{c.ERPCov, c.Components} {
			stacked := Must(reduce.Prototypes{Dim: dim}.Fit(epochs, labels))
			stacked.Data = append(stacked.Data, epochs[0].Data...)
			stacked.Rows += epochs[0].Rows
			Close(t, "erpcov", magnitudes(unshrunk(stacked).Matrix().Data), magnitudes(want.Data), 1e-8)
		}
	}
}

// An average reference and a flat channel take two from the rank, and nothing from what the filters find.
func TestSpatialFiltersWorkAtLowRank(t *testing.T) {
	const channels, length = 5, 60
	Property(t, 10, func(t *testing.T, rng *rand.Rand) {
		labels := learn.Labels{Classes: 2 + rng.IntN(3)}
		var full, low []*nd.Matrix
		for i := range 6 * labels.Classes {
			class := i % labels.Classes
			epoch := Noise(rng, channels, length)
			simd.Scale(float64(3+2*class), epoch.Row(class))
			referenced := Must(dsp.Reference{}.Apply(epoch.Array())).Re
			labels.Of = append(labels.Of, class)
			full = append(full, &nd.Matrix{Rows: channels - 1, Cols: length, Data: referenced[length:]})
			withFlat := append(slices.Repeat([]float64{0.1}, length), referenced...)
			low = append(low, &nd.Matrix{Rows: channels + 1, Cols: length, Data: withFlat})
		}
		firstOutput := func(epochs []*nd.Matrix) []float64 {
			filters := Must(reduce.Xdawn{Dim: 9}.Fit(t.Context(), epochs, labels))
			Within(t, "filters", float64(filters.Rows), float64((channels-1)*labels.Classes), 0)
			out := linalg.Mul(linalg.N(filters), linalg.N(epochs[0])).Row(0)
			simd.Scale(1/linalg.Norm(out), out)
			return magnitudes(out)
		}
		Close(t, "xdawn", firstOutput(low), firstOutput(full), 1e-6)

		// The ridge gives each missing direction a share of the whole power, which csp may rank first.
		powers := func(epochs []*nd.Matrix) []float64 {
			points := covariancesOf(epochs)
			return reduce.LogPowers(Must(reduce.CSP{Dim: 9}.Fit(t.Context(), points, labels)), points[0])
		}
		got, want := powers(low), powers(full)[0]
		if !slices.ContainsFunc(got, func(power float64) bool { return math.Abs(power-want) < 1e-3 }) {
			t.Errorf("csp gives %v, and not %v", got, want)
		}
	})
}

func TestSpatialFiltersRefuseWhatTheyCannotLearnFrom(t *testing.T) {
	epochs := []*nd.Matrix{Noise(Rand(1), 2, 9), Noise(Rand(2), 2, 8)}
	for want, labels := range map[string]learn.Labels{
		"each sample needs one": learn.Numbers([]float64{1, 2}),
		"two or more classes":   {Of: []int{1, 1}, Classes: 2},
		"crop or resize":        {Of: []int{0, 1}, Classes: 2},
	} {
		_, err := reduce.Xdawn{Dim: 1}.Fit(t.Context(), epochs, labels)
		Refuses(t, err, want)
	}
}

func TestWhitenedChannelsHaveUnitCovarianceAtAnyRankAndInAnyUnits(t *testing.T) {
	rng := Rand(4)
	mixing := Noise(rng, 5, 3)
	simd.Scale(1e-9, mixing.Row(0))
	sources := Noise(rng, 3, 90)
	whole := linalg.Mul(linalg.N(mixing), linalg.N(sources))
	epochs := []*nd.Matrix{whole.T().RowRange(0, 30).T(), whole.T().RowRange(30, 90).T()}
	for dim, want := range map[int][]float64{0: {1, 0, 0, 0, 1, 0, 0, 0, 1}, 2: {1, 0, 0, 1}} {
		filters := Must(reduce.Whiten{Dim: dim}.Fit(t.Context(), epochs))
		moments := linalg.Mul(linalg.N(filters), linalg.N(whole)).T()
		linalg.CentreColumns(moments)
		covariance := linalg.Mul(linalg.T(moments), linalg.N(moments)).Data
		simd.Scale(1.0/90, covariance)
		Close(t, "the covariance", covariance, want, 1e-9)
	}
}
