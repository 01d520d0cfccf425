package subtend

import (
	"context"
	"errors"

	"github.com/subtend/subtend/data"
)

// Data say where samples come from. [Files] and [Arrays] make them.
type Data struct {
	read func(context.Context, data.Options) (*data.Set, error)
}

// Files names a folder, a manifest, a stacked array or one recording. docs/data.md describes each form.
func Files(path string) Data {
	return Data{func(ctx context.Context, opts data.Options) (*data.Set, error) { return data.Open(ctx, path, opts) }}
}

// Arrays takes recordings that are in memory, with a label for each. groups says who each one
// came from, so that people can be held out. Either may be nil. No model keeps hold of the arrays.
func Arrays(recordings []Array, labels, groups []string) Data {
	return Data{func(ctx context.Context, opts data.Options) (*data.Set, error) {
		set, err := data.FromArrays(recordings, labels, groups...)
		if err != nil {
			return nil, err
		}
		return set, set.Apply(ctx, opts)
	}}
}

func (d Data) given() bool { return d.read != nil }

func (d Data) open(ctx context.Context, opts data.Options) (*data.Set, error) {
	if !d.given() {
		return nil, errors.New("there are no data; give Files or Arrays")
	}
	return d.read(ctx, opts)
}

// openFor reads the data under a model's Reading.
func (d Data) openFor(ctx context.Context, model *Model, opts Options) (*data.Set, error) {
	if model == nil {
		return nil, errors.New("there is no model")
	}
	opts.Read.Reading = new(model.Reading())
	set, err := d.open(ctx, opts.Read)
	if err != nil {
		return nil, err
	}
	opts.tell(set.Notes, nil)
	return set, nil
}
