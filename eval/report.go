package eval

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/pipe"
)

// A Report is the outcome of Run.
type Report struct {
	Samples    int      `json:"samples"`
	Duplicates int      `json:"duplicates"` // samples that copy an earlier one
	Split      string   `json:"split"`
	Seed       uint64   `json:"seed"`
	Classes    []string `json:"classes"`
	Results    []Result `json:"results"`
	Notes      []string `json:"notes"`
	Skipped    []string `json:"skipped"` // each unusable sample, with the cause
}

// A Result is one row of the comparison. Accuracies run from 0 to 1.
type Result struct {
	Pipeline      string  `json:"pipeline"` // with every option spelled out; as it was typed, if tuned
	Label         string  `json:"label"`    // with only the options that were typed
	TrainFraction float64 `json:"train_fraction"`
	Error         string  `json:"error,omitempty"`
	*Score                // nil if there is an Error
}

// A Score is how a pipeline did.
type Score struct {
	Accuracy         float64      `json:"accuracy"`          // pooled over all held-out predictions
	BalancedAccuracy float64      `json:"balanced_accuracy"` // the mean over classes
	Interval         [2]float64   `json:"interval"`          // 95%, for Accuracy
	Folds            []FoldResult `json:"folds"`
	Confusion        [][]int      `json:"confusion"` // true class, then predicted
	Seconds          Seconds      `json:"seconds"`
}

// A FoldResult is how a pipeline did on one held-out group or fold.
type FoldResult struct {
	Name     string         `json:"name"`
	Train    int            `json:"train"`
	Test     int            `json:"test"`
	Accuracy float64        `json:"accuracy"`
	Chosen   string         `json:"chosen,omitempty"` // by tuning
	Reducers []pipe.Reducer `json:"reducers,omitempty"`
}

// Seconds is the time that a row took. Work shared with other rows is charged to each.
type Seconds struct {
	Prepare float64 `json:"prepare"` // reading, and all else that no fold influences
	Train   float64 `json:"train"`   // summed over folds
	Test    float64 `json:"test"`
}

func (st *study) report(rows []row, fractions []float64, jobs []job) (*Report, error) {
	for _, j := range jobs {
		for _, note := range j.notes {
			st.note("%s", note)
		}
	}
	r := &Report{
		Samples: len(st.usable), Duplicates: st.copies, Split: st.split.String(), Seed: st.seed, Classes: st.classes,
		Notes: append([]string{}, st.notes...), Skipped: append([]string{}, st.skipped...),
	}
	var failures []error
	folds := len(jobs) / len(fractions)
	for k, row := range rows {
		for f, fraction := range fractions {
			result := Result{Pipeline: row.candidates[0].String(), Label: row.candidates[0].Short(), TrainFraction: fraction}
			if len(row.candidates) > 1 {
				result.Pipeline, result.Label = row.text, strings.Join(strings.Fields(row.text), " ")
			}
			var err error
			if result.Score, err = st.score(jobs[f*folds:][:folds], k, len(row.candidates) > 1); err != nil {
				result.Error, failures = err.Error(), append(failures, err)
			}
			r.Results = append(r.Results, result)
		}
	}
	if len(failures) == len(r.Results) {
		return nil, failures[0]
	}
	return r, nil
}

// score marks one row's predictions. It is the only place where test labels meet them.
func (st *study) score(jobs []job, row int, tuned bool) (*Score, error) {
	s := &Score{Confusion: make([][]int, len(st.classes))}
	for class := range s.Confusion {
		s.Confusion[class] = make([]int, len(st.classes))
	}
	var cost pipe.Cost
	var right, total float64
	tested := map[int]bool{}
	for _, j := range jobs {
		t, hits := j.trials[row], 0.0
		if t.err != nil {
			return nil, t.err
		}
		for k, i := range j.test {
			predicted := learn.Best(t.Scores[k])
			if s.Confusion[st.class[i]][predicted]++; predicted == st.class[i] {
				hits++
			}
			tested[st.original[i]] = true
		}
		f := FoldResult{Name: j.name, Train: len(j.train), Test: len(j.test), Accuracy: hits / float64(len(j.test)), Reducers: t.Reducers}
		if tuned {
			f.Chosen = t.chosen.Short()
		}
		s.Folds, right, total = append(s.Folds, f), right+hits, total+float64(len(j.test))
		cost.Add(t.Cost)
	}
	s.Accuracy, s.BalancedAccuracy = right/total, meanRecall(s.Confusion)
	s.Seconds = Seconds{cost.Prepare().Seconds(), cost.Fit.Seconds(), cost.Test.Seconds()}

	// Repeats and copies add no evidence, and nor do more samples of the same few people.
	effective, quantile := float64(len(tested)), distuv.UnitNormal.Quantile(0.975)
	s.Interval = wilson(s.Accuracy, effective, quantile)
	if variance := betweenGroups(s.Folds, s.Accuracy, total); st.split.kind == "by" && variance > 0 {
		quantile = distuv.StudentsT{Sigma: 1, Nu: float64(len(jobs) - 1)}.Quantile(0.975)
		groups := wilson(s.Accuracy, s.Accuracy*(1-s.Accuracy)/variance, quantile)
		s.Interval = [2]float64{min(s.Interval[0], groups[0]), max(s.Interval[1], groups[1])}
	}
	return s, nil
}

func meanRecall(confusion [][]int) float64 {
	var sum, classes float64
	for class, row := range confusion {
		if slices.Max(row) > 0 {
			count := 0
			for _, n := range row {
				count += n
			}
			sum, classes = sum+float64(row[class])/float64(count), classes+1
		}
	}
	return sum / classes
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
		variance += math.Pow(float64(f.Test)*(f.Accuracy-p)/n, 2)
	}
	return variance * float64(len(folds)) / float64(max(1, len(folds)-1))
}
