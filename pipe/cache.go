package pipe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

// A Cache holds the work on a list of samples that no fold can influence: what
// each view makes of a sample before its first fit, and distances among those
// points. It never looks at a label. Folds may use it at the same time.
type Cache struct {
	// Digests and Faults are by sample. A fault says why a sample cannot be used, and names it.
	Digests []data.Digest
	Faults  []error

	samples  []data.Sample
	textures []texture
	input    Input
	fronts   map[string]*front

	mu      sync.Mutex
	times   map[string]time.Duration // of reading, by the key "", and of each step
	remarks map[[2]string]int        // counted by text and step
}

// A front holds the points that a view's front gives.
type front struct {
	view   view
	points []any // nil for a sample with a fault
	usual  []int // see kind.usualSizes

	mu     sync.Mutex
	tables map[string]*par.Once[sharedTable]
}

// A sharedTable holds the distances among the usable samples.
type sharedTable struct {
	dists linalg.Triangle
	place []int // each sample's row
	took  time.Duration
}

// Prepare reads each sample once and runs the per-sample steps of all the
// pipelines on it, keeping only what a fit or a metric will read.
// The first fault ends the work, unless skipBad is set.
func Prepare(ctx context.Context, samples []data.Sample, specs []Spec, skipBad bool) (*Cache, error) {
	n := len(samples)
	c := &Cache{
		Digests: make([]data.Digest, n), Faults: make([]error, n), samples: samples, textures: make([]texture, n),
		fronts: map[string]*front{}, times: map[string]time.Duration{}, remarks: map[[2]string]int{},
	}
	if slices.ContainsFunc(specs, Spec.tabulates) {
		if err := CheckTable(n); err != nil {
			return nil, err
		}
	}
	for _, s := range samples { // the first sets the rate, and the order of channels
		if a, err := s.Read(ctx); err == nil || !skipBad || ctx.Err() != nil {
			c.input = inputOf(a)
			break
		}
	}
	if err := c.read(ctx, specs, skipBad); err != nil {
		return nil, err
	}
	return c, nil
}

// Covers reports whether the cache is prepared for a pipeline.
func (c *Cache) Covers(spec Spec) bool {
	return !slices.ContainsFunc(spec.views, func(v view) bool { return c.fronts[v.front().key()] == nil })
}

// Extend prepares the usable samples for more pipelines, reading them again. No fold may be at work meanwhile.
func (c *Cache) Extend(ctx context.Context, specs []Spec) error { return c.read(ctx, specs, false) }

