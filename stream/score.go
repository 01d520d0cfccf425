package stream

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/table"
)

// An Interval is a gesture that is known to be in a feed. It need not have a label.
type Interval struct {
	Start, End int64
	Label      string
}

// ReadIntervals reads a table with the columns start and end, in time samples, and perhaps label.
func ReadIntervals(path string) (truth []Interval, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}()
	file, content, err := raw.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	t, err := table.Read(content)
	if err != nil {
		return nil, err
	}
	names, rows, err := t.Under("start")
	if err != nil {
		return nil, err
	}
	start, end, label := slices.Index(names, "start"), slices.Index(names, "end"), slices.Index(names, "label")
	if start < 0 || end < 0 {
		return nil, errors.New("it needs the columns start and end")
	}
	var cells []string
	for _, row := range rows {
		cells = append(cells, row.Cell(start), row.Cell(end))
	}
	parse := t.NumberParser(cells)
	for _, row := range rows {
		from, startErr := parse(row.Cell(start))
		to, endErr := parse(row.Cell(end))
		if err := cmp.Or(startErr, endErr); err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
		if from != math.Trunc(from) || to != math.Trunc(to) || from < 0 || to <= from || to > 1<<53 {
			const format = "line %d: start and end must count whole time samples, not seconds, " +
				"and end must be the greater"
			return nil, fmt.Errorf(format, row.Line)
		}
		in := Interval{Start: int64(from), End: int64(to)}
		if label >= 0 {
			in.Label = norm.NFC.String(row.Cell(label)) // as the model's labels are
		}
		truth = append(truth, in)
	}
	return truth, nil
}

// A Tally compares named gestures with the truth. Those called unknown do not count.
type Tally struct {
	Gestures    int `json:"gestures"` // in truth
	Found       int `json:"found"`
	Right       int `json:"right"` // of those found
	FalseAlarms int `json:"false_alarms"`

	waiting []Interval
	delay   int64
}

// NewTally starts a count.
func NewTally(truth []Interval) *Tally {
	return &Tally{Gestures: len(truth), waiting: slices.Clone(truth)}
}

// Add matches a gesture to an interval that it shares half of the shorter one's length with.
// Each interval is matched once.
func (t *Tally) Add(g Gesture) {
	if g.Unknown {
		return
	}
	at := slices.IndexFunc(t.waiting, func(in Interval) bool {
		return 2*(min(in.End, g.End)-max(in.Start, g.Start)) >= min(in.End-in.Start, g.End-g.Start)
	})
	if at < 0 {
		t.FalseAlarms++
		return
	}
	if in := t.waiting[at]; in.Label == g.Label {
		t.Right++
	}
	due := t.waiting[at].End
	if g.Lasts {
		due = t.waiting[at].Start
	}
	t.Found, t.delay = t.Found+1, t.delay+g.Heard-due
	t.waiting = slices.Delete(t.waiting, at, at+1)
}

// Recall is the share of true gestures that were found.
func (t *Tally) Recall() float64 { return float64(t.Found) / float64(max(1, t.Gestures)) }

// Delay is the mean number of time samples from a true gesture's end, or a state's start, until it was named.
func (t *Tally) Delay() float64 { return float64(t.delay) / float64(max(1, t.Found)) }
