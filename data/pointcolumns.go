package data

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// A pointTable is the columns of a text file or an array with a row for each point.
type pointTable struct {
	heads  []FileColumn
	values [][]float64 // of each column; NaN where a cell has no number
	layout columns.PointLayout
}

// newPointTable finds the quantities that are to be read.
func (o Options) newPointTable(heads []FileColumn, values [][]float64) (t pointTable, err error) {
	t = pointTable{heads: heads, values: values}
	if t.layout, err = o.findQuantities(heads); err != nil {
		return t, err
	}
	has := strings.Join(columns.NamesOf(heads), ", ")
	if !t.layout.HasPosition() {
		const format = "points need columns x and y, or range and azimuth, and it has %.300s; " +
			"say which is which, as in --channels frame=1,x=2,y=3,doppler=4"
		return t, fmt.Errorf(format, has)
	}
	if !t.layout.Has(columns.Frame) && !t.layout.Has(columns.Time) && !t.layout.Has(columns.Point) {
		const format = "points need a column of frame numbers, and it has %.300s; " +
			"name it with the other channels to keep, as in --channels frame=1,z,doppler"
		return t, fmt.Errorf(format, has)
	}
	return t, nil
}

// findQuantities goes by the user's list, or else by a model's where the file has those columns, or else by names.
func (o Options) findQuantities(heads []FileColumn) (columns.PointLayout, error) {
	given, err := columns.ParseQuantities(o.Channels)
	if err != nil {
		return nil, err
	}
	if o.Channels != nil {
		return columns.FindQuantities(heads, given)
	}
	byName, _ := columns.FindQuantities(heads, nil) // only a given column can be missing
	given, err = columns.ParseQuantities(o.trained().PointColumns)
	if err != nil {
		return nil, err
	}
	for q, column := range given {
		if areNumbers([]string{column}) && byName.Has(q) { // a header says more than a place does
			delete(given, q)
		}
	}
	if asTrained, err := columns.FindQuantities(heads, given); err == nil {
		return asTrained, nil
	}
	return byName, nil
}

// column returns the values of a quantity, which the table must have.
func (t pointTable) column(q columns.Quantity) []float64 { return t.values[t.layout[q].Place] }

// measured returns a copy of a quantity in metres, metres a second or radians, or nil if there is none.
// usual is the size of its unit if it states none.
func (t pointTable) measured(q columns.Quantity, usual float64) []float64 {
	if !t.layout.Has(q) {
		return nil
	}
	values := slices.Clone(t.column(q))
	for row := range values {
		values[row] *= cmp.Or(t.layout[q].Scale, usual)
	}
	return values
}

// showsDegrees reports whether an angle that states no unit is too large to be in radians.
func (t pointTable) showsDegrees() bool {
	return slices.ContainsFunc([]columns.Quantity{columns.Azimuth, columns.Elevation}, func(q columns.Quantity) bool {
		return t.layout.Has(q) && t.layout[q].Scale == 0 &&
			slices.ContainsFunc(t.column(q), func(angle float64) bool { return math.Abs(angle) > 2*math.Pi })
	})
}

// position returns x, y and z, which is nil for a radar that has none. From angles, y points away from the radar:
//
//	x = r cos(elevation) sin(azimuth)    y = r cos(elevation) cos(azimuth)    z = r sin(elevation)
func (t pointTable) position(inDegrees bool) (x, y, z []float64) {
	if t.layout.Has(columns.X, columns.Y) {
		return t.measured(columns.X, 1), t.measured(columns.Y, 1), t.measured(columns.Z, 1)
	}
	angleUnit := 1.0
	if inDegrees || t.showsDegrees() {
		angleUnit = columns.Degree
	}
	ranges := t.measured(columns.Range, 1)
	azimuths, elevations := t.measured(columns.Azimuth, angleUnit), t.measured(columns.Elevation, angleUnit)
	x, y = make([]float64, len(ranges)), make([]float64, len(ranges))
	if elevations != nil {
		z = make([]float64, len(ranges))
	}
	for row, r := range ranges {
		if z != nil {
			z[row] = r * math.Sin(elevations[row])
			r *= math.Cos(elevations[row])
		}
		x[row] = r * math.Sin(azimuths[row])
		y[row] = r * math.Cos(azimuths[row])
	}
	return x, y, z
}

