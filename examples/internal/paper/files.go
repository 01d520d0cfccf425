package paper

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/render"
	"github.com/subtend/subtend/internal/report"
	"github.com/subtend/subtend/nd"
)

// Accuracy names the vertical axis of most figures.
const Accuracy = "accuracy (%)"

// Percent writes a share as the tables have it.
func Percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 1, 64) }

// ScoreHeader names the cells that ScoreCells gives.
var ScoreHeader = []string{"% right", "deviation", "prepare s", "train s", "test s"}

// ScoreCells has a result's accuracy, its standard deviation over the splits, and its times.
// Preparation is done once, and the other times are those of one split.
func ScoreCells(r eval.Result) []string {
	var shares []float64
	for _, fold := range r.Folds {
		shares = append(shares, *fold.Accuracy)
	}
	deviation := "-"
	if len(shares) > 1 {
		deviation = Percent(stat.StdDev(shares, nil))
	}
	splits := float64(len(shares))
	cells := []string{Percent(r.Accuracy), deviation}
	for _, seconds := range []float64{r.Seconds.Prepare, r.Seconds.Train / splits, r.Seconds.Test / splits} {
		cells = append(cells, strconv.FormatFloat(seconds, 'f', 3, 64))
	}
	return cells
}

func (s *Script) write(name string, content []byte) error {
	return os.WriteFile(filepath.Join(s.Folder, name), content, 0o666)
}

// announce prints what has been written, and keeps that caption beside it.
func (s *Script) announce(name, caption string) error {
	fmt.Fprintf(s.Out, "\n%s: %s\n", name, caption)
	return s.write(name+".txt", []byte(caption+"\n"))
}

// WriteTable prints a table, and writes it as CSV and as LaTeX.
func (s *Script) WriteTable(t report.Table, caption string) error {
	err := cmp.Or(s.write(t.Name+".csv", t.CSV()), s.write(t.Name+".tex", t.LaTeX()), s.announce(t.Name, caption))
	columns := tabwriter.NewWriter(s.Out, 0, 0, 2, ' ', 0)
	for _, row := range t.Rows {
		fmt.Fprintln(columns, " ", strings.Join(row, "\t"))
	}
	return cmp.Or(err, columns.Flush())
}

// WriteChart writes a chart as SVG and as PDF.
func (s *Script) WriteChart(c *report.Chart) error {
	page, err := c.PDF()
	if err != nil {
		return err
	}
	return cmp.Or(s.write(c.Name+".svg", c.SVG()), s.write(c.Name+".pdf", page), s.announce(c.Name, c.Caption))
}

// WritePictures writes some figures below one another, as one PNG.
func (s *Script) WritePictures(name, caption string, figures []image.Image) error {
	var file bytes.Buffer
	if err := png.Encode(&file, render.Stacked(figures)); err != nil {
		return err
	}
	return cmp.Or(s.write(name+".png", file.Bytes()), s.announce(name, caption))
}

// WriteSamples draws the first sample of each class, after some stages that learn nothing.
func (s *Script) WriteSamples(ctx context.Context, name string, set *Set, stages string) error {
	var figures []image.Image
	labels, members := Classes(set.Set)
	for class, label := range labels {
		first, err := Prepared(ctx, set, members[class][:1], stages)
		if err != nil {
			return err
		}
		if sample := first[0]; len(sample.Shape) == 3 {
			figures = append(figures, filmstrip(sample))
		} else {
			figures = append(figures, render.Figure(sample, label, 1))
		}
	}
	caption := "A sample of each class of " + set.Title + ". From the top, they are " + strings.Join(labels, ", ") + "."
	return s.WritePictures(name, caption, figures)
}

// filmstrip sets some evenly spaced frames of a video side by side.
func filmstrip(video nd.Array) image.Image {
	const shown = 6
	frames, rows, cols := video.Dims()
	strip := nd.NewMatrix(rows, shown*cols)
	for k := range shown {
		frame := video.Slice(k * frames / shown).Re
		for row := range rows {
			copy(strip.Row(row)[k*cols:], frame[row*cols:(row+1)*cols])
		}
	}
	return render.Grey(strip)
}
