package eval

import (
	"context"
	"errors"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/notation"
)

// A savedTrial is one row on one fold, on its way between machines.
type savedTrial struct {
	Outcome       outcome
	Chosen, Error string
	Notes         []string
}

// RunInParts is Run in at most the given number of parts. Each has some rows of some folds.
func RunInParts(
	ctx context.Context, set *data.Set, pipelines []string, opts Options, most int,
) (*Work[*Report], error) {
	return division[*comparison, []savedTrial, *Report]{
		start: func(ctx context.Context, opts Options) (*comparison, error) {
			return newComparison(ctx, set, pipelines, opts)
		},
		size: (*comparison).trialCount,
		do: func(ctx context.Context, c *comparison, part, parts int) ([]savedTrial, error) {
			return c.runTrials(ctx, c.firstTrial(part, parts), c.firstTrial(part+1, parts))
		},
		join: func(
			ctx context.Context, c *comparison, part func(int) ([]savedTrial, error), parts int,
		) (*Report, error) {
			joined, err := c.withTrials(part, parts)
			if err != nil {
				return nil, err
			}
			return joined.report(ctx, opts.Details)
		},
	}.plan(ctx, set, opts, most, pipelines)
}

func (c *comparison) trialCount() int { return len(c.jobs) * len(c.rows) }

// firstTrial returns where a part starts, and the one before it ends.
// A part may be empty, if folds were lost to faults.
func (c *comparison) firstTrial(part, parts int) int {
	return int(int64(part) * int64(c.trialCount()) / int64(parts))
}

// withTrials returns the comparison as it would be if its jobs had run here.
func (c *comparison) withTrials(part func(int) ([]savedTrial, error), parts int) (*comparison, error) {
	joined := *c
	joined.jobs = slices.Clone(c.jobs)
	for k := range parts {
		first := c.firstTrial(k, parts)
		trials, err := part(k)
		if err == nil && len(trials) != c.firstTrial(k+1, parts)-first {
			err = errOtherWork(k)
		}
		for i := 0; i < len(trials) && err == nil; i++ {
			err = joined.jobs[(first+i)/len(c.rows)].restore(trials[i], len(c.classes))
		}
		if err != nil {
			return nil, err
		}
	}
	return &joined, nil
}

// runTrials runs trials lo to hi−1, which are counted through the rows of one job after another.
func (c *comparison) runTrials(ctx context.Context, lo, hi int) (saved []savedTrial, err error) {
	for lo < hi {
		j, rows := c.jobs[lo/len(c.rows)], c.rows[lo%len(c.rows):]
		rows = rows[:min(len(rows), hi-lo)]
		if err := c.runJob(ctx, &j, rows, func() {}); err != nil {
			return nil, err
		}
		for _, t := range j.trials {
			s := savedTrial{Outcome: t.outcome, Notes: j.notes}
			if t.err != nil {
				s.Error = t.err.Error()
			} else {
				s.Chosen = t.chosen.Short()
			}
			saved = append(saved, s)
		}
		lo += len(rows)
	}
	return saved, nil
}

func (j *job) restore(s savedTrial, classes int) error {
	t := trial{outcome: s.Outcome}
	misfit := func(scores []float64) bool { return len(scores) != classes }
	switch {
	case s.Error != "":
		t.err = errors.New(s.Error)
	case len(t.Scores) != len(j.test) || slices.ContainsFunc(slices.Concat(t.Scores, t.Unadapted), misfit):
		return errors.New("a part belongs to other work")
	default:
		specs, err := notation.Parse(s.Chosen)
		if err != nil {
			return err
		}
		t.chosen = specs[0]
	}
	j.trials = append(j.trials, t)
	j.notes = append(j.notes, s.Notes...)
	return nil
}
