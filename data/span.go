package data

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Span is a stretch of time, in seconds or else in time samples.
type Span struct {
	Length  float64 `json:"length"`
	Seconds bool    `json:"seconds,omitempty"`
}

// longestSpan keeps a count of time samples within an int, on any machine.
const longestSpan = 1e9

// ParseSpan reads "2.5s" or "512".
func ParseSpan(text string) (Span, error) {
	s, err := parseMoment(text)
	if err != nil || s.Length == 0 {
		return s, errors.New("a span is a number of time samples, or of seconds as in 2.5s")
	}
	return s, nil
}

// parseMoment reads a time since the start of a recording, which may be 0.
func parseMoment(text string) (s Span, err error) {
	number, inSeconds := strings.CutSuffix(strings.TrimSpace(text), "s")
	if inSeconds {
		number = strings.Replace(strings.TrimSpace(number), ",", ".", 1)
	}
	s.Seconds = inSeconds
	s.Length, err = strconv.ParseFloat(number, 64)
	if err != nil || s.check() != nil {
		return s, fmt.Errorf("%.40q is not a whole number of time samples, or seconds as in 1.5s", text)
	}
	return s, nil
}

// check reports a span that ParseSpan would not give. The zero Span, which means none, passes.
func (s Span) check() error {
	isWhole := s.Length == math.Trunc(s.Length)
	if !(s.Length >= 0 && s.Length < longestSpan) || !s.Seconds && !isWhole {
		return fmt.Errorf("%g is not a whole number of time samples, or a number of seconds, from 0 up", s.Length)
	}
	return nil
}

// checkCutting reports a window, a hop or an epoch that no recording could be cut by.
func checkCutting(window, hop Span, epoch [2]float64) error {
	if err := window.check(); err != nil {
		return fmt.Errorf("the window: %w", err)
	}
	if err := hop.check(); err != nil {
		return fmt.Errorf("the hop: %w", err)
	}
	isOrdered := -longestSpan < epoch[0] && epoch[0] < epoch[1] && epoch[1] < longestSpan
	if epoch != [2]float64{} && !isOrdered {
		return errNoEpoch
	}
	return nil
}

var errNoEpoch = errors.New("events need an epoch that ends after it starts, as in 0.5:3.5")

// Samples returns the span's length at a sample rate.
func (s Span) Samples(rate float64) (int, error) {
	switch {
	case !s.Seconds || s.Length == 0:
		return int(s.Length), nil
	case rate == 0:
		return 0, errors.New("it has no sample rate, so give one with --rate, or give spans in time samples")
	}
	return int(max(1, min(math.Round(s.Length*rate), math.MaxInt32))), nil
}

// bounds are the start and the end that a manifest gives. An end of 0 is that of the recording.
type bounds struct{ start, end Span }

// resampled returns the bounds of the same stretch, once its recording has gone from one rate to another.
func (b bounds) resampled(from, to float64) bounds {
	for _, bound := range []*Span{&b.start, &b.end} {
		if !bound.Seconds && bound.Length > 0 {
			bound.Length = max(1, math.Round(bound.Length*to/from))
		}
	}
	return b
}

// within returns the span that the bounds mark in a recording.
func (b bounds) within(length int, rate float64) (span, error) {
	lo, err := b.start.Samples(rate)
	if err != nil {
		return span{}, err
	}
	hi, err := b.end.Samples(rate)
	if err != nil {
		return span{}, err
	}
	hi = cmp.Or(hi, length)
	if lo >= hi || hi > length {
		const format = "its start and end, %d to %d, lie outside its %d time samples; " +
			"rename those columns of the manifest if the file is cut already"
		return span{}, fmt.Errorf(format, lo, hi, length)
	}
	return span{lo: lo, hi: hi}, nil
}

// A cutting says how recordings become samples.
type cutting struct {
	epoch       [2]float64
	events      map[string]string
	window, hop Span
	// inherited is set if it comes from a model. A recording that cannot be cut so is then a sample already.
	inherited bool
	label     string // the column that rows give their labels in, if they do
}

// cutting returns what the user asked for, or else what was done to a model's training files.
func (o Options) cutting() (cutting, error) {
	c := cutting{epoch: o.Epoch, events: o.Events, window: o.Window, hop: o.Hop}
	if trained := o.trained(); !c.cutsEpochs() && c.window.Length == 0 && o.Reading != nil {
		c = cutting{trained.Epoch, trained.Events, trained.Window, o.Hop, true, ""}
		if o.Events != nil {
			c.events, c.inherited = o.Events, false
		}
	}
	if trained := o.trained(); c.window == trained.Window {
		c.hop = cmp.Or(c.hop, trained.Hop)
	}
	if o.settled().LabelledRows {
		c.label = o.labelName()
	}
	if c.hop.Length == 0 { // 0 seconds is no hop either
		c.hop = Span{}
	}
	if c.events != nil && !c.cutsEpochs() {
		return c, errNoEpoch
	}
	return c, checkCutting(c.window, c.hop, c.epoch)
}

func (c cutting) cutsEpochs() bool { return c.epoch != [2]float64{} }

func (o Options) cutsEpochs() bool {
	how, _ := o.cutting() // its fault is reported when the set is cut
	return how.cutsEpochs()
}

