package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
)

// Advice is something to try next. Its Command, if it has one, is a command or options to add to eval.
type Advice struct{ Text, Command string }

func (a Advice) String() string {
	if a.Command == "" {
		return a.Text + "."
	}
	return a.Text + ": " + a.Command
}

const (
	mostAdvice = 3

	goodEnough    = 0.97 // an accuracy, or R², past which more work gains little
	oftenConfused = 0.1  // of a class's samples, taken for one other class
	wideInterval  = 0.2  // between its ends
	enoughPeople  = 8    // past which a wide interval shows that people differ, and not that they are few
)

// advise says what is worth trying after an evaluation, the most useful first.
func advise(r *eval.Report) (all []Advice) {
	add := func(applies bool, text, command string) {
		if applies && len(all) < mostAdvice {
			all = append(all, Advice{text, command})
		}
	}
	best := r.Results[r.Best]
	quality, width, hasSkill := standing(r)
	hasRoom := quality < goodEnough
	triedAuto := slices.ContainsFunc(r.Results, func(result eval.Result) bool {
		return result.Score != nil && result.Auto != nil
	})
	triedFewer := slices.ContainsFunc(r.Results, func(result eval.Result) bool { return result.TrainFraction < 1 })
	fewPeople := r.Strangers && len(best.Groups) < enoughPeople

	add(!hasSkill && hasRoom, "This is not clearly better than guessing, so check that the samples are read as you meant",
		"subtend inspect DATA -o samples.png")
	add(r.Acquaintances && r.Within == "" && len(best.Groups) > 1 && r.GroupColumn == data.Subject,
		"See how it does on people that it has never seen", "--split by:subject")
	add(hasRoom && !triedAuto, "Compare it with the default", "-p auto")
	add(width > wideInterval && fewPeople, "Record more people, as so few leave the figure this uncertain", "")
	add(width > wideInterval && !r.Strangers, "Record more samples, as so few leave the figure this uncertain", "")
	if hasRoom && hasSkill && r.Strangers && best.Unadapted == nil && best.Classification != nil {
		add(best.Auto != nil, "See what it gains by learning each new person, without labels", "--adapt all")
		add(best.Auto == nil, "See what it gains from one labelled example of each class", "--calibrate 1")
	}
	if hasSkill && best.Classification != nil {
		if all := mistakes(best.Confusion); all != nil && all[0].share() >= oftenConfused && len(r.Classes) > 2 {
			const format = "Make %q and %q more distinct, or give them one label"
			add(true, fmt.Sprintf(format, r.Classes[all[0].truth], r.Classes[all[0].answer]), "")
		}
	}
	add(hasRoom && hasSkill && !triedFewer, "See whether more recordings would help", "--train-fraction 0.25,0.5,1")
	add(!r.Strangers && !r.Acquaintances && r.Within == "",
		"If several people were recorded, say who is who, so that each can be held out", "--paths, or a subject column")
	if hasSkill {
		all = append(all, Advice{"Save a model, with the same options for the data", "subtend train DATA -o MODEL"})
	}
	return all
}

// standing returns the best row's accuracy or R², the width of its interval, and whether it clearly beats guessing.
func standing(r *eval.Report) (quality, width float64, hasSkill bool) {
	best := r.Results[r.Best]
	if best.Regression != nil {
		return best.R2, 0, best.R2 > 0
	}
	accuracy, interval := headline(r, best.Score)
	return accuracy, interval[1] - interval[0], beatsGuessing(best.Classification, r.Samples)
}

// beatsGuessing reports whether the balanced accuracy is two standard errors above chance, on these people's samples.
// With k classes, of which class c has n_c, a guesser's has the variance Σ chance (1 − chance) / n_c / k².
// The interval would not do: with two or three people it is so wide that nothing beats guessing.
func beatsGuessing(c *eval.Classification, samples int) bool {
	const standardErrors = 2
	answers, variance := 0, 0.0
	for _, counts := range c.Confusion {
		if n := sum(counts); n > 0 {
			answers += n
			variance += c.Chance * (1 - c.Chance) / float64(n) * c.Chance * c.Chance
		}
	}
	repeats := max(1, float64(answers)/float64(samples)) // which add no evidence
	return c.BalancedAccuracy > c.Chance+standardErrors*math.Sqrt(variance*repeats)
}
