package columns

import (
	"regexp"
	"slices"
	"strings"
)

// The names that columns go by. They are matched against the words of a name, in lower case and joined by spaces.
const (
	// PersonWords are the words for a person, as alternatives of a regular expression. Folders go by them too.
	PersonWords = `subject|subj|sub|person|people|participant|user|patient|volunteer|signer|speaker|performer|actor|` +
		`individual|wearer|proband|animal|pid|uid`
	recordingWords = `recording|rec|record|file|filename|clip|video|take|trial|run|session|sess|ses|source|group`
	groupWords     = `split|fold|block|repetition|rep|series|segment|sample|row|id`
	idWords        = `( ?(id|ids|no|nr|num|number|name|code|idx|index))?`
)

var (
	person     = regexp.MustCompile(`^(id )?(` + PersonWords + `)s?` + idWords + `$`)
	recording  = regexp.MustCompile(`^(id |source )?(` + recordingWords + `)s?` + idWords + `$`)
	group      = regexp.MustCompile(`^(` + groupWords + `)` + idWords + `$`)
	identifier = regexp.MustCompile(`^(id|name|who)$`)

	label      = regexp.MustCompile(`^(true )?(labels?|class|classes|target)` + idWords + `$`)
	maybeLabel = regexp.MustCompile(`^(gesture|activity|action|category|condition|movement|sign|state)( label)?` +
		idWords + `$|\blabel\b`)
	marker = regexp.MustCompile(`^(event )?(markers?|triggers?|trig|events?|stim|stimulus|sti|status|annotations?|` +
		`trg|mrk|mkr|evt|stimuli|ttl|sync|cue)( (channel|id|code|value|type))?( ?\d+)?$`)

	clock      = regexp.MustCompile(`time ?stamp|^(time|seconds|date|date ?time)( (s|sec|ms|us|µs|ns))?$`)
	maybeClock = regexp.MustCompile(`\b(time|times|t|ts|ms|us|ns|millis|micros|secs?|seconds?|milliseconds|` +
		`clock|ticks?|elapsed|unix|utc|epoch|recorded|created|captured|logged|start|end)\b`)
	counter = regexp.MustCompile(`^(|unnamed 0|index|counter|` +
		`(sample|packet|package) (index|count|counter|num|number))$`)
	maybeCounter = regexp.MustCompile(`\b(index|idx|samples?|frame|packet|package|` +
		`seq|sequence|count|counter|n|no|nr)\b`)
	// serial matches the names of a record's number, which may have holes and be in any order.
	serial = regexp.MustCompile(`^((serial|record|entry|case) )?(no|nr|num|number|seq|serial|idx)$`)
	// clockStep matches the names of the time since the row before.
	clockStep = regexp.MustCompile(`^(dt|delta ?(t|time)|time ?(delta|diff|step)|loop ?time)( (s|ms|us))?$`)
	// leadingClock matches the names that mean time or a row's number in a first column, whatever its values.
	leadingClock = regexp.MustCompile(`^(t|seconds?|secs?|ms|idx|sample|frame)( (s|ms|us|sec))?$`)

	hump        = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	punctuation = regexp.MustCompile(`[^\pL\d]+`)
	bracketed   = regexp.MustCompile(`^(.*?)[ _]*[(\[]([^()\[\]]*)[)\]]$`)
)

// wordsOf turns "subjectID" and "Subject_id (new)" into "subject id".
func wordsOf(name string) string {
	name, _ = splitUnit(name)
	name = hump.ReplaceAllString(name, "$1 $2")
	return strings.TrimSpace(punctuation.ReplaceAllString(strings.ToLower(name), " "))
}

// splitUnit parts "ax (g)" into a name and a unit.
func splitUnit(header string) (name, unit string) {
	if !strings.HasSuffix(header, ")") && !strings.HasSuffix(header, "]") {
		return header, ""
	}
	if match := bracketed.FindStringSubmatch(header); match != nil && match[1] != "" {
		return match[1], strings.TrimSpace(match[2])
	}
	return header, ""
}

