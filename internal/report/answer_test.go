package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/pipe"
)

// byPerson is a report of auto on three strangers, which got 60 of 90 right.
func byPerson() *eval.Report {
	person := func(name string, accuracy, balanced float64) eval.FoldResult {
		return eval.FoldResult{Name: name, Accuracy: &accuracy, BalancedAccuracy: &balanced}
	}
	score := &eval.Score{
		Classification: &eval.Classification{
			Accuracy: 60.0 / 90, Interval: [2]float64{0.3, 0.9}, Chance: 1.0 / 3, Majority: 1.0 / 3,
			BalancedAccuracy: 0.6, BalancedInterval: [2]float64{0.5, 0.65},
			Confusion: [][]int{{25, 5, 0}, {4, 26, 0}, {0, 21, 9}},
		},
		Auto:   &eval.Choice{},
		Groups: []eval.FoldResult{person("ann", 0.8, 0.4), person("bo", 0.5, 0.6), person("cy", 0.7, 0.8)},
	}
	return &eval.Report{
		Samples: 90, Split: "by:subject", Classes: []string{"a", "b", "c"}, GroupColumn: "subject", Strangers: true,
		Results: []eval.Result{{Score: score, TrainFraction: 1}},
	}
}

func TestTheAnswerFollowsTheResult(t *testing.T) {
	for name, c := range map[string]struct {
		change     func(*eval.Report, *eval.Score)
		has, lacks string // phrases, with a bar between
	}{
		"strangers": {
			func(*eval.Report, *eval.Score) {},
			`66.7% right on people that it has never seen|Guessing would get 33.3%|30.0 to 90.0|` +
				`["c" was taken for "b" in 21 of 30 answers (70.0%). "a" was|subject was "bo", at 50.0%|` +
				`Record more people|--adapt all|Make "c" and "b" more distinct|subtend train`,
			"inspect|-p auto|--split",
		},
		"uneven classes": {
			func(r *eval.Report, s *eval.Score) { r.Uneven, s.Majority = true, 0.7 },
			`60.0% right, counting every class equally|Guessing would get 33.3%|50.0 to 65.0|` +
				`subject was "ann", at 40.0%`,
			"Record more",
		},
		"a commonest class": {
			func(_ *eval.Report, s *eval.Score) { s.Majority = 0.45 },
			"Always naming the commonest class would get 45.0%", "Guessing",
		},
		"people on both sides": {
			func(r *eval.Report, _ *eval.Score) { r.Split, r.Strangers, r.Acquaintances = "kfold:5", false, true },
			"with the same people in training|--split by:subject", "--adapt|right on people",
		},
		"adapted": {
			func(_ *eval.Report, s *eval.Score) {
				s.Unadapted = &eval.Score{Classification: &eval.Classification{Accuracy: 0.5}}
			},
			"66.7% right on new people, after learning each user|Without that learning, it got 50.0%",
			"never seen|--adapt",
		},
		"no skill": {
			func(_ *eval.Report, s *eval.Score) { s.BalancedAccuracy = 0.42 }, // two standard errors are 0.099
			"not clearly better than guessing|subtend inspect", "subtend train|--adapt",
		},
		"two sessions, and a stray mistake": {
			func(r *eval.Report, s *eval.Score) {
				r.Split, r.GroupColumn, r.Strangers = "by:session", "session", false
				s.Confusion = [][]int{{9, 1, 0}, {0, 10, 0}, {0, 0, 10}}
			},
			"on each held-out session|Record another session|name them in a subject column", "more distinct",
		},
		"a pipeline that cannot adapt": {
			func(_ *eval.Report, s *eval.Score) { s.Auto = nil },
			"-p auto|--calibrate", "--adapt",
		},
		"numbers": {
			func(r *eval.Report, s *eval.Score) {
				r.Classes, s.Classification, s.Regression = nil, nil, &eval.Regression{RMSE: 2, R2: 0.5}
				s.Groups = []eval.FoldResult{{Name: "ann", RMSE: new(1.0)}, {Name: "bo", RMSE: new(3.0)}}
			},
			`2 root mean square error|R² is 0.5000|subject was "bo", at 3`, "taken for|--adapt",
		},
	} {
		r := byPerson()
		c.change(r, r.Results[0].Score)
		text := fmt.Sprint(Explain(r))
		for phrase := range strings.SplitSeq(c.has, "|") {
			if !strings.Contains(text, phrase) {
				t.Errorf("%s: %q is not in %s", name, phrase, text)
			}
		}
		for phrase := range strings.SplitSeq(c.lacks, "|") {
			if strings.Contains(text, phrase) {
				t.Errorf("%s: %q is in %s", name, phrase, text)
			}
		}
	}
}

func TestLightViewsShareARow(t *testing.T) {
	views := []pipe.View{{Words: "a", Share: 0.7}, {Words: "b", Share: 0.2}, {Words: "c", Share: 0.1}}
	if got := fmt.Sprint(Views(views, 2).Rows[1:]); got != "[[70.0% a] [30.0% in 2 lighter views]]" {
		t.Error(got)
	}
}
