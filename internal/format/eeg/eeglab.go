package eeg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/subtend/subtend/internal/format/mat"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

// A set of EEGLAB is a MAT file with one struct, or with its fields as variables. The field data has
// the samples in microvolts, as channel x time x trial, or else the name of a file that has them.

// withEEGLAB opens a set's struct for as long as use runs.
func withEEGLAB(ctx context.Context, content *io.SectionReader, use func(set *tree.Node) error) error {
	var spool raw.Spool
	defer spool.Close()
	root, err := mat.Open(ctx, content, &spool)
	if err != nil {
		return err
	}
	set := cmp.Or(root.Field("EEG"), root.Field("ALLEEG"), root).Unwrap()
	if set.Kind == tree.List && len(set.Children) > 1 {
		return fmt.Errorf("it holds %d sets of EEGLAB; save each in a file of its own", len(set.Children))
	}
	for _, name := range []string{"data", "nbchan", "pnts", "srate"} {
		if set.Field(name) == nil {
			return fmt.Errorf("it has no field %s, so it is not a set of EEGLAB", name)
		}
	}
	return use(set)
}

func openEEGLAB(ctx context.Context, path string, content *io.SectionReader) (*File, error) {
	f := &File{samples: path}
	err := withEEGLAB(ctx, content, func(set *tree.Node) error {
		g, trials, err := gridOf(set)
		if err != nil {
			return err
		}
		values, err := f.findSamples(ctx, set.Field("data"), content, g)
		if err != nil {
			return err
		}
		channels, err := channelsOf(set, g)
		if err != nil {
			return err
		}
		if f.Recording, err = ofMatrix(channels, g.length, numberIn(set.Field("srate")), values); err != nil {
			return err
		}
		if err := f.addEvents(entriesOf(set.Field("event"))); err != nil {
			return err
		}
		// A set of one trial is told from a recording by its list of epochs.
		if trials == 1 && entriesOf(set.Field("epoch")) == nil {
			return nil
		}
		start := numberIn(set.Field("xmin"))
		if !(math.Abs(start) < 1e6) {
			return errors.New("its field xmin does not say when its trials start")
		}
		f.cutInto(Trials{g.length / trials, start})
		return nil
	})
	return f, err
}

// gridOf returns the layout that a set's samples have in a data file, and the number of its trials.
func gridOf(set *tree.Node) (g grid, trials int, err error) {
	const mostTrials = 1 << 20
	channels, points, count := numberIn(set.Field("nbchan")), numberIn(set.Field("pnts")), 1.0
	if set.Field("trials") != nil {
		count = numberIn(set.Field("trials"))
	}
	isCount := func(v, most float64) bool { return v >= 1 && v <= most && v == math.Trunc(v) }
	if !isCount(channels, mostChannels) || !isCount(count, mostTrials) || !isCount(points, math.MaxInt32/count) {
		return g, 0, fmt.Errorf("it claims %g channels and %g trials of %g time samples, which cannot be read",
			channels, count, points)
	}
	g = grid{number: raw.Type{Kind: 'f', Size: 4}, channels: int(channels), length: int(points * count)}
	return g, int(count), nil
}

// findSamples returns the matrix that a set's field data names or holds, if it has the size of a grid.
func (f *File) findSamples(ctx context.Context, data *tree.Node, content *io.SectionReader, g grid) (matrix, error) {
	if data.Kind == tree.Text {
		return f.findDataFile(textIn(data), g)
	}
	count := 1.0
	for _, size := range data.Shape {
		count *= float64(size)
	}
	isRow := g.channels == 1 && len(data.Shape) == 2 // which some writers save as a column
	if data.Kind != tree.Numbers || count != float64(g.channels)*float64(g.length) ||
		len(data.Shape) < 2 || data.Shape[0] != g.channels && !isRow {
		const format = "its data are %s of %s, and it describes %d channels of %d time samples; save it again"
		return nil, fmt.Errorf(format, data.Type, nd.ShapeText(data.Shape), g.channels, g.length)
	}
	if b := data.Block; b != nil && b.File == io.ReaderAt(content) && b.ColumnMajor && !b.IsComplex() {
		g.number, g.start = b.Re.Type, b.Re.Offset
		return g.read, nil
	}
	f.Packed = true
	return inMemory(g.length, sync.OnceValues(func() ([]float64, error) { return f.unpack(ctx, g) })), nil
}

