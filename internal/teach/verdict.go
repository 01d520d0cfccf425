package teach

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/teach/takes"
)

const (
	// enoughTakes is how many a class should have.
	enoughTakes = 10
	// goodRecall is the share of a class that must be named rightly, for it to need no more takes.
	goodRecall = 0.9
)

// A verdict is how models did on takes that they had not been trained on.
type verdict struct {
	Failure  string      `json:"failure,omitempty"` // why there is no figure
	ByPerson bool        `json:"by_person"`
	Right    int         `json:"right"`
	Tested   int         `json:"tested"`
	Interval *[2]float64 `json:"interval"` // 95%, for Right over Tested
	Balanced *float64    `json:"balanced"` // the mean over the classes, where their sizes are uneven

	Classes   []string       `json:"classes"`
	Confusion [][]int        `json:"confusion"` // true class, then answer
	Mistakes  map[int]string `json:"mistakes"`  // the wrong answers, by the numbers of their takes
	Notes     []string       `json:"notes"`
}

// evaluate gives the figures that eval gives for the folder.
func evaluate(ctx context.Context, set *data.Set, all []takes.Take, seed uint64) *verdict {
	if class := heldOnce(all); class != "" {
		const format = "every take of “%s” is from one recording, so none can test it; record it once more"
		return &verdict{Failure: fmt.Sprintf(format, class)}
	}
	report, err := eval.Run(ctx, set, []string{"auto"}, eval.Options{Seed: seed})
	if err != nil {
		return &verdict{Failure: err.Error()}
	}
	result, answers := report.Results[report.Best], map[int]string{}
	for _, p := range result.Predictions {
		isIt := func(t takes.Take) bool { return t.File == filepath.Base(p.Sample) }
		if at := slices.IndexFunc(all, isIt); at >= 0 {
			answers[all[at].Number] = p.Answer
		}
	}
	v := newVerdict(all, answers, report.Split == "by:"+data.Subject)
	v.Interval, v.Notes = &result.Interval, report.Notes
	if report.Uneven {
		v.Balanced = &result.BalancedAccuracy
	}
	return v
}

// heldOnce returns a class whose takes are all windows of one recording, where there is no other person to test on.
func heldOnce(all []takes.Take) string {
	if countDistinct(all, personOf) > 1 {
		return ""
	}
	for _, t := range all {
		same := slices.DeleteFunc(slices.Clone(all), func(other takes.Take) bool { return other.Class != t.Class })
		if len(same) > 1 && countDistinct(same, recordingOf) == 1 {
			return t.Class
		}
	}
	return ""
}

// newVerdict counts the answers, which are by the numbers of the takes.
func newVerdict(all []takes.Take, answers map[int]string, byPerson bool) *verdict {
	v := &verdict{ByPerson: byPerson, Mistakes: map[int]string{}}
	tested := slices.DeleteFunc(slices.Clone(all), func(t takes.Take) bool { return answers[t.Number] == "" })
	list := func(class string) {
		if !slices.Contains(v.Classes, class) {
			v.Classes = append(v.Classes, class)
		}
	}
	for _, t := range tested {
		list(t.Class)
	}
	for _, t := range tested {
		list(answers[t.Number])
	}
	for range v.Classes {
		v.Confusion = append(v.Confusion, make([]int, len(v.Classes)))
	}
	for _, t := range tested {
		answer := answers[t.Number]
		v.Confusion[slices.Index(v.Classes, t.Class)][slices.Index(v.Classes, answer)]++
		if answer != t.Class {
			v.Mistakes[t.Number] = answer
		}
	}
	v.Tested, v.Right = len(tested), len(tested)-len(v.Mistakes)
	return v
}

// advice says what a class needs most, or returns "". The verdict may be nil.
func advice(class string, own []takes.Take, people []string, v *verdict) string {
	for _, person := range people {
		if len(own) > 0 && !slices.ContainsFunc(own, func(t takes.Take) bool { return t.Person == person }) {
			return fmt.Sprintf("It needs takes by “%s”.", person)
		}
	}
	if rival, wrong, tested := v.confusedWith(class); float64(tested-wrong) < goodRecall*float64(tested) {
		const format = "%d of %d were missed, most often as “%s”. Record more, or make the two more different."
		return fmt.Sprintf(format, wrong, tested, rival)
	}
	if len(own) < enoughTakes {
		return fmt.Sprintf("Record %d more.", enoughTakes-len(own))
	}
	return ""
}

// confusedWith returns the commonest wrong answer for a class, and how many of its takes were missed and tested.
func (v *verdict) confusedWith(class string) (rival string, wrong, tested int) {
	if v == nil || !slices.Contains(v.Classes, class) {
		return "", 0, 0
	}
	most := 0
	for j, count := range v.Confusion[slices.Index(v.Classes, class)] {
		tested += count
		if v.Classes[j] == class {
			continue
		}
		wrong += count
		if count > most {
			rival, most = v.Classes[j], count
		}
	}
	return rival, wrong, tested
}
