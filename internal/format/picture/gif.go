package picture

import (
	"bytes"
	"image"
	"image/draw"
	"image/gif"
)

// drawGIF draws each frame over those before it, as a viewer does.
func drawGIF(content []byte, visit func(image.Image)) error {
	g, err := gif.DecodeAll(bytes.NewReader(content))
	if err != nil {
		return damaged(err)
	}
	canvas := image.NewRGBA(image.Rect(0, 0, g.Config.Width, g.Config.Height))
	for k, frame := range g.Image {
		before := bytes.Clone(canvas.Pix)
		draw.Draw(canvas, frame.Rect, frame, frame.Rect.Min, draw.Over)
		visit(canvas)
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
