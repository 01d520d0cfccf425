package stream

import (
	"fmt"
	"iter"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

// A Piece is the next part of a feed: some time samples, or news of the feed itself.
type Piece struct {
	// Array has whole time samples, with time first. A damaged one is NaN. Points are a matrix
	// with a column for each, under the names of data.PointChannels, whose frames count from the piece's first.
	nd.Array
	Length int // in time samples, or in frames, which may be empty; 0 if there is only news

	Event Event  // what happened before those, if anything
	Note  string // a sentence about it, if it is worth one
	// Lost is about how many time samples a Gap is long, or 0 if that is not known.
	Lost int64
	// Skipped is how far the feed's own count jumps before this piece: past time samples that
	// were dropped, or to another frame number. It is negative where a frame counter restarts.
	Skipped int64
}

// An Event is something that happened to a feed.
type Event string

// The events.
const (
	Silent    Event = "silent"    // no data have come for a second or two
	Garbled   Event = "garbled"   // bytes have come for that long, but no time samples, as at a wrong baud rate
	Resumed   Event = "resumed"   // time samples come again
	Unplugged Event = "unplugged" // the serial port has gone, and is being waited for
	Gap       Event = "gap"       // time samples are missing, or the device has restarted
	Message   Event = "message"   // lines were passed over, such as those of a device that is starting
)

func news(event Event, format string, a ...any) Piece {
	return Piece{Event: event, Note: fmt.Sprintf(format, a...)}
}

// check reports a piece that has not the Length that it claims.
func (p Piece) check() error {
	if data.HoldsPoints(p.Array) && len(p.Re) == 0 && p.Shape[1] == 0 {
		return nil
	}
	if err := p.CheckShape(); err != nil {
		return err
	}
	if !data.HoldsPoints(p.Array) && p.Shape[0] != p.Length {
		return fmt.Errorf("a piece of %d time samples cannot be %s", p.Length, p.Array)
	}
	return nil
}

// timeSamples yields the real and imaginary values of each. A frame has its points one after another.
func (p Piece) timeSamples() iter.Seq2[[]float64, []float64] {
	if data.HoldsPoints(p.Array) {
		return p.frames()
	}
	return func(yield func(re, im []float64) bool) {
		width := len(p.Re) / p.Length
		for at := 0; at < len(p.Re); at += width {
			var im []float64
			if p.IsComplex() {
				im = p.Im[at:][:width]
			}
			if !yield(p.Re[at:][:width], im) {
				return
			}
		}
	}
}

func (p Piece) frames() iter.Seq2[[]float64, []float64] {
	return func(yield func(points, none []float64) bool) {
		rest, width := inRows(p.Array), p.Shape[0]
		for frame := range p.Length {
			end := 0
			for end < len(rest) && rest[end] <= float64(frame) {
				end += width
			}
			if !yield(rest[:end], nil) {
				return
			}
			rest = rest[end:]
		}
	}
}

// pointsMatrix lays points, which follow one another in values, out as a sample has them.
func pointsMatrix(values []float64, channels []string, rate float64) nd.Array {
	count := len(values) / len(channels)
	a := nd.Array{Shape: []int{len(channels), count}, Re: make([]float64, len(values)), Rate: rate}
	a.Axes = []nd.Axis{{Role: nd.Channel, Names: channels}, {Role: nd.Time}}
	for i, v := range values {
		a.Re[i%len(channels)*count+i/len(channels)] = v
	}
	return a
}

// inRows returns the values of a matrix of points, with one point after another.
func inRows(points nd.Array) []float64 {
	values := make([]float64, len(points.Re))
	for i, v := range points.Re {
		values[i%points.Shape[1]*points.Shape[0]+i/points.Shape[1]] = v
	}
	return values
}
