package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// measure names what the figures plot.
func measure(r *eval.Report) string {
	if len(r.Classes) == 0 {
		return "root mean square error"
	}
	if r.Uneven {
		return "balanced accuracy (%)"
	}
	return "accuracy (%)"
}

func value(r *eval.Report, s *eval.Score) float64 {
	if s.Regression != nil {
		return s.RMSE
	}
	share, _ := headline(r, s)
	return 100 * share
}

// ranked returns the results that did not fail, the best first.
func ranked(r *eval.Report) []int {
	rows := slices.DeleteFunc(nd.Range(len(r.Results)), func(i int) bool { return r.Results[i].Score == nil })
	slices.SortStableFunc(rows, func(a, b int) int {
		return cmp.Compare(value(r, r.Results[b].Score), value(r, r.Results[a].Score))
	})
	if len(r.Classes) == 0 {
		slices.Reverse(rows)
	}
	return rows
}

// leading returns up to n of those, in their own order.
func leading(r *eval.Report, n int) []int {
	rows := ranked(r)
	return slices.Sorted(slices.Values(rows[:min(n, len(rows))]))
}

// margins leaves some room around what is drawn on an axis.
func margins(axis *plot.Axis) {
	room := cmp.Or((axis.Max-axis.Min)/20, 1)
	axis.Min, axis.Max = axis.Min-room, axis.Max+room
}

func intervalChart(r *eval.Report) *Chart {
	c, rows := NewChart("comparison", "Each row's accuracy, with its 95% interval.", measure(r), "row"), leading(r, 40)
	var ticks plot.ConstantTicks
	for k, i := range rows {
		s, y := r.Results[i].Score, -float64(k)
		ticks = append(ticks, plot.Tick{Value: y, Label: fmt.Sprint("#", i+1)})
		ink := 0
		if i == r.Best {
			ink = 1
		}
		c.series = ink
		_, interval := headline(r, s)
		c.Add("", plotter.XYs{{X: 100 * interval[0], Y: y}, {X: 100 * interval[1], Y: y}}, true, false)
		c.series = ink
		c.Add("", plotter.XYs{{X: value(r, s), Y: y}}, false, true)
	}
	margins(&c.plot.X)
	c.plot.Y.Tick.Marker, c.plot.Y.Min, c.plot.Y.Max = ticks, 0.5-float64(len(rows)), 0.5
	c.height = vg.Length(max(130, 60+13*len(rows)))
	return c
}

func foldChart(r *eval.Report) *Chart {
	c := NewChart("folds", "The leading rows on each held-out "+groupName(r)+".", groupName(r), measure(r))
	rows := leading(r, 6)
	_, labels := rowLabels(r)
	folds := r.Results[r.Best].Folds
	for k, i := range rows {
		var points plotter.XYs
		aside := 0.5 * ((float64(k)+0.5)/float64(len(rows)) - 0.5) // so that equal results do not hide each other
		for x, f := range r.Results[i].Folds {
			points = append(points, plotter.XY{X: float64(x) + aside, Y: foldValue(r, f)})
		}
		c.Add(fmt.Sprintf("#%d %s", i+1, labels[i]), points, false, true)
	}
	var ticks plot.ConstantTicks
	for x := 0; x < len(folds); x += 1 + len(folds)/16 {
		ticks = append(ticks, plot.Tick{Value: float64(x), Label: shorten(folds[x].Name, max(6, 56/len(folds)))})
	}
	margins(&c.plot.Y)
	c.plot.X.Tick.Marker, c.plot.X.Min, c.plot.X.Max = ticks, -0.5, float64(len(folds))-0.5
	return c
}

// curves gathers points into named series, in the order that they first appear.
type curves struct {
	names  []string
	points map[string]plotter.XYs
}

func (cs *curves) add(name string, x, y float64) {
	if cs.points == nil {
		cs.points = map[string]plotter.XYs{}
	}
	if cs.points[name] == nil {
		cs.names = append(cs.names, name)
	}
	cs.points[name] = append(cs.points[name], plotter.XY{X: x, Y: y})
}

