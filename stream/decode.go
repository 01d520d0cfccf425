package stream

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

// A decoder turns a feed's bytes into pieces.
type decoder struct {
	form
	binary *binaryForm // nil for text
	reads  atomic.Int64
}

// A countingReader counts the reads that give bytes, which tells a garbled feed from a silent one.
type countingReader struct {
	io.Reader
	reads *atomic.Int64
}

func (c countingReader) Read(buffer []byte) (int, error) {
	n, err := c.Reader.Read(buffer)
	if n > 0 {
		c.reads.Add(1)
	}
	return n, err
}

// ErrLayout is wrapped by the errors of a layout that is misspelled, or that does not fit the model.
var ErrLayout = errors.New("mend --layout")

func newDecoder(opts data.Options) (d *decoder, err error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	d = &decoder{form: form{Options: opts}}
	if opts.Reading != nil {
		if err := d.holdTo(*opts.Reading); err != nil {
			return nil, err
		}
	}
	if opts.Layout != "" {
		if d.binary, err = d.binaryForm(); err != nil {
			return nil, fmt.Errorf("%w; %w", err, ErrLayout)
		}
	}
	return d, nil
}

// read emits pieces until the feed ends.
func (d *decoder) read(feed io.Reader, emit emitter) (err error) {
	feed = countingReader{feed, &d.reads}
	if d.binary == nil && d.Reading != nil && d.Reading.Layout != "" { // the model was trained on captures
		buffered := bufio.NewReader(feed)
		if feed = buffered; startsAsBinary(buffered) {
			d.Layout = d.Reading.Layout
			if d.binary, err = d.binaryForm(); err != nil {
				return err
			}
		}
	}
	if d.binary != nil {
		return d.readBinary(feed, emit)
	}
	return readLines(&d.form, feed, emit)
}

// startsAsBinary reports whether a good share of a feed's first bytes are not those of plain text.
func startsAsBinary(feed *bufio.Reader) bool {
	const looked, mostInText = 64, 0.25
	first, _ := feed.Peek(looked) // an error comes again when the feed is read
	odd := 0.0
	for _, b := range first {
		if (b < ' ' || b > '~') && b != '\t' && b != '\r' && b != '\n' {
			odd++
		}
	}
	return odd > mostInText*float64(len(first))
}

// readFile reads a file or a named pipe as a feed.
func (d *decoder) readFile(ctx context.Context, path string, emit emitter) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })()
	return d.read(file, emit)
}

// replay reads a recording by the rules for a training file. Text can be read as a feed too, which bears with torn
// lines and needs little memory. So that is tried first for a large file, and second for a small one.
func (d *decoder) replay(ctx context.Context, path string, bytes int64, emit emitter) error {
	const largeFile = 8 << 20
	ways := []func(context.Context, string, emitter) error{d.readWhole, d.readFile}
	switch {
	case !data.IsText(path):
		ways = ways[:1]
	case bytes > largeFile:
		slices.Reverse(ways)
	}
	var first error
	for _, way := range ways {
		hasBegun := false
		err := way(ctx, path, func(p Piece) error {
			hasBegun = true
			return emit(p)
		})
		if hasBegun {
			return err
		}
		first = cmp.Or(first, err)
	}
	return first
}

// readWhole reads a recording into memory, and emits it in pieces.
func (d *decoder) readWhole(ctx context.Context, path string, emit emitter) error {
	opts := d.Options
	if opts.Reading != nil { // the Recogniser converts the rate, so that its times count the time samples of the file
		opts.Reading = new(opts.Reading.Clone())
		opts.Reading.ClockRate = cmp.Or(opts.Reading.ClockRate, opts.Reading.Rate)
		opts.Reading.Rate = 0
	}
	whole, gaps, err := data.ReadFeed(ctx, path, opts)
	if err != nil {
		return err
	}
	if data.HoldsPoints(whole) {
		for values := range slices.Chunk(inRows(whole), largestJoined*whole.Shape[0]) {
			err = cmp.Or(err, emit(rowsOfPoints(values, whole.Axis(0).Names, whole.Rate)))
		}
		return err
	}
	if opts.Reading != nil && data.IsText(path) { // its rows may be time samples, though the training samples' were not
		if err := opts.Reading.Mismatch(whole); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if len(whole.Shape) == 2 && !whole.StatesTime() && whole.Shape[0] > whole.Shape[1] { // a recording is long
		whole = whole.WithRoles(nd.Time, nd.Channel)
	}
	whole = whole.WithRoles(whole.Roles()...)
	time := whole.TimeAxis()
	if time < 0 {
		return fmt.Errorf("%s: it has no time axis; name one with --axes", path)
	}
	length := whole.Shape[time]
	step := max(1, roomForSender/(len(whole.Re)/length))
	for at := 0; at < length && err == nil; {
		if len(gaps) > 0 && gaps[0] <= at {
			err, gaps = emit(news(Gap, "the recording has a break before time sample %d", at)), gaps[1:]
			continue
		}
		end := min(length, at+step)
		if len(gaps) > 0 {
			end = min(end, gaps[0])
		}
		err = emit(Piece{Array: whole.Between(at, end).MoveAxis(time, 0), Length: end - at})
		at = end
	}
	return err
}
