// Package picture reads pictures as grey levels from 0 to 1.
package picture

import (
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // each of these registers its format
	_ "image/png"
	"io"

	"github.com/subtend/subtend/nd"
)

// Read returns height x width. What is transparent counts as black.
func Read(file *io.SectionReader) (nd.Array, error) {
	config, _, err := image.DecodeConfig(io.NewSectionReader(file, 0, file.Size()))
	if errors.Is(err, image.ErrFormat) {
		return nd.Array{}, errors.New("it is not a picture")
	}
	if err != nil {
		return nd.Array{}, fmt.Errorf("the picture is damaged: %w", err)
	}
	if _, err := nd.Count(config.Height, config.Width); err != nil {
		return nd.Array{}, err
	}
	img, _, err := image.Decode(io.NewSectionReader(file, 0, file.Size()))
	if err != nil {
		return nd.Array{}, fmt.Errorf("the picture is damaged: %w", err)
	}
	return grey(img).Array(), nil
}

func grey(img image.Image) *nd.Matrix {
	bounds := img.Bounds()
	m := nd.NewMatrix(bounds.Dy(), bounds.Dx())
	for y := range m.Rows {
		row := m.Row(y)
		switch img := img.(type) {
		case *image.Gray:
			for x, v := range img.Pix[y*img.Stride:][:m.Cols] {
				row[x] = float64(v) / 255
			}
		case *image.RGBA:
			pix := img.Pix[y*img.Stride:]
			for x := range row {
				p := pix[4*x:][:3]
				row[x] = luma(uint32(p[0]), uint32(p[1]), uint32(p[2]), 255)
			}
		default:
			for x := range row {
				r, g, b, _ := img.At(bounds.Min.X+x, bounds.Min.Y+y).RGBA()
				row[x] = luma(r, g, b, 65535)
			}
		}
	}
	return m
}

// luma weighs the colours as ITU-R BT.601 does. In integers, so that grey stays exact.
func luma(r, g, b uint32, full float64) float64 {
	return float64(299*r+587*g+114*b) / (1000 * full)
}
