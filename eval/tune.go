package eval

import (
	"context"
	"errors"
	"math"

	"github.com/subtend/subtend/internal/auto"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/progress"
)

// choose returns the ordinary pipeline to fit on a fold: the best of the candidates, resolved if that is auto.
// Otherwise the choice has only its Spec. The cost is that of the inner folds.
func (st *study) choose(
	ctx context.Context, f *engine.Fold, candidates []notation.Spec, plans plans,
) (choice auto.Choice, cost engine.Cost, err error) {
	choice.Spec = candidates[0]
	if len(candidates) > 1 {
		choice.Spec, cost, err = st.tune(ctx, f.Training().Rows, candidates, plans)
	}
	if err == nil && choice.Spec.IsAuto() {
		choice, err = auto.Resolve(ctx, f, plans[choice.Spec.String()], st.heldTogether)
	}
	return choice, cost, err
}

// tune returns the candidate that does best on inner folds of the training
// samples, or the first of several that tie. One that fails on any fold is out.
func (st *study) tune(
	ctx context.Context, train []int, candidates []notation.Spec, plans plans,
) (best notation.Spec, cost engine.Cost, err error) {
	var jobs []job
	for _, f := range st.innerFolds(train) {
		jobs = append(jobs, job{fold: f, plans: plans})
	}
	if jobs == nil {
		return best, cost, errors.New("there are too few training samples to choose among alternatives")
	}
	rows := make([]row, len(candidates))
	for c := range rows {
		rows[c].candidates = candidates[c : c+1]
	}
	if err := st.runJobs(ctx, jobs, rows, progress.Start(ctx, "tuning", len(jobs)*len(rows))); err != nil {
		return best, cost, err
	}
	labels := st.labels(train)
	counted := labels.Weights(labels.Uneven())
	least := math.Inf(1)
	var lastFailure error
	for c, candidate := range candidates {
		for _, j := range jobs {
			cost.Add(j.trials[c].Cost)
		}
		loss, err := st.totalLoss(jobs, c, counted)
		if err != nil {
			lastFailure = err
		} else if loss < least || !best.Learns() {
			best, least = candidate, loss
		}
	}
	cost.Fit, cost.Test = cost.Fit+cost.Test, 0 // all of tuning is training
	if !best.Learns() {
		return best, cost, lastFailure
	}
	return best, cost, nil
}

// totalLoss sums one row's loss over the held-out samples of all the jobs. counted is by class.
func (st *study) totalLoss(jobs []job, row int, counted []float64) (total float64, err error) {
	for _, j := range jobs {
		t := j.trials[row]
		if t.err != nil {
			return 0, t.err
		}
		for k, i := range j.test {
			total += counted[st.class[i]] * st.loss(i, t.Scores[k])
		}
	}
	return total, nil
}
