package learn

import "math"

const (
	// UnevenRatio is how many times the size of the rarest class the commonest must have, for the classes to be uneven.
	UnevenRatio = 2
	// A class with fewer points than this may be a slip of the pen. To count it like the others would harm them.
	fewestToBalance = 3
)

// Counts returns the number of points in each class.
func (l Labels) Counts() []int {
	counts := make([]int, l.Classes)
	for _, class := range l.Of {
		counts[class]++
	}
	return counts
}

// Uneven reports whether naming the commonest class would pay. Classes of one or two points do not count.
func (l Labels) Uneven() bool { return Uneven(l.Counts()) }

// Uneven is Labels.Uneven for the sizes of the classes.
func Uneven(counts []int) bool {
	fewest, most := math.MaxInt32, 0
	for _, count := range counts {
		if count >= fewestToBalance {
			fewest, most = min(fewest, count), max(most, count)
		}
	}
	return most/UnevenRatio >= fewest
}

// Weights returns what a point of each class counts for. That is 1, unless the classes are to be balanced:
//
//	w_c = mean size of a class / size of c
//
// Classes of one or two points keep a weight of 1, and are left out of the mean.
func (l Labels) Weights(balanced bool) []float64 {
	counts := l.Counts()
	var points, classes int
	for _, count := range counts {
		if count >= fewestToBalance {
			points += count
			classes++
		}
	}
	weights := make([]float64, l.Classes)
	for class, count := range counts {
		weights[class] = 1
		if balanced && count >= fewestToBalance {
			weights[class] = float64(points) / float64(classes*count)
		}
	}
	return weights
}

// PointWeights is Weights for each point.
func (l Labels) PointWeights(balanced bool) []float64 {
	ofClass := l.Weights(balanced)
	weights := make([]float64, len(l.Of))
	for i, class := range l.Of {
		weights[i] = ofClass[class]
	}
	return weights
}
