package pipe

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/subtend/subtend/nd"
)

// This file lets a report show what a pipeline does.

// Prepared returns a recording as the first view's preparing stages leave it.
func (s Spec) Prepared(a nd.Array) (nd.Array, error) {
	if err := a.Check(); err != nil || len(s.views) == 0 {
		return a, err
	}
	v := s.views[0].before(func(s step) bool { return s.out != arrays })
	points, err := runFronts(a, []view{v}, func(string, time.Time, string) {})
	if err != nil {
		return a, err
	}
	return points[0].(nd.Array), nil
}

// A Setting is a number that was typed as an option.
type Setting struct {
	Option string
	Value  float64
	// Rest is the pipeline with that value left out. It is the same along a sweep of the option.
	Rest string
}

// Settings lists the pipeline's typed numbers.
func (s Spec) Settings() (all []Setting) {
	steps := slices.Concat(s.views...)
	if s.learner != nil {
		steps = append(steps, *s.learner)
	}
	for _, st := range steps {
		for _, o := range st.options {
			if value, typed := st.given[o.Name]; typed && !st.implied && !slices.Contains(o.Words, value) {
				rest := maps.Clone(st.given)
				delete(rest, o.Name)
				setting := Setting{o.Name, st.args.float(o.Name), strings.Replace(s.Short(), st.short(), st.text(rest), 1)}
				if !slices.Contains(all, setting) {
					all = append(all, setting)
				}
			}
		}
	}
	return all
}

// Distances fits a pipeline, up to its learner, and returns its distances among the training samples.
// Those of a sum of kernels are sqrt(2 − 2K).
func (c *Cache) Distances(ctx context.Context, spec Spec, train Training) (*nd.Matrix, error) {
	f, err := c.Fold(train, nil)
	if err != nil {
		return nil, err
	}
	if !spec.Learns() {
		return nil, errNoLearner
	}
	if len(spec.views) == 1 {
		return f.measure(ctx, spec, trainSide)(0)
	}
	table, err := f.fittedTable(ctx, spec)
	if err != nil {
		return nil, err
	}
	for i, k := range table.Data {
		table.Data[i] = math.Sqrt(max(0, 2-2*k))
	}
	return table, nil
}
