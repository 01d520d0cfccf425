package eeg

import (
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A role is what a channel holds. Its text completes "the channel is".
type role string

const (
	signal  role = "a signal"
	marker  role = "a marker"
	clock   role = "a clock"
	counter role = "a counter"
	notes   role = "annotations"
	empty   role = "empty"
)

var annotationChannel = regexp.MustCompile(`^[EB]DF Annotations`)

// electrode matches the places of the 10-20 system, with or without a reference: "C3", "EEG Fp1-Ref", "Cz..".
var electrode = regexp.MustCompile(`(?i)^(eeg )?(fp|af|f|fc|ft|c|cp|t|tp|p|po|o)(\d\d?|z)(\.*|[-:].*)$`)

// roleWords gives the words that name each role, in lower case and without a plural's s.
// A name with words of several roles has the first: "trigger time" is a clock.
var roleWords = []struct {
	role  role
	words []string
}{
	{clock, strings.Fields("time timestamp stamp clock second sec msec unixtime")},
	{counter, strings.Fields("counter count index sample packet package sequence seq frame")},
	{marker, strings.Fields(`trigger trig trg dtrig marker mark mrk mkr event evt status sti stim stimulus stimuli
		stimulation ttl sync label class target annotation cue eventcode stimuluscode triggercode`)},
}

// fillers say nothing of a role, as in "Trigger channel 1" and "TIME_STAMP_ms".
var fillers = strings.Fields(`channel chan ch line in input out code value id type number num no
	dig digital hardware software eeg edf pol unix ms s u`)

var word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

// roleByName returns the role that a name points to. It is certain if the name says nothing else:
// "Event marker" is a marker, and "EMG trigger finger" may be a signal.
func roleByName(name string) (named role, certain bool) {
	named, certain = signal, true
	best := len(roleWords)
	for _, w := range word.FindAllString(name, -1) {
		w = strings.ToLower(w)
		known := slices.Contains(fillers, w)
		for i, entry := range roleWords {
			if slices.Contains(entry.words, w) || slices.Contains(entry.words, strings.TrimSuffix(w, "s")) {
				known = true
				best = min(best, i)
				named = roleWords[best].role
			}
		}
		certain = certain && known
	}
	return named, certain && named != signal
}

// findRole judges a channel by its name and, where that leaves a doubt, by its values.
func (r *Recording) findRole(file io.ReaderAt, c *channel) error {
	named, certain := roleByName(c.name)
	switch {
	case c.samples == 0:
		c.role, c.reason = empty, string(empty)
	case annotationChannel.MatchString(c.name) && r.matrix == nil:
		c.role = notes
	case certain && named == marker:
		c.role, c.reason = named, string(named)+", by its name"
	case named == signal && electrode.MatchString(c.name):
		c.role = signal
	default:
		var values course
		err := r.eachValue(file, *c, func(digital float64) bool {
			values.add(digital)
			return !values.wanders()
		})
		if err != nil {
			return err
		}
		c.role = values.role(*c, named)
		c.reason = string(c.role) + ", by its values"
		if certain && !values.swings() { // "Index" is a counter, unless it moves as a finger does
			c.role, c.reason = named, string(named)+", by its name"
		}
	}
	return nil
}

const (
	// fewestJudged is how many values it takes to judge a channel whose name gives no hint.
	fewestJudged = 100
	// mostLevels is how many codes a marker may have if its name leaves a doubt: those of a parallel port.
	mostLevels = 256
	// shortestHold is the least mean number of samples for which a marker keeps a value.
	shortestHold = 4
	// restingShare is the share of its time that a line of pulses spends at rest. A square wave spends half.
	restingShare = 0.6
	// risesForEachFall is the fewest steps that a clock takes, or a counter before it starts again.
	risesForEachFall = 7
)

// A course sums up how a channel's digital values move.
type course struct {
	count, rises, falls int64
	last                float64
	held                map[float64]int64 // the samples at each level, until there are too many levels
	leastRise, mostRise float64
}

func (v *course) add(digital float64) {
	step := digital - v.last
	switch {
	case v.count == 0:
		v.held = map[float64]int64{}
		v.leastRise = math.Inf(1)
	case step > 0:
		v.rises++
		v.leastRise = min(v.leastRise, step)
		v.mostRise = max(v.mostRise, step)
	case step != 0:
		v.falls++
	}
	if len(v.held) <= mostLevels {
		v.held[digital]++
	}
	v.count++
	v.last = digital
}

// wanders reports whether the values so far go up and down through many levels, as only a signal's do.
func (v *course) wanders() bool { return len(v.held) > mostLevels && v.swings() }

// swings reports whether the values, on more levels than jitter gives, fall about as often as they rise.
func (v *course) swings() bool {
	const jitterLevels = 8
	return len(v.held) > jitterLevels && 2*min(v.rises, v.falls) > max(v.rises, v.falls)
}

func (v *course) climbs() bool { return v.rises >= risesForEachFall*max(1, v.falls) }

// holdsCodes reports whether the values stay on a few levels, and seldom move.
func (v *course) holdsCodes() bool {
	return len(v.held) <= mostLevels && (v.rises+v.falls)*shortestHold <= v.count
}

// role judges a channel by its values. Less is asked of them if the name points to a role.
func (v *course) role(c channel, named role) role {
	switch {
	case named == marker && v.holdsCodes():
		return marker
	case (named == clock || named == counter) && (v.climbs() || len(v.held) == 1):
		return named
	case v.count < fewestJudged:
		return signal
	case v.climbs() && v.countsUp(c):
		return counter
	case v.climbs() && v.falls == 0:
		return clock
	case v.holdsCodes() && v.rises+v.falls > 1 && v.marks(c):
		return marker
	}
	return signal
}

// countsUp tells a counter from a sawtooth signal: it rises by ones, or has no unit and starts again.
func (v *course) countsUp(c channel) bool {
	isOne := func(rise float64) bool { return math.Abs(rise*c.gain-1) <= min(c.precision(), 0.25) }
	byOnes := isOne(v.leastRise) && (isOne(v.mostRise) || 2*v.rises > v.count)
	return byOnes || !c.hasUnit() && v.falls > 0
}

// marks tells a marker from a slow or a square signal: it has whole numbers and no unit, or it rests at zero.
func (v *course) marks(c channel) bool {
	var atZero int64
	for digital, samples := range v.held {
		if math.Abs(c.physical(digital)) < c.precision() {
			atZero += samples
		}
	}
	return v.areWhole(c, 1) && !c.hasUnit() || float64(atZero) > restingShare*float64(v.count)
}

// areWhole reports whether the physical levels, times a scale, are whole numbers that stay apart.
func (v *course) areWhole(c channel, scale float64) bool {
	codes := map[float64]bool{}
	for digital := range v.held {
		level := scale * c.physical(digital)
		if !(math.Abs(level-math.Round(level)) <= scale*c.precision()) {
			return false
		}
		codes[math.Round(level)] = true
	}
	return len(codes) == len(v.held)
}

// precision is how far storing may have moved a physical value.
func (c channel) precision() float64 {
	if c.number.Kind == 'f' {
		return 1e-6
	}
	return math.Abs(c.gain)
}

func (c channel) hasUnit() bool {
	return !slices.Contains([]string{"", "-", "1", "n/a", "na", "none", "boolean", "a.u."}, strings.ToLower(c.unit))
}
