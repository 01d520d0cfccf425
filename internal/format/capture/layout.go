// Package capture reads recordings that have no header: those whose layout is stated, and SigMF's.
package capture

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

// A Layout says how a headerless file is made of frames, each of which is one time sample or one chirp.
type Layout struct {
	Number   raw.Type
	Channels int
	Samples  int    // in a chirp; 0 if there are no chirps
	Order    string // of complex parts: "iq", "qi", "dca1000", "dca1000-4lane", or nothing for real values
	Rate     float64
	Skip     int64 // bytes before the first frame
	trailing int64
}

var numberName = regexp.MustCompile(`^(int|uint|float|complex)(\d+)(le|be)?$`)

// ParseLayout reads words such as "int16, iq, channels=4, rate=1000".
func ParseLayout(text string) (Layout, error) {
	l := Layout{Channels: 1}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r == ',' || r == ' ' }) {
		name, value, _ := strings.Cut(word, "=")
		v, err := strconv.ParseFloat(value, 64)
		whole := err == nil && v == math.Trunc(v) && v >= 0 && v <= 1<<30
		switch match := numberName.FindStringSubmatch(word); {
		case match != nil:
			bits, _ := strconv.Atoi(match[2])
			if l.Number = (raw.Type{Kind: match[1][0], Size: bits / 8, BigEndian: match[3] == "be"}); match[1] == "complex" {
				l.Number.Kind, l.Number.Size, l.Order = 'f', bits/16, "iq"
			}
			if bits%8 != 0 {
				l.Number.Size = 0
			}
		case word == "iq" || word == "qi":
			l.Order = word
		case word == "dca1000" || word == "dca1000-4lane":
			l.Order, l.Number = word, raw.Type{Kind: 'i', Size: 2}
		case name == "channels" && whole && v >= 1 && v <= 4096:
			l.Channels = int(v)
		case name == "samples" && whole && v >= 2 && v <= 1<<14:
			l.Samples = int(v)
		case name == "skip" && whole:
			l.Skip = int64(v)
		case name == "rate" && v > 0 && v < 1e15:
			l.Rate = v
		default:
			return l, fmt.Errorf("%q is not part of a layout, such as int16,iq,channels=4,rate=1000", word)
		}
	}
	switch {
	case !l.Number.Valid():
		return l, errors.New("a layout needs a type, such as int16, float32, int16be, complex64 or dca1000")
	case strings.HasPrefix(l.Order, "dca") && (l.Samples == 0 || l.Samples%2 == 1):
		return l, errors.New("a DCA1000 layout needs an even number of samples in a chirp, as in dca1000,channels=4,samples=256")
	case l.Order == "dca1000-4lane" && l.Channels > 4:
		return l, errors.New("four lanes carry at most 4 channels")
	}
	return l, nil
}

// FrameSize returns the bytes in a frame.
func (l Layout) FrameSize() int {
	numbers := l.Channels * max(1, l.Samples)
	if l.Order == "dca1000-4lane" { // unused lanes are written too
		numbers = 4 * l.Samples
	}
	if l.Order != "" {
		numbers *= 2
	}
	return numbers * l.Number.Size
}

// place returns where a channel's sample lies among a frame's numbers. Chirps come one channel after another.
func (l Layout) place(channel, sample int) (re, im int) {
	k := channel*max(1, l.Samples) + sample
	switch l.Order {
	case "iq":
		return 2 * k, 2*k + 1
	case "qi":
		return 2*k + 1, 2 * k
	case "dca1000": // I I Q Q
		return 2*k - k%2, 2*k - k%2 + 2
	case "dca1000-4lane": // each lane's I, then each lane's Q
		return 8*sample + channel, 8*sample + 4 + channel
	}
	return k, k
}

// Decode turns whole frames into channels x time or, with chirps, into chirps x channels x samples.
func (l Layout) Decode(frames []byte) nd.Array {
	count, per := len(frames)/l.FrameSize(), max(1, l.Samples)
	a := nd.Array{Shape: []int{l.Channels, count}, Re: make([]float64, count*l.Channels*per), Rate: l.Rate}
	a.Axes = nd.AxesOf(nd.Channel, nd.Time)
	frameStep, channelStep := 1, count
	if l.Samples > 0 {
		a.Axes = nd.AxesOf(nd.Chirp, nd.Channel, nd.Sample)
		a.Shape, frameStep, channelStep = []int{count, l.Channels, per}, l.Channels*per, per
	}
	if l.Order != "" {
		a.Im = make([]float64, len(a.Re))
	}
	numbers := make([]float64, l.FrameSize()/l.Number.Size)
	for f := range count {
		l.Number.Decode(numbers, frames[f*l.FrameSize():], l.Number.Size)
		for k := range l.Channels * per {
			re, im := l.place(k/per, k%per)
			at := f*frameStep + k/per*channelStep + k%per
			if a.Re[at] = numbers[re]; a.Im != nil {
				a.Im[at] = numbers[im]
			}
		}
	}
	return a
}

// Frames counts the frames in a file of the given size, which they must fill.
func (l Layout) Frames(size int64) (int, error) {
	size -= l.Skip + l.trailing
	if size < 0 {
		return 0, raw.ErrTruncated
	}
	if left := size % int64(l.FrameSize()); left != 0 {
		return 0, fmt.Errorf("its size does not fit the layout: frames of %d bytes leave %d bytes over", l.FrameSize(), left)
	}
	return int(min(size/int64(l.FrameSize()), math.MaxInt32)), nil
}

// Read returns frames lo to hi−1.
func (l Layout) Read(file io.ReaderAt, lo, hi int) (nd.Array, error) {
	if _, err := nd.Count(hi-lo, l.Channels, max(1, l.Samples)); err != nil {
		return nd.Array{}, err
	}
	if !raw.Fits([]int{hi - lo}, l.FrameSize(), math.MaxInt) {
		return nd.Array{}, errors.New("it is too large for this machine")
	}
	frames := make([]byte, (hi-lo)*l.FrameSize())
	if err := raw.ReadAt(file, frames, l.Skip+int64(lo)*int64(l.FrameSize())); err != nil {
		return nd.Array{}, err
	}
	return l.Decode(frames), nil
}
