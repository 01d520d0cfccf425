package dsp

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// What readies an odd signal for the stages that would refuse it. Ordinary signals pass unchanged.

// Duration holds a signal's length within bounds, in time samples.
type Duration struct {
	Least, Most int // 0 means no bound
}

// Apply stretches or shrinks a signal that lies outside the bounds. The rate stays, so it seems slower or faster.
func (d Duration) Apply(a nd.Array) (nd.Array, error) {
	a, err := AsSignal(a)
	if err != nil {
		return a, err
	}
	most := cmp.Or(d.Most, math.MaxInt)
	if d.Least > most {
		return a, fmt.Errorf("least (%d) is more than most (%d)", d.Least, d.Most)
	}
	length := max(d.Least, min(a.Length(), most))
	if length == a.Length() {
		return a, nil
	}
	out, err := Resize(a, 0, 0, length)
	out.Rate = a.Rate
	return out, err
}

// Dither adds a faint, fixed pattern to a real signal in which every channel is flat, so that it has a covariance.
// The pattern's size is a millionth of the signal's level, or of 1 if that is 0.
func Dither(a nd.Array) (nd.Array, error) {
	const faint, rounding = 1e-6, 1e-12
	signal, err := centredChannels(a)
	if err != nil {
		return a, err
	}
	a, _ = AsSignal(a) // it is one
	level := linalg.MaxAbs(a.Re)
	if linalg.MaxAbs(signal.Data) > rounding*level {
		return a, nil
	}
	values := slices.Clone(a.Re)
	for i := range values {
		_, turn := math.Modf(float64(i) * math.Phi) // which never repeats
		values[i] += faint * cmp.Or(level, 1) * (turn - 0.5)
	}
	return a.WithValues(values), nil
}
