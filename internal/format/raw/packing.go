package raw

import (
	"math"
	"slices"
)

// A Packing says what stored numbers stand for: Scale × stored + Offset, or NaN for any in Missing.
type Packing struct {
	Scale, Offset float64
	Missing       []float64
}

func (p Packing) unpack(values []float64) {
	for i, stored := range values {
		if slices.Contains(p.Missing, stored) {
			values[i] = math.NaN()
		} else {
			values[i] = float64(p.Scale*stored) + p.Offset // the conversion forbids fusing, so all CPUs agree
		}
	}
}
