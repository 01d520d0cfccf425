package data

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/nd"
)

// statesPoints reports whether the user, a model or the survey of a set's files has said that they hold points.
func (o Options) statesPoints() bool {
	if o.Reading != nil {
		return o.Reading.Kind == Points
	}
	namesColumn := func(entry string) bool {
		_, err := columns.ParseQuantities([]string{entry})
		return err == nil && strings.Contains(entry, "=")
	}
	isImplied := o.Kind == "" && slices.ContainsFunc(o.Channels, namesColumn)
	return o.Kind == Points || o.settled().Kind == Points || isImplied
}

// takesForFramesOfPoints reports whether an array has the shape of frames x points x quantities under a model,
// which is that of a stack of its samples but for the column of frames.
func (o Options) takesForFramesOfPoints(shape []int) bool {
	return o.trained().Kind == Points && len(shape) == 3 && shape[2] != len(o.trained().Channels()) && o.Stack == ""
}

// leavesKindOpen reports whether nothing has been said that rules out points.
func (o Options) leavesKindOpen() bool {
	return o.Kind == "" && o.Reading == nil && o.Axes == nil && !o.Transpose && o.Labels == ""
}

// readsPoints reports whether a text file is to be read as points. Outside a set, it is judged alone.
func (o Options) readsPoints(sheet *table.Sheet) bool {
	return o.statesPoints() || o.set == nil && o.leavesKindOpen() && o.showsPoints(sheet)
}

// showsPoints tells a table of points from a signal with channels x, y and z, which has one row for each frame or
// time. Rows of a signal may share a time, so only a number for each frame, or a radar's quantities, show points.
func (o Options) showsPoints(sheet *table.Sheet) bool {
	t, err := o.pointsIn(sheet)
	switch {
	case err != nil || !sheet.Named:
		return false
	case t.layout.Has(columns.Frame) && t.layout.NamesRadar():
		return true
	}
	return comesInFrames(t.counter()) && (t.layout.Has(columns.Frame) || t.layout.NamesRadar() ||
		t.layout.Has(columns.Doppler, columns.Intensity))
}

// pointsIn finds the quantities in a text file.
func (o Options) pointsIn(sheet *table.Sheet) (pointTable, error) {
	heads, values := make([]FileColumn, len(sheet.Columns)), make([][]float64, len(sheet.Columns))
	usual := o.usualQuantities(len(heads), false)
	for j, c := range sheet.Columns {
		heads[j], values[j] = FileColumn{Name: c.Name, Unit: c.Unit}, c.Re
		if !sheet.Named {
			heads[j].Name = usual[j]
		}
	}
	t, err := o.newPointTable(heads, values)
	for _, q := range []columns.Quantity{columns.Z, columns.Elevation, columns.Doppler, columns.Intensity} {
		if t.layout.Has(q) && sheet.Columns[t.layout[q].Place].Holds == table.Empty { // the radar has none to give
			delete(t.layout, q)
		}
	}
	return t, err
}

// holdsPoints goes by what has been said, or else by what most of the sheets show.
func (s *Set) holdsPoints(sheets []*table.Sheet, opts Options) bool {
	if opts.statesPoints() {
		return true
	}
	if !opts.leavesKindOpen() || s.hasColumns {
		return false
	}
	showing := slices.DeleteFunc(slices.Clone(sheets), func(sheet *table.Sheet) bool {
		return !opts.showsPoints(sheet)
	})
	return 2*len(showing) > len(sheets)
}

// settlePoints reports whether most of a set's text files hold points, and if so settles how they are read.
func (s *Set) settlePoints(sheets []*table.Sheet, opts Options) bool {
	if !s.holdsPoints(sheets, opts) {
		return false
	}
	s.stated.Kind = Points
	hasLabels := false
	for _, sheet := range sheets {
		t, err := opts.pointsIn(sheet)
		if err != nil {
			continue // it is reported, or skipped, when its sample is used
		}
		s.stated.Degrees = s.stated.Degrees || opts.Reading == nil && !s.hasColumns && t.showsDegrees()
		hasLabels = hasLabels || opts.labelPlace(t) >= 0
		s.partedRows = s.partedRows || opts.groupPlaces(sheet, t) != nil
		s.ignoreBesidePoints(t, opts)
		s.ignoreLines(sheet)
	}
	if opts.Reading != nil { // each file is read by its own marks, whatever came with it
		s.stated.LabelledRows, s.partedRows = opts.asksForRowLabels(), true
	} else if !s.hasColumns {
		s.stated.LabelledRows = hasLabels && !s.hasColumn(opts.labelName())
	}
	return true
}

