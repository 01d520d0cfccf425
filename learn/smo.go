package learn

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// smo solves one two-class problem by sequential minimal optimisation. With β = yα:
//
//	minimise β'Kβ/2 − y'β   subject to   Σβ = 0,   0 ≤ y_t β_t ≤ C
//
// Each step moves two coordinates, the second picked for its gain (Fan, Chen and
// Lin, 2005). On an indefinite K it ends at a stationary point.
type smo struct {
	gram   *nd.Matrix
	points []int       // the rows of gram that take part
	rows   [][]float64 // their kernel values among themselves, gathered on demand
	store  *rowStore
	diag   []float64

	beta, lo, hi []float64
	pull         []float64 // y − Kβ, the negative gradient
	// These are 0, or +Inf where β is at that bound, so that the searches have no branch to mispredict.
	atLo, atHi []float64
	gains      []float64 // scratch
}

// A rowStore lends out rows. One contest after another reuses it, as fresh memory costs more than the solving.
type rowStore struct {
	rows [][]float64
	lent int
}

var rowStores = sync.Pool{New: func() any { return new(rowStore) }}

func (r *rowStore) next(n int) []float64 {
	if r.lent == len(r.rows) {
		r.rows = append(r.rows, nil)
	}
	r.rows[r.lent] = slices.Grow(r.rows[r.lent][:0], n)[:n]
	r.lent++
	return r.rows[r.lent-1]
}

func (s *smo) release() {
	s.store.lent = 0
	rowStores.Put(s.store)
}

func newSMO(gram *nd.Matrix, positive, negative []int, positivePrice, negativePrice float64) *smo {
	n := len(positive) + len(negative)
	s := &smo{gram: gram, rows: make([][]float64, n), store: rowStores.Get().(*rowStore)}
	s.points = append(append(s.points, positive...), negative...)
	for _, v := range []*[]float64{&s.diag, &s.beta, &s.lo, &s.hi, &s.pull, &s.atLo, &s.atHi, &s.gains} {
		*v = make([]float64, n)
	}
	for t, p := range s.points {
		s.diag[t] = gram.At(p, p)
		if t < len(positive) {
			s.hi[t], s.pull[t] = positivePrice, 1
		} else {
			s.lo[t], s.pull[t] = -negativePrice, -1
		}
		s.markBounds(t)
	}
	return s
}

func (s *smo) markBounds(t int) {
	s.atLo[t], s.atHi[t] = 0, 0
	if s.beta[t] <= s.lo[t] {
		s.atLo[t] = math.Inf(1)
	}
	if s.beta[t] >= s.hi[t] {
		s.atHi[t] = math.Inf(1)
	}
}

func (s *smo) row(t int) []float64 {
	if s.rows[t] == nil {
		row, all := s.store.next(len(s.points)), s.gram.Row(s.points[t])
		for k, p := range s.points {
			row[k] = all[p]
		}
		s.rows[t] = row
	}
	return s.rows[t]
}

// solve steps until the KKT gap is under the tolerance, and returns the number of steps.
func (s *smo) solve(ctx context.Context, tolerance float64, limit int) (int, error) {
	for steps := 0; ; steps++ {
		if steps%128 == 0 && ctx.Err() != nil {
			return steps, ctx.Err()
		}
		i, top := s.steepest()
		j, gap := s.partner(i, top)
		if gap < tolerance {
			return steps, nil
		}
		if steps == limit || j < 0 {
			return steps, fmt.Errorf("no solution after %d steps (the KKT gap is still %.2g); try a smaller c", steps, gap)
		}
		roomI, roomJ := s.hi[i]-s.beta[i], s.beta[j]-s.lo[j]
		step := min((top-s.pull[j])/curvature(s.diag[i], s.diag[j], s.row(i)[j]), roomI, roomJ)
		s.beta[i] += step
		s.beta[j] -= step
		if step == roomI { // land on the bound exactly
			s.beta[i] = s.hi[i]
		}
		if step == roomJ {
			s.beta[j] = s.lo[j]
		}
		s.markBounds(i)
		s.markBounds(j)
		simd.Axpy(-step, s.row(i), s.pull)
		simd.Axpy(step, s.row(j), s.pull)
	}
}

// curvature is K_ii + K_jj − 2 K_ij. An indefinite kernel can make that zero or
// negative; a tiny value instead sends the step to the edge of the box.
func curvature(kii, kjj, kij float64) float64 {
	return max(simd.LeastCurvature, kii+kjj-2*kij)
}

// steepest returns the coordinate that can rise and is pulled up most. One always can, as Σβ = 0.
func (s *smo) steepest() (i int, top float64) {
	f64.Sub(s.gains, s.pull, s.atHi)
	top = f64.Max(s.gains)
	return max(0, slices.Index(s.gains, top)), top
}

// partner returns the coordinate whose fall gains most beside i's rise, or −1, and the KKT gap.
func (s *smo) partner(i int, top float64) (j int, gap float64) {
	best, gap := simd.Gains(top, s.diag[i], s.pull, s.atLo, s.diag, s.row(i), s.gains)
	if !(best > 0) {
		return -1, gap
	}
	return slices.Index(s.gains, best), gap
}

// bias is the mean pull on the free coordinates, or the middle of the range that the bound ones allow.
func (s *smo) bias() float64 {
	sum, free := 0.0, 0
	for t, b := range s.beta {
		if b > s.lo[t] && b < s.hi[t] {
			sum, free = sum+s.pull[t], free+1
		}
	}
	if free > 0 {
		return sum / float64(free)
	}
	_, top := s.steepest()
	bottom := math.Inf(1)
	for t, b := range s.beta {
		if b > s.lo[t] {
			bottom = min(bottom, s.pull[t])
		}
	}
	return (top + bottom) / 2
}
