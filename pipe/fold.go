package pipe

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// Training says which samples of a Cache a fit may see, and what they are.
type Training struct {
	Index  []int
	Labels learn.Labels // for each of Index; empty if the samples have none
	Seed   uint64
}

// A Fold fits pipelines on some samples and tries them on others, whose labels it
// is never given. Pipelines tried one after another share what they have in common.
// It is for one goroutine.
type Fold struct {
	cache *Cache
	train Training
	index [2][]int // by side
	final bool     // see training.final
	memo  memo
	notes []string

	small, whole *Fold // a large fold's landmarks, and theirs back; see Landmarks
}

// A side is the training samples or the test samples.
type side int

const (
	trainSide side = iota
	testSide
)

func (s side) phase() phase { return fitting + phase(s) }

// Fold returns a fold of usable samples.
func (c *Cache) Fold(train Training, test []int) (*Fold, error) {
	for _, i := range slices.Concat(train.Index, test) {
		if i < 0 || i >= len(c.samples) || c.Faults[i] != nil {
			return nil, fmt.Errorf("sample %d is not a usable one", i)
		}
	}
	if len(train.Index) == 0 || train.Labels.Of != nil && len(train.Labels.Of) != len(train.Index) {
		return nil, fmt.Errorf("there are %d training samples and %d labels", len(train.Index), len(train.Labels.Of))
	}
	return c.newFold(train, test), nil
}

func (c *Cache) newFold(train Training, test []int) *Fold {
	return &Fold{cache: c, train: train, index: [2][]int{train.Index, test}, memo: memo{entries: map[string]*entry{}, used: map[string]bool{}}}
}

// Notes returns what the fits so far had to say.
func (f *Fold) Notes() []string { return f.notes }

func (f *Fold) note(format string, a ...any) {
	if f.whole != nil {
		f = f.whole
	}
	if text := fmt.Sprintf(format, a...); !slices.Contains(f.notes, text) {
		f.notes = append(f.notes, text)
	}
}

// front returns the cache's points for the start of a view, and charges their time.
func (f *Fold) front(v view) (*front, error) {
	v = v.front()
	shared := f.cache.fronts[v.key()]
	if shared == nil {
		return nil, errors.New("the cache was not prepared for this pipeline")
	}
	for i := range len(v) + 1 {
		key := "prepare " + v[:i].key()
		_, _ = remember(&f.memo, preparing, key, func() (any, error) { return nil, nil })
		f.memo.entries[key].took = f.cache.times[v[:i].key()]
	}
	return shared, nil
}

// points returns what a chain of maps makes of one side's samples.
func (f *Fold) points(ctx context.Context, v view, s side) ([]any, error) {
	return remember(&f.memo, s.phase(), fmt.Sprint("points ", s, v.key()), func() ([]any, error) {
		if len(v) == len(v.front()) && (len(v) == 0 || v[len(v)-1].fit == nil) {
			return f.inputs(ctx, v, s)
		}
		last := v[len(v)-1]
		var m mapping
		in, err := f.inputs(ctx, v, s)
		if err == nil && last.fit != nil {
			m, err = f.mapping(ctx, v)
		}
		if err != nil {
			return nil, err
		}
		var out []any
		if byTable, ok := m.(tableMapping); ok {
			var dists *nd.Matrix
			if dists, err = f.dists(ctx, v[:len(v)-1], byTable.metric, s); err != nil {
				return nil, err
			}
			out, err = byTable.place(ctx, dists)
		} else if byGroup, ok := m.(recentring); ok {
			var groups []string
			if groups, err = f.column(s, byGroup.column); err == nil {
				out, err = byGroup.applyByGroup(ctx, in, groups)
			}
		} else {
			out, err = applyStep(ctx, last, m, in)
		}
		return out, f.blame(last, s, err)
	})
}

// inputs returns the points that the last step of v is fitted on and applied to:
// those of the step before or, within the front, the cache's.
func (f *Fold) inputs(ctx context.Context, v view, s side) ([]any, error) {
	if len(v) > len(v.front()) {
		return f.points(ctx, v[:len(v)-1], s)
	}
	shared, err := f.front(v)
	if err != nil {
		return nil, err
	}
	return pick(shared.points, f.index[s]), nil
}

