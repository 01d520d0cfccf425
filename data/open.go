package data

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/subtend/subtend/internal/format/raw"
)

// Options say how to read a set where its files do not.
type Options struct {
	Labels      string // a file with a label for each sample of a stacked array
	LabelsVar   string // the variable in that file, if it has several
	LabelColumn string // the column that holds labels; "" means "label"
	Var         string // the variable in a MAT or npz file, such as "data.trials"
	// Axes is how many axes a sample has, if that is known. An array with one
	// more is then a stack, and with 3 a folder of pictures is one sample.
	Axes int
	// Several says that one sample would be of no use, so a lone array is a stack.
	Several bool
}

// Open reads a manifest, a folder, a stacked array or a single recording.
// docs/data.md describes each form. The set must be closed.
func Open(ctx context.Context, path string, opts Options) (*Set, error) {
	set := &Set{}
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

// addFile adds a manifest, one of Dop-NET's files, a stack or a recording.
func (s *Set) addFile(ctx context.Context, path string, opts Options) error {
	if isText(path) && opts.Labels == "" {
		if found, err := s.addManifest(path, opts); found || err != nil {
			return err
		}
	}
	f, err := openFile(ctx, path)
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
