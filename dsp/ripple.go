package dsp

import (
	"math"
	"math/cmplx"
	"sync"
	"sync/atomic"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// A ripple is a complex filter along one axis. The zero ripple changes nothing.
//
// As a matrix from inputs to outputs it is a narrow band, so only the blocks that the band passes through are kept.
type ripple struct {
	outputs int
	blocks  []rippleBlock
}

// A rippleBlock has a row for each input from the first that it reads, and a column for each of its outputs.
type rippleBlock struct {
	firstInput, firstOutput int
	re, im                  *nd.Matrix
}

// outputsInBlock is a whole number of the product's tiles, both down and across.
const outputsInBlock = 48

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

const longestUsualRipple, mostOddRipples = 256, 128

// rippleOf repeats the edge values outwards, and keeps two outputs to a deviation.
func rippleOf(n int, sigma, frequency float64) ripple {
	key := rippleKey{n, sigma, frequency}
	if known, ok := ripples.Load(key); ok {
		return known.(ripple)
	}
	r := ripple{outputs: max(1, n/max(1, int(sigma/2)))}
	reach := int(4 * sigma)
	centreOfOutput := func(k int) float64 { return centreOf(k, n, r.outputs) }
	var weights []complex128
	fraction := math.NaN()
	for first := 0; first < r.outputs; first += outputsInBlock {
		count := min(outputsInBlock, r.outputs-first)
		lo := max(0, int(centreOfOutput(first))-reach)
		hi := min(n-1, int(centreOfOutput(first+count-1))+reach+1)
		b := rippleBlock{lo, first, nd.NewMatrix(hi-lo+1, count), nd.NewMatrix(hi-lo+1, count)}
		for k := range count {
			centre := centreOfOutput(first + k)
			if part := centre - math.Trunc(centre); part != fraction { // else the last weights serve again
				fraction, weights = part, rippleWeights(weights[:0], part, reach, sigma, frequency)
			}
			for j, w := range weights {
				input := max(0, min(int(centre)-reach+j, n-1))
				b.re.Row(input - lo)[k] += real(w)
				b.im.Row(input - lo)[k] += imag(w)
			}
		}
		r.blocks = append(r.blocks, b)
	}
	if n <= longestUsualRipple && n%8 == 0 || oddRipples.Add(1) <= mostOddRipples {
		ripples.Store(key, r)
	}
	return r
}

// rippleWeights appends those of the inputs from −reach to reach+1, for a centre that lies a fraction past input 0.
func rippleWeights(weights []complex128, fraction float64, reach int, sigma, frequency float64) []complex128 {
	s := envelope * sigma
	for i := -reach; i <= reach+1; i++ {
		d := float64(i) - fraction
		height := math.Exp(-d*d/(2*s*s)) / (s * math.Sqrt(2*math.Pi))
		weights = append(weights, cmplx.Rect(height, 2*math.Pi*frequency*d))
	}
	return weights
}

func realPart(b rippleBlock) *nd.Matrix { return b.re }
func imagPart(b rippleBlock) *nd.Matrix { return b.im }

// These filter each row of a matrix by one part of the ripple.
func (r ripple) realAlong(m *nd.Matrix) *nd.Matrix { return r.along(m, realPart) }
func (r ripple) imagAlong(m *nd.Matrix) *nd.Matrix { return r.along(m, imagPart) }

func (r ripple) along(m *nd.Matrix, part func(rippleBlock) *nd.Matrix) *nd.Matrix {
	out := nd.NewMatrix(m.Rows, r.outputs)
	for _, b := range r.blocks {
		inputs := linalg.N(m).ColRange(b.firstInput, b.firstInput+b.re.Rows)
		columns := &nd.Matrix{Rows: out.Rows, Cols: out.Cols, Data: out.Data[b.firstOutput:]}
		linalg.Sum{A: inputs, B: linalg.N(part(b))}.Add(columns)
	}
	return out
}

// realDown filters each column. Its result may be m itself.
func (r ripple) realDown(m *nd.Matrix) *nd.Matrix {
	if r.blocks == nil {
		return m
	}
	return r.down(m, realPart)
}

func (r ripple) imagDown(m *nd.Matrix) *nd.Matrix {
	if r.blocks == nil {
		return nd.NewMatrix(m.Rows, m.Cols)
	}
	return r.down(m, imagPart)
}

func (r ripple) down(m *nd.Matrix, part func(rippleBlock) *nd.Matrix) *nd.Matrix {
	out := nd.NewMatrix(r.outputs, m.Cols)
	for _, b := range r.blocks {
		inputs := linalg.N(m).RowRange(b.firstInput, b.firstInput+b.re.Rows)
		linalg.Sum{A: linalg.T(part(b)), B: inputs}.Add(out.RowRange(b.firstOutput, b.firstOutput+b.re.Cols))
	}
	return out
}
