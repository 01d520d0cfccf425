// Package columns says what each column of a text file is for: signal, clock, counter, marker, label or group.
// It goes by the column's name and by its values in several files, so that the answer holds for a whole set.
// Anything but a signal could give the labels away, and is never a feature.
package columns

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/format/table"
)

// A Role is what a column is for.
type Role string

// The roles.
const (
	Signal  Role = "signal"  // a channel, or a feature of a table
	Clock   Role = "clock"   // gives the rate, and shows gaps
	Counter Role = "counter" // numbers the rows
	Marker  Role = "marker"  // gives events
	Label   Role = "label"
	Group   Role = "group" // says who or what recording a row came from
	Other   Role = "other"
)

// A Column is one column of a set's files.
type Column struct {
	Name string `json:"name"`           // its number from 1, in files with no header
	Unit string `json:"unit,omitempty"` // from a row of units
	Role Role   `json:"role"`
	Why  string `json:"why,omitempty"` // it is no signal
}

// Check reports a column whose role is none of the roles.
func Check(all []Column) error {
	for _, c := range all {
		if !slices.Contains([]Role{Signal, Clock, Counter, Marker, Label, Group, Other}, c.Role) {
			return fmt.Errorf("the role of its column %q cannot be %q", c.Name, c.Role)
		}
	}
	return nil
}

// ByValues reports whether the column's values alone showed it to be no signal, where its name did not.
func (c Column) ByValues() bool {
	return slices.Contains([]string{whyCounts, whyRises, whyHeld, whyPulses, WhyRepeatsLabel}, c.Why)
}

// WhyRepeatsLabel is the reason for leaving out a column that has a value for each class.
const WhyRepeatsLabel = "the label again, as it has one value for each class"

const (
	whyCounts = "a counter, as it numbers the rows"
	whyRises  = "a clock, as it rises steadily"
	whyHeld   = "a label or a setting, as it holds one value for long stretches"
	whyPulses = "a marker, as it is idle but for brief codes"
)

// unit returns the column's unit, from its row of units or from brackets in its name.
func (c Column) unit() string {
	_, unit := splitUnit(c.Name)
	return cmp.Or(c.Unit, unit)
}

// A Look holds what one file shows of its columns.
type Look struct {
	Named    bool
	Rows     int
	columns  []Column
	evidence []evidence
	channels int // as the file states
}

// LookAt gathers the evidence of a file.
func LookAt(sheet *table.Sheet) Look {
	look := Look{Named: sheet.Named, Rows: sheet.Rows(), channels: sheet.Channels}
	look.columns = make([]Column, len(sheet.Columns))
	look.evidence = make([]evidence, len(sheet.Columns))
	for j, c := range sheet.Columns {
		look.columns[j] = Column{Name: c.Name, Unit: c.Unit}
		look.evidence[j] = evidenceOf(sheet, j)
	}
	return look
}

// Bare returns every column as a signal, if the file has nothing but numbers and no header to judge them by.
func Bare(sheet *table.Sheet) (all []Column, ok bool) {
	all = make([]Column, len(sheet.Columns))
	for j, c := range sheet.Columns {
		if sheet.Named || c.Holds != table.Numbers {
			return nil, false
		}
		all[j] = Column{Name: c.Name, Role: Signal}
	}
	return all, true
}

// HasNumbersForNames reports whether the header only numbers the columns, as that of pandas does.
func HasNumbersForNames(l Look) bool { return table.IsNumber(l.columns[len(l.columns)-1].Name) }

// Key is the same for files that have the same columns, in any order.
func (l Look) Key() string {
	var names []string
	for _, c := range l.columns {
		name, _ := splitUnit(c.Name)
		names = append(names, strings.ToLower(name))
	}
	slices.Sort(names)
	return strings.Join(names, "\n")
}

// UsualOrderFirst moves to the front a file that spells and orders its columns as most do.
func UsualOrderFirst(looks []Look) {
	alike := func(a Look) (count int) {
		for _, b := range looks {
			if slices.Equal(a.columns, b.columns) {
				count++
			}
		}
		return count
	}
	usual := 0
	for i, look := range looks {
		if alike(look) > alike(looks[usual]) {
			usual = i
		}
	}
	looks[0], looks[usual] = looks[usual], looks[0]
}

