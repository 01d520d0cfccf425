// Package capture reads recordings that have no header: those whose layout is stated, and SigMF's.
package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

// A Layout says how a headerless file is made of frames, each of which is one time sample, one chirp,
// or one burst of chirps.
type Layout struct {
	Number   raw.Type
	Channels int    // for each receiver, and again for each further transmitter
	Samples  int    // in a chirp; 0 if there are no chirps
	Chirps   int    // from each transmitter in a frame; 0 if each chirp is a frame
	Order    string // of complex parts: "iq", "dca1000", "dca1000-4lane", or nothing for real values
	QFirst   bool   // I and Q change places in that order
	Rate     float64
	Skip     int64 // bytes before the first frame

	transmitters int // that take turns from chirp to chirp; 0 means 1

	// Only SigMF sets these.
	fullScale bool      // integers are scaled to run from −1 to 1
	captures  []segment // in order
	trailing  int64     // bytes after the last frame
}

// A segment is where one of SigMF's captures starts.
type segment struct {
	frame   int64
	headers int64 // the bytes in its header and in all the earlier ones
}

// The orders of complex parts.
const (
	pairs     = "iq"            // I Q
	twoLanes  = "dca1000"       // I I Q Q
	fourLanes = "dca1000-4lane" // each lane's I, then each lane's Q
)

// mostFrameValues keeps the bytes of a frame within an int, on any machine.
const mostFrameValues = 1 << 24

var numberName = regexp.MustCompile(`^(int|uint|float|complex)(\d+)(le|be)?$`)

// ParseLayout reads words such as "int16, iq, channels=4, rate=1000", in any order.
func ParseLayout(text string) (Layout, error) {
	l := Layout{Channels: 1}
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r == ',' || r == ' ' })
	for _, word := range words {
		if !l.take(word) {
			return l, fmt.Errorf("%q is not part of a layout, such as int16,iq,channels=4,rate=1000", word)
		}
	}
	for _, rivals := range [][2]string{{"iq", "qi"}, {twoLanes, fourLanes}} {
		if slices.Contains(words, rivals[0]) && slices.Contains(words, rivals[1]) {
			return l, fmt.Errorf("a layout cannot have both %s and %s; keep one", rivals[0], rivals[1])
		}
	}
	isBoard := l.Order == twoLanes || l.Order == fourLanes
	if isBoard && l.Number == (raw.Type{}) {
		l.Number = raw.Type{Kind: 'i', Size: 2}
	}
	switch {
	case !l.Number.Valid():
		return l, errors.New("a layout needs a type, such as int16, float32, int16be, complex64 or dca1000")
	case isBoard && (l.Samples == 0 || l.Samples%2 == 1):
		const example = "dca1000,channels=4,samples=256"
		return l, errors.New("a DCA1000 layout needs an even number of samples in a chirp, as in " + example)
	case l.Order == fourLanes && l.Channels > 4:
		return l, errors.New("four lanes carry at most 4 channels")
	case l.Samples == 0 && l.Chirps+l.transmitters > 0:
		return l, errors.New("a layout with chirps or tx needs the samples in a chirp, as in samples=256")
	}
	l.Channels *= max(1, l.transmitters)
	if values := float64(l.Channels) * float64(l.PerChannel()); values > mostFrameValues {
		return l, fmt.Errorf("a frame of %.0f values is past the limit of %d", values, mostFrameValues)
	}
	return l, nil
}

// take applies one word of a layout, and reports whether it is one.
func (l *Layout) take(word string) bool {
	name, value, _ := strings.Cut(word, "=")
	v, err := strconv.ParseFloat(value, 64)
	whole := err == nil && v == math.Trunc(v) && v >= 0 && v <= 1<<30
	switch match := numberName.FindStringSubmatch(word); {
	case match != nil:
		bits, _ := strconv.Atoi(match[2]) // too many digits give a size that is not valid
		l.Number = raw.Type{Kind: match[1][0], BigEndian: match[3] == "be"}
		bitsForEachByte := 8
		if match[1] == "complex" { // its bits count both parts
			l.Number.Kind, bitsForEachByte = 'f', 16
			l.Order = cmp.Or(l.Order, pairs)
		}
		if bits%bitsForEachByte == 0 {
			l.Number.Size = bits / bitsForEachByte
		}
	case word == "iq" || word == "qi":
		l.Order = cmp.Or(l.Order, pairs)
		l.QFirst = word == "qi"
	case word == twoLanes || word == fourLanes:
		l.Order = word
	case name == "channels" && whole && v >= 1 && v <= 4096:
		l.Channels = int(v)
	case name == "samples" && whole && v >= 2 && v <= 1<<14:
		l.Samples = int(v)
	case name == "chirps" && whole && v >= 2 && v <= 1<<14:
		l.Chirps = int(v)
	case name == "tx" && whole && v >= 1 && v <= 16:
		l.transmitters = int(v)
	case name == "skip" && whole:
		l.Skip = int64(v)
	case name == "rate" && v > 0 && v < 1e15:
		l.Rate = v
	default:
		return false
	}
	return true
}

// PerChannel returns the values that each channel has in a frame.
func (l Layout) PerChannel() int { return max(1, l.Chirps) * max(1, l.Samples) }