// A tally counts what the cutting of recordings met.
type tally struct {
	events      map[string]bool
	flaws       int // events
	spoilt      int // epochs
	overhanging int // epochs
	short       int // stretches
	unlabelled  int // stretches
	gaps        int
}

func (t *tally) add(other tally) {
	if t.events == nil {
		t.events = map[string]bool{}
	}
	maps.Copy(t.events, other.events)
	t.flaws += other.flaws
	t.spoilt += other.spoilt
	t.overhanging += other.overhanging
	t.short += other.short
	t.unlabelled += other.unlabelled
	t.gaps += other.gaps
}

// stretches returns the parts of whole that have one label, person and take each.
func (c cutting) stretches(whole span, marks timeline, met *tally) (parts []span) {
	if marks.stretches == nil {
		return []span{whole}
	}
	first, end := marks.stretchAt(float64(whole.lo)), marks.stretchAt(float64(whole.hi))
	for _, s := range marks.stretches[first:min(end+1, len(marks.stretches))] {
		s.lo, s.hi = max(s.lo, whole.lo), min(s.hi, whole.hi)
		label, isLabelled := s.columns[c.label]
		switch {
		case s.lo >= s.hi:
		case isLabelled && label == "" && !c.inherited && len(marks.stretches) > 1:
			met.unlabelled++
		default:
			parts = append(parts, s)
		}
	}
	return parts
}

// epochs returns a span for each wanted event within whole. hasLabel says that the recording has a label already.
func (c cutting) epochs(whole span, marks timeline, rate float64, hasLabel bool, met *tally) (epochs []span) {
	met.add(tally{})
	end, bad := 0, c.badSpansOf(marks.events)
	for _, e := range marks.events {
		met.events[e.name] = true
		met.events[cmp.Or(e.alias, e.name)] = true
		label, wanted := c.labelOf(e)
		isElsewhere := whole.hi-whole.lo < marks.length && (e.at < float64(whole.lo) || e.at >= float64(whole.hi))
		if c.events != nil && !wanted || isElsewhere {
			continue
		}
		if !wanted && flawEvent.MatchString(e.name) {
			met.flaws++
			continue
		}
		lo := math.Round(e.at + c.epoch[0]*rate)
		hi := lo + max(1, math.Round((c.epoch[1]-c.epoch[0])*rate))
		if !(lo >= float64(whole.lo) && hi <= float64(whole.hi)) {
			met.overhanging++
			continue
		}
		epoch := span{lo: int(lo), hi: int(hi), columns: marks.columnsAt(e.at), joined: int(lo) < end}
		if len(marks.unbroken(epoch)) > 1 {
			met.overhanging++
			continue
		}
		if bad.touch(lo, hi) {
			met.spoilt++
			continue
		}
		if c.events != nil || !hasLabel && epoch.columns[labelColumn] == "" {
			epoch.columns[labelColumn] = cmp.Or(label, e.name)
		}
		epoch.place = strconv.FormatFloat(e.at/rate, 'f', 3, 64) + "s"
		epochs = append(epochs, epoch)
		end = epoch.hi
	}
	return epochs
}

// columnsAt returns a copy of what is known of the stretch that holds a moment.
func (t timeline) columnsAt(at float64) map[string]string {
	known := map[string]string{}
	if i := t.stretchAt(at); i < len(t.stretches) {
		maps.Copy(known, t.stretches[i].columns)
	}
	return known
}

// stretchAt returns the place of the first stretch that does not end before a moment.
func (t timeline) stretchAt(at float64) int {
	endsBefore := func(s span, at float64) int { return cmp.Compare(float64(s.hi-1), at) }
	i, _ := slices.BinarySearchFunc(t.stretches, at, endsBefore)
	return i
}

// windows slides a window along a stretch, from its start, and again from each gap in it.
func (c cutting) windows(stretch span, marks timeline, rate float64, met *tally) (windows []span, err error) {
	size, err := c.window.Samples(rate)
	if err != nil {
		return nil, err
	}
	hop, err := cmp.Or(c.hop, Span{Length: float64(max(1, size/2))}).Samples(rate)
	if err != nil {
		return nil, err
	}
	length := stretch.hi - stretch.lo
	switch {
	case size >= length && c.inherited && (length == marks.length || marks.stretches == nil):
		return []span{stretch}, nil
	case size > marks.length:
		const format = "it has %d time samples, fewer than the window of %d; " +
			"if time runs down its rows, add --transpose"
		return nil, fmt.Errorf(format, marks.length, size)
	case (length-size)/hop >= MaxSamples:
		return nil, fmt.Errorf("it gives more than the limit of %d windows", MaxSamples)
	}
	runs := marks.unbroken(stretch)
	met.gaps += len(runs) - 1
	for _, run := range runs {
		for lo := run.lo; lo <= run.hi-size; lo += min(hop, length) {
			window := span{lo, lo + size, stretch.columns, strconv.Itoa(lo), stretch.joined || windows != nil}
			if stretch.place != "" {
				window.place = fmt.Sprint(stretch.place, "@", lo-stretch.lo)
			}
			windows = append(windows, window)
		}
	}
	if windows == nil {
		met.short++
	}
	return windows, nil
}
