package eeg

import (
	"cmp"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An Event is a marked moment.
type Event struct {
	// Seconds is its place among the samples, with the gaps closed: times the rate, it gives a time sample.
	// It is −∞ for an event that fell in a gap, so that its epoch lies outside the recording.
	Seconds float64
	Name    string
	// Alias, if there is one, is a BioSemi code without the lines that are high at rest: "1" for "65281".
	// That is the code which the experiment sent, so a user may ask for the event by either.
	// For a marker of BrainVision, it is the description without the type: "S  1" for "Stimulus/S  1".
	Alias string
	// Duration is in seconds, or 0 if none is given.
	Duration float64
}

// Events returns the annotations, the events that the format lists, and the onsets in the marker channels, in order.
func (r *Recording) Events(file *io.SectionReader) (events []Event, err error) {
	events = slices.Clone(r.listed)
	if r.gdf > 0 {
		if events, err = r.eventTable(file); err != nil {
			return nil, err
		}
	}
	for _, c := range r.channels {
		var found []Event
		switch c.role {
		case marker:
			found, err = r.markerEvents(file, c)
		case notes:
			found, err = r.annotations(file, c)
		}
		if err != nil {
			return nil, err
		}
		events = append(events, found...)
	}
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(a.Seconds, b.Seconds) })
	return events, nil
}

// A step is the sample from which a marker channel has a code.
type step struct {
	at   int64
	code int64
}

// triggerLines are the bits of a BioSemi status word that are inputs. The rest are the amplifier's own state.
const triggerLines = 0xffff

// labelChannel matches a marker whose commonest code is a class like the others, and not a line at rest.
var labelChannel = regexp.MustCompile(`(?i)label|class|target`)

// markerEvents returns an event wherever a channel takes a code other than zero and the one at which it rests.
// On BioSemi's lines, as in mne.find_events, neither the first sample nor a fall from another code is one.
func (r *Recording) markerEvents(file io.ReaderAt, c channel) (events []Event, err error) {
	steps, err := r.markerSteps(file, c)
	if err != nil {
		return nil, err
	}
	var idle int64
	if !labelChannel.MatchString(c.name) {
		idle = idleCode(steps, int64(r.records)*int64(c.samples))
	}
	for i, s := range steps {
		if s.code == 0 || s.code == idle {
			continue
		}
		event := Event{Seconds: float64(s.at) / float64(c.samples) * r.seconds, Name: strconv.FormatInt(s.code, 10)}
		if c.isBioSemi() {
			if i == 0 || s.code < steps[i-1].code && steps[i-1].code != idle {
				continue
			}
			if idle != 0 && s.code&idle == idle {
				event.Alias = strconv.FormatInt(s.code&^idle, 10)
			}
		}
		events = append(events, event)
	}
	return events, nil
}

func (c channel) isBioSemi() bool { return c.number.Size == 3 && strings.EqualFold(c.name, "status") }

// markerSteps reads a marker channel's codes. They are its physical values, rounded, unless those are
// too fine to tell the levels apart, or too noisy to be codes.
func (r *Recording) markerSteps(file io.ReaderAt, c channel) ([]step, error) {
	var stored, rounded course
	low, high := math.Inf(1), math.Inf(-1)
	err := r.eachValue(file, c, func(digital float64) bool {
		level := c.physical(digital)
		stored.add(digital)
		rounded.add(math.Round(level))
		low, high = min(low, level), max(high, level)
		return true
	})
	if err != nil {
		return nil, err
	}
	rate := float64(c.samples) / r.seconds
	levelsMerge := len(rounded.held) < len(stored.held) && !stored.isNoisy(rate)
	if levelsMerge && len(rounded.held) == 1 && !c.isBioSemi() {
		for _, scale := range []float64{1e3, 1e6} { // codes in microvolts, say, in a channel of volts
			if stored.areWhole(c, scale) && scale*c.precision() <= 1 {
				return r.steps(file, c, func(digital float64) int64 { return nearest(scale * c.physical(digital)) })
			}
		}
	}
	switch {
	case c.isBioSemi() && stored.areWhole(c, 1) && math.Abs(c.gain) < 1: // scaled by its writer
		return r.steps(file, c, func(digital float64) int64 { return nearest(c.physical(digital)) & triggerLines })
	case c.isBioSemi() || c.number.Size == 3 && (levelsMerge || c.gain == 1):
		return r.steps(file, c, func(digital float64) int64 { return nearest(digital) & triggerLines })
	case levelsMerge && len(rounded.held) == 1:
		return r.steps(file, c, nearest)
	case rounded.isNoisy(rate) || len(rounded.held) == 1:
		return r.analogueSteps(file, c, low, high)
	}
	return r.steps(file, c, func(digital float64) int64 { return nearest(c.physical(digital)) })
}

// mostCodesASecond is more than any experiment sends. A channel that changes more often is an analogue line.
const mostCodesASecond = 40

func (v *course) isNoisy(rate float64) bool {
	changes := float64(v.rises + v.falls)
	seconds := float64(v.count) / rate
	return v.count >= fewestJudged && changes > mostCodesASecond*seconds && changes*shortestHold > float64(v.count)
}

// nearest rounds a value to a code. What is too large, or not a number, is zero.
func nearest(v float64) int64 {
	if !(math.Abs(v) < 1<<53) {
		return 0
	}
	return int64(math.Round(v))
}

// steps lists the changes in a channel's code.
func (r *Recording) steps(file io.ReaderAt, c channel, codeOf func(digital float64) int64) (steps []step, err error) {
	var at int64
	err = r.eachValue(file, c, func(digital float64) bool {
		code := codeOf(digital)
		if at == 0 || code != steps[len(steps)-1].code {
			steps = append(steps, step{at, code})
		}
		at++
		return true
	})
	return steps, err
}

// mostInTransit is the share of its time that an analogue line may spend between its two levels.
const mostInTransit = 0.05

// analogueSteps reads a noisy line of two levels, such as a photodiode's, as the code 1 away from its usual level.
// It changes on reaching the far third of its range. A line that lingers in the middle third has no codes.
func (r *Recording) analogueSteps(file io.ReaderAt, c channel, low, high float64) ([]step, error) {
	third := (high - low) / 3
	var state, samplesHigh, inTransit int64
	steps, err := r.steps(file, c, func(digital float64) int64 {
		switch level := c.physical(digital); {
		case level <= low+third:
			state = 0
		case level >= high-third:
			state = 1
		default:
			inTransit++
		}
		samplesHigh += state
		return state
	})
	count := float64(r.records) * float64(c.samples)
	if err != nil || float64(inTransit) > mostInTransit*count {
		return nil, err
	}
	if float64(samplesHigh) > restingShare*count {
		for i := range steps {
			steps[i].code ^= 1
		}
	}
	return steps, nil
}

// idleCode returns the code at which a channel of count samples rests. That is zero,
// unless another code is both taken more often and kept for most of the time.
func idleCode(steps []step, count int64) int64 {
	visits, samples := map[int64]int{}, map[int64]int64{}
	end := count
	for _, s := range slices.Backward(steps) {
		visits[s.code]++
		samples[s.code] += end - s.at
		end = s.at
	}
	for code, held := range samples { // at most one is kept for over half of the time
		if float64(held) > restingShare*float64(count) && visits[code] > visits[0] {
			return code
		}
	}
	return 0
}
