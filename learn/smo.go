package learn

import (
	"context"
	"fmt"
	"math"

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
	diag   []float64

	beta, lo, hi []float64
	pull         []float64 // y − Kβ, the negative gradient
}

func newSMO(gram *nd.Matrix, positive, negative []int, c float64) *smo {
	n := len(positive) + len(negative)
	s := &smo{gram: gram, rows: make([][]float64, n)}
	s.points = append(append(s.points, positive...), negative...)
	for _, v := range []*[]float64{&s.diag, &s.beta, &s.lo, &s.hi, &s.pull} {
		*v = make([]float64, n)
	}
	for t, p := range s.points {
		s.diag[t] = gram.At(p, p)
		if t < len(positive) {
			s.hi[t], s.pull[t] = c, 1
		} else {
			s.lo[t], s.pull[t] = -c, -1
		}
	}
	return s
}

func (s *smo) row(t int) []float64 {
	if s.rows[t] == nil {
		s.rows[t] = s.gram.Pick(s.points[t:t+1], s.points).Data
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
		j, bottom := s.partner(i, top)
		if top-bottom < tolerance {
			return steps, nil
		}
		if steps == limit || j < 0 {
			return steps, fmt.Errorf("no solution after %d steps (the KKT gap is still %.2g); try a smaller c", steps, top-bottom)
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
		simd.Axpy(-step, s.row(i), s.pull)
		simd.Axpy(step, s.row(j), s.pull)
	}
}

// curvature is K_ii + K_jj − 2 K_ij. An indefinite kernel can make that zero or
// negative; a tiny value instead sends the step to the edge of the box.
func curvature(kii, kjj, kij float64) float64 {
	if c := kii + kjj - 2*kij; c > 0 {
		return c
	}
	return 1e-12
}

// steepest returns the coordinate that can rise and is pulled up most. One always can, as Σβ = 0.
func (s *smo) steepest() (i int, top float64) {
	top = math.Inf(-1)
	beta, hi := s.beta[:len(s.pull)], s.hi[:len(s.pull)]
	for t, p := range s.pull {
		if p > top && beta[t] < hi[t] {
			i, top = t, p
		}
	}
	return i, top
}

// partner returns the coordinate whose fall gains most beside i's rise, and the least pull on any that can fall.
func (s *smo) partner(i int, top float64) (j int, bottom float64) {
	n := len(s.pull)
	beta, lo, diag, row := s.beta[:n], s.lo[:n], s.diag[:n], s.row(i)[:n]
	j, bottom = -1, top
	best := 0.0
	for t, p := range s.pull {
		if p >= top || beta[t] <= lo[t] {
			continue
		}
		if p < bottom {
			bottom = p
		}
		if gain, c := (top-p)*(top-p), curvature(diag[i], diag[t], row[t]); gain > best*c {
			j, best = t, gain/c
		}
	}
	return j, bottom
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
