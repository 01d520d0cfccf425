package pipe

import (
	"context"

	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

var learnerStages = []*stage{
	{
		name: "knn", in: distances, out: scores, regresses: true,
		help:    "the nearest training samples vote; a score is a share of the votes",
		options: []Option{whole("k", 5, 1, 10000, "how many vote")},
		fitRule: func(_ context.Context, a args, t *training, _ func() (*nd.Matrix, error)) (learn.Rule, error) {
			return learn.KNN{K: a.int("k")}.Fit(t.Labels)
		},
		saveRule: func(*writer, learn.Rule) {},
		loadRule: func(a args, t *training, r *reader) learn.Rule {
			rule, err := learn.KNN{K: a.int("k")}.Fit(t.Labels)
			r.fail(err)
			return rule
		},
	},
	{
		name: "mdm", in: distances, out: scores, fitScorer: fitMeans, loadScorer: loadMeans,
		help: "the nearest class mean; the scores are a softmax of minus the squared distances",
	},
	{
		name: "logistic", in: vectors, out: scores, fitScorer: fitLinear, loadScorer: loadLinear, implies: []*stage{euclidStage},
		help:    "multinomial logistic regression, with no standardising; the scores are its probabilities",
		options: []Option{number("c", 1, 1e-12, 1e12, "the inverse of the penalty on weights")},
	},
	{
		name: "svm", in: kernelValues, out: scores,
		help:    "a support vector machine for each pair of classes; a score is a share of contests won",
		options: []Option{number("c", 10, 1e-12, 1e12, "the price of crossing the margin")},
		fitRule: func(ctx context.Context, a args, t *training, table func() (*nd.Matrix, error)) (learn.Rule, error) {
			gram, err := table()
			if err != nil {
				return nil, err
			}
			return learn.SVM{C: a.float("c")}.Fit(ctx, gram, t.Labels)
		},
		saveRule: saveMachine,
		loadRule: loadMachine,
	},
}

// saveMachine writes a row for each contest (its classes, bias and number of
// support vectors), and all their slots and weights end to end.
func saveMachine(w *writer, rule learn.Rule) {
	m := rule.(*learn.Machine)
	var contests, weights []float64
	var slots []int
	for _, c := range m.Contests {
		contests = append(contests, float64(c.First), float64(c.Second), c.Bias, float64(len(c.Slots)))
		slots, weights = append(slots, c.Slots...), append(weights, c.Weights...)
	}
	w.ints("support", m.Support)
	w.array("contests", nd.Real(contests, len(m.Contests), 4))
	w.ints("slots", slots)
	w.floats("weights", weights)
}

func loadMachine(_ args, t *training, r *reader) learn.Rule {
	m := &learn.Machine{Classes: t.Labels.Classes, Support: r.ints("support", anySize)}
	contests, slots := r.matrix("contests", anySize, 4), r.ints("slots", anySize)
	weights := r.floats("weights", len(slots))
	for i := range contests.Rows {
		row := contests.Row(i)
		n := int(row[3])
		if !r.require(n >= 0 && n <= len(slots)) {
			break
		}
		m.Contests = append(m.Contests, learn.Contest{First: int(row[0]), Second: int(row[1]), Bias: row[2], Slots: slots[:n], Weights: weights[:n]})
		slots, weights = slots[n:], weights[n:]
	}
	r.fail(m.Check())
	return m
}
