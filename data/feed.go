package data

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/nd"
)

// ReadFeed is ReadRecording for a replay. It also returns the time samples that follow a break in the recording.
// Points keep the file's own frame numbers, and a frame with nothing in it may have a point at the origin.
func ReadFeed(ctx context.Context, path string, opts Options) (a nd.Array, gaps []int, err error) {
	a, marks, err := readWhole(ctx, path, opts)
	if err != nil || !HoldsPoints(a) {
		return a, marks.gaps, inFile(path, err)
	}
	if frames := a.Re[:a.Shape[1]]; isShuffled(frames) {
		order := nd.Range(len(frames))
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(frames[i], frames[j]) })
		a = a.Along(1, order)
	}
	return a, nil, nil
}

// IsText reports whether a file's name says that it holds lines of text.
func IsText(path string) bool { return isText(path) }

// PointRows turns the rows of a text feed into points, one at a time, by the rules for a file.
// It serves package stream.
type PointRows struct {
	Channels []string // those of PointChannels that each point has
	Rate     float64  // frames a second, or 0

	opts   Options
	row    pointTable       // with room for one; its column of frames is that of by
	by     columns.Quantity // tells the frames apart
	period float64          // of a clock that does so

	frame, last float64 // of the latest row, and its value of by
}

// PointRows learns from the first rows of a feed which column is which. It returns nil if they are not points.
func (o Options) PointRows(head *table.Sheet) (*PointRows, error) {
	if !o.readsPoints(head) {
		return nil, nil
	}
	t, err := o.pointsIn(head)
	if err != nil {
		return nil, err
	}
	rows, err := o.rowsOfPoints(t)
	if err != nil {
		return nil, err
	}
	p := &PointRows{Channels: rows.Axis(0).Names, Rate: cmp.Or(o.Rate, head.Rate, o.trained().Rate)}
	p.by, p.last = t.frameQuantity(), math.NaN()
	if p.by == columns.Time {
		p.period = usualPeriod(t.column(columns.Time))
	}
	p.opts = Options{Reading: &Reading{
		Axes:    rows.Axes,
		Degrees: o.trained().Degrees || t.showsDegrees(),
	}}
	p.row = pointTable{heads: t.heads, values: make([][]float64, len(t.heads)), layout: maps.Clone(t.layout)}
	p.row.layout[columns.Frame] = t.layout[p.by]
	return p, nil
}

// Point takes a value from each column, which is NaN where there is none. It returns nil if the row is damaged.
func (p *PointRows) Point(values []float64) []float64 {
	for j := range p.row.values {
		p.row.values[j] = values[j : j+1]
	}
	one, err := p.opts.rowsOfPoints(p.row)
	if err != nil || nd.FirstNonFinite(one.Re) >= 0 {
		return nil
	}
	point := one.Re
	step := point[0] - p.last // NaN for the first row
	p.last = point[0]
	switch {
	case p.by == columns.Frame:
		return point
	case p.by == columns.Point && step <= 0, p.by == columns.Time && step < 0:
		p.frame++
	case p.by == columns.Time && step > 0:
		if math.IsInf(p.period, 0) { // the first rows were all of one frame
			p.period = step
		}
		p.frame += max(1, math.Round(step/p.period))
	}
	point[0] = p.frame
	return point
}
