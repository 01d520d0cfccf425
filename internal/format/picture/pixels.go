package picture

import (
	"encoding/binary"
	"image"
	"image/color"

	"github.com/subtend/subtend/nd"
)

// eighths holds each 8-bit level's share of 255.
var eighths = func() (shares [256]float64) {
	for v := range shares {
		shares[v] = float64(v) / 255
	}
	return shares
}()

// brightness weighs the colours as ITU-R BT.601 does, and reports whether any pixel is other than grey.
func brightness(img image.Image) (levels []float64, coloured bool) {
	bounds := img.Bounds()
	m := nd.NewMatrix(bounds.Dy(), bounds.Dx())
	for y := range m.Rows {
		row := m.Row(y)
		switch img := img.(type) { // the usual grey pictures, quickly
		case *image.Gray:
			for x, v := range img.Pix[y*img.Stride:][:m.Cols] {
				row[x] = eighths[v]
			}
			continue
		case *image.RGBA:
			if readOpaqueGrey(row, img.Pix[y*img.Stride:]) {
				continue
			}
		case *image.NRGBA:
			if readOpaqueGrey(row, img.Pix[y*img.Stride:]) {
				continue
			}
		}
		for x := range row { // in integers, so that grey stays exact
			r, g, b, _ := channelsAt(img, x, y)
			row[x] = float64(299*r+587*g+114*b) / (1000 * 0xffff)
			coloured = coloured || r != g || g != b
		}
	}
	return m.Data, coloured
}

// readOpaqueGrey fills row with the red of pixels of four bytes, and reports whether they were all opaque and grey.
// It takes four pixels at a time, as two words.
func readOpaqueGrey(row []float64, pix []byte) bool {
	const redAndGreen, alpha = 0x0000ffff_0000ffff, 0xff000000_ff000000
	var differences, seeThrough uint64
	for ; len(row) >= 4 && len(pix) >= 16; row, pix = row[4:], pix[16:] {
		a, b := binary.LittleEndian.Uint64(pix), binary.LittleEndian.Uint64(pix[8:])
		row[0], row[1] = eighths[uint8(a)], eighths[uint8(a>>32)]
		row[2], row[3] = eighths[uint8(b)], eighths[uint8(b>>32)]
		differences |= (a ^ a>>8) | (b ^ b>>8) // of each byte from the next: red from green, and green from blue
		seeThrough |= ^(a & b)
	}
	for x := range row {
		pixel := [4]byte(pix[4*x:])
		if red := pixel[0]; pixel != [4]byte{red, red, red, 0xff} {
			return false
		}
		row[x] = eighths[pixel[0]]
	}
	return differences&redAndGreen == 0 && seeThrough&alpha == 0
}

// channelsAt returns 16-bit values, as they would be without transparency. What is not visible at all is black.
func channelsAt(img image.Image, x, y int) (r, g, b uint32, visible bool) {
	corner := img.Bounds().Min
	c := img.At(corner.X+x, corner.Y+y)
	if plain, ok := c.(color.NRGBA); ok && plain.A > 0 {
		return 0x101 * uint32(plain.R), 0x101 * uint32(plain.G), 0x101 * uint32(plain.B), true
	}
	plain := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	if plain.A == 0 {
		return 0, 0, 0, false
	}
	return uint32(plain.R), uint32(plain.G), uint32(plain.B), true
}

func colourAt(img image.Image, x, y int) (c colour, visible bool) {
	r, g, b, visible := channelsAt(img, x, y)
	return colour{int(r >> 8), int(g >> 8), int(b >> 8)}, visible
}