func (c *Cache) read(ctx context.Context, specs []Spec, skipBad bool) error {
	n := len(c.samples)
	var fronts []*front
	var views []view
	for _, spec := range specs {
		for _, v := range spec.views {
			if v = v.front(); c.fronts[v.key()] == nil {
				f := &front{view: v, points: make([]any, n), tables: map[string]*par.Once[sharedTable]{}}
				c.fronts[v.key()], fronts, views = f, append(fronts, f), append(views, v)
			}
		}
	}
	inputs, step := make([]Input, n), progress.Start(ctx, "reading", n)
	var held atomic.Int64
	err := par.Do(ctx, n, func(i int) error {
		defer step()
		if c.Faults[i] != nil {
			return nil
		}
		start := time.Now()
		a, err := c.samples[i].Read(ctx)
		if err == nil {
			a, err = c.input.Conform(a)
		}
		var points []any
		if err == nil {
			c.Digests[i], c.textures[i], inputs[i] = data.DigestOf(a), textureOf(a), inputOf(a)
			c.charge("", start, "")
			points, err = runFronts(a, views, c.charge)
		}
		if err != nil {
			return c.reject(ctx, i, err, skipBad)
		}
		for k, f := range fronts {
			f.points[i] = points[k]
			if err := checkMemory(float64(held.Add(int64(f.view.out().bytes(points[k])))), "the prepared samples", "shrink them first, with yen, crop or resize"); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, f := range fronts {
		f.usual = f.view.out().usualSizes(f.points)
		for _, i := range c.Usable() {
			if err := f.view.out().checkSizes(f.points[i], f.usual); err != nil && c.reject(ctx, i, err, skipBad) != nil {
				return c.Faults[i]
			}
		}
	}
	usable := c.Usable()
	if len(usable) == 0 {
		return fmt.Errorf("no sample can be used: %w", append(c.Faults, errors.New("there are none"))[0])
	}
	inputs = pick(inputs, usable)
	slices.SortStableFunc(inputs, func(a, b Input) int { return cmp.Compare(geom.Window(a.Shape).Size(), geom.Window(b.Shape).Size()) })
	median := inputs[len(inputs)/2]
	c.input.Axes, c.input.Complex, c.input.Shape = median.Axes, median.Complex, median.Shape
	c.input.Ragged = !slices.Equal(inputs[0].Shape, inputs[len(inputs)-1].Shape)
	return nil
}

// reject records a sample's fault, and returns it if that ends the work.
func (c *Cache) reject(ctx context.Context, i int, cause error, skipBad bool) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if c.Faults[i] = fmt.Errorf("%s: %w", c.samples[i].Name, cause); skipBad {
		return nil
	}
	return c.Faults[i]
}

// Input describes the samples.
func (c *Cache) Input() Input { return c.input }

// Usable lists the samples without a fault.
func (c *Cache) Usable() (index []int) {
	for i, fault := range c.Faults {
		if fault == nil {
			index = append(index, i)
		}
	}
	return index
}

func (c *Cache) charge(key string, start time.Time, remark string) {
	took := time.Since(start)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.times[key] += took; remark != "" {
		c.remarks[[2]string{remark, key}]++
	}
}

// Notes returns what the per-sample steps had to say, each thing once.
func (c *Cache) Notes() (notes []string) {
	most := map[string]int{}
	for key, n := range c.remarks {
		most[key[0]] = max(most[key[0]], n)
	}
	for _, text := range slices.Sorted(maps.Keys(most)) {
		notes = append(notes, fmt.Sprintf("%d of %d samples %s", most[text], len(c.samples), text))
	}
	return notes
}

// runFronts runs each view on a recording, doing shared steps once, and reports each step's time and remark.
func runFronts(a nd.Array, views []view, charge func(key string, start time.Time, remark string)) ([]any, error) {
	done, points := map[string]any{}, make([]any, len(views))
	for k, v := range views {
		var point any = a
		for i, s := range v {
			key := v[:i+1].key()
			if done[key] == nil {
				start := time.Now()
				out, remark, err := s.run(point)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", s.name, err)
				}
				done[key] = out
				charge(key, start, remark)
			}
			point = done[key]
		}
		points[k] = point
	}
	return points, nil
}

// table returns the distances among all the usable points of a front, computing them once.
func (c *Cache) table(ctx context.Context, f *front, m metric) (sharedTable, error) {
	f.mu.Lock()
	if f.tables[m.key] == nil {
		f.tables[m.key] = new(par.Once[sharedTable])
	}
	once := f.tables[m.key]
	f.mu.Unlock()
	return once.Get(func() (t sharedTable, err error) {
		start, usable := time.Now(), c.Usable()
		t.place = make([]int, len(c.samples))
		for row, i := range usable {
			t.place[i] = row
		}
		square, err := pairs(ctx, m, pick(f.points, usable))
		if err != nil {
			return t, err
		}
		t.dists = linalg.NewTriangle(len(usable))
		for i := range usable {
			copy(t.dists.Row(i), square.Row(i))
		}
		t.took = time.Since(start)
		return t, nil
	})
}

// pick copies the distances between two lists of samples.
func (t sharedTable) pick(rows, cols []int) *nd.Matrix {
	out, symmetric := nd.NewMatrix(len(rows), len(cols)), slices.Equal(rows, cols)
	cols = pick(t.place, cols)
	for k, i := range pick(t.place, rows) {
		dst, src := out.Row(k), t.dists.Row(i)
		if symmetric {
			dst = dst[:k]
		}
		for l, j := range cols[:len(dst)] {
			if j <= i {
				dst[l] = src[j]
			} else {
				dst[l] = t.dists.Row(j)[i]
			}
		}
	}
	if symmetric {
		linalg.Mirror(out)
	}
	return out
}
