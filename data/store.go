package data

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/subtend/subtend/nd"
)

// storedValues is how many values a set keeps from the recordings that it has cut: 256 MiB.
// Beyond that, a recording is read again when its samples are.
const storedValues = 32 << 20

// A store lets the samples that are cut from a recording share one reading of it.
type store struct {
	values atomic.Int64

	mu     sync.Mutex
	recent []*nd.Array // the recordings that were read again last, one for each thread
}

// keep returns a loader for each span of a recording. It holds the spans or the whole,
// whichever is smaller, while there is room. load reads the recording again.
func (s *store) keep(a nd.Array, spans []span, load Loader) func(span) Loader {
	covered := 0.0
	for _, part := range spans {
		covered += float64(part.hi-part.lo) / float64(a.Length())
	}
	size := int64(min(1, covered) * float64(len(a.Re)+len(a.Im)))
	switch {
	case s.values.Add(size) > storedValues:
		return spansOf(s.shared(load))
	case covered >= 1:
		return spansOf(constant(a))
	}
	return func(part span) Loader { return constant(a.Between(part.lo, part.hi)) }
}

func constant(a nd.Array) Loader { return func(context.Context) (nd.Array, error) { return a, nil } }

// spansOf returns a loader for each span of what load gives.
func spansOf(load Loader) func(span) Loader {
	return func(part span) Loader {
		lo, hi := part.lo, part.hi
		return func(ctx context.Context) (nd.Array, error) {
			a, err := load(ctx)
			if err != nil {
				return a, err
			}
			if a.CheckShape() != nil || a.Length() < hi {
				return a, errors.New("it changed while it was being read")
			}
			return a.Between(lo, hi), nil
		}
	}
}

// shared returns a loader that reads a recording once for as long as its samples are being read.
func (s *store) shared(load Loader) Loader {
	var mu sync.Mutex
	var kept weak.Pointer[nd.Array]
	return func(ctx context.Context) (nd.Array, error) {
		mu.Lock()
		defer mu.Unlock()
		if a := kept.Value(); a != nil {
			return *a, nil
		}
		a, err := load(ctx)
		if err == nil {
			kept = weak.Make(&a)
			s.remember(&a)
		}
		return a, err
	}
}

// remember keeps a recording from the garbage collector until others have taken its place.
func (s *store) remember(a *nd.Array) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.recent) > runtime.GOMAXPROCS(0) {
		s.recent[0] = nil
		s.recent = s.recent[1:]
	}
	s.recent = append(s.recent, a)
}
