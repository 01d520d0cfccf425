package stream

import (
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/activity"
	"github.com/subtend/subtend/nd"
)

// A Tape holds the latest time samples of a feed, or its latest frames of points. Times count from its first.
type Tape struct {
	// The first piece sets these.
	shape     []int // of a time sample
	axes      []nd.Axis
	channels  []string // of points; nil for any other feed
	isComplex bool
	rate      float64

	hasSpeeds bool // some point has had a Doppler other than 0

	usual            int // time samples in a training sample, or 0 if that is not known
	meterRe, meterIm activity.Meter

	ring    []moment
	now     int64
	since   int64 // the latest break
	damaged int64
}

// A moment is one time sample.
type moment struct {
	re, im []float64
	bad    bool    // it was not finite, and repeats the one before
	power  float64 // of the movement that led to it, or NaN if that is not known
}

// NewTape returns a Tape that keeps so many time samples.
func NewTape(keep int) *Tape { return &Tape{ring: make([]moment, max(1, keep)+1)} }

// Now returns how many time samples have been appended.
func (t *Tape) Now() int64 { return t.now }

// Append adds a piece, which must be like the first. A time sample that is not finite is replaced by the one before.
func (t *Tape) Append(p Piece) error {
	if p.Length <= 0 {
		return nil
	}
	if err := t.admit(p); err != nil {
		return err
	}
	for re, im := range p.timeSamples() {
		t.add(re, im)
	}
	return nil
}

// admit checks that a piece is like the first.
func (t *Tape) admit(p Piece) error {
	if err := p.check(); err != nil {
		return err
	}
	shape, channels := p.Shape[1:], []string(nil)
	if data.HoldsPoints(p.Array) {
		shape, channels = p.Shape[:1], p.Axis(0).Names
	}
	if t.axes == nil {
		t.shape, t.channels, t.isComplex = slices.Clone(shape), channels, p.IsComplex()
		t.axes = make([]nd.Axis, len(p.Shape))
		copy(t.axes, p.Axes)
		t.axes[0].Names = nil
	}
	if !slices.Equal(shape, t.shape) || p.IsComplex() != t.isComplex || !slices.Equal(channels, t.channels) {
		return fmt.Errorf("the feed has changed its form, to %s", p.Array)
	}
	t.rate = p.Rate
	return nil
}

func (t *Tape) at(time int64) *moment { return &t.ring[(time+int64(len(t.ring)))%int64(len(t.ring))] }

// add takes one time sample, of a piece that has been admitted.
func (t *Tape) add(re, im []float64) {
	this, before := t.at(t.now), t.at(t.now-1)
	this.bad, this.power = nd.FirstNonFinite(re) >= 0 || nd.FirstNonFinite(im) >= 0, math.NaN()
	switch {
	case this.bad && t.channels != nil:
		re = nil
	case this.bad:
		re, im = lastOf(before.re, len(re)), lastOf(before.im, len(im))
	case t.channels != nil:
		this.power = activity.OfCount(t.movingAmong(re))
	case t.now > t.since && !before.bad:
		this.power = t.meterRe.Next(re) + t.meterIm.Next(im)
	default:
		t.meterRe.Memory = activity.MemoryFor(t.usual, t.isComplex)
		t.meterRe.Start(re)
		t.meterIm.Start(im)
	}
	if this.bad {
		t.damaged++
	}
	this.re, this.im = append(this.re[:0], re...), append(this.im[:0], im...)
	t.now++
}

// movingAmong counts a frame's points, without those that stand still if the radar has ever measured a speed.
func (t *Tape) movingAmong(points []float64) (moving int) {
	doppler := slices.Index(t.channels, "doppler")
	for point := range slices.Chunk(points, len(t.channels)) {
		if doppler >= 0 && point[doppler] != 0 {
			moving++
		}
	}
	t.hasSpeeds = t.hasSpeeds || moving > 0
	if !t.hasSpeeds {
		return len(points) / len(t.channels)
	}
	return moving
}

