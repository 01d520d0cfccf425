package data

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/nd"
)

// The columns of a manifest that say how to read a file.
const (
	pathColumn  = "path"
	startColumn = "start"
	endColumn   = "end"
	rateColumn  = "rate"
	axesColumn  = "axes"
)

// namesFiles matches the other names that a column of paths goes by.
var namesFiles = regexp.MustCompile(`^(\w+[ _-]?)?(path|file|file[ _-]?name|fname|folder|dir)s?$`)

// addManifest adds the samples that a table lists, if it has a column of paths.
func (s *Set) addManifest(manifest string, opts Options) (found bool, err error) {
	column, err := findPathColumn(manifest, opts)
	if column == "" {
		return false, err
	}
	t, err := readTable(manifest)
	if err != nil {
		return true, err
	}
	names, rows, err := t.Under(column)
	if err != nil {
		return true, err
	}
	if len(rows) > MaxSamples {
		return true, fmt.Errorf("%d samples are past the limit of %d", len(rows), MaxSamples)
	}
	s.Form = "a manifest"
	s.manifests = append(s.manifests, manifest)
	all := rowColumns(names, rows)
	var rates []string
	for _, columns := range all {
		rates = append(rates, columns[rateColumn])
	}
	parseRate := t.NumberParser(rates)
	layouts := map[string]bool{}
	for i, columns := range all {
		if columns[column] == "" {
			return true, fmt.Errorf("line %d has no %s", rows[i].Line, column)
		}
		own := opts
		own.Layout = cmp.Or(columns[layoutColumn], opts.Layout)
		layouts[own.Layout] = true
		s.stated.Layout = own.Layout
		if rates[i] != "" {
			own.listedRate, err = parseRate(strings.TrimSpace(strings.TrimSuffix(rates[i], "Hz")))
			if err != nil || own.listedRate <= 0 {
				const format = "line %d: its rate, %.40q, is not a positive number of hertz"
				return true, fmt.Errorf(format, rows[i].Line, rates[i])
			}
		}
		if own.listedAxes = rolesIn(columns[axesColumn]); own.listedAxes != nil {
			delete(columns, axesColumn)
		}
		own.listedSpan = columns[startColumn] != "" || columns[endColumn] != ""
		sample := fileSample(pathFrom(manifest, columns[column]), own)
		if sample.bounds, err = boundsOf(columns); err != nil {
			return true, fmt.Errorf("line %d: %w", rows[i].Line, err)
		}
		delete(columns, column)
		delete(columns, layoutColumn)
		sample.Columns = columns
		s.Samples = append(s.Samples, sample)
	}
	if len(layouts) > 1 {
		s.stated.Layout = opts.Layout
	}
	return true, cmp.Or(checkSpanUnits(all), s.checkOtherSpans(names))
}

// rolesIn reads a cell such as "time range doppler". It returns nil if the cell is about something else.
func rolesIn(cell string) (roles []nd.Role) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(cell), ",", " ")) {
		roles = append(roles, nd.Role(word))
	}
	if nd.CheckRoles(roles) != nil {
		return nil
	}
	return roles
}

func withListedAxes(a nd.Array, roles []nd.Role) (nd.Array, error) {
	if len(roles) != len(a.Shape) {
		return a, fmt.Errorf("it is %s, and the manifest names %d axes", a, len(roles))
	}
	return a.WithRoles(roles...), nil
}

// checkSpanUnits refuses starts and ends that were surely meant as seconds: all have decimals, and all are close.
func checkSpanUnits(rows []map[string]string) error {
	for _, row := range rows {
		b, _ := boundsOf(row) // they have been read
		if b.end.Seconds || !strings.Contains(row[endColumn], ".") || b.end.Length-b.start.Length >= shortestSignal {
			return nil
		}
	}
	if len(rows) == 0 {
		return nil
	}
	const format = "its start and end count time samples, and mark only a few; " +
		"write seconds as in %[1]ss, or time samples without the decimals of %[1]s"
	return fmt.Errorf(format, rows[0][endColumn])
}