// A witness is one column's evidence in each of several files.
type witness []evidence

// mostly reports whether nearly all the files show something. One odd file in ten does not spoil it.
func (w witness) mostly(shows func(evidence) bool) bool {
	count := 0
	for _, e := range w {
		if shows(e) {
			count++
		}
	}
	return float64(count) >= mostlyShare*float64(len(w))
}

func (w witness) holdOnly(contents ...table.Content) bool {
	return w.mostly(func(e evidence) bool { return slices.Contains(contents, e.holds) && !e.amounts })
}

// witnesses gathers each column of the first file from all the files, which share a Key.
func witnesses(looks []Look) []witness {
	all := make([]witness, len(looks[0].columns))
	for _, look := range looks {
		for j, c := range looks[0].columns {
			at := j
			if look.columns[j].Name != c.Name {
				at = max(0, find(look.columns, c.Name))
			}
			all[j] = append(all[j], look.evidence[at])
		}
	}
	return all
}

// A Shape says what a file's rows are, and so how far its columns' values can be trusted to show their roles.
type Shape int

// The shapes.
const (
	Matrix    Shape = iota // the rows may be anything, such as Doppler bins
	Samples                // each row is a sample
	Recording              // each row is a time sample
)

// Judge gives a role to each column of files that share a Key, in the order of the first.
func Judge(looks []Look, shape Shape) []Column {
	first := looks[0]
	all := witnesses(looks)
	judged := slices.Clone(first.columns)
	for j, w := range all {
		judged[j].Role, judged[j].Why = byContents(w)
		if first.Named && !table.IsNumber(judged[j].Name) {
			judged[j].Role, judged[j].Why = byName(wordsOf(judged[j].Name), j == 0, w)
		}
	}
	if !HasSignal(judged) { // the names mean something else here
		for j, w := range all {
			judged[j].Role, judged[j].Why = byContents(w)
		}
	}
	byValues := slices.Clone(judged)
	for j, w := range all {
		if judged[j].Role == Signal && shape != Matrix {
			byValues[j].Role, byValues[j].Why = byBeat(w, shape)
		}
	}
	varies := func(j int) bool { return !all[j].mostly(func(e evidence) bool { return e.constant }) }
	if slices.ContainsFunc(Places(byValues, Signal), varies) { // or else the ramp is all that there is to learn from
		judged = byValues
	}
	if shape == Recording {
		keepStated(judged, first.channels)
		findCodes(judged, all)
	}
	return judged
}

// HasSignal reports whether any of the columns is a signal.
func HasSignal(all []Column) bool { return Places(all, Signal) != nil }

// Places lists the columns that have a role.
func Places(all []Column, role Role) (places []int) {
	for j, c := range all {
		if c.Role == role {
			places = append(places, j)
		}
	}
	return places
}

// byName judges a column by the words of its name, where its values agree.
func byName(name string, isFirst bool, w witness) (Role, string) {
	discrete := w.mostly(func(e evidence) bool { return e.whole || e.held || e.holds != table.Numbers })
	rising := w.mostly(func(e evidence) bool { return e.rising })
	unix := w.mostly(func(e evidence) bool { return e.unix })
	sparse := w.mostly(func(e evidence) bool { return e.sparse })
	switch {
	case label.MatchString(name), maybeLabel.MatchString(name) && discrete:
		return Label, "a label, by its name"
	case marker.MatchString(name) && (discrete || sparse):
		return Marker, "a marker, by its name"
	case w.holdOnly(table.Empty), w.holdOnly(table.Stamps):
	case clock.MatchString(name), maybeClock.MatchString(name) && (rising || unix):
		return Clock, "a clock, by its name"
	case counter.MatchString(name), maybeCounter.MatchString(name) && rising && discrete:
		return Counter, "a counter, by its name"
	case isFirst && leadingClock.MatchString(name):
		return Counter, "a clock or a counter, by its name"
	case NamesGroup(name) && discrete:
		return Group, "it says where a row came from, by its name"
	}
	return byContents(w)
}