// FrameSize returns the bytes in a frame.
func (l Layout) FrameSize() int {
	numbers := l.Channels * l.PerChannel()
	if l.Order == fourLanes { // unused lanes are written too
		numbers = 4 * max(1, l.transmitters) * l.PerChannel()
	}
	if l.Order != "" {
		numbers *= 2
	}
	return numbers * l.Number.Size
}

// place returns where the first and second parts of a channel's sample lie among a frame's numbers.
// Chirps come one channel after another.
func (l Layout) place(channel, sample int) (first, second int) {
	k := channel*max(1, l.Samples) + sample
	switch l.Order {
	case pairs:
		return 2 * k, 2*k + 1
	case twoLanes:
		return 2*k - k%2, 2*k - k%2 + 2
	case fourLanes:
		return 8*sample + channel, 8*sample + 4 + channel
	}
	return k, k
}

// toFullScale maps integers of b bits to v/2ᵇ⁻¹ if they are signed, and to v/2ᵇ⁻¹ − 1 if not.
func (l Layout) toFullScale(numbers []float64) {
	step := math.Ldexp(1, 1-8*l.Number.Size)
	zero := 0.0
	if l.Number.Kind == 'u' {
		zero = 1
	}
	for i, v := range numbers {
		numbers[i] = v*step - zero
	}
}

// Decode turns whole frames into channels x time. With Samples it gives chirps x channels x samples,
// and with Chirps too, time x channels x chirps x samples.
func (l Layout) Decode(frames []byte) nd.Array {
	count, one := len(frames)/l.FrameSize(), l
	one.Channels, one.Chirps, one.transmitters = l.Channels/max(1, l.transmitters), 0, 0
	a := one.decodePlain(frames[:count*l.FrameSize()])
	switch {
	case l.Chirps > 0:
		a.Shape = []int{count, l.Chirps, l.Channels, l.Samples}
		a.Axes = nd.AxesOf(nd.Time, nd.Chirp, nd.Channel, nd.Sample)
		return a.MoveAxis(2, 1)
	case l.Samples > 0:
		a.Shape = []int{count, l.Channels, l.Samples}
	}
	return a
}

// decodePlain is Decode for frames of one time sample, or one chirp of one transmitter.
func (l Layout) decodePlain(frames []byte) nd.Array {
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
	if count == 0 {
		return a
	}
	numbers := make([]float64, l.FrameSize()/l.Number.Size)
	for f := range count {
		l.Number.Decode(numbers, frames[f*l.FrameSize():], l.Number.Size)
		for k := range l.Channels * per {
			first, second := l.place(k/per, k%per)
			at := f*frameStep + k/per*channelStep + k%per
			a.Re[at] = numbers[first]
			if a.Im != nil {
				a.Im[at] = numbers[second]
			}
		}
	}
	if l.QFirst {
		a.Re, a.Im = a.Im, a.Re
	}
	if l.fullScale {
		l.toFullScale(a.Re)
		l.toFullScale(a.Im)
	}
	return a
}

// captureAt returns the bytes of headers that lie before a frame, and the frame at which the next capture starts.
func (l Layout) captureAt(frame int64) (headers, next int64) {
	after := sort.Search(len(l.captures), func(i int) bool { return l.captures[i].frame > frame })
	next = math.MaxInt64
	if after < len(l.captures) {
		next = l.captures[after].frame
	}
	if after > 0 {
		headers = l.captures[after-1].headers
	}
	return headers, next
}

// Breaks returns the frames at which SigMF's second and later captures start.
// The receiver may have stopped or been retuned there, so no window should span one.
func (l Layout) Breaks() (frames []int) {
	for _, c := range l.captures[min(1, len(l.captures)):] {
		if c.frame > 0 && c.frame < math.MaxInt32 {
			frames = append(frames, int(c.frame))
		}
	}
	return slices.Compact(frames)
}

// Frames counts the frames in a file of the given size, which they must fill.
func (l Layout) Frames(size int64) (int, error) {
	headers, _ := l.captureAt(math.MaxInt64)
	size -= l.Skip + headers + l.trailing
	if size < 0 {
		return 0, raw.ErrTruncated
	}
	if left := size % int64(l.FrameSize()); left != 0 {
		const format = "its size does not fit the layout: frames of %d bytes leave %d bytes over"
		return 0, fmt.Errorf(format, l.FrameSize(), left)
	}
	return int(min(size/int64(l.FrameSize()), math.MaxInt32)), nil
}

// Read returns frames lo to hi−1.
func (l Layout) Read(file io.ReaderAt, lo, hi int) (nd.Array, error) {
	if _, err := nd.Count(hi-lo, l.Channels, l.PerChannel()); err != nil {
		return nd.Array{}, err
	}
	if !raw.Fits([]int{hi - lo}, l.FrameSize(), math.MaxInt) {
		return nd.Array{}, errors.New("it is too large for this machine")
	}
	frames := make([]byte, (hi-lo)*l.FrameSize())
	size := int64(l.FrameSize())
	for at := int64(lo); at < int64(hi); {
		headers, next := l.captureAt(at)
		end := min(next, int64(hi))
		part := frames[(at-int64(lo))*size:][:(end-at)*size]
		if err := raw.ReadAt(file, part, l.Skip+headers+at*size); err != nil {
			return nd.Array{}, err
		}
		at = end
	}
	return l.Decode(frames), nil
}
