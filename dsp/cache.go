package dsp

import "sync"

// A cache remembers filters, as most samples need the same ones. Lengths may be ragged, so it starts afresh when full.
type cache[K comparable, V interface{ bytes() int }] struct {
	mu    sync.RWMutex
	known map[K]V
	held  int
}

const cacheBytes = 4 << 20

func (c *cache[K, V]) get(key K, build func(K) V) V {
	c.mu.RLock()
	value, isKnown := c.known[key]
	c.mu.RUnlock()
	if isKnown {
		return value
	}
	value = build(key)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil || c.held > cacheBytes {
		c.known, c.held = map[K]V{}, 0
	}
	c.known[key] = value
	c.held += value.bytes()
	return value
}
