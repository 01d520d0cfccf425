package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/subtend/subtend/nd"
)

// makeSamples arranges the recordings and cuts them into samples.
func (s *Set) makeSamples(ctx context.Context, opts Options) error {
	if opts.statesPoints() {
		return s.cutPoints(ctx, opts)
	}
	return s.cut(ctx, opts)
}

// A pointCutter cuts recordings of points, where every span counts frames.
type pointCutter struct {
	cutter
	empty atomic.Int64 // windows and stretches with no points
}

// cutPoints is cut for points.
func (s *Set) cutPoints(ctx context.Context, opts Options) error {
	how, err := opts.cutting()
	if err != nil {
		return err
	}
	s.stated.Kind = Points
	s.stated.PointColumns = slices.Clone(opts.Channels)
	s.describePoints(opts)
	s.noteOtherUnits(ctx, opts.trained())
	c := &pointCutter{cutter: cutter{cutting: how, opts: opts}}
	hasBounds := slices.ContainsFunc(s.Samples, func(sample Sample) bool { return sample.bounds != bounds{} })
	if !hasBounds && how.window.Length == 0 && !how.cutsEpochs() && !s.stated.LabelledRows && !s.partedRows {
		s.change(func(_ Sample, rows nd.Array) (nd.Array, error) { return asGesture(rows) })
		return nil
	}
	if err := s.expand(ctx, "cutting", c.cutCloud); err != nil {
		return err
	}
	if empty := c.empty.Load(); empty > 0 {
		s.note("left out %d stretches that have no points", empty)
		s.ignore(fmt.Sprint(empty, " stretches"), "they have no points")
	}
	s.shortenRecordings()
	return c.report(s)
}

// describePoints makes every sample's loader give the rows of its recording, in the order that they came.
func (s *Set) describePoints(opts Options) {
	for i, sample := range s.Samples {
		s.Samples[i].Load = func(ctx context.Context) (nd.Array, error) {
			a, err := sample.Load(ctx)
			if err != nil {
				return a, err
			}
			return opts.describePoints(a)
		}
	}
}

// describePoints is describe for points.
func (o Options) describePoints(a nd.Array) (nd.Array, error) {
	if o.Transpose {
		return a, errors.New("points have no axes to transpose; leave out --transpose")
	}
	if len(o.Axes) == len(a.Shape) && !HoldsPoints(a) {
		a = a.WithRoles(o.Axes...)
	}
	rows, err := o.pointRows(a)
	rows.Rate = cmp.Or(o.Rate, rows.Rate, o.trained().Rate)
	return rows, err
}

// cutCloud is cutRecording for points. rows are those of a manifest that share a file.
func (c *pointCutter) cutCloud(ctx context.Context, rows []Sample) ([][]Sample, error) {
	isBounded := slices.ContainsFunc(rows, func(row Sample) bool { return row.bounds != bounds{} })
	whole, marks, err := loadCloud(ctx, rows[0], isBounded || c.window.Length > 0 || c.cutsEpochs())
	if err == nil && c.cutsEpochs() {
		marks.events, err = c.eventsOf(rows[0].File, marks, whole.points.Rate)
	}
	if err != nil {
		return allFailing(rows, err), ctx.Err()
	}
	rate := whole.points.Rate
	if size, _ := c.window.Samples(rate); size > whole.frames && !c.inherited {
		const format = "it has %d frames, fewer than the window of %d; give a shorter --window"
		return nil, fmt.Errorf(format, whole.frames, size)
	}
	all, faults := make([][]span, len(rows)), make([]error, len(rows))
	for i, row := range rows {
		if row.bounds, faults[i] = whole.locate(row.bounds); faults[i] != nil {
			continue
		}
		spans, err := c.spansOfRows(c.cutting, []Sample{row}, marks, rate)
		if err != nil {
			return nil, err
		}
		all[i], faults[i] = c.withPoints(whole, spans[0])
	}
	cut := samplesOf(rows, all, whole.frames, func(part span) Loader {
		return func(context.Context) (nd.Array, error) { return whole.sample(part.lo, part.hi) }
	})
	for i, fault := range faults {
		if fault != nil {
			if rows[i].bounds != (bounds{}) {
				rows[i].Name += fmt.Sprint("@", rows[i].bounds.start.Length)
			}
			cut[i] = []Sample{rows[i].failing(fault)}
		}
	}
	return cut, nil
}

