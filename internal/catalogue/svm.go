package catalogue

import (
	"context"

	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

var svm = stage.Def[supportVectors]{
	Name:     "svm",
	Help:     "a support vector machine for each pair of classes; a score is a share of contests won",
	Defaults: supportVectors{c: 10},
	Options: func(o *supportVectors) []stage.Binding {
		price := stage.Number(&o.c, "c", 1e-12, 1e12, "the price of crossing the margin")
		return []stage.Binding{price, o.balance.bind()}
	},
	Does: stage.LearnRule[supportVectors](stage.KernelValues),
}

type supportVectors struct {
	c       float64
	balance balance
}

func (s supportVectors) Fit(ctx context.Context, t stage.Table) (stage.Rule, error) {
	gram, err := t.Among()
	if err != nil {
		return nil, err
	}
	m, err := learn.SVM{C: s.c, Balanced: s.balance.appliesTo(t.Labels)}.Fit(ctx, gram, t.Labels)
	return machine{m}, err
}

type machine struct{ *learn.Machine }

func (m machine) Alone() stage.Rule {
	alone := *m.Machine
	alone.Support = nd.Range(len(m.Support))
	return machine{&alone}
}

// A saved contest is a row of its two classes, its bias, and its number of support vectors.
const contestWidth = 4

// Save writes a row for each contest, and all their slots and weights end to end.
func (m machine) Save(w *modelfile.Writer) {
	var contests, weights []float64
	var slots []int
	for _, c := range m.Contests {
		contests = append(contests, float64(c.First), float64(c.Second), c.Bias, float64(len(c.Slots)))
		slots = append(slots, c.Slots...)
		weights = append(weights, c.Weights...)
	}
	w.Ints("support", m.Support)
	w.Array("contests", nd.Real(contests, len(m.Contests), contestWidth))
	w.Ints("slots", slots)
	w.Floats("weights", weights)
}

func (supportVectors) Load(r *modelfile.Reader, labels learn.Labels) stage.Rule {
	m := &learn.Machine{Classes: labels.Classes, Support: r.Ints("support", modelfile.AnySize)}
	contests := r.Matrix("contests", modelfile.AnySize, contestWidth)
	slots := r.Ints("slots", modelfile.AnySize)
	weights := r.Floats("weights", len(slots))
	for i := range contests.Rows {
		row := contests.Row(i)
		count := int(row[3])
		if !r.Require(count >= 0 && count <= len(slots)) {
			break
		}
		m.Contests = append(m.Contests, learn.Contest{
			First: int(row[0]), Second: int(row[1]), Bias: row[2], Slots: slots[:count], Weights: weights[:count],
		})
		slots, weights = slots[count:], weights[count:]
	}
	r.Fail(m.Check())
	return machine{m}
}
