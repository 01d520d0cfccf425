package linalg

import (
	"math"
	"unsafe"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/simd"
)

// Pencils finds Σ log² λ over the eigenvalues of F F', with F the product of two
// triangles of determinant 1, for simd.Lanes() such pairs at once. That is the
// heart of the affine-invariant distance. It is scratch space for one goroutine.
type Pencils struct {
	order, lanes, stride int
	f, s                 Stacked
	diag, offSquared     []float64 // of the tridiagonal form; offSquared[i] joins rows i−1 and i
	u, p, y              []float64
	minors               []float64
}

// Stacked holds a triangle in each lane, in a square with a border of zeros.
type Stacked []float64

// NewPencils returns scratch space for matrices of one order.
func NewPencils(order int) *Pencils {
	p := &Pencils{order: order, lanes: simd.Lanes(), stride: (order + simd.LaneTileCols) | 1}
	p.f, p.s = p.NewStacked(), p.NewStacked()
	for _, v := range []*[]float64{&p.diag, &p.offSquared, &p.u, &p.p, &p.y} {
		*v = aligned(p.stride * p.lanes)
	}
	p.minors = aligned((order + minorRows - 1) / minorRows * 4 * p.lanes)
	return p
}

// aligned returns zeros that start on a cache line, so that no entry straddles two.
func aligned(n int) []float64 {
	x := make([]float64, n+7)
	return x[-uintptr(unsafe.Pointer(&x[0]))%64/8:][:n]
}

// Order returns the order that p is for.
func (p *Pencils) Order() int { return p.order }

// NewStacked returns zeros in every lane.
func (p *Pencils) NewStacked() Stacked { return aligned(p.stride * p.stride * p.lanes) }

func (p *Pencils) at(m Stacked, i, j int) []float64 { return m[(i*p.stride+j)*p.lanes:] }

// Put writes a triangle to one lane.
func (p *Pencils) Put(m Stacked, lane int, t Triangle) {
	for i := range t.Order {
		dst := p.at(m, i, 0)[lane:]
		for j, v := range t.Row(i) {
			dst[j*p.lanes] = v
		}
	}
}

// Spread writes a triangle to every lane.
func (p *Pencils) Spread(m Stacked, t Triangle) {
	for i := range t.Order {
		simd.LaneSpread(p.at(m, i, 0), t.Row(i))
	}
}

// LogSquares returns the sum for F = left·right in each of the first count lanes.
// It gives NaN where the eigenvalues spread too widely for F F' to be trusted.
func (p *Pencils) LogSquares(left, right Stacked, count int) (sums [simd.MaxLanes]float64) {
	const rows, cols = simd.LaneTileRows, simd.LaneTileCols
	n := p.order
	for i := 0; i < n; i += rows {
		for j, end := 0, min(i+rows, n); j < end; j += cols {
			simd.LaneTile(end-j, p.at(left, i, j), p.at(right, j, j), p.at(p.f, i, j), p.stride, 1, p.stride)
		}
	}
	for i := 0; i < n; i += rows {
		for j, end := 0, min(i+rows, n); j < end; j += cols {
			simd.LaneTile(min(j+cols, end), p.at(p.f, i, 0), p.at(p.f, j, 0), p.at(p.s, i, j), p.stride, p.stride, 1)
		}
	}
	p.tridiagonalise()
	sums = p.integrate(count)
	for l, sum := range sums[:count] {
		if sum < 1 { // the integral's error is absolute, so a small sum needs the eigenvalues
			sums[l] = p.fromEigenvalues(l)
		}
	}
	return sums
}

