package stream

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/subtend/subtend/nd"
)

// Lines reads a feed of text with a time sample on each line. A complex value is 1+2i, or two columns.
// A header picks the model's channels by name. Once the feed is under way, a bad line counts as NaN.
func (r *Recogniser) Lines(source io.Reader) Feed {
	scanner := bufio.NewScanner(transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	scanner.Buffer(nil, 1<<16+64*r.Width())
	names := r.reading.Channels()
	var places []int
	skipped, columns := 0, 0 // of the first good line
	return func() (re, im []float64, err error) {
		for scanner.Scan() {
			cells := splitLine(scanner.Text())
			if len(cells) == 0 {
				continue
			}
			if named, err := nd.FindNames(cells, names); columns == 0 && err == nil && len(named) == r.layout.keptWidth {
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
				return r.layout.spread(re), r.layout.spread(im), nil
			}
			if skipped++; skipped > 5 { // more than a title, a header and a line cut short
				break
			}
		}
		switch {
		case scanner.Err() != nil:
			return nil, nil, fmt.Errorf("it is not lines of numbers, so state its layout: %w", scanner.Err())
		case columns == 0 && skipped > 0:
			return nil, nil, fmt.Errorf("its lines are not the %d numbers that the model takes; a binary feed needs its layout", r.Width())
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

// parseCells returns the model's channels, with NaN for what it cannot read.
func (r *Recogniser) parseCells(cells []string, places []int) (re, im []float64, ok bool) {
	re = slices.Repeat([]float64{math.NaN()}, r.layout.keptWidth)
	if r.reading.Complex {
		im = make([]float64, len(re))
	}
	paired := false
	if places == nil {
		paired = im != nil && len(cells) != r.Width() && len(cells)%2 == 0 && r.layout.takes(len(cells)/2)
		width := len(cells)
		if paired {
			width /= 2
		}
		places = r.layout.placesAmong(width)
	}
	if places == nil || slices.Max(places) >= len(cells) {
		return re, im, false
	}
	for k, at := range places {
		var z complex128
		var err error
		switch {
		case paired:
			z, err = strconv.ParseComplex(cells[2*at], 128)
			q, qErr := strconv.ParseFloat(cells[2*at+1], 64)
			z, err = complex(real(z), q), errors.Join(err, qErr)
		default:
			z, err = strconv.ParseComplex(strings.Replace(cells[at], "j", "i", 1), 128)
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
