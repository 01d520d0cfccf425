package data

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

// A FileColumn is one column of a set's text files, with its role:
// signal, clock, counter, marker, label, group or other.
type FileColumn = columns.Column

// headings lists the names that mark a line as a header, even among numbers.
func (o Options) headings() []string { return []string{o.labelName(), labelColumn, Subject, "time"} }

func readSheet(path string, opts Options) (*table.Sheet, error) {
	handle, r, err := raw.Open(path)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	return table.ReadSheet(r, opts.headings()...)
}

func openText(_ context.Context, s source) (*tree.Node, error) {
	sheet, err := s.sheet()
	if err != nil {
		return nil, s.opts.noPointsIf(err)
	}
	a, marks, err := s.opts.fromSheet(sheet)
	s.mark(marks)
	return arrayNode(a, err)
}

// sheet reads a text file, unless the survey of the set's files has just done so.
func (s source) sheet() (*table.Sheet, error) {
	if set := s.opts.set; set != nil && set.surveyed[s.path] != nil {
		if sheet := set.surveyed[s.path].Swap(nil); sheet != nil {
			return sheet, nil
		}
	}
	return table.ReadSheet(s.SectionReader, s.opts.headings()...)
}

// rowsOf says whether the rows of files like this one can be time samples.
func rowsOf(look columns.Look) columns.Shape {
	// With no header, a short file may be a spectrogram, whose columns can look like anything.
	const fewestBareRows = 20
	return rowsOfAtLeast(look, fewestBareRows)
}

func rowsOfAtLeast(look columns.Look, fewestBareRows int) columns.Shape {
	judged := columns.Judge([]columns.Look{look}, columns.Matrix)
	switch {
	case columns.Places(judged, columns.Clock) != nil,
		look.Named && look.Rows > len(judged),
		look.Rows >= max(fewestBareRows, perhapsLonger*len(judged)):
		return columns.Recording
	}
	return columns.Matrix
}

// judge gives roles to the columns of like files, and then applies what the user said of them.
func (o Options) judge(looks []columns.Look, shape columns.Shape) []FileColumn {
	judged := columns.Judge(looks, shape)
	if at := columns.Find(judged, o.LabelColumn); at >= 0 {
		judged[at].Role, judged[at].Why = columns.Label, columns.WhyLabels
		if !columns.HasSignal(judged) && shape != columns.Matrix { // what looked like a clock is the only signal
			return o.judge(looks, columns.Matrix)
		}
	}
	for _, name := range o.Describing {
		at := columns.Find(judged, name)
		if at >= 0 && judged[at].Why != columns.WhyLabels && judged[at].Role != columns.Group {
			judged[at].Role, judged[at].Why = columns.Group, columns.WhySplit
		}
	}
	if !o.cutsEpochs() { // where epochs are cut, a column in blocks may give the events
		columns.FindGroups(looks, judged, shape)
	}
	if o.Channels == nil && o.trained().Columns == nil {
		return promote(judged, o.trained().Channels())
	}
	return promote(judged, o.Channels)
}

// promote makes signals of the columns that are asked for by name. Without a header, their numbers are their names.
func promote(judged []FileColumn, names []string) []FileColumn {
	judged = slices.Clone(judged)
	for _, name := range names {
		at := columns.Find(judged, name)
		if at >= 0 && (!table.IsNumber(name) || judged[at].Name == name) {
			judged[at].Role, judged[at].Why = columns.Signal, ""
		}
	}
	return judged
}

// usesOf finds the set's columns in one file. Where the set has none in common, the file is judged alone.
func (o Options) usesOf(sheet *table.Sheet, shape func(columns.Look) columns.Shape) ([]columns.Use, error) {
	own := func() []FileColumn {
		look := columns.LookAt(sheet)
		return o.judge([]columns.Look{look}, shape(look))
	}
	set := o.settled().Columns
	switch {
	case o.Reading == nil && o.set == nil:
		return columns.Uses(own()), nil
	case o.Reading != nil && o.Channels != nil:
		return o.usesForPicks(sheet, own)
	case set == nil:
		return o.usesWithoutColumns(sheet, own), nil
	case o.trained().Recorded != nil:
		return o.usesOfKept(sheet, own)
	}
	return columns.Match(set, sheet, own)
}

// usesOfKept matches a file to a model that keeps only some channels, which are all that the file needs.
func (o Options) usesOfKept(sheet *table.Sheet, own func() []FileColumn) ([]columns.Use, error) {
	set, kept := o.settled().Columns, o.trained().Channels()
	switch {
	case sheet.Named && !columns.AreNumbered(set):
		set = slices.DeleteFunc(slices.Clone(set), func(c FileColumn) bool {
			return c.Role == columns.Signal && !slices.Contains(kept, c.Name)
		})
	case len(sheet.Columns) == len(kept) && len(kept) < len(set):
		return columns.Uses(columnsNamed(kept)), nil
	}
	return columns.Match(set, sheet, own)
}

// usesForPicks reads a file whose channels the user picks for a model. Each gets the unit of the one it stands for.
func (o Options) usesForPicks(sheet *table.Sheet, own func() []FileColumn) ([]columns.Use, error) {
	set := o.settled().Columns
	if !sheet.Named && len(set) == len(sheet.Columns) {
		return columns.Uses(promote(set, o.Channels)), nil
	}
	uses := columns.Uses(own())
	signals, wanted := columns.Having(uses, columns.Signal), o.Reading.signalColumns()
	places, err := findByNameOrNumber(namesOf(signals), o.Channels)
	if err != nil || len(places) != len(wanted) {
		return uses, nil // the fault is reported when they are picked
	}
	picks, err := columns.InPlaceOf(wanted, nd.Pick(signals, places))
	for _, pick := range picks {
		uses[pick.Place].Scale = pick.Scale
	}
	return uses, err
}

