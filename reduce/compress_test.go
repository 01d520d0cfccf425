package reduce_test

import (
	"math"
	"slices"
	"testing"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/reduce"
)

// longVectors vary in 12 directions, by less and less. change may alter the rows.
func longVectors(change func(rows *nd.Matrix)) (vectors []*geom.Vector) {
	directions := Noise(Rand(1), 12, 1000)
	for k := range directions.Rows {
		simd.Scale(math.Pow(0.7, float64(k)), directions.Row(k))
	}
	rows := linalg.Mul(linalg.N(Noise(Rand(2), 300, 12)), linalg.N(directions))
	change(rows)
	for i := range rows.Rows {
		vectors = append(vectors, Must(geom.NewVector(nd.Real(rows.Row(i)))))
	}
	return vectors
}

func TestCompressKeepsDistances(t *testing.T) {
	for name, change := range map[string]func(*nd.Matrix){
		"as they are":             func(*nd.Matrix) {},
		"beyond single precision": func(m *nd.Matrix) { simd.Scale(1e60, m.Data) },
		"under it":                func(m *nd.Matrix) { simd.Scale(1e-60, m.Data) },
		"far from the origin": func(m *nd.Matrix) {
			for i := range m.Data {
				m.Data[i] += 1e9
			}
		},
		"all but one the same": func(m *nd.Matrix) { clear(m.RowRange(0, m.Rows-1).Data) },
	} {
		vectors := longVectors(change)
		code := Must(reduce.Compress{Dim: 32, Seed: 1}.Fit(t.Context(), vectors))
		closeInProportion(t, name, code, vectors)
		codes := Must(code.Apply(t.Context(), vectors...))
		if size := len(codes[0].Array().Re); size > 32 {
			t.Errorf("%s, a code has %d numbers", name, size)
		}
		Close(t, "one alone", Must(code.Apply(t.Context(), vectors[299]))[0].Array().Re, codes[299].Array().Re, 0)
	}
}

func TestCompressTakesAWildVector(t *testing.T) {
	code := Must(reduce.Compress{Dim: 32}.Fit(t.Context(), longVectors(func(*nd.Matrix) {})))
	wild := longVectors(func(m *nd.Matrix) { simd.Scale(1e200, m.Data) })[0]
	if length := linalg.Norm(Must(code.Apply(t.Context(), wild))[0].Array().Re); !(length > 1e9) {
		t.Errorf("its code is only %g long", length)
	}
	_, err := reduce.Compress{Dim: 32}.Fit(t.Context(), longVectors(func(m *nd.Matrix) { clear(m.Data) }))
	Refuses(t, err, "all the same")
}

func TestAWildTrainingVectorLeavesTheOthersTheirDistances(t *testing.T) {
	for _, wild := range []int{0, 1, 150} { // the mean is taken from some of the vectors only
		for _, factor := range []float64{1e4, 1e30} {
			vectors := longVectors(func(m *nd.Matrix) { simd.Scale(factor, m.Row(wild)) })
			code := Must(reduce.Compress{Dim: 32, Seed: 1}.Fit(t.Context(), vectors))
			closeInProportion(t, "the others", code, slices.Delete(vectors, wild, wild+1))
		}
	}
}

func TestGesturesAmongSilenceAreNotWild(t *testing.T) {
	const gestures = 30
	vectors := longVectors(func(m *nd.Matrix) {
		silence := m.RowRange(gestures, m.Rows)
		copy(silence.Data, Noise(Rand(3), silence.Rows, silence.Cols).Data)
		simd.Scale(1e-6, silence.Data)
	})
	code := Must(reduce.Compress{Dim: 32, Seed: 1}.Fit(t.Context(), vectors))
	closeInProportion(t, "the gestures", code, vectors[:gestures])
}

// closeInProportion compares the distances among some vectors with those among their codes.
func closeInProportion(t *testing.T, name string, code *reduce.Code, vectors []*geom.Vector) {
	t.Helper()
	codes := Must(code.Apply(t.Context(), vectors...))
	got, want := Must(geom.Euclid{}.Pairs(t.Context(), codes)), Must(geom.Euclid{}.Pairs(t.Context(), vectors))
	simd.Scale(linalg.Total(want.Data)/linalg.Total(got.Data), got.Data)
	Close(t, name, got.Data, want.Data, 0.02)
}
