package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

// Options say how to read a set where its files do not.
type Options struct {
	Labels      string // a file with a label for each sample of a stacked array
	LabelsVar   string // the variable in that file, if it has several
	LabelColumn string // the column that holds labels; "" means "label"
	Var         string // the variable in a MAT or npz file, such as "data.trials"
	// Layout describes headerless captures, as in "int16,iq,channels=4,rate=1000".
	Layout string
	// Describing lists more columns of a table of samples that are not features.
	Describing []string

	// These apply to each recording, in this order.
	Transpose bool      // move its last axis to the front
	Axes      []nd.Role // the role of each of its axes
	Rate      float64   // its time samples a second
	Channels  []string  // keep these, by name or by number from 1
	// Epoch cuts from so many seconds after each event to so many. Events picks them, and gives each its label.
	Epoch       [2]float64
	Events      map[string]string
	Window, Hop Span // of a sliding window; no Hop means half the Window

	Kind Kind // what the samples are, in place of what a survey would find

	// Reading, if set, is a model's. Files are then read as its training files were, wherever nothing else is said.
	Reading *Reading

	// Rank is how many axes a sample has, if that is known. An array with one
	// more is then a stack, and with 3 a folder of pictures is one sample.
	Rank int
	// Several says that one sample would be of no use, so a lone array is a stack.
	Several bool
}

// Check reports options that no data could satisfy.
func (o Options) Check() error {
	if !(o.Rate >= 0) || math.IsInf(o.Rate, 0) {
		return fmt.Errorf("the rate cannot be %g", o.Rate)
	}
	if o.Kind != "" {
		return cmp.Or(o.Kind.check(), nd.CheckRoles(o.Axes))
	}
	return nd.CheckRoles(o.Axes)
}

// trained returns the Reading that the files are held to, which is empty if there is none.
func (o Options) trained() Reading {
	if o.Reading == nil {
		return Reading{}
	}
	return *o.Reading
}

// rank returns how many axes a sample has, or 0 if that is not known.
func (o Options) rank() int { return cmp.Or(len(o.Axes), len(o.trained().Shape), o.Rank) }

// layout returns the layout of headerless captures, if there is one.
func (o Options) layout() string { return cmp.Or(o.Layout, o.trained().Layout) }

// variable returns the name of the variable to read. A model's counts only in a file that has it.
func (o Options) variable(root *tree.Node) string {
	if name := o.trained().Var; o.Var == "" && findVariable(root, name) != nil {
		return name
	}
	return o.Var
}

// channelsToRead returns the channels that a format which picks as it reads should keep, or none for all.
func (o Options) channelsToRead() []string {
	if trained := o.trained(); o.Channels == nil && !trained.picksByNumber() {
		return trained.Channels()
	}
	return o.Channels
}

// Open reads a manifest, a folder, a stacked array or a single recording.
// docs/data.md describes each form. The set must be closed.
func Open(ctx context.Context, path string, opts Options) (*Set, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	set := &Set{stated: Reading{
		Kind: opts.Kind, Var: opts.Var, Layout: opts.Layout, Transpose: opts.Transpose,
		Epoch: opts.Epoch, Events: maps.Clone(opts.Events), Window: opts.Window, Hop: opts.Hop,
	}}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		err = inFile(path, err)
	case info.IsDir() && opts.Labels != "":
		err = fmt.Errorf("%s: it is a folder, and a labels file goes with a stacked array", path)
	case info.IsDir():
		err = set.addFolder(ctx, path, opts)
	default:
		err = inFile(path, set.addFile(ctx, path, opts))
	}
	if err == nil {
		err = inFile(path, set.cut(ctx, opts))
	}
	if err == nil && len(set.Samples) == 0 {
		err = fmt.Errorf("%s: it holds no samples", path)
	}
	if err == nil {
		err = inFile(path, set.chooseLabels(opts.LabelColumn))
	}
	if err != nil {
		return nil, errors.Join(err, set.Close())
	}
	return set, nil
}

// A fileError is an error that names its file.
type fileError struct {
	path  string
	cause error
}

func (e fileError) Error() string { return e.path + ": " + e.cause.Error() }
func (e fileError) Unwrap() error { return e.cause }

// inFile puts a file's name before an error, unless it has one.
func inFile(path string, err error) error {
	if _, named := errors.AsType[fileError](err); named || err == nil {
		return err
	}
	return fileError{path, raw.WithoutPath(err)}
}

// cut arranges the recordings and cuts them into samples.
func (s *Set) cut(ctx context.Context, opts Options) error {
	defer s.shortenRecordings()
	how, err := opts.cutting()
	if err != nil {
		return err
	}
	if how.epoch != [2]float64{} {
		if err := s.cutEpochs(ctx, how, opts.channelsToRead()); err != nil {
			return err
		}
	}
	if err := s.arrange(ctx, opts); err != nil {
		return err
	}
	if how.window.Length > 0 {
		return s.cutWindows(ctx, how)
	}
	return nil
}

// addTable adds a manifest or a table of samples, if the file is either.
func (s *Set) addTable(path string, opts Options) (found bool, err error) {
	t, err := readTable(path)
	if err == nil {
		found, err = s.addManifest(path, t, opts)
	}
	if found || err != nil {
		return found, err
	}
	return s.addRows(path, t, opts)
}

// addFile adds a file that lists or holds samples, or else a single recording.
func (s *Set) addFile(ctx context.Context, path string, opts Options) (err error) {
	found := false
	switch {
	case extension(path) == ".ts" || extension(path) == ".arff":
		return s.addArchive(path)
	case isText(path) && opts.Labels == "":
		found, err = s.addTable(path, opts)
	case isSigMF(path):
		found, err = s.addAnnotations(path)
	}
	if found || err != nil {
		return err
	}
	f, err := openFile(ctx, path, opts)
	if err != nil {
		return err
	}
	s.open = append(s.open, f)
	if opts.Var == "" && opts.Labels == "" {
		if samples, err := dopNetSamples(path, f.root); samples != nil || err != nil {
			s.Samples, s.Form = samples, dopNetForm
			return err
		}
	}
	return s.addArray(ctx, path, f, opts)
}