// frameQuantity returns the quantity that tells the frames apart.
func (t pointTable) frameQuantity() columns.Quantity {
	hasClock := t.layout.Has(columns.Time) && comesInFrames(t.column(columns.Time))
	switch {
	case t.layout.Has(columns.Frame) && !(hasClock && countsWithin(t.column(columns.Frame), t.column(columns.Time))):
		return columns.Frame
	case hasClock || !t.layout.Has(columns.Point):
		return columns.Time
	}
	return columns.Point
}

// comesInFrames reports whether rows often share a value with the one before, as the points of a frame do.
func comesInFrames(values []float64) bool {
	const leastShare = 0.25
	changes := len(slices.Compact(slices.Clone(values)))
	return float64(len(values)-changes) >= leastShare*float64(len(values))
}

// countsWithin reports whether a counter numbers the rows that share a time, whatever its name says.
func countsWithin(counter, times []float64) bool {
	for row := 1; row < len(counter); row++ {
		expected := counter[0]
		if times[row] == times[row-1] {
			expected = counter[row-1] + 1
		}
		if counter[row] != expected {
			return false
		}
	}
	return times[0] != times[len(times)-1]
}

// counter returns the number of each row's frame.
func (t pointTable) counter() []float64 {
	q := t.frameQuantity()
	values := t.column(q)
	switch q {
	case columns.Frame:
		return values
	case columns.Time:
		return framesByClock(values)
	}
	frames := make([]float64, len(values))
	for row := 1; row < len(values); row++ {
		frames[row] = frames[row-1]
		if values[row] <= values[row-1] {
			frames[row]++
		}
	}
	return frames
}

// usualPeriod returns the median time from one frame to the next, which is infinite if there is only one.
func usualPeriod(times []float64) float64 {
	var steps []float64
	for row := 1; row < len(times); row++ {
		if step := times[row] - times[row-1]; step > 0 {
			steps = append(steps, step)
		}
	}
	if steps == nil {
		return math.Inf(1)
	}
	return linalg.Median(steps)
}

// framesByClock starts a frame wherever the time changes. A step of several usual ones leaves a gap.
func framesByClock(times []float64) []float64 {
	usual := usualPeriod(times)
	frames := make([]float64, len(times))
	for row := 1; row < len(times); row++ {
		frames[row] = frames[row-1]
		if step := times[row] - times[row-1]; step != 0 {
			frames[row] += max(1, math.Round(step/usual))
		}
	}
	return frames
}

// isEmptyFrame reports whether a row has no position at all, and so only says that its frame had no points.
func (t pointTable) isEmptyFrame(row int) bool {
	first, second := columns.X, columns.Y
	if !t.layout.Has(first, second) {
		first, second = columns.Range, columns.Azimuth
	}
	return math.IsNaN(t.column(first)[row]) && math.IsNaN(t.column(second)[row])
}

// rowsOfPoints returns the table's rows as they come, under the names of PointChannels.
// A row for an empty frame is a point at the origin.
func (o Options) rowsOfPoints(t pointTable) (nd.Array, error) {
	x, y, z := t.position(o.settled().Degrees || o.trained().Degrees)
	all := [][]float64{t.counter(), x, y, z, t.measured(columns.Doppler, 1), t.measured(columns.Intensity, 1)}
	for row := range x {
		if !t.isEmptyFrame(row) {
			continue
		}
		for _, channel := range all[1:] {
			if channel != nil {
				channel[row] = 0
			}
		}
	}
	var names []string
	var channels [][]float64
	for k, name := range PointChannels {
		if all[k] != nil {
			names, channels = append(names, name), append(channels, all[k])
		}
	}
	return o.keepPointChannels(pointsArray(names, channels, 0), columns.NamesOf(t.heads))
}

// wantedPointChannels returns those of a model, or else those that the user lists, or nil for all that there are.
func (o Options) wantedPointChannels() []string {
	if o.Reading != nil || o.Channels == nil {
		return o.trained().Channels()
	}
	given, _ := columns.ParseQuantities(o.Channels) // its fault is reported when the columns are found
	if _, listed := given[columns.Elevation]; listed {
		given[columns.Z] = ""
	}
	wanted := slices.Clone(PointChannels[:fewestPointChannels])
	for _, name := range PointChannels[fewestPointChannels:] {
		if _, listed := given[columns.Quantity(name)]; listed {
			wanted = append(wanted, name)
		}
	}
	return wanted
}

