package stream

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/format/capture"
	"github.com/subtend/subtend/nd"
)

// A Feed gives its next whole time samples, for PushValues, as soon as there are any.
// It ends with io.EOF, or with io.ErrUnexpectedEOF inside a time sample.
type Feed func() (re, im []float64, err error)

// Binary reads a feed in a stated layout, such as "int16,iq,channels=4".
func (r *Recogniser) Binary(source io.Reader, layout string) (Feed, error) {
	l, err := capture.ParseLayout(layout)
	if err != nil {
		return nil, err
	}
	if values := l.Channels * max(1, l.Samples); values != r.width || (l.Order != "") != r.input.Complex {
		return nil, fmt.Errorf("the layout %q does not fit the model, which takes %s with %d values in each time sample", layout, r.input, r.width)
	}
	if _, err := r.input.Conform(nd.Array{Rate: l.Rate}); err != nil {
		return nil, err
	}
	size, held := l.FrameSize(), 0
	buffer := make([]byte, size*max(1, 1<<16/size))
	return func() (re, im []float64, err error) {
		if _, err := io.CopyN(io.Discard, source, l.Skip); err != nil {
			return nil, nil, err
		}
		n, err := io.ReadAtLeast(source, buffer[held:], size-held)
		if l.Skip = 0; err == io.EOF && held > 0 {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return nil, nil, err
		}
		whole := (held + n) / size * size
		a := l.Decode(buffer[:whole])
		if held = copy(buffer, buffer[whole:held+n]); l.Samples == 0 {
			a, err = dsp.Transpose(a)
		}
		return a.Re, a.Im, err
	}, nil
}

// Lines reads a feed of text with a time sample on each line. A complex value is 1+2i, or two columns.
// A header picks the model's channels by name. Once the feed is under way, a bad line counts as NaN.
func (r *Recogniser) Lines(source io.Reader) Feed {
	scanner := bufio.NewScanner(transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	scanner.Buffer(nil, 1<<16+64*r.width)
	var places []int
	skipped, columns := 0, 0 // of the first good line
	return func() (re, im []float64, err error) {
		for scanner.Scan() {
			cells := splitLine(scanner.Text())
			if len(cells) == 0 {
				continue
			}
			if named, err := nd.FindNames(cells, r.input.Names); columns == 0 && err == nil && len(named) == r.width {
				places = named
				continue
			}
			re, im, ok := r.parseCells(cells, places)
			if ok && columns == 0 {
				columns = len(cells)
			}
			if columns > 0 {
				if len(cells) != columns {
					re[0] = math.NaN()
				}
				return re, im, nil
			}
			if skipped++; skipped > 5 { // more than a title, a header and a line cut short
				break
			}
		}
		switch {
		case scanner.Err() != nil:
			return nil, nil, fmt.Errorf("it is not lines of numbers, so state its layout: %w", scanner.Err())
		case columns == 0 && skipped > 0:
			return nil, nil, fmt.Errorf("its lines are not the %d numbers that the model takes; a binary feed needs its layout", r.width)
		}
		return nil, nil, io.EOF
	}
}

// splitLine parts cells at semicolons or tabs, between which a comma is decimal, or else at commas or spaces.
func splitLine(line string) (cells []string) {
	switch line = strings.TrimRight(strings.TrimSpace(line), ",;"); {
	case strings.ContainsAny(line, ";\t"):
		cells = strings.Split(strings.NewReplacer(",", ".", "\t", ";").Replace(line), ";")
	case strings.Contains(line, ","):
		cells = strings.Split(line, ",")
	default:
		cells = strings.Fields(line)
	}
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, ` "`)
	}
	return cells
}

// parseCells gives NaN for what it cannot read.
func (r *Recogniser) parseCells(cells []string, places []int) (re, im []float64, ok bool) {
	re = slices.Repeat([]float64{math.NaN()}, r.width)
	if r.input.Complex {
		im = make([]float64, r.width)
	}
	paired := im != nil && places == nil && len(cells) == 2*r.width
	if places == nil && len(cells) != r.width && !paired || places != nil && slices.Max(places) >= len(cells) {
		return re, im, false
	}
	for k := range re {
		var z complex128
		var err error
		switch {
		case paired:
			z, err = strconv.ParseComplex(cells[2*k], 128)
			q, qErr := strconv.ParseFloat(cells[2*k+1], 64)
			z, err = complex(real(z), q), errors.Join(err, qErr)
		case places != nil:
			z, err = strconv.ParseComplex(strings.Replace(cells[places[k]], "j", "i", 1), 128)
		default:
			z, err = strconv.ParseComplex(strings.Replace(cells[k], "j", "i", 1), 128)
		}
		if err != nil || im == nil && imag(z) != 0 {
			return re, im, false
		}
		if re[k] = real(z); im != nil {
			im[k] = imag(z)
		}
	}
	return re, im, true
}

// Follow pushes a feed until it or ctx ends, even while a read is waiting. After each
// piece it calls heard with the gestures that ended, and stops at an error from that.
func (r *Recogniser) Follow(ctx context.Context, feed Feed, heard func([]Gesture) error) error {
	type piece struct {
		re, im []float64
		err    error
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	pieces := make(chan piece, 16)
	go func() {
		for p := (piece{}); p.err == nil; {
			p.re, p.im, p.err = feed()
			select {
			case pieces <- p:
			case <-ctx.Done():
				return
			}
		}
	}()
	for {
		var p piece
		select {
		case p = <-pieces:
		case <-ctx.Done():
			return ctx.Err()
		}
		var found []Gesture
		var err error
		if p.err == nil {
			found, err = r.PushValues(ctx, p.re, p.im)
		} else {
			found, err = r.Flush(ctx)
		}
		if err == nil {
			err = heard(found)
		}
		if err != nil || p.err == io.EOF {
			return err
		}
		if p.err != nil {
			return p.err
		}
	}
}