// withPoints leaves out the spans in which nothing was detected, unless that is all of them.
// The others are named by the file's own number for their first frame, if it has only one run of those.
func (c *pointCutter) withPoints(whole cloud, spans []span) ([]span, error) {
	count := len(spans)
	spans = slices.DeleteFunc(spans, func(s span) bool {
		first, end := whole.within(s.lo, s.hi)
		return first == end
	})
	if len(spans) == 0 && count > 0 {
		return nil, errNoPoints
	}
	c.empty.Add(int64(count - len(spans)))
	for i, s := range spans {
		isPart := s.hi-s.lo < whole.frames && !c.cutsEpochs()
		if isPart && len(whole.runs) == 1 && s.columns == nil {
			spans[i].place = fmt.Sprint(int64(whole.runs[0].first) + int64(s.lo))
		}
	}
	return spans, nil
}

// loadCloud reads a recording, and returns its timeline in frames. isCut says that more than its marks will cut it.
func loadCloud(ctx context.Context, sample Sample, isCut bool) (cloud, timeline, error) {
	rows, err := sample.Load(ctx)
	if err != nil {
		return cloud{}, timeline{}, err
	}
	var inRows []span
	if sample.marks != nil {
		inRows = sample.marks().stretches
	}
	if !isCut && len(inRows) <= 1 {
		if rows, err = withoutLeap(rows); err != nil {
			return cloud{}, timeline{}, err
		}
	}
	c, err := newCloud(rows, len(inRows) > 1)
	if err != nil {
		return c, timeline{}, err
	}
	marks := timeline{length: c.frames}
	marks.stretches, err = c.inFrames(inRows)
	return c, marks, err
}

// inFrames turns stretches of rows into stretches of frames. In a file of several, a restart of the counter
// starts another take.
func (c cloud) inFrames(inRows []span) (stretches []span, err error) {
	if len(inRows) == 1 {
		return []span{{hi: c.frames, columns: inRows[0].columns}}, nil
	}
	var restarts timeline
	for _, run := range c.runs[1:] {
		restarts.gaps = append(restarts.gaps, run.start)
	}
	end := 0
	for _, s := range inRows {
		frames := span{lo: int(c.frameOf[s.lo]), hi: int(c.frameOf[s.hi-1]) + 1}
		if frames.lo < end {
			const format = "its label changes within a frame, at point %d; " +
				"give each frame one label, or label whole files with a manifest or --paths"
			return nil, fmt.Errorf(format, s.lo+1)
		}
		end = frames.hi
		for _, take := range restarts.unbroken(frames) {
			take.columns = s.columns
			stretches = append(stretches, take)
		}
	}
	return stretches, nil
}

// locate turns a manifest's start and end, which are the file's own frame numbers, into the cloud's.
// They may reach past either end of it, as a file need not list its empty frames.
func (c cloud) locate(b bounds) (bounds, error) {
	if b == (bounds{}) || b.start.Seconds && (b.end.Seconds || b.end.Length == 0) {
		return b, nil
	}
	if b.start.Seconds || b.end.Seconds {
		if b.start.Length > 0 {
			return b, errors.New("its start and end must both be frame numbers, or both seconds")
		}
		return b, nil
	}
	start, end := b.start.Length, cmp.Or(b.end.Length, math.Inf(1))
	runs := slices.DeleteFunc(slices.Clone(c.runs), func(run counterRun) bool {
		return run.last < start || run.first >= end
	})
	switch len(runs) {
	case 0:
		const format = "it has no points between its start, %.0f, and its end, as its frames run from %.0f to %.0f; " +
			"give start and end as the file numbers its frames"
		return b, fmt.Errorf(format, start, c.runs[0].first, c.runs[len(c.runs)-1].last)
	case 1:
		run := runs[0]
		shift := float64(run.start) - run.first
		b.start.Length, b.end.Length = max(start, run.first)+shift, min(end, run.last+1)+shift
		return b, nil
	}
	const format = "its frame counter restarts, and passes frame %.0f more than once; " +
		"split the file there, or give start and end in seconds from its first frame, as in 1.5s"
	return b, fmt.Errorf(format, max(start, runs[0].first, runs[1].first))
}
