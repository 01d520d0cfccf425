package columns

import (
	"math"
	"slices"

	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/linalg"
)

// A Shape says what a file's rows are, and so how far its columns' values can be trusted to show their roles.
type Shape int

// The shapes.
const (
	Matrix    Shape = iota // the rows may be anything, such as Doppler bins
	Samples                // each row is a sample
	Recording              // each row is a time sample
	// Array is a Recording in a format that is meant for numbers alone. Every file must show a column's role.
	Array
	// Matrices are several files like Matrix. They are judged as Array is, but only where they differ: a
	// column that is the same in all may be the frequencies of a spectrogram, and gives nothing away.
	Matrices
)

// isStrict reports whether a column is taken for a signal unless every file shows that it is none.
func (s Shape) isStrict() bool { return s == Array || s == Matrices }

// Judge gives a role to each column of files that share a Key, in the order of the first.
func Judge(looks []Look, shape Shape) []Column {
	first := looks[0]
	all := witnesses(looks)
	judged := slices.Clone(first.columns)
	for j, w := range all {
		judged[j].Role, judged[j].Why = byContents(w)
		if first.Named && !table.IsNumber(judged[j].Name) {
			judged[j].Role, judged[j].Why = byName(wordsOf(judged[j].Name), j == 0, w, shape)
		}
	}
	if !HasSignal(judged) { // the names mean something else here
		for j, w := range all {
			judged[j].Role, judged[j].Why = byContents(w)
		}
	}
	if shape == Matrix {
		return judged
	}
	judged = withoutClocks(judged, all, shape)
	if shape != Samples {
		keepStated(judged, first.channels)
		findCodes(judged, all, shape)
	}
	return judged
}

// byName judges a column by the words of its name, where its values agree.
func byName(name string, isFirst bool, w witness, shape Shape) (Role, Reason) {
	discrete := w.mostly(func(e evidence) bool { return e.whole || e.held || e.holds != table.Numbers })
	rising := w.mostly(func(e evidence) bool { return e.rising })
	unix := w.mostly(func(e evidence) bool { return e.unix })
	sparse := w.mostly(func(e evidence) bool { return e.sparse })
	distinct := w.mostly(func(e evidence) bool { return e.distinct })
	wanders := !unix && !distinct && w.mostly(func(e evidence) bool { return e.wanders })
	unlessDoubted := func(why Reason) Reason {
		if wanders {
			return whyNameAlone
		}
		return why
	}
	switch {
	case label.MatchString(name), maybeLabel.MatchString(name) && discrete:
		return Label, whyLabelName
	case marker.MatchString(name) && (discrete || sparse):
		return Marker, whyMarkerName
	case w.holdOnly(table.Empty), w.holdOnly(table.Stamps):
	case clock.MatchString(name), maybeClock.MatchString(name) && (rising || unix):
		return Clock, unlessDoubted(whyClockName)
	case name == "index" && wanders && shape != Samples: // a finger
	case counter.MatchString(name), maybeCounter.MatchString(name) && rising && discrete:
		return Counter, unlessDoubted(whyCounterName)
	case serial.MatchString(name) && distinct:
		return Counter, whyCounterName
	case isFirst && leadingClock.MatchString(name):
		return Counter, unlessDoubted(whyLeadingName)
	case clockStep.MatchString(name) && shape != Samples && w.mostly(func(e evidence) bool { return e.lowest >= 0 }):
		return Other, whyStepName
	case NamesGroup(name) && discrete:
		return Group, whyGroupName
	}
	return byContents(w)
}

// byContents finds the columns that do not hold numbers.
func byContents(w witness) (Role, Reason) {
	switch {
	case w.holdOnly(table.Empty):
		return Other, whyEmpty
	case w.holdOnly(table.Stamps):
		return Clock, whyStamps
	case w.holdOnly(table.Words, table.Empty) && w.mostly(func(e evidence) bool { return e.sparse }):
		return Marker, whyRareWords
	case w.holdOnly(table.Words, table.Empty):
		return Other, whyWords
	}
	return Signal, ""
}

// withoutClocks finds clocks and counters under any name, unless their ramps are all that there is to learn from.
func withoutClocks(judged []Column, all []witness, shape Shape) []Column {
	byValues := slices.Clone(judged)
	signals := Places(judged, Signal)
	for _, j := range signals {
		byValues[j].Role, byValues[j].Why = byBeat(all[j], shape)
	}
	left := Places(byValues, Signal)
	varies := func(j int) bool { return !all[j].mostly(func(e evidence) bool { return e.constant }) }
	if !slices.ContainsFunc(left, varies) || shape.isStrict() && len(signals)-len(left) > fewColumns {
		return judged
	}
	return byValues
}

// fewestWitnesses is how many files rule out chance. One movement may well go one way, but not those of a whole set.
const fewestWitnesses = 4

// byBeat tells a clock or a counter by its values.
func byBeat(w witness, shape Shape) (Role, Reason) {
	shows := w.mostly
	if shape.isStrict() {
		shows = w.always
	}
	areMany := len(w) >= fewestWitnesses
	isEven := func(e evidence) bool { return e.even || areMany && e.evenSoFar || e.straight && shape != Samples }
	climbs := func(e evidence) bool { return e.climbs && (e.busy || shape == Recording) }
	switch {
	case shape == Matrices && !w.differs():
	case shows(func(e evidence) bool { return e.counts || e.numbers && shape == Samples }):
		return Counter, whyCounts
	case shows(func(e evidence) bool { return e.falls }) && w.keepsTime():
		return Counter, whyCounts
	case shows(isEven) && w.keepsTime():
		return Clock, whyRises
	case (shape == Samples || shape == Recording && areMany) && shows(climbs) && w.keepsTime():
		return Clock, whyRises
	case shows(func(e evidence) bool { return e.dated }):
		return Clock, whyUnix
	}
	return Signal, ""
}

// keepsTime tells a clock from a sensor that goes one way in every file, as a distance or a heading may. A clock's
// steps are exact, or it has one pace in all the files, or it runs on from file to file.
func (w witness) keepsTime() bool {
	const paceTolerance = 0.25 // a loop that has more to do in some recordings runs this much slower
	var paces, starts []float64
	longest := 0.0
	for _, e := range w {
		paces = append(paces, e.pace)
		starts = append(starts, e.value)
		longest = max(longest, math.Abs(e.last-e.value))
	}
	usual := linalg.Median(paces)
	return w.mostly(func(e evidence) bool { return e.exact }) ||
		w.mostly(func(e evidence) bool { return math.Abs(e.pace-usual) <= paceTolerance*math.Abs(usual) }) ||
		slices.Max(starts)-slices.Min(starts) > longest
}

// differs reports whether a column starts or ends at other values in some files than in others.
func (w witness) differs() bool {
	return !w.always(func(e evidence) bool { return e.value == w[0].value && e.last == w[0].last })
}

// keepStated leaves out the signals beyond those that the file says it has.
func keepStated(judged []Column, channels int) {
	signals := Places(judged, Signal)
	if channels == 0 || channels >= len(signals) {
		return
	}
	for _, j := range signals[channels:] {
		judged[j].Role, judged[j].Why = Other, whyBeyond
	}
}
