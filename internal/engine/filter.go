package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/nd"
)

// The filters that start a front run on the sample together with its margins in the recording, which are then
// cut off. The margins depend on that front alone, so a view gives the same point whatever runs beside it.

// margins count the time samples before and after a sample.
type margins struct{ before, after int }

// widestMargin bounds the memory and the time that a very narrow filter can take.
const widestMargin = 1 << 16

// filters returns the tasks that a front starts with, for as long as they are filters.
func (f front) filters() front {
	end := slices.IndexFunc(f, func(t task) bool { return t.reach == nil })
	if end < 0 {
		return f
	}
	return f[:end]
}

// marginsOf adds up the reach of some filters that follow one another.
func marginsOf(filters front, rate float64) (m margins) {
	add := func(total, more int) int { return total + max(0, min(more, widestMargin-total)) }
	for _, t := range filters {
		before, after := t.reach(rate)
		m = margins{add(m.before, before), add(m.after, after)}
	}
	return m
}

// Reach returns the most time samples that a pipeline reads of a recording before a sample, and after it.
func Reach(spec notation.Spec, rate float64) (before, after int) {
	for _, f := range planOf(spec).fronts() {
		m := marginsOf(f.filters(), rate)
		before, after = max(before, m.before), max(after, m.after)
	}
	return before, after
}

// widened is a sample with its margins, of which lead time samples come before it.
type widened struct {
	nd.Array
	lead int
}

// filter returns the sample as some filters leave it.
func (r frontRun) filter(filters front) (nd.Array, error) {
	if len(filters) == 0 {
		plain := r.sample
		plain.Surroundings = nil // so that no point holds on to a recording
		return plain, nil
	}
	var m margins
	if r.sample.Surroundings != nil {
		m = marginsOf(filters, r.sample.Rate)
	}
	wide, err := r.widen(m)
	if err != nil {
		return nd.Array{}, err
	}
	var point any = wide.Array
	for _, t := range filters {
		if point, err = r.apply(t, m, point); err != nil {
			return nd.Array{}, err
		}
	}
	filtered, length := point.(nd.Array), r.sample.Length()
	switch {
	case wide.Length() == length:
		return filtered, nil
	case filtered.Length() != wide.Length():
		return nd.Array{}, fmt.Errorf("%s: a filter must keep every time sample", filters[len(filters)-1].stage)
	}
	return filtered.Between(wide.lead, wide.lead+length), nil
}

// widen reads the sample with some margins, unless another front has done so.
func (r frontRun) widen(m margins) (widened, error) {
	if wide, isRead := r.widened[m]; isRead {
		return wide, nil
	}
	start := time.Now()
	a, lead, err := r.sample.Widened(r.ctx, m.before, m.after)
	a.Surroundings = nil // so that no point holds on to a recording
	r.widened[m] = widened{a, lead}
	r.observe(task{}, time.Since(start), "")
	return r.widened[m], err
}
