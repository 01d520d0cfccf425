package data

import "context"

// Apply arranges and cuts the samples of a set that was not opened from files, as Open does with the same options.
func (s *Set) Apply(ctx context.Context, opts Options) error {
	if err := opts.Check(); err != nil {
		return err
	}
	s.stated = opts.stated()
	return s.makeSamples(ctx, opts)
}

// Alike returns options under which more data, such as a test set, are read as this set was.
func (s *Set) Alike(ctx context.Context, opts Options) (Options, error) {
	reading, surveyed, err := s.Settle(ctx)
	if err != nil {
		return opts, err
	}
	s.Samples = surveyed
	opts.Reading = new(reading.Unguessed())
	return opts, nil
}