// byContents finds the columns that do not hold numbers.
func byContents(w witness) (Role, string) {
	switch {
	case w.holdOnly(table.Empty):
		return Other, "it is empty"
	case w.holdOnly(table.Stamps):
		return Clock, "a clock, as it holds times"
	case w.holdOnly(table.Words, table.Empty) && w.mostly(func(e evidence) bool { return e.sparse }):
		return Marker, "a marker, as it has a word on a few rows"
	case w.holdOnly(table.Words, table.Empty):
		return Other, "it holds words"
	}
	return Signal, ""
}

// byBeat finds a clock or a counter under any name.
func byBeat(w witness, shape Shape) (Role, string) {
	// One movement may well go one way throughout, but not those of a whole set.
	const fewestWitnesses = 4
	isTelling := len(w) >= fewestWitnesses || shape == Samples
	switch {
	case w.mostly(func(e evidence) bool { return e.counts || e.falls || e.numbers && shape == Samples }):
		return Counter, whyCounts
	case w.mostly(func(e evidence) bool { return e.even || e.straight && shape == Recording }),
		isTelling && w.mostly(func(e evidence) bool { return e.climbs && (e.busy || shape == Recording) }):
		return Clock, whyRises
	}
	return Signal, ""
}

// keepStated leaves out the signals beyond those that the file says it has.
func keepStated(judged []Column, channels int) {
	signals := Places(judged, Signal)
	if channels == 0 || channels >= len(signals) {
		return
	}
	for _, j := range signals[channels:] {
		judged[j].Role = Other
		judged[j].Why = fmt.Sprintf("it follows the %d channels that the file says it has", channels)
	}
}

// findCodes finds markers and labels under any name: a few columns that stand still among
// signals that move. Where many stand still, as the outer bins of a spectrogram do, that shows nothing.
func findCodes(judged []Column, all []witness) {
	const mostCodeColumns = 3
	var codes []int
	busy, idle := 0, 0
	for _, j := range Places(judged, Signal) {
		w := all[j]
		differs := func(e evidence) bool { return !e.constant || e.sparse || e.value != w[0].value }
		switch {
		case !slices.ContainsFunc(w, differs): // it is the same everywhere, and so gives nothing away
		case w.mostly(func(e evidence) bool { return e.held || e.sparse && (e.whole || e.holds == table.Empty) }):
			codes = append(codes, j)
		case w.mostly(func(e evidence) bool { return e.busy }):
			busy++
		default:
			idle++
		}
	}
	isGraded := func(j int) bool { return !all[j].mostly(func(e evidence) bool { return e.binary }) }
	areFew := len(codes) <= mostCodeColumns && (len(codes) <= busy || idle == 0)
	areOneHot := idle == 0 && !slices.ContainsFunc(codes, isGraded)
	if busy == 0 || idle > busy || !areFew && !areOneHot {
		return
	}
	for _, j := range codes {
		judged[j].Role, judged[j].Why = Label, whyHeld
		if slices.ContainsFunc(all[j], func(e evidence) bool { return e.pulses || e.sparse }) {
			judged[j].Role, judged[j].Why = Marker, whyPulses
		}
	}
}

var spacing = strings.NewReplacer(" ", "", "_", "", ".", "")

// find returns the place of the column that has a name, whatever its case, its spacing and its unit, or -1.
func find(all []Column, name string) int {
	if at := slices.IndexFunc(all, func(c Column) bool { return c.Name == name }); at >= 0 {
		return at
	}
	if at := slices.IndexFunc(all, func(c Column) bool { return strings.EqualFold(c.Name, name) }); at >= 0 {
		return at
	}
	bare := func(name string) string {
		name, _ = splitUnit(name)
		return strings.ToLower(spacing.Replace(name))
	}
	name = bare(name)
	return slices.IndexFunc(all, func(c Column) bool { return bare(c.Name) == name })
}

// Find returns the place of the column that has a name, or else a number from 1, or -1.
func Find(all []Column, nameOrNumber string) int {
	if nameOrNumber == "" {
		return -1
	}
	if at := find(all, nameOrNumber); at >= 0 {
		return at
	}
	if number, err := strconv.Atoi(nameOrNumber); err == nil && number >= 1 && number <= len(all) {
		return number - 1
	}
	return -1
}

// AreNumbered reports whether the columns come from files with no header.
func AreNumbered(all []Column) bool {
	for j, c := range all {
		if c.Name != strconv.Itoa(j+1) {
			return false
		}
	}
	return true
}
