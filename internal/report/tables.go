package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/format/table"
)

// A Table is text in rows, the first of which is the header.
type Table struct {
	Name  string // for its files
	Align string // l or r for each column, the last repeating
	Rows  [][]string
}

// Left reports whether a column is text, and so aligned left.
func (t Table) Left(column int) bool { return t.Align[min(column, len(t.Align)-1)] == 'l' }

func percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 1, 64) }
func digits(v float64) string      { return strconv.FormatFloat(v, 'g', 4, 64) }
func seconds(s float64) string     { return strconv.FormatFloat(s, 'f', 2, 64) + "s" }

// Comparison has a row for each result. The stages that all begin with are left out, and returned.
func Comparison(r *eval.Report) (t Table, shared string) {
	columns := figureColumns(r)
	if r.Results[r.Best].Unadapted != nil {
		first := columns[0]
		columns = append(columns, column{"unadapted", func(s *eval.Score) string { return first.of(s.Unadapted) }})
	}
	header := []string{"#"}
	for _, c := range columns {
		header = append(header, c.name)
	}
	if len(r.Results) > 1 {
		header = append(header, "p")
	}
	header = append(header, "prepare", "train", "test", "pipeline")
	t = Table{"comparison", strings.Repeat("r", len(header)-1) + "l", [][]string{header}}
	shared, labels := rowLabels(r)
	for i, result := range r.Results {
		row := []string{strconv.Itoa(i + 1), "failed"}
		if s := result.Score; s != nil {
			row = row[:1]
			for _, c := range columns {
				row = append(row, c.of(s))
			}
			if len(r.Results) > 1 {
				row = append(row, pValue(s.PValue, i == r.Best))
			}
			row = append(row, seconds(s.Seconds.Prepare), seconds(s.Seconds.Train), seconds(s.Seconds.Test))
		}
		t.Rows = append(t.Rows, slices.Concat(row, make([]string, len(header)-1-len(row)), labels[i:i+1]))
	}
	return t, shared
}

// A column is one figure of each result.
type column struct {
	name string
	of   func(*eval.Score) string
}

// figureColumns leads with the figure to go by: the balanced accuracy where the classes are uneven.
func figureColumns(r *eval.Report) []column {
	if len(r.Classes) == 0 {
		return []column{
			{"rmse", func(s *eval.Score) string { return digits(s.RMSE) }},
			{"r2", func(s *eval.Score) string { return strconv.FormatFloat(s.R2, 'f', 4, 64) }},
		}
	}
	accuracy := column{"accuracy", func(s *eval.Score) string { return percent(s.Accuracy) }}
	balanced := column{"balanced", func(s *eval.Score) string { return percent(s.BalancedAccuracy) }}
	interval := column{"95% interval", func(s *eval.Score) string {
		_, ends := headline(r, s)
		return percent(ends[0]) + " to " + percent(ends[1])
	}}
	if !r.Uneven {
		return []column{accuracy, interval, balanced}
	}
	chance := column{"chance", func(s *eval.Score) string { return percent(s.Chance) }}
	auc := column{"AUC", func(s *eval.Score) string {
		if s.AUC == nil {
			return "-"
		}
		return strconv.FormatFloat(*s.AUC, 'f', 3, 64)
	}}
	return []column{balanced, interval, chance, auc, accuracy}
}

// headline returns the accuracy to go by, and its interval.
func headline(r *eval.Report, s *eval.Score) (share float64, interval [2]float64) {
	return accuracyOf(s.Classification, r.Uneven)
}

func accuracyOf(c *eval.Classification, uneven bool) (share float64, interval [2]float64) {
	if uneven {
		return c.BalancedAccuracy, c.BalancedInterval
	}
	return c.Accuracy, c.Interval
}

// SplitText says how the samples were held out.
func SplitText(r *eval.Report) string {
	if r.Within == "" {
		return r.Split
	}
	return r.Split + " within each " + r.Within
}

// Predictions has a row for each held-out answer. With several results, its last column has the row of each.
func Predictions(r *eval.Report) Table {
	header := []string{"sample", "fold", "label", "answer"}
	for _, class := range r.Classes {
		header = append(header, "score_"+class)
	}
	if len(r.Results) > 1 {
		header = append(header, "row")
	}
	t := Table{"predictions", "llllr", [][]string{header}}
	for i, result := range r.Results {
		if result.Score == nil {
			continue
		}
		for _, p := range result.Predictions {
			cells := []string{p.Sample, p.Fold, p.Label, p.Answer}
			for _, score := range p.Scores[:len(r.Classes)] {
				cells = append(cells, strconv.FormatFloat(score, 'g', -1, 64))
			}
			if len(r.Results) > 1 {
				cells = append(cells, strconv.Itoa(i+1))
			}
			t.Rows = append(t.Rows, cells)
		}
	}
	return t
}

func pValue(p float64, best bool) string {
	switch {
	case best:
		return "best"
	case p < 0.001:
		return "<0.001"
	}
	return strconv.FormatFloat(p, 'f', 3, 64)
}

