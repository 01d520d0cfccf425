package data

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/survey"
)

// The survey of a set's files opens up to mostOpened of each format. Of large
// ones it opens as many as hold openedBytes between them, but at least fewestOpened.
const (
	mostOpened   = 24
	fewestOpened = 4
	openedBytes  = 4 << 20
)

// surveyFiles settles what must be known before any sample is read: the role of each
// column and channel, the colour map, and where the labels are.
func (s *Set) surveyFiles(ctx context.Context, opts Options) error {
	if err := s.surveyEEG(ctx, opts); err != nil {
		return err
	}
	if slices.ContainsFunc(s.Samples, func(sample Sample) bool { return sample.listed != nil }) {
		name, err := s.settleColourMap(ctx, opts)
		if err != nil {
			return err
		}
		s.stated.ColourMap = name
	}
	paths := s.someFiles(isText)
	sheets, err := par.Map(ctx, len(paths), func(i int) (*table.Sheet, error) {
		sheet, _ := readSheet(paths[i], opts) // a fault is reported, or skipped, when its sample is used
		return sheet, nil
	})
	if err != nil {
		return err
	}
	s.surveyed = map[string]*atomic.Pointer[table.Sheet]{}
	for i, path := range paths {
		s.surveyed[path] = new(atomic.Pointer[table.Sheet])
		s.surveyed[path].Store(sheets[i])
	}
	sheets = slices.DeleteFunc(sheets, func(sheet *table.Sheet) bool { return sheet == nil })
	if err := s.settleColumns(sheets, opts); err != nil {
		return err
	}
	return s.findLabelsInside(ctx, opts)
}

// someFiles picks, from all over the training side, files of one format that are yet to be read.
func (s *Set) someFiles(ofFormat func(path string) bool) []string {
	var paths []string
	for _, i := range trainingSide(s.Samples) {
		if sample := s.Samples[i]; sample.listed != nil && ofFormat(sample.File) {
			paths = append(paths, sample.File)
		}
	}
	paths = slices.Compact(paths)
	if len(paths) == 0 {
		return nil
	}
	count := int64(mostOpened)
	if info, err := os.Stat(paths[len(paths)/2]); err == nil {
		count = max(fewestOpened, min(count, openedBytes/max(1, info.Size())))
	}
	return survey.Evenly(paths, int(count))
}

// settleColumns decides for the whole set what each column of its text files is for.
func (s *Set) settleColumns(sheets []*table.Sheet, opts Options) (err error) {
	if len(sheets) == 0 || s.settlePoints(sheets, opts) {
		return nil
	}
	if opts.Reading == nil && !s.hasColumns {
		s.stated.Columns, err = commonColumns(sheets, opts)
	}
	if err != nil {
		return err
	}
	var rates []float64
	var takes []int
	hasLabels := false
	for _, sheet := range sheets {
		uses, _ := opts.usesOf(sheet, rowsOf) // the odd file is reported when its sample is used
		timing := columns.TimingOf(sheet, uses)
		if timing.Rate > 0 {
			rates = append(rates, timing.Rate)
		}
		if sheet.Breaks == nil || rowsOf(columns.LookAt(sheet)) == columns.Recording {
			takes = append(takes, 1+len(takesOf(sheet, timing)))
		}
		hasLabels = hasLabels || slices.ContainsFunc(uses, opts.isLabel)
		s.partedRows = s.partedRows || len(columns.Having(uses, columns.Group)) > 0
		s.ignoreColumns(uses, timing)
		s.ignoreLines(sheet)
	}
	if opts.Reading != nil { // each file is read by the model's rules and its own marks, whatever came with it
		s.stated.LabelledRows = opts.asksForRowLabels()
		s.partedRows = opts.Reading.isSeries() && opts.Reading.TimeAxis() >= 0
		return nil
	}
	if s.hasColumns {
		return nil
	}
	if rates != nil {
		s.stated.ClockRate = columns.RoundRate(linalg.Select(rates, len(rates)/2))
	}
	s.stated.Takes = showTakes(takes)
	s.stated.LabelledRows = hasLabels && !s.hasColumn(opts.labelName())
	return nil
}

// settleStackColumns leaves the counters and clocks out of a text file whose rows have labels in another file.
func (s *Set) settleStackColumns(sheet *table.Sheet, opts Options) {
	if opts.Labels == "" || opts.Reading != nil {
		return
	}
	judged := opts.judge([]columns.Look{columns.LookAt(sheet)}, columns.Samples)
	s.ignoreColumns(columns.Uses(judged), columns.Timing{})
	if slices.ContainsFunc(judged, FileColumn.MayBeSignal) { // names alone will not show a model which to leave out
		s.stated.Columns, s.stated.Table = judged, true
	}
}

// showTakes reports whether files with so many takes each are meant so. One empty line in one file may be a slip.
func showTakes(counts []int) bool {
	const surelyTakes = 3
	if len(counts) == 0 {
		return false
	}
	slices.Sort(counts)
	return counts[len(counts)/2] >= surelyTakes || len(counts) > 1 && counts[0] > 1
}

