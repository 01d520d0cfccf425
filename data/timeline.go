package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

// A timeline is what a file says of its recording besides the values. Places count time samples.
type timeline struct {
	length    int
	rate      float64 // as the file or its manifest states it, or 0
	gaps      []int   // the time samples that follow a break in the recording
	stretches []span  // with one label, person and take each; nil if the file marks none
	events    []event
}

// A span is time samples lo to hi−1, and what is known of them.
type span struct {
	lo, hi  int
	columns map[string]string
	place   string // for its sample's name; "" means lo
	// joined says that it overlaps the span before it, and so must stay on the same side of a split.
	joined bool
}

// An event is a marked moment. A user may ask for it by its name or by its alias.
type event struct {
	at          float64
	name, alias string
	lasts       float64 // 0 if it has no duration
}

// A track gives a column's value at each time sample.
type track struct {
	name    string
	changes []int
	at      func(row int) string
}

func textTrack(name string, texts []string) track {
	t := track{name: name, at: func(row int) string { return texts[row] }}
	for row := 1; row < len(texts); row++ {
		if texts[row] != texts[row-1] {
			t.changes = append(t.changes, row)
		}
	}
	return t
}

func numberTrack(name string, values []float64) track {
	t := track{name: name}
	t.at = func(row int) string {
		if math.IsNaN(values[row]) {
			return ""
		}
		return strconv.FormatFloat(values[row], 'f', -1, 64)
	}
	for row := 1; row < len(values); row++ {
		bothMissing := math.IsNaN(values[row]) && math.IsNaN(values[row-1])
		if values[row] != values[row-1] && !bothMissing {
			t.changes = append(t.changes, row)
		}
	}
	return t
}

// stretchesOf parts a recording wherever a track changes, and at the other breaks.
// Stretches with the same values share their columns.
func stretchesOf(length int, tracks []track, breaks []int) ([]span, error) {
	edges := append([]int{0, length}, breaks...)
	for _, t := range tracks {
		edges = append(edges, t.changes...)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	if len(edges)-1 > MaxSamples {
		const format = "its labels, groups or markers change %d times, which is past the limit of %d samples; " +
			"check that --label names a column of labels, or split the file"
		return nil, fmt.Errorf(format, len(edges)-2, MaxSamples)
	}
	stretches := make([]span, len(edges)-1)
	shared := map[string]map[string]string{}
	values := make([]string, len(tracks))
	for i := range stretches {
		for k, t := range tracks {
			values[k] = t.at(edges[i])
		}
		key := strings.Join(values, "\n")
		if shared[key] == nil {
			shared[key] = map[string]string{}
			for k, t := range tracks {
				shared[key][t.name] = values[k]
			}
		}
		stretches[i] = span{lo: edges[i], hi: edges[i+1], columns: shared[key]}
	}
	return stretches, nil
}

// scaledTo returns the timeline of the same recording at another rate, at which it has the given length.
func (t timeline) scaledTo(length int) timeline {
	if t.length == length || t.length == 0 {
		t.length = length
		return t
	}
	ratio := float64(length) / float64(t.length)
	place := func(at int) int { return min(length, int(math.Round(ratio*float64(at)))) }
	scaled := timeline{length: length, rate: t.rate}
	for _, gap := range t.gaps {
		scaled.gaps = append(scaled.gaps, place(gap))
	}
	for _, s := range t.stretches {
		s.lo, s.hi = place(s.lo), place(s.hi)
		scaled.stretches = append(scaled.stretches, s)
	}
	for _, e := range t.events {
		e.at *= ratio
		e.lasts *= ratio
		scaled.events = append(scaled.events, e)
	}
	return scaled
}

// unbroken parts a span at the gaps inside it.
func (t timeline) unbroken(s span) (parts []span) {
	next, _ := slices.BinarySearch(t.gaps, s.lo+1)
	for ; next < len(t.gaps) && t.gaps[next] < s.hi; next++ {
		parts = append(parts, span{lo: s.lo, hi: t.gaps[next]})
		s.lo = t.gaps[next]
	}
	return append(parts, span{lo: s.lo, hi: s.hi})
}

var errNoLabelTrack = errors.New("it has no such column or variable")

// takeLabelTrack finds a label for each time sample of a matrix: in a variable beside it, or in
// one of its channels, which is then taken out of it.
func takeLabelTrack(a nd.Array, root *tree.Node, opts Options) (nd.Array, []span, error) {
	name := opts.labelAsGiven()
	if node := findVariable(root, name); node != nil {
		labels, err := nodeLabels(node)
		if err != nil {
			return a, nil, fmt.Errorf("its variable %s: %w", name, err)
		}
		time := slices.Index(a.Shape, len(labels))
		if time < 0 {
			return a, nil, fmt.Errorf("it is %s, and its variable %s has %d labels", a, name, len(labels))
		}
		stretches, err := stretchesOf(len(labels), []track{textTrack(opts.labelName(), labels)}, nil)
		return withTime(a, time), stretches, err
	}
	if len(a.Shape) != 2 || a.CheckShape() != nil {
		return a, nil, fmt.Errorf("%w as %q", errNoLabelTrack, name)
	}
	a = withTime(a, slices.Index(a.Shape, slices.Max(a.Shape)))
	axis := channelAxis(a)
	places, err := findByNameOrNumber(channelNames(a, axis), []string{name})
	if err != nil || a.Shape[axis] == 1 {
		return a, nil, fmt.Errorf("%w as %q", errNoLabelTrack, name)
	}
	t := numberTrack(opts.labelName(), a.Along(axis, places).Re)
	others := slices.Delete(nd.Range(a.Shape[axis]), places[0], places[0]+1)
	stretches, err := stretchesOf(a.Length(), []track{t}, nil)
	return a.Along(axis, others), stretches, err
}

func compareEvents(a, b event) int { return cmp.Compare(a.at, b.at) }
