package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/progress"
)

// MaxRepeats is the most times that a random split may be drawn.
const MaxRepeats = 1000

// A row is one line of the comparison: one pipeline, or several to tune among.
type row struct {
	text       string
	candidates []pipe.Spec
}

// chooses reports whether each fold picks its own pipeline.
func (r row) chooses() bool { return len(r.candidates) > 1 || r.candidates[0].Auto() != nil }

// A trial is what one row gave on one fold.
type trial struct {
	pipe.Outcome
	chosen pipe.Spec
	err    error
}

// A job is one fold at one training fraction. It runs every row.
type job struct {
	fold
	outer  []int // the training samples of the outer fold: its own, unless it is an inner one
	trials []trial
	notes  []string
}

// Run compares pipelines on the same splits of a set. A pipeline that fails
// gives a Result with an Error, unless they all do.
func Run(ctx context.Context, set *data.Set, pipelines []string, opts Options) (*Report, error) {
	c, err := newComparison(ctx, set, pipelines, opts)
	if err != nil {
		return nil, err
	}
	step := progress.Start(ctx, "evaluating", len(c.jobs)*len(c.rows))
	err = par.DoAtMost(ctx, len(c.jobs), c.foldsAtOnce(), func(j int) error { return c.runJob(ctx, &c.jobs[j], c.rows, step) })
	if err != nil {
		return nil, err
	}
	return c.report(ctx, c.rows, c.fractions, c.jobs, opts.Details)
}

// A comparison is a study with its rows and its jobs, none of which has run.
type comparison struct {
	*study
	rows      []row
	fractions []float64
	jobs      []job // by fraction, then by fold
}

func newComparison(ctx context.Context, set *data.Set, pipelines []string, opts Options) (*comparison, error) {
	rows, specs, err := parseRows(pipelines, opts.Tune)
	if err = cmp.Or(err, opts.Check()); err != nil {
		return nil, err
	}
	st, err := newStudy(ctx, set, specs, opts)
	if err != nil {
		return nil, err
	}
	if opts.Repeats > 1 && !st.split.IsRandom() {
		return nil, fmt.Errorf("%s gives the same folds every time, so it cannot be repeated; use kfold or holdout", st.split)
	}
	folds, err := st.divide(max(1, opts.Repeats))
	if err != nil {
		return nil, err
	}
	st.noteFolds(folds)

	fractions := opts.TrainFractions
	if len(fractions) == 0 {
		fractions = []float64{1}
	}
	var jobs []job
	for _, fraction := range fractions {
		for k, f := range folds {
			if fraction < 1 { // the same order at every fraction, so each training set holds the smaller ones
				f.train = st.share(f.train, fraction, 1, 0, st.rng(MaxRepeats+k))
			}
			jobs = append(jobs, job{fold: f, outer: f.train})
		}
	}
	return &comparison{st, rows, fractions, jobs}, st.replan(ctx, jobs)
}

// Check reports settings that no data could satisfy.
func (o Options) Check() error {
	if o.Repeats < 0 || o.Repeats > MaxRepeats {
		return fmt.Errorf("repeats must be from 1 to %d, not %d", MaxRepeats, o.Repeats)
	}
	for _, f := range o.TrainFractions {
		if !(f > 0 && f <= 1) {
			return fmt.Errorf("a training fraction must be above 0 and at most 1, not %g", f)
		}
	}
	return nil
}

func parseRows(pipelines []string, tune bool) (rows []row, all []pipe.Spec, err error) {
	if len(pipelines) == 0 {
		return nil, nil, errors.New("there is no pipeline")
	}
	for _, text := range pipelines {
		specs, err := pipe.ParseLearners(text)
		if err != nil {
			return nil, nil, err
		}
		if all = append(all, specs...); tune {
			rows = append(rows, row{text, specs})
			continue
		}
		for i := range specs {
			rows = append(rows, row{text, specs[i : i+1]})
		}
	}
	return rows, all, nil
}

func (st *study) runJob(ctx context.Context, j *job, rows []row, step func()) error {
	f, err := st.cache.Fold(st.training(j.train), j.test)
	if err != nil {
		return err
	}
	for _, r := range rows {
		var t trial
		var tuning pipe.Cost
		if t.chosen, tuning, t.err = st.choose(ctx, r.candidates, j.train); t.err == nil && t.chosen.Auto() != nil {
			var reading string
			start := time.Now()
			t.chosen, reading, t.err = st.settle(ctx, t.chosen, f, j.outer)
			tuning.Add(f.Spent(time.Since(start)))
			j.notes = append(j.notes, reading)
		}
		if t.err == nil {
			t.Outcome, t.err = f.Trial(ctx, t.chosen)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		tuning.Fit, tuning.Test = tuning.Fit+tuning.Test, 0 // all of tuning is training
		t.Cost.Add(tuning)
		j.trials = append(j.trials, t)
		step()
	}
	j.notes = append(j.notes, f.Notes()...)
	return nil
}

// noteFolds says where the split met copies, or a class that it could not train on.
func (st *study) noteFolds(folds []fold) {
	dropped := 0
	for _, f := range folds {
		dropped += len(st.usable) - len(f.train) - len(f.test)
		trained := make([]bool, len(st.classes))
		for _, i := range f.train {
			trained[st.class[i]] = true
		}
		if at := slices.IndexFunc(f.test, func(i int) bool { return !trained[st.class[i]] }); at >= 0 {
			st.note("class %q has no training samples in some fold, so its test samples there count as wrong", st.classes[st.class[f.test[at]]])
		}
	}
	if dropped > 0 {
		st.note("%d training samples were left out of a fold because they copy or overlap one of its test samples", dropped)
	}
}
