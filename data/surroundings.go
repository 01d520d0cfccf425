package data

import (
	"context"
	"slices"

	"github.com/subtend/subtend/nd"
)

// surround returns loaders whose samples can be read again with more of their recording, for a filter to see.
// read must give a loader for any span. outer are the Surroundings of the recording itself, if it is an epoch.
func (c *cutter) surround(read func(span) Loader, marks timeline, outer nd.Surroundings) func(span) Loader {
	edges := slices.Concat([]int{0}, c.breaks(marks), []int{marks.length})
	return func(s span) Loader {
		next, _ := slices.BinarySearch(edges, s.lo+1)
		first, end := edges[next-1], edges[next]
		surroundings := within(read, s.lo, s.hi, first, end)
		switch {
		case outer != nil:
			surroundings = withinEpoch(outer, s.lo, s.hi, marks.length)
		case s.hi > end, s.lo == first && s.hi == end: // it spans a break, or has nothing on either side
			return read(s)
		}
		c.surrounded.Store(true)
		load := read(s)
		return func(ctx context.Context) (nd.Array, error) {
			a, err := load(ctx)
			a.Surroundings = surroundings
			return a, err
		}
	}
}

// within returns the Surroundings of time samples lo to hi−1, in a run from first to end−1 that has no break.
func within(read func(span) Loader, lo, hi, first, end int) nd.Surroundings {
	return func(ctx context.Context, before, after int) (nd.Array, int, error) {
		before, after = min(before, lo-first), min(after, end-hi)
		wide, err := read(span{lo: lo - before, hi: hi + after})(ctx)
		return wide, before, err
	}
}

// withinEpoch returns the Surroundings of time samples lo to hi−1 of an epoch. They reach past its ends.
func withinEpoch(epoch nd.Surroundings, lo, hi, length int) nd.Surroundings {
	return func(ctx context.Context, before, after int) (nd.Array, int, error) {
		wide, lead, err := epoch(ctx, max(0, before-lo), max(0, after-(length-hi)))
		if err != nil {
			return wide, 0, err
		}
		before, after = min(before, lead+lo), min(after, wide.Length()-lead-hi)
		return wide.Between(lead+lo-before, lead+hi+after), before, nil
	}
}

// breaks returns, in order, the time samples that do not follow on from the one before: those after a gap, and
// those that start another person's rows or another take. A change of label is no break, as a feed has no labels.
func (c *cutter) breaks(t timeline) []int {
	breaks := slices.Clone(t.gaps)
	for i := 1; i < len(t.stretches); i++ {
		if c.opts.settled().Takes || !differOnlyIn(c.label, t.stretches[i-1].columns, t.stretches[i].columns) {
			breaks = append(breaks, t.stretches[i].lo)
		}
	}
	slices.Sort(breaks)
	return breaks
}

// differOnlyIn reports whether two stretches differ in one column, and in no other.
func differOnlyIn(column string, a, b map[string]string) bool {
	for name, value := range a {
		if name != column && b[name] != value {
			return false
		}
	}
	return a[column] != b[column]
}
