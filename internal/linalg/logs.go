package linalg

import (
	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A Stack is many small symmetric matrices of one order, laid out so that one loop over a row serves them all.
// It has a row for each entry of a lower triangle, and a column for each matrix.
type Stack struct {
	Order int
	*nd.Matrix
}

// Entry returns row i, column j of every matrix, sharing the stack's memory.
func (s Stack) Entry(i, j int) []float64 {
	i, j = max(i, j), min(i, j)
	return s.Row(i*(i+1)/2 + j)
}

// LargestForLogs is the largest eigenvalue that Logs takes. The least is 1.
const LargestForLogs = 1200

// Between those, log x is within 2e-8 of logAtInfinity − Σ weight / (x + pole).
// The numbers are a least-squares fit at Chebyshev's points of log x.
const logAtInfinity = 10.658112898317778

var (
	logPoles   = []float64{0.13358, 0.84144, 2.8127, 7.9314, 21.16, 55.727, 148.83, 420.45, 1408.3, 8883.6}
	logWeights = []float64{
		0.357390449337, 1.16091171001, 3.06856933703, 7.9221167471, 20.5272559408,
		54.0915598558, 148.880852216, 459.565779002, 1945.58717682, 23775.8512236,
	}
)

var logScratch Scratch[float64]

// Logs replaces each matrix by its logarithm. That sum of fractions needs only inverses, and no eigenvectors:
//
//	log A = logAtInfinity · I − Σ weight · (A + pole · I)⁻¹
func (s Stack) Logs() {
	const mostAtOnce = 12 // so that all their shifted copies stay in the cache
	loan := logScratch.Borrow(s.Rows, mostAtOnce*len(logPoles))
	defer loan.Return()
	for left := 0; left < s.Cols; left += mostAtOnce {
		count := min(mostAtOnce, s.Cols-left)
		copies := Stack{s.Order, &nd.Matrix{Rows: s.Rows, Cols: count * len(logPoles), Data: loan.Data}}
		for entry := range s.Rows {
			for k := range logPoles {
				copy(copies.Row(entry)[k*count:], s.Row(entry)[left:][:count])
			}
		}
		for i := range s.Order {
			for at, diagonal := 0, copies.Entry(i, i); at < len(diagonal); at += count {
				f64.AddScalar(diagonal[at:at+count], diagonal[at:at+count], logPoles[at/count])
			}
		}
		copies.negatedInverses()
		for entry := range s.Rows {
			f64.VecMat(s.Row(entry)[left:][:count], logWeights, copies.Row(entry), count)
		}
	}
	for i := range s.Order {
		f64.AddScalar(s.Entry(i, i), s.Entry(i, i), logAtInfinity)
	}
}

// negatedInverses replaces each positive definite A by −A⁻¹. It sweeps each pivot k in turn:
//
//	A_ij −= A_ik A_jk / A_kk,   then   A_ik = A_ik / A_kk   and   A_kk = −1 / A_kk
func (s Stack) negatedInverses() {
	factor := make([]float64, s.Cols)
	for k := range s.Order {
		pivot := s.Entry(k, k)
		f64.Reciprocal(pivot, pivot)
		simd.Negate(pivot)
		for i := s.Order - 1; i >= 0; i-- { // from the last, so that a row's own A_ik is the last that it reads
			if i == k {
				continue
			}
			f64.Mul(factor, s.Entry(i, k), pivot)
			for j := range i + 1 {
				if j != k {
					f64.MulAdd(s.Entry(i, j), factor, s.Entry(j, k))
				}
			}
			f64.Neg(s.Entry(i, k), factor)
		}
	}
}