// NamesPerson reports whether a column's name says that it tells people apart, as "participant" does.
func NamesPerson(name string) bool { return person.MatchString(wordsOf(name)) }

// NamesRecording reports whether a column's name says that it tells recordings apart, as "trial_id" does.
func NamesRecording(name string) bool { return recording.MatchString(wordsOf(name)) }

// NamesGroup reports whether a column's name says where a sample came from.
func NamesGroup(name string) bool {
	return NamesPerson(name) || NamesRecording(name) || group.MatchString(wordsOf(name))
}

// NamesIdentifier reports whether a column's name says that it tells something apart, and not what, as "ID" does.
func NamesIdentifier(name string) bool { return identifier.MatchString(wordsOf(name)) }

// MayNameGroup reports whether a column's name leaves it open that it tells people apart.
func MayNameGroup(name string) bool {
	words := wordsOf(name)
	isKnown := label.MatchString(words) || maybeLabel.MatchString(words) || maybeClock.MatchString(words) ||
		NamesGroup(name) || NamesClockOrCounter(name)
	return !isKnown || NamesIdentifier(name)
}

// NamesClockOrCounter reports whether a name alone shows a clock or a counter, as "timestamp" and "index" do.
func NamesClockOrCounter(name string) bool {
	words := wordsOf(name)
	return clock.MatchString(words) || words != "" && counter.MatchString(words)
}

var (
	inPhase    = regexp.MustCompile(`\b(i|re|real)\d*\b`)
	quadrature = regexp.MustCompile(`\b(q|im|imag|imaginary)\d*\b`)
)

// QComesFirst reports whether the names of two columns say that they hold Q and then I.
func QComesFirst(first, second string) bool {
	return quadrature.MatchString(wordsOf(first)) && inPhase.MatchString(wordsOf(second))
}

// sizes has, for each quantity, the size of its units in one of them.
var sizes = []map[string]float64{
	seconds,
	{"V": 1, "volts": 1, "mV": 1e-3, "uV": 1e-6, "µV": 1e-6, "μV": 1e-6, "microvolts": 1e-6, "nV": 1e-9},
	{"m/s^2": 1, "m/s²": 1, "m/s2": 1, "m/s/s": 1, "g": standardGravity, "mg": standardGravity / 1000},
	{"rad/s": degreesInRadian, "deg/s": 1, "°/s": 1, "dps": 1},
	{"rad": degreesInRadian, "deg": 1, "°": 1},
	{"m": 1, "cm": 1e-2, "mm": 1e-3},
	{"T": 1, "mT": 1e-3, "uT": 1e-6, "µT": 1e-6, "μT": 1e-6, "nT": 1e-9, "gauss": 1e-4},
}

var seconds = map[string]float64{
	"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1,
	"ms": 1e-3, "msec": 1e-3, "millis": 1e-3, "milliseconds": 1e-3,
	"us": 1e-6, "µs": 1e-6, "μs": 1e-6, "usec": 1e-6, "micros": 1e-6, "microseconds": 1e-6,
	"ns": 1e-9, "nanos": 1e-9, "nanoseconds": 1e-9,
}

const (
	standardGravity = 9.80665
	degreesInRadian = 57.29577951308232
)

// conversion returns the factor that turns values in one unit into another. A unit that is not stated fits any.
func conversion(from, to string) (factor float64, ok bool) {
	if from == to || from == "" || to == "" {
		return 1, true
	}
	for _, size := range sizes {
		if size[from] > 0 && size[to] > 0 {
			return size[from] / size[to], true
		}
	}
	return 0, false
}

// secondsInName returns the length of the tick that a clock's name or unit states, or 0.
func secondsInName(c Column) float64 {
	words := append(strings.Fields(wordsOf(c.Name)), strings.ToLower(c.unit()))
	for _, word := range slices.Backward(words) {
		if tick := seconds[word]; tick > 0 {
			return tick
		}
	}
	return 0
}
