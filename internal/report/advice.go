package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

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

	goodEnough     = 0.97 // an accuracy, or R², past which more work gains little
	oftenConfused  = 0.1  // of a class's samples, taken for one other class
	fewestMistakes = 5    // of one kind, under which they may well be chance
	wideInterval   = 0.2  // between its ends
	enoughGroups   = 8    // past which a wide interval shows that people or sessions differ, and not that they are few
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

	add(!hasSkill && hasRoom, "This is not clearly better than guessing, so check how the samples are read",
		"subtend inspect DATA -o samples.png")
	add(r.Acquaintances && r.Within == "" && len(best.Groups) > 1 && r.GroupColumn == data.Subject,
		"See how it does on people that it has never seen", "--split by:subject")
	add(hasRoom && !triedAuto, "Compare it with the default", "-p auto")
	if more := tooFew(r); width > wideInterval && more != "" {
		add(true, "Record "+more+", as so few leave the figure this uncertain", "")
	}
	if hasRoom && hasSkill && r.Strangers && best.Unadapted == nil && best.Classification != nil {
		add(best.Auto != nil, "See what it gains by learning each new person, without labels", "--adapt all")
		add(best.Auto == nil, "See what it gains from one labelled example of each class", "--calibrate 1")
	}
	if m, found := habitualMistake(r); found && hasSkill {
		const format = "Make %q and %q more distinct, or give them one label"
		add(true, fmt.Sprintf(format, r.Classes[m.truth], r.Classes[m.answer]), "")
	}
	add(hasRoom && hasSkill && !triedFewer, "See whether more recordings would help", "--train-fraction 0.25,0.5,1")
	add(!r.Strangers && !r.Acquaintances && r.Within == "",
		"If several people were recorded, name them in a subject column or by folder", "--paths '{subject}/{label}/*'")
	if hasSkill {
		all = append(all, Advice{"Save a model, with the same options for the data", "subtend train DATA -o MODEL"})
	}
	return all
}

// tooFew says what more would narrow the interval. It is empty if there are groups enough, which simply differ.
func tooFew(r *eval.Report) string {
	groups := len(r.Results[r.Best].Groups)
	switch {
	case !strings.HasPrefix(r.Split, "by:") && r.Within == "":
		return "more examples"
	case groups >= enoughGroups:
		return ""
	case r.GroupColumn == data.Subject:
		return "more people"
	}
	return "another " + r.GroupColumn + " or several"
}

// habitualMistake returns the best row's commonest mistake, if it is common and there are classes to spare.
func habitualMistake(r *eval.Report) (m mistake, found bool) {
	if len(r.Classes) <= 2 {
		return m, false
	}
	for _, m := range mistakes(r.Results[r.Best].Confusion) {
		if m.share() >= oftenConfused && m.count >= fewestMistakes {
			return m, true
		}
	}
	return m, false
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
