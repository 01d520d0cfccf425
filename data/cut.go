package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

// Recording is the column that names the file which a sample was cut from.
const Recording = "recording"

// A cutter cuts the recordings of one set.
type cutter struct {
	cutting
	opts  Options
	store store

	surrounded atomic.Bool // some sample has more of its recording beside it

	mu  sync.Mutex
	met tally
}

// cut arranges the recordings and cuts them into samples.
func (s *Set) cut(ctx context.Context, opts Options) error {
	opts, err := s.withOwnEpoch(ctx, opts)
	if err != nil {
		return err
	}
	how, err := opts.cutting()
	if err != nil {
		return err
	}
	c := &cutter{cutting: how, opts: opts}
	recordings := s.Samples
	if how.cutsEpochs() {
		if err := s.expand(ctx, "finding events", c.cutEEGEpochs); err != nil {
			return err
		}
	}
	marked := s.stated.LabelledRows || s.stated.Takes || s.partedRows
	cuts := how.window.Length > 0 || slices.ContainsFunc(s.Samples, func(sample Sample) bool {
		return sample.bounds != bounds{} || !sample.isEpoch && !sample.failed && (marked || how.cutsEpochs())
	})
	if err := s.arrange(ctx, opts, cuts); err != nil {
		return err
	}
	if cuts {
		if err := s.expand(ctx, "cutting", c.cutRecording); err != nil {
			return err
		}
	}
	first := s.Samples[:min(1, len(s.Samples))]
	if len(first) > 0 && !slices.ContainsFunc(s.Samples, func(sample Sample) bool { return !sample.failed }) {
		_, err := first[0].Load(ctx)
		return inFile(first[0].Name, err)
	}
	s.stated.Continuous = s.stated.Continuous || c.surrounded.Load()
	s.shortenRecordings()
	if err := c.report(s); err != nil || !s.isBIDS || !how.cutsEpochs() {
		return err
	}
	s.checkEventFiles(recordings)
	return nil
}

var errTooManySamples = fmt.Errorf("it gives more than the limit of %d samples; "+
	"give a longer --hop, or fewer files", MaxSamples)

// A parter returns the parts of each of the samples that share a file.
type parter func(context.Context, []Sample) ([][]Sample, error)

// byRecording parts some places among the samples. The rows of a manifest that
// mark spans of one file stay together, as each of them would load the whole of it.
func byRecording(samples []Sample, places []int) (batches [][]int) {
	type reading struct {
		file, layout string
		rate         float64
	}
	batchOf := map[reading]int{}
	for _, i := range places {
		sample := &samples[i]
		if sample.bounds == (bounds{}) || sample.listed == nil {
			batches = append(batches, []int{i})
			continue
		}
		key := reading{sample.File, sample.listed.Layout, sample.listed.listedRate}
		if _, ok := batchOf[key]; !ok {
			batchOf[key] = len(batches)
			batches = append(batches, nil)
		}
		batches[batchOf[key]] = append(batches[batchOf[key]], i)
	}
	return batches
}

// expand replaces the samples by their parts. Each recording is handed over once, with all its rows.
func (s *Set) expand(ctx context.Context, work string, parts parter) error {
	batches := byRecording(s.Samples, nd.Range(len(s.Samples)))
	all := make([][]Sample, len(s.Samples))
	var count atomic.Int64
	step := progress.Start(ctx, work, len(batches))
	err := par.Do(ctx, len(batches), func(b int) error {
		defer step()
		batch := nd.Pick(s.Samples, batches[b])
		cut, err := parts(ctx, batch)
		for k, samples := range cut {
			all[batches[b][k]] = samples
			count.Add(int64(len(samples)))
		}
		if count.Load() > MaxSamples {
			return errTooManySamples
		}
		return inFile(batch[0].Name, err)
	})
	if err != nil {
		return err
	}
	s.Samples = slices.Concat(all...)
	return nil
}

// eachAlone leaves every sample as it is.
func eachAlone(samples []Sample) [][]Sample { return slices.Collect(slices.Chunk(samples, 1)) }

