package eval

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/notation"
)

// A Work is a job in parts that can be done on different machines, each of which
// plans the same Work from the same files. Joined, they give what one machine would.
type Work[T any] struct {
	// Identity changes with the data, the labels, the pipelines and the options.
	Identity string
	Parts    int
	Do       func(ctx context.Context, part int) ([]byte, error)
	// Join takes a function that returns what Do gave.
	Join func(ctx context.Context, part func(int) ([]byte, error)) (T, error)
}

// identity hashes the samples, and what is done with them.
func (st *study) identity(plan ...any) string {
	h := sha256.New()
	for i, s := range st.samples {
		fmt.Fprintf(h, "%q %q %q %q %x\n", s.Name, s.Label, s.Source, s.Columns, st.digests[i])
	}
	for _, spec := range st.specs {
		fmt.Fprintln(h, spec.String())
	}
	fmt.Fprintf(h, "%#v %v %q %v ", st.reading, st.split, st.withinColumns, st.personal)
	fmt.Fprintln(h, st.seed, st.values != nil, st.usable, plan)
	return fmt.Sprintf("%x", h.Sum(nil))
}

func encode(v any, err error) ([]byte, error) {
	var out bytes.Buffer
	if err == nil {
		err = gob.NewEncoder(&out).Encode(v)
	}
	return out.Bytes(), err
}

func decode[T any](part func(int) ([]byte, error), k int) (v T, err error) {
	content, err := part(k)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(content)).Decode(&v)
	}
	if err != nil {
		err = fmt.Errorf("part %d: %w", k, err)
	}
	return v, err
}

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
	c, err := newComparison(ctx, set, pipelines, opts)
	if err != nil {
		return nil, err
	}
	total := len(c.jobs) * len(c.rows)
	parts := max(1, min(most, total))
	first := func(part int) int { return int(int64(part) * int64(total) / int64(parts)) }
	return &Work[*Report]{
		Identity: c.identity(parts, c.fractions, c.folds(), opts.Tune, pipelines), Parts: parts,
		Do: func(ctx context.Context, part int) ([]byte, error) {
			if part < 0 || part >= parts {
				return nil, fmt.Errorf("there is no part %d of %d", part, parts)
			}
			return encode(c.runTrials(ctx, first(part), first(part+1)))
		},
		Join: func(ctx context.Context, part func(int) ([]byte, error)) (*Report, error) {
			joined := *c
			joined.jobs = slices.Clone(c.jobs)
			for k := range parts {
				trials, err := decode[[]savedTrial](part, k)
				if err == nil && len(trials) != first(k+1)-first(k) {
					err = fmt.Errorf("part %d belongs to other work", k)
				}
				for i := 0; i < len(trials) && err == nil; i++ {
					err = joined.jobs[(first(k)+i)/len(c.rows)].restore(trials[i], len(c.classes))
				}
				if err != nil {
					return nil, err
				}
			}
			return joined.report(ctx, opts.Details)
		},
	}, nil
}

func (c *comparison) folds() (all []fold) {
	for _, j := range c.jobs {
		all = append(all, j.fold)
	}
	return all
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