// namesStart matches the other names that the start of a stretch goes by.
var namesStart = regexp.MustCompile(`^(t[ _]?)?(start|begin|onset)([ _-]?(time|s|sec|seconds|ms|sample|frame|idx))?$`)

// checkOtherSpans looks at a column such as start_time, whose unit and origin are unknown. It only
// describes a file that is listed once. One that is listed with two starts was meant to be cut.
func (s *Set) checkOtherSpans(names []string) error {
	at := slices.IndexFunc(names, namesStart.MatchString)
	if at < 0 || slices.Contains(names, startColumn) {
		return nil
	}
	const cure = "to cut the files, name the columns start and end, in time samples or as in 1.5s"
	startOf := map[string]string{}
	for _, sample := range s.Samples {
		start := sample.Columns[names[at]]
		if other, ok := startOf[sample.File]; ok && other != start {
			return fmt.Errorf("it lists %s with more than one %s; %s", sample.File, names[at], cure)
		}
		startOf[sample.File] = start
	}
	if strings.HasSuffix(names[at], "time") { // a frame or a sample more often says where a clip was cut from
		s.note("the column %s is passed over, and each file is read whole; %s", names[at], cure)
	}
	return nil
}

// pathFrom returns the path that a cell of a manifest stands for.
func pathFrom(manifest, cell string) string {
	path := filepath.FromSlash(strings.ReplaceAll(cell, `\`, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(manifest), path)
}

// boundsOf reads a row's start and end.
func boundsOf(columns map[string]string) (b bounds, err error) {
	if b.start, err = parseMoment(cmp.Or(columns[startColumn], "0")); err != nil {
		return b, fmt.Errorf("its start: %w", err)
	}
	if columns[endColumn] == "" {
		return b, nil
	}
	if b.end, err = parseMoment(columns[endColumn]); err != nil {
		return b, fmt.Errorf("its end: %w", err)
	}
	if b.end.Length == 0 || b.end.Seconds == b.start.Seconds && b.end.Length <= b.start.Length {
		return b, fmt.Errorf("its end, %s, does not come after its start", columns[endColumn])
	}
	return b, nil
}

// findPathColumn returns the name of a table's column of paths, or "" if it is no manifest.
// A column that is not called path must show by its cells that it is one.
func findPathColumn(manifest string, opts Options) (string, error) {
	handle, content, err := raw.Open(manifest)
	if err != nil {
		return "", err
	}
	defer handle.Close()
	head := table.ReadHead(content)
	if names, _, err := head.Under(pathColumn); names != nil || err != nil {
		return pathColumn, nil
	}
	const titleRows = 20
	for i := 1; i < min(len(head.Rows), titleRows) && opts.Kind != Vector && !opts.trained().Table; i++ {
		header, first := head.Rows[i-1], head.Rows[i]
		if column := pathColumnOver(manifest, header, first); column != "" {
			return column, nil
		}
	}
	return "", nil
}

// pathColumnOver returns the header's cell that stands over a path in the first row, or "".
func pathColumnOver(manifest string, header, first table.Row) string {
	// A table of features may name the file that each row was taken from. It has more numbers than a manifest has.
	const mostNumbersBesideFiles, mostNumbersBesideMissingFiles = 8, 2
	numbers := 0
	for j, cell := range first.Cells {
		name := table.ColumnName(header.Cell(j))
		if table.IsNumber(cell) && !isDescribing(name) {
			numbers++
		}
	}
	if numbers > mostNumbersBesideFiles || slices.ContainsFunc(header.Cells, table.IsNumber) {
		return ""
	}
	for j, cell := range first.Cells {
		name := table.ColumnName(header.Cell(j))
		if name == "" || cell == "" || isReadable(name) {
			continue
		}
		isNamed := namesFiles.MatchString(name)
		_, err := os.Stat(pathFrom(manifest, cell))
		exists := err == nil && (isNamed || isReadable(cell))
		if exists || isNamed && isReadable(cell) && numbers <= mostNumbersBesideMissingFiles {
			return name
		}
	}
	return ""
}
