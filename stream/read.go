package stream

import (
	"context"
	"fmt"
	"io"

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
	perChannel := l.PerChannel()
	width := l.Channels * perChannel
	var listed []int
	if len(r.channels) > 0 && !(r.Picks(r.channels) && r.layout.takes(width)) {
		if listed, err = r.listedAmong(l.Channels); err != nil {
			return nil, err
		}
		width = len(listed) * perChannel
		if width != r.layout.keptWidth {
			const format = "--channels gives %d values in each time sample, and the model takes %d"
			return nil, fmt.Errorf(format, width, r.layout.keptWidth)
		}
	}
	if !r.layout.takes(width) || (l.Order != "") != r.reading.Complex {
		const format = "the layout %q does not fit the model, which takes %s with %d values in each time sample; " +
			"mend --layout, or pick among more channels with --channels"
		return nil, fmt.Errorf(format, layout, r.reading, r.Width())
	}
	if err := r.noteRate(l.Rate); err != nil {
		return nil, err
	}
	size, held := l.FrameSize(), 0
	buffer := make([]byte, size*max(1, 1<<16/size))
	return func() (re, im []float64, err error) {
		if _, err := io.CopyN(io.Discard, source, l.Skip); err != nil {
			return nil, nil, err
		}
		n, err := io.ReadAtLeast(source, buffer[held:], size-held)
		l.Skip = 0
		if err == io.EOF && held > 0 {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return nil, nil, err
		}
		whole := (held + n) / size * size
		a := l.Decode(buffer[:whole])
		held = copy(buffer, buffer[whole:held+n])
		a = a.MoveAxis(a.TimeAxis(), 0)
		if listed != nil {
			a = nd.Array{Shape: []int{whole / size, l.Channels, perChannel}, Re: a.Re, Im: a.Im}.Along(1, listed)
		}
		if listed != nil || width != r.Width() {
			return r.layout.spread(a.Re), r.layout.spread(a.Im), nil
		}
		return a.Re, a.Im, nil
	}, nil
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
