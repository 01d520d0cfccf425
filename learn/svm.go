package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// SVM is a support vector machine, one class against one. The kernel may be indefinite.
type SVM struct {
	C         float64 // the price of crossing the margin
	Tolerance float64 // on the KKT gap; 0 means 1e-3
	MaxSteps  int     // for each pair of classes, after which the fit fails; 0 means 2e6
	Balanced  bool    // multiply the price for each class by Labels.Weights
}

// A Machine is a fitted SVM. A class's score is the share of its contests that it wins.
type Machine struct {
	Classes  int
	Support  []int // the training points that are support vectors, ascending
	Contests []Contest
}

// A Contest decides between two classes: for First if Σ Weights[s] K(x, Support[Slots[s]]) + Bias > 0.
type Contest struct {
	First, Second int
	Slots         []int
	Weights       []float64
	Bias          float64
	Steps         int // that the solver took
}

// Fit trains on the kernel values among the training points.
func (s SVM) Fit(ctx context.Context, gram *nd.Matrix, labels Labels) (*Machine, error) {
	if err := labels.checkTable(gram); err != nil {
		return nil, err
	}
	if !(s.C > 0) || math.IsInf(s.C, 1) {
		return nil, fmt.Errorf("c must be positive and finite, not %g", s.C)
	}
	m, members := &Machine{Classes: labels.Classes}, labels.Members()
	for first := range members {
		for second := first + 1; second < len(members); second++ {
			if members[first] != nil && members[second] != nil {
				m.Contests = append(m.Contests, Contest{First: first, Second: second})
			}
		}
	}
	if m.Contests == nil { // one class alone always wins
		m.Contests = []Contest{{First: labels.Of[0], Second: labels.Of[0]}}
		return m, nil
	}
	prices := labels.Weights(s.Balanced)
	simd.Scale(s.C, prices)
	err := par.Do(ctx, len(m.Contests), func(i int) (err error) {
		c := &m.Contests[i]
		solver := newSMO(gram, members[c.First], members[c.Second], prices[c.First], prices[c.Second])
		defer solver.release()
		if c.Steps, err = solver.solve(ctx, cmp.Or(s.Tolerance, 1e-3), cmp.Or(s.MaxSteps, 2e6)); err != nil {
			return err
		}
		c.Bias = solver.bias()
		for t, beta := range solver.beta {
			if beta != 0 {
				c.Slots, c.Weights = append(c.Slots, solver.points[t]), append(c.Weights, beta)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, c := range m.Contests {
		m.Support = append(m.Support, c.Slots...)
	}
	slices.Sort(m.Support)
	m.Support = slices.Compact(m.Support)
	for _, c := range m.Contests {
		for s, point := range c.Slots {
			c.Slots[s], _ = slices.BinarySearch(m.Support, point)
		}
	}
	return m, nil
}

// Check reports a Machine, built by hand or read from a file, whose parts do not fit together.
func (m *Machine) Check() error {
	for _, c := range m.Contests {
		if min(c.First, c.Second) < 0 || max(c.First, c.Second) >= m.Classes || len(c.Slots) != len(c.Weights) ||
			slices.ContainsFunc(c.Slots, func(s int) bool { return s < 0 || s >= len(m.Support) }) {
			return errors.New("a contest does not match the classes and support vectors")
		}
	}
	return nil
}

// Refs implements Rule.
func (m *Machine) Refs() []int { return m.Support }

// Margin is the contest's decision value, from the kernel value to each support vector of its Machine.
func (c Contest) Margin(row []float64) float64 {
	margin := c.Bias
	for s, slot := range c.Slots {
		margin += c.Weights[s] * row[slot]
	}
	return margin
}

// Scores implements Rule, on kernel values.
func (m *Machine) Scores(row []float64) ([]float64, error) {
	if err := checkRow(row, len(m.Support)); err != nil {
		return nil, err
	}
	wins, played := make([]float64, m.Classes), make([]float64, m.Classes)
	for _, c := range m.Contests {
		played[c.First]++
		if c.Second != c.First {
			played[c.Second]++
		}
		if c.Margin(row) > 0 {
			wins[c.First]++
		} else {
			wins[c.Second]++
		}
	}
	for class := range wins {
		wins[class] /= max(played[class], 1)
	}
	return wins, nil
}
