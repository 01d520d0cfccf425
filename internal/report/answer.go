package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
)

// An Answer is what an evaluation comes to, in sentences. It is that of the best row.
type Answer struct {
	Figure, Claim string   // as in "94.6%", and "right on people that it has never seen"
	Context       []string // what to set the figure beside
	Confused      []string // the commonest mistakes; none for a regression
	Hard          string   // who is hardest; empty if the samples have no groups
	Next          []Advice
}

// Explain sums up a report.
func Explain(r *eval.Report) Answer {
	best := r.Results[r.Best]
	a := Answer{Hard: hardest(r), Next: advise(r)}
	a.Figure, a.Claim = figure(best.Classification, best.Regression, r.Uneven)
	a.Claim += " " + testedOn(r)
	a.Context = []string{beside(best.Classification, best.Regression, r.Uneven)}
	if before := best.Unadapted; before != nil {
		unadapted, _ := figure(before.Classification, before.Regression, r.Uneven)
		a.Claim += ", after learning each user"
		a.Context = append(a.Context, fmt.Sprintf("Without that learning, it got %s.", unadapted))
	}
	if best.Recentred {
		a.Context = append(a.Context, "It used the held-out recordings, without their labels, to recentre them.")
	}
	if len(r.Results) > 1 {
		const format = "It comes from row %d, the best of %d on these same samples."
		a.Context = append(a.Context, fmt.Sprintf(format, r.Best+1, len(r.Results)))
	}
	if best.Classification != nil {
		a.Confused = confusionSentences(r.Classes, best.Confusion)
	}
	return a
}

// ExplainEstimate says how good a model is likely to be, from the scores that auto chose it by.
func ExplainEstimate(f *eval.Fitted) []string {
	e := f.Estimate
	value, claim := figure(e.Classification, e.Regression, e.Uneven)
	leftOut := map[string]string{data.Subject: "person"}[e.LeftOut]
	among := ""
	if e.Samples < f.Samples {
		among = fmt.Sprintf(", among %d of the samples", e.Samples)
	}
	const format = "While choosing, it got %s %s with each %s left out in turn%s."
	return []string{
		fmt.Sprintf(format, value, claim, cmp.Or(leftOut, e.LeftOut), among),
		beside(e.Classification, e.Regression, e.Uneven),
		"Those answers also guided the choice, so the figure may flatter. subtend eval gives an independent one.",
	}
}

// figure returns the number to go by, and what it measures. One of c and fit is nil.
func figure(c *eval.Classification, fit *eval.Regression, uneven bool) (value, claim string) {
	switch {
	case fit != nil:
		return digits(fit.RMSE), "root mean square error"
	case uneven:
		return percent(c.BalancedAccuracy) + "%", "right, counting every class equally,"
	}
	return percent(c.Accuracy) + "%", "right"
}

// beside says how sure a figure is, and what no skill at all would give.
func beside(c *eval.Classification, fit *eval.Regression, uneven bool) string {
	if fit != nil {
		return fmt.Sprintf("R² is %.4f, where 1 is perfect and always guessing the mean gives 0.", fit.R2)
	}
	_, interval := accuracyOf(c, uneven)
	guess := "Guessing"
	if baseline(c, uneven) != c.Chance {
		guess = "Always naming the commonest class"
	}
	const format = "%s would get %s%%. The 95%% interval is %s to %s."
	return fmt.Sprintf(format, guess, percent(baseline(c, uneven)), percent(interval[0]), percent(interval[1]))
}

// baseline is the accuracy that takes no skill. It is chance, unless naming the commonest class does plainly better.
func baseline(c *eval.Classification, uneven bool) float64 {
	const plainlyBetter = 0.02
	if !uneven && c.Majority > c.Chance+plainlyBetter {
		return c.Majority
	}
	return c.Chance
}

// testedOn says what the held-out samples were, and so what the figure holds for.
func testedOn(r *eval.Report) string {
	best, samples := r.Results[r.Best], "held-out samples"
	if column, byGroup := strings.CutPrefix(r.Split, "by:"); byGroup {
		samples = "each held-out " + column
	}
	switch {
	case r.Within != "":
		return fmt.Sprintf("on %s, with a model for each %s", samples, r.Within)
	case r.Strangers && (best.Unadapted != nil || best.Recentred):
		return "on new people"
	case r.Strangers:
		return "on people that it has never seen"
	case r.Acquaintances:
		return "on " + samples + ", with the same people in training"
	}
	return "on " + samples
}

// A mistake is one cell of a confusion matrix, off its diagonal.
type mistake struct{ truth, answer, count, outOf int }

func (m mistake) share() float64 { return float64(m.count) / float64(m.outOf) }

// mistakes lists them by the share of its class that each takes, the largest first.
func mistakes(confusion [][]int) (all []mistake) {
	for truth, counts := range confusion {
		for answer, count := range counts {
			if answer != truth && count > 0 {
				all = append(all, mistake{truth, answer, count, sum(counts)})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b mistake) int { return cmp.Compare(b.share(), a.share()) })
	return all
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

func confusionSentences(classes []string, confusion [][]int) (sentences []string) {
	const mostNamed = 3
	all := mistakes(confusion)
	if all == nil {
		return []string{"No class was ever taken for another."}
	}
	for _, m := range all[:min(len(all), mostNamed)] {
		const format = "%q was taken for %q in %d of %d answers (%s%%)."
		sentence := fmt.Sprintf(format, classes[m.truth], classes[m.answer], m.count, m.outOf, percent(m.share()))
		sentences = append(sentences, sentence)
	}
	return sentences
}

// hardestFirst returns the best row's result for each person, or other group.
func hardestFirst(r *eval.Report) []eval.FoldResult {
	return slices.SortedStableFunc(slices.Values(r.Results[r.Best].Groups), func(a, b eval.FoldResult) int {
		if a.RMSE != nil {
			a, b = b, a
		}
		return cmp.Compare(foldValue(r, a), foldValue(r, b))
	})
}

// groupFigure is foldValue as text.
func groupFigure(r *eval.Report, f eval.FoldResult) string {
	if f.RMSE != nil {
		return digits(*f.RMSE)
	}
	return percent(foldValue(r, f)/100) + "%"
}

func hardest(r *eval.Report) string {
	groups := hardestFirst(r)
	if len(groups) < 2 {
		return ""
	}
	worst, best := groups[0], groups[len(groups)-1]
	if groupFigure(r, worst) == groupFigure(r, best) {
		return fmt.Sprintf("Every %s got %s.", r.GroupColumn, groupFigure(r, best))
	}
	const format = "The hardest %s was %q, at %s. The easiest got %s."
	return fmt.Sprintf(format, r.GroupColumn, worst.Name, groupFigure(r, worst), groupFigure(r, best))
}
