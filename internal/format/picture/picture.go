// Package picture reads PNG, JPEG, GIF, BMP, TIFF and PGM pictures as grey levels from 0 to 1.
package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // each of these registers its format
	_ "image/png"
	"io"

	_ "golang.org/x/image/bmp"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

// Read returns height x width, or frames for an animated GIF or a TIFF of several pages.
// What is wholly transparent counts as black.
func Read(file *io.SectionReader) (nd.Array, error) {
	if file.Size() > 1<<30 {
		return nd.Array{}, errors.New("it is past the limit of 1 GiB for a picture")
	}
	content := make([]byte, file.Size())
	if err := raw.ReadAt(file, content, 0); err != nil {
		return nd.Array{}, err
	}
	if bytes.HasPrefix(content, []byte("P5")) || bytes.HasPrefix(content, []byte("P2")) {
		return readPGM(content)
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(content))
	if errors.Is(err, image.ErrFormat) {
		return nd.Array{}, errors.New("it is not a picture")
	}
	if err != nil {
		return nd.Array{}, damaged(err)
	}
	if _, err := nd.Count(config.Height, config.Width); err != nil {
		return nd.Array{}, err
	}
	s := stack{rows: config.Height, cols: config.Width}
	switch format {
	case "gif":
		err = s.addGIF(content)
	case "tiff":
		err = s.addTIFF(content)
	default:
		var img image.Image
		if img, _, err = image.Decode(bytes.NewReader(content)); err != nil {
			return nd.Array{}, damaged(err)
		}
		err = s.add(img)
	}
	if s.count == 1 {
		return nd.Real(s.values, s.rows, s.cols), err
	}
	return nd.Real(s.values, s.count, s.rows, s.cols), err
}

func damaged(err error) error {
	return fmt.Errorf("the picture is damaged, or of a rare kind: %w", err)
}

// A stack gathers pictures of one size.
type stack struct {
	count, rows, cols int
	values            []float64
}

func (s *stack) add(img image.Image) error {
	if size := img.Bounds().Size(); size.X != s.cols || size.Y != s.rows {
		return errors.New("its pages differ in size")
	}
	levels, err := levelsOf(img)
	if s.count++; s.values == nil {
		s.values = levels
	} else {
		s.values = append(s.values, levels...)
	}
	return err
}

// eighths holds each 8-bit level's share of 255.
var eighths = func() (shares [256]float64) {
	for v := range shares {
		shares[v] = float64(v) / 255
	}
	return shares
}()

// levelsOf undoes a colour map if there is one, and else weighs the colours as ITU-R BT.601 does.
func levelsOf(img image.Image) ([]float64, error) {
	bounds := img.Bounds()
	m, coloured := nd.NewMatrix(bounds.Dy(), bounds.Dx()), false
	for y := range m.Rows {
		row := m.Row(y)
		switch img := img.(type) { // the usual grey pictures, quickly
		case *image.Gray:
			for x, v := range img.Pix[y*img.Stride:][:m.Cols] {
				row[x] = eighths[v]
			}
			continue
		case *image.RGBA:
			pix, odd := img.Pix[y*img.Stride:][:4*len(row)], uint32(0)
			for x := range row {
				p := binary.LittleEndian.Uint32(pix[4*x : 4*x+4])
				row[x], odd = eighths[uint8(p)], odd|(p^(0xff000000|p&0xff*0x010101))
			}
			if odd == 0 {
				continue
			}
		}
		for x := range row { // in integers, so that grey stays exact
			r, g, b := colourAt(img, x, y)
			row[x], coloured = float64(299*r+587*g+114*b)/(1000*0xffff), coloured || r != g || g != b
		}
	}
	if coloured {
		return m.Data, undoColourMap(img, m)
	}
	return m.Data, nil
}

// colourAt returns 16-bit values, as they would be without transparency.
func colourAt(img image.Image, x, y int) (r, g, b uint32) {
	c := img.At(img.Bounds().Min.X+x, img.Bounds().Min.Y+y)
	if plain, ok := c.(color.NRGBA); ok && plain.A > 0 {
		return 0x101 * uint32(plain.R), 0x101 * uint32(plain.G), 0x101 * uint32(plain.B)
	}
	plain := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	if plain.A == 0 {
		return 0, 0, 0
	}
	return uint32(plain.R), uint32(plain.G), uint32(plain.B)
}
