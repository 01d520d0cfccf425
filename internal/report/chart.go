package report

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Chart is a plot with its legend underneath.
type Chart struct {
	Name, Caption string
	plot          *plot.Plot
	legend        []legendEntry
	height        vg.Length // of the plot
	series        int
}

type legendEntry struct {
	text  string
	thumb []plot.Thumbnailer
}

const (
	chartWidth  = 340
	legendLine  = 12
	legendLimit = 30
)

// Okabe and Ito's colours, which most colour-blind readers can tell apart.
var palette = []color.RGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {70, 70, 70, 255},
}

var glyphs = []draw.GlyphDrawer{
	draw.CircleGlyph{}, draw.PyramidGlyph{}, draw.BoxGlyph{},
	polygon{{Y: 1.3}, {X: 1.1}, {Y: -1.3}, {X: -1.1}},
	polygon{{Y: -1.2}, {X: 1.1, Y: 0.8}, {X: -1.1, Y: 0.8}},
}

// A polygon is a filled mark, with its corners in units of the radius.
type polygon []vg.Point

func (p polygon) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	var path vg.Path
	path.Move(at.Add(p[0].Scale(style.Radius)))
	for _, corner := range p[1:] {
		path.Line(at.Add(corner.Scale(style.Radius)))
	}
	path.Close()
	c.Fill(path)
}

func sans(size font.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// NewChart returns empty axes.
func NewChart(name, caption, x, y string) *Chart {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = oneLine(x), oneLine(y)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font, axis.Label.Padding = sans(10), sans(9), 4
		axis.Color, axis.Tick.Color, axis.Tick.Length = color.Gray{150}, color.Gray{150}, 4
		axis.Tick.Marker = roundTicks{}
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{232}, color.Gray{232}
	p.Add(grid)
	return &Chart{Name: name, Caption: caption, plot: p, height: 210}
}

// roundTicks marks about five multiples of 1, 2 or 5 times a power of ten.
type roundTicks struct{}

func (roundTicks) Ticks(lo, hi float64) (ticks []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10((hi-lo)/6)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (hi-lo)/step > 6 {
			step *= factor
		}
	}
	for k := math.Ceil(lo / step); k*step <= hi && len(ticks) < 10; k++ {
		ticks = append(ticks, plot.Tick{Value: k * step, Label: strconv.FormatFloat(k*step+0, 'g', 6, 64)})
	}
	return ticks
}

// Add draws a series in the next colour: as a line, as marks, or both.
func (c *Chart) Add(name string, points plotter.XYs, line, marks bool) {
	isWild := func(p plotter.XY) bool { return !(math.Abs(p.X)+math.Abs(p.Y) < 1e150) }
	points = slices.DeleteFunc(slices.Clone(points), isWild)
	l, s, err := plotter.NewLinePoints(points)
	if err != nil || len(points) == 0 {
		return
	}
	ink := palette[c.series%len(palette)]
	l.Color, l.Width = ink, 1.3
	if c.series/len(palette)%2 == 1 {
		l.Dashes = []vg.Length{4, 2}
	}
	s.Color, s.Shape, s.Radius = ink, glyphs[c.series%len(glyphs)], 2.6
	if len(points) > 30 {
		s.Radius = 1.8
	}
	entry := legendEntry{text: shorten(name, 68)}
	if line {
		c.plot.Add(l)
		entry.thumb = append(entry.thumb, l)
	}
	if marks {
		c.plot.Add(s)
		entry.thumb = append(entry.thumb, s)
	}
	if c.series++; name != "" && len(c.legend) < legendLimit {
		c.legend = append(c.legend, entry)
	}
}

// LogY makes the vertical axis logarithmic. Every value on it must be positive.
func (c *Chart) LogY() {
	c.plot.Y.Scale, c.plot.Y.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
}

func shorten(text string, most int) string {
	if runes := []rune(oneLine(text)); len(runes) > most {
		return string(runes[:most/2-2]) + "..." + string(runes[len(runes)-most/2+1:])
	}
	return oneLine(text)
}

// legendColumns is how many entries fit side by side.
func (c *Chart) legendColumns() int {
	widest, face := vg.Length(0), font.DefaultCache.Lookup(sans(9), 9)
	for _, e := range c.legend {
		widest = max(widest, face.Width(e.text))
	}
	return max(1, int((chartWidth-20)/(widest+34)))
}

func (c *Chart) size() (width, height vg.Length) {
	columns := c.legendColumns()
	return chartWidth, c.height + 6 + legendLine*vg.Length((len(c.legend)+columns-1)/columns)
}

func (c *Chart) draw(canvas vg.CanvasSizer) {
	_, height := c.size()
	whole, columns := draw.New(canvas), c.legendColumns()
	c.plot.Draw(draw.Crop(whole, 2, -10, height-c.height, -6))
	style := c.plot.X.Tick.Label
	style.XAlign, style.YAlign = draw.XLeft, draw.YCenter
	for k, e := range c.legend {
		at := vg.Point{
			X: 14 + vg.Length(k%columns)*(chartWidth-20)/vg.Length(columns),
			Y: height - c.height - 4 - legendLine*(vg.Length(k/columns)+0.5),
		}
		box := vg.Rectangle{Min: at.Sub(vg.Point{Y: 4}), Max: at.Add(vg.Point{X: 16, Y: 4})}
		for _, thumb := range e.thumb {
			thumb.Thumbnail(&draw.Canvas{Canvas: canvas, Rectangle: box})
		}
		whole.FillText(style, at.Add(vg.Point{X: 20}), e.text)
	}
}

// SVG returns the chart as a picture of its own.
func (c *Chart) SVG() []byte {
	canvas := vgsvg.New(c.size())
	c.draw(canvas)
	var out bytes.Buffer
	_, _ = canvas.WriteTo(&out) // a buffer cannot fail
	const family = "font-family:Liberation Sans"
	return bytes.ReplaceAll(out.Bytes(), []byte(family), []byte(family+",Arial,Helvetica,sans-serif"))
}

// PDF returns the chart as a page of its own size.
func (c *Chart) PDF() (page []byte, err error) {
	// vgpdf passes each font through temporary files, and panics if it cannot write them.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its fonts need a little temporary space, which TMPDIR can name: %v", cause)
		}
	}()
	canvas := vgpdf.New(c.size())
	c.draw(canvas)
	var out bytes.Buffer
	_, err = canvas.WriteTo(&out)
	return out.Bytes(), err
}
