package engine

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/reduce"
)

// A linear learner is a ridge on each Gaussian kernel's first-order term:
//
//	exp(−γ |x − y|²) ≈ 1 − γ |x − y|², which is 2γ (x − μ)·(y − μ) once it is centred on the mean μ
//
// Its sum over the training points then folds into one weight for each feature and class.

var errNotLinear = errors.New("each view must end in vectors, with euclid | gauss after them")

type firstOrder struct{ gamma float64 }

func (k firstOrder) At(d float64) float64 { return -k.gamma * d * d }

func (f *Fitted) isLinear() bool { return f.process() != nil && f.process().IsLinear() }

// linearised returns f with the first-order term of each kernel in its place.
func (f *Fitted) linearised() (*Fitted, error) {
	out := *f
	out.views = slices.Clone(f.views)
	for k, v := range f.views {
		if _, isGauss := v.fittedKernel.Kernel.(learn.Gauss); !isGauss || v.points != stage.Vectors {
			return nil, errNotLinear
		}
		out.views[k].fittedKernel.Kernel = firstOrder{v.fittedKernel.gamma}
	}
	return &out, nil
}

// A centring moves the origin of a kernel to the weighted mean of the training points:
//
//	K(x, y) − Σ_j s_j K(x, x_j) − Σ_j s_j K(x_j, y) + Σ_ij s_i s_j K(x_i, x_j)
type centring struct {
	shares []float64 // s, which sum to 1
	means  []float64 // of each column
}

func (f *Fitted) centringOf(among *nd.Matrix) centring {
	c := centring{shares: f.labels.PointWeights(f.process().Balances(f.labels)), means: make([]float64, among.Cols)}
	simd.Scale(1/linalg.Total(c.shares), c.shares)
	for i, share := range c.shares {
		simd.Axpy(share, among.Row(i), c.means)
	}
	return c
}

// apply changes a table from some points to the training points.
func (c centring) apply(table *nd.Matrix) *nd.Matrix {
	for row := range slices.Chunk(table.Data, table.Cols) {
		simd.Axpy(-1, c.means, row)
		mean := simd.Dot(c.shares, row)
		for j := range row {
			row[j] -= mean
		}
	}
	return table
}

// linearGram returns the centred first-order kernel among the examples.
func (f *Fitted) linearGram(ctx context.Context) (*nd.Matrix, centring, error) {
	lin, err := f.linearised()
	if err != nil {
		return nil, centring{}, err
	}
	among, err := lin.tableAmongExamples(ctx)
	if err != nil {
		return nil, centring{}, err
	}
	c := f.centringOf(among)
	return linalg.Mirror(c.apply(among)), c, nil
}

// A linearHead scores by Offsets + Σ_views Steps · Weights x.
type linearHead struct {
	views   []linearView
	offsets []float64
}

type linearView struct {
	window  geom.Window
	weights *nd.Matrix // whole numbers, with a row for each class
	steps   []float64  // that each row counts
}

// fitLinear fits the ridge, and folds it.
func (f *Fold) fitLinear(ctx context.Context, fitted *Fitted) (head, error) {
	gram, centre, err := fitted.linearGram(ctx)
	if err != nil {
		return nil, err
	}
	table := stage.Table{Training: f.trainingOn(fitted.views[0].examples)}
	table.Among = func() (*nd.Matrix, error) { return gram, nil }
	lin, _ := fitted.linearised() // it has passed once
	if table.Whole = f.wholeSet(ctx, lin); table.Whole != nil {
		uncentred := table.Whole.Rows
		table.Whole.Rows = func(lo, hi int) (*nd.Matrix, error) {
			rows, err := uncentred(lo, hi)
			if err != nil {
				return nil, err
			}
			return centre.apply(rows), nil
		}
	}
	e, err := fitted.process().Expand(ctx, table)
	if err != nil {
		return nil, err
	}
	return fitted.folded(e, centre.shares)
}

// folded sums an expansion over the examples: a view's weights are 2γ · its share · Σ_j c_j (x_j − μ).
func (f *Fitted) folded(e *learn.Expansion, shares []float64) (head, error) {
	largest := float64(reduce.LargestInByte)
	if f.labels.Values != nil { // an estimate shows every error, where a class only has to win
		largest = math.MaxInt16
	}
	h := linearHead{offsets: slices.Clone(e.Offsets)}
	for k, v := range f.views {
		vectors := stage.Typed[*geom.Vector](v.examples.points)
		window, err := geom.WindowOf(vectors)
		if err != nil {
			return nil, err
		}
		x := window.Rows(vectors)
		mean := linalg.CentreColumns(x)
		shift := make([]float64, x.Cols) // μ − mean
		for i, share := range shares {
			simd.Axpy(share, x.Row(i), shift)
		}
		weights := linalg.Mul(linalg.N(e.Weights), linalg.N(x))
		for class := range weights.Rows {
			simd.Axpy(-linalg.Total(e.Weights.Row(class)), shift, weights.Row(class))
		}
		simd.Scale(2*v.fittedKernel.gamma*f.share(k), weights.Data)
		steps := reduce.Quantise(weights, largest)
		for class, step := range steps {
			h.offsets[class] -= step * (simd.Dot(weights.Row(class), shift) + simd.Dot(weights.Row(class), mean))
		}
		h.views = append(h.views, linearView{window, weights, steps})
	}
	return h, nil
}

func (h linearHead) scores(ctx context.Context, _ *Fitted, points []*batch) ([][]float64, error) {
	return stage.MapEach(ctx, nd.Range(len(points[0].points)), func(i int) ([]float64, error) {
		scores := slices.Clone(h.offsets)
		for k, v := range h.views {
			vector := points[k].points[i].(*geom.Vector)
			if len(vector.Shape()) != len(v.window) {
				return nil, errors.New("the features do not fit the weights")
			}
			x := v.window.Fill(vector).Re
			for class, step := range v.steps {
				scores[class] += step * simd.Dot(v.weights.Row(class), x)
			}
		}
		if nd.FirstNonFinite(scores) >= 0 {
			return nil, errors.New("the features overflow")
		}
		return scores, nil
	})
}

func (h linearHead) save(w *modelfile.Writer) {
	w.Floats("offsets", h.offsets)
	for k, v := range h.views {
		own := w.In(ViewFolder(k))
		own.Ints("window", v.window)
		own.Matrix("weights", v.weights)
		own.Floats("steps", v.steps)
	}
}

func (f *Fitted) loadLinear(r *modelfile.Reader) head {
	classes := f.labels.Classes
	_, err := f.linearised()
	r.Fail(err)
	h := linearHead{offsets: r.Floats("offsets", classes)}
	for k := range f.views {
		own := r.In(ViewFolder(k))
		window := geom.Window(own.Shape("window"))
		weights := own.Matrix("weights", classes, window.Size())
		h.views = append(h.views, linearView{window, weights, own.Floats("steps", classes)})
	}
	return h
}
