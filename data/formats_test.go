package data

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/format/capture"
	"github.com/subtend/subtend/internal/format/tree"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// expected is what scipy, h5py and numpy read, as EXPECTED.json records it.
type expected = map[string]any

func forEachPublicFile(t *testing.T, format string, check func(t *testing.T, path string, want expected)) {
	dir := PublicData(t, "formats", format)
	var files map[string]expected
	ReadJSON(t, filepath.Join(dir, "EXPECTED.json"), &files)
	for name, want := range files {
		t.Run(name, func(t *testing.T) { check(t, filepath.Join(dir, name), want) })
	}
}

func checkValues(t *testing.T, a nd.Array, want expected) {
	t.Helper()
	if shape := fmt.Sprint(want["shape"]); fmt.Sprint(a.Shape) != shape && len(a.Re) > 0 {
		t.Errorf("the shape is %v, want %s", a.Shape, shape)
	}
	for key, part := range map[string][]float64{"first": a.Re, "first_imag": a.Im} {
		first, _ := want[key].([]any)
		for i, text := range first {
			if v := Must(strconv.ParseFloat(strings.NewReplacer("true", "1", "false", "0").Replace(fmt.Sprint(text)), 64)); part[i] != v && !(math.IsNaN(v) && math.IsNaN(part[i])) {
				t.Fatalf("%s[%d] is %v, want %v", key, i, part[i], v)
			}
		}
	}
}

func checkNode(t *testing.T, n *tree.Node, want expected) {
	t.Helper()
	if n == nil {
		t.Fatalf("%v is missing", want)
	}
	if group, ok := want["group"].(expected); ok {
		want = group
	}
	entries, _ := want["cell"].([]any)
	if structs, ok := want["struct"].([]any); ok {
		if entries = structs; n.Kind == tree.Record {
			n = &tree.Node{Children: []*tree.Node{n}, Shape: []int{1, 1}}
		}
	}
	switch {
	case n.Type == "struct" && len(n.Children) == 0: // a struct with no fields
	case entries != nil:
		for i, entry := range entries { // listed by rows, and held by columns
			cols := len(n.Children) / n.Shape[0]
			checkNode(t, n.Children[i%cols*n.Shape[0]+i/cols], entry.(expected))
		}
	case want["text"] != nil:
		if got := fmt.Sprint(n.Strings); got != fmt.Sprint(want["text"]) && !strings.Contains(fmt.Sprint(want), "\ufffd") { // scipy garbles one
			t.Errorf("the text is %s, want %v", got, want["text"])
		}
	case want["class"] == "char" && n.Kind == tree.Text: // h5py gives the code units
	case want["jc"] != nil: // and the parts of a sparse matrix
	case n.Kind != tree.Numbers && want["first"] != nil: // and the handle of an object
		if n.Type != fmt.Sprint("MATLAB ", want["class"]) {
			t.Errorf("%s is a %s, want %v", n.Name, n.Type, want)
		}
	case want["first"] != nil:
		checkValues(t, Must(n.Read()), want)
	case want["shape"] == nil:
		for name, field := range want {
			if field, ok := field.(expected); ok {
				checkNode(t, fieldOf(n, name), field)
			}
		}
	}
}

// fieldOf gathers a struct array's field into a cell, as h5py shows it.
func fieldOf(n *tree.Node, name string) *tree.Node {
	if n.Kind != tree.List {
		return n.Field(name)
	}
	cell := &tree.Node{Kind: tree.List, Shape: n.Shape}
	for _, record := range n.Children {
		cell.Children = append(cell.Children, record.Field(name))
	}
	return cell
}

func TestPublicNpyAndMATFiles(t *testing.T) {
	for _, format := range []string{"npy", "mat"} {
		forEachPublicFile(t, format, func(t *testing.T, path string, want expected) {
			f, err := openFile(t.Context(), path, Options{})
			defer Must(f, err).Close()
			checkNode(t, f.root, want)
		})
	}
}

func TestPublicWAVFiles(t *testing.T) {
	forEachPublicFile(t, "wav", func(t *testing.T, path string, want expected) {
		a, err := ReadArray(t.Context(), path, Options{})
		if want["reference_reader_error"] != nil {
			Refuses(t, err, "save it as PCM")
			return
		}
		a = Must(dsp.Transpose(Must(a, err)))
		// scipy keeps the integers, where we scale them to 1.
		full := map[any]float64{"uint8": 0x1p7, "int16": 0x1p15, "int32": 0x1p31, "int64": 0x1p63, "float32": 1, "float64": 1}[want["dtype"]]
		for i := range a.Re {
			if a.Re[i] *= full; want["dtype"] == "uint8" {
				a.Re[i] += 128
			}
		}
		checkValues(t, a, want)
		Within(t, "rate", a.Rate, want["rate"].(float64), 0)
	})
}

