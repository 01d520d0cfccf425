package model

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

// batchSize is how many samples are held at once, and measured in one table.
const batchSize = 96

// A finisher gives a result for each query.
type finisher[T any] func(context.Context, []Query) ([]T, error)

// inBatches reads and prepares samples a batch at a time, and yields what finish makes of each.
// An error names its sample, and the others still follow, unless ctx has ended.
func inBatches[T any](ctx context.Context, m *Model, samples []data.Sample, finish finisher[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		step := progress.Start(ctx, "reading", len(samples))
		for batch := range slices.Chunk(samples, batchSize) {
			queries, faults := m.read(ctx, batch, step)
			results := finishSound(ctx, queries, faults, finish)
			for i, fault := range faults {
				if ctx.Err() != nil {
					var none T
					yield(none, ctx.Err())
					return
				}
				if fault != nil {
					fault = fmt.Errorf("%s: %w", batch[i].Name, fault)
				}
				if !yield(results[i], fault) {
					return
				}
			}
		}
	}
}

// read returns a Query or a fault for each sample.
func (m *Model) read(ctx context.Context, samples []data.Sample, step func()) ([]Query, []error) {
	queries, faults := make([]Query, len(samples)), make([]error, len(samples))
	ended := par.Do(ctx, len(samples), func(i int) error {
		defer step()
		var a nd.Array
		if a, faults[i] = samples[i].Read(ctx); faults[i] == nil {
			queries[i], faults[i] = m.newQuery(ctx, a)
		}
		return nil
	})
	if ended != nil {
		return queries, slices.Repeat([]error{ended}, len(samples))
	}
	return queries, faults
}

// finishSound finishes the queries that have no fault, and adds to the faults.
// If they fail together, each is tried alone, to find those that are to blame.
func finishSound[T any](ctx context.Context, queries []Query, faults []error, finish finisher[T]) []T {
	results := make([]T, len(queries))
	sound := slices.DeleteFunc(nd.Range(len(queries)), func(i int) bool { return faults[i] != nil })
	if len(sound) == 0 {
		return results
	}
	together, err := finish(ctx, nd.Pick(queries, sound))
	for k, i := range sound {
		if err == nil {
			results[i] = together[k]
			continue
		}
		var alone []T
		if alone, faults[i] = finish(ctx, queries[i:i+1]); faults[i] == nil {
			results[i] = alone[0]
		}
	}
	return results
}

// collect gathers results up to the first error.
func collect[T any](results iter.Seq2[T, error]) (all []T, err error) {
	for result, err := range results {
		if err != nil {
			return nil, err
		}
		all = append(all, result)
	}
	return all, nil
}
