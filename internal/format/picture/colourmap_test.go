package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func section(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

func asPNG(img image.Image) []byte {
	var b bytes.Buffer
	Must(0, png.Encode(&b, img))
	return b.Bytes()
}

func asJPEG(img image.Image) []byte {
	var b bytes.Buffer
	Must(0, jpeg.Encode(&b, img, nil))
	return b.Bytes()
}

const side = 64

func painted(paint func(x, y int) colour) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, side, side))
	for i := range side * side {
		c := paint(i%side, i/side)
		for k := range c {
			img.Pix[4*i+k] = uint8(max(0, min(255, c[k])))
		}
		img.Pix[4*i+3] = 255
	}
	return img
}

// ridge is a spectrogram's line, over a floor of speckle.
func ridge() func(x, y int) int {
	rng := Rand(1)
	return func(x, y int) int {
		away := (float64(y-side/2) - 15*math.Sin(float64(x)/9)) / 5
		return max(rng.IntN(60), int(255*math.Exp(-away*away)))
	}
}

func through(name string, level func(x, y int) int) *image.RGBA {
	colours := Must(findColourMap(name)).colours()
	return painted(func(x, y int) colour { return colours[level(x, y)] })
}

func decided(pictures ...[]byte) (string, error) {
	var all []Colours
	for _, content := range pictures {
		all = append(all, Must(Look(section(content))))
	}
	return Decide(all)
}

func TestEveryMapIsKnownAgain(t *testing.T) {
	for _, m := range colourMaps {
		if m.cyclic {
			continue
		}
		if got := Must(decided(asPNG(through(m.name, ridge())))); got != m.name {
			t.Errorf("%s is taken for %s", m.name, got)
		}
	}
	for _, name := range []string{"viridis", "parula", "parula-2014", "turbo", "plasma", "coolwarm"} {
		if got := Must(decided(asJPEG(through(name, ridge())))); got != name {
			t.Errorf("after JPEG, %s is taken for %s", name, got)
		}
	}
}

func TestParulaHasMATLABsColours(t *testing.T) {
	parula := Must(findColourMap("parula"))
	for row, c := range map[int]colour{0: {62, 38, 168}, 14: {62, 111, 255}, 35: {49, 198, 159}, 63: {249, 251, 21}} {
		Within(t, fmt.Sprint("row ", row, " of 64"), parula.level(c), float64(row)/63, 0.005)
	}
}

func TestObjectsOnBackdropsAreNoMaps(t *testing.T) {
	rng := Rand(2)
	backdrops := []colour{{60, 180, 90}, {40, 70, 160}, {0, 0, 255}, {0, 0, 128}, {68, 1, 84}, {255, 0, 0}}
	for _, backdrop := range backdrops {
		for _, grain := range []int{0, 6} {
			img := painted(func(x, y int) colour {
				c := backdrop
				if x > 20 && x < 44 && y > 20 && y < 44 {
					shade := 30 + rng.IntN(200)
					c = colour{shade, shade, shade}
				}
				for k := range c {
					c[k] += rng.IntN(2*grain+1) - grain
				}
				return c
			})
			if got := Must(decided(asPNG(img))); got != NoMap {
				t.Errorf("a backdrop of %v with grain %d is taken for %s", backdrop, grain, got)
			}
			want, _ := brightness(img)
			Close(t, "brightness", Must(Read(section(asPNG(img)))).Re, want, 0)
		}
	}
}

func TestMarginsReadAsZero(t *testing.T) {
	const width, left, top = 200, 70, 50
	plot := image.Rect(left, top, left+side, top+side)
	for _, name := range []string{"jet", "inferno", "hot", "bwr"} {
		for _, paper := range []color.Color{color.White, color.Gray{240}, color.Black, color.Transparent} {
			figure := image.NewRGBA(image.Rect(0, 0, width, 150))
			draw.Draw(figure, figure.Rect, image.NewUniform(paper), image.Point{}, draw.Src)
			draw.Draw(figure, image.Rect(50, 60, 58, 66), image.NewUniform(color.Gray{90}), image.Point{}, draw.Src)
			draw.Draw(figure, plot, through(name, ridge()), image.Point{}, draw.Src)

			want := make([]float64, width*150)
			level := ridge()
			for i := range side * side {
				want[(top+i/side)*width+left+i%side] = float64(level(i%side, i/side)) / 255
			}
			Close(t, fmt.Sprint(name, " on ", paper), Must(Read(section(asPNG(figure)))).Re, want, 0.02)
		}
	}
}

func TestAWhiteFloorIsNoMargin(t *testing.T) {
	for radius := 4.0; radius < 30; radius++ {
		blot := through("bwr", func(x, y int) int {
			return 128 + int(127*max(0, 1-math.Hypot(float64(x-32), float64(y-32))/radius))
		})
		Within(t, fmt.Sprint("round a blot of ", radius), Must(ReadAs(section(asPNG(blot)), "bwr")).Re[0], 0.5, 0.01)
	}
}

func TestReadingByName(t *testing.T) {
	ramp := func(x, _ int) int { return 4 * x }
	flat := asPNG(through("parula", func(int, int) int { return 102 }))
	Within(t, "one colour", Must(ReadAs(section(flat), "parula")).Re[0], 0.4, 0.005)
	grey := asPNG(painted(func(int, int) colour { return colour{51, 51, 51} }))
	Within(t, "grey", Must(ReadAs(section(grey), "jet")).Re[0], 0.2, 0)
	Within(t, "another map", Must(ReadAs(section(asPNG(through("magma", ramp))), "jet")).Re[32], 0.5, 0.01)

	jet := through("jet", ramp)
	want, _ := brightness(jet)
	Close(t, "no map", Must(ReadAs(section(asPNG(jet)), NoMap)).Re, want, 0)

	_, err := ReadAs(section(asPNG(painted(func(x, y int) colour { return colour{200, 100 + x, 150 + y} }))), "jet")
	Refuses(t, err, "not those of jet")
	_, err = ReadAs(section(flat), "sky")
	Refuses(t, err, `no colour map "sky"`)
}

func TestAPictureInAnotherMapIsReadThroughItsOwn(t *testing.T) {
	for _, own := range []string{"jet", "hot", "turbo", "viridis", "parula", "inferno", "magma", "plasma"} {
		content := asPNG(through(own, ridge()))
		want := Must(ReadAs(section(content), own)).Re
		for _, ofSet := range []string{"jet", "hot", "turbo", "viridis", "parula", "inferno", "magma", "plasma"} {
			Close(t, own+" in a set of "+ofSet, Must(ReadAs(section(content), ofSet)).Re, want, 0)
		}
	}
}

func TestASetOfSeveralMapsHasTheCommonest(t *testing.T) {
	jet, magma := asPNG(through("jet", ridge())), asPNG(through("magma", ridge()))
	if got := Must(decided(jet, magma, magma, jet, magma)); got != "magma" {
		t.Errorf("decided on %s", got)
	}
}

func TestAnUnknownRainbowIsRefused(t *testing.T) {
	hues := []colour{{255, 40, 20}, {220, 255, 0}, {0, 255, 40}, {0, 200, 255}, {120, 0, 255}, {255, 0, 150}}
	_, err := decided(asPNG(painted(func(x, _ int) colour { return hues[x%len(hues)] })))
	Refuses(t, err, "save it in grey")
}
