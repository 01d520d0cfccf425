package eval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/learn"
)

// loss marks one held-out answer: 1 for a wrong class, or the squared error of a number.
func (st *study) loss(sample int, scores []float64) float64 {
	if st.values != nil {
		return (scores[0] - st.values[sample]) * (scores[0] - st.values[sample])
	}
	if learn.Best(scores) != st.class[sample] {
		return 1
	}
	return 0
}

// score marks one row's predictions on all the folds.
func (st *study) score(jobs []job, row int, tuned bool) (*Score, error) {
	s := &Score{losses: make([]float64, len(st.samples))}
	var cost engine.Cost
	for group, j := range jobs {
		t, lost := j.trials[row], 0.0
		if t.err != nil {
			return nil, t.err
		}
		for k, i := range j.test {
			unit, loss := st.unit[i], st.loss(i, t.Scores[k])
			if st.split.kind == "by" {
				unit = group
			}
			s.losses[unit], lost = s.losses[unit]+loss, lost+loss
		}
		f := FoldResult{Name: j.name, Train: len(j.train), Test: len(j.test), Reducers: t.Reducers}
		if n := float64(f.Test); st.values == nil {
			f.Accuracy = new((n - lost) / n)
		} else {
			f.RMSE = new(math.Sqrt(lost / n))
		}
		if tuned {
			f.Chosen = t.chosen.Short()
		}
		s.Folds = append(s.Folds, f)
		cost.Add(t.Cost)
	}
	s.Seconds = Seconds{cost.Prepare().Seconds(), cost.Fit.Seconds(), cost.Test.Seconds()}
	if st.values == nil {
		s.Classification = st.classification(jobs, row, s)
	} else {
		s.Regression = st.regression(jobs, linalg.Total(s.losses))
	}
	return s, nil
}

func (st *study) regression(jobs []job, squares float64) *Regression {
	var values []float64
	for _, j := range jobs {
		for _, i := range j.test {
			values = append(values, st.values[i])
		}
	}
	mean, spread := linalg.Total(values)/float64(len(values)), 0.0
	for _, v := range values {
		spread += (v - mean) * (v - mean)
	}
	r := &Regression{RMSE: math.Sqrt(squares / float64(len(values)))}
	if spread > 0 {
		r.R2 = 1 - squares/spread
	}
	return r
}

func (st *study) classification(jobs []job, row int, s *Score) *Classification {
	c := &Classification{Confusion: make([][]int, len(st.classes))}
	for class := range c.Confusion {
		c.Confusion[class] = make([]int, len(st.classes))
	}
	total, tested := 0.0, map[int]bool{}
	for _, j := range jobs {
		for k, i := range j.test {
			c.Confusion[st.class[i]][learn.Best(j.trials[row].Scores[k])]++
			total, tested[st.unit[i]] = total+1, true
		}
	}
	c.Accuracy, c.BalancedAccuracy = (total-linalg.Total(s.losses))/total, meanRecall(c.Confusion)

	// Repeats and copies add no evidence, and nor do more samples of the same few people.
	c.Interval = wilson(c.Accuracy, float64(len(tested)), distuv.UnitNormal.Quantile(0.975))
	if variance := betweenGroups(s.Folds, c.Accuracy, total); st.split.kind == "by" && variance > 0 {
		quantile := distuv.StudentsT{Sigma: 1, Nu: float64(len(jobs) - 1)}.Quantile(0.975)
		groups := wilson(c.Accuracy, c.Accuracy*(1-c.Accuracy)/variance, quantile)
		c.Interval = [2]float64{min(c.Interval[0], groups[0]), max(c.Interval[1], groups[1])}
	}
	return c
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

// wilson is the score interval for a share p of n trials:
//
//	(p + z²/2n ± z sqrt(p(1−p)/n + z²/4n²)) / (1 + z²/n)
func wilson(p, n, z float64) [2]float64 {
	centre, half, scale := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n)), 1+z*z/n
	return [2]float64{max(0, min(p, (centre-half)/scale)), min(1, max(p, (centre+half)/scale))}
}

// betweenGroups is the variance of the pooled accuracy p when whole groups are what is sampled:
//
//	G/(G−1) Σ_g (n_g (p_g − p) / n)²
func betweenGroups(folds []FoldResult, p, n float64) (variance float64) {
	for _, f := range folds {
		variance += math.Pow(float64(f.Test)*(*f.Accuracy-p)/n, 2)
	}
	return variance * float64(len(folds)) / float64(max(1, len(folds)-1))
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
