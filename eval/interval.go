package eval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/subtend/subtend/data"
)

// upperTail is the quantile that ends a 95% interval.
const upperTail = 0.975

// A mark is one held-out answer.
type mark struct {
	weight float64
	gap    float64 // weight × (right − p)
	// The first sample that it is a copy of, the first of its unit, and the first job of its group.
	original, unit, group int
}

// interval is the 95% interval of an accuracy p, in which a sample of each class counts as given.
// Repeats and copies add no evidence, and nor do more samples of the same few people.
//
// The samples of one unit, such as the epochs of a recording, count for as much as the units agree with each other.
// Where that cannot be measured, each unit counts as one sample.
func (st *study) interval(jobs []job, row int, p float64, counted []float64) [2]float64 {
	originals, _ := data.Originals(st.digests)
	var marks []mark
	for _, j := range jobs {
		group := slices.IndexFunc(jobs, func(other job) bool { return other.group == j.group })
		for k, i := range j.test {
			w, right := counted[st.class[i]], 1-st.loss(i, j.trials[row].Scores[k])
			marks = append(marks, mark{w, w * (right - p), originals[i], st.unit[i], group})
		}
	}
	byOriginal := func(m mark) int { return m.original }
	byUnit := func(m mark) int { return m.unit }
	byGroup := func(m mark) int { return m.group }

	interval := independentInterval(marks, p, byUnit)
	if slices.ContainsFunc(marks, func(m mark) bool { return m.original != m.unit }) {
		if ofUnits, ok := clusterInterval(marks, p, byUnit); ok {
			interval = covering(independentInterval(marks, p, byOriginal), ofUnits)
		}
	}
	if ofGroups, ok := clusterInterval(marks, p, byGroup); ok {
		interval = covering(interval, ofGroups)
	}
	return interval
}

// independentInterval counts the first mark of each key. Weighted samples are worth (Σ w)² / Σ w² plain ones.
func independentInterval(marks []mark, p float64, key func(mark) int) [2]float64 {
	var sum, squares float64
	seen := map[int]bool{}
	for _, m := range marks {
		if !seen[key(m)] {
			seen[key(m)] = true
			sum += m.weight
			squares += m.weight * m.weight
		}
	}
	return wilson(p, sum*sum/squares, distuv.UnitNormal.Quantile(upperTail))
}

// clusterInterval takes the G keys for what was sampled, so that the variance of p is G/(G−1) Σ_g (gap_g / Σ w)².
// It reports false if they show no spread.
func clusterInterval(marks []mark, p float64, key func(mark) int) (_ [2]float64, ok bool) {
	var total float64
	var keys []int
	gaps := map[int]float64{}
	for _, m := range marks {
		if _, seen := gaps[key(m)]; !seen {
			keys = append(keys, key(m))
		}
		total += m.weight
		gaps[key(m)] += m.gap
	}
	if len(keys) < 2 {
		return [2]float64{}, false
	}
	g, variance := float64(len(keys)), 0.0
	for _, k := range keys {
		variance += g / (g - 1) * math.Pow(gaps[k]/total, 2)
	}
	if variance == 0 || p*(1-p) == 0 {
		return [2]float64{}, false
	}
	return wilson(p, p*(1-p)/variance, distuv.StudentsT{Sigma: 1, Nu: g - 1}.Quantile(upperTail)), true
}

func covering(a, b [2]float64) [2]float64 { return [2]float64{min(a[0], b[0]), max(a[1], b[1])} }
