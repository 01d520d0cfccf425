package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/nd"
)

// A Pass is some samples on their way through fitted pipelines: rows of a Store, or new recordings.
// It remembers what each fitted step made of them. It is for one goroutine.
type Pass struct {
	memo  *memo
	phase phase
	// large is set where tables of distances are too large to share or to remember.
	large bool

	store *Store
	rows  []int
	scope scope // of its shared tables

	recordings []Recording // in place of a store
}

// A Recording is one new sample, after the fronts of a Fitted.
type Recording map[string]any // by the key of each front

// NewPass starts some recordings on their way.
func NewPass(recordings []Recording) *Pass {
	return &Pass{memo: newMemo(), phase: scoring, recordings: recordings}
}

func (s *Store) newPass(rows []int, p phase, m *memo) *Pass {
	in := s.scopeOf(rows)
	return &Pass{memo: m, phase: p, large: !s.hasRoomForTables(in), store: s, rows: rows, scope: in}
}

// start returns the samples as they leave a front.
func (p *Pass) start(f front) (*batch, error) {
	return remember(p.memo, p.phase, memoKey{what: "front", of: p, how: f.key()}, func() (*batch, error) {
		b := &batch{pass: p, rows: p.rows}
		if p.store == nil {
			for _, r := range p.recordings {
				b.points = append(b.points, r[f.key()])
			}
			return b, nil
		}
		c := p.store.columns[f.key()]
		if c == nil {
			return nil, errors.New("the samples were not prepared for this pipeline")
		}
		p.chargeFront(f)
		b.points = nd.Pick(c.points, p.rows)
		if !p.large && f.gives() != stage.Arrays {
			b.column = c
		}
		return b, nil
	})
}

// chargeFront adds the time of reading, and of each task of a front, to the cost.
func (p *Pass) chargeFront(f front) {
	for _, t := range slices.Concat(front{{}}, f) {
		took := p.store.times[t.key]
		lookUp := func() (struct{}, time.Duration, error) { return struct{}{}, took, nil }
		_, _ = rememberShared(p.memo, "prepare "+t.key, lookUp) // which cannot fail
	}
}

// A fittedMap is one step of a view after its front.
type fittedMap struct {
	task
	mapping stage.Mapping // nil if the step is an EachOp
}

// typed returns the step's stage.Map, or nil.
func (m *fittedMap) typed() any {
	if m.mapping == nil {
		return nil
	}
	return m.mapping.Map()
}

// apply returns what a step makes of a batch.
func (p *Pass) apply(ctx context.Context, m *fittedMap, in *batch) (*batch, error) {
	return remember(p.memo, p.phase, memoKey{what: "map", of: in, how: m}, func() (*batch, error) {
		var points []any
		var err error
		switch op := m.op.(type) {
		case stage.EachOp:
			call := stage.Call{Context: ctx, Note: func(string) {}}
			points, err = stage.MapEach(ctx, in.points, func(point any) (any, error) { return op.Apply(call, point) })
		case stage.FitOp:
			points, err = m.mapping.Apply(ctx, in)
		}
		if err != nil {
			return nil, p.blame(m.task, err)
		}
		return in.replaced(points), nil
	})
}

// through returns the samples after a front and some maps.
func (p *Pass) through(ctx context.Context, f front, maps []*fittedMap) (*batch, error) {
	b, err := p.start(f)
	for _, m := range maps {
		if err != nil {
			break
		}
		b, err = p.apply(ctx, m, b)
	}
	return b, err
}

// A stageError is an error that names its stage already.
type stageError struct{ error }

func (e stageError) Unwrap() error { return e.error }

// blame puts the stage, and the row if one was at fault, before an error. p may be nil.
func (p *Pass) blame(t task, err error) error {
	if _, named := errors.AsType[stageError](err); named || err == nil {
		return err
	}
	place := t.stage
	if at, ok := errors.AsType[stage.PointError](err); ok && p != nil && p.store != nil {
		place = p.store.source.Names[p.rows[at.Index]] + ": " + place
	}
	return stageError{fmt.Errorf("%s: %w", place, err)}
}
