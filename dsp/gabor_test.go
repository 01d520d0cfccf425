package dsp_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/linalg"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// plainRipple has a row of weights for each output.
func plainRipple(n int, sigma, frequency float64) (weights [][]complex128) {
	outputs, s := max(1, n/max(1, int(sigma/2))), 0.9*sigma
	for k := range outputs {
		centre, row := (float64(k)+0.5)*float64(n)/float64(outputs)-0.5, make([]complex128, n)
		for i := int(centre) - int(4*sigma); i <= int(centre)+int(4*sigma)+1; i++ {
			d := float64(i) - centre
			height := math.Exp(-d*d/(2*s*s)) / (s * math.Sqrt(2*math.Pi))
			row[max(0, min(i, n-1))] += cmplx.Rect(height, 2*math.Pi*frequency*d)
		}
		weights = append(weights, row)
	}
	return weights
}

// plainAnswers filters a picture by one ripple, and returns the real and the imaginary part.
func plainAnswers(g dsp.Gabor, m *nd.Matrix, sigma, down, along float64) (re, im *nd.Matrix) {
	overRows, overCols := plainRipple(m.Rows, sigma, down), plainRipple(m.Cols, sigma, along)
	if g.Rows == 0 {
		overRows = make([][]complex128, m.Rows)
		for r := range overRows {
			overRows[r] = make([]complex128, m.Rows)
			overRows[r][r] = 1
		}
	}
	re, im = nd.NewMatrix(len(overRows), len(overCols)), nd.NewMatrix(len(overRows), len(overCols))
	for at := range re.Data {
		var sum complex128
		for i, v := range m.Data {
			sum += complex(v, 0) * overRows[at/re.Cols][i/m.Cols] * overCols[at%re.Cols][i%m.Cols]
		}
		re.Data[at], im.Data[at] = real(sum), imag(sum)
	}
	return re, im
}

// plainGabor returns the averages, before their roots are taken.
func plainGabor(g dsp.Gabor, m *nd.Matrix) (averages []float64) {
	for scale := range g.Scales {
		sigma := math.Ldexp(1, scale)
		smooth, _ := plainAnswers(g, m, sigma, 0, 0)
		for k := range g.Angles {
			sin, cos := math.Sincos(math.Pi * float64(k) / float64(g.Angles))
			re, im := plainAnswers(g, m, sigma, 0.3/sigma*sin, 0.3/sigma*cos)
			for i, v := range smooth.Data {
				re.Data[i] -= math.Exp(-2*math.Pow(math.Pi*0.9*0.3, 2)) * v
			}
			for half, part := range []*nd.Matrix{re, re.Clone(), im, im.Clone()} {
				for i, v := range part.Data {
					part.Data[i] = max(0, v*float64(1-2*(half%2))) / linalg.MaxAbs(m.Data)
				}
				if g.Rows > 0 {
					part = linalg.Mul(linalg.N(dsp.CellWeights(part.Rows, g.Rows, 0.5)), linalg.N(part))
				}
				pooled := linalg.Mul(linalg.N(part), linalg.T(dsp.CellWeights(part.Cols, g.Cols, 0.5)))
				averages = append(averages, pooled.Data...)
			}
		}
	}
	return averages
}

func TestGaborIsItsPlainSums(t *testing.T) {
	Property(t, 16, func(t *testing.T, rng *rand.Rand) {
		g := dsp.Gabor{Rows: 1 + rng.IntN(8), Cols: 1 + rng.IntN(4), Scales: 1 + rng.IntN(4), Angles: 1 + rng.IntN(6)}
		if rng.IntN(3) == 0 {
			g.Rows, g.Angles = 0, 1
		}
		m := Noise(rng, 1+rng.IntN(15), 1+rng.IntN(70))
		got := Must(g.Apply(m.Array())).Re
		for i, root := range got {
			got[i] = root * root
		}
		Close(t, "averages", got, plainGabor(g, m), 1e-5)
	})
}