func rowLabels(r *eval.Report) (shared string, labels []string) {
	for _, result := range r.Results {
		labels = append(labels, result.Label)
	}
	shared, labels = withoutCommonStart(labels)
	for i, result := range r.Results {
		if result.Recentred {
			labels[i] += "  (uses the test group's unlabelled recordings)"
		}
		if result.Calibrate > 0 {
			labels[i] += fmt.Sprintf("  (calibrated on %d of each class)", result.Calibrate)
		}
		switch result.Adapt {
		case eval.AdaptAll:
			labels[i] += "  (adapted to the test samples, unlabelled)"
		case eval.AdaptLive:
			labels[i] += "  (adapted to earlier test samples, unlabelled)"
		}
		if result.TrainFraction < 1 {
			labels[i] += fmt.Sprintf("  (on %g%% of the training samples)", float32(100*result.TrainFraction))
		}
	}
	return shared, labels
}

// withoutCommonStart takes off the stages that different pipelines all begin with.
func withoutCommonStart(pipelines []string) (shared string, rest []string) {
	if slices.ContainsFunc(pipelines, func(p string) bool { return p != pipelines[0] }) {
		shared = pipelines[0]
	}
	isWhole := func(stages string) bool {
		return strings.Count(stages, "(") == strings.Count(stages, ")") && !strings.Contains(stages, "{")
	}
	for _, p := range pipelines {
		for shared != "" && !(strings.HasPrefix(p, shared+" | ") && isWhole(shared)) {
			shared = shared[:max(0, strings.LastIndex(shared, " | "))]
		}
	}
	for _, p := range pipelines {
		rest = append(rest, strings.TrimPrefix(p[len(shared):], " | "))
	}
	return shared, rest
}

// groupName is what a fold holds out.
func groupName(r *eval.Report) string {
	name := "fold"
	if column, ok := strings.CutPrefix(r.Split, "by:"); ok {
		name = column
	}
	if r.Within != "" {
		return r.Within + "/" + name
	}
	return name
}

// foldValue is a fold's leading accuracy in percent, or its RMSE.
func foldValue(r *eval.Report, f eval.FoldResult) float64 {
	switch {
	case f.RMSE != nil:
		return *f.RMSE
	case r.Uneven:
		return 100 * *f.BalancedAccuracy
	}
	return 100 * *f.Accuracy
}

// Folds has a row for each held-out group, and a column for results lo to hi−1.
func Folds(r *eval.Report, lo, hi int) Table {
	t := Table{"folds", "lr", [][]string{{groupName(r), "samples"}}}
	for _, f := range r.Results[r.Best].Folds {
		t.Rows = append(t.Rows, []string{f.Name, strconv.Itoa(f.Test)})
	}
	for i := lo; i < min(hi, len(r.Results)); i++ {
		if r.Results[i].Score == nil {
			continue
		}
		t.Rows[0] = append(t.Rows[0], fmt.Sprint("#", i+1))
		for k, f := range r.Results[i].Folds {
			if f.RMSE != nil {
				t.Rows[k+1] = append(t.Rows[k+1], digits(*f.RMSE))
			} else {
				t.Rows[k+1] = append(t.Rows[k+1], percent(foldValue(r, f)/100))
			}
		}
	}
	return t
}

// Chosen has the pipeline that each fold picked for one result. ok is false if that result had no choice to make.
func Chosen(r *eval.Report, row int) (t Table, ok bool) {
	result := r.Results[row]
	if result.Score == nil || result.Folds[0].Chosen == "" {
		return t, false
	}
	t = Table{fmt.Sprint("chosen-", row+1), "l", [][]string{{groupName(r), fmt.Sprint("chosen for #", row+1)}}}
	for _, f := range result.Folds {
		t.Rows = append(t.Rows, []string{f.Name, f.Chosen})
	}
	return t, true
}

func confusion(r *eval.Report, row int) Table {
	t := Table{fmt.Sprint("confusion-", row+1), "lr", [][]string{append([]string{"true"}, r.Classes...)}}
	for class, counts := range r.Results[row].Confusion {
		cells := []string{r.Classes[class]}
		for _, n := range counts {
			cells = append(cells, strconv.Itoa(n))
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

// CSV returns the table for a spreadsheet. A cell that would be run as a formula gets an apostrophe in front.
func (t Table) CSV() []byte {
	var out bytes.Buffer
	out.WriteString("\ufeff") // so that Excel takes it as UTF-8
	w := csv.NewWriter(&out)
	for _, row := range t.Rows {
		row = slices.Clone(row)
		for j, cell := range row {
			row[j] = table.AsText(cell)
		}
		_ = w.Write(row) // a buffer cannot fail
	}
	w.Flush()
	return out.Bytes()
}

var latexEscapes = strings.NewReplacer(
	`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "_", `\_`, "%", `\%`,
	"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "|", `\textbar{}`, "<", `\textless{}`, ">", `\textgreater{}`,
	"[", "{[}", "*", "{*}", // after \\ these would be its arguments
)

// LaTeX returns a tabular that needs no package.
func (t Table) LaTeX() []byte {
	align := t.Align + strings.Repeat(t.Align[len(t.Align)-1:], len(t.Rows[0]))
	out := fmt.Appendf(nil, "\\begin{tabular}{%s}\n\\hline\n", align[:len(t.Rows[0])])
	for i, row := range t.Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, latexEscapes.Replace(oneLine(cell)))
		}
		if out = fmt.Appendf(out, "%s \\\\\n", strings.Join(cells, " & ")); i == 0 {
			out = append(out, "\\hline\n"...)
		}
	}
	return append(out, "\\hline\n\\end{tabular}\n"...)
}

// oneLine turns control characters into spaces.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
