package sim

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/subtend/subtend/internal/atomicfile"
	"github.com/subtend/subtend/internal/format/mat"
	"github.com/subtend/subtend/internal/format/npy"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

// A Format is a way to write a study.
type Format string

const (
	Spectrograms Format = "npy"    // magnitudes as npy, with a manifest
	Signals      Format = "iq"     // complex slow-time signals as npy, with a manifest
	DopNet       Format = "dopnet" // complex spectrograms in Dop-NET's MAT files
	FMCW         Format = "fmcw"   // chirps in the layout of TI's DCA1000, with a manifest

	Points       Format = "points"        // detected points as CSV, with a manifest
	RangeDoppler Format = "range-doppler" // frames x antennas x range x Doppler as npy, with a manifest
	Cubes        Format = "cube"          // frames x antennas x chirps x samples as npy, with a manifest
	DCA1000      Format = "dca1000"       // the same cubes in the layout of TI's DCA1000, with a manifest
)

// Formats lists them all.
var Formats = []Format{Spectrograms, Signals, Points, RangeDoppler, Cubes, DCA1000, FMCW, DopNet}

// Check reports a format that is none of the Formats.
func (f Format) Check() error {
	if !slices.Contains(Formats, f) {
		return fmt.Errorf("the format %q is not one of %v", f, Formats)
	}
	return nil
}

// layouts describes the formats that have no header.
var layouts = map[Format]string{FMCW: captureLayout, DCA1000: cubeLayout}

func (f Format) extension() string {
	switch {
	case f == Points:
		return ".csv"
	case layouts[f] != "":
		return ".bin"
	}
	return ".npy"
}

// Write saves the study in a folder that is new or empty, and returns the number of gestures.
func (s Study) Write(ctx context.Context, dir string, format Format) (int, error) {
	takes, err := s.Takes()
	if err = cmp.Or(format.Check(), err); err != nil {
		return 0, err
	}
	return len(takes), atomicfile.WriteFolder(ctx, dir, func(dir string) error {
		if format == DopNet {
			return writeDopNet(ctx, dir, takes)
		}
		return writeArrays(ctx, dir, takes, format)
	})
}

func writeArrays(ctx context.Context, dir string, takes []Take, format Format) error {
	manifest, row := []byte("path,label,subject\n"), "%s,%s,%s\n"
	if layout := layouts[format]; layout != "" {
		manifest, row = []byte("path,label,subject,layout\n"), "%s,%s,%s,"+layout+"\n"
	}
	for _, t := range takes {
		manifest = fmt.Appendf(manifest, row, t.name()+format.extension(), t.Gesture, t.Person)
	}
	err := os.WriteFile(filepath.Join(dir, "manifest.csv"), manifest, 0o666)
	for _, g := range gestures {
		err = errors.Join(err, os.Mkdir(filepath.Join(dir, g.name), 0o777))
	}
	if err != nil {
		return err
	}
	step := progress.Start(ctx, "simulating", len(takes))
	return par.Do(ctx, len(takes), func(i int) error {
		defer step()
		content, err := takes[i].file(format)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, takes[i].name()+format.extension()), content, 0o666)
	})
}

// file returns the content of the take's own file.
func (t Take) file(format Format) ([]byte, error) {
	switch format {
	case Points:
		return t.pointsCSV(), nil
	case FMCW:
		return dca1000(t.Capture()), nil
	case DCA1000: // each chirp holds one antenna after another
		return dca1000(t.Cube().Permute([]int{0, 2, 1, 3})), nil
	}
	a, err := t.sample(format)
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	err = npy.Write(&content, a, npy.Single)
	return content.Bytes(), err
}

// writeDopNet writes a training file for each person, and a test file of new takes by the same people.
func writeDopNet(ctx context.Context, dir string, takes []Take) error {
	var step func()
	spectrogram := func(t Take) *tree.Node {
		shape := []int{t.stft.Size, 1 + (t.length-t.stft.Window)/t.stft.Hop}
		return &tree.Node{Kind: tree.Numbers, Shape: shape, Read: func() (nd.Array, error) {
			defer step()
			return t.sample(DopNet)
		}}
	}
	cell := func(rows, cols int, children ...*tree.Node) *tree.Node {
		return &tree.Node{Kind: tree.List, Shape: []int{rows, cols}, Children: children}
	}
	var names []string
	var variables, tests, captions []*tree.Node
	for rest := takes; len(rest) > 0; {
		person, signals := rest[0].Person, cell(1, len(gestures))
		for _, g := range gestures {
			var matrices []*tree.Node
			for ; len(rest) > 0 && rest[0].Gesture == g.name; rest = rest[1:] {
				t := rest[0]
				if matrices = append(matrices, spectrogram(t)); t.Number%10 == 1 {
					t = t.again()
					caption := fmt.Sprintf("%s %d Person %s", t.Gesture, t.Number, t.Person)
					tests = append(tests, cell(1, 1, spectrogram(t)))
					captions = append(captions, &tree.Node{Kind: tree.Text, Shape: []int{1, len(caption)}, Strings: []string{caption}})
				}
			}
			signals.Children = append(signals.Children, cell(len(matrices), 1, matrices...))
		}
		signals.Name = "Doppler_Signals"
		names = append(names, "Data_Per_PersonData_Training_Person_"+person+".mat")
		variables = append(variables, &tree.Node{Name: "Data_Training", Kind: tree.Record, Shape: []int{1, 1}, Children: []*tree.Node{signals}})
	}
	test := cell(len(tests), 2, slices.Concat(tests, captions)...)
	test.Name = "Data_rand"
	names, variables = append(names, "Data_For_Test.mat"), append(variables, test)

	step = progress.Start(ctx, "simulating", len(takes)+len(tests))
	return par.Do(ctx, len(names), func(i int) error {
		file, err := os.Create(filepath.Join(dir, names[i]))
		if err != nil {
			return err
		}
		return errors.Join(mat.Write(ctx, file, variables[i]), file.Close())
	})
}
