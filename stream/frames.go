package stream

import (
	"math"
	"slices"
)

// A framer gathers a radar's points, which come with their frame numbers, into pieces.
type framer struct {
	channels []string
	rate     float64
	ready    []Piece

	begun   bool
	frame   float64   // that is being filled
	points  []float64 // of that frame
	skipped int64     // before it
	// doubted is a point whose frame number jumps. The next point shows whether its line was torn.
	doubted []float64
}

const (
	longestRest  = 1000    // empty frames; a longer run of them is skipped
	fullestFrame = 1 << 16 // points; with more, the frame numbers are stuck
)

// add takes points that follow one another.
func (f *framer) add(values []float64) {
	for point := range slices.Chunk(values, len(f.channels)) {
		frame := point[0]
		if frame != math.Trunc(frame) || math.Abs(frame) > 1<<53 {
			continue
		}
		if doubted := f.doubted; doubted != nil {
			goesOnWithout := frame >= f.frame && (frame < doubted[0] || doubted[0] < f.frame)
			if f.doubted = nil; !goesOnWithout {
				f.accept(doubted)
			}
		}
		if f.begun && (frame < f.frame || frame > f.frame+1) {
			f.doubted = slices.Clone(point)
			continue
		}
		f.accept(point)
	}
}

func (f *framer) accept(point []float64) {
	switch step := point[0] - f.frame; {
	case !f.begun:
		f.begun, f.skipped = true, int64(point[0])
	case step == -1 && f.points == nil: // the rest of a frame that was flushed
		return
	case step < 0:
		f.give(1)
		const format = "the frame counter fell from %.0f to %.0f, so the radar has restarted"
		f.ready = append(f.ready, news(Gap, format, f.frame, point[0]))
		f.skipped = int64(step) - 1
	case step > longestRest:
		f.give(1)
		f.skipped = int64(step) - 1
	case step > 0:
		f.give(int(step))
	}
	f.frame = point[0]
	if !f.isAtOrigin(point) && len(f.points) < fullestFrame*len(point) {
		f.points = append(append(f.points, 0), point[1:]...)
	}
}

// isAtOrigin recognises what loggers write for a frame in which nothing was detected.
func (f *framer) isAtOrigin(point []float64) bool {
	z := slices.Index(f.channels, "z")
	return point[1] == 0 && point[2] == 0 && (z < 0 || point[z] == 0)
}

// give makes a piece of the frame that is being filled, and of the empty ones after it.
func (f *framer) give(length int) {
	points := pointsMatrix(f.points, f.channels, f.rate)
	f.ready = append(f.ready, Piece{Array: points, Length: length, Skipped: f.skipped})
	f.points, f.skipped = nil, 0
}

// flush gives the frame that is being filled, as no more of it is coming.
func (f *framer) flush() {
	if f.points != nil {
		f.give(1)
		f.frame++
	}
}
