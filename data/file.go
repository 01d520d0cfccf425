package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/capture"
	"github.com/subtend/subtend/internal/format/eeg"
	"github.com/subtend/subtend/internal/format/hdf5"
	"github.com/subtend/subtend/internal/format/mat"
	"github.com/subtend/subtend/internal/format/npy"
	"github.com/subtend/subtend/internal/format/picture"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/internal/format/video"
	"github.com/subtend/subtend/internal/format/wav"
	"github.com/subtend/subtend/nd"
)

// A format is a way to read a file.
type format struct {
	open func(context.Context, source) (*tree.Node, error)
	// noVectors is set where a vector can only be saved as one row or one column.
	noVectors, text, picture, events bool
	// single is set where a file is always one recording, and never a stack.
	single bool
}

// A source is what a format is opened from.
type source struct {
	*io.SectionReader
	path  string
	spool *raw.Spool
	opts  Options
}

var formats = func() map[string]format {
	all := map[string]format{}
	for extensions, f := range map[string]format{
		".npy": {open: func(_ context.Context, s source) (*tree.Node, error) { return npy.Open(s.SectionReader) }},
		".npz": {open: func(ctx context.Context, s source) (*tree.Node, error) {
			return npy.OpenArchive(ctx, s.SectionReader, s.spool)
		}},
		".mat": {open: func(ctx context.Context, s source) (*tree.Node, error) {
			return mat.Open(ctx, s.SectionReader, s.spool)
		}, noVectors: true},
		".h5 .hdf5 .hdf .he5": {open: func(ctx context.Context, s source) (*tree.Node, error) { return hdf5.Open(ctx, s.SectionReader, false) }},
		".wav":                {open: wholeFile(wav.Read), noVectors: true, single: true},
		".csv .tsv .txt":      {open: wholeFile(readNumbers), noVectors: true, text: true},
		".png .jpg .jpeg .gif .bmp .tif .tiff .pgm": {open: wholeFile(picture.Read), picture: true, single: true},
		".edf .bdf .gdf": {open: openRecording, events: true, single: true},
		".mp4 .m4v .mov .avi .mkv .webm .mpg .mpeg .wmv": {open: func(ctx context.Context, s source) (*tree.Node, error) { return arrayNode(video.Read(ctx, s.path)) }, single: true},
		".sigmf-meta": sigMFFormat,
	} {
		for _, e := range strings.Fields(extensions) {
			all[e] = f
		}
	}
	return all
}()

var (
	sigMFFormat   = format{open: func(_ context.Context, s source) (*tree.Node, error) { return arrayNode(readSigMF(s.path)) }, single: true}
	captureFormat = format{open: openCapture, single: true}
)

// formatOf goes by the extension. A file of no known kind is a capture if there is a layout for it.
func formatOf(path string, opts Options) (format, error) {
	switch f, known := formats[extension(path)]; {
	case known:
		return f, nil
	case isSigMF(path):
		return sigMFFormat, nil
	case opts.layout() != "":
		return captureFormat, nil
	}
	return format{}, fmt.Errorf("its kind is unknown; a headerless capture needs --layout, and these are read too: %s", strings.Join(slices.Sorted(maps.Keys(formats)), " "))
}

func openCapture(_ context.Context, s source) (*tree.Node, error) {
	layout, err := capture.ParseLayout(s.opts.layout())
	if err != nil {
		return nil, err
	}
	return arrayNode(readCapture(s.path, layout, 0, 0))
}

func openRecording(_ context.Context, s source) (*tree.Node, error) {
	r, err := eeg.Open(s.SectionReader)
	if err != nil {
		return nil, err
	}
	picked, err := r.Select(s.opts.channelsToRead())
	return &tree.Node{Kind: tree.Numbers, Type: "numbers", Shape: []int{len(picked), r.Length(picked)}, Read: func() (nd.Array, error) {
		return r.Read(s, picked, 0, r.Length(picked))
	}}, err
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }
func isText(path string) bool      { return formats[extension(path)].text }
func isPicture(path string) bool   { return formats[extension(path)].picture }
func isReadable(path string) bool  { return formats[extension(path)].open != nil }

// wholeFile adapts a reader of files that hold one array.
func wholeFile(read func(*io.SectionReader) (nd.Array, error)) func(context.Context, source) (*tree.Node, error) {
	return func(_ context.Context, s source) (*tree.Node, error) { return arrayNode(read(s.SectionReader)) }
}

func arrayNode(a nd.Array, err error) (*tree.Node, error) {
	return &tree.Node{Kind: tree.Numbers, Type: "numbers", Shape: a.Shape, Read: func() (nd.Array, error) { return a, nil }}, err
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

func openFile(ctx context.Context, path string, opts Options) (*file, error) {
	handle, r, err := raw.Open(path)
	if err != nil {
		return nil, err
	}
	f := &file{handle: handle}
	if f.format, err = formatOf(path, opts); err == nil {
		f.root, err = f.open(ctx, source{r, path, &f.spool, opts})
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func readText(path string) (string, error) {
	handle, r, err := raw.Open(path)
	if err != nil {
		return "", err
	}
	defer handle.Close()
	return table.Text(r)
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
	if shape := f.shapeOf(a.Shape); len(shape) != len(a.Shape) {
		long := a.Axis(slices.Index(a.Shape, shape[0]))
		a.Shape, a.Axes = shape, []nd.Axis{{Role: long.Role}}
	}
	return a, err
}

// ReadArray reads one recording: a file, or a folder of pictures as frames.
// Of the options, it uses those about one file: Var, Layout, and Channels of an EEG recording.
func ReadArray(ctx context.Context, path string, opts Options) (nd.Array, error) {
	a, err := readArray(ctx, path, opts)
	return a, inFile(path, err)
}

// ReadRecording is ReadArray, and then the options that arrange a recording: Transpose, Axes, Rate,
// Channels and Reading. Nothing is cut, and values need not be finite.
func ReadRecording(ctx context.Context, path string, opts Options) (nd.Array, error) {
	set := Set{Samples: []Sample{fileSample(path, opts)}}
	if err := cmp.Or(opts.Check(), set.arrange(ctx, opts)); err != nil {
		return nd.Array{}, err
	}
	a, err := set.Samples[0].Load(ctx)
	return a, inFile(path, err)
}

func readArray(ctx context.Context, path string, opts Options) (nd.Array, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return readFrames(ctx, path)
	}
	f, err := openFile(ctx, path, opts)
	if err != nil {
		return nd.Array{}, err
	}
	defer f.Close()
	node, err := pick(f.root, opts.variable(f.root), "--var", holdsSamples)
	if err != nil {
		return nd.Array{}, err
	}
	return f.read(node)
}

func fileSample(path string, opts Options) Sample {
	return Sample{Name: path, File: path, Columns: map[string]string{}, Load: func(ctx context.Context) (nd.Array, error) {
		return readArray(ctx, path, opts)
	}}
}
