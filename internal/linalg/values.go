package linalg

// Total adds x from left to right, so that its bits are the same on every processor.
func Total[T int | float64](x []T) (total T) {
	for _, v := range x {
		total += v
	}
	return total
}

// FitsSingle reports whether single precision holds every value exactly.
func FitsSingle(x []float64) bool {
	for _, v := range x {
		if float64(float32(v)) != v {
			return false
		}
	}
	return true
}

// RoundUp returns the least multiple of unit that is at least n.
func RoundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