// commonColumns judges the columns that most of the files have. It returns none if the files
// differ, as spectrograms of many widths do, or if there is nothing to say of them.
func commonColumns(sheets []*table.Sheet, opts Options) ([]FileColumn, error) {
	alike := map[string][]columns.Look{}
	var commonest []columns.Look
	for _, sheet := range sheets {
		look := columns.LookAt(sheet)
		key := look.Key()
		alike[key] = append(alike[key], look)
		if len(alike[key]) > len(commonest) {
			commonest = alike[key]
		}
	}
	columns.UsualOrderFirst(commonest)
	typical := commonest[0]
	// Files with no header have only their width in common, so nearly all must have it.
	const leastBareShare = 0.8
	isBare := !typical.Named || columns.HasNumbersForNames(typical)
	if isBare && float64(len(commonest)) < leastBareShare*float64(len(sheets)) {
		return nil, nil
	}
	shape := rowsOf(typical)
	if len(commonest) >= fewestOpened { // what many files agree on is no chance, however short they are
		shape = rowsOfAtLeast(typical, 0)
	}
	if shape == columns.Matrix && len(commonest) >= fewestOpened && opts.mayBeSignals() {
		shape = columns.Matrices
	}
	judged := opts.judge(commonest, shape)
	isLearntFrom := len(commonest) > 1 || slices.ContainsFunc(columns.Uses(judged), opts.isLabel)
	if isLearntFrom && opts.Channels == nil && opts.mayBeSignals() {
		if err := columns.CheckCodes(commonest, judged, shape); err != nil {
			return nil, err
		}
	}
	allSignals := len(columns.Places(judged, columns.Signal)) == len(judged)
	needsValues := slices.ContainsFunc(judged, FileColumn.MayBeSignal)
	mayBeAnything := shape == columns.Matrix || shape == columns.Matrices && !needsValues
	if mayBeAnything && opts.LabelColumn == "" || isBare && allSignals {
		return nil, nil
	}
	return judged, nil
}

// mayBeSignals reports whether the user has left it open that the samples are channels against time.
func (o Options) mayBeSignals() bool { return o.Kind == "" || o.Kind == Signal || o.Kind == IQ }

// ignoreColumns lists the columns that are no signals.
func (s *Set) ignoreColumns(uses []columns.Use, timing columns.Timing) {
	for _, use := range uses {
		name, why := use.Name, use.Why.String()
		if use.Role == columns.Signal || name == "" && use.Role == columns.Other {
			continue
		}
		if name == "" || table.IsNumber(name) {
			name = fmt.Sprint("column ", use.Place+1)
		}
		if use.Role == columns.Clock && timing.Rate > 0 {
			why += fmt.Sprintf("; it shows %g Hz", columns.RoundRate(timing.Rate))
			timing.Rate = 0
		}
		if s.ignore(name, why) && use.MayBeSignal() {
			s.note("left out %s, which is %s; --channels can keep it", name, use.Why.String())
		}
	}
}

// ignoreLines lists the lines among a file's rows that are not rows.
func (s *Set) ignoreLines(sheet *table.Sheet) {
	if len(sheet.Skipped) > 0 {
		const format = "they are messages, or were cut short, as is line %d of a file with %d of them"
		s.ignore("lines that are not rows", fmt.Sprintf(format, sheet.Skipped[0], len(sheet.Skipped)))
	}
}

// hasColumn reports whether any sample has a value in a column.
func (s *Set) hasColumn(name string) bool {
	return slices.ContainsFunc(s.Samples, func(sample Sample) bool { return sample.Columns[name] != "" })
}

// asksForRowLabels reports whether, under a model, a recording with no label of its own may have one on each row.
func (o Options) asksForRowLabels() bool {
	return o.Reading.LabelledRows || o.LabelColumn != "" && o.Reading.TimeAxis() >= 0
}

// findLabelsInside looks in recordings that are not text for a label column that nothing else has given.
// Under a model, each sample's own row decides, so that its answer does not depend on the others.
func (s *Set) findLabelsInside(ctx context.Context, opts Options) error {
	if opts.labelsAreInEvents(s.Samples[0].File) {
		s.stated.LabelledRows = false
		return nil
	}
	if opts.Reading != nil {
		lacksLabel := false
		for _, sample := range s.Samples {
			hasLabel := sample.Columns[opts.labelName()] != ""
			if sample.listed != nil {
				sample.listed.listedLabel = hasLabel
			}
			lacksLabel = lacksLabel || !hasLabel && sample.marks != nil
		}
		s.stated.LabelledRows = lacksLabel && opts.asksForRowLabels()
		return nil
	}
	first := s.Samples[trainingSide(s.Samples)[0]]
	if s.hasColumn(opts.labelName()) || first.marks == nil || isText(first.File) {
		return nil
	}
	if opts.LabelColumn == "" && !labelsItsFrames(ctx, first.File, opts) {
		return nil
	}
	s.stated.LabelledRows = true
	if _, err := first.Load(ctx); errors.Is(err, errNoLabelTrack) {
		s.stated.LabelledRows = false
	}
	return ctx.Err()
}
