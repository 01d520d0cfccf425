package data

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/internal/format/mat"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// gunzipped returns a fixture that is kept compressed.
func gunzipped(name string) []byte {
	return Must(io.ReadAll(Must(gzip.NewReader(Must(saved.Open("testdata/" + name + ".gz"))))))
}

// hdf5Reader saves an HDF5 file, and returns a reader of its variables.
func hdf5Reader(t *testing.T, content []byte) func(variable string) (nd.Array, error) {
	path := filepath.Join(t.TempDir(), "a.h5")
	check(os.WriteFile(path, content, 0o666))
	return func(variable string) (nd.Array, error) { return ReadArray(t.Context(), path, Options{Var: variable}) }
}

func checkArray(t *testing.T, what string, a nd.Array, want string) {
	t.Helper()
	if got := fmt.Sprint(a.Shape, a.Re); got != want {
		t.Errorf("%s is %s, want %s", what, got, want)
	}
}

func TestHDF5(t *testing.T) {
	inFolder(t, fixtures(t))
	read := hdf5Reader(t, Must(os.ReadFile("a.h5")))
	Close(t, "chunks", Must(read("/set/x")).Re, counting(105).Re, 0)
	Close(t, "LZF", Must(read("lzf")).Re, counting(6).Re, 0)
	Close(t, "complex", Must(read("z")).Im, []float64{0, 2, 4, 6, 8, 10}, 0)
	inCell := Must(ReadArray(t.Context(), "v73.mat", Options{}))
	Close(t, "complex in a cell", inCell.Im, []float64{0, -1, -2, -3, -4, -5}, 0)
	for variable, want := range map[string]string{"table": "each of its columns", "elsewhere": "external link"} {
		_, err := read(variable)
		Refuses(t, err, want)
	}
}

func TestHDF5ChunkIndexes(t *testing.T) {
	for _, name := range []string{"chunks-v110.h5", "chunks-latest.h5"} {
		read := hdf5Reader(t, gunzipped(name))
		for _, index := range []string{
			"single", "implicit", "fixed", "extensible", "btree",
			"single-lzf", "fixed-lzf", "extensible-lzf", "btree-lzf",
		} {
			Close(t, name+" "+index, Must(read(index)).Re, counting(105).Re, 0)
		}
	}
}

func TestHDF5LargeIndexesAndGroups(t *testing.T) {
	read := hdf5Reader(t, gunzipped("large.h5"))
	const side, fill = 400, 7
	want := slices.Repeat([]float64{fill}, side*side)
	copy(want, slices.Repeat([]float64{1}, 100))
	want[200*side+3], want[side*side-1] = 2, 3
	for _, index := range []string{"fixed", "extensible", "btree"} {
		Close(t, index, Must(read(index)).Re, want, 0)
	}
	repeats := counting(4000).Re
	for i := range repeats {
		repeats[i] = float64(i % 300)
	}
	Close(t, "long LZF runs", Must(read("repeats")).Re, repeats, 0)
	for i := 0; i < 700; i += 100 {
		member := Must(read(fmt.Sprintf("many/%0900d", i)))
		checkArray(t, "a member of a large group", member, fmt.Sprintf("[2] [%d %d]", i, i))
	}
	_, err := read("")
	Refuses(t, err, "it holds 704 arrays")
}

func TestHDF5TypesAndOddNeighbours(t *testing.T) {
	read := hdf5Reader(t, gunzipped("types.h5"))
	for _, name := range []string{"named", "rows", "complex", "soft", "references{1}"} {
		checkArray(t, name, Must(read(name)), "[2 3] [0 1 2 3 4 5]")
	}
	Close(t, "complex", Must(read("complex")).Im, []float64{0, 2, 4, 6, 8, 10}, 0)
	checkArray(t, "packed", Must(read("packed")), "[2 2] [NaN 11 NaN 137]")
	for name, want := range map[string]string{
		"long":          "an axis of 2147483648 values) cannot be read; save it in smaller parts",
		"ragged":        "pad its rows with NaN",
		"unwritten":     "never written",
		"scaleoffset":   "compressed by scale-offset) cannot be read; save it with gzip",
		"quad":          "save it as float64",
		"scales":        "scale_factor is not one number",
		"loop":          "link to what holds it",
		"references{3}": "null reference",
	} {
		_, err := read(name)
		Refuses(t, err, want)
	}
}

func TestHDF5DamageStaysInItsVariable(t *testing.T) {
	content := bytes.ReplaceAll(gunzipped("chunks-latest.h5"), []byte("EAIB"), []byte("????"))
	read := hdf5Reader(t, content)
	Close(t, "its neighbour", Must(read("fixed")).Re, counting(105).Re, 0)
	_, err := read("extensible")
	Refuses(t, err, "extensible (HDF5 object that is damaged")

	content = gunzipped("chunks-latest.h5")
	shuffled := []byte{10, 11, 12, 13, 14, 15} // the low bytes of the single chunk
	read = hdf5Reader(t, bytes.ReplaceAll(content, shuffled, []byte{10, 11, 13, 12, 14, 15}))
	_, err = read("single-lzf")
	Refuses(t, err, "fails its checksum")
}

func TestNetCDF(t *testing.T) {
	content := gunzipped("a.nc")
	read := hdf5Reader(t, content)
	checkArray(t, "the one variable that is no axis", Must(read("")), "[2 3] [0 1 2 3 NaN 5]")
	checkArray(t, "time", Must(read("time")), "[3] [0 0.1 0.2]")

	inFolder(t, files{"a.h5": content})
	set := Must(Open(t.Context(), "a.h5", Options{Labels: "a.h5"}))
	defer set.Close()
	if got := set.Samples[0].Label + " " + set.Samples[1].Label; got != "up down" {
		t.Errorf("the labels are %s", got)
	}
	_, err := hdf5Reader(t, append([]byte("CDF\x01"), make([]byte, 99)...))("")
	Refuses(t, err, "nccopy -k nc4")
}

// FuzzContainers starts from the newer structures of HDF5, and from arrays of structs.
func FuzzContainers(f *testing.F) {
	for _, name := range []string{
		"chunks-v110.h5", "chunks-latest.h5", "types.h5", "a.nc", "structs.mat", "structs73.mat",
	} {
		f.Add(gunzipped(name))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		var spool raw.Spool
		defer spool.Close()
		file := io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
		root, err := mat.Open(t.Context(), file, &spool)
		if err != nil {
			return
		}
		_, _ = pick(root, "", samplesFlag, holdsSamples)
		_, _ = pick(root, "", "--labels-var", func(n *tree.Node) bool { return len(n.Children) == 3 })
		for _, v := range listVariables(root, "", nil) {
			n := findVariable(root, v.Path)
			if n == nil || n.Kind != tree.Numbers || !raw.Fits(n.Shape, 1, 1<<20) {
				continue
			}
			count, _ := nd.Count(n.Shape...)
			if a, err := n.Read(); err == nil && len(a.Re) != count {
				t.Errorf("%d values for the shape %v", len(a.Re), n.Shape)
			}
		}
	})
}

// labelsAndEnds gives each sample's label and last value.
func labelsAndEnds(t *testing.T, path string, opts Options) (string, error) {
	set, err := Open(t.Context(), path, opts)
	if err != nil {
		return "", err
	}
	defer set.Close()
	var parts []string
	for _, s := range set.Samples {
		a := Must(s.Read(t.Context()))
		parts = append(parts, fmt.Sprint(s.Label, "=", a.Re[len(a.Re)-1]))
	}
	return strings.Join(parts, " "), nil
}
