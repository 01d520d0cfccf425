package learn

import (
	"cmp"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// An Expansion scores each class, or estimates a number, as Offset + Σ_j Weights[j] K(x, x_j) over its centres.
type Expansion struct {
	Centres []int      // training points, ascending
	Weights *nd.Matrix // a row for each class, and a column for each centre
	Offsets []float64
	// Ratio divides by Σ_j K(x, x_j). Where that is at most a tenth of Σ_j |K(x, x_j)|, there is no estimate, and the score is NaN.
	Ratio bool
}

// Refs implements Rule.
func (e *Expansion) Refs() []int { return e.Centres }

// Scores implements Rule, on kernel values.
func (e *Expansion) Scores(row []float64) ([]float64, error) {
	if err := checkRow(row, len(e.Centres)); err != nil {
		return nil, err
	}
	total, size := 1.0, 0.0
	if e.Ratio {
		total = 0
		for _, k := range row {
			total, size = total+k, size+math.Abs(k)
		}
		if total <= 0.1*size {
			total = math.NaN()
		}
	}
	scores := slices.Clone(e.Offsets)
	for class := range scores {
		scores[class] += simd.Dot(row, e.Weights.Row(class)) / total
	}
	return scores, nil
}

// Direct is the radar paper's estimator (1.1), which needs no training. A class
// scores the sum of the kernel over its members, and a number is the kernel-weighted mean.
type Direct struct {
	Balanced bool // divide each class's sum by its size, as the paper's code does
}

// Fit needs no kernel values.
func (d Direct) Fit(labels Labels) (*Expansion, error) {
	if err := labels.Check(); err != nil {
		return nil, err
	}
	e := &Expansion{Centres: nd.Range(len(labels.Of)), Weights: labels.targets(), Offsets: make([]float64, labels.Classes), Ratio: labels.Values != nil}
	for class, members := range labels.Members() {
		if d.Balanced && members != nil && !e.Ratio {
			simd.Scale(1/float64(len(members)), e.Weights.Row(class))
		}
	}
	return e, nil
}

// LeaveOneOut returns the mean squared error of estimating each number from the others.
func (d Direct) LeaveOneOut(gram *nd.Matrix, labels Labels) (float64, error) {
	e, err := d.Fit(labels)
	if err = cmp.Or(err, labels.checkTable(gram)); err != nil {
		return 0, err
	}
	total, mean := 0.0, labels.Mean()
	for i, value := range labels.Values {
		row := slices.Clone(gram.Row(i))
		row[i] = 0
		estimate, err := e.Scores(row)
		if err != nil {
			return 0, err
		}
		if math.IsNaN(estimate[0]) {
			estimate[0] = mean
		}
		total += (estimate[0] - value) * (estimate[0] - value)
	}
	return total / float64(gram.Rows), nil
}

// FarthestPoints picks up to m points, each as far as can be from those before it,
// which keeps their separation large. It starts from point 0.
func FarthestPoints(dists *nd.Matrix, m int) (picked []int) {
	if dists.CheckSquare() != nil {
		return nil
	}
	gaps := slices.Repeat([]float64{math.Inf(1)}, dists.Rows)
	for next := 0; len(picked) < m && gaps[next] > 0; next = Best(gaps) {
		picked = append(picked, next)
		for j, d := range dists.Row(next) {
			gaps[j] = min(gaps[j], d)
		}
		gaps[next] = 0
	}
	return picked
}
