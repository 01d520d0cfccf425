// Package data finds labelled samples in files and folders. Opening a set reads
// names, labels and a few of its files, or all that must be cut; each sample loads when it is asked for.
package data

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/nd"
)

// Subject is the column that says who a sample came from.
const Subject = "subject"

// A Sample is one recording.
type Sample struct {
	Name string // for messages: its file, and its place if the file holds several
	File string // that it is read from, if any
	// Start and End are the time samples of its recording that it was cut from. End is 0 if it was not cut.
	Start, End int
	// Source is shared by samples that overlap in one recording. No split parts them.
	Source  string
	Label   string            // empty if it has none
	Columns map[string]string // what else is known of it, such as its Subject, by lower-case name
	Load    Loader

	hasSide bool // it came from a train or a test folder
	heldOut bool // it is marked for testing, so no survey looks at it
	failed  bool // its recording could not be read, and so could not be cut

	// These serve while the set is being opened.
	listed  *Options        // how its file is read, if it is a whole file that a folder or a manifest lists
	marks   func() timeline // what its file said of it, when it was last loaded
	bounds  bounds
	isEpoch bool // it was cut at an event already
	picked  bool // it has only the channels that were asked for
}

// A Loader reads a sample's recording. Its errors give the cause without the sample's name.
type Loader func(context.Context) (nd.Array, error)

// Read loads the recording, and checks that it is finite and well shaped.
func (s Sample) Read(ctx context.Context) (nd.Array, error) {
	if s.Load == nil {
		return nd.Array{}, errors.New("it has nothing to load")
	}
	a, err := s.Load(ctx)
	if err == nil {
		err = a.Check()
	}
	return a, err
}

// A Set is a list of samples.
type Set struct {
	Samples []Sample
	Form    string    // how it was read, in words
	Notes   []string  // what a user should hear of, such as files that were left out
	Ignored []Ignored // every column and file that was left out

	stated     Reading  // what the user and the files said; Settle completes it
	folder     string   // that it was opened from, if any
	manifests  []string // that list its samples
	notSignals []string // the channels of its EEG files that are left out
	partedRows bool     // its text files may mark where one person's rows, or one take's, end
	hasColumns bool     // a training file has settled its columns, and its test file is held to them
	areRows    bool     // its samples are the rows of a matrix or of an ARFF table
	isBIDS     bool     // it is a BIDS folder
	hasSides   bool     // it came in train and test folders
	open       []io.Closer
	lone       loneFile // that it was opened from, if any

	// surveyed has the text files that the survey read, each until its sample is first loaded.
	surveyed map[string]*atomic.Pointer[table.Sheet]
}

// Ignored is a column or a file that was left out of a set.
type Ignored struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// ignore lists something that was left out, and reports whether it is new to the list.
func (s *Set) ignore(name, reason string) bool {
	if slices.ContainsFunc(s.Ignored, func(other Ignored) bool { return other.Name == name }) {
		return false
	}
	s.Ignored = append(s.Ignored, Ignored{name, reason})
	return true
}

func (s *Set) note(format string, a ...any) { s.Notes = append(s.Notes, fmt.Sprintf(format, a...)) }

// Close releases the files that the samples load from.
func (s *Set) Close() (err error) {
	for _, c := range s.open {
		err = errors.Join(err, c.Close())
	}
	s.open = nil
	return err
}

// FromArrays makes a set of arrays that are in memory. labels may be nil. groups, if any, says who
// each array came from, so that a split keeps people apart.
func FromArrays(arrays []nd.Array, labels []string, groups ...string) (*Set, error) {
	if labels != nil && len(labels) != len(arrays) {
		return nil, fmt.Errorf("there are %d arrays and %d labels", len(arrays), len(labels))
	}
	if groups != nil && len(groups) != len(arrays) {
		return nil, fmt.Errorf("there are %d arrays and %d groups", len(arrays), len(groups))
	}
	set := &Set{Form: "arrays in memory"}
	for i, a := range arrays {
		sample := Sample{Name: "sample " + strconv.Itoa(i), Columns: map[string]string{}}
		sample.Load = func(context.Context) (nd.Array, error) { return a, nil }
		if labels != nil {
			sample.Label = labels[i]
		}
		if groups != nil {
			sample.Columns[Subject] = groups[i]
		}
		set.Samples = append(set.Samples, sample)
	}
	return set, nil
}

// AddColumn gives each sample its value of a column, such as its session.
func (s *Set) AddColumn(name string, values []string) error {
	if len(values) != len(s.Samples) {
		return fmt.Errorf("there are %d samples, and %d values of %s", len(s.Samples), len(values), name)
	}
	name = table.ColumnName(name)
	for i, value := range values {
		if s.Samples[i].Columns == nil {
			s.Samples[i].Columns = map[string]string{}
		}
		s.Samples[i].Columns[name] = value
	}
	return nil
}

// Subset returns a set of some samples, which is read as s is. They load from s's files, so s must stay open.
func (s *Set) Subset(samples []Sample) *Set {
	return &Set{Samples: samples, Form: s.Form, stated: s.stated}
}

// Column returns the named column's value for each sample. Every sample must have one.
func Column(samples []Sample, name string) ([]string, error) {
	name = table.ColumnName(name)
	if names := ColumnNames(samples); !slices.Contains(names, name) {
		return nil, fmt.Errorf("there is no column %q; %s", name, listColumns(names))
	}
	values := make([]string, len(samples))
	for i, s := range samples {
		if values[i] = s.Columns[name]; values[i] == "" {
			return nil, fmt.Errorf("%s: its %s is empty", s.Name, name)
		}
	}
	return values, nil
}

// ColumnNames lists the columns that any of the samples has.
func ColumnNames(samples []Sample) []string {
	all := map[string]string{}
	for _, s := range samples {
		maps.Copy(all, s.Columns)
	}
	return slices.Sorted(maps.Keys(all))
}

func listColumns(names []string) string {
	if len(names) == 0 {
		return "columns come from a manifest, a labels file or --paths"
	}
	return fmt.Sprintf("there are %q", names)
}

// Index returns the distinct values, sorted, and each value's place among them.
func Index(values []string) (distinct []string, places []int) {
	distinct = slices.Compact(slices.Sorted(slices.Values(values)))
	places = make([]int, len(values))
	for i, v := range values {
		places[i], _ = slices.BinarySearch(distinct, v)
	}
	return distinct, places
}
