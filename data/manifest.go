package data

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/subtend/subtend/internal/format/table"
)

const pathColumn = "path"

// addManifest adds the samples that a table lists, if it has a path column.
func (s *Set) addManifest(manifest string, t table.Table, opts Options) (found bool, err error) {
	names, rows, err := t.Under(pathColumn)
	if names == nil {
		return false, err
	}
	s.Form = "a manifest"
	layouts := map[string]bool{}
	for i, columns := range rowColumns(names, rows) {
		path := filepath.FromSlash(strings.ReplaceAll(columns[pathColumn], `\`, "/"))
		if path == "" {
			return true, fmt.Errorf("line %d has no path", rows[i].Line)
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(manifest), path)
		}
		own := opts
		own.Layout = cmp.Or(columns[layoutColumn], opts.Layout)
		layouts[own.Layout] = true
		s.stated.Layout = own.Layout
		sample := fileSample(path, own)
		delete(columns, pathColumn)
		delete(columns, layoutColumn)
		sample.Columns = columns
		s.Samples = append(s.Samples, sample)
	}
	if len(layouts) > 1 {
		s.stated.Layout = opts.Layout
	}
	return true, nil
}