// part returns a sample cut from s.
func (s Sample) part(place string, load Loader) Sample {
	part := Sample{Name: s.Name + "@" + place, File: s.File, Source: s.Source, Label: s.Label, Load: load}
	part.picked, part.heldOut = s.picked, s.heldOut
	part.Columns = map[string]string{}
	maps.Copy(part.Columns, s.Columns)
	part.Columns[Recording] = cmp.Or(s.Columns[Recording], s.Name)
	return part
}

// failing returns the sample with a fault, which is reported, or skipped, like any other.
func (s Sample) failing(fault error) Sample {
	s.Load = func(context.Context) (nd.Array, error) { return nd.Array{}, fault }
	s.bounds, s.marks, s.listed = bounds{}, nil, nil
	s.failed = true
	return s
}

// allFailing returns the rows of one file, each with its fault.
func allFailing(rows []Sample, fault error) [][]Sample {
	for i := range rows {
		rows[i] = rows[i].failing(fault)
	}
	return eachAlone(rows)
}

// cutEEGEpochs cuts a recording of EEG at its events, without reading what lies between them.
func (c *cutter) cutEEGEpochs(ctx context.Context, rows []Sample) ([][]Sample, error) {
	opts := cmp.Or(rows[0].listed, &c.opts)
	if rows[0].failed || !hasEvents(rows[0].File) || opts.labelsRows() {
		return eachAlone(rows), nil
	}
	f, err := openEEG(ctx, rows[0].File, *opts)
	if err != nil {
		return allFailing(rows, err), ctx.Err()
	}
	trained := opts.trained()
	isResampled := trained.Continuous && trained.CheckRate(opts.trueRate(f.rate())) != nil // whole, as a feed is
	if f.Packed || isResampled {
		return eachAlone(rows), nil
	}
	marks, err := f.timeline(*opts)
	if err != nil {
		return allFailing(rows, err), ctx.Err()
	}
	epochsOnly := c.cutting
	epochsOnly.window = Span{}
	if marks.events, err = c.eventsOf(rows[0].File, marks, f.rate()); err != nil {
		return allFailing(rows, err), nil
	}
	all, err := c.spansOfRows(epochsOnly, rows, marks, f.rate())
	if err != nil {
		return nil, err
	}
	cut := samplesOf(rows, all, marks.length, c.surround(f.loader, marks, nil))
	for _, epochs := range cut {
		for i := range epochs {
			epochs[i].isEpoch = true
		}
	}
	return cut, nil
}

// cutRecording reads a recording, to learn its length and its timeline, and cuts it.
func (c *cutter) cutRecording(ctx context.Context, rows []Sample) ([][]Sample, error) {
	whole := rows[0]
	a, err := whole.Load(ctx)
	if err == nil {
		err = a.CheckShape()
	}
	if err != nil {
		return allFailing(rows, err), ctx.Err()
	}
	if a.TimeAxis() < 0 {
		return nil, fmt.Errorf("it is %s, with no time to cut along", a)
	}
	var marks timeline
	if whole.marks != nil {
		marks = whole.marks()
	}
	if own := c.opts.trueRate(marks.rate); own > a.Rate && a.Rate > 0 { // it was resampled for a model
		for i := range rows {
			rows[i].bounds = rows[i].bounds.resampled(own, a.Rate)
		}
	}
	marks = marks.scaledTo(a.Length())
	if c.cutsEpochs() && !whole.isEpoch {
		if marks.events, err = c.eventsOf(whole.File, marks, a.Rate); err != nil {
			return allFailing(rows, err), nil
		}
		if err := c.checkIsEpoch(rows, marks, a.Rate); err != nil {
			return allFailing(rows, err), nil
		}
	}
	all, err := c.spansOfRows(c.cutting, rows, marks, a.Rate)
	if err != nil {
		return nil, err
	}
	if len(a.Shape) > 2 { // no filter takes frames
		return samplesOf(rows, all, a.Length(), c.store.keep(a, slices.Concat(all...), whole.Load)), nil
	}
	read := c.store.keep(a, []span{{hi: a.Length()}}, whole.Load)
	return samplesOf(rows, all, a.Length(), c.surround(read, marks, a.Surroundings)), nil
}

