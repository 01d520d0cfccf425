package data

import (
	"context"
	"io"
	"slices"

	"github.com/subtend/subtend/internal/format/eeg"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

func hasEvents(path string) bool { return formats[extension(path)].events }

// selectEEG reads a header, and picks the channels that were asked for, or else those that are signals in all the set.
func selectEEG(content *io.SectionReader, opts Options) (r *eeg.Recording, picked []int, err error) {
	r, err = eeg.Open(content)
	if err != nil {
		return nil, nil, err
	}
	wanted := opts.channelsToRead()
	if wanted != nil && opts.labelsRows() {
		wanted = append(slices.Clone(wanted), opts.labelAsGiven())
	}
	picked, err = r.Select(wanted)
	if err != nil || wanted != nil || opts.set == nil {
		return r, picked, err
	}
	for _, name := range opts.set.notSignals {
		if other, err := r.Select([]string{name}); err == nil && len(picked) > 1 {
			picked = slices.DeleteFunc(picked, func(i int) bool { return i == other[0] })
		}
	}
	if opts.labelsRows() {
		if label, err := r.Select([]string{opts.labelAsGiven()}); err == nil && !slices.Contains(picked, label[0]) {
			picked = append(picked, label[0])
		}
	}
	return r, picked, nil
}

func openEEG(path string, opts Options) (*eeg.Recording, []int, error) {
	file, content, err := raw.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	return selectEEG(content, opts)
}

func openRecording(_ context.Context, s source) (*tree.Node, error) {
	r, picked, err := selectEEG(s.SectionReader, s.opts)
	if err != nil {
		return nil, err
	}
	marks := gapsOf(r, picked)
	if s.opts.cutsEpochs() {
		if marks.events, err = eventsIn(r, picked, s.SectionReader); err != nil {
			return nil, err
		}
	}
	s.mark(marks)
	read := func() (nd.Array, error) { return r.Read(s, picked, 0, r.Length(picked)) }
	return &tree.Node{Kind: tree.Numbers, Type: "numbers", Shape: []int{len(picked), r.Length(picked)}, Read: read}, nil
}

func gapsOf(r *eeg.Recording, picked []int) timeline {
	marks := timeline{length: r.Length(picked)}
	for _, stretch := range r.Stretches(picked) {
		if stretch.Lo > 0 {
			marks.gaps = append(marks.gaps, stretch.Lo)
		}
	}
	return marks
}

// An eegFile is an EDF, BDF or GDF file, from which a span can be read without the rest.
type eegFile struct {
	path   string
	header *eeg.Recording
	picked []int
	marks  timeline
}

// readEEGEvents reads a file's header and its events, and none of its signals.
func readEEGEvents(path string, opts Options) (*eegFile, error) {
	file, content, err := raw.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r, picked, err := selectEEG(content, opts)
	if err != nil {
		return nil, err
	}
	f := &eegFile{path, r, picked, gapsOf(r, picked)}
	f.marks.events, err = eventsIn(r, picked, content)
	return f, err
}

func eventsIn(r *eeg.Recording, picked []int, content *io.SectionReader) (events []event, err error) {
	found, err := r.Events(content)
	for _, e := range found {
		events = append(events, event{e.Seconds * r.Rate(picked), e.Name, e.Alias})
	}
	return events, err
}

func (f *eegFile) rate() float64 { return f.header.Rate(f.picked) }

func (f *eegFile) loader(s span) Loader {
	return func(context.Context) (nd.Array, error) {
		file, content, err := raw.Open(f.path)
		if err != nil {
			return nd.Array{}, err
		}
		defer file.Close()
		return f.header.Read(content, f.picked, s.lo, s.hi)
	}
}

// Events counts a recording's events by name: those of its BIDS events file, or
// else of its annotations or its marker column. Other files have none.
func Events(path string) (map[string]int, error) {
	events, err := readEvents(path)
	if events == nil {
		return nil, inFile(path, err)
	}
	counts := map[string]int{}
	for _, e := range events {
		counts[e.name]++
	}
	return counts, nil
}

func readEvents(path string) ([]event, error) {
	if beside := eventsBeside(path); beside != "" {
		events, err := readBIDSEvents(beside, 1)
		return events, inFile(beside, err)
	}
	switch {
	case hasEvents(path):
		f, err := readEEGEvents(path, Options{})
		if err != nil {
			return nil, err
		}
		return f.marks.events, nil
	case isText(path):
		return markerEvents(path)
	}
	return nil, nil
}
