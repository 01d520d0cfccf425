package eeg

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/format/raw"
)

// BrainVision and EEGLAB keep one matrix of channels against time. A Recording sees each time sample as a record.

// A matrix returns the stored values of some channels at time samples lo to hi−1, one channel after another.
type matrix func(file io.ReaderAt, picked []int, lo, hi int) ([]float64, error)

// A grid is a matrix that lies plainly in a file. Whoever makes one has checked that the file holds it.
type grid struct {
	number           raw.Type
	start            int64
	channels, length int
	byChannel        bool // all of one channel comes before the next; otherwise the channels take turns
}

// blockBytes is how much of a file is read at once.
const blockBytes = 1 << 20

func (g grid) read(file io.ReaderAt, picked []int, lo, hi int) ([]float64, error) {
	count, size := hi-lo, g.number.Size
	values := make([]float64, len(picked)*count)
	if g.byChannel {
		run := make([]byte, count*size)
		for k, channel := range picked {
			first := int64(channel)*int64(g.length) + int64(lo)
			if err := raw.ReadAt(file, run, g.start+first*int64(size)); err != nil {
				return nil, err
			}
			g.number.Decode(values[k*count:][:count], run, size)
		}
		return values, nil
	}
	frame := g.channels * size
	perBlock := min(count, max(1, blockBytes/frame))
	block := make([]byte, perBlock*frame)
	for at := 0; at < count; at += perBlock {
		n := min(perBlock, count-at)
		if err := raw.ReadAt(file, block[:n*frame], g.start+int64(lo+at)*int64(frame)); err != nil {
			return nil, err
		}
		for k, channel := range picked {
			g.number.Decode(values[k*count+at:][:n], block[channel*size:], frame)
		}
	}
	return values, nil
}

// inMemory returns the matrix of the values that all gives, one channel of some length after another.
func inMemory(length int, all func() ([]float64, error)) matrix {
	return func(_ io.ReaderAt, picked []int, lo, hi int) ([]float64, error) {
		stored, err := all()
		if err != nil {
			return nil, err
		}
		values := make([]float64, 0, len(picked)*(hi-lo))
		for _, channel := range picked {
			values = append(values, stored[channel*length:][lo:hi]...)
		}
		return values, nil
	}
}

// mostChannels is far more than any amplifier has.
const mostChannels = 1 << 16

// ofMatrix returns a Recording with no gaps and no events, whose channels are yet to be judged.
func ofMatrix(channels []channel, length int, rate float64, values matrix) (*Recording, error) {
	switch {
	case !(rate > 1e-9 && rate < 1e9):
		return nil, errors.New("its header has no sound sample rate")
	case length < 1:
		return nil, errors.New("it has no samples")
	}
	for i := range channels {
		channels[i].place, channels[i].samples = i, 1
	}
	r := &Recording{channels: channels, records: length, seconds: 1 / rate, rate: rate, matrix: values}
	r.parts = []segment{{}}
	r.numberNamesakes()
	return r, nil
}

// breakAt puts a gap before each of some time samples. Those outside the recording part nothing.
func (r *Recording) breakAt(places []float64) {
	slices.Sort(places)
	for _, at := range places {
		at = math.Ceil(at)
		if at > float64(r.parts[len(r.parts)-1].record) && at < float64(r.records) {
			r.parts = append(r.parts, segment{record: int(at)})
		}
	}
}

// readMatrix is the part of Read that gives the values.
func (r *Recording) readMatrix(file io.ReaderAt, picked []int, lo, hi int) ([]float64, error) {
	values, err := r.matrix(file, picked, lo, hi)
	if err != nil {
		return nil, err
	}
	for k, i := range picked {
		_, gain := r.channels[i].toSI()
		row := values[k*(hi-lo):][:hi-lo]
		for t := range row {
			row[t] *= gain
		}
	}
	return values, nil
}

// eachInMatrix is eachValue. It starts with a short run, as that is enough to show a signal.
func (r *Recording) eachInMatrix(file io.ReaderAt, c channel, visit func(digital float64) bool) error {
	const longestRun = 1 << 16
	for lo := 0; lo < r.records; {
		hi := lo + min(r.records-lo, max(2*mostLevels, min(lo, longestRun)))
		values, err := r.matrix(file, []int{c.place}, lo, hi)
		if err != nil {
			return err
		}
		for _, v := range values {
			if !visit(v) {
				return nil
			}
		}
		lo = hi
	}
	return nil
}
