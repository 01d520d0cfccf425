package pipe

import (
	"maps"
	"time"
)

// A phase says what a piece of work is charged to.
type phase int

const (
	preparing phase = iota // shared by all folds
	fitting
	scoring
)

// A memo remembers a fold's results, with the time that each took and the results that it read.
// So a trial that reuses work is still charged for it, and nothing runs twice for a timing.
type memo struct {
	entries map[string]*entry
	running *entry          // the entry being computed
	used    map[string]bool // by the current trial
	waited  time.Duration   // on shared tables, since the last trial
}

type entry struct {
	value any
	phase phase
	took  time.Duration // without the entries that it read
	read  []string
}

// remember returns the result for a key, computing it if need be. A failure is not kept.
func remember[T any](m *memo, p phase, key string, compute func() (T, error)) (T, error) {
	outer, start := m.running, time.Now()
	if m.entries[key] == nil {
		e := &entry{phase: p}
		m.running = e
		value, err := compute()
		if m.running = outer; err != nil {
			return value, err
		}
		e.value, e.took = value, e.took+time.Since(start)
		if m.entries[key] = e; p == preparing {
			m.waited += e.took
		}
	}
	if outer != nil {
		outer.read, outer.took = append(outer.read, key), outer.took-time.Since(start)
	}
	m.use(key)
	value, _ := m.entries[key].value.(T) // a nil interface stays nil
	return value, nil
}

func (m *memo) use(key string) {
	if !m.used[key] {
		m.used[key] = true
		for _, read := range m.entries[key].read {
			m.use(read)
		}
	}
}

// settle ends a trial. It returns the cost, and forgets what the trial did not use:
// in a sweep the last stage varies fastest, so that will not be wanted again.
func (m *memo) settle() (cost Cost) {
	maps.DeleteFunc(m.entries, func(key string, _ *entry) bool { return !m.used[key] })
	clear(m.used)
	m.waited = 0
	cost.Shared = map[string]time.Duration{}
	for key, e := range m.entries {
		switch e.phase {
		case preparing:
			cost.Shared[key] = e.took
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
	c.Fit, c.Test = c.Fit+other.Fit, c.Test+other.Test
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

// Spent returns the cost of choosing a pipeline with Gram, which took the given time.
// What the fold remembers of it is charged to the trials that use it, so that is left out.
func (f *Fold) Spent(took time.Duration) Cost {
	if f.small != nil {
		f = f.small
	}
	took -= f.memo.waited
	cost := f.memo.settle()
	cost.Fit, cost.Test = max(0, took-cost.Fit), 0
	return cost
}
