package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/subtend/subtend/internal/atomicfile"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/render"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// writeSheet writes one picture: a row for each sample that is a vector, or else the samples in a grid.
func writeSheet(ctx context.Context, out *pipe.Output, path string) error {
	first, across := render.Flatten(out.Entry(0)), 1
	if len(out.Shape) > 1 {
		across = min(out.Len, int(math.Ceil(math.Sqrt(float64(out.Len*first.Rows)/float64(first.Cols)))))
	}
	down := (out.Len + across - 1) / across
	if _, err := nd.Count(down, first.Rows, across, first.Cols); err != nil {
		return fmt.Errorf("%s: %w; name a folder, as in -o pictures/", path, err)
	}
	sheet := nd.NewMatrix(down*first.Rows, across*first.Cols)
	for i := range out.Len {
		m := render.Flatten(out.Entry(i))
		for r := range m.Rows {
			copy(sheet.Row(i/across*m.Rows + r)[i%across*m.Cols:], m.Row(r))
		}
	}
	return atomicfile.Write(ctx, path, func(file *os.File) error { return png.Encode(file, render.Grey(sheet)) })
}

// writePictures writes a picture for each sample, numbered in order and named after its file.
// It draws the figures, if there are any.
func writePictures(ctx context.Context, out *pipe.Output, names []string, figures []drawable, path string) error {
	draw := func(i int) (image.Image, error) {
		if figures != nil {
			return figures[i].draw(ctx, mostChannels)
		}
		return render.Grey(render.Flatten(out.Entry(i))), nil
	}
	return atomicfile.WriteFolder(ctx, path, func(dir string) error {
		return par.Do(ctx, out.Len, func(i int) error {
			picture, err := draw(i)
			if err != nil {
				return err
			}
			var file bytes.Buffer
			if err := png.Encode(&file, picture); err != nil {
				return err
			}
			name := filepath.Base(names[i])
			name = fmt.Sprintf("%05d-%.100s.png", i, strings.TrimSuffix(name, filepath.Ext(name)))
			return os.WriteFile(filepath.Join(dir, name), file.Bytes(), 0o666)
		})
	})
}
