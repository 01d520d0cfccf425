package render

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

// A coordinate is a value for each point, and the part of its axis that is shown.
type coordinate struct {
	label  string
	values []float64
	lo, hi float64
}

// pointPanels shows points from above and from the front, and their distance and Doppler against time.
// Where the radar gives no z, or no Doppler, x against time fills the room.
func pointPanels(a nd.Array) (panels []*plot.Plot, remark string) {
	channel := func(name string) coordinate {
		at := slices.Index(a.Axis(0).Names, name)
		if at < 0 {
			return coordinate{}
		}
		c := coordinate{label: name, values: a.Slice(at).Re}
		c.lo, c.hi = usualSpan(c.values)
		return c
	}
	x, y, z, doppler := channel("x"), channel("y"), channel("z"), channel("doppler")
	time, frames := timeOfPoints(a)
	widenAlike(&x, &y, &z)
	if doppler.values != nil {
		doppler.hi = fastestShown(doppler.values)
		doppler.lo = -doppler.hi
	}
	const wider = 0.15 // on each side, as a panel is wider than it is high
	x.lo, x.hi = x.lo-wider*(x.hi-x.lo), x.hi+wider*(x.hi-x.lo)

	panels = append(panels, trackPanel("from above", x, y, frames))
	if z.values != nil {
		panels = append(panels, trackPanel("from the radar", x, z, frames))
	}
	panels = append(panels, trackPanel("y against time", time, y, frames))
	if doppler.values != nil {
		panels = append(panels, trackPanel("Doppler against time", time, doppler, frames))
	}
	if len(panels) < panelsAcross {
		panels = append(panels, trackPanel("x against time", time, x, frames))
	}
	outside := 0
	for i := range frames {
		if !x.shows(i) || !y.shows(i) || !z.shows(i) || !doppler.shows(i) {
			outside++
		}
	}
	const format = "%d points in %.0f frames, %d off the axes; dark is early, and the line joins each frame's median"
	return panels, fmt.Sprintf(format, len(frames), slices.Max(frames)+1, outside)
}

// arePoints reports whether a sample is a radar's points, as they were read or as dsp.Points places them.
func arePoints(a nd.Array) bool {
	names := a.Axis(0).Names
	arePlaced := len(a.Shape) == 2 && len(names) > 3 && slices.Equal(names[:3], []string{"time", "x", "y"}) &&
		names[len(names)-1] == "weight"
	return arePlaced || data.HoldsPoints(a)
}

// timeOfPoints returns each point's time, and the number of its frame.
func timeOfPoints(a nd.Array) (time coordinate, frames []float64) {
	first := a.Slice(0).Re
	if !data.HoldsPoints(a) {
		times := slices.Compact(slices.Sorted(slices.Values(first)))
		for _, t := range first {
			frames = append(frames, float64(sort.SearchFloat64s(times, t)))
		}
		return coordinate{label: "share of the gesture", values: first, hi: 1}, frames
	}
	label, step := timeScale(a.Rate)
	time = coordinate{label: label, lo: -step / 2, hi: (slices.Max(first) + 0.5) * step}
	for _, frame := range first {
		time.values = append(time.values, frame*step)
	}
	return time, first
}

// shows reports whether point i lies on the axis, or there is no such axis.
func (c coordinate) shows(i int) bool {
	return c.values == nil || c.lo <= c.values[i] && c.values[i] <= c.hi
}

// usualSpan returns limits that hold all the values but those far from the rest, as false alarms are.
func usualSpan(values []float64) (lo, hi float64) {
	const tail, reach, margin = 0.1, 1, 0.05
	sorted := slices.Sorted(slices.Values(values))
	inner := int(tail * float64(len(sorted)))
	lo, hi = sorted[inner], sorted[len(sorted)-1-inner]
	spread := hi - lo
	if spread == 0 {
		spread = sorted[len(sorted)-1] - sorted[0]
	}
	near := slices.DeleteFunc(sorted, func(v float64) bool { return v < lo-reach*spread || v > hi+reach*spread })
	lo, hi = near[0], near[len(near)-1]
	if lo == hi {
		return lo - 0.5, hi + 0.5
	}
	return lo - margin*(hi-lo), hi + margin*(hi-lo)
}

// fastestShown returns the limit of the axis of Doppler. The fastest points matter, so only wild ones lie beyond it.
func fastestShown(doppler []float64) float64 {
	const usualShare, reach, margin = 0.9, 5, 1.05
	var speeds []float64
	for _, v := range doppler {
		if v != 0 {
			speeds = append(speeds, math.Abs(v))
		}
	}
	if speeds == nil {
		return 1
	}
	usual := linalg.Select(speeds, int(usualShare*float64(len(speeds)-1)))
	return margin * slices.Max(slices.DeleteFunc(speeds, func(speed float64) bool { return speed > reach*usual }))
}

// widenAlike gives the axes of position one length, so that a gesture keeps its proportions.
// An axis along which nothing varies, as z does not for a flat radar, has no say in it.
func widenAlike(axes ...*coordinate) {
	longest := 0.0
	for _, c := range axes {
		if c.values != nil && slices.Min(c.values) < slices.Max(c.values) {
			longest = max(longest, c.hi-c.lo)
		}
	}
	for _, c := range axes {
		if middle := (c.lo + c.hi) / 2; longest > 0 {
			c.lo, c.hi = middle-longest/2, middle+longest/2
		}
	}
}

func trackPanel(title string, across, up coordinate, frames []float64) *plot.Plot {
	p := newPanel(title, across.label, up.label)
	p.Add(track{across.values, up.values, frames})
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = across.lo, across.hi, up.lo, up.hi
	return p
}

// A track is points in the order of their frames.
type track struct{ x, y, frames []float64 }

// Plot draws a dot for each point, in the colour of its time, and a line through the median of each frame.
func (t track) Plot(c draw.Canvas, p *plot.Plot) {
	const mostDots, mostFrames, dotRadius, lightest = 4000, 400, 1.8, 235
	toX, toY := p.Transforms(&c)
	last := max(1, slices.Max(t.frames))
	for _, i := range survey.Evenly(nd.Range(len(t.x)), mostDots) {
		shade := heat[int(lightest*max(0, t.frames[i])/last)]
		style := draw.GlyphStyle{Color: shade, Radius: dotRadius, Shape: draw.CircleGlyph{}}
		c.DrawGlyph(style, vg.Point{X: toX(t.x[i]), Y: toY(t.y[i])})
	}
	const fewestPoints = 3 // in a frame; the median of fewer may be a false alarm
	isSparse := len(t.frames) < fewestPoints*len(slices.Compact(slices.Clone(t.frames)))
	var medians []vg.Point
	for lo, hi := 0, 0; lo < len(t.frames); lo = hi {
		for hi < len(t.frames) && t.frames[hi] == t.frames[lo] {
			hi++
		}
		median := vg.Point{X: toX(linalg.Median(t.x[lo:hi])), Y: toY(linalg.Median(t.y[lo:hi]))}
		if (hi-lo >= fewestPoints || isSparse) && c.Contains(median) {
			medians = append(medians, median)
		}
	}
	if len(medians) > 1 && len(medians) <= mostFrames { // more would hide the points
		c.StrokeLines(draw.LineStyle{Color: color.RGBA{R: 213, G: 60, A: 255}, Width: 1.2}, medians)
	}
}