// applyStep applies a step's mapping or, if nothing is fitted there, its each.
func applyStep(ctx context.Context, s step, m mapping, points []any) ([]any, error) {
	if m != nil {
		return m.apply(ctx, points)
	}
	return mapEach(ctx, points, func(p any) (any, error) {
		out, _, err := s.run(p)
		return out, err
	})
}

// A stageError is an error that names its stage already.
type stageError struct{ error }

func (e stageError) Unwrap() error { return e.error }

// blame puts the stage, and the sample if one was at fault, before an error.
func (f *Fold) blame(st step, s side, err error) error {
	if _, named := errors.AsType[stageError](err); named || err == nil {
		return err
	}
	place := st.name
	if at, ok := errors.AsType[pointError](err); ok {
		place = f.cache.samples[f.index[s][at.index]].Name + ": " + place
	}
	return stageError{fmt.Errorf("%s: %w", place, err)}
}

// trainingOn returns what a fit sees when its points come from the chain v.
func (f *Fold) trainingOn(ctx context.Context, v view, points []any) *training {
	return &training{
		Training: f.train, points: points, note: f.note, final: f.final,
		dists:  func(m metric) (*nd.Matrix, error) { return f.dists(ctx, v, m, trainSide) },
		column: func(name string) ([]string, error) { return f.column(trainSide, name) },
	}
}

func (f *Fold) column(s side, name string) ([]string, error) {
	return data.Column(pick(f.cache.samples, f.index[s]), name)
}

func fitKey(v view) string { return "fit " + v.key() }

// mapping fits the last step of v.
func (f *Fold) mapping(ctx context.Context, v view) (mapping, error) {
	return remember(&f.memo, fitting, fitKey(v), func() (mapping, error) {
		points, err := f.inputs(ctx, v, trainSide)
		if err != nil {
			return nil, err
		}
		last := v[len(v)-1]
		m, err := last.fit(ctx, last.args, f.trainingOn(ctx, v[:len(v)-1], points))
		return m, f.blame(last, trainSide, err)
	})
}

// dists returns the distances from one side's points to the training points.
func (f *Fold) dists(ctx context.Context, v view, m metric, s side) (*nd.Matrix, error) {
	train, err := f.points(ctx, v, trainSide)
	if err != nil {
		return nil, err
	}
	rows, err := f.points(ctx, v, s)
	if err != nil {
		return nil, err
	}
	switch large := len(f.cache.samples) > mostExact; {
	case large && s == testSide:
		return m.between(ctx, rows, train)
	case !large && len(v) == len(v.front()): // a copy is quick to make again, and large to keep
		return f.sharedDists(ctx, v, m, s, rows, train)
	}
	return remember(&f.memo, s.phase(), fmt.Sprint("dists ", s, v.key(), m.key), func() (*nd.Matrix, error) {
		if s == trainSide {
			return pairs(ctx, m, train)
		}
		return m.between(ctx, rows, train)
	})
}

// sharedDists copies from the cache's table. The front's own fit leaves every
// training point as it is; a test point that it changed is measured afresh.
func (f *Fold) sharedDists(ctx context.Context, v view, m metric, s side, rows, train []any) (*nd.Matrix, error) {
	shared, err := f.front(v)
	if err != nil {
		return nil, err
	}
	key := "table " + v.key() + m.key
	table, err := remember(&f.memo, preparing, key, func() (sharedTable, error) { return f.cache.table(ctx, shared, m) })
	if err != nil {
		return nil, err
	}
	f.memo.entries[key].took = table.took // and not the time spent waiting for it
	dists := table.pick(f.index[s], f.train.Index)
	var changed []int
	for row, i := range f.index[s] {
		if rows[row] != shared.points[i] {
			changed = append(changed, row)
		}
	}
	if changed == nil {
		return dists, nil
	}
	fresh, err := m.between(ctx, pick(rows, changed), train)
	if err != nil {
		return nil, err
	}
	for k, row := range changed {
		copy(dists.Row(row), fresh.Row(k))
	}
	return dists, nil
}
