package data

import (
	"fmt"
	"path/filepath"
	"strings"
)

const pathColumn = "path"

// addManifest adds the samples that a table lists, if it has a path column.
func (s *Set) addManifest(manifest string, opts Options) (found bool, err error) {
	t, err := readTable(manifest)
	if err != nil {
		return false, err
	}
	names, rows, err := t.Under(pathColumn)
	if names == nil {
		if other, _, _ := t.Under(labelColumn); other != nil {
			err = fmt.Errorf("a manifest needs a column %q; %s", pathColumn, listColumns(other))
		}
		return false, err
	}
	s.Form = "a manifest"
	for i, columns := range rowColumns(names, rows) {
		path := filepath.FromSlash(strings.ReplaceAll(columns[pathColumn], `\`, "/"))
		if path == "" {
			return true, fmt.Errorf("line %d has no path", rows[i].Line)
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(manifest), path)
		}
		sample := fileSample(path, opts)
		delete(columns, pathColumn)
		sample.Columns = columns
		s.Samples = append(s.Samples, sample)
	}
	return true, nil
}
