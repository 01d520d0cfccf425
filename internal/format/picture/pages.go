package picture

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"image"
	"image/draw"
	"image/gif"
	"regexp"
	"strconv"

	"golang.org/x/image/tiff"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

// addGIF draws each frame over those before it, as a viewer does.
func (s *stack) addGIF(content []byte) error {
	if _, err := nd.Count(gifFrames(content), s.rows, s.cols); err != nil {
		return err
	}
	g, err := gif.DecodeAll(bytes.NewReader(content))
	if err != nil {
		return damaged(err)
	}
	canvas := image.NewRGBA(image.Rect(0, 0, s.cols, s.rows))
	for k, frame := range g.Image {
		before := bytes.Clone(canvas.Pix)
		draw.Draw(canvas, frame.Rect, frame, frame.Rect.Min, draw.Over)
		if err := s.add(canvas); err != nil {
			return err
		}
		switch g.Disposal[k] {
		case gif.DisposalBackground:
			draw.Draw(canvas, frame.Rect, image.Transparent, image.Point{}, draw.Src)
		case gif.DisposalPrevious:
			canvas.Pix = before
		}
	}
	return nil
}

// gifFrames counts frames without decoding them, by stepping over the blocks.
func gifFrames(content []byte) (frames int) {
	palette := func(flags byte) int { return int(flags>>7) * 6 << (flags & 7) }
	for at := 13 + palette(content[10]); at+10 < len(content) && (content[at] == '!' || content[at] == ','); at++ {
		if content[at] == ',' {
			frames, at = frames+1, at+9+palette(content[at+9])
		}
		for at += 2; at < len(content) && content[at] != 0; {
			at += 1 + int(content[at])
		}
	}
	return frames
}

// addTIFF reads every page. The library reads only the first, so the header is pointed at each in turn.
func (s *stack) addTIFF(content []byte) error {
	var order binary.ByteOrder = binary.LittleEndian
	if content[0] == 'M' {
		order = binary.BigEndian
	}
	var pages []uint32
	for at := int64(order.Uint32(content[4:])); at != 0; {
		if _, err := nd.Count(len(pages)+1, s.rows, s.cols); err != nil || len(pages) > len(content)/64 {
			return cmp.Or(err, errors.New("its pages form a loop"))
		}
		if pages = append(pages, uint32(at)); at+2 <= int64(len(content)) {
			at += 2 + 12*int64(order.Uint16(content[at:]))
		}
		if at+4 > int64(len(content)) {
			return raw.ErrTruncated
		}
		at = int64(order.Uint32(content[at:]))
	}
	for _, page := range pages {
		order.PutUint32(content[4:], page)
		if config, err := tiff.DecodeConfig(bytes.NewReader(content)); err == nil && (config.Width != s.cols || config.Height != s.rows) {
			return errors.New("its pages differ in size")
		}
		img, err := tiff.Decode(bytes.NewReader(content))
		if err != nil {
			return damaged(err)
		}
		if err := s.add(img); err != nil {
			return err
		}
	}
	return nil
}

var pgmHeader = regexp.MustCompile(`^P([25])(?:\s|#.*\n)+(\d{1,9})(?:\s|#.*\n)+(\d{1,9})(?:\s|#.*\n)+(\d{1,5})\s`)

// readPGM reads Netpbm's grey format, in binary (P5) or as text (P2).
func readPGM(content []byte) (nd.Array, error) {
	match := pgmHeader.FindSubmatch(content)
	if match == nil {
		return nd.Array{}, errors.New("its PGM header is damaged")
	}
	field := func(i int) int {
		n, _ := strconv.Atoi(string(match[i])) // it is all digits
		return n
	}
	shape, white, body := []int{field(3), field(2)}, float64(max(1, field(4))), content[len(match[0]):]
	number := raw.Type{Kind: 'u', Size: 1}
	if white > 255 && field(1) == 5 {
		number.Size, number.BigEndian = 2, true
	}
	if !raw.Fits(shape, number.Size, int64(len(body))) {
		return nd.Array{}, raw.ErrTruncated
	}
	a, err := raw.Block{File: bytes.NewReader(body), Shape: shape, Re: raw.Run{Type: number}}.Read()
	if err == nil && field(1) == 2 {
		words := bytes.Fields(body)
		if len(words) < len(a.Re) {
			return a, raw.ErrTruncated
		}
		for i := range a.Re {
			if a.Re[i], err = strconv.ParseFloat(string(words[i]), 64); err != nil {
				return a, errors.New("its PGM values are damaged")
			}
		}
	}
	for i := range a.Re {
		a.Re[i] /= white
	}
	return a, err
}
