package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/progress"
)

// MaxRepeats is the most times that a random split may be drawn.
const MaxRepeats = 1000

// A row is one line of the comparison: one pipeline, or several to tune among.
type row struct {
	text       string
	candidates []notation.Spec
}

// chooses reports whether each fold picks its own pipeline.
func (r row) chooses() bool { return len(r.candidates) > 1 || r.candidates[0].IsAuto() }

// An outcome is what a fitted pipeline gave on a fold. Its fields are exported to travel between machines.
type outcome struct {
	Scores    [][]float64 // of each test sample, for each class
	Unadapted [][]float64 // the same before the model learned its users, if it did
	TakenFor  string      // what auto took the samples for, if it chose the pipeline
	Cost      engine.Cost
	Reducers  []engine.Reducer
}

// A trial is what one row gave on one fold.
type trial struct {
	outcome
	chosen notation.Spec
	err    error
}

// A job is one fold at one training fraction. It runs every row.
type job struct {
	fold
	plans  plans // made for the outer fold: this one, unless it is an inner one
	trials []trial
	notes  []string

	isPersonal bool // its models learn their users, as those of an inner fold never do
}

// Run compares pipelines on the same splits of a set. A pipeline that fails
// gives a Result with an Error, unless they all do.
func Run(ctx context.Context, set *data.Set, pipelines []string, opts Options) (*Report, error) {
	c, err := newComparison(ctx, set, pipelines, opts)
	if err != nil {
		return nil, err
	}
	step := progress.Start(ctx, "evaluating", len(c.jobs)*len(c.rows))
	if err := c.runJobs(ctx, c.jobs, c.rows, step); err != nil {
		return nil, err
	}
	return c.report(ctx, opts.Details)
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
		const format = "%s gives the same folds every time, so it cannot be repeated; use kfold or holdout"
		return nil, fmt.Errorf(format, st.split)
	}
	folds, err := st.divide(max(1, opts.Repeats))
	if err != nil {
		return nil, err
	}
	st.noteFolds(folds)
	for k := 0; k < len(folds) && st.personal.Calibrate > 0; k++ {
		if err := st.setExamplesAside(&folds[k]); err != nil {
			return nil, err
		}
	}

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
			plans, err := st.planAndPrepare(ctx, f.train)
			if err != nil {
				return nil, err
			}
			jobs = append(jobs, job{fold: f, plans: plans, isPersonal: st.personal.any()})
		}
	}
	return &comparison{st, rows, fractions, jobs}, nil
}

func parseRows(pipelines []string, tune bool) (rows []row, all []notation.Spec, err error) {
	if len(pipelines) == 0 {
		return nil, nil, errors.New("there is no pipeline")
	}
	for _, text := range pipelines {
		specs, err := notation.ParseLearners(text)
		if err != nil {
			return nil, nil, err
		}
		all = append(all, specs...)
		if tune {
			rows = append(rows, row{text, specs})
			continue
		}
		for i := range specs {
			rows = append(rows, row{text, specs[i : i+1]})
		}
	}
	return rows, all, nil
}

func (st *study) runJobs(ctx context.Context, jobs []job, rows []row, step func()) error {
	return par.DoAtMost(ctx, len(jobs), st.foldsAtOnce(), func(j int) error {
		return st.runJob(ctx, &jobs[j], rows, step)
	})
}

func (st *study) runJob(ctx context.Context, j *job, rows []row, step func()) error {
	f, err := st.store.Fold(st.training(j.train), slices.Concat(j.test, j.examples))
	if err != nil {
		return err
	}
	for _, r := range rows {
		t := st.runTrial(ctx, f, r, j)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		t.Cost.Add(f.TakeCost())
		j.trials = append(j.trials, t)
		step()
	}
	j.notes = append(j.notes, f.Notes()...)
	return nil
}

// runTrial fits one row on a fold, as Train would, and scores the held-out samples.
func (st *study) runTrial(ctx context.Context, f *engine.Fold, r row, j *job) (t trial) {
	choice, cost, err := st.choose(ctx, f, r.candidates, j.plans)
	if err != nil {
		return trial{err: err}
	}
	t.chosen, t.TakenFor, t.Cost = choice.Spec, choice.TakenFor, cost
	fitted, err := f.Fit(ctx, t.chosen)
	if err != nil {
		return trial{err: err}
	}
	answers, err := fitted.Scores(ctx, f.HeldOut())
	if err != nil {
		return trial{err: err}
	}
	for _, answer := range answers[:len(j.test)] {
		t.Scores = append(t.Scores, answer.Scores)
		if answer.NoEstimate {
			const format = "%s had no estimate for some test samples, which count as the training mean"
			f.Note(format, t.chosen.Learner().Name)
		}
	}
	t.Reducers = fitted.Reducers()
	if j.isPersonal {
		t.Unadapted = t.Scores
		t.err = f.Charge(func() (err error) {
			t.Scores, err = st.personalScores(ctx, f, t.chosen, j)
			return err
		})
	}
	return t
}

// noteFolds says where the split met copies, or a class that it could not train on.
func (st *study) noteFolds(folds []fold) {
	dropped := 0
	var within map[string][]int
	if st.within != nil {
		_, within = membersOf(st.within, st.usable)
	}
	for _, f := range folds {
		divided := st.usable
		if within != nil {
			divided = within[f.group]
		}
		dropped += len(divided) - len(f.train) - len(f.test)
		trained := make([]bool, len(st.classes))
		for _, i := range f.train {
			trained[st.class[i]] = true
		}
		at := slices.IndexFunc(f.test, func(i int) bool { return !trained[st.class[i]] })
		if at >= 0 && st.personal.Calibrate == 0 {
			const format = "class %q has no training samples in some fold, so its test samples there count as wrong"
			st.note(format, st.classes[st.class[f.test[at]]])
		}
	}
	if dropped > 0 {
		const format = "%d training samples were left out of a fold " +
			"because they copy or overlap one of its test samples"
		st.note(format, dropped)
	}
}