// signalColumns returns the column of the training files that gave each channel, in the order of the channels.
func (r Reading) signalColumns() []FileColumn {
	signals := nd.Pick(r.Columns, columns.Places(r.Columns, columns.Signal))
	if places, err := nd.FindNames(namesOf(columns.Uses(signals)), r.Channels()); err == nil && places != nil {
		return nd.Pick(signals, places)
	}
	return signals
}

// usesWithoutColumns goes by names alone, unless that leaves a model more or fewer channels than it takes.
func (o Options) usesWithoutColumns(sheet *table.Sheet, own func() []FileColumn) []columns.Use {
	byName, isBare := columns.Bare(sheet)
	if !isBare || o.LabelColumn != "" {
		byName = o.judge([]columns.Look{columns.LookAt(sheet)}, columns.Matrix)
	}
	fits := func(judged []FileColumn) bool {
		return o.trained().takesChannels(len(columns.Places(judged, columns.Signal)))
	}
	if o.Reading == nil || fits(byName) || !o.Reading.isSeries() {
		return columns.Uses(byName)
	}
	judged := columns.WithoutConstants(own(), sheet, o.Reading.takesChannels)
	if fits(judged) {
		for j := range judged {
			if !sheet.Named {
				judged[j].Name = "" // their numbers are not those of the model's channels
			}
		}
		return columns.Uses(judged)
	}
	return columns.Uses(byName)
}

// fromSheet makes a recording of a text file's signals, with a row for each of its rows.
func (o Options) fromSheet(sheet *table.Sheet) (nd.Array, timeline, error) {
	if o.readsPoints(sheet) {
		return o.pointsFromSheet(sheet)
	}
	uses, err := o.usesOf(sheet, rowsOf)
	if err != nil {
		return nd.Array{}, timeline{}, err
	}
	signals := columns.Having(uses, columns.Signal)
	if len(signals) == 0 {
		return nd.Array{}, timeline{}, errors.New("none of its columns is a signal; pick some with --channels")
	}
	if err := o.firstFault(sheet, signals); err != nil {
		return nd.Array{}, timeline{}, err
	}
	if err := columns.CheckTurns(sheet, uses); err != nil && o.Labels == "" && o.trained().Kind != Vector {
		return nd.Array{}, timeline{}, err
	}
	a := gather(sheet, signals)
	timing := columns.TimingOf(sheet, uses)
	a.Rate = cmp.Or(sheet.Rate, o.rateOf(timing))
	marks, err := o.timelineOf(sheet, uses, timing)
	if err != nil {
		return nd.Array{}, timeline{}, err
	}
	// A rising column with no name may be the frequencies of a spectrogram, and says nothing of time.
	hasClock := slices.ContainsFunc(uses, func(u columns.Use) bool {
		return u.Role == columns.Clock && (sheet.Named || sheet.Columns[u.Place].Holds == table.Stamps)
	})
	if hasClock || sheet.Rate > 0 || marks.stretches != nil || marks.events != nil {
		a = a.WithRoles(nd.Time, "")
	}
	return a, marks, nil
}

// firstFault names a cell with no number in it, among the signals that will be kept.
func (o Options) firstFault(sheet *table.Sheet, signals []columns.Use) error {
	if places, err := nd.FindNames(namesOf(signals), o.Channels); err == nil && places != nil {
		signals = nd.Pick(signals, places)
	}
	for _, use := range signals {
		if err := sheet.Fault(use.Place); err != nil {
			return err
		}
	}
	return nil
}

func namesOf(uses []columns.Use) []string {
	names := make([]string, len(uses))
	for k, use := range uses {
		names[k] = use.Name
	}
	return names
}

// gather copies some columns of a sheet into a matrix, in the set's units.
func gather(sheet *table.Sheet, signals []columns.Use) nd.Array {
	width := len(signals)
	a := nd.Real(make([]float64, sheet.Rows()*width), sheet.Rows(), width)
	for k, use := range signals {
		c := sheet.Columns[use.Place]
		if c.Im != nil && a.Im == nil {
			a.Im = make([]float64, len(a.Re))
		}
		for row, v := range c.Re {
			a.Re[row*width+k] = use.Scale * v
		}
		for row, v := range c.Im {
			a.Im[row*width+k] = use.Scale * v
		}
	}
	// Numbers serve as names only to show which columns of a file with no header are the signals.
	names := namesOf(signals)
	hasNames := sheet.Named && !slices.ContainsFunc(names, table.IsNumber) && sheet.Rows() > 1
	hasPlaces := !sheet.Named && names[width-1] != strconv.Itoa(width)
	if width > 1 && (hasNames || hasPlaces) && !slices.Contains(names, "") {
		a.Axes = []nd.Axis{{}, {Names: names}}
	}
	return a
}

// rateOf returns the rate that a file's clock shows. Clocks jitter, so one that is near the set's gives the set's.
func (o Options) rateOf(timing columns.Timing) float64 {
	const clockTolerance = 0.03 // a loop that waits between readings runs this much faster or slower
	usual := cmp.Or(o.settled().ClockRate, o.trained().Rate)
	switch {
	case timing.Rate == 0:
		return 0
	case usual > 0 && math.Abs(timing.Rate/usual-1) <= max(clockTolerance, timing.Doubt):
		return cmp.Or(o.trained().Rate, usual)
	}
	return columns.RoundRate(timing.Rate)
}
