package data

import (
	"regexp"
	"sort"
)

// flawEvent matches the events that mark a flaw in a recording, and not a trial. badEvent matches
// those of them that spoil the epochs which they touch. BrainVision files hold MNE's annotations as comments.
var (
	flawEvent = regexp.MustCompile(`(?i)^(comment/)?(bad|edge|boundary|new segment)($|[^a-z])`)
	badEvent  = regexp.MustCompile(`(?i)^(comment/)?bad($|[^a-z])`)
)

// labelOf returns the class that the user has named for an event, if any.
func (c cutting) labelOf(e event) (label string, isNamed bool) {
	label, isNamed = c.events[e.name]
	if !isNamed && e.alias != "" {
		label, isNamed = c.events[e.alias]
	}
	return label, isNamed
}

// badSpans are where a recording is marked as bad. They are in order, and apart.
type badSpans []struct{ from, to float64 }

// badSpansOf takes events in order. One that the user has named as a class marks nothing.
func (c cutting) badSpansOf(events []event) (spans badSpans) {
	for _, e := range events {
		if _, isNamed := c.labelOf(e); isNamed || !badEvent.MatchString(e.name) {
			continue
		}
		if last := len(spans) - 1; last >= 0 && e.at <= spans[last].to {
			spans[last].to = max(spans[last].to, e.at+e.lasts)
			continue
		}
		spans = append(spans, badSpans{{e.at, e.at + e.lasts}}...)
	}
	return spans
}

// touch reports whether any of them ends after lo and starts before hi, by more than the rounding of a time.
func (spans badSpans) touch(lo, hi float64) bool {
	const rounding = 1e-3 // of a time sample
	next := sort.Search(len(spans), func(k int) bool { return spans[k].to > lo+rounding })
	return next < len(spans) && spans[next].from < hi-rounding
}
