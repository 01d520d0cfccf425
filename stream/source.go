package stream

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

// SourceOptions say how a feed is read. With the zero value, it is lines of numbers whose first few show their form.
type SourceOptions struct {
	// Options has the model's Reading, if there is a model. Layout makes the feed binary. Channels lists those that
	// stand for the model's, or those to keep. Rate is the true one, whatever a clock, a title or the layout says.
	data.Options
	// Baud is the speed of a serial port; 0 means DefaultBaud.
	Baud int
}

// A Source reads a feed as it comes, in a goroutine of its own. Its methods are for one goroutine.
type Source struct {
	queue  *queue
	stop   context.CancelFunc
	done   chan struct{} // nil if the reading cannot be interrupted
	isPipe bool
	isFile bool // which may be slow to read, but is never silent

	reads *atomic.Int64 // counts those that gave bytes

	framer   *framer // nil until points come
	isSilent bool
}

// An emitter passes a piece on, and fails once the Source is closed.
type emitter func(Piece) error

// Open starts to read "-", which is standard input, or a serial port, a named pipe or a file.
// It does not wait for data. A file that has no Layout is read as a training file would be.
// A port that is unplugged is waited for.
func Open(ctx context.Context, where string, opts SourceOptions) (*Source, error) {
	if where == "-" && opts.Baud != 0 {
		return nil, errors.New("a baud rate is for a serial port; name one, such as /dev/ttyUSB0 or COM3")
	}
	if where == "-" {
		return NewSource(ctx, os.Stdin, opts)
	}
	d, err := newDecoder(opts.Options)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(where)
	if isPort(where, info) || opts.Baud != 0 || isMissingDevice(where, err) {
		return openPort(ctx, where, opts.Baud, d)
	}
	if err != nil {
		return nil, err
	}
	isFile := info.Mode().IsRegular() || info.IsDir()
	s := d.start(ctx, newQueue(false), func(ctx context.Context, emit emitter) error {
		if isFile && opts.Layout == "" {
			return d.replay(ctx, where, info.Size(), emit)
		}
		return d.readFile(ctx, where, emit)
	})
	s.isPipe, s.isFile = !isFile, isFile
	return s, nil
}

// NewSource is Open for bytes from anywhere.
func NewSource(ctx context.Context, feed io.Reader, opts SourceOptions) (*Source, error) {
	d, err := newDecoder(opts.Options)
	if err != nil {
		return nil, err
	}
	mode := os.ModeNamedPipe
	if file, isFile := feed.(*os.File); isFile {
		if info, err := file.Stat(); err == nil {
			mode = info.Mode()
		}
	}
	isDevice := mode&os.ModeCharDevice != 0
	s := d.start(ctx, newQueue(isDevice), func(_ context.Context, emit emitter) error { return d.read(feed, emit) })
	s.isPipe, s.isFile = !isDevice && !mode.IsRegular(), mode.IsRegular()
	return s, nil
}

func (d *decoder) start(ctx context.Context, q *queue, read func(context.Context, emitter) error) *Source {
	ctx, stop := context.WithCancel(ctx)
	go func() {
		err := read(ctx, func(p Piece) error { return q.put(ctx, p) })
		q.end(cmp.Or(ctx.Err(), err, io.EOF))
	}()
	return &Source{queue: q, stop: stop, reads: &d.reads}
}

// Close stops the reading, and lets go of a port.
func (s *Source) Close() error {
	s.stop()
	if s.done != nil {
		<-s.done
	}
	return nil
}

// IsPipe reports whether another program sends the feed, and so is held up while Next is not called.
func (s *Source) IsPipe() bool { return s.isPipe }

// Next waits for the next piece. At the end of the feed it returns io.EOF.
func (s *Source) Next(ctx context.Context) (Piece, error) {
	for ctx.Err() == nil {
		if s.framer != nil && len(s.framer.ready) > 0 {
			p := s.framer.ready[0]
			s.framer.ready = slices.Delete(s.framer.ready, 0, 1)
			return p, nil
		}
		p, found, err := s.queue.get()
		switch {
		case err != nil && (s.framer == nil || s.framer.points == nil):
			return p, err
		case err != nil:
			s.framer.flush()
		case !found:
			reads := s.reads.Load()
			if s.wait(ctx) {
				continue
			}
			s.isSilent = true
			if s.framer == nil && s.reads.Load() > reads {
				const format = "bytes have come for %v, but no time samples yet; " +
					"if that lasts, check a port's --baud, or give a binary feed its --layout"
				return news(Garbled, format, longestSilence), nil
			}
			if s.framer == nil {
				return news(Silent, "no data have come for %v", longestSilence), nil
			}
			s.framer.flush()
			s.framer.ready = append(s.framer.ready, Piece{Event: Silent})
		case isRowsOfPoints(p):
			s.gather(p)
		default:
			return s.passOn(p), nil
		}
	}
	return Piece{}, ctx.Err()
}

// passOn marks the first time samples after a silence. A port that has gone is silent, and has said so.
func (s *Source) passOn(p Piece) Piece {
	if p.Length > 0 && s.isSilent {
		p.Event, p.Note = Resumed, "data are coming"
	}
	s.isSilent = p.Event == Unplugged || s.isSilent && p.Length == 0
	return p
}

// gather gives points to the framer.
func (s *Source) gather(rows Piece) {
	if s.framer == nil {
		s.framer = &framer{channels: rows.Axes[1].Names, rate: rows.Rate}
	}
	if s.isSilent {
		s.framer.ready, s.isSilent = append(s.framer.ready, Piece{Event: Resumed}), false
	}
	s.framer.add(rows.Re)
}

const (
	longestSilence = 2 * time.Second
	// Many radars send nothing while nothing moves, so only a pause shows that a gesture is over.
	longestPauseInPoints = time.Second
)

// wait waits for a piece. It returns false when the feed falls silent.
func (s *Source) wait(ctx context.Context) bool {
	var silence <-chan time.Time
	switch {
	case s.isSilent, s.isFile:
	case s.framer != nil:
		silence = time.After(longestPauseInPoints)
	default:
		silence = time.After(longestSilence)
	}
	select {
	case <-s.queue.arrived:
	case <-ctx.Done():
	case <-silence:
		return len(s.queue.arrived) > 0
	}
	return true
}

// pointRole marks the pieces in a queue that are points, with a row for each and the feed's own frame numbers.
const pointRole nd.Role = "point"

func rowsOfPoints(values []float64, channels []string, rate float64) Piece {
	count := len(values) / len(channels)
	axes := []nd.Axis{{Role: pointRole}, {Names: channels}}
	return Piece{Array: nd.Array{Shape: []int{count, len(channels)}, Re: values, Axes: axes, Rate: rate}, Length: count}
}

func isRowsOfPoints(p Piece) bool { return p.Axis(0).Role == pointRole }
