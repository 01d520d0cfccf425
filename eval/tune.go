package eval

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/progress"
)

// choose returns the candidate that does best on inner folds of the training
// samples, or the first of several that tie. One that fails on any fold is out.
func (st *study) choose(ctx context.Context, candidates []pipe.Spec, train []int) (best pipe.Spec, cost pipe.Cost, err error) {
	if len(candidates) == 1 {
		return candidates[0], cost, nil
	}
	var jobs []job
	for _, f := range st.innerFolds(train) {
		jobs = append(jobs, job{fold: f, outer: train})
	}
	if jobs == nil {
		return best, cost, errors.New("there are too few training samples to choose among alternatives")
	}
	rows := make([]row, len(candidates))
	for c := range rows {
		rows[c].candidates = candidates[c : c+1]
	}
	step := progress.Start(ctx, "tuning", len(jobs)*len(rows))
	if err := par.DoAtMost(ctx, len(jobs), st.foldsAtOnce(), func(j int) error { return st.runJob(ctx, &jobs[j], rows, step) }); err != nil {
		return best, cost, err
	}
	least := math.Inf(1)
	for c, candidate := range candidates {
		loss := 0.0
		for _, j := range jobs {
			t := j.trials[c]
			if cost.Add(t.Cost); t.err != nil {
				loss, err = math.Inf(1), t.err
				break
			}
			for k, i := range j.test {
				loss += st.loss(i, t.Scores[k])
			}
		}
		if loss < least {
			best, least = candidate, loss
		}
	}
	if best.Learns() {
		err = nil
	}
	return best, cost, err
}

// A Fitted is the outcome of Train.
type Fitted struct {
	Model        *pipe.Model
	Samples      int
	Duplicates   int
	Alternatives int // that the pipeline was chosen from
	Notes        []string
	Skipped      []string // each unusable sample, with the cause
}

// Train fits a pipeline on a whole set. Among alternatives it takes the best on
// inner folds, which keep subjects apart, or the groups of a by:COLUMN split.
// A pipeline without a learner gives a model that only transforms.
func Train(ctx context.Context, set *data.Set, pipeline string, opts Options) (*Fitted, error) {
	specs, err := pipe.Parse(pipeline)
	if err == nil && len(specs) > 1 { // alternatives are chosen by their predictions
		specs, err = pipe.ParseLearners(pipeline)
	}
	if err != nil {
		return nil, err
	}
	if opts.Test != nil || opts.Split.kind != "" && opts.Split.kind != "by" {
		return nil, errors.New("training uses every sample, so the only split it takes is by:COLUMN, for its inner folds")
	}
	st, err := newStudy(ctx, set, specs, opts)
	if err != nil {
		return nil, err
	}
	if err := st.replan(ctx, []job{{fold: fold{train: st.usable}}}); err != nil {
		return nil, err
	}
	spec, _, err := st.choose(ctx, specs, st.usable)
	if err != nil {
		return nil, err
	}
	if spec.Auto() != nil {
		var reading string
		f, err := st.cache.Fold(st.training(st.usable), nil)
		if err == nil {
			spec, reading, err = st.settle(ctx, spec, f, st.usable)
		}
		if st.note("%s", reading); err != nil {
			return nil, err
		}
	}
	model, notes, err := st.cache.Fit(ctx, spec, st.training(st.usable), st.classes)
	if err != nil {
		return nil, err
	}
	return &Fitted{model, len(st.usable), st.copies, len(specs), append(st.notes, notes...), st.skipped}, nil
}

// A Transformed is the outcome of Transform.
type Transformed struct {
	*pipe.Output
	Names   []string // of the samples, in order
	Notes   []string
	Skipped []string
}

// Transform fits a pipeline that has no learner on a whole set, and returns what it makes of each sample.
func Transform(ctx context.Context, set *data.Set, spec pipe.Spec, opts Options) (*Transformed, error) {
	st, err := newStudy(ctx, set, []pipe.Spec{spec}, opts)
	if err != nil {
		return nil, err
	}
	out, notes, err := st.cache.Transform(ctx, spec, st.training(st.usable))
	if err != nil {
		return nil, err
	}
	return st.transformed(out, notes), nil
}

func (st *study) transformed(out *pipe.Output, notes []string) *Transformed {
	t := &Transformed{Output: out, Notes: slices.Concat(st.readingNotes, notes), Skipped: st.skipped}
	for _, i := range st.usable {
		t.Names = append(t.Names, st.samples[i].Name)
	}
	return t
}
