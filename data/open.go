package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

// Options say how to read a set where its files do not.
type Options struct {
	Labels string // a file with a label for each sample of a stacked array
	// LabelsVar is the variable in that file, if it has several.
	// With no Labels, each file is a stack that holds its own.
	LabelsVar string
	// LabelColumn is the column that holds labels; "" means "label". It may be a column
	// or a variable of long recordings, by name or by number from 1.
	LabelColumn string
	// Paths takes columns from each file's path below a folder, as in "{subject}/{label}_*.csv".
	Paths string
	Stack StackAxis // of a stacked array, where its labels do not show it
	Var   string    // the variable in a MAT or npz file, such as "data.trials"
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

	set         *Set      // that is being opened, if any
	listedRate  float64   // from a manifest's row
	listedAxes  []nd.Role // that row gives these
	listedLabel bool      // that row, or the file's path, gives a label
	listedSpan  bool      // that row has a start or an end
}

// Check reports options that no data could satisfy.
func (o Options) Check() error {
	if !(o.Rate >= 0) || math.IsInf(o.Rate, 0) {
		return fmt.Errorf("the rate cannot be %g", o.Rate)
	}
	if err := cmp.Or(o.Stack.check(), checkCutting(o.Window, o.Hop, o.Epoch)); err != nil {
		return err
	}
	if o.Paths != "" {
		if _, err := parsePattern(o.Paths); err != nil {
			return err
		}
	}
	if o.Kind != "" {
		return cmp.Or(o.Kind.check(), nd.CheckRoles(o.Axes))
	}
	return nd.CheckRoles(o.Axes)
}

// settled returns what is known so far of the set that is being opened, or else the model's Reading.
func (o Options) settled() *Reading {
	switch {
	case o.set != nil:
		return &o.set.stated
	case o.Reading != nil:
		return o.Reading
	}
	return &Reading{}
}

// trained returns the Reading that the files are held to, which is empty if there is none.
func (o Options) trained() Reading {
	if o.Reading == nil {
		return Reading{}
	}
	return *o.Reading
}

// labelsRows reports whether the file that is being read is to give a label for each of its time samples.
func (o Options) labelsRows() bool { return o.settled().LabelledRows && !o.listedLabel }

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
	if opts.LabelColumn == "" && opts.Labels == "" && opts.Reading == nil && labelsAreClasses(path) {
		opts.LabelColumn = classColumn
	}
	set := &Set{stated: opts.stated()}
	opts.set = set
	if err := set.read(withColourMap(ctx, opts.trained().ColourMap), path, opts); err != nil {
		return nil, errors.Join(inFile(path, err), set.Close())
	}
	return set, nil
}

// stated starts a Reading from what the user said, and from what a model knows of the files' columns.
func (o Options) stated() Reading {
	trained := o.trained()
	r := Reading{
		Kind: o.Kind, Var: o.Var, Layout: o.Layout, Transpose: o.Transpose, Label: o.LabelColumn, Paths: o.Paths,
		Epoch: o.Epoch, Events: maps.Clone(o.Events), Window: o.Window, Hop: o.Hop,
		Columns: slices.Clone(trained.Columns), ClockRate: trained.ClockRate, Takes: trained.Takes,
	}
	if o.Labels == "" {
		r.LabelsVar = o.LabelsVar
	}
	return r
}

// read lists the recordings at a path, settles how they are read, and cuts them into labelled samples.
func (s *Set) read(ctx context.Context, path string, opts Options) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case info.IsDir() && opts.Labels != "":
		err = errors.New("it is a folder, and a labels file goes with a stacked array")
	case info.IsDir():
		s.folder = path
		err = s.addFolder(ctx, path, opts)
	case opts.Paths != "":
		err = errors.New("it is a file, and --paths goes with the folder that holds the files")
	default:
		err = s.addFile(ctx, path, opts)
	}
	if err != nil {
		return err
	}
	if len(s.Samples) > MaxSamples {
		return fmt.Errorf("%d samples are past the limit of %d", len(s.Samples), MaxSamples)
	}
	if len(s.Samples) > 0 {
		if err := s.openListed(ctx, opts); err != nil {
			return err
		}
		s.markHeldOut(opts)
		if err := s.surveyFiles(ctx, opts); err != nil {
			return err
		}
		if err := s.makeSamples(ctx, opts); err != nil {
			return err
		}
	}
	if len(s.Samples) == 0 {
		return errors.New(strings.Join(append([]string{"it holds no samples"}, s.Notes...), "; "))
	}
	s.markHeldOut(opts) // the rows of a recording may have given sides too
	for i := range s.Samples {
		s.Samples[i].listed, s.Samples[i].marks = nil, nil
		s.Samples[i].hasSide = s.hasSides && s.Samples[i].Columns[splitColumn] != ""
	}
	if err := s.chooseLabels(opts); err != nil {
		return err
	}
	return s.checkClassFolders(opts)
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

// addFile adds a file that lists or holds samples, or else a single recording.
func (s *Set) addFile(ctx context.Context, path string, opts Options) (err error) {
	found := false
	s.lone.path = path
	switch {
	case isArchive(path):
		return s.addArchive(ctx, path, opts)
	case isText(path):
		return s.addText(ctx, path, opts)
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
	if hasEvents(path) { // the survey of the set's files comes before its channels are picked
		s.Form = oneRecording
		s.Samples = append(s.Samples, fileSample(path, opts))
		return f.Close()
	}
	s.open = append(s.open, f)
	s.lone.file = f
	if opts.Var == "" && opts.Labels == "" {
		if samples, err := dopNetSamples(path, f.root); samples != nil || err != nil {
			s.Samples, s.Form = samples, dopNetForm
			return err
		}
	}
	return s.addArray(ctx, path, f, opts)
}

// addText adds a manifest, a table of samples, or a text file that is one array.
func (s *Set) addText(ctx context.Context, path string, opts Options) error {
	if opts.Labels == "" {
		if found, err := s.addManifest(path, opts); found || err != nil {
			return err
		}
	}
	sheet, err := readSheet(path, opts)
	err = opts.noPointsIf(err)
	if errors.Is(err, table.ErrNoNumbers) && !opts.trained().Table {
		return fmt.Errorf("%w, and a manifest needs a column %q", err, pathColumn)
	}
	if err != nil {
		return err
	}
	if found, err := s.addPoints(path, sheet, opts); found || err != nil {
		return err
	}
	if found, err := s.addRows(path, sheet, opts); found || err != nil {
		return err
	}
	if opts.Labels != "" || opts.rank() == 1 && !opts.trained().isSeries() || opts.Several { // its rows may be samples
		s.settleStackColumns(sheet, opts)
		opts.set = &Set{stated: Reading{Columns: s.stated.Columns}} // no takes or labels part the rows of a stack
	} else if err := s.settleColumns([]*table.Sheet{sheet}, opts); err != nil {
		return err
	}
	s.lone.keepMarkers(sheet, opts)
	a, marks, err := opts.fromSheet(sheet)
	if err != nil {
		return err
	}
	f := &file{format: formats[extension(path)], marks: marks}
	f.root, _ = arrayNode(a, nil)
	return s.addArray(ctx, path, f, opts)
}
