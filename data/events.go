package data

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/eeg"
	"github.com/subtend/subtend/internal/format/table"
)

// eventsBeside returns the path of the BIDS events file that goes with a recording, or "".
func eventsBeside(path string) string {
	if found := sidecarOf(path, "events"); found != "" {
		return found
	}
	if shared := filepath.Join(filepath.Dir(path), "events.tsv"); shared != path && exists(shared) {
		return shared
	}
	return ""
}

// readBIDSEvents reads the events of a recording at some rate. See namesOfEvent for the column.
func readBIDSEvents(path string, rate float64, column string) (events []event, err error) {
	t, err := readSidecar(path, "onset")
	if err != nil {
		return nil, err
	}
	onsets, err := t.numbers("onset")
	if err != nil {
		return nil, err
	}
	durations, _ := t.numbers("duration") // an event can be cut at without one
	for i, row := range t.rows {
		if name, alias := namesOfEvent(row, column); name != "" && !math.IsNaN(onsets[i]) {
			e := event{at: onsets[i] * rate, name: name, alias: alias}
			if durations[i] > 0 {
				e.lasts = durations[i] * rate
			}
			events = append(events, e)
		}
	}
	slices.SortStableFunc(events, compareEvents)
	return events, nil
}

// namesOfEvent goes by the column that labels are asked from, if the table has it, or else by trial_type and value.
func namesOfEvent(row map[string]string, column string) (name, alias string) {
	if label, hasColumn := row[column]; hasColumn {
		return label, label
	}
	_, hasTypes := row["trial_type"]
	if _, hasValues := row["value"]; !hasTypes && !hasValues { // its events are all of one kind
		return "event", "event"
	}
	return cmp.Or(row["trial_type"], row["value"]), cmp.Or(row["value"], row["trial_type"])
}

// eventColumn returns the column of labels, if the user or the model names one.
func (o Options) eventColumn() string {
	return table.ColumnName(cmp.Or(o.LabelColumn, o.trained().Label))
}

// labelsAreInEvents reports whether the column of labels is one of a recording's events file.
func (o Options) labelsAreInEvents(recording string) bool {
	if o.eventColumn() == "" {
		return false
	}
	_, err := readSidecar(eventsBeside(recording), o.eventColumn())
	return err == nil
}

// stimulusCode matches the description that BrainVision gives a trigger, without its spaces.
var stimulusCode = regexp.MustCompile(`^S(\d+)$`)

// spelledAs gives events the alias that the user has asked for them by, where no
// event has that very name: S1 or 1 for the "S  1" of BrainVision, whose spaces are hard to type.
func spelledAs(events []event, wanted map[string]string) []event {
	squeezed := func(name string) string { return strings.ReplaceAll(name, " ", "") }
	spellings := map[string]string{}
	for name := range wanted {
		if !slices.ContainsFunc(events, func(e event) bool { return e.name == name || e.alias == name }) {
			spellings[squeezed(name)] = max(name, spellings[squeezed(name)])
		}
	}
	events = slices.Clone(events)
	for i, e := range events {
		if _, isWanted := wanted[e.alias]; isWanted {
			continue
		}
		short := squeezed(cmp.Or(e.alias, e.name))
		code := stimulusCode.ReplaceAllString(short, "$1")
		events[i].alias = cmp.Or(spellings[squeezed(e.name)], spellings[short], spellings[code], e.alias)
	}
	return events
}

// withOwnEpoch returns the options with the epoch that the files state, if nothing else says how to cut them:
// that of trials which were cut before they were saved, or the duration of the events in a BIDS folder.
func (s *Set) withOwnEpoch(ctx context.Context, opts Options) (Options, error) {
	isOther := func(sample Sample) bool {
		return !sample.failed && (sample.listed == nil || !hasEvents(sample.File) || sample.bounds != bounds{})
	}
	isCut := opts.cutsEpochs() || opts.trained().Window.Length > 0 || s.stated.LabelledRows
	if isCut || len(s.Samples) == 0 || slices.ContainsFunc(s.Samples, isOther) {
		return opts, nil
	}
	epoch, err := trialEpoch(ctx, s.someFiles(hasEvents))
	if err != nil {
		return opts, err
	}
	opts.Epoch = epoch
	if opts.Epoch == [2]float64{} && s.isBIDS && opts.Reading == nil && !s.hasColumn(opts.labelName()) {
		if opts, err = s.withLastingEvents(opts); err != nil {
			return opts, err
		}
	}
	s.stated.Epoch, s.stated.Events = opts.Epoch, maps.Clone(opts.Events)
	for _, sample := range s.Samples {
		if !sample.failed {
			sample.listed.Epoch, sample.listed.Events = opts.Epoch, opts.Events
		}
	}
	return opts, nil
}

// trialEpoch returns the epoch that some files were all cut by before they were saved, or none.
func trialEpoch(ctx context.Context, paths []string) (epoch [2]float64, _ error) {
	first := ""
	for _, path := range paths {
		f, err := eeg.OpenFile(ctx, path)
		if err != nil { // it is reported when the file is read
			continue
		}
		var own [2]float64
		tolerance := 0.0 // seconds
		if trials, rate := f.Trials(), f.Rate(nil); trials.Length > 0 {
			own, tolerance = [2]float64{trials.Start, trials.Start + float64(trials.Length)/rate}, 0.5/rate
		}
		if first == "" {
			first, epoch = path, own
		}
		if max(math.Abs(own[0]-epoch[0]), math.Abs(own[1]-epoch[1])) > tolerance {
			const format = "%s and %s were not cut into the same trials before they were saved; " +
				"give an --epoch that fits in both"
			return epoch, fmt.Errorf(format, filepath.Base(first), filepath.Base(path))
		}
	}
	return epoch, ctx.Err()
}

// withLastingEvents cuts at the events that have a duration, for as long as the shortest of them lasts.
// It leaves the options as they are unless those durations are alike, as those of trials are.
func (s *Set) withLastingEvents(opts Options) (Options, error) {
	const (
		shortestTrial = 0.5 // seconds; anything shorter is a stimulus, whose response comes after it
		mostUneven    = 2   // the median duration over the shortest
	)
	var all []float64
	var fault error // of a file, which is reported, or skipped, when its recording is cut
	labels, hasAny := map[string]string{}, false
	for _, i := range trainingSide(s.Samples) {
		path := eventsBeside(s.Samples[i].File)
		if path == "" {
			continue
		}
		t, err := readSidecar(path, "onset")
		var durations []float64
		if err == nil {
			durations, err = t.numbers("duration")
		}
		if err != nil {
			fault = cmp.Or(fault, inFile(path, err))
			continue
		}
		hasAny = hasAny || len(t.rows) > 0
		for k, row := range t.rows {
			name, alias := namesOfEvent(row, opts.eventColumn())
			isWanted := opts.Events[name] != "" || opts.Events[alias] != ""
			if opts.Events == nil {
				isWanted = name != "" && !flawEvent.MatchString(name)
			}
			if isWanted && durations[k] >= shortestTrial && durations[k] < longestSpan {
				all, labels[name] = append(all, durations[k]), name
			}
		}
	}
	slices.Sort(all)
	if all == nil || all[len(all)/2] > mostUneven*all[0] {
		if hasAny {
			s.note("it is not cut at its events, as their durations give no epoch; give one, as in --epoch 0:0.8")
		}
		return opts, fault
	}
	opts.Epoch = [2]float64{0, all[0]}
	if opts.Events == nil {
		opts.Events = labels
	}
	s.note("each epoch is the first %g s of an event, by the durations in events.tsv; --epoch gives another", all[0])
	return opts, nil
}
