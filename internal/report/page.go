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
	"unicode/utf8"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/render"
	"github.com/subtend/subtend/nd"
)

// A Page is a report, which must have Details, and how it was made.
type Page struct {
	*eval.Report
	Title, Command, Version string

	Answer Answer
	Scale  *Scale // nil for a regression
	Bars   []Bar  // of the hardest people
	// Auto is what auto chose in the best of its rows, and Views is the table of that. It is nil if no row is of auto.
	Auto  *eval.Choice
	Views Table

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
	total := sum(c.Counts[class])
	return (10*c.Counts[class][column-1] + total - 1) / max(total, 1)
}

// New lays out the tables and charts.
func New(r *eval.Report, title, command, version string) *Page {
	p := &Page{Report: r, Title: title, Command: command, Version: version}
	p.Answer, p.Scale, p.Bars = Explain(r), scaleOf(r), groupBars(r)
	if _, p.Auto = AutoRow(r); p.Auto != nil {
		p.Views = Views(p.Auto.Views, len(p.Auto.Views))
	}
	p.Comparison, p.Shared = Comparison(r)
	p.Folds = Folds(r, 0, len(r.Results))
	for row := range r.Results {
		if t, chooses := Chosen(r, row); chooses {
			p.Choices = append(p.Choices, t)
		}
	}
	if len(r.Classes) > 0 {
		p.Overview = append(p.Overview, intervalChart(r))
		_, labels := rowLabels(r)
		for _, row := range leading(r, 24) {
			c := Confusion{confusion(r, row), row, labels[row], r.Results[row].Confusion}
			p.Confusions = append(p.Confusions, c)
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

// BestConfusion returns the confusion matrix of the best row, if it is small enough to stand beside the answer.
func (p *Page) BestConfusion() *Confusion {
	const mostClasses = 12
	at := slices.IndexFunc(p.Confusions, func(c Confusion) bool { return c.Row == p.Best })
	if at < 0 || len(p.Classes) > mostClasses {
		return nil
	}
	return &p.Confusions[at]
}

// HasWideConfusion reports whether the names of the classes are too long to head columns, unless they are turned.
func (p *Page) HasWideConfusion() bool {
	const mostLetters = 48
	return utf8.RuneCountInString(strings.Join(p.Classes, "  ")) > mostLetters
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
		"dataURL":    dataURL,
		"next":       func(i int) int { return i + 1 },
		"percent":    percent,
		"takenFor":   TakenFor,
		"otherNotes": OtherNotes,
		"base":       func(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] },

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
	if p.Auto != nil {
		tables = append(tables, p.Views)
	}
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
