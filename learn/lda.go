package learn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// LDA is linear discriminant analysis. The classes are Gaussians with means μ_k and priors π_k, which share
//
//	Σ = Σ_k π_k ((1 − s_k) S_k + s_k diag S_k)
//
// where S_k is a class's covariance. The logit of a class is x' Σ⁻¹ μ_k − μ_k' Σ⁻¹ μ_k / 2 + log π_k.
type LDA struct {
	Shrinkage float64 // s, from 0 to 1, or AutoShrinkage
	Balanced  bool    // weigh the priors by Labels.Weights, which makes them equal
}

// AutoShrinkage finds each class's shrinkage by Ledoit and Wolf's rule, as scikit-learn's shrinkage="auto" does.
const AutoShrinkage = -1

// leastVariance is added to Σ's diagonal, as a share of each feature's variance, as features may be dependent.
const leastVariance = 1e-9

// Fit trains on a row of features for each sample. There may be more features than samples.
func (l LDA) Fit(ctx context.Context, features *nd.Matrix, labels Labels) (*Linear, error) {
	if err := errors.Join(features.Check(), labels.Check()); err != nil {
		return nil, err
	}
	if features.Rows != len(labels.Of) || !(l.Shrinkage == AutoShrinkage || l.Shrinkage >= 0 && l.Shrinkage <= 1) {
		const format = "there are %d rows and %d labels, and the shrinkage is %g"
		return nil, fmt.Errorf(format, features.Rows, len(labels.Of), l.Shrinkage)
	}
	x := features.Clone()
	centre := linalg.CentreColumns(x)
	gains := unitGains(x, centre)
	scaleColumns(x, gains)

	priors := labels.Weights(l.Balanced)
	means := nd.NewMatrix(labels.Classes, x.Cols)
	pooled := pooledCovariance{
		diagonal: slices.Repeat([]float64{leastVariance}, x.Cols),
		factor:   &nd.Matrix{Cols: x.Cols},
	}
	for class, members := range labels.Members() {
		priors[class] *= float64(len(members)) / float64(x.Rows)
		if len(members) == 0 {
			continue
		}
		spread := x.Pick(members, nd.Range(x.Cols))
		copy(means.Row(class), linalg.CentreColumns(spread))
		pooled.add(spread, priors[class], l.shrinkageOf(spread, means.Row(class)))
	}
	weights, err := pooled.solve(ctx, means)
	if err != nil {
		return nil, err
	}
	bias := make([]float64, labels.Classes)
	for class, prior := range priors {
		bias[class] = max(Absent, math.Log(prior)) - simd.Dot(weights.Row(class), means.Row(class))/2
	}
	scaleColumns(weights, gains) // back to the features' own units
	for class := range bias {
		bias[class] -= simd.Dot(weights.Row(class), centre)
	}
	return &Linear{Weights: weights, Bias: bias}, nil
}

// unitGains returns 1 over the deviation of each centred column, or 0 where that is only the rounding of its mean.
func unitGains(centred *nd.Matrix, means []float64) []float64 {
	const roundingShare = 1e-12
	gains := variancesOf(centred)
	for j, variance := range gains {
		gains[j] = 0
		if deviation := math.Sqrt(variance); deviation > roundingShare*math.Abs(means[j]) {
			gains[j] = 1 / deviation
		}
	}
	return gains
}

func variancesOf(centred *nd.Matrix) []float64 {
	variances := make([]float64, centred.Cols)
	for row := range slices.Chunk(centred.Data, centred.Cols) {
		for j, v := range row {
			variances[j] += v * v
		}
	}
	simd.Scale(1/float64(centred.Rows), variances)
	return variances
}

func scaleColumns(m *nd.Matrix, gains []float64) {
	for row := range slices.Chunk(m.Data, m.Cols) {
		for j, gain := range gains {
			row[j] *= gain
		}
	}
}

// shrinkageOf takes the samples of one class, less their mean.
func (l LDA) shrinkageOf(spread *nd.Matrix, mean []float64) float64 {
	if l.Shrinkage != AutoShrinkage {
		return l.Shrinkage
	}
	if spread.Rows <= 2 { // the rule sees no error in the correlations of two samples, which are all ±1
		return 1
	}
	unit := spread.Clone()
	scaleColumns(unit, unitGains(spread, mean))
	simd.Scale(1/math.Sqrt(float64(unit.Rows)), unit.Data)
	live := math.Round(simd.Dot(unit.Data, unit.Data))
	gram := smallerGram(unit)
	return linalg.LedoitWolf(unit.T(), simd.Dot(gram.Data, gram.Data), live)
}

// smallerGram returns U'U, or U U' if that is smaller. They have the same norm.
func smallerGram(u *nd.Matrix) *nd.Matrix {
	if u.Cols <= u.Rows {
		return linalg.MulSymmetric(linalg.T(u), linalg.N(u))
	}
	return linalg.MulSymmetric(linalg.N(u), linalg.T(u))
}

// A pooledCovariance is D + U'U, for a diagonal D and a factor U with a row for each sample.
type pooledCovariance struct {
	diagonal []float64
	factor   *nd.Matrix
}

// add adds one class's part. It takes the class's samples less their mean, and overwrites them.
func (p *pooledCovariance) add(spread *nd.Matrix, prior, shrinkage float64) {
	simd.Axpy(prior*shrinkage, variancesOf(spread), p.diagonal)
	simd.Scale(math.Sqrt(prior*(1-shrinkage)/float64(spread.Rows)), spread.Data)
	p.factor.Rows += spread.Rows
	p.factor.Data = append(p.factor.Data, spread.Data...)
}

// solve returns Σ⁻¹ μ for each row μ, and overwrites the factor. With V = U D^-1/2,
//
//	Σ⁻¹ = D^-1/2 (I + V'V)⁻¹ D^-1/2,   and for many features   (I + V'V)⁻¹ = I − V'(I + V V')⁻¹ V
func (p *pooledCovariance) solve(ctx context.Context, means *nd.Matrix) (*nd.Matrix, error) {
	roots := make([]float64, len(p.diagonal))
	for j, d := range p.diagonal {
		roots[j] = 1 / math.Sqrt(d)
	}
	v, solved := p.factor, means.Clone()
	scaleColumns(v, roots)
	scaleColumns(solved, roots)
	if v.Cols <= v.Rows {
		var err error
		if solved, err = linalg.Solve(ctx, smallerGram(v), 1, solved); err != nil {
			return nil, err
		}
	} else {
		bySample, err := linalg.Solve(ctx, smallerGram(v), 1, linalg.Mul(linalg.N(solved), linalg.T(v)))
		if err != nil {
			return nil, err
		}
		simd.Axpy(-1, linalg.Mul(linalg.N(bySample), linalg.N(v)).Data, solved.Data)
	}
	scaleColumns(solved, roots)
	return solved, nil
}