// tridiagonalise reduces s from the last row up. Each sweep finishes one
// reflection, A −= u p' + p u', and starts the next with y = A v.
func (p *Pencils) tridiagonalise() {
	lanes := p.lanes
	var dot, factor, tau [simd.MaxLanes]float64
	clear(p.u)
	clear(p.p)
	for i := p.order - 1; ; i-- {
		v, at := p.at(p.s, i, 0), i*lanes
		simd.LaneSubtract(i+1, p.u[at:], p.p, v)
		simd.LaneSubtract(i+1, p.p[at:], p.u, v)
		for l := range lanes { // zeros let the sweep take row i along, when it needs an even count
			p.diag[at+l], v[at+l], p.u[at+l], p.p[at+l] = v[at+l], 0, 0, 0
		}
		if i == 0 {
			return
		}
		simd.LaneDot(i, p.offSquared[at:], v, v)
		for l, square := range p.offSquared[at:][:lanes] {
			if tau[l] = 0; square > 1e-290 {
				norm := math.Copysign(math.Sqrt(square), v[at-lanes+l])
				v[at-lanes+l] += norm
				tau[l] = -1 / (norm * v[at-lanes+l]) // the reflection is I + tau v v'
			}
		}
		simd.LaneSweep(i+i%2, p.s, p.stride, p.u, p.p, v, p.y)
		simd.LaneDot(i, dot[:], v, p.y)
		for l := range lanes {
			factor[l] = -tau[l] * dot[l] / 2
		}
		simd.LaneSubtract(i, factor[:], v, p.y)
		clear(p.u[:at])
		simd.LaneSubtract(i, tau[:], v, p.u)
		p.p, p.y = p.y, p.p
	}
}

// The trapezoid rule's step and nodes, and how many rows a minor may span without overflow.
const (
	nodeStep              = 0.7
	leastNodes, mostNodes = 20, 42
	minorRows             = 24
)

var nodes, logOnePlusNodes = func() (t, logs [mostNodes]float64) {
	for k := range t {
		t[k] = math.Exp(-nodeStep * float64(k))
		logs[k] = math.Log1p(t[k])
	}
	return t, logs
}()

// integrate needs no eigenvalues. log² λ is the integral over all u of
// log((λ + e^u)(1 + λ e^u) / (λ (1 + e^u)²)), so with t = exp(−k h)
//
//	G_k = log(det(T + t I) det(I + t T)) − 2 n log(1 + t)
//	Σ log² λ = 2 h (G_0/2 + G_1 + … + G_K + G_K/(e^h − 1))
//
// where K is the first node from the 20th with G_K < 1e-5.
func (p *Pencils) integrate(count int) (sums [simd.MaxLanes]float64) {
	var done [simd.MaxLanes]bool
	lanes, left := p.lanes, count
	for k := 0; k < mostNodes && left > 0; k += 2 {
		logs := p.logMinors((*[2]float64)(nodes[k:]))
		for l := range count {
			for node := k; node < k+2 && !done[l]; node++ {
				at := 2*(node-k)*lanes + l
				g := logs[at] + logs[at+lanes] - 2*float64(p.order)*logOnePlusNodes[node]
				if node == 0 {
					g /= 2
				}
				if sums[l] += 2 * nodeStep * g; node >= leastNodes && !(g >= 1e-5) {
					sums[l] += 2 * nodeStep * g / math.Expm1(nodeStep)
					done[l], left = true, left-1
				}
			}
		}
	}
	for l := range count {
		if !done[l] || math.IsInf(sums[l], 0) {
			sums[l] = math.NaN()
		}
	}
	return sums
}

// logMinors returns log det(T + t I) and log det(I + t T) for each t, as four entries.
func (p *Pencils) logMinors(t *[2]float64) []float64 {
	var state [8 * simd.MaxLanes]float64
	size, parts := 4*p.lanes, p.minors
	m, before := state[:size], state[size:][:size]
	for i := range m {
		m[i] = 1
	}
	for row := 0; ; parts = parts[size:] {
		simd.LaneMinors(min(minorRows, p.order-row), p.diag[row*p.lanes:], p.offSquared[row*p.lanes:], t, state[:])
		copy(parts, m)
		if row += minorRows; row >= p.order {
			break
		}
		for i := range m { // start again from 1
			m[i], before[i] = 1, before[i]/m[i]
		}
	}
	f64.Log(p.minors, p.minors)
	for at := size; at < len(p.minors); at += size {
		simd.Axpy(1, p.minors[at:][:size], p.minors)
	}
	return p.minors
}

func (p *Pencils) fromEigenvalues(lane int) (sum float64) {
	diag, off := make([]float64, p.order), make([]float64, p.order)
	for i := range diag {
		if diag[i] = p.diag[i*p.lanes+lane]; i > 0 {
			off[i-1] = math.Sqrt(p.offSquared[i*p.lanes+lane])
		}
	}
	values, err := TridiagonalValues(diag, off)
	if err != nil {
		return math.NaN()
	}
	for _, v := range values {
		sum += math.Log(v) * math.Log(v)
	}
	return sum
}
