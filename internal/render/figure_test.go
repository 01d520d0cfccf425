package render

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/dsp"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/sim"
)

func samePixels(a, b image.Image) bool { return slices.Equal(a.(*image.RGBA).Pix, b.(*image.RGBA).Pix) }

// brightSpot returns the middle of the brightest pixels of a panel, from its bottom left, as shares of its size.
func brightSpot(figure image.Image, panel int) (across, up float64) {
	var spot image.Rectangle
	for y := titleHeight; y < titleHeight+panelHeight; y++ {
		for x := panel * panelWidth; x < (panel+1)*panelWidth; x++ {
			if figure.At(x, y) == heat[255] {
				spot = spot.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	middle := spot.Min.Add(spot.Max).Div(2)
	return float64(middle.X-panel*panelWidth) / panelWidth, 1 - float64(middle.Y-titleHeight)/panelHeight
}

func TestMapsAreDrawnByTheRolesOfTheirAxes(t *testing.T) {
	// One echo, early, far away and approaching.
	maps := nd.Real(make([]float64, 8*8*8), 8, 8, 8).WithRoles(nd.Time, nd.RangeBin, nd.Doppler)
	maps.Slice(1).Slice(7).Re[0] = 1
	figure := Figure(maps, "", 1)
	for panel, want := range [][2]bool{{false, true}, {false, true}, {false, false}, {false, true}} {
		if across, up := brightSpot(figure, panel); across < 0 || [2]bool{across > 0.5, up > 0.5} != want {
			t.Errorf("in panel %d, the echo is %.2f across and %.2f up", panel, across, up)
		}
	}
	below := image.Rect(0, titleHeight, panelsAcross*panelWidth, titleHeight+panelHeight)
	turned := Figure(maps.Permute([]int{2, 0, 1}), "", 1)
	if !samePixels(figure.(*image.RGBA).SubImage(below), turned.(*image.RGBA).SubImage(below)) {
		t.Error("another order of the axes gives another picture")
	}
}

func TestAWildPointDoesNotSqueezeTheRest(t *testing.T) {
	lo, hi := usualSpan([]float64{1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8, 1.9, 2, 900})
	if lo > 1 || lo < 0.8 || hi < 2 || hi > 2.2 {
		t.Errorf("the axis runs from %g to %g", lo, hi)
	}
}

func TestEverySampleHasAFigure(t *testing.T) {
	take := Must(sim.Study{People: 1, Repeats: 1}.Takes())[3]
	points := func(values ...float64) nd.Array {
		a := nd.Real(values, 3, len(values)/3)
		a.Axes = []nd.Axis{{Role: nd.Channel, Names: data.PointChannels[:3]}, {Role: nd.Time}}
		return a
	}
	for name, c := range map[string]struct {
		sample nd.Array
		rows   int
	}{
		"points":      {take.Points(), 1},
		"placed":      {Must(dsp.Points{}.Apply(take.Points())), 1},
		"one point":   {points(0, 1, 1), 1},
		"huge points": {points(0, 1e8, -math.MaxFloat64, math.MaxFloat64, 1e300, 1e300), 1},
		"a cube":      {take.Cube(), 2},
		"a tiny cube": {nd.Real([]float64{1}, 1, 1, 1).WithRoles(nd.Time, nd.Chirp, nd.Sample), 1},
		"a signal":    {take.Signal(), 1},
		"a huge one":  {nd.Real([]float64{-math.MaxFloat64, math.MaxFloat64}), 1},
		"zeros":       {nd.Real(make([]float64, 6), 2, 3), 1},
		"one row":     {nd.Real([]float64{1}, 1, 1).WithRoles(nd.Row, nd.Column), 1},
		"five axes":   {nd.Real(make([]float64, 32), 2, 2, 2, 2, 2), 2},
	} {
		if size := Figure(c.sample, "a\nb 中", 2).Bounds().Size(); size.Y != titleHeight+c.rows*panelHeight {
			t.Errorf("%s gives a picture of %v", name, size)
		}
	}
}
