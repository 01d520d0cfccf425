package linalg

import "slices"

// Median returns the median of x, which must not be empty, and reorders x.
func Median(x []float64) float64 {
	k := len(x) / 2
	if upper := Select(x, k); len(x)%2 == 1 {
		return upper
	}
	return (slices.Max(x[:k]) + x[k]) / 2
}

// Select returns what x[k] would be if x were sorted, and leaves the lesser values
// before it. It takes linear time, by Hoare's method.
func Select(x []float64, k int) float64 {
	for lo, hi := 0, len(x)-1; lo < hi; {
		pivot, i, j := x[k], lo, hi
		for i <= j {
			for x[i] < pivot {
				i++
			}
			for pivot < x[j] {
				j--
			}
			if i <= j {
				x[i], x[j] = x[j], x[i]
				i, j = i+1, j-1
			}
		}
		if j < k {
			lo = i
		}
		if k < i {
			hi = j
		}
	}
	return x[k]
}
