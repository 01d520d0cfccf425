// Package report presents an evaluation: as tables for a terminal, as one
// self-contained HTML page, and as files for a paper.
package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/png"
	"io"
	"slices"
	"strings"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/render"
	"github.com/subtend/subtend/nd"
)

// A Page is a report, which must have Details, and how it was made.
type Page struct {
	*eval.Report
	Title, Command, Version string

	Shared                       string // the stages that all rows begin with
	Comparison, Folds            Table
	Choices                      []Table
	Confusions                   []Confusion
	Overview                     []*Chart
	Sweeps, Convergence, Samples []*Chart
}

// A Confusion is one row's confusion matrix.
type Confusion struct {
	Table
	Row    int
	Label  string
	Counts [][]int
}

// Shade is the share of a true class that a cell of the table holds, in tenths.
func (c Confusion) Shade(class, column int) int {
	total := 0
	for _, n := range c.Counts[class] {
		total += n
	}
	return (10*c.Counts[class][column-1] + total - 1) / max(total, 1)
}

// New lays out the tables and charts.
func New(r *eval.Report, title, command, version string) *Page {
	p := &Page{Report: r, Title: title, Command: command, Version: version, Folds: Folds(r, 0, len(r.Results)), Choices: Choices(r)}
	p.Comparison, p.Shared = Comparison(r)
	if len(r.Classes) > 0 {
		p.Overview = append(p.Overview, intervalChart(r))
		_, labels := rowLabels(r)
		for _, row := range leading(r, 24) {
			p.Confusions = append(p.Confusions, Confusion{confusion(r, row), row, labels[row], r.Results[row].Confusion})
		}
	}
	if len(p.Folds.Rows) > 2 {
		p.Overview = append(p.Overview, foldChart(r))
	}
	sweeps, learning := sweepCharts(r)
	p.Sweeps = slices.DeleteFunc(append(sweeps, learning...), func(c *Chart) bool { return c == nil })
	p.Convergence, p.Samples = convergenceCharts(r), sampleCharts(r)
	return p
}

// Group is what a fold holds out.
func (p *Page) Group() string { return groupName(p.Report) }

//go:embed page.html
var pageTemplate string

func dataURL(mediaType string, content []byte) template.URL {
	return template.URL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(content))
}

func pictureURL(picture image.Image) (template.URL, error) {
	var out bytes.Buffer
	err := png.Encode(&out, picture)
	return dataURL("image/png", out.Bytes()), err
}

// WriteHTML writes the page. It has no script, and loads nothing from elsewhere.
func (p *Page) WriteHTML(w io.Writer) error {
	t, err := template.New("").Funcs(template.FuncMap{
		"dataURL": dataURL,
		"next":    func(i int) int { return i + 1 },
		"percent": percent,
		"base":    func(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] },

		"thumbnail": func(a nd.Array) (template.URL, error) { return pictureURL(render.Thumbnail(a)) },
		"isRadar":   render.IsRadar,
		"differ":    func(a, b nd.Array) bool { return !slices.Equal(a.Re, b.Re) },
		"figure": func(a nd.Array, title string) (template.URL, error) {
			return pictureURL(render.Figure(a, title, 1))
		},
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// Files returns every table as CSV and LaTeX, and every chart as SVG and PDF, by file name.
func (p *Page) Files() (files map[string][]byte, err error) {
	files = map[string][]byte{}
	tables := append([]Table{p.Comparison, p.Folds}, p.Choices...)
	for _, c := range p.Confusions {
		tables = append(tables, c.Table)
	}
	for _, t := range tables {
		files[t.Name+".csv"], files[t.Name+".tex"] = t.CSV(), t.LaTeX()
	}
	for _, c := range slices.Concat(p.Overview, p.Sweeps, p.Convergence, p.Samples) {
		files[c.Name+".svg"] = c.SVG()
		if files[c.Name+".pdf"], err = c.PDF(); err != nil {
			return nil, fmt.Errorf("%s.pdf: %w", c.Name, err)
		}
	}
	return files, nil
}