// oldest returns the first time that is still held.
func (t *Tape) oldest() int64 { return max(0, t.now-int64(len(t.ring))+1) }

// Cut copies time samples start to end−1, as far as they are held. It is laid out like a Piece, and may be empty.
func (t *Tape) Cut(start, end int64) nd.Array {
	start = max(start, t.oldest())
	return t.copy(cut{start, max(start, min(end, t.now))}, t.oldest())
}

// A cut is time samples start to end−1 of a tape.
type cut struct{ start, end int64 }

func (c cut) length() int64 { return c.end - c.start }

// shared returns how many time samples two cuts have in common, or less than 0 if they lie apart.
func (c cut) shared(other cut) int64 { return min(c.end, other.end) - max(c.start, other.start) }

// unbroken returns the part of a cut that is held, and that follows the latest break.
func (t *Tape) unbroken(c cut) cut { return cut{max(c.start, t.since, t.oldest()), min(c.end, t.now)} }

// copy copies a cut. Where that starts before first, or ends after now, the sensor is taken to have stood still.
func (t *Tape) copy(c cut, first int64) nd.Array {
	if t.channels != nil {
		var values []float64
		for time := max(c.start, first); time < min(c.end, t.now); time++ {
			for point := range slices.Chunk(t.at(time).re, len(t.channels)) {
				values = append(append(values, float64(time-c.start)), point[1:]...)
			}
		}
		return pointsMatrix(values, t.channels, t.rate)
	}
	a := nd.Array{Shape: append([]int{int(c.length())}, t.shape...), Axes: slices.Clone(t.axes), Rate: t.rate}
	width, _ := nd.Count(t.shape...) // a piece had as many
	a.Re = make([]float64, 0, a.Shape[0]*width)
	for time := c.start; time < c.end; time++ {
		held := t.at(max(first, min(time, t.now-1)))
		a.Re, a.Im = append(a.Re, held.re...), append(a.Im, held.im...)
	}
	return a
}

// powers returns the power of each time sample of a cut. Where it is not known, it is the least of the others.
func (t *Tape) powers(c cut) []float64 {
	powers := slices.Repeat([]float64{math.NaN()}, int(c.length()))
	least, held := math.MaxFloat64, t.unbroken(c)
	for time := held.start; time < held.end; time++ {
		if power := t.at(time).power; !math.IsNaN(power) {
			powers[time-c.start], least = power, min(least, power)
		}
	}
	for i, power := range powers {
		if math.IsNaN(power) {
			powers[i] = least
		}
	}
	return powers
}

// movement returns the part of a cut in which nearly all its movement lies, and the middle of that movement.
func (t *Tape) movement(c cut) (span cut, middle int64) {
	found := activity.Find(t.powers(c))
	return cut{c.start + int64(found.Start), c.start + int64(found.End)}, c.start + int64(found.Middle)
}

// still is the level of a stretch in which no value changes at all. It says nothing of the noise.
var still = math.Inf(-1)

// level is 10 log10 of the mean power in a cut, or NaN if too little of that is known.
func (t *Tape) level(c cut) float64 {
	sum, known := 0.0, 0.0
	for time := c.start; time < c.end; time++ {
		if power := t.at(time).power; !math.IsNaN(power) {
			sum += power
			known++
		}
	}
	const shortestStill = 8 // time samples; fewer may be alike by chance
	switch {
	case 2*known < float64(c.length()):
		return math.NaN()
	case sum == 0 && c.length() >= shortestStill:
		return still
	}
	return 10 * math.Log10(max(1e-300, min(sum/known, 1e300)))
}

// damageIn returns the share of a cut's time samples that were bridged.
func (t *Tape) damageIn(c cut) (share float64) {
	damaged := 0.0
	for time := c.start; time < c.end; time++ {
		if t.at(time).bad {
			damaged++
		}
	}
	return damaged / float64(c.length())
}
