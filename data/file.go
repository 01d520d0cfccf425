package data

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/mat"
	"github.com/subtend/subtend/internal/format/npy"
	"github.com/subtend/subtend/internal/format/picture"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/internal/format/wav"
	"github.com/subtend/subtend/nd"
)

// A format is a way to read a file.
type format struct {
	open func(context.Context, *io.SectionReader, *raw.Spool) (*tree.Node, error)
	// noVectors is set where a vector can only be saved as one row or one column.
	noVectors, text, picture bool
}

var (
	textFormat    = format{open: wholeFile(readNumbers), noVectors: true, text: true}
	pictureFormat = format{open: wholeFile(picture.Read), picture: true}

	formats = map[string]format{
		".npy": {open: func(_ context.Context, r *io.SectionReader, _ *raw.Spool) (*tree.Node, error) { return npy.Open(r) }},
		".npz": {open: npy.OpenArchive},
		".mat": {open: mat.Open, noVectors: true},
		".wav": {open: wholeFile(wav.Read), noVectors: true},
		".csv": textFormat, ".tsv": textFormat, ".txt": textFormat,
		".png": pictureFormat, ".jpg": pictureFormat, ".jpeg": pictureFormat,
	}
)

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }
func isText(path string) bool      { return formats[extension(path)].text }
func isPicture(path string) bool   { return formats[extension(path)].picture }
func isReadable(path string) bool  { return formats[extension(path)].open != nil }

// wholeFile adapts a reader of files that hold one array.
func wholeFile(read func(*io.SectionReader) (nd.Array, error)) func(context.Context, *io.SectionReader, *raw.Spool) (*tree.Node, error) {
	return func(_ context.Context, r *io.SectionReader, _ *raw.Spool) (*tree.Node, error) {
		a, err := read(r)
		return &tree.Node{Kind: tree.Numbers, Type: "numbers", Shape: a.Shape, Read: func() (nd.Array, error) { return a, nil }}, err
	}
}

func readNumbers(r *io.SectionReader) (nd.Array, error) {
	t, err := table.Read(r)
	if err != nil {
		return nd.Array{}, err
	}
	return t.Numbers()
}

// A file is an open file and the tree of what it holds.
type file struct {
	format
	root   *tree.Node
	handle *os.File
	spool  raw.Spool
}

func (f *file) Close() error { return errors.Join(f.spool.Close(), f.handle.Close()) }

func openFile(ctx context.Context, path string) (*file, error) {
	handle, r, err := raw.Open(path)
	if err != nil {
		return nil, err
	}
	f := &file{format: formats[extension(path)], handle: handle}
	if f.open == nil {
		err = fmt.Errorf("its kind is unknown; these are read: %s", strings.Join(slices.Sorted(maps.Keys(formats)), " "))
	} else {
		f.root, err = f.open(ctx, r, &f.spool)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func readTable(path string) (table.Table, error) {
	handle, r, err := raw.Open(path)
	if err != nil {
		return table.Table{}, err
	}
	defer handle.Close()
	return table.Read(r)
}

// shapeOf is the shape that an array of this format is meant to have.
func (f format) shapeOf(shape []int) []int {
	if f.noVectors && len(shape) == 2 && min(shape[0], shape[1]) == 1 {
		return []int{shape[0] * shape[1]}
	}
	return shape
}

// read returns the array of a node.
func (f format) read(n *tree.Node) (nd.Array, error) {
	if n = n.Unwrap(); n.Kind != tree.Numbers {
		return nd.Array{}, fmt.Errorf("it holds %s, and not one array of numbers", describe(n))
	}
	a, err := n.Read()
	a.Shape = f.shapeOf(a.Shape)
	return a, err
}

// ReadArray reads one recording: a file, or a folder of pictures as frames.
// variable picks an array in a file that holds several.
func ReadArray(ctx context.Context, path, variable string) (nd.Array, error) {
	a, err := readArray(ctx, path, variable)
	return a, inFile(path, err)
}

func readArray(ctx context.Context, path, variable string) (nd.Array, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return readFrames(ctx, path)
	}
	f, err := openFile(ctx, path)
	if err != nil {
		return nd.Array{}, err
	}
	defer f.Close()
	node, err := pick(f.root, variable, "--var", holdsSamples)
	if err != nil {
		return nd.Array{}, err
	}
	return f.read(node)
}

func fileSample(path string, opts Options) Sample {
	return Sample{Name: path, File: path, Columns: map[string]string{}, Load: func(ctx context.Context) (nd.Array, error) {
		return readArray(ctx, path, opts.Var)
	}}
}
