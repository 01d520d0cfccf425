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

	// log det(I + t S) and log det(I + t S⁻¹), by node and lane, for the nodes evaluated so far.
	large, small [mostNodes][simd.MaxLanes]float64
	evaluated    int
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

// A Pair gives the two triangles, in every lane, whose product is F.
type Pair func() (left, right Stacked)

// LogSquares returns the sum for lanes lo to hi−1. inverse gives F⁻¹, and is called only if
// some eigenvalues are too small to trust in F F'. Where even that will not do, the sum is NaN.
//
// No eigenvalues are needed. log² λ is the integral over all u of
// log((λ + e^u)(1 + λ e^u) / (λ (1 + e^u)²)), so with S = F F' and t = exp(−k h)
//
//	G_k = log det(I + t S) + log det(I + t S⁻¹) − 2 n log(1 + t)
//	Σ log² λ = 2 h (G_0/2 + G_1 + … + G_K + G_K/(e^h − 1))
//
// where K is the first node from the 20th with G_K < 1e-5.
func (p *Pencils) LogSquares(f, inverse Pair, lo, hi int) (sums [simd.MaxLanes]float64) {
	p.reduce(f())
	var doubtful []int
	for l := lo; l < hi; l++ {
		sum, spread := p.integrate(l)
		if sums[l] = sum; sum < 1 { // the integral's error is absolute
			sums[l] = p.fromEigenvalues(l)
		} else if !(spread < widestSpread) {
			doubtful = append(doubtful, l)
		}
	}
	if doubtful == nil {
		return sums
	}
	// Each determinant is now taken from the matrix in which its terms are large.
	p.evaluateTo(mostNodes)
	large := p.large
	p.reduce(inverse())
	p.evaluateTo(mostNodes)
	p.small = large
	for _, l := range doubtful {
		sums[l], _ = p.integrate(l)
	}
	return sums
}

// reduce forms S, and makes it tridiagonal.
func (p *Pencils) reduce(left, right Stacked) {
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
	p.evaluated = 0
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
	leastNodes, mostNodes = 20, 50
	minorRows             = 24
)

// widestSpread is the largest tr(S) tr(S⁻¹) at which S alone gives the sum to about 1e-8.
const widestSpread = 3e11

var nodes, logOnePlusNodes = func() (t, logs [mostNodes]float64) {
	for k := range t {
		t[k] = math.Exp(-nodeStep * float64(k))
		logs[k] = math.Log1p(t[k])
	}
	return t, logs
}()

// integrate applies the trapezoid rule in one lane, and estimates tr(S) tr(S⁻¹) from its last node.
func (p *Pencils) integrate(lane int) (sum, spread float64) {
	for k, t := range &nodes {
		p.evaluateTo(k + 1)
		large, small := p.large[k][lane], p.small[k][lane]
		g := large + small - 2*float64(p.order)*logOnePlusNodes[k]
		if k == 0 {
			g /= 2
		}
		if sum += g; k >= leastNodes && g < 1e-5 && math.Abs(sum) <= math.MaxFloat64 {
			return 2 * nodeStep * (sum + g/math.Expm1(nodeStep)), large * small / (t * t)
		}
	}
	return math.NaN(), math.NaN()
}

// evaluateTo makes sure of the first n nodes. As det S = 1, det(I + t S⁻¹) = det(S + t I).
func (p *Pencils) evaluateTo(n int) {
	for ; p.evaluated < n; p.evaluated += 2 {
		logs := p.logMinors((*[2]float64)(nodes[p.evaluated:]))
		for k := range 2 {
			copy(p.small[p.evaluated+k][:], logs[2*k*p.lanes:][:p.lanes])
			copy(p.large[p.evaluated+k][:], logs[(2*k+1)*p.lanes:][:p.lanes])
		}
	}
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
