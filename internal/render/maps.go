package render

import (
	"fmt"
	"image"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// shownDecibels is how far below its peak a map of magnitudes is drawn.
const shownDecibels = 40

// mapPanels returns a row of panels for each of some channels.
func mapPanels(a nd.Array, mostChannels int) (panels []*plot.Plot, remark string) {
	a = a.WithRoles(a.Roles()...)
	remark = nd.ShapeText(a.Shape) + ", as " + nd.RolesText(a.Roles(), " x ")
	axis := slices.Index(a.Roles(), nd.Channel)
	if axis < 0 || len(a.Shape) <= 2 {
		return channelPanels(a), remark
	}
	shown := min(a.Shape[axis], mostChannels)
	for k := range shown {
		row := channelPanels(a.Along(axis, []int{k}).MoveAxis(axis, 0).Slice(0))
		name := fmt.Sprint("channel ", k+1)
		if names := a.Axis(axis).Names; names != nil {
			name = "channel " + shortened(names[k])
		}
		row[0].Title.Text = name + ": " + row[0].Title.Text
		panels = append(panels, row...)
		panels = append(panels, make([]*plot.Plot, panelsAcross-len(row))...)
	}
	return panels, remark
}

// channelPanels returns up to panelsAcross panels.
func channelPanels(a nd.Array) (panels []*plot.Plot) {
	if len(a.Shape) == 1 {
		return []*plot.Plot{linePanel("values", string(a.Roles()[0]), a)}
	}
	axisOf := func(role nd.Role) int { return slices.Index(a.Roles(), role) }
	if IsRadar(a) && axisOf(nd.Sample) >= 0 {
		chirp := a.MoveAxis(axisOf(nd.Sample), len(a.Shape)-1)
		for len(chirp.Shape) > 1 {
			chirp = chirp.Slice(chirp.Shape[0] / 2)
		}
		panels = append(panels, linePanel("one chirp", "sample", chirp))
		if maps, err := (dsp.RangeDoppler{}).Apply(a); err == nil { // a cube that gives none is drawn as it is
			a = maps
		}
	}
	a, unit := levelsOf(a)
	time, last := a.TimeAxis(), len(a.Shape)-1
	switch {
	case IsRadar(a) && axisOf(nd.Doppler) >= 0:
		ranges, doppler := axisOf(nd.RangeBin), axisOf(nd.Doppler)
		if panels == nil {
			frame := busiest(a, time)
			title := fmt.Sprintf("frame %d%s", frame, unit)
			panels = append(panels, mapPanel(title, a.Along(time, []int{frame}), doppler, ranges))
		}
		return append(panels,
			mapPanel("highest of all frames"+unit, a, doppler, ranges),
			mapPanel("highest of all ranges"+unit, a, time, doppler),
			mapPanel("highest of all speeds"+unit, a, time, ranges))
	case time < 0:
		return append(panels, mapPanel("values"+unit, a, last, last-1))
	}
	for axis := range a.Shape {
		if axis != time && len(panels) < panelsAcross {
			panels = append(panels, mapPanel(fmt.Sprint(a.Roles()[axis], " against time", unit), a, time, axis))
		}
	}
	return panels
}

// levelsOf returns what a map's colours stand for: decibels for magnitudes with a bright peak, or else the values.
func levelsOf(a nd.Array) (levels nd.Array, unit string) {
	const brightPeak = 20 // times the median
	if !a.IsComplex() && (slices.Min(a.Re) < 0 || slices.Max(a.Re) <= brightPeak*linalg.Median(a.Re)) {
		return a, ""
	}
	decibels, _ := dsp.DB(a) // its shape is sound
	floor := slices.Max(decibels.Re) - shownDecibels
	levels = a.WithValues(make([]float64, len(a.Re)))
	for i, v := range decibels.Re {
		levels.Re[i] = max(v, floor)
	}
	return levels, fmt.Sprintf(", top %d dB", shownDecibels)
}

// busiest returns the entry along an axis whose values have the highest sum.
func busiest(a nd.Array, axis int) int {
	stride, _ := nd.Count(a.Shape[axis+1:]...)
	sums := make([]float64, a.Shape[axis])
	for i, v := range a.Re {
		sums[i/stride%len(sums)] += v
	}
	return max(0, slices.Index(sums, slices.Max(sums)))
}

// mapPanel draws one axis against another, with the highest value along all the rest.
func mapPanel(title string, a nd.Array, across, up int) *plot.Plot {
	cols, rows := a.Shape[across], a.Shape[up]
	colStride, _ := nd.Count(a.Shape[across+1:]...)
	rowStride, _ := nd.Count(a.Shape[up+1:]...)
	// Each pixel takes the highest of its cells, and each cell of a small map takes several pixels.
	const widest = panelsAcross * panelWidth // as a panel that is drawn alone is
	width, height := min(cols, panelWidth), min(rows, panelHeight)
	highest := slices.Repeat([]float64{math.Inf(-1)}, width*height)
	for i, v := range a.Re {
		col, row := int64(i/colStride%cols), int64(i/rowStride%rows)
		at := int(row*int64(height)/int64(rows))*width + int(col*int64(width)/int64(cols))
		highest[at] = max(highest[at], v)
	}
	shades := levels(highest, slices.Min(highest), slices.Max(highest))
	img := image.NewPaletted(image.Rect(0, 0, widest, panelHeight), heat)
	for i := range img.Pix {
		fromBottom := panelHeight - 1 - i/widest
		img.Pix[i] = shades[fromBottom*height/panelHeight*width+i%widest*width/widest]
	}
	xLabel, left, right := axisScale(a, across)
	yLabel, bottom, top := axisScale(a, up)
	p := newPanel(title, xLabel, yLabel)
	p.Add(plotter.NewImage(img, left, bottom, right, top))
	return p
}

// axisScale returns an axis's label, and the places of its two edges. Doppler bins count from the middle one.
func axisScale(a nd.Array, axis int) (label string, lo, hi float64) {
	size, first, step := a.Shape[axis], 0, 1.0
	switch role := a.Roles()[axis]; role {
	case nd.Time:
		label, step = timeScale(a.Rate)
	case nd.Doppler:
		label, first = "Doppler bin", -size/2
	case nd.RangeBin:
		label = "range bin"
	case nd.Channel:
		label, first = "channel", 1
	default:
		label = string(role)
	}
	return label, (float64(first) - 0.5) * step, (float64(first+size) - 0.5) * step
}

// linePanel draws a vector, or the I and the Q of a complex one.
func linePanel(title, across string, a nd.Array) *plot.Plot {
	p := newPanel(title, across, "value")
	if a.IsComplex() {
		p.Y.Label.Text = "I (dark) and Q"
	}
	for k, part := range [][]float64{a.Re, a.Im} {
		line := &plotter.Line{LineStyle: plotter.DefaultLineStyle}
		line.Color = heat[40+k*140]
		for i, v := range part {
			line.XYs = append(line.XYs, plotter.XY{X: float64(i), Y: v})
		}
		if part != nil {
			p.Add(line)
		}
	}
	return p
}
