package dsp

import (
	"math"
	"math/cmplx"
	"sync"
	"sync/atomic"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// envelope is the Gaussian's deviation, over the scale.
const envelope = 0.9

// A ripple is a complex filter along one axis, with a tap for each output.
type ripple struct {
	re, im []tap
	// matrices returns the same with a column for each output, which is quicker on a picture.
	matrices func() (re, im *nd.Matrix)
}

type rippleKey struct {
	n                int
	sigma, frequency float64
}

// ripples remembers filters, as every sample needs the same ones. It takes all those of the
// sizes that stretching gives, and a limited number of others, since lengths may be ragged.
var (
	ripples    sync.Map
	oddRipples atomic.Int64
)

const (
	longestUsualRipple = 256
	mostOddRipples     = 256 // of at most 300 kB each
)

// rippleOf repeats the edge values outwards, and keeps two outputs to a deviation.
func rippleOf(n int, sigma, frequency float64) *ripple {
	key := rippleKey{n, sigma, frequency}
	if known, ok := ripples.Load(key); ok {
		return known.(*ripple)
	}
	r, count := &ripple{}, max(1, n/max(1, int(sigma/2)))
	for k := range count {
		re, im := rippleTaps(n, centreOf(k, n, count), sigma, frequency)
		r.re, r.im = append(r.re, re), append(r.im, im)
	}
	r.matrices = func() (re, im *nd.Matrix) { return matrixOfTaps(r.re, n), matrixOfTaps(r.im, n) }
	isUsual := n <= longestUsualRipple && n%8 == 0
	if isUsual {
		r.matrices = sync.OnceValues(r.matrices)
	}
	if isUsual || oddRipples.Add(1) <= mostOddRipples {
		ripples.Store(key, r)
	}
	return r
}

// rippleTaps samples exp(−d² / 2s² + 2πi frequency d) / (s √2π) at each distance d from a centre among n inputs.
func rippleTaps(n int, centre, sigma, frequency float64) (re, im tap) {
	s, reach := envelope*sigma, int(4*sigma)
	first, last := int(centre)-reach, int(centre)+reach+1
	start, end := max(0, first), min(last, n-1)
	re, im = tap{start, make([]float64, end-start+1)}, tap{start, make([]float64, end-start+1)}
	for i := first; i <= last; i++ {
		d := float64(i) - centre
		w := cmplx.Rect(math.Exp(-d*d/(2*s*s))/(s*math.Sqrt(2*math.Pi)), 2*math.Pi*frequency*d)
		at := max(start, min(i, end)) - start
		re.weights[at] += real(w)
		im.weights[at] += imag(w)
	}
	return re, im
}

func matrixOfTaps(taps []tap, n int) *nd.Matrix {
	m := nd.NewMatrix(n, len(taps))
	for k, t := range taps {
		for i, weight := range t.weights {
			m.Set(t.start+i, k, weight)
		}
	}
	return m
}

// answer returns down' · picture · along. A down of nil leaves the rows apart.
func answer(picture *nd.Matrix, down, along *ripple) (re, im *nd.Matrix) {
	if down == nil {
		filtered := func(taps []tap) *nd.Matrix {
			values := filterAxis(picture.Data, picture.Cols, 1, taps)
			return &nd.Matrix{Rows: picture.Rows, Cols: len(taps), Data: values}
		}
		return filtered(along.re), filtered(along.im)
	}
	alongRe, alongIm := along.matrices()
	downRe, downIm := down.matrices()
	x, y := linalg.Mul(linalg.N(picture), linalg.N(alongRe)), linalg.Mul(linalg.N(picture), linalg.N(alongIm))
	re, im = linalg.Mul(linalg.T(downIm), linalg.N(y)), linalg.Mul(linalg.T(downIm), linalg.N(x))
	simd.Scale(-1, re.Data)
	linalg.Sum{A: linalg.T(downRe), B: linalg.N(x)}.Add(re)
	linalg.Sum{A: linalg.T(downRe), B: linalg.N(y)}.Add(im)
	return re, im
}
