package learn

import (
	"fmt"
	"math"
	"sync/atomic"
)

// The largest N and q of a Hermite kernel.
const (
	MaxN = 128
	MaxQ = 100
)

// Hermite is the localized kernel of Mason, Mhaskar and Guo (2022), equations
// 3.3 and 3.4, divided by its value at 0. In Laguerre polynomials, with s = x²:
//
//	Φ(x) = π^(−q/2) exp(−s/2) Σ_{m ≤ N²/2} H(√(2m)/N) L_m^(q/2−1)(s),   k(x) = Φ(x)/Φ(0)
//
// At reads a table of short polynomials, so its cost does not grow with N. Each
// piece is made when it is first needed, as data reach only a few of them.
type Hermite struct {
	alpha   float64   // q/2 − 1
	weights []float64 // H(√(2m)/N) L_m(0)
	total   float64
	reach   float64 // k is 0 beyond it
	density float64 // pieces in a unit of x
	pieces  []atomic.Pointer[piece]
}

// A piece is a polynomial on [−1, 1], lowest power first.
type piece [8]float64

// NewHermite returns the kernel of degree about n² for a manifold of dimension q.
func NewHermite(n float64, q int) (*Hermite, error) {
	if !(n >= 1 && n <= MaxN) || q < 1 || q > MaxQ {
		return nil, fmt.Errorf("n must be from 1 to %d and q from 1 to %d, not %g and %d", MaxN, MaxQ, n, q)
	}
	h := &Hermite{
		alpha:   float64(q)/2 - 1,
		weights: []float64{1},
		total:   1,
		reach:   math.Sqrt2*n + 7,
		density: 2 * math.Sqrt(2*n*n+float64(q)+8), // good to 1e-12
	}
	atZero := 1.0
	for m := 1.0; m <= n*n/2; m++ {
		atZero *= (m + h.alpha) / m
		w := Cutoff(math.Sqrt(2*m)/n) * atZero
		h.weights, h.total = append(h.weights, w), h.total+w
	}
	h.pieces = make([]atomic.Pointer[piece], int(h.reach*h.density)+1)
	return h, nil
}

// Cutoff is the smooth step H: 1 up to t = 1/2, and 0 from t = 1.
func Cutoff(t float64) float64 {
	switch {
	case t <= 0.5:
		return 1
	case t >= 1:
		return 0
	}
	return math.Exp(-math.Exp(2/(1-2*t)) / (1 - t))
}

// LogPeak returns log Φ(0), the factor that k leaves out.
func (h *Hermite) LogPeak() float64 { return math.Log(h.total) - (h.alpha+1)*math.Log(math.Pi) }

// Exact returns k(x) by the recurrence for R_m = L_m(s)/L_m(0), in N²/2 steps.
func (h *Hermite) Exact(x float64) float64 {
	if math.Abs(x) > h.reach {
		return 0
	}
	s := x * x
	r, step, sum, exponent := 1.0, 0.0, 1.0, -s/2
	for i, w := range h.weights[1:] {
		m := float64(i + 1)
		step = ((m-1)*step - s*r) / (m + h.alpha)
		r += step
		sum += w * r
		if math.Abs(r)+math.Abs(step) > 0x1p300 { // r would overflow where exp(−s/2) underflows
			r, step, sum, exponent = r*0x1p-300, step*0x1p-300, sum*0x1p-300, exponent+300*math.Ln2
		}
	}
	return sum / h.total * math.Exp(exponent)
}

// At returns k(x) from the table, within 2e-12 of Exact.
func (h *Hermite) At(x float64) float64 {
	if x = math.Abs(x); !(x < h.reach) {
		return 0
	}
	if x == 0 {
		return 1
	}
	x *= h.density
	i := int(x)
	c := h.pieces[i].Load()
	if c == nil {
		c = h.interpolate(i)
		h.pieces[i].Store(c)
	}
	t := 2*(x-float64(i)) - 1
	t2 := t * t
	return (c[0] + c[1]*t + t2*(c[2]+c[3]*t)) + t2*t2*(c[4]+c[5]*t+t2*(c[6]+c[7]*t))
}

// interpolate fits piece i at the Chebyshev nodes, by Newton's divided differences.
func (h *Hermite) interpolate(i int) *piece {
	var nodes, c piece
	for j := range nodes {
		nodes[j] = math.Cos(math.Pi * (float64(j) + 0.5) / float64(len(nodes)))
		c[j] = h.Exact((float64(i) + (nodes[j]+1)/2) / h.density)
	}
	last := len(c) - 1
	for order := 1; order <= last; order++ {
		for j := last; j >= order; j-- {
			c[j] = (c[j] - c[j-1]) / (nodes[j] - nodes[j-order])
		}
	}
	for j := last - 1; j >= 0; j-- { // multiply out the nested form
		for k := j; k < last; k++ {
			c[k] -= nodes[j] * c[k+1]
		}
	}
	return &c
}

// HalfWidth returns the first x at which k falls to 1/2.
func (h *Hermite) HalfWidth() float64 {
	lo, hi := 0.0, 1/h.density
	for h.Exact(hi) > 0.5 {
		lo, hi = hi, 1.5*hi
	}
	for hi-lo > 1e-15*hi {
		if mid := (lo + hi) / 2; h.Exact(mid) > 0.5 {
			lo = mid
		} else {
			hi = mid
		}
	}
	return (lo + hi) / 2
}

// Localized is the kernel k(Scale · d).
type Localized struct {
	Shape *Hermite
	Scale float64
}

// Spanning returns the kernel that falls to 1/2 at the given distance.
// For classes, 1.5 times the median Spacing is a good one.
func (h *Hermite) Spanning(dist float64) Localized { return Localized{h, h.HalfWidth() / dist} }

// At implements Kernel.
func (l Localized) At(d float64) float64 { return l.Shape.At(l.Scale * d) }
