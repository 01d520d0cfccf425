package data

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// drawnMaps names the rows of testdata/maps.png, each of which is matplotlib's 256 colours.
var drawnMaps = strings.Fields(`jet viridis turbo rainbow plasma inferno magma nipy_spectral gist_rainbow gnuplot
	gnuplot2 brg cool spring cividis hot afmhot gist_heat copper pink summer autumn winter cubehelix CMRmap ocean
	terrain gist_earth Blues Greens Oranges Reds YlGnBu YlOrRd coolwarm bwr seismic Spectral RdBu RdBu_r RdYlBu RdYlGn
	PiYG PRGn BrBG PuOr hsv twilight`)

// drawnWith returns a PNG of levels from 0 to 255, in rows of 8, as matplotlib would save it.
func drawnWith(name string, levels []int) []byte {
	maps := Must(png.Decode(bytes.NewReader(Must(saved.ReadFile("testdata/maps.png")))))
	img := image.NewRGBA(image.Rect(0, 0, 8, len(levels)/8))
	for i, level := range levels {
		img.Set(i%8, i/8, maps.At(level, slices.Index(drawnMaps, name)))
	}
	return pngFile(img)
}

// everyLevel has a floor too, as a spectrogram does.
var everyLevel = append(nd.Range(256), make([]int, 64)...)

func TestMatplotlibsMapsAreUndone(t *testing.T) {
	for _, name := range drawnMaps {
		inFolder(t, files{"a.png": drawnWith(name, everyLevel)})
		a, err := ReadArray(t.Context(), "a.png", Options{})
		if name == "hsv" || name == "twilight" {
			Refuses(t, err, "a.png: it was saved through "+name)
			continue
		}
		for i, got := range Must(a, err).Re {
			Within(t, fmt.Sprint(name, " at ", everyLevel[i]), got, float64(everyLevel[i])/255, 0.025)
		}
	}
}

// pictureSet lists files or folders, whose loaders report the colour map that they are given.
func pictureSet(given map[string]string, paths ...string) *Set {
	set := &Set{}
	for _, path := range paths {
		load := func(ctx context.Context) (nd.Array, error) {
			given[path] = colourMapOf(ctx)
			return nd.Array{}, nil
		}
		set.Samples = append(set.Samples, Sample{Name: path, File: path, Load: load})
	}
	return set
}

func TestASetHasOneColourMap(t *testing.T) {
	faint := slices.Repeat([]int{100, 104}, 8) // too few colours to show a map
	inFolder(t, files{
		"faint.png": drawnWith("magma", faint), "full.png": drawnWith("magma", everyLevel),
		"frames/1.png": drawnWith("jet", everyLevel), "hsv.png": drawnWith("hsv", everyLevel),
		"grey.png": pngFile(greyPicture(51)), "damaged.png": []byte("\x89PNG"),
	})
	for paths, want := range map[string]string{
		"faint.png": "none",
		"faint.png grey.png damaged.png full.png": "magma",
		"frames":         "jet",
		"grey.png a.npy": "",
	} {
		given := map[string]string{}
		set := pictureSet(given, strings.Fields(paths)...)
		name := Must(set.settleColourMap(t.Context(), Options{}))
		first := set.Samples[0]
		Must(first.Load(t.Context()))
		if name != want || given[first.File] != want {
			t.Errorf("%s: decided on %q and loaded through %q, want %q", paths, name, given[first.File], want)
		}
	}
	_, err := pictureSet(nil, "grey.png", "hsv.png").settleColourMap(t.Context(), Options{})
	Refuses(t, err, "hsv.png: it was saved through hsv")

	trained := withColourMap(t.Context(), "magma")
	if name := Must(pictureSet(nil, "frames").settleColourMap(trained, Options{Reading: &Reading{}})); name != "magma" {
		t.Errorf("new pictures changed a model's map to %q", name)
	}
	content := Must(os.ReadFile("faint.png"))
	file := io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
	node := Must(openPicture(trained, source{SectionReader: file}))
	Close(t, "a faint picture, by name", Must(node.Read()).Re[:2], []float64{100.0 / 255, 104.0 / 255}, 0.01)
}

func TestFloatTIFFFromLibtiff(t *testing.T) {
	a := Must(ReadArray(t.Context(), "testdata/float.tif", Options{}))
	Close(t, "values", a.Re, []float64{-1.5, -0.5, 0.5, 1.5, 2.5, 3.5}, 0)
}

func TestPicturesWithAlphaPalettesAndSixteenBits(t *testing.T) {
	box := image.Rect(0, 0, 3, 2)
	translucent := &image.NRGBA{Pix: slices.Repeat([]uint8{51, 51, 51, 99}, 6), Stride: 12, Rect: box}
	paletted := image.NewPaletted(box, color.Palette{color.White, color.Gray{51}})
	for _, img := range []draw.Image{translucent, image.NewGray16(box), image.NewRGBA64(box), paletted} {
		if img != draw.Image(translucent) {
			draw.Draw(img, box, greyPicture(51), image.Point{}, draw.Src)
		}
		inFolder(t, files{"A.PNG": pngFile(img)})
		Close(t, "grey", Must(ReadArray(t.Context(), "A.PNG", Options{})).Re, slices.Repeat([]float64{0.2}, 6), 0)
	}
}
