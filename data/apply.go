package data

import (
	"context"
	"maps"
)

// Apply arranges and cuts the samples of a set that was not opened from files, as Open does with the same options.
func (s *Set) Apply(ctx context.Context, opts Options) error {
	if err := opts.Check(); err != nil {
		return err
	}
	s.stated.Kind, s.stated.Transpose = opts.Kind, opts.Transpose
	s.stated.Epoch, s.stated.Events = opts.Epoch, maps.Clone(opts.Events)
	s.stated.Window, s.stated.Hop = opts.Window, opts.Hop
	return s.cut(ctx, opts)
}
