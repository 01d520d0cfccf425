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
	"sync/atomic"

	"github.com/subtend/subtend/internal/format/capture"
	"github.com/subtend/subtend/internal/format/hdf5"
	"github.com/subtend/subtend/internal/format/mat"
	"github.com/subtend/subtend/internal/format/npy"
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
	marks *timeline // for the format to fill in, if anyone asks
}

func (s source) mark(marks timeline) {
	if s.marks != nil {
		*s.marks = marks
	}
}

var formats = func() map[string]format {
	all := map[string]format{}
	for extensions, f := range map[string]format{
		".npy":           {open: openNpy},
		".npz":           {open: openNpz},
		".mat":           {open: openMAT, noVectors: true},
		".wav":           {open: wholeFile(wav.Read), noVectors: true, single: true},
		".csv .tsv .txt": {open: openText, noVectors: true, text: true},
		".sigmf-meta":    sigMFFormat,

		".edf .bdf .gdf .vhdr .set":                      {open: openRecording, events: true, single: true},
		".h5 .hdf5 .hdf .he5 .nc .nc4":                   {open: openHDF5},
		".png .jpg .jpeg .gif .bmp .tif .tiff .pgm":      {open: openPicture, picture: true, single: true},
		".mp4 .m4v .mov .avi .mkv .webm .mpg .mpeg .wmv": {open: openVideo, single: true},
	} {
		for _, e := range strings.Fields(extensions) {
			all[e] = f
		}
	}
	return all
}()

var (
	sigMFFormat   = format{open: openSigMFWhole, single: true}
	captureFormat = format{open: openCapture, single: true}
)

