// Package papertest helps to test the papers' scripts.
package papertest

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/subtend/subtend/examples/internal/paper"
	"github.com/subtend/subtend/internal/render"
	"github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// Script returns a silent script that writes into a temporary folder.
func Script(t *testing.T) *paper.Script {
	return &paper.Script{Folder: t.TempDir(), Out: io.Discard, Notes: io.Discard}
}

// Caption returns the caption of a table or figure that the script has made, or of its first panel.
func Caption(t *testing.T, s *paper.Script, name string) string {
	t.Helper()
	for _, pattern := range []string{name + ".txt", name + "-*.txt"} {
		if paths := testkit.Must(filepath.Glob(filepath.Join(s.Folder, pattern))); paths != nil {
			return string(testkit.Must(os.ReadFile(paths[0])))
		}
	}
	t.Fatalf("%s was not made", name)
	return ""
}

// Table returns the rows of a table that the script has made, without its header.
func Table(s *paper.Script, name string) [][]string {
	text := testkit.Must(os.ReadFile(filepath.Join(s.Folder, name+".csv")))
	return testkit.Must(csv.NewReader(bytes.NewReader(text)).ReadAll())[1:]
}

// Number reads a cell of a table.
func Number(cell string) float64 { return testkit.Must(strconv.ParseFloat(cell, 64)) }

// InManual fails the test unless docs/figures.md has a row of a table that starts with these cells.
func InManual(t *testing.T, cells ...string) {
	t.Helper()
	manual := string(testkit.Must(os.ReadFile(filepath.Join(testkit.Root(), "docs", "figures.md"))))
	if row := "| " + strings.Join(cells, " | ") + " |"; !strings.Contains(manual, "\n"+row) {
		t.Errorf("docs/figures.md has no row %s", row)
	}
}

// Videos writes simulated videos as users keep them, with a folder of pictures for each, and returns their root.
func Videos(t *testing.T, takes int) string {
	root := t.TempDir()
	for i, sample := range testkit.Must(paper.Simulate(takes, paper.Ripples)).Samples {
		video := testkit.Must(sample.Read(t.Context()))
		folder := filepath.Join(root, sample.Label, fmt.Sprint("clip", i))
		testkit.Must(0, os.MkdirAll(folder, 0o777))
		frames, rows, cols := video.Dims()
		for k := range frames {
			var file bytes.Buffer
			frame := &nd.Matrix{Rows: rows, Cols: cols, Data: video.Slice(k).Re}
			testkit.Must(0, png.Encode(&file, render.Grey(frame)))
			testkit.Must(0, os.WriteFile(filepath.Join(folder, fmt.Sprint(k, ".png")), file.Bytes(), 0o666))
		}
	}
	return root
}