// checkIsEpoch refuses a whole recording without events that is far too long to be one of a model's epochs.
func (c *cutter) checkIsEpoch(rows []Sample, marks timeline, rate float64) error {
	const mostEpochs = 2
	isWhole := marks.events == nil && marks.stretches == nil && rows[0].bounds == bounds{} && c.window.Length == 0
	epoch := c.epoch[1] - c.epoch[0]
	if !c.inherited || !isWhole || rate == 0 || float64(marks.length) <= mostEpochs*epoch*rate {
		return nil
	}
	const format = "it lasts %.4g s and has no events to cut at, and the model takes epochs of %.4g s; " +
		"add a marker column or an events.tsv, or give --window %.4[2]gs"
	return fmt.Errorf(format, float64(marks.length)/rate, epoch)
}

// spansOfRows returns the spans that each of a file's rows is cut into.
func (c *cutter) spansOfRows(how cutting, rows []Sample, marks timeline, rate float64) (all [][]span, err error) {
	if rows[0].isEpoch {
		how.epoch = [2]float64{}
	}
	switch {
	case !how.cutsEpochs():
	case marks.events == nil && how.inherited && !hasEvents(rows[0].File):
		how.epoch = [2]float64{}
	case rate == 0 && marks.events != nil:
		return nil, errors.New("it has no sample rate, and an epoch is in seconds; give one with --rate")
	}
	var met tally
	count, namesEvents := 0, how.cutsEpochs() && c.opts.labelsAreInEvents(rows[0].File)
	for _, row := range rows {
		spans, err := how.spans(row, marks, rate, &met)
		if err != nil {
			return nil, err
		}
		if namesEvents {
			for _, s := range spans {
				s.columns[c.opts.eventColumn()] = s.columns[labelColumn]
			}
		}
		count += len(spans)
		if count > MaxSamples {
			return nil, errTooManySamples
		}
		all = append(all, spans)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.met.add(met)
	return all, nil
}

// eventsOf returns the events of a recording's events file, or else those that it marks itself.
func (c *cutter) eventsOf(recording string, marks timeline, rate float64) (events []event, err error) {
	events = marks.events
	if beside := eventsBeside(recording); beside != "" {
		if events, err = readBIDSEvents(beside, rate, c.opts.eventColumn()); err != nil {
			return nil, inFile(beside, err)
		}
	}
	return spelledAs(events, c.events), nil
}

// spans applies a row's bounds, then its file's events or stretches, and then the window.
func (c cutting) spans(row Sample, marks timeline, rate float64, met *tally) ([]span, error) {
	whole, err := row.bounds.within(marks.length, rate)
	if err != nil {
		return nil, err
	}
	var parts []span
	if c.cutsEpochs() {
		parts = c.epochs(whole, marks, rate, row.Columns[labelColumn] != "", met)
	} else {
		parts = c.stretches(whole, marks, met)
	}
	if c.window.Length == 0 {
		return parts, nil
	}
	var all []span
	for _, part := range parts {
		windows, err := c.windows(part, marks, rate, met)
		if err != nil {
			return nil, err
		}
		if len(all)+len(windows) > MaxSamples {
			return nil, errTooManySamples
		}
		all = append(all, windows...)
	}
	return all, nil
}

// samplesOf makes a sample of each span of a recording. Those that overlap, or that are
// windows of one stretch, share a Source.
func samplesOf(rows []Sample, all [][]span, length int, loader func(span) Loader) [][]Sample {
	cut := make([][]Sample, len(rows))
	order := slices.DeleteFunc(nd.Range(len(rows)), func(k int) bool { return len(all[k]) == 0 })
	slices.SortStableFunc(order, func(a, b int) int { return all[a][0].lo - all[b][0].lo })
	source, end := "", 0
	for _, k := range order {
		for _, s := range all[k] {
			sample := rows[k].part(cmp.Or(s.place, strconv.Itoa(s.lo)), loader(s))
			sample.Start, sample.End = s.lo, s.hi
			if s.place == "" && s.hi-s.lo == length { // nothing was cut off
				sample.Name = rows[k].Name
				if rows[k].Columns[Recording] == "" {
					delete(sample.Columns, Recording)
				}
			}
			for name, value := range s.columns {
				if name == labelColumn && s.place != "" || sample.Columns[name] == "" || name == Recording {
					sample.Columns[name] = value
				}
			}
			if source == "" || !s.joined && s.lo >= end {
				source = sample.Name
			}
			end = max(end, s.hi)
			if sample.Name != rows[k].Name || len(rows) > 1 {
				sample.Source = cmp.Or(rows[k].Source, source)
			}
			cut[k] = append(cut[k], sample)
		}
	}
	return cut
}

// report says how the set was cut and what was left out, or why nothing could be cut.
func (c *cutter) report(s *Set) error {
	switch {
	case c.cutsEpochs() && len(c.met.events) > 0:
		s.Form += ", cut at events"
	case c.cutsEpochs() && (!c.inherited || len(s.Samples) == 0):
		return errors.New("it has no events to cut at: no annotations, no marker column and no events.tsv; " +
			"add that file, or name a channel of codes with --label in place of --epoch")
	case c.label != "":
		s.Form += ", cut where the label changes"
	case s.stated.Takes:
		s.Form += ", cut at empty lines"
	}
	if c.window.Length > 0 {
		s.Form += ", cut into windows"
	}
	if err := c.checkEventNames(len(s.Samples)); err != nil {
		return err
	}
	if len(s.Samples) == 0 && c.met.short > 0 {
		const text = "every labelled stretch, or run between gaps, is shorter than the window; give a shorter --window"
		return errors.New(text)
	}
	for _, left := range []struct {
		count     int
		what, why string
	}{
		{c.met.flaws, "events", "mark flaws, as BAD_ and EDGE do; --events can name one as a class"},
		{c.met.spoilt, "epochs", "touch a span that is marked as bad"},
		{c.met.overhanging, "epochs", "reach outside their recordings, or across a gap"},
		{c.met.short, "stretches", "are shorter than the window"},
		{c.met.unlabelled, "stretches", "have no label"},
	} {
		if left.count > 0 {
			s.note("left out %d %s that %s", left.count, left.what, left.why)
			s.Ignored = append(s.Ignored, Ignored{fmt.Sprint(left.count, " ", left.what), "they " + left.why})
		}
	}
	if c.met.gaps > 0 {
		s.note("the recordings have %d gaps, and no window spans one", c.met.gaps)
	}
	return nil
}

// checkEventNames refuses an event that the user names and no recording has, or recordings with none of a model's.
func (c *cutter) checkEventNames(samples int) error {
	wanted, found := slices.Sorted(maps.Keys(c.events)), slices.Sorted(maps.Keys(c.met.events))
	missing := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return c.met.events[name] })
	switch {
	case len(missing) == 0:
	case !c.inherited:
		return fmt.Errorf("there is no event %q; there are %.40q", missing[0], found)
	case samples == 0 && found != nil && len(missing) == len(wanted):
		const format = "the model cuts at the events %.40q, and there are only %.40q; " +
			"say which to cut at, as in --events 'NAME=%s'"
		return fmt.Errorf(format, wanted, found, c.events[wanted[0]])
	}
	return nil
}

// shortenRecordings names each recording by its file alone, if that tells them apart.
func (s *Set) shortenRecordings() {
	full := map[string]string{}
	for _, sample := range s.Samples {
		name := sample.Columns[Recording]
		other, isTaken := full[filepath.Base(name)]
		if isTaken && other != name || name != sample.File {
			return
		}
		full[filepath.Base(name)] = name
	}
	for _, sample := range s.Samples {
		sample.Columns[Recording] = filepath.Base(sample.File)
	}
}
