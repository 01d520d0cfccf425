package eval

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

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

// tested returns the labels of all the held-out samples of some jobs.
func (st *study) tested(jobs []job) learn.Labels {
	var rows []int
	for _, j := range jobs {
		rows = append(rows, j.test...)
	}
	return st.labels(rows)
}

// score marks one row's predictions on all the folds. If the classes are uneven, each counts the same in the losses.
func (st *study) score(jobs []job, row int, tuned bool) (*Score, error) {
	s := &Score{losses: make([]float64, len(st.samples))}
	tested := st.tested(jobs)
	counted := tested.Weights(tested.Uneven())
	var cost engine.Cost
	var trials []trial
	for _, j := range jobs {
		t := j.trials[row]
		if t.err != nil {
			return nil, t.err
		}
		firstOfGroup := slices.IndexFunc(jobs, func(other job) bool { return other.group == j.group })
		for k, i := range j.test {
			unit := st.unit[i]
			if j.group != "" {
				unit = jobs[firstOfGroup].test[0]
			}
			s.losses[unit] += counted[st.class[i]] * st.loss(i, t.Scores[k])
			s.Predictions = append(s.Predictions, st.prediction(j, i, t.Scores[k]))
		}
		f := st.foldResult(j, row)
		if tuned {
			f.Chosen = t.chosen.Short()
		}
		s.Folds = append(s.Folds, f)
		cost.Add(t.Cost)
		trials = append(trials, t)
	}
	s.Auto, s.Groups = choiceOf(trials...), st.groupResults(jobs, row)
	s.Seconds = Seconds{cost.Prepare().Seconds(), cost.Fit.Seconds(), cost.Test.Seconds()}
	if st.values == nil {
		s.Classification = st.classification(jobs, row)
	} else {
		s.Regression = st.regression(jobs, linalg.Total(s.losses))
	}
	return s, nil
}

func (st *study) prediction(j job, sample int, scores []float64) Prediction {
	s := st.samples[sample]
	p := Prediction{Sample: s.Name, Fold: j.name, Label: s.Label, Answer: st.classes[learn.Best(scores)], Scores: scores}
	if st.values != nil {
		p.Answer = strconv.FormatFloat(scores[0], 'g', -1, 64)
	}
	return p
}

func (st *study) foldResult(j job, row int) FoldResult {
	t := j.trials[row]
	f := FoldResult{Name: j.name, Train: len(j.train), Test: len(j.test), Reducers: t.Reducers}
	if st.values == nil {
		confusion := st.confusion([]job{j}, row)
		f.Accuracy, f.BalancedAccuracy = new(shareRight(confusion)), new(meanRecall(confusion))
		return f
	}
	squares := 0.0
	for k, i := range j.test {
		squares += st.loss(i, t.Scores[k])
	}
	f.RMSE = new(math.Sqrt(squares / float64(f.Test)))
	return f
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

func (st *study) classification(jobs []job, row int) *Classification {
	c := &Classification{Confusion: st.confusion(jobs, row), AUC: st.meanAUC(jobs, row)}
	c.Accuracy, c.BalancedAccuracy = shareRight(c.Confusion), meanRecall(c.Confusion)
	tested := st.tested(jobs)
	counts := slices.DeleteFunc(tested.Counts(), func(count int) bool { return count == 0 })
	c.Chance = 1 / float64(len(counts))
	c.Majority = float64(slices.Max(counts)) / float64(len(tested.Of))
	c.Interval = st.interval(jobs, row, c.Accuracy, tested.Weights(false))
	equally := make([]float64, tested.Classes)
	for class, count := range tested.Counts() {
		equally[class] = 1 / float64(max(1, count))
	}
	c.BalancedInterval = st.interval(jobs, row, c.BalancedAccuracy, equally)
	return c
}

func (st *study) confusion(jobs []job, row int) [][]int {
	confusion := make([][]int, len(st.classes))
	for class := range confusion {
		confusion[class] = make([]int, len(st.classes))
	}
	for _, j := range jobs {
		for k, i := range j.test {
			confusion[st.class[i]][learn.Best(j.trials[row].Scores[k])]++
		}
	}
	return confusion
}

// meanAUC is the mean over folds, and in each over classes against the rest. It is nil if no fold tests two classes.
func (st *study) meanAUC(jobs []job, row int) *float64 {
	var ofFolds []float64
	for _, j := range jobs {
		var ofClasses []float64
		for class := range st.classes {
			var inside, outside []float64
			for k, i := range j.test {
				if score := j.trials[row].Scores[k][class]; st.class[i] == class {
					inside = append(inside, score)
				} else {
					outside = append(outside, score)
				}
			}
			if inside != nil && outside != nil {
				ofClasses = append(ofClasses, auc(inside, outside))
			}
		}
		if ofClasses != nil {
			ofFolds = append(ofFolds, stat.Mean(ofClasses, nil))
		}
	}
	if ofFolds == nil {
		return nil
	}
	return new(stat.Mean(ofFolds, nil))
}