// ignoreBesidePoints lists the columns that give none of the quantities.
func (s *Set) ignoreBesidePoints(t pointTable, opts Options) {
	reasons := map[int]string{opts.labelPlace(t): columns.WhyLabels.String()}
	for q, use := range t.layout {
		switch {
		case q == t.frameQuantity(), q != columns.Time && q != columns.Point && q != columns.Frame:
			reasons[use.Place] = ""
		case q == columns.Time:
			reasons[use.Place] = "a clock, which gives the frame rate"
		}
	}
	for j, head := range t.heads {
		reason, isKnown := reasons[j]
		if !isKnown {
			reason = "it is not a point's frame, position, Doppler or intensity"
		}
		if areNumbers([]string{head.Name}) {
			head.Name = fmt.Sprint("column ", j+1)
		}
		if reason != "" {
			s.ignore(head.Name, reason)
		}
	}
}

// labelPlace returns the column that gives each row a label, or -1.
func (o Options) labelPlace(t pointTable) int { return columns.Find(t.heads, o.labelAsGiven()) }

// groupPlaces returns the columns that say which person or take each frame is from.
func (o Options) groupPlaces(sheet *table.Sheet, t pointTable) (places []int) {
	counter := t.counter()
	for j, head := range t.heads {
		isDescribing := slices.Contains(o.sideColumns(), table.ColumnName(head.Name))
		if j == o.labelPlace(t) || !isDescribing && !columns.NamesGroup(head.Name) {
			continue
		}
		const fewestFrames = 3 // on average; a column that changes more often numbers points or frames
		frames := len(slices.Compact(slices.Clone(counter)))
		changes := trackOf(sheet, j, head.Name).changes
		changesInFrame := func(row int) bool { return counter[row] == counter[row-1] }
		if fewestFrames*len(changes) < frames && !slices.ContainsFunc(changes, changesInFrame) {
			places = append(places, j)
		}
	}
	return places
}

// pointsFromSheet is fromSheet for points. The places of its timeline count rows.
func (o Options) pointsFromSheet(sheet *table.Sheet) (rows nd.Array, marks timeline, err error) {
	t, err := o.pointsIn(sheet)
	if err != nil {
		return rows, marks, err
	}
	if rows, err = o.rowsOfPoints(t); err != nil {
		return rows, marks, err
	}
	if at := nd.FirstNonFinite(rows.Re); at >= 0 {
		return rows, marks, t.faultIn(sheet, at%sheet.Rows())
	}
	rows.Rate = sheet.Rate
	if clock, hasClock := t.layout[columns.Time]; hasClock && rows.Rate == 0 {
		holds := sheet.Columns[clock.Place].Holds
		rate := columns.FrameRate(clock.Column, holds, t.column(columns.Time), t.counter())
		rows.Rate = o.rateOf(columns.Timing{Rate: rate})
	}
	var tracks []track
	if at := o.labelPlace(t); at >= 0 && o.labelsRows() {
		tracks = append(tracks, trackOf(sheet, at, o.labelName()))
	}
	for _, at := range o.groupPlaces(sheet, t) {
		tracks = append(tracks, trackOf(sheet, at, table.ColumnName(t.heads[at].Name)))
	}
	marks.length = sheet.Rows()
	if tracks != nil && o.set != nil {
		marks.stretches, err = stretchesOf(sheet.Rows(), tracks, nil)
	}
	return rows, marks, err
}

// faultIn names the cell that leaves a row without a number.
func (t pointTable) faultIn(sheet *table.Sheet, row int) error {
	for _, q := range columns.Quantities {
		if use, found := t.layout[q]; found && (math.IsNaN(t.column(q)[row]) || math.IsInf(t.column(q)[row], 0)) {
			const format = "line %d, column %q: %.40q is not a number; mend or remove that line"
			return fmt.Errorf(format, sheet.Lines[row], use.Name, sheet.Cells(row).Cell(use.Place))
		}
	}
	return fmt.Errorf("line %d has a number that is too large; mend or remove it", sheet.Lines[row])
}

// noPointsIf words the fault of a text file with no rows, if it was to hold points.
func (o Options) noPointsIf(err error) error {
	if o.statesPoints() && (errors.Is(err, table.ErrNoNumbers) || errors.Is(err, table.ErrEmpty)) {
		return errNoPoints
	}
	return err
}

// addPoints adds a text file as one recording, if it holds points.
func (s *Set) addPoints(path string, sheet *table.Sheet, opts Options) (found bool, err error) {
	if !s.settlePoints([]*table.Sheet{sheet}, opts) {
		return false, nil
	}
	rows, marks, err := opts.pointsFromSheet(sheet)
	read := func(context.Context) (nd.Array, timeline, error) { return rows, marks, nil }
	s.Samples, s.Form = append(s.Samples, markedSample(path, read)), oneRecording
	return true, err
}
