// Package learn turns distances into decisions. It has never heard of a
// spectrogram or a manifold: it sees tables of distances or kernel values, so
// every learner works with every geometry.
package learn

import (
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/nd"
)

// Labels gives the class of each training point, from 0 to Classes−1.
// A class may have no points.
type Labels struct {
	Of      []int
	Classes int
	// Values, if set, are numbers to estimate. There is then one class, whose score is the estimate.
	Values []float64
}

// Numbers returns the labels of a regression.
func Numbers(values []float64) Labels { return Labels{make([]int, len(values)), 1, values} }

// Pick returns the labels of some of the points.
func (l Labels) Pick(index []int) Labels {
	some := Labels{Classes: l.Classes}
	for _, i := range index {
		if some.Of = append(some.Of, l.Of[i]); l.Values != nil {
			some.Values = append(some.Values, l.Values[i])
		}
	}
	return some
}

// Join returns these labels and then some more, with the classes of whichever has more.
func (l Labels) Join(more Labels) Labels {
	return Labels{slices.Concat(l.Of, more.Of), max(l.Classes, more.Classes), slices.Concat(l.Values, more.Values)}
}

// Mean returns the mean of the Values.
func (l Labels) Mean() (mean float64) {
	for _, v := range l.Values {
		mean += v / float64(len(l.Values))
	}
	return mean
}

// targets returns a row for each class: 1 at its members, or else the Values.
func (l Labels) targets() *nd.Matrix {
	m := nd.NewMatrix(l.Classes, len(l.Of))
	for i, class := range l.Of {
		m.Set(class, i, 1)
	}
	copy(m.Data, l.Values)
	return m
}

// Check reports labels that are missing or out of range.
func (l Labels) Check() error {
	if len(l.Of) == 0 {
		return errors.New("there are no training samples")
	}
	if l.Values != nil && (len(l.Values) != len(l.Of) || l.Classes != 1 || nd.FirstNonFinite(l.Values) >= 0) {
		return errors.New("a finite number is needed for each sample")
	}
	for i, class := range l.Of {
		if class < 0 || class >= l.Classes {
			return fmt.Errorf("sample %d has class %d, and there are %d classes", i, class, l.Classes)
		}
	}
	return nil
}

// checkTable confirms that a square table has a row for each label.
func (l Labels) checkTable(table *nd.Matrix) error {
	if err := errors.Join(l.Check(), table.CheckSquare()); err != nil {
		return err
	}
	if table.Rows != len(l.Of) {
		return fmt.Errorf("the table has %d rows, and there are %d labels", table.Rows, len(l.Of))
	}
	return nil
}

// Members lists the points of each class.
func (l Labels) Members() [][]int {
	members := make([][]int, l.Classes)
	for i, class := range l.Of {
		members[class] = append(members[class], i)
	}
	return members
}

// A Rule is a fitted learner.
type Rule interface {
	// Refs lists the training points that a decision reads, such as the support vectors.
	Refs() []int
	// Scores gives each class's score, from a point's distance or kernel value to each of Refs.
	Scores(row []float64) ([]float64, error)
}

// Best returns the class with the highest score. A tie goes to the lowest class.
func Best(scores []float64) int {
	best := 0
	for class, score := range scores {
		if score > scores[best] {
			best = class
		}
	}
	return best
}

func checkRow(row []float64, refs int) error {
	if len(row) != refs {
		return fmt.Errorf("%d values were given for %d training points", len(row), refs)
	}
	if i := nd.FirstNonFinite(row); i >= 0 {
		return fmt.Errorf("the value for training point %d is %v", i, row[i])
	}
	return nil
}