func (f *File) findDataFile(name string, g grid) (_ matrix, err error) {
	if f.samples, err = findCompanion(f.samples, name, "data file"); err != nil {
		return nil, err
	}
	f.companion = true
	g.byChannel = strings.EqualFold(filepath.Ext(f.samples), ".dat") // as early versions wrote it
	return g.read, f.withSamples(func(content *io.SectionReader) error {
		if size := int64(g.channels) * int64(g.length) * int64(g.number.Size); size != content.Size() {
			return wrongSize(content.Size(), fmt.Sprint(size))
		}
		return nil
	})
}

// unpack reads all the samples that a set holds, with each channel's trials one after another.
func (f *File) unpack(ctx context.Context, g grid) (values []float64, err error) {
	read := func(set *tree.Node) error {
		data := set.Field("data")
		if data.Kind != tree.Numbers {
			return errors.New("it changed while it was being read")
		}
		a, err := data.Read()
		switch {
		case err != nil:
			return err
		case a.IsComplex() || len(a.Re) != g.channels*g.length || len(a.Shape) > 3:
			return fmt.Errorf("its data are %s, and real samples are needed", a)
		case len(a.Shape) == 3:
			a = a.MoveAxis(2, 1)
		}
		values = a.Re
		return nil
	}
	err = f.withSamples(func(content *io.SectionReader) error { return withEEGLAB(ctx, content, read) })
	return values, err
}

// channelsOf names the channels by their labels, or else as MNE does.
func channelsOf(set *tree.Node, g grid) ([]channel, error) {
	described := entriesOf(set.Field("chanlocs"))
	if described != nil && len(described) != g.channels {
		return nil, fmt.Errorf("it has %d channels, and its chanlocs describe %d", g.channels, len(described))
	}
	channels := make([]channel, g.channels)
	for i := range channels {
		channels[i] = channel{name: fmt.Sprintf("EEG %03d", i), unit: "µV", number: g.number, gain: 1}
		if described != nil {
			channels[i].name = cmp.Or(textIn(described[i].Field("labels")), channels[i].name)
		}
	}
	return channels, nil
}

// addEvents takes events whose latencies count time samples from 1. A boundary is where some were cut out.
func (f *File) addEvents(events []*tree.Node) error {
	var breaks []float64
	for i, e := range events {
		name, at := textIn(e.Field("type")), numberIn(e.Field("latency"))-1
		switch {
		case name == "":
		case !(math.Abs(at) < 1e15):
			return fmt.Errorf("its event %d has no latency; mend it, or remove it", i+1)
		case strings.EqualFold(name, "boundary"), name == "-99": // the latter where all types are numbers
			breaks = append(breaks, at)
		default:
			duration := lasting(numberIn(e.Field("duration")) / f.rate)
			f.listed = append(f.listed, Event{Seconds: at / f.rate, Name: name, Duration: duration})
		}
	}
	f.breakAt(breaks)
	return nil
}

// entriesOf returns the structs of an array of them, which may have one or none.
func entriesOf(n *tree.Node) []*tree.Node {
	switch {
	case n == nil:
		return nil
	case n.Kind == tree.Record && len(n.Children) > 0:
		return []*tree.Node{n}
	case n.Kind == tree.List:
		return n.Children
	}
	return nil
}

// numberIn returns the one number that a node holds, or else NaN.
func numberIn(n *tree.Node) float64 {
	if n == nil {
		return math.NaN()
	}
	n = n.Unwrap()
	if count, _ := nd.Count(n.Shape...); n.Kind != tree.Numbers || count != 1 {
		return math.NaN()
	}
	a, err := n.Read()
	if err != nil || len(a.Re) != 1 {
		return math.NaN()
	}
	return a.Re[0]
}

// textIn returns the text or the one number that a node holds, or else "".
func textIn(n *tree.Node) string {
	if n != nil && len(n.Unwrap().Strings) == 1 {
		return strings.Trim(n.Unwrap().Strings[0], " \x00")
	}
	if v := numberIn(n); !math.IsNaN(v) {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return ""
}
