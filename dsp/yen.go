package dsp

import (
	"math"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

const bins = 256

// YenThreshold returns the level that parts signal from noise by Yen's
// criterion, as scikit-image computes it. With n_i the counts in 256 equal bins,
// c_t = Σ_{i≤t} n_i and e_t = Σ_{i≤t} n_i², it is the centre of the first bin
// that maximises
//
//	(c_t (c_255 − c_t))² / (e_t (e_255 − e_t)).
//
// Values equal to Background are left out. If no others remain, or all the values are equal, it is +Inf.
func YenThreshold(values []float64) float64 {
	lo, hi := f64.Min(values), f64.Max(values)
	if lo == hi { // nothing stands above the rest
		return math.Inf(1)
	}
	if lo == Background || hi == Background {
		lo, hi = math.Inf(1), math.Inf(-1)
		for _, v := range values {
			if v != Background {
				lo, hi = min(lo, v), max(hi, v)
			}
		}
	}
	if !(lo < hi) {
		return lo
	}
	counts := histogram(values, lo, bins/(hi-lo))
	var total, totalSquares float64
	for _, n := range counts {
		total, totalSquares = total+n, totalSquares+n*n
	}
	var c, e, best float64
	bin := 0
	for t, n := range counts[:bins-1] {
		c, e = c+n, e+n*n
		if score := c * (total - c) * c * (total - c) / (e * (totalSquares - e)); score > best {
			best, bin = score, t
		}
	}
	return lo + (float64(bin)+0.5)*(hi-lo)/bins
}

// histogram counts each value but Background in bin (v − lo) scale, or in the last.
func histogram(values []float64, lo, scale float64) (counts [bins]float64) {
	// Four histograms in turn, so that a run of equal values does not wait on one counter.
	var partial [4][bins + 1]uint32
	count := func(in *[bins + 1]uint32, v float64) {
		if v != Background {
			in[min(uint(int((v-lo)*scale)), bins)]++
		}
	}
	for ; len(values) >= 4; values = values[4:] {
		count(&partial[0], values[0])
		count(&partial[1], values[1])
		count(&partial[2], values[2])
		count(&partial[3], values[3])
	}
	for _, v := range values {
		count(&partial[0], v)
	}
	for _, p := range &partial {
		for i, n := range p {
			counts[min(i, bins-1)] += float64(n)
		}
	}
	return counts
}

// YenBinary returns 1 where a reaches its Yen threshold, and 0 elsewhere.
func YenBinary(a nd.Array) (nd.Array, error) { return yen(a, true) }

// YenUnit returns (v − threshold) / (max − threshold) where a reaches its Yen threshold, and 0 elsewhere.
func YenUnit(a nd.Array) (nd.Array, error) { return yen(a, false) }

func yen(a nd.Array, binary bool) (nd.Array, error) {
	if err := checkReal(a); err != nil {
		return a, err
	}
	out := a.WithValues(make([]float64, len(a.Re)))
	threshold := YenThreshold(a.Re)
	if binary && threshold > Background {
		simd.Reaches(out.Re, a.Re, threshold)
		return out, nil
	}
	peak := f64.Max(a.Re)
	binary = binary || peak == threshold
	for i, v := range a.Re {
		switch {
		case v < threshold || v == Background:
		case binary:
			out.Re[i] = 1
		default:
			out.Re[i] = (v - threshold) / (peak - threshold)
		}
	}
	return out, nil
}
