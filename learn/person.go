package learn

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A Person is some samples of one user, as a fitted learner sees them.
//
// The learner errs alike on samples that are alike, so its errors on these say how to mend its scores for the next.
// The errors are taken for a Gaussian process. Where a sample has no label, a guess from the others stands in.
type Person struct {
	Scores     *nd.Matrix // the learner's, with a row for each sample
	Covariance *nd.Matrix // V, of the learner's errors on the samples, with their noise on its diagonal
	Labels     Labels     // of the first samples; the rest have none

	// These serve the samples that have no label.
	Mixture     Mixture
	Trust       float64 // in guesses, from 0 to 1
	Temperature float64 // softmax(scores / Temperature) gives the probabilities of the classes
}

const (
	guessingRounds = 30
	// At most this much of the gap between the person's mean score and the usual one is put down to the person.
	// The rest may come from which classes they happened to use.
	mostOfOffset = 0.9
	// A stranger's class moves the scores about this share of what a training class does.
	shareOfReach = 0.65
	// Guesses are trusted in full from this evenness on.
	evenEnough = 0.7
	// With this many samples, their mean is trusted by half.
	samplesForHalfOffset = 10
)

// Fit returns what to add to the learner's scores for a new sample x of this person:
//
//	Offsets + Σ_j Weights[j] V(x, x_j)        Weights = V⁻¹ (targets − scores − Offsets)
func (p Person) Fit(ctx context.Context) (*Expansion, error) {
	samples, labelled := p.Scores.Rows, len(p.Labels.Of)
	if p.Covariance.Rows != samples || labelled > samples || p.Labels.Classes != p.Scores.Cols {
		return nil, errors.New("the scores, their covariance and the labels do not fit together")
	}
	if labelled < samples && (len(p.Mixture.Trained) != p.Scores.Cols || !(p.Temperature > 0)) {
		return nil, errors.New("samples without labels need a mixture and a temperature")
	}
	precision, err := linalg.Invert(ctx, p.Covariance, 0)
	if err != nil {
		return nil, err
	}
	offsets, trust := p.offsets()
	scores := p.Scores.Clone()
	for i := range samples {
		simd.Axpy(1, offsets, scores.Row(i))
	}
	guesses := scores.Clone()
	for round := 0; round < guessingRounds && labelled < samples; round++ {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		// With H = V⁻¹ and errors R, the others alone would put sample i's error at R_i − (H R)_i / H_ii.
		errs := p.errors(scores, guesses, trust)
		pulls := linalg.Mul(linalg.N(precision), linalg.N(errs))
		for i := labelled; i < samples; i++ {
			for class, old := range guesses.Row(i) {
				fromOthers := scores.At(i, class) + errs.At(i, class) - pulls.At(i, class)/precision.At(i, i)
				guesses.Set(i, class, (old+fromOthers)/2)
			}
		}
	}
	weights := linalg.Mul(linalg.T(p.errors(scores, guesses, trust)), linalg.N(precision))
	return &Expansion{Centres: nd.Range(samples), Weights: weights, Offsets: offsets}, nil
}

// errors returns each sample's target less its scores. The target is its label, or else the probabilities of its guess.
func (p Person) errors(scores, guesses *nd.Matrix, trust float64) *nd.Matrix {
	labelled := len(p.Labels.Of)
	errs := guesses.Clone()
	copy(errs.Data, p.Labels.targets().T().Data)
	for i := labelled; i < errs.Rows; i++ {
		Temper(errs.Row(i), p.Temperature)
	}
	simd.Axpy(-1, scores.Data, errs.Data)
	if labelled < errs.Rows { // guesses would feed on a leaning that they all share
		guessed := errs.RowRange(labelled, errs.Rows)
		linalg.CentreColumns(guessed)
		simd.Scale(trust, guessed.Data)
	}
	return errs
}

// offsets moves the mean score of the n unlabelled samples towards the usual one. What no choice of classes could
// explain of the gap is the person's own. The rest is put down to them as far as their samples are even:
//
//	(beyond + mostOfOffset · evenness · (gap − beyond)) · n / (n + samplesForHalfOffset)
//
// It also says how far to trust guesses. Those for samples of one class could only split it, or draw others to it.
func (p Person) offsets() (offsets []float64, trust float64) {
	offsets = make([]float64, p.Scores.Cols)
	if len(p.Labels.Of) == p.Scores.Rows {
		return offsets, 0
	}
	scores := p.Scores.RowRange(len(p.Labels.Of), p.Scores.Rows).Clone()
	gap := p.Mixture.gapFrom(linalg.CentreColumns(scores.Clone()))
	beyond := 0.0
	if size := linalg.Norm(gap); size > shareOfReach*p.Mixture.Reach {
		beyond = 1 - shareOfReach*p.Mixture.Reach/size
	}
	for row := range slices.Chunk(scores.Data, scores.Cols) {
		simd.Axpy(beyond, gap, row)
	}
	n, even := float64(scores.Rows), p.evenness(scores)
	simd.Axpy((beyond+mostOfOffset*even*(1-beyond))*n/(n+samplesForHalfOffset), gap, offsets)
	return offsets, p.Trust * math.Pow(min(1, even/evenEnough), 2)
}

// evenness is 0 if the samples are all taken for one class, and 1 if they are spread evenly.
// Both the answers and the probabilities have a say: unsure probabilities look even, and so do a few stray answers.
func (p Person) evenness(scores *nd.Matrix) float64 {
	probabilities, answers := scores.Clone(), make([]float64, scores.Cols)
	for row := range slices.Chunk(probabilities.Data, scores.Cols) {
		answers[Best(row)] += 1 / float64(scores.Rows)
		Temper(row, p.Temperature)
	}
	most := math.Log(float64(max(2, scores.Cols)))
	return stat.Entropy(answers) / most * stat.Entropy(linalg.CentreColumns(probabilities)) / most
}

// Temper replaces scores by the probabilities softmax(scores / temperature).
func Temper(scores []float64, temperature float64) {
	simd.Scale(1/temperature, scores)
	Softmax(scores)
}
