package eval

import (
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/auto"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/pipe"
)

// A Choice is what auto made of the samples, in words.
type Choice struct {
	// TakenFor is what it took the samples for. There are several only if the folds disagreed.
	TakenFor []string `json:"taken_for"`
	// Views are those that it kept, the heaviest first. In an evaluation, each has its mean share over the folds.
	Views []pipe.View `json:"views"`
}

// Notes returns the notes that say the same as the Choice, which may be nil.
func (c *Choice) Notes() (notes []string) {
	if c != nil {
		for _, name := range c.TakenFor {
			notes = append(notes, auto.Note(name))
		}
	}
	return notes
}

// choiceOf sums up the trials in which auto chose the pipeline. It is nil if there are none.
func choiceOf(trials ...trial) *Choice {
	var c Choice
	var specs []notation.Spec
	for _, t := range trials {
		if t.TakenFor == "" {
			continue
		}
		specs = append(specs, t.chosen)
		if !slices.Contains(c.TakenFor, t.TakenFor) {
			c.TakenFor = append(c.TakenFor, t.TakenFor)
		}
	}
	if specs == nil {
		return nil
	}
	c.Views = notation.MeanViews(specs)
	return &c
}

// groupColumn names what the results are broken down by: the groups of the split, or else people. It may be empty.
func (st *study) groupColumn() string {
	switch {
	case st.withinColumns != "":
		return st.withinColumns
	case st.split.kind == "by":
		return st.split.column
	case st.groups != nil:
		return data.Subject
	}
	return ""
}

// whoIsTested reports whether the folds test only people that they do not train on, or some that they do.
// It is neither if the samples do not all name their people, or if those are the classes.
func (st *study) whoIsTested(jobs []job) (strangers, acquaintances bool) {
	people, err := data.Column(st.samples, data.Subject)
	isOwnClass := func(person string, s data.Sample) bool { return person == s.Label }
	if err != nil || slices.EqualFunc(people, st.samples, isOwnClass) {
		return false, false
	}
	for _, j := range jobs {
		trained := map[string]bool{}
		for _, i := range j.train {
			trained[people[i]] = true
		}
		if slices.ContainsFunc(j.test, func(i int) bool { return trained[people[i]] }) {
			return false, true
		}
	}
	return true, false
}

// groupResults pools one row's answers for each value of the groupColumn.
func (st *study) groupResults(jobs []job, row int) (results []FoldResult) {
	keys := st.within
	if keys == nil {
		keys = st.groups
	}
	if keys == nil {
		return nil
	}
	var tested []int
	var scores [][]float64
	for _, j := range jobs {
		tested, scores = append(tested, j.test...), append(scores, j.trials[row].Scores...)
	}
	for _, j := range jobsByKey(keys, tested, scores) {
		results = append(results, st.foldResult(j, 0))
	}
	return results
}

// jobsByKey makes a job with one trial for each key of some samples, which have been given those scores.
func jobsByKey(keys []string, samples []int, scores [][]float64) []job {
	var own []string
	for _, i := range samples {
		own = append(own, keys[i])
	}
	names, places := data.Index(own)
	jobs := make([]job, len(names))
	for k, name := range names {
		jobs[k] = job{fold: fold{name: name, group: name}, trials: make([]trial, 1)}
	}
	for k, place := range places {
		j := &jobs[place]
		j.test, j.trials[0].Scores = append(j.test, samples[k]), append(j.trials[0].Scores, scores[k])
	}
	return jobs
}

// An Estimate is how auto's choice did on the training samples, each predicted without those that LeftOut names.
// The same predictions guided the choice, and the stages were fitted on all the samples, so it is a rough guide.
// Run gives a figure that has neither fault.
type Estimate struct {
	// LeftOut is the column whose groups were left out in turn, or "sample".
	LeftOut string `json:"left_out"`
	Samples int    `json:"samples"` // that were predicted; a large set makes its choice on only some
	Uneven  bool   `json:"uneven"`
	*Classification
	*Regression
}

// estimate marks the held-out scores that auto chose by. It is nil if auto did not choose.
func (st *study) estimate(choice auto.Choice) (*Estimate, error) {
	if choice.Scores == nil {
		return nil, nil
	}
	var rows []int
	var scores [][]float64
	for k, i := range choice.Rows {
		if !st.isSplice(i) {
			rows, scores = append(rows, i), append(scores, choice.Scores.Row(k))
		}
	}
	e := &Estimate{LeftOut: "sample", Samples: len(rows), Uneven: st.labels(rows).Uneven()}
	keys := make([]string, len(st.samples))
	switch {
	case st.wholeGroups(st.training(choice.Rows)) != nil:
		e.LeftOut, keys = st.groupColumn(), st.groups
	case st.split.people != "":
		e.LeftOut = st.split.people
	case st.split.together != "":
		e.LeftOut = st.split.together
	}
	score, err := st.score(jobsByKey(keys, rows, scores), 0, false)
	if err != nil {
		return nil, err
	}
	e.Classification, e.Regression = score.Classification, score.Regression
	return e, nil
}
