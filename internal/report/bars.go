package report

import (
	"cmp"

	"github.com/subtend/subtend/eval"
)

// A Scale places the best row's accuracy, its interval and guessing on a line from 0 to 1.
type Scale struct{ Accuracy, From, Span, Baseline float64 }

func scaleOf(r *eval.Report) *Scale {
	best := r.Results[r.Best]
	if best.Classification == nil {
		return nil
	}
	accuracy, interval := headline(r, best.Score)
	return &Scale{accuracy, interval[0], interval[1] - interval[0], baseline(best.Classification, r.Uneven)}
}

// A Bar is the best row's result for one person, or other group.
type Bar struct {
	Name, Figure string
	Length       float64 // from 0 to 1: the accuracy, or the error over the largest one
}

// groupBars has a bar for each of the hardest groups.
func groupBars(r *eval.Report) (bars []Bar) {
	const mostBars = 8
	groups := hardestFirst(r)
	for _, g := range groups[:min(len(groups), mostBars)] {
		whole := 100.0
		if g.RMSE != nil {
			whole = cmp.Or(*groups[0].RMSE, 1)
		}
		bars = append(bars, Bar{g.Name, groupFigure(r, g), foldValue(r, g) / whole})
	}
	return bars
}