// formatOf goes by the extension. A file of no known kind is a capture if there is a layout for it.
func formatOf(path string, opts Options) (format, error) {
	switch f, known := formats[extension(path)]; {
	case known:
		return f, nil
	case isSigMF(path):
		return sigMFFormat, nil
	case slices.Contains([]string{".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}, extension(path)):
		return format{}, errors.New("it is a spreadsheet; save its sheet as CSV UTF-8, and give that file")
	case opts.layout() != "":
		return captureFormat, nil
	case refuseCompanion(path) != nil:
		return format{}, refuseCompanion(path)
	}
	const unknown = "its kind is unknown; a headerless capture needs --layout, and these are read too: %s"
	return format{}, fmt.Errorf(unknown, strings.Join(slices.Sorted(maps.Keys(formats)), " "))
}

func openNpy(_ context.Context, s source) (*tree.Node, error) { return npy.Open(s.SectionReader) }

func openNpz(ctx context.Context, s source) (*tree.Node, error) {
	return npy.OpenArchive(ctx, s.SectionReader, s.spool)
}

func openMAT(ctx context.Context, s source) (*tree.Node, error) {
	return mat.Open(ctx, s.SectionReader, s.spool)
}

func openHDF5(ctx context.Context, s source) (*tree.Node, error) {
	return hdf5.Open(ctx, s.SectionReader, false)
}

func openVideo(ctx context.Context, s source) (*tree.Node, error) {
	return arrayNode(video.Read(ctx, s.path))
}

func openSigMFWhole(_ context.Context, s source) (*tree.Node, error) {
	_, layout, _, err := openSigMF(s.path)
	if err != nil {
		return nil, err
	}
	s.mark(timeline{gaps: layout.Breaks()})
	return arrayNode(readSigMF(s.path))
}

func openCapture(_ context.Context, s source) (*tree.Node, error) {
	layout, err := capture.ParseLayout(s.opts.layout())
	if err != nil {
		return nil, err
	}
	return arrayNode(readCapture(s.path, layout, 0, 0))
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
	read := func() (nd.Array, error) { return a, nil }
	return &tree.Node{Kind: tree.Numbers, Type: "numbers", Shape: a.Shape, Read: read}, err
}

// A file is an open file and the tree of what it holds.
type file struct {
	format
	root   *tree.Node
	marks  timeline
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
		f.root, err = f.open(ctx, source{r, path, &f.spool, opts, &f.marks})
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
	if shape := f.shapeOf(a.Shape); len(shape) != len(a.Shape) && !HoldsPoints(a) {
		long := a.Axis(slices.Index(a.Shape, shape[0]))
		a.Shape, a.Axes = shape, []nd.Axis{{Role: long.Role}}
	}
	return a, err
}

// ReadArray reads one recording: a file, or a folder of pictures as frames.
// Of the options, it uses those about one file: Var, Layout, and Channels of an EEG recording.
func ReadArray(ctx context.Context, path string, opts Options) (nd.Array, error) {
	a, err := readArray(ctx, path, opts)
	if err == nil && HoldsPoints(a) {
		a, err = asPoints(a)
	}
	return a, inFile(path, err)
}

// ReadRecording is ReadArray, and then the options that arrange a recording: Transpose, Axes, Rate,
// Channels and Reading. Nothing is cut, and values need not be finite.
func ReadRecording(ctx context.Context, path string, opts Options) (nd.Array, error) {
	a, _, err := readWhole(ctx, path, opts)
	if err == nil && HoldsPoints(a) {
		a, err = asPoints(a)
	}
	return a, inFile(path, err)
}

// readWhole reads and arranges a recording. Points come as the rows of their file.
func readWhole(ctx context.Context, path string, opts Options) (nd.Array, timeline, error) {
	set := Set{Samples: []Sample{fileSample(path, opts)}}
	if err := opts.Check(); err != nil {
		return nd.Array{}, timeline{}, err
	}
	if opts.statesPoints() {
		set.describePoints(opts)
	} else if err := set.arrange(ctx, opts, false); err != nil {
		return nd.Array{}, timeline{}, err
	}
	a, err := set.Samples[0].Load(withColourMap(ctx, opts.trained().ColourMap))
	return a, set.Samples[0].marks(), err
}

func readArray(ctx context.Context, path string, opts Options) (nd.Array, error) {
	a, _, err := readMarked(withColourMap(ctx, opts.trained().ColourMap), path, opts)
	return a, err
}

// readMarked reads a recording, and what its file says of it.
func readMarked(ctx context.Context, path string, opts Options) (nd.Array, timeline, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		a, err := readFrames(ctx, path)
		return a, timeline{}, err
	}
	f, err := openFile(ctx, path, opts)
	if err != nil {
		return nd.Array{}, timeline{}, err
	}
	defer f.Close()
	node, err := pickRecording(f, opts)
	if err != nil {
		return nd.Array{}, timeline{}, err
	}
	return f.readMarked(node, opts)
}

// pickRecording is pick, except that the variable of labels cannot be the recording.
func pickRecording(f *file, opts Options) (*tree.Node, error) {
	if antennas := joinAntennas(f, opts); antennas != nil {
		return antennas, nil
	}
	labels := findVariable(f.root, opts.labelAsGiven())
	return pick(f.root, opts.variable(f.root), "--var", func(n *tree.Node) bool {
		return holdsSamples(n) && (n != labels || opts.LabelColumn == "" && !opts.labelsRows())
	})
}

func (f *file) readMarked(node *tree.Node, opts Options) (a nd.Array, marks timeline, err error) {
	a, err = f.read(node)
	marks = f.marks
	if err != nil || opts.set == nil {
		return a, marks, err
	}
	hasVariable := findVariable(f.root, opts.labelAsGiven()) != nil
	needsNoLabels := opts.LabelColumn == "" && !hasVariable && opts.Reading.fitsAsItIs(a) // as new data do not
	if opts.labelsRows() && !f.text && !needsNoLabels {
		a, marks.stretches, err = takeLabelTrack(a, f.root, opts)
		marks.length = a.Length()
	}
	if opts.Reading != nil && errors.Is(err, errNoLabelTrack) { // a model answers for it all the same
		a, err = f.read(node)
		marks = f.marks
	}
	// Padding stays where places in the recording count from its very start.
	if marks.stretches == nil && marks.gaps == nil && !opts.cutsEpochs() && !opts.listedSpan {
		a, marks = withoutPadding(a), timeline{}
	}
	return a, marks, err
}

// markedSample returns the sample of a whole recording.
func markedSample(path string, read func(context.Context) (nd.Array, timeline, error)) Sample {
	var latest atomic.Pointer[timeline]
	latest.Store(&timeline{})
	sample := Sample{Name: path, File: path, Columns: map[string]string{}, picked: hasEvents(path)}
	sample.marks = func() timeline { return *latest.Load() }
	sample.Load = func(ctx context.Context) (nd.Array, error) {
		a, marks, err := read(ctx)
		marks.rate = a.Rate
		latest.Store(&marks)
		return a, err
	}
	return sample
}

// fileSample returns the sample of a file that has not been opened.
func fileSample(path string, opts Options) Sample {
	sample := markedSample(path, func(ctx context.Context) (nd.Array, timeline, error) {
		a, marks, err := readMarked(ctx, path, opts)
		a.Rate = cmp.Or(opts.listedRate, a.Rate)
		if err == nil && opts.listedAxes != nil {
			a, err = withListedAxes(a, opts.listedAxes)
		}
		return a, marks, err
	})
	sample.listed = &opts
	return sample
}
