package linalg

import (
	"math"
	"slices"
)

// AreWhole reports whether no value has a fraction.
func AreWhole(x []float64) bool {
	return !slices.ContainsFunc(x, func(v float64) bool { return v != math.Trunc(v) })
}
