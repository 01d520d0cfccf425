package data

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/eeg"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/nd"
)

func hasEvents(path string) bool { return formats[extension(path)].events }

// An eegFile is a recording of EEG and the channels that are read of it. A span can be read without the rest.
type eegFile struct {
	*eeg.File
	sheet   channelSheet
	picked  []int
	repairs []repair // of those among them that are bad
}

// openEEG reads a header, and picks the channels that were asked for, or else those that are signals in all the set.
func openEEG(ctx context.Context, path string, opts Options) (*eegFile, error) {
	file, err := eeg.OpenFile(ctx, path)
	if err != nil {
		return nil, err
	}
	f := &eegFile{File: file}
	if f.sheet, err = channelSheetOf(path, file.Names()); err != nil {
		return nil, err
	}
	if f.picked, err = f.pick(opts); err != nil {
		return nil, err
	}
	f.repairs, err = f.planRepairs(path)
	return f, err
}

func (f *eegFile) pick(opts Options) ([]int, error) {
	if wanted := opts.channelsToRead(); wanted != nil {
		if opts.labelsRows() {
			wanted = append(slices.Clone(wanted), opts.labelAsGiven())
		}
		return f.Select(wanted)
	}
	picked, err := f.Select(nil)
	if err != nil {
		return nil, err
	}
	picked = f.sheet.ofOwnType(picked)
	leaveOut := func(channel int) {
		if len(picked) > 1 {
			picked = slices.DeleteFunc(picked, func(i int) bool { return i == channel })
		}
	}
	if opts.set == nil {
		for _, bad := range f.sheet.bad() {
			leaveOut(bad)
		}
		return picked, nil
	}
	for _, name := range opts.set.notSignals {
		if other, err := nd.FindNames(f.Names(), []string{name}); err == nil {
			leaveOut(other[0])
		}
	}
	if opts.labelsRows() {
		if label, err := f.Select([]string{opts.labelAsGiven()}); err == nil && !slices.Contains(picked, label[0]) {
			picked = append(picked, label[0])
		}
	}
	return picked, nil
}

func (f *eegFile) rate() float64 { return f.Rate(f.picked) }

func (f *eegFile) loader(s span) Loader {
	return func(context.Context) (nd.Array, error) { return f.readRepaired(s.lo, s.hi) }
}

// timeline returns the recording's gaps, and its events if the options cut at those.
func (f *eegFile) timeline(opts Options) (marks timeline, err error) {
	marks.length = f.Length(f.picked)
	for _, stretch := range f.Stretches(f.picked)[1:] {
		marks.gaps = append(marks.gaps, stretch.Lo)
	}
	how, _ := opts.cutting() // its fault is reported when the set is cut
	var events []eeg.Event
	switch trial := f.Trials().Length; {
	case !how.cutsEpochs():
	case trial > 0 && math.Round((how.epoch[1]-how.epoch[0])*f.rate()) == float64(trial):
		events = f.TrialEvents() // a whole trial fits at no other
	default:
		events, err = f.Events()
	}
	for _, e := range events {
		marks.events = append(marks.events, event{e.Seconds * f.rate(), e.Name, e.Alias, e.Duration * f.rate()})
	}
	return marks, err
}

func openRecording(ctx context.Context, s source) (*tree.Node, error) {
	f, err := openEEG(ctx, s.path, s.opts)
	if err != nil {
		return nil, err
	}
	marks, err := f.timeline(s.opts)
	s.mark(marks)
	read := func() (nd.Array, error) { return f.readRepaired(0, marks.length) }
	return &tree.Node{Kind: tree.Numbers, Type: "numbers", Shape: []int{len(f.picked), marks.length}, Read: read}, err
}

// surveyEEG finds the channels that are no signal in any of some EEG files, so that all of the set leave them out.
func (s *Set) surveyEEG(ctx context.Context, opts Options) error {
	paths := s.someFiles(hasEvents)
	all, err := par.Map(ctx, len(paths), func(i int) ([]Ignored, error) {
		f, err := openEEG(ctx, paths[i], Options{Channels: opts.Channels, Reading: opts.Reading, set: &Set{}})
		if err != nil {
			return nil, nil // it is reported, or skipped, when its sample is used
		}
		return f.leftOut(), nil
	})
	for _, channel := range slices.Concat(all...) {
		if s.ignore(channel.Name, channel.Reason) {
			s.notSignals = append(s.notSignals, channel.Name)
		}
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	s.settleBadChannels(opts)
	return nil
}

// leftOut lists the channels that are not picked because they are no signals, or signals of another type.
func (f *eegFile) leftOut() (ignored []Ignored) {
	for _, omission := range f.LeftOut(f.picked) {
		ignored = append(ignored, Ignored{omission.Name, omission.Reason})
	}
	for i, name := range f.Names() {
		if f.sheet.isOfOtherType(i) && !slices.Contains(f.picked, i) {
			ignored = append(ignored, Ignored{name, "of the type " + f.sheet.rows[i].kind + ", by channels.tsv"})
		}
	}
	return ignored
}

// isCompanion reports whether a file goes with a header in its folder, as an .eeg does with its .vhdr.
// names has those of the folder's files, in lower case.
func isCompanion(path string, names map[string]bool) bool {
	header := eeg.HeaderOf(path)
	return header != "" && names[strings.ToLower(filepath.Base(header))]
}

// refuseCompanion returns the fault of a companion file that is given as a recording, or nil for any other file.
func refuseCompanion(path string) error {
	header := eeg.HeaderOf(path)
	switch {
	case header == "":
		return nil
	case exists(header):
		return fmt.Errorf("it is one part of a recording; give its header, %s", filepath.Base(header))
	}
	return fmt.Errorf("its header %s is missing; put that file beside it", filepath.Base(header))
}

// Companions lists the files that a set's recordings are read with, such as their markers and their BIDS tables.
func (s *Set) Companions() (paths []string) {
	seen := map[string]bool{}
	for _, sample := range s.Samples {
		if sample.File != "" && !seen[sample.File] {
			paths = append(paths, eeg.Companions(sample.File)...)
			paths = append(paths, sidecarsOf(sample.File)...)
		}
		seen[sample.File] = true
	}
	return paths
}

// Events counts a recording's events by name: those of its BIDS events file, or
// else of its annotations or its marker column. Other files have none.
func Events(path string) (map[string]int, error) {
	events, err := readEvents(path)
	if events == nil {
		return nil, inFile(path, err)
	}
	return countEvents(events), nil
}

func countEvents(events []event) map[string]int {
	if events == nil {
		return nil
	}
	counts := map[string]int{}
	for _, e := range events {
		counts[e.name]++
	}
	return counts
}

func readEvents(path string) (events []event, err error) {
	if beside := eventsBeside(path); beside != "" {
		events, err := readBIDSEvents(beside, 1, "")
		return events, inFile(beside, err)
	}
	if isText(path) {
		return markerEvents(path)
	}
	if !hasEvents(path) {
		return nil, nil
	}
	f, err := eeg.OpenFile(context.Background(), path)
	if err != nil {
		return nil, err
	}
	found, err := f.Events()
	for _, e := range found {
		events = append(events, event{e.Seconds, e.Name, e.Alias, e.Duration})
	}
	return events, err
}
