package data

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/table"
)

// BIDS names a file by pairs of a key and a value, its entities, and then by what it holds, its suffix:
// sub-01_task-rest_run-2_eeg.vhdr. The tables that describe a recording are its sidecars.

var (
	// bidsSuffix matches the end of a BIDS recording's name, which its sidecars have in another form.
	bidsSuffix = regexp.MustCompile(`_(eeg|ieeg|emg|meg|nirs|motion|physio)$`)
	bidsLevel  = regexp.MustCompile(`^(sub|ses)-`)
)

func stemOf(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// entitiesOf returns the entities and the suffix in a file's name. The suffix is "" if it has no such form.
func entitiesOf(path string) (entities map[string]string, suffix string) {
	parts := strings.Split(stemOf(filepath.Base(path)), "_")
	entities = map[string]string{}
	for _, part := range parts[:len(parts)-1] {
		key, value, isPair := strings.Cut(part, "-")
		if !isPair {
			return nil, ""
		}
		entities[key] = value
	}
	return entities, parts[len(parts)-1]
}

// exists counts a link that leads nowhere too, so that reading it gives an error.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// sidecarOf returns the path of the table with some suffix that applies to a recording, or "". That is the one of
// its own name, or else the nearest in its folder or above whose entities the recording all has.
func sidecarOf(path, suffix string) string {
	if own := bidsSuffix.ReplaceAllString(stemOf(path), "") + "_" + suffix + ".tsv"; own != path && exists(own) {
		return own
	}
	entities, _ := entitiesOf(path)
	if entities["sub"] == "" || !bidsSuffix.MatchString(stemOf(path)) {
		return ""
	}
	const levels = 4 // modality, session, subject and the top
	dir := filepath.Dir(path)
	for range levels {
		if found := sidecarIn(dir, suffix, entities); found != "" || !isBelowTop(dir) {
			return found
		}
		dir = filepath.Join(dir, "..")
	}
	return ""
}

// isBelowTop reports whether a folder is named for a subject, a session or a kind of recording.
func isBelowTop(dir string) bool {
	name := nameOfFolder(dir)
	return bidsLevel.MatchString(name) || modalityFolder.MatchString(name)
}

func nameOfFolder(dir string) string {
	full, _ := filepath.Abs(dir) // with no working folder, nothing in it can be read either
	return filepath.Base(full)
}

// sidecarIn returns the table in one folder that has the most of a recording's entities, and no others.
func sidecarIn(dir, suffix string, recording map[string]string) (best string) {
	entries, _ := os.ReadDir(dir) // a folder above that cannot be listed has none
	most := -1
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), suffix+".tsv") {
			continue
		}
		entities, own := entitiesOf(entry.Name())
		delete(entities, "space") // that of the electrodes' coordinates
		applies := own == suffix && len(entities) > most
		for key, value := range entities {
			applies = applies && recording[key] == value
		}
		if applies {
			best, most = filepath.Join(dir, entry.Name()), len(entities)
		}
	}
	return best
}

// sidecarsOf lists the tables that are read with a recording.
func sidecarsOf(path string) []string {
	paths := []string{eventsBeside(path)}
	for _, suffix := range []string{"channels", "electrodes", "sessions", "participants"} {
		paths = append(paths, sidecarOf(path, suffix))
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// A sidecarTable is a sidecar's rows, by column. A cell of n/a is empty.
type sidecarTable struct {
	rows  []map[string]string
	lines []table.Row
	table table.Table
}

// readSidecar reads a table that must have some column.
func readSidecar(path, needed string) (t sidecarTable, err error) {
	if t.table, err = readTable(path); err != nil {
		return t, inFile(path, err)
	}
	names, lines, err := t.table.Under(needed)
	if names == nil && err == nil {
		err = fmt.Errorf("it has no column %q, which BIDS asks for", needed)
	}
	t.rows, t.lines = rowColumns(names, lines), lines
	for _, row := range t.rows {
		for name, cell := range row {
			if strings.EqualFold(cell, "n/a") || strings.EqualFold(cell, "nan") { // as MATLAB writes it
				row[name] = ""
			}
		}
	}
	return t, inFile(path, err)
}

// numbers returns a column, with NaN for an empty cell or a fault. The error is that of the first fault.
func (t sidecarTable) numbers(column string) (values []float64, fault error) {
	var cells []string
	for _, row := range t.rows {
		cells = append(cells, row[column])
	}
	parse := t.table.NumberParser(cells)
	for i, cell := range cells {
		v, err := parse(cell)
		if cell != "" && err != nil && fault == nil {
			fault = fmt.Errorf("line %d: its %s: %w", t.lines[i].Line, column, err)
		}
		if cell == "" || err != nil {
			v = math.NaN()
		}
		values = append(values, v)
	}
	return values, fault
}
