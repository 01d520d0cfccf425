// Package picture reads PNG, JPEG, GIF, BMP, TIFF and PGM pictures as levels from 0 to 1.
//
// A picture that was saved through a colour map is turned back into the levels that were drawn, since in grey
// jet's weakest and strongest look alike. For a set, Look at several pictures, Decide once, and give
// the name to ReadAs for each of them and for every later one.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // each of these registers its format
	_ "image/png"
	"io"

	_ "golang.org/x/image/bmp"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

// Read is ReadAs for a picture that is judged by itself.
func Read(file *io.SectionReader) (nd.Array, error) { return ReadAs(file, "") }

// ReadAs returns height x width, or frames for an animated GIF or a TIFF of several pages, turned as EXIF says.
// colourMap is a name from Decide. What is wholly transparent counts as black.
// A TIFF of floats, or of signed or 32-bit integers, gives its numbers as they are.
func ReadAs(file *io.SectionReader, colourMap string) (nd.Array, error) {
	p, err := open(file)
	if err != nil {
		return nd.Array{}, err
	}
	var a nd.Array
	if p.numbers != nil {
		a, err = p.numbers()
	} else {
		a, err = p.levels(colourMap)
	}
	if err != nil {
		return nd.Array{}, err
	}
	return p.orientation.upright(a), nil
}

// Look samples a picture's colours.
func Look(file *io.SectionReader) (Colours, error) {
	var all Colours
	p, err := open(file)
	if err != nil || p.numbers != nil {
		return all, err
	}
	err = p.frames(func(img image.Image) {
		if _, isGrey := img.(*image.Gray); !isGrey {
			all.sample(img)
		}
	})
	return all, err
}

// A picture is an open file, whose size is within the limits. It has either frames or numbers.
type picture struct {
	count, rows, cols int
	orientation       orientation
	frames            func(visit func(image.Image)) error // gives count images of rows x cols, and may be repeated
	numbers           func() (nd.Array, error)
}

func open(file *io.SectionReader) (picture, error) {
	if file.Size() > 1<<30 {
		return picture{}, errors.New("it is past the limit of 1 GiB for a picture")
	}
	content := make([]byte, file.Size())
	if err := raw.ReadAt(file, content, 0); err != nil {
		return picture{}, err
	}
	switch string(content[:min(2, len(content))]) {
	case "P2", "P5":
		return picture{numbers: func() (nd.Array, error) { return readPGM(content) }}, nil
	case "II", "MM":
		return openTIFF(content)
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(content))
	if errors.Is(err, image.ErrFormat) {
		return picture{}, errors.New("it is not a picture")
	}
	if err != nil {
		return picture{}, damaged(err)
	}
	p := picture{count: 1, rows: config.Height, cols: config.Width}
	if format == "gif" {
		p.count = gifFrames(content)
		p.frames = func(visit func(image.Image)) error { return drawGIF(content, visit) }
		return p, p.checkSize()
	}
	if err := p.checkSize(); err != nil {
		return p, err
	}
	img, _, err := image.Decode(bytes.NewReader(content))
	if err != nil {
		return p, damaged(err)
	}
	p.orientation = exifOrientation(content, format)
	p.frames = func(visit func(image.Image)) error {
		visit(img)
		return nil
	}
	return p, nil
}

func (p picture) checkSize() error {
	pixels, err := nd.Count(max(1, p.count), p.rows, p.cols)
	if err == nil && pixels == 0 {
		return errors.New("it has no pixels")
	}
	return err
}

func damaged(err error) error {
	return fmt.Errorf("the picture is damaged, or of a rare kind: %w", err)
}

// array shapes the values of every frame.
func (p picture) array(values []float64) nd.Array {
	if count := len(values) / (p.rows * p.cols); count != 1 {
		return nd.Real(values, count, p.rows, p.cols)
	}
	return nd.Real(values, p.rows, p.cols)
}

// levels reads each frame's brightness and then, if they turn out to have a colour map, undoes that instead.
func (p picture) levels(colourMap string) (nd.Array, error) {
	var values []float64
	var colours Colours
	var inColour []bool
	size := p.rows * p.cols
	err := p.frames(func(img image.Image) {
		frame, coloured := brightness(img)
		if coloured && colourMap != NoMap {
			colours.sample(img)
		}
		inColour = append(inColour, coloured)
		if values == nil {
			values = frame
		} else {
			values = append(values, frame...)
		}
	})
	if err != nil || colours.swatches == nil {
		return p.array(values), err
	}
	m, err := colours.mapToUndo(colourMap)
	if err != nil || m == nil {
		return p.array(values), err
	}
	k := 0
	err = p.frames(func(img image.Image) {
		if inColour[k] {
			m.undo(img, values[k*size:][:size])
		}
		k++
	})
	return p.array(values), err
}