// drawOn draws the series that vary along x, and returns nil if there are none.
func (cs *curves) drawOn(c *Chart) *Chart {
	var xs []float64
	names := slices.DeleteFunc(slices.Clone(cs.names), func(name string) bool {
		points := cs.points[name]
		slices.SortStableFunc(points, func(a, b plotter.XY) int { return cmp.Compare(a.X, b.X) })
		return points[0].X == points[len(points)-1].X
	})
	_, labels := withoutCommonStart(names)
	for k, name := range names {
		c.Add(labels[k], cs.points[name], true, true)
		for _, p := range cs.points[name] {
			xs = append(xs, p.X)
		}
	}
	if xs == nil {
		return nil
	}
	slices.Sort(xs)
	if xs = slices.Compact(xs); xs[0] > 0 && xs[len(xs)-1] > 30*xs[0] {
		c.plot.X.Scale = plot.LogScale{}
	}
	var ticks plot.ConstantTicks
	for k := 0; k < len(xs); k += 1 + len(xs)/10 {
		ticks = append(ticks, plot.Tick{Value: xs[k], Label: strconv.FormatFloat(xs[k], 'g', 4, 64)})
	}
	c.plot.X.Tick.Marker = ticks
	margins(&c.plot.Y)
	return c
}

// sweepCharts has one chart for each option that was swept, and one for the training fraction.
func sweepCharts(r *eval.Report) (sweeps, learning []*Chart) {
	var options []string
	byOption, bySize := map[string]*curves{}, &curves{}
	most := 0.0
	for _, result := range r.Results {
		most = max(most, result.TrainFraction)
	}
	for _, result := range r.Results {
		if result.Score == nil {
			continue
		}
		bySize.add(result.Label, 100*result.TrainFraction, value(r, result.Score))
		for _, s := range result.Settings {
			if byOption[s.Option] == nil {
				options, byOption[s.Option] = append(options, s.Option), &curves{}
			}
			if result.TrainFraction == most {
				byOption[s.Option].add(s.Rest, s.Value, value(r, result.Score))
			}
		}
	}
	for _, option := range options {
		caption := "Against " + option + ". " +
			"The best of these was picked on the test samples; tuning scores an honest choice."
		sweeps = append(sweeps, byOption[option].drawOn(NewChart("sweep-"+option, caption, option, measure(r))))
	}
	const caption = "Against the share of each fold's training samples."
	return sweeps, []*Chart{bySize.drawOn(NewChart("learning", caption, "training samples used (%)", measure(r)))}
}

// convergenceCharts has one chart for each method of reduction, with its first fold at each setting.
func convergenceCharts(r *eval.Report) (charts []*Chart) {
	byMethod, seen := map[string]*Chart{}, map[string]bool{}
	for _, result := range r.Results {
		if result.Score == nil {
			continue
		}
		for _, fit := range result.Folds[0].Reducers {
			method, _, _ := strings.Cut(fit.Stage, "(")
			if byMethod[method] == nil {
				caption := "The loss of " + method + " on the first fold."
				byMethod[method] = NewChart("convergence-"+method, caption, "step", "loss, over its largest size")
				charts = append(charts, byMethod[method])
			}
			if !seen[fit.Stage] {
				name := fmt.Sprintf("%s: %s after %d", fit.Stage, fit.Stop, len(fit.Loss)-1)
				byMethod[method].Add(name, numbered(fit.Loss, 0, 1/cmp.Or(linalg.MaxAbs(fit.Loss), 1)), true, false)
			}
			seen[fit.Stage] = true
		}
	}
	return charts
}

func numbered(values []float64, first int, scale float64) (points plotter.XYs) {
	for k, v := range values {
		points = append(points, plotter.XY{X: float64(first + k), Y: scale * v})
	}
	return points
}

// sampleCharts shows the samples as the best row sees them.
func sampleCharts(r *eval.Report) []*Chart {
	d := r.Details
	places := NewChart("map", "The samples, placed by classical scaling of the pipeline's own distances. "+
		"It was fitted on these same samples, so it is no evidence of accuracy.", "", "")
	spectra := NewChart("singular-values", "The mean singular values of each class, after preparation.",
		"rank", "singular value")
	for class, values := range d.SingularValues {
		name := ""
		if class < len(r.Classes) {
			name = r.Classes[class]
		}
		var points plotter.XYs
		for _, p := range d.Map {
			if p.Class == class {
				points = append(points, plotter.XY{X: p.X, Y: p.Y})
			}
		}
		places.series, spectra.series = class, class
		places.Add(name, points, false, true)
		if r.Results[r.Best].Auto == nil { // whose first view is only one of many
			spectra.Add(name, numbered(values, 1, 1), true, false)
		}
	}
	estimates := NewChart("estimates", "Each held-out estimate, against the truth.", "true", "estimated")
	var points plotter.XYs
	for k := 0; k < len(d.Estimates); k += 1 + len(d.Estimates)/2000 {
		points = append(points, plotter.XY{X: d.Estimates[k][0], Y: d.Estimates[k][1]})
	}
	estimates.Add("", points, false, true)
	isEmpty := func(c *Chart) bool { return c.plot.X.Min > c.plot.X.Max }
	return slices.DeleteFunc([]*Chart{estimates, places, spectra}, isEmpty)
}
