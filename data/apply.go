package data

import (
	"context"
	"slices"

	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/nd"
)

// Apply arranges and cuts the samples of a set that was not opened from files, as Open does with the same options.
// Under a model's Reading, each array stays one sample, unless the options give a Window or a Hop.
func (s *Set) Apply(ctx context.Context, opts Options) error {
	if err := opts.Check(); err != nil {
		return err
	}
	if opts.Reading != nil && opts.Window.Length == 0 && opts.Hop.Length == 0 {
		opts.Reading = new(opts.Reading.uncut())
	}
	s.stated = opts.stated()
	s.findGroups(labelColumn, opts)
	if opts.Reading == nil && len(s.Samples) > 0 && s.settleNamedPoints(ctx, opts) {
		opts.Kind = Points
	}
	return s.makeSamples(ctx, opts)
}

// settleNamedPoints is settlePoints for matrices whose columns have names, as those of a data frame do.
func (s *Set) settleNamedPoints(ctx context.Context, opts Options) bool {
	first, _ := lookAtSome(ctx, s.Samples, glance, sheetOf) // a fault is reported when its sample is used
	if len(first) == 0 || first[0] == nil {
		return false
	}
	sheets, _ := lookAtSome(ctx, s.Samples, surveyOfRecordings, sheetOf)
	sheets = slices.DeleteFunc(sheets, func(sheet *table.Sheet) bool { return sheet == nil })
	if !s.holdsPoints(sheets, opts) {
		return false
	}
	s.stated.Degrees = slices.ContainsFunc(sheets, func(sheet *table.Sheet) bool {
		t, err := opts.pointsIn(sheet)
		return err == nil && t.showsDegrees()
	})
	return true
}

// sheetOf returns the columns of a real matrix, with no lines of text, or nil if they have no names.
func sheetOf(a nd.Array) *table.Sheet {
	if len(a.Shape) != 2 || a.IsComplex() || a.Axis(1).Names == nil {
		return nil
	}
	sheet := &table.Sheet{Named: true}
	for j, values := range linesOf(a, 0) {
		sheet.Columns = append(sheet.Columns, table.Column{Name: a.Axes[1].Names[j], Holds: table.Numbers, Re: values})
	}
	return sheet
}

// Alike returns options under which more data, such as a test set, are read as this set was.
func (s *Set) Alike(ctx context.Context, opts Options) (Options, error) {
	reading, surveyed, err := s.Settle(ctx)
	if err != nil {
		return opts, err
	}
	s.Samples = surveyed
	opts.Reading = new(reading.Unguessed())
	return opts, nil
}
