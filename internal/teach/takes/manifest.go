package takes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/atomicfile"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/table"
)

// Someone is the person of a take, until the user says who is performing.
const Someone = "me"

// ownColumns are those that a Take has fields for, in the order of its cells.
var ownColumns = []string{"path", "label", data.Subject, data.Recording, "rate", "axes"}

func (t Take) cells() []string {
	rate := ""
	if t.Rate > 0 {
		rate = strconv.FormatFloat(t.Rate, 'g', -1, 64)
	}
	return []string{t.File, t.Class, t.Person, t.Recording, rate, t.Axes}
}

func writeManifest(path string, listed []Take) error {
	others := map[string]string{}
	for _, t := range listed {
		maps.Copy(others, t.Other)
	}
	otherColumns := slices.Sorted(maps.Keys(others))
	var text strings.Builder
	if slices.ContainsFunc(listed, func(t Take) bool { return !isASCII(t.Class + t.Person) }) {
		text.WriteString("\ufeff") // so that Excel takes it as UTF-8
	}
	text.WriteString(line(slices.Concat(ownColumns, otherColumns)))
	for _, t := range listed {
		cells := t.cells()
		for _, column := range otherColumns {
			cells = append(cells, t.Other[column])
		}
		text.WriteString(line(cells))
	}
	return atomicfile.Write(context.Background(), path, func(file *os.File) error {
		_, err := file.WriteString(text.String())
		return err
	})
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// line writes a row of CSV whose cells stay text in a spreadsheet, whichever delimiters that looks for.
func line(cells []string) string {
	written := make([]string, len(cells))
	for i, cell := range cells {
		written[i] = table.AsText(cell)
		if strings.ContainsAny(cell, ",;|\t\"\r\n") {
			written[i] = `"` + strings.ReplaceAll(written[i], `"`, `""`) + `"`
		}
	}
	return strings.Join(written, ",") + "\n"
}

// readManifest also reads one that has been edited and saved in a spreadsheet.
func readManifest(path string) (listed []Take, err error) {
	file, content, err := raw.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sheet, err := table.Read(content)
	if err != nil {
		return nil, err
	}
	names, rows, err := sheet.Under("path")
	if err != nil {
		return nil, err
	}
	if !slices.Contains(names, "label") {
		return nil, errors.New("it needs the columns path and label")
	}
	for _, row := range rows {
		cells := map[string]string{}
		for j, name := range names {
			if name != "" {
				cells[name] = table.FromText(row.Cell(j))
			}
		}
		t, err := takeOf(cells, sheet)
		if err == nil && has(listed, t) {
			err = fmt.Errorf("it lists take %d again", t.Number)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
		listed = append(listed, t)
	}
	slices.SortFunc(listed, byNumber)
	return listed, nil
}

// takeOf reads a row's cells, by the names of their columns.
func takeOf(cells map[string]string, sheet table.Table) (t Take, err error) {
	t = Take{Number: numberOf(cells["path"]), File: cells["path"], Class: cells["label"], Axes: cells["axes"]}
	t.Person = cmp.Or(cells[data.Subject], Someone)
	t.Recording = cmp.Or(cells[data.Recording], strconv.Itoa(t.Number))
	if t.Number == 0 {
		const format = "%q is not a take that teach recorded; name a new or empty folder with --takes"
		return t, fmt.Errorf(format, t.File)
	}
	if t.Class == "" {
		return t, errors.New("it has no label; give it one, or delete the line")
	}
	if rate := cells["rate"]; rate != "" {
		t.Rate, err = sheet.NumberParser([]string{rate})(rate)
		if err != nil || (data.Options{Rate: t.Rate}).Check() != nil {
			return t, fmt.Errorf("its rate, %.40q, is not a positive number", rate)
		}
	}
	maps.DeleteFunc(cells, func(column, _ string) bool { return slices.Contains(ownColumns, column) })
	if len(cells) > 0 {
		t.Other = cells
	}
	return t, nil
}