// keepPointChannels keeps the channels that are wanted. has names the columns of the file.
func (o Options) keepPointChannels(rows nd.Array, has []string) (nd.Array, error) {
	wanted, names := o.wantedPointChannels(), rows.Axis(0).Names
	if wanted == nil || slices.Equal(wanted, names) {
		return rows, nil
	}
	var places []int
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			cure := fmt.Sprintf("Name it as in --channels %s=COLUMN", name)
			if o.Reading != nil {
				cure = "The training samples have it, so " + strings.ToLower(cure[:1]) + cure[1:] +
					", or train on fewer --channels"
			}
			return rows, columns.Missing{Name: name, Has: has, Cure: cure}
		}
		places = append(places, slices.Index(names, name))
	}
	return rows.Along(0, places), nil
}

// pointRows is rowsOfPoints for an array: a matrix of points and their quantities, either
// way round, or frames x points x quantities, in which short frames are filled with 0 or NaN.
func (o Options) pointRows(a nd.Array) (nd.Array, error) {
	if slices.Contains(a.Shape, 0) {
		return a, errNoPoints
	}
	if err := a.CheckShape(); err != nil {
		return a, err
	}
	if HoldsPoints(a) {
		return o.keepPointChannels(a, a.Axis(0).Names)
	}
	if a.IsComplex() || len(a.Shape) < 2 || len(a.Shape) > 3 {
		return a, fmt.Errorf("it is %s, and points are a real matrix with a row for each", a)
	}
	axis := o.quantityAxis(a)
	values := slices.Collect(slices.Chunk(a.MoveAxis(axis, 0).Re, len(a.Re)/a.Shape[axis]))
	names := a.Axis(axis).Names
	if len(a.Shape) == 3 {
		frames := make([]float64, len(values[0]))
		for row := range frames {
			frames[row] = float64(row / a.Shape[1])
		}
		values = append(values, frames)
	}
	if names == nil {
		names = o.usualQuantities(a.Shape[axis], len(a.Shape) == 3)
	}
	if len(a.Shape) == 3 {
		names = append(slices.Clone(names), string(columns.Frame))
	}
	t, err := o.newPointTable(columnsNamed(names), values)
	if err != nil {
		return a, err
	}
	rows, err := o.rowsOfPoints(t)
	rows.Rate = a.Rate
	return rows, err
}

// quantityAxis returns the axis of an array of points along which their quantities lie.
func (o Options) quantityAxis(a nd.Array) int {
	last := len(a.Shape) - 1
	switch {
	case last > 1 || a.Axis(last).Names != nil:
		return last
	case a.Axis(0).Names != nil:
		return 0
	case a.StatesTime():
		return 1 - a.TimeAxis()
	case o.numbersColumns():
		return last
	}
	mayBeQuantities := func(size int) bool {
		if wanted := o.trained().Channels(); wanted != nil {
			return size == len(wanted)
		}
		return size >= fewestPointChannels && size <= len(PointChannels)
	}
	if mayBeQuantities(a.Shape[0]) && !mayBeQuantities(a.Shape[last]) {
		return 0
	}
	return last
}

// numbersColumns reports whether the user, or a model, says by number which column is which.
func (o Options) numbersColumns() bool {
	return slices.ContainsFunc(slices.Concat(o.Channels, o.trained().PointColumns), func(entry string) bool {
		_, column, isGiven := strings.Cut(entry, "=")
		return isGiven && areNumbers([]string{column})
	})
}

// usualQuantities names columns that have no names: as a model has them, or in the order of PointChannels.
// Where nothing says what so many are, they get their numbers.
func (o Options) usualQuantities(count int, lacksFrame bool) []string {
	usual, trained := PointChannels, o.trained().Channels()
	skipped := 0
	if lacksFrame {
		skipped = 1
	}
	if len(trained) == skipped+count {
		usual = trained
	}
	if o.numbersColumns() || skipped+count > len(usual) {
		return numbering(count)
	}
	return usual[skipped : skipped+count]
}
