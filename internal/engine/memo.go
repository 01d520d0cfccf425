package engine

import (
	"maps"
	"time"
)

// A phase says what a piece of work is charged to.
type phase int

const (
	preparing phase = iota // it is shared by all folds
	fitting
	scoring
)

// A memo lets the pipelines of a sweep share what they have in common. It remembers each result with the time
// that it took and the results that it read, so a pipeline that reuses work is still charged for it.
// A nil memo remembers nothing. No answer depends on it.
type memo struct {
	entries map[memoKey]*entry
	running *entry           // the entry being computed
	used    map[memoKey]bool // since the last takeCost
}

// A memoKey says what was computed, of which input, and how. Its parts must be comparable.
type memoKey struct {
	what    string
	of, how any
}

type entry struct {
	value any
	phase phase
	took  time.Duration // without the entries that it read
	read  []memoKey
}

func newMemo() *memo { return &memo{entries: map[memoKey]*entry{}, used: map[memoKey]bool{}} }

// remember returns the result for a key, computing it if need be. A failure is not kept.
func remember[T any](m *memo, p phase, key memoKey, compute func() (T, error)) (T, error) {
	if m == nil {
		return compute()
	}
	if e := m.entries[key]; e != nil {
		m.use(key)
		return e.value.(T), nil
	}
	e := &entry{phase: p}
	value, err := timed(m, e, compute)
	if err == nil {
		e.value = value
		m.entries[key] = e
		m.use(key)
	}
	return value, err
}

func (m *memo) holds(key memoKey) bool { return m != nil && m.entries[key] != nil }

// rememberShared is remember for work that all folds share. It is charged the
// time that the work took, and not the time that this fold spent waiting for it.
func rememberShared[T any](m *memo, name string, compute func() (T, time.Duration, error)) (T, error) {
	key := memoKey{what: name}
	var took time.Duration
	isNew := m.entries[key] == nil
	value, err := remember(m, preparing, key, func() (value T, err error) {
		value, took, err = compute()
		return value, err
	})
	if isNew && err == nil {
		m.entries[key].took = took
	}
	return value, err
}

// addWork charges more work to an entry that exists.
func addWork[T any](m *memo, key memoKey, work func() (T, error)) (T, error) {
	return timed(m, m.entries[key], work)
}

// timed adds the time of some work to an entry, and takes it off the entry that asked for it.
func timed[T any](m *memo, e *entry, work func() (T, error)) (T, error) {
	outer, start := m.running, time.Now()
	m.running = e
	value, err := work()
	m.running = outer
	took := time.Since(start)
	e.took += took
	if outer != nil {
		outer.took -= took
	}
	return value, err
}

// use marks an entry as wanted by the running one, and by the present pipeline.
func (m *memo) use(key memoKey) {
	if m.running != nil {
		m.running.read = append(m.running.read, key)
	}
	m.mark(key)
}

func (m *memo) mark(key memoKey) {
	if m.used[key] {
		return
	}
	m.used[key] = true
	for _, read := range m.entries[key].read {
		m.mark(read)
	}
}

// takeCost returns the cost of all that was used since the last call, and forgets the rest:
// in a sweep the last stage varies fastest, so that will not be wanted again.
func (m *memo) takeCost() Cost {
	maps.DeleteFunc(m.entries, func(key memoKey, _ *entry) bool { return !m.used[key] })
	clear(m.used)
	cost := Cost{Shared: map[string]time.Duration{}}
	for key, e := range m.entries {
		switch e.phase {
		case preparing:
			cost.Shared[key.what] = e.took
		case fitting:
			cost.Fit += e.took
		case scoring:
			cost.Test += e.took
		}
	}
	return cost
}

// A Cost is the time that work took, whether or not other pipelines shared it.
type Cost struct {
	Fit, Test time.Duration
	Shared    map[string]time.Duration // by the piece of work that all folds share
}

// Add adds the cost of another fold. Work that the folds share counts once.
func (c *Cost) Add(other Cost) {
	c.Fit += other.Fit
	c.Test += other.Test
	if c.Shared == nil {
		c.Shared = map[string]time.Duration{}
	}
	maps.Copy(c.Shared, other.Shared)
}

// Prepare is the time of the work that no fold influences, from reading the files on.
func (c Cost) Prepare() (total time.Duration) {
	for _, took := range c.Shared {
		total += took
	}
	return total
}
