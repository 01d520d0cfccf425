package eeg

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// An annotationList of EDF+ is written: onset [\x15 duration] \x14 {text \x14} \x00.
// A record's first list starts with an empty text, and says when the record starts.
type annotationList struct {
	onset, duration float64
	texts           []string
}

func parseLists(run []byte) (lists []annotationList, ok bool) {
	for list := range strings.FieldsFuncSeq(string(run), func(r rune) bool { return r == 0 }) {
		parts := strings.Split(list, "\x14")
		onset, lasts, _ := strings.Cut(parts[0], "\x15")
		seconds, err := strconv.ParseFloat(onset, 64)
		if err != nil || !(math.Abs(seconds) < 1e12) {
			return lists, false
		}
		duration, _ := strconv.ParseFloat(lasts, 64) // 0 if there is none
		lists = append(lists, annotationList{seconds, duration, parts[1:]})
	}
	return lists, true
}

// lasting returns a duration that a file gives, or 0 if it makes no sense.
func lasting(seconds float64) float64 {
	if !(seconds > 0 && seconds < 1e12) {
		return 0
	}
	return seconds
}

// recordStart returns the time that a record's annotations give it, if they give one.
func recordStart(run []byte) (seconds float64, ok bool) {
	lists, _ := parseLists(run) // damage further on matters only to the events
	if len(lists) == 0 || len(lists[0].texts) == 0 || lists[0].texts[0] != "" {
		return 0, false
	}
	return lists[0].onset, true
}

// annotations returns the events in one annotation channel.
func (r *Recording) annotations(file io.ReaderAt, c channel) (events []Event, err error) {
	var damage error
	err = r.eachRun(file, c, func(record int, run []byte) bool {
		lists, ok := parseLists(run)
		if !ok {
			damage = fmt.Errorf("the annotations of its record %d are damaged; export it again", record+1)
		}
		for _, list := range lists {
			for _, text := range list.texts {
				if name := strings.TrimSpace(text); name != "" {
					at := r.closeGaps(list.onset - r.origin)
					events = append(events, Event{Seconds: at, Name: name, Duration: lasting(list.duration)})
				}
			}
		}
		return ok
	})
	return events, cmp.Or(err, damage, r.disorder)
}

// A segment is a run of records with no gap in it.
type segment struct {
	record  int     // its first
	seconds float64 // when that starts, after the recording's first
}

// gapTolerance is how late a record may start, in seconds, without a gap before it. In EDF+D that is a
// sample, or the 2 ms that rounded times can be out by. Where the header promises no gaps, it is more lenient.
func (r *Recording) gapTolerance() float64 {
	lenient := r.seconds / 10
	signals, err := r.signals()
	if !r.discontinuous || err != nil {
		return lenient
	}
	return min(lenient, max(1/r.Rate(signals), 0.002))
}

// findGaps compares each record's start, from the first annotation channel, with the end of the one before.
func (r *Recording) findGaps(file io.ReaderAt) error {
	r.parts = []segment{{}}
	first := slices.IndexFunc(r.channels, func(c channel) bool { return c.role == notes })
	if first < 0 && r.discontinuous {
		return errors.New("it has gaps (EDF+D), and no annotations to say where; export it again")
	}
	if first < 0 {
		return nil
	}
	tolerance := r.gapTolerance()
	err := r.eachRun(file, r.channels[first], func(record int, run []byte) bool {
		start, stated := recordStart(run)
		last := r.parts[len(r.parts)-1]
		due := r.origin + last.seconds + float64(record-last.record)*r.seconds
		switch {
		case !stated && r.discontinuous:
			r.disorder = fmt.Errorf("its record %d does not say when it starts; export it again", record+1)
		case !stated:
		case record == 0:
			r.origin = start
		case start > due+tolerance:
			r.parts = append(r.parts, segment{record, start - r.origin})
		case start < due-r.seconds/10:
			r.disorder = fmt.Errorf("its record %d starts before the one before it ends; export it again", record+1)
		}
		return r.disorder == nil
	})
	if r.discontinuous {
		return cmp.Or(err, r.disorder)
	}
	return err
}

// closeGaps turns seconds since the recording began into seconds of samples, or −∞ inside a gap.
func (r *Recording) closeGaps(seconds float64) float64 {
	const rounding = 1e-7 // an event at a segment's very start belongs to it
	next := max(1, sort.Search(len(r.parts), func(i int) bool { return r.parts[i].seconds > seconds+rounding }))
	part := r.parts[next-1]
	closed := float64(part.record)*r.seconds + (seconds - part.seconds)
	if next < len(r.parts) && closed >= float64(r.parts[next].record)*r.seconds {
		return math.Inf(-1)
	}
	return closed
}

func (r *Recording) followsGap(record int) bool {
	_, found := slices.BinarySearchFunc(r.parts[1:], record, func(s segment, k int) int { return s.record - k })
	return found
}

// A Stretch is time samples Lo to Hi−1, which were recorded without a break.
type Stretch struct{ Lo, Hi int }

// Stretches parts the time samples of the picked channels at the gaps. Without gaps there is one.
func (r *Recording) Stretches(picked []int) []Stretch {
	stretches := make([]Stretch, len(r.parts))
	end := r.Length(picked)
	perRecord := int64(r.perRecord(picked))
	for i, part := range slices.Backward(r.parts) {
		start := int(min(int64(part.record)*perRecord, int64(end)))
		stretches[i] = Stretch{start, end}
		end = start
	}
	return stretches
}

// Holds reports whether time samples lo to hi−1 all lie inside one stretch, as those of an epoch must.
// They are floats so that any epoch can be asked about, however far outside the recording it is.
func (r *Recording) Holds(picked []int, lo, hi float64) bool {
	return slices.ContainsFunc(r.Stretches(picked), func(s Stretch) bool {
		return lo >= float64(s.Lo) && hi <= float64(s.Hi)
	})
}
