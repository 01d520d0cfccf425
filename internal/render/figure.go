package render

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/subtend/subtend/nd"
)

// The sizes in a figure, in pixels. It is drawn at 72 to the inch, so that they are points too.
const (
	panelsAcross             = 4
	panelWidth, panelHeight  = 270, 220
	titleHeight, panelMargin = 26, 8
	pixelsInInch             = 72
	textSize                 = 12
)

var sans = font.Font{Typeface: "Liberation", Variant: "Sans", Size: textSize}

// IsRadar reports whether a sample is points, range-Doppler maps or a cube, which only a Figure shows well.
func IsRadar(a nd.Array) bool {
	roles := a.Roles()
	has := func(wanted ...nd.Role) bool {
		return !slices.ContainsFunc(wanted, func(role nd.Role) bool { return !slices.Contains(roles, role) })
	}
	return arePoints(a) || has(nd.Time, nd.RangeBin, nd.Doppler) || has(nd.Time, nd.Chirp, nd.Sample)
}

// Figure draws a sample with labelled axes, under a title: points as tracks, a cube as the maps that it gives,
// and any other array as maps of one axis against another. It has a row for each of up to mostChannels channels.
func Figure(a nd.Array, title string, mostChannels int) image.Image {
	var panels []*plot.Plot
	var remark string
	if arePoints(a) {
		panels, remark = pointPanels(a)
	} else {
		panels, remark = mapPanels(a, mostChannels)
	}
	rows := (len(panels) + panelsAcross - 1) / panelsAcross
	width, height := vg.Length(panelsAcross*panelWidth), vg.Length(titleHeight+rows*panelHeight)
	img := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(pixelsInInch))
	page := vgdraw.New(img)

	style := text.Style{Color: color.Black, Font: sans, YAlign: text.YTop, Handler: plot.DefaultTextHandler}
	top := height - panelMargin
	page.FillText(style, vg.Point{X: panelMargin, Y: top}, shortened(title))
	style.Color, style.XAlign = color.Gray{Y: 100}, text.XRight
	page.FillText(style, vg.Point{X: width - panelMargin, Y: top}, remark)

	tiles := vgdraw.Tiles{
		Rows: rows, Cols: min(len(panels), panelsAcross), PadX: 2 * panelMargin, PadY: panelMargin,
		PadTop: titleHeight, PadBottom: panelMargin / 2, PadLeft: panelMargin, PadRight: 2 * panelMargin,
	}
	for i, p := range panels {
		if p != nil {
			p.Draw(tiles.At(page, i%panelsAcross, i/panelsAcross))
		}
	}
	return img.Image()
}

// shortened keeps the start and the end of a long title, on one line.
func shortened(title string) string {
	const most = 64
	letters := []rune(title)
	for i, letter := range letters {
		letters[i] = max(letter, ' ')
	}
	if len(letters) > most {
		letters = slices.Concat(letters[:most/3], []rune("…"), letters[len(letters)-2*most/3:])
	}
	return string(letters)
}

// newPanel returns an empty plot with a title, and a label on each axis.
func newPanel(title, across, up string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = title, across, up
	p.Title.TextStyle.Font = sans
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font = sans
		axis.Tick.Label.Font = font.From(sans, textSize-1)
		axis.Tick.Length, axis.Padding = 4, 0
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	return p
}

// roundTicks puts three to seven ticks at multiples of 1, 2 or 5 times a power of ten.
func roundTicks(lo, hi float64) (ticks []plot.Tick) {
	const mostSteps = 7
	power := math.Pow(10, math.Floor(math.Log10((hi-lo)/mostSteps)))
	step := power
	for _, factor := range []float64{2, 5, 10} {
		if (hi-lo)/step > mostSteps {
			step = factor * power
		}
	}
	for k := range mostSteps + 1 {
		if at := (math.Ceil(lo/step) + float64(k)) * step; at <= hi {
			ticks = append(ticks, plot.Tick{Value: at, Label: strconv.FormatFloat(at, 'g', 6, 64)})
		}
	}
	return ticks
}

// Stacked puts figures of one width below one another.
func Stacked(figures []image.Image) image.Image {
	height := 0
	for _, figure := range figures {
		height += figure.Bounds().Dy()
	}
	sheet := image.NewRGBA(image.Rect(0, 0, figures[0].Bounds().Dx(), height))
	top := 0
	for _, figure := range figures {
		draw.Draw(sheet, figure.Bounds().Add(image.Pt(0, top)), figure, image.Point{}, draw.Src)
		top += figure.Bounds().Dy()
	}
	return sheet
}

// timeScale returns the label of an axis of time, and how much of its unit a frame takes.
func timeScale(rate float64) (label string, step float64) {
	if rate > 0 {
		return "time (s)", 1 / rate
	}
	return "frame", 1
}
