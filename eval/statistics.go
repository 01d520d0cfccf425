package eval

import (
	"math"
	"slices"
	"sort"

	"github.com/subtend/subtend/internal/linalg"
)

func shareRight(confusion [][]int) float64 {
	var right, total int
	for class, row := range confusion {
		right += row[class]
		total += linalg.Total(row)
	}
	return float64(right) / float64(total)
}

func meanRecall(confusion [][]int) float64 {
	var total, classes float64
	for class, row := range confusion {
		if n := linalg.Total(row); n > 0 {
			total, classes = total+float64(row[class])/float64(n), classes+1
		}
	}
	return total / classes
}

// auc is the chance that a score from inside a class is above one from outside it. A tie counts half.
func auc(inside, outside []float64) float64 {
	outside = slices.Sorted(slices.Values(outside))
	wins := 0.0
	for _, score := range inside {
		below := sort.SearchFloat64s(outside, score)
		notAbove := sort.SearchFloat64s(outside, math.Nextafter(score, math.Inf(1)))
		wins += float64(below+notAbove) / 2
	}
	return wins / float64(len(inside)) / float64(len(outside))
}

// wilson is the score interval for a share p of n trials:
//
//	(p + z²/2n ± z sqrt(p(1−p)/n + z²/4n²)) / (1 + z²/n)
func wilson(p, n, z float64) [2]float64 {
	centre, half, scale := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n)), 1+z*z/n
	return [2]float64{max(0, min(p, (centre-half)/scale)), min(1, max(p, (centre+half)/scale))}
}

// signFlipTest is the two-sided paired permutation test: the chance that the sum of the
// differences is as far from 0 when each takes a random sign. It is exact for up to
// 20 differences, and uses the normal approximation beyond.
func signFlipTest(a, b []float64) float64 {
	var gaps []float64
	squares := 0.0
	for unit := range a {
		if gap := a[unit] - b[unit]; gap != 0 {
			gaps, squares = append(gaps, gap), squares+gap*gap
		}
	}
	observed := math.Abs(linalg.Total(gaps))
	if len(gaps) > 20 {
		return math.Erfc(observed / math.Sqrt(2*squares))
	}
	sums := []float64{0}
	for _, gap := range gaps {
		for k, s := range sums {
			sums[k] = s + gap
			sums = append(sums, s-gap)
		}
	}
	all := float64(len(sums))
	return float64(len(slices.DeleteFunc(sums, func(s float64) bool { return math.Abs(s) < observed*(1-1e-12) }))) / all
}
