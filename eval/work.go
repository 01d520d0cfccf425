package eval

import (
	"context"
	"fmt"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/par"
)

// A Work is a job in parts that can be done on different machines, each of which
// plans the same Work from the same files. Joined, they give what one machine would.
// Planning prepares no sample, so a fault of one shows only when a part is done.
type Work[T any] struct {
	// Identity changes with the data, the labels, the pipelines and the options.
	Identity string
	Parts    int
	// Outline, as Options.Outline, spares another machine from reading the files to plan the same Work.
	Outline []byte
	// Shelf may be set before Do or Join is called. It must serve only Works of this Identity.
	// Those that share it prepare each sample once between them.
	Shelf Shelf
	Do    func(ctx context.Context, part int) ([]byte, error)
	// Join takes a function that returns what Do gave.
	Join func(ctx context.Context, part func(int) ([]byte, error)) (T, error)
}

// A Shelf holds pieces of work that several machines need, so that only one of them builds each.
// It calls take once for each key, in any order, with what build gave here or elsewhere.
// It may itself be called from several goroutines.
type Shelf func(
	ctx context.Context, keys []string, build func(k int) ([]byte, error), take func(k int, content []byte) error,
) error

// A division is a kind of work in parts. S holds its study, each part gives a P, and together they give a T.
type division[S interface{ base() *study }, P, T any] struct {
	start func(ctx context.Context, opts Options) (S, error)
	// size returns how many parts the work can fill, if every sample is usable.
	size func(s S) int
	do   func(ctx context.Context, s S, part, parts int) (P, error)
	join func(ctx context.Context, s S, part func(int) (P, error), parts int) (T, error)
}

func (st *study) base() *study { return st }

// A savedPart is the result of a part, with what it was made from. Only the first has all the findings.
type savedPart[P any] struct {
	Result P
	Found  findings
}

// plan returns the Work. It has at most so many parts, and its Identity also depends on the settings.
func (d division[S, P, T]) plan(
	ctx context.Context, set *data.Set, opts Options, most int, settings ...any,
) (*Work[T], error) {
	files := listFiles(set, opts.Test)
	start := func(ctx context.Context, shared sharing) (S, error) {
		opts := opts
		opts.shared = shared
		return d.start(ctx, opts)
	}
	o, assumed := files.trusted(opts.Outline), sharing{found: new(findings)}
	if o != nil {
		assumed.reading = &o.Reading
	}
	draft, err := start(ctx, assumed)
	if err == nil && o == nil {
		o, err = outlineOf(ctx, draft.base(), files)
	}
	if err != nil {
		return nil, err
	}
	w := &Work[T]{Parts: max(1, min(most, d.size(draft)))}
	w.Identity = draft.base().identity(o, opts, w.Parts, settings)

	var once par.Once[S]
	prepared := func(ctx context.Context) (S, error) {
		return once.Get(func() (S, error) {
			return start(ctx, sharing{reading: &o.Reading, shelf: engine.Shelf(w.Shelf), files: files})
		})
	}
	w.Do = func(ctx context.Context, part int) ([]byte, error) {
		if part < 0 || part >= w.Parts {
			return nil, fmt.Errorf("there is no part %d of %d", part, w.Parts)
		}
		s, err := prepared(ctx)
		if err != nil {
			return nil, err
		}
		saved := savedPart[P]{Found: findings{Faults: s.base().found.Faults}}
		if part == 0 {
			saved.Found = s.base().found
		}
		saved.Result, err = d.do(ctx, s, part, w.Parts)
		return engine.Encode(saved, err)
	}
	w.Join = func(ctx context.Context, part func(int) ([]byte, error)) (none T, err error) {
		var s S
		first, err := decodePart[P](part, 0)
		switch {
		case err != nil:
		case opts.Details: // which show the prepared samples
			s, err = prepared(ctx)
		case len(first.Found.Digests) != len(draft.base().samples):
			err = errOtherWork(0)
		default:
			s, err = start(ctx, sharing{reading: &o.Reading, found: &first.Found})
		}
		if err != nil {
			return none, err
		}
		return d.join(ctx, s, func(k int) (P, error) { return resultOf[P](part, k, s.base()) }, w.Parts)
	}
	w.Outline, err = engine.Encode(o, nil)
	return w, err
}

func errOtherWork(part int) error { return fmt.Errorf("part %d belongs to other work", part) }

func decodePart[P any](part func(int) ([]byte, error), k int) (saved savedPart[P], err error) {
	content, err := part(k)
	if err == nil {
		err = engine.Decode(content, &saved)
	}
	if err != nil {
		err = fmt.Errorf("part %d: %w", k, err)
	}
	return saved, err
}

// resultOf returns the result of a part, if that was made from the samples that a study can use.
func resultOf[P any](part func(int) ([]byte, error), k int, st *study) (P, error) {
	saved, err := decodePart[P](part, k)
	if err == nil && !slices.Equal(rowsOf(saved.Found.Faults), rowsOf(st.found.Faults)) {
		const format = "part %d left out other samples than the rest, as if some files could not always be read; " +
			"delete the parts, and start again"
		err = fmt.Errorf(format, k)
	}
	return saved.Result, err
}
