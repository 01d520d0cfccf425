package learn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/optim"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Logistic is multinomial logistic regression. It minimises the summed
// cross-entropy + |W|²/(2C), with a free intercept and no standardising.
type Logistic struct {
	C        float64
	Balanced bool // weigh each sample's cross-entropy by Labels.Weights
}

// A Linear gives the probabilities softmax(Weights x + Bias).
type Linear struct {
	Weights *nd.Matrix // a row for each class
	Bias    []float64
}

// Absent is the logit of a class that had no training samples.
const Absent = -1e300

// Fit trains on a row of features for each sample.
func (l Logistic) Fit(ctx context.Context, features *nd.Matrix, labels Labels) (*Linear, error) {
	if err := errors.Join(features.Check(), labels.Check()); err != nil {
		return nil, err
	}
	if features.Rows != len(labels.Of) || !(l.C > 0) {
		return nil, fmt.Errorf("there are %d rows and %d labels, and c is %g", features.Rows, len(labels.Of), l.C)
	}
	// Centred features of unit length pose the same problem, better conditioned.
	x := features.Clone()
	mean := linalg.CentreColumns(x)
	scale := max(linalg.Norm(x.Data)/math.Sqrt(float64(x.Rows)), 1/math.Sqrt(l.C*float64(x.Rows)))
	simd.Scale(1/scale, x.Data)
	penalty, size := 1/(l.C*scale*scale), labels.Classes*x.Cols
	weights := func(w []float64) *nd.Matrix { return &nd.Matrix{Rows: labels.Classes, Cols: x.Cols, Data: w[:size]} }

	start := make([]float64, size+labels.Classes)
	offsets := make([]float64, labels.Classes)
	for class, members := range labels.Members() {
		if members == nil {
			offsets[class] = Absent
		}
	}
	counted := labels.Weights(l.Balanced)
	w, converged, err := optim.LBFGS(ctx, func(w, grad []float64) float64 {
		loss, errs := penalty*simd.Dot(w[:size], w[:size])/2, linalg.Mul(linalg.N(x), linalg.T(weights(w)))
		clear(grad)
		for i, class := range labels.Of {
			row := errs.Row(i)
			simd.Axpy(1, w[size:], row)
			simd.Axpy(1, offsets, row)
			right := row[class]
			loss += counted[class] * (Softmax(row) - right)
			row[class]--
			simd.Scale(counted[class], row)
			simd.Axpy(1, row, grad[size:])
		}
		simd.Axpy(penalty, w[:size], grad)
		linalg.Sum{A: linalg.T(errs), B: linalg.N(x)}.Add(weights(grad))
		return loss
	}, start, 1e-6, 10000)
	if err != nil {
		return nil, err
	}
	if !converged {
		return nil, errors.New("it did not converge; try a smaller c")
	}
	m := &Linear{weights(w), w[size:]}
	simd.Scale(1/scale, m.Weights.Data)
	for class := range m.Bias {
		m.Bias[class] += offsets[class] - simd.Dot(mean, m.Weights.Row(class))
	}
	return m, nil
}

// Scores returns each class's probability.
func (m *Linear) Scores(features []float64) ([]float64, error) {
	if len(features) != m.Weights.Cols {
		return nil, fmt.Errorf("there are %d features, and %d were fitted", len(features), m.Weights.Cols)
	}
	scores := slices.Clone(m.Bias)
	for class := range scores {
		scores[class] += simd.Dot(features, m.Weights.Row(class))
	}
	if math.IsNaN(Softmax(scores)) {
		return nil, errors.New("the features overflow")
	}
	return scores, nil
}

// Softmax replaces x, which must not be empty, by exp(x) / Σ exp(x), and returns log Σ exp(x).
func Softmax(x []float64) (logSum float64) {
	top, sum := slices.Max(x), 0.0
	for i, v := range x {
		x[i] = math.Exp(v - top)
		sum += x[i]
	}
	simd.Scale(1/sum, x)
	return top + math.Log(sum)
}