func TestPublicEEGFiles(t *testing.T) {
	forEachPublicFile(t, "edf", func(t *testing.T, path string, want expected) {
		a := Must(ReadArray(t.Context(), path, Options{}))
		Within(t, "rate", a.Rate, want["mne_sfreq"].(float64), 1e-9)
		Within(t, "length", float64(a.Shape[1]), want["mne_shape"].([]any)[1].(float64), 0)
		for i, v := range want["mne_first4_SI"].([]any)[0].([]any) {
			Within(t, "value", a.Re[i], v.(float64), 1e-6*math.Abs(v.(float64)))
		}
	})
}

func TestOriginalsOfThePublicSets(t *testing.T) {
	gdf := PublicData(t, "ssvep", "gdf", "record-[2012.07.11-15.25.23].gdf")
	a := Must(ReadArray(t.Context(), gdf, Options{}))
	if a.Shape[1] != 59040 || a.Rate != 256 || a.Axes[0].Names[3] != "PO3" || math.Abs(a.Re[1]/5.8171988e-9-1) > 1e-6 {
		t.Errorf("read %v at %g Hz, named %v, with %g second", a.Shape, a.Rate, a.Axes[0].Names, a.Re[1])
	}
	events := 0
	for _, n := range Must(Events(gdf)) {
		events += n
	}
	Within(t, "events", float64(events), 98, 0)
	for _, path := range append(Must(filepath.Glob(filepath.Join(PublicData(t, "avletters", "Lips"), "*.mat"))), PublicData(t, "eth80", "demo-ETH.mat")) {
		if len(Must(Variables(t.Context(), path))) == 0 {
			t.Errorf("%s has no variables", path)
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for name, whole := range fixtures(t) {
		partMayBeWhole := []string{"text.pgm", "a.tif", "a.gdf", "a.ts", "a.arff", "a.sigmf-meta"}
		if isText(name) || slices.Contains(partMayBeWhole, name) {
			continue
		}
		path := filepath.Join(t.TempDir(), name)
		for size := 0; size < len(whole); size += 1 + size/50 {
			if err := os.WriteFile(path, whole[:size], 0o666); err != nil {
				t.Fatal(err)
			}
			_, err := ReadArray(t.Context(), path, Options{})
			Refuses(t, err, name)
		}
	}
}

func FuzzNpy(f *testing.F)     { fuzzReaders(f, ".npy", ".npz") }
func FuzzMAT(f *testing.F)     { fuzzReaders(f, ".mat") }
func FuzzHDF5(f *testing.F)    { fuzzReaders(f, ".h5") }
func FuzzSignals(f *testing.F) { fuzzReaders(f, ".wav", ".edf", ".gdf") }
func FuzzPicture(f *testing.F) { fuzzReaders(f, ".pgm", ".tif", ".gif") }

// FuzzText covers the text formats, which are opened as sets.
func FuzzText(f *testing.F) {
	names := []string{"a.csv", "rows.csv", "a.ts", "a.arff", "a.sigmf-meta"}
	for i, name := range names {
		f.Add(uint8(i), fixtures(f)[name], "int16,iq,channels=2")
	}
	dir := f.TempDir()
	check(os.WriteFile(filepath.Join(dir, "a.sigmf-data"), make([]byte, 64), 0o666))
	f.Fuzz(func(t *testing.T, which uint8, content []byte, layout string) {
		path := filepath.Join(dir, names[int(which)%len(names)])
		check(os.WriteFile(path, content, 0o666))
		_, _ = capture.ParseLayout(layout)
		set, err := Open(t.Context(), path, Options{})
		if err != nil || set.Form == "manifest" {
			return
		}
		defer set.Close()
		for _, s := range set.Samples {
			if a, err := s.Read(t.Context()); err == nil && a.CheckShape() != nil {
				t.Errorf("%d values for the shape %v", len(a.Re), a.Shape)
			}
		}
	})
}

// fuzzReaders holds readers to returning an error or a well-formed array.
func fuzzReaders(f *testing.F, extensions ...string) {
	for name, content := range fixtures(f) {
		if i := slices.Index(extensions, filepath.Ext(name)); i >= 0 {
			f.Add(uint8(i), content)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		ext := extensions[int(which)%len(extensions)]
		opened := &file{format: formats[ext]}
		defer opened.spool.Close()
		reader := io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
		root, err := opened.open(t.Context(), source{SectionReader: reader, spool: &opened.spool})
		if err != nil {
			return
		}
		_, _ = dopNetSamples("", root)
		(&tree.Node{Children: []*tree.Node{root}}).Walk("", func(_ string, n *tree.Node) bool {
			if count, _ := nd.Count(n.Shape...); n.Kind == tree.Numbers && count < 1<<20 {
				if a, err := n.Read(); err == nil && (len(a.Re) != count || !slices.Equal(a.Shape, n.Shape)) {
					t.Errorf("%d values for the shape %v", len(a.Re), n.Shape)
				}
			}
			_, _ = nodeLabels(n)
			return true
		})
	})
}
