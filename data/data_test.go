package data

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestEachFormat(t *testing.T) {
	all := fixtures(t)
	all["half.npy"] = npyWithHeader("{'descr': '<f2', 'fortran_order': True, 'shape': (2, 2), }", []uint16{0x3c00, 0xc000, 0x0001, 0x3800})
	inFolder(t, all)
	grey := nd.Real(slices.Repeat([]float64{0.2}, 6), 2, 3)
	for name, want := range map[string]nd.Array{
		"a.npy": counting(2, 3), "a.npz": counting(2, 3), "level4.mat": counting(2, 3), "nested.mat": counting(2, 3),
		"a.png": grey, "a.jpg": grey,
		"half.npy":  nd.Real([]float64{1, 0x1p-24, -2, 0.5}, 2, 2),
		"plain.mat": nd.Real([]float64{0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}, 2, 3, 2),
		"a.wav":     nd.Real([]float64{-0x1p-15, 0x3p-15, 0x2p-15, -1}, 2, 2),
		"a.csv":     nd.Real([]float64{1.5, 2, 3, 4}, 2, 2),
	} {
		got := Must(ReadArray(t.Context(), name, Options{}))
		if !slices.Equal(got.Shape, want.Shape) || !slices.Equal(got.Re, want.Re) {
			t.Errorf("%s: got %v %v, want %v", name, got, got.Re, want.Re)
		}
	}
	Close(t, "imaginary parts in a cell", Must(ReadArray(t.Context(), "nested.mat", Options{Var: "s.cells{1}{1}"})).Im, counting(6).Re, 0)
	Close(t, "imaginary parts in text", Must(ReadArray(t.Context(), "a.csv", Options{})).Im, []float64{0, 0, 0, 1}, 0)
}

func TestNumbersAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"1.5,-2\n3000,4\n", "\ufeff1.5,-2\r\n3000,4", "1.5, -2\r3e3, 4\r", "1,5;-2\n3000;4\n", "1,5\t\u22122\n3.000,0\t4\n",
		"1.5  -2\n 3000 4\n", "\"1.5\",\"-2\"\n\"3,000\",\"4\"\n", "1.5,-2,,\n,,,\n\n3000,4,,\n", "My run\n\nleft,right\n1.5,-2\n3000,4\n",
		"Time (s),I,Q\n0,1.5,-2\n0.1,3000,4\n", ",0,1\n0,1.5,-2\n1,3000,4\n", "0,1\n1.5,-2.0\n3000.0,4.0\n", "# by numpy\n1.5,-2\n3000,4\n",
		"time,I,Q\ns,V,V\n0,1.5,-2\n0.1,3000,4\n", "I,Q,time\n1.5,-2,0\n3000,4,0.1\n", ",time,I,Q\n0,0,1.5,-2\n1,0.1,3000,4\n",
		"I,Q,remarks\n1.5,-2,\"good, mostly\"\n3000,4,\n", "I,Q,remarks\n1.5,-2,\n3000,4,late\n", "Subject,Ann\nI,Q\n1.5,-2\n3000,4\n",
		"sep=;\n1,5;-2\n3 000;4\n", Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("1.5\t-2\r\n3000\t4\r\n")),
	} {
		inFolder(t, files{"A.CSV": []byte(text)})
		if got, err := ReadArray(t.Context(), "A.CSV", Options{}); err != nil || !slices.Equal(got.Re, []float64{1.5, -2, 3000, 4}) {
			t.Errorf("%q: got %v, %v", text, got.Re, err)
		}
	}
}

// listOf opens a set and describes each sample as name=label/subject:shape.
func listOf(t *testing.T, path string, opts Options) (string, error) {
	set, err := Open(t.Context(), path, opts)
	if err != nil {
		return "", err
	}
	defer set.Close()
	var parts []string
	for _, s := range set.Samples {
		a, err := s.Read(t.Context())
		if err != nil {
			return "", fmt.Errorf("%s: %w", s.Name, err)
		}
		parts = append(parts, fmt.Sprintf("%s=%s/%s:%v%g", s.Name, s.Label, s.Columns[Subject], a.Shape, a.Re[len(a.Re)-1]))
	}
	return strings.Join(parts, " "), nil
}

func TestManifestsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"path,label,subject\nd/é 1.NPY,café,0005\n", "\ufeffPath ; LABEL; Subject\r\nd\\é 1.NPY; café ;0005\r\n;;\r\n",
		"My study\n\nsubject\tpath\tlabel\t\n0005\t./d/é 1.NPY\tcafe\u0301\t\n", ",path,label,subject,note\n0,\"d/é 1.NPY\",café,0005,\"a, b; c\"\n",
	} {
		inFolder(t, files{"Manifest.csv": []byte(text), "d/é 1.NPY": npyFile(counting(2))})
		if got, err := listOf(t, ".", Options{}); got != "d/é 1.NPY=café/0005:[2]1" {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
}

func TestFormsOfData(t *testing.T) {
	inFolder(t, files{
		"classes/a/x10.npy": npyFile(counting(3)), "classes/a/x2.npy": npyFile(counting(2)), "classes/a/.DS_Store": {0}, "classes/a/Thumbs.db": {0},
		"classes/b/clip/frame10.png": pngFile(greyPicture(255)), "classes/b/clip/frame2.png": pngFile(greyPicture(0)),
		"x.npy": npyFile(counting(2, 3, 4)), "y.csv": []byte("Label,subject\nup,p\ndown,q\n"), "bare.txt": []byte("up\ndown\n"), "titled.txt": []byte("y\nup\ndown\n"),
		"y.npy":     npyWithHeader("{'descr': '<U2', 'fortran_order': False, 'shape': (2,), }", []rune{'u', 'p', 'é', 0}),
		"both.npz":  npzFile(files{"X": npyFile(counting(2, 3)), "y": npyFile(counting(2))}),
		"last.mat":  plainMAT([3]int32{3, 4, 2}),
		"first.mat": plainMAT([3]int32{2, 4, 2}),
		"cells.mat": matFile(t, matCell("c", matMatrix("", counting(2, 2)), matMatrix("", counting(2, 5)))),
	})
	for _, c := range []struct {
		path string
		opts Options
		want string
	}{
		{"classes", Options{}, "classes/a/x2.npy=a/:[2]1 classes/a/x10.npy=a/:[3]2 classes/b/clip=b/:[2 2 3]1"},
		{"classes/b/clip", Options{Rank: 3}, "classes/b/clip=/:[2 2 3]1"},
		{"x.npy", Options{}, "x.npy=/:[2 3 4]23"},
		{"x.npy", Options{Rank: 2}, "x.npy[0]=/:[3 4]11 x.npy[1]=/:[3 4]23"},
		{"x.npy", Options{Labels: "y.csv"}, "x.npy[0]=up/p:[3 4]11 x.npy[1]=down/q:[3 4]23"},
		{"x.npy", Options{Labels: "y.csv", LabelColumn: "Subject"}, "x.npy[0]=p/p:[3 4]11 x.npy[1]=q/q:[3 4]23"},
		{"x.npy", Options{Labels: "titled.txt"}, "x.npy[0]=up/:[3 4]11 x.npy[1]=down/:[3 4]23"},
		{"x.npy", Options{Labels: "y.npy"}, "x.npy[0]=up/:[3 4]11 x.npy[1]=é/:[3 4]23"},
		{"both.npz", Options{Labels: "both.npz"}, "both.npz[0]=0/:[3]2 both.npz[1]=1/:[3]5"},
		{"last.mat", Options{Labels: "bare.txt"}, "last.mat[0]=up/:[3 4]11 last.mat[1]=down/:[3 4]23"},
		{"first.mat", Options{Labels: "bare.txt", Stack: First}, "first.mat[0]=up/:[4 2]14 first.mat[1]=down/:[4 2]15"},
		{"cells.mat", Options{Labels: "bare.txt"}, "cells.mat[0]=up/:[2 2]3 cells.mat[1]=down/:[2 5]9"},
	} {
		if got, err := listOf(t, c.path, c.opts); got != c.want {
			t.Errorf("%s %+v:\n got %s, %v\nwant %s", c.path, c.opts, got, err, c.want)
		}
	}
	_, err := listOf(t, "both.npz", Options{})
	Refuses(t, err, "both.npz: it holds 2 arrays; pick one with --var: X, y")
	_, err = listOf(t, "first.mat", Options{Labels: "bare.txt"})
	Refuses(t, err, "say which with --stack first or --stack last")
	_, err = listOf(t, "x.npy", Options{Labels: "y.csv", LabelColumn: "gesture"})
	Refuses(t, err, `y.csv: it has no column "gesture"`)
}

func TestBadFilesAreNamedWithTheCause(t *testing.T) {
	header := func(text string) []byte { return npyWithHeader(text, make([]byte, 64)) }
	for _, c := range []struct {
		name    string
		content []byte
		want    string
	}{
		{"a.npy", nil, "it is empty"},
		{"a.xyz", []byte("x"), "its kind is unknown"},
		{"a.npy", []byte("a text file, misnamed"), "not an npy file"},
		{"a.npy", npyFile(nd.Real([]float64{0, 1, 2, math.NaN()}, 2, 2)), "NaN at row 2, column 2"},
		{"a.npy", header("{'descr': '<f8', 'fortran_order': False, 'shape': (-1, 2), }"), "impossible shape"},
		{"a.npy", header("{'descr': '<f8', 'fortran_order': False, 'shape': (99999, 99999999), }"), "cut short"},
		{"a.npy", header("{'descr': '|O', 'fortran_order': False, 'shape': (2,), }"), "pickled"},
		{"a.csv", []byte("1,2\n3\n"), "line 2 has 1 values"},
		{"a.csv", []byte("1,x\n3,4\n"), `line 1, column 2: "x" is not a number`},
		{"a.csv", []byte("1,(2)\n3,4\n"), `"(2)" is not a number`},
		{"a.csv", []byte("1,,2\n3,4,5\n"), `line 1, column 2: "" is not a number`},
		{"a.csv", []byte("1,234\t2\n3\t4\n"), "decimal comma or a thousands separator"},
		{"a.csv", []byte("1,05\n2,50\n"), "one number or two"},
		{"a.csv", []byte("path,label\nx.npy,caf\xe9\n"), "not UTF-8"},
		{"a.csv", []byte("path,label\nx,1.npy,a\n"), "line 2 has 3 cells"},
		{"a.csv", []byte("path,label\n\"x.npy,a\ny.npy,b\n"), "never closed"},
		{"a.csv", []byte("name,label\nx,a\n"), `needs a column "path"`},
		{"a.xlsx", []byte("PK"), "save its sheet as CSV"},
		{"a.csv", []byte("path,label,Label\nx.npy,a,b\n"), "twice"},
	} {
		inFolder(t, files{c.name: c.content})
		_, err := listOf(t, c.name, Options{})
		Refuses(t, err, c.name+": ")
		Refuses(t, err, c.want)
	}
}

func TestSpellingsThatMayBeOne(t *testing.T) {
	Refuses(t, CheckSpelling("label", []string{"Wave", "Click", "wave."}), `both "Wave" and "wave."`)
	Refuses(t, CheckSpelling("subject", []string{"A", "B", "C", "a"}), `both "A" and "a"`)
	if err := CheckSpelling("label", []string{"A", "B", "a", "b"}); err != nil {
		t.Errorf("an alphabet in both cases: %v", err)
	}
}

func ExampleSet_Summarise() {
	ramp := nd.Real([]float64{1, 2, 3})
	set, _ := FromArrays([]nd.Array{ramp, nd.Real([]float64{3, 2}), ramp}, []string{"up", "down", "up"})
	summary, _ := set.Summarise(context.Background())
	fmt.Println(summary.Classes, summary.Duplicates, "copy")
	// Output: map[down:1 up:2] 1 copy
}
