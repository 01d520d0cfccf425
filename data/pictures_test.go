package data

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func TestColourMapsAreUndone(t *testing.T) {
	for _, name := range []string{"jet", "turbo", "viridis"} {
		for level, got := range Must(ReadArray(t.Context(), "testdata/"+name+".png", Options{})).Re {
			Within(t, name, got, float64(level)/255, 0.02)
		}
	}
	_, err := ReadArray(t.Context(), "testdata/hsv.png", Options{})
	Refuses(t, err, "unknown colour map")
}

func TestPicturesWithAlphaPalettesAndSixteenBits(t *testing.T) {
	box := image.Rect(0, 0, 3, 2)
	translucent := &image.NRGBA{Pix: slices.Repeat([]uint8{51, 51, 51, 99}, 6), Stride: 12, Rect: box}
	for _, img := range []draw.Image{translucent, image.NewGray16(box), image.NewRGBA64(box), image.NewPaletted(box, color.Palette{color.White, color.Gray{51}})} {
		if img != draw.Image(translucent) {
			draw.Draw(img, box, greyPicture(51), image.Point{}, draw.Src)
		}
		inFolder(t, files{"A.PNG": pngFile(img)})
		Close(t, "grey", Must(ReadArray(t.Context(), "A.PNG", Options{})).Re, slices.Repeat([]float64{0.2}, 6), 0)
	}
}
