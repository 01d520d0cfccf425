package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/report"
	"github.com/subtend/subtend/pipe"
)

// showPipelineFlag adds the flag that asks for a pipeline's text beside its description.
func (a *app) showPipelineFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().BoolVar(&a.showPipeline, "show-pipeline", false, usage+", on one line however long")
}

// printReport writes an evaluation, and returns errReported if some row failed.
func (a *app) printReport(r *eval.Report) error {
	if a.json {
		a.report(r.Notes, r.Skipped)
		a.printJSON(r)
		return a.reportFailures(r)
	}
	_, choice := report.AutoRow(r)
	a.report(report.OtherNotes(r.Notes, choice), r.Skipped)
	a.printResults(r)
	a.printAdvice(report.Explain(r).Next)
	return a.reportFailures(r)
}

// printResults writes the tables, and then what they come to.
func (a *app) printResults(r *eval.Report) {
	a.printComparison(r)
	a.printFolds(r)
	a.printChoices(r)
	a.printAnswer(report.Explain(r))
}

func (a *app) reportFailures(r *eval.Report) (err error) {
	for i, result := range r.Results {
		if result.Score == nil {
			a.complain(fmt.Errorf("row %d: %s", i+1, result.Error))
			err = errReported
		}
	}
	return err
}

func (a *app) printComparison(r *eval.Report) {
	facts := []string{count(r.Samples, "sample", "samples")}
	if r.Duplicates > 0 {
		facts = append(facts, count(r.Duplicates, "copy", "copies"))
	}
	if len(r.Classes) > 0 {
		facts = append(facts, count(len(r.Classes), "class", "classes"))
	}
	a.say("%s, split %s", strings.Join(facts, ", "), report.SplitText(r))
	comparison, shared := report.Comparison(r)
	if shared != "" {
		a.say("every row starts: %s |", shared)
	}
	a.printBlock(comparison)
}

// printBlock writes a table after an empty line.
func (a *app) printBlock(t report.Table) {
	a.printf("\n")
	a.printTable(t.Align, t.Rows)
}

func (a *app) printFolds(r *eval.Report) {
	const mostColumns, mostRandomFolds = 8, 10
	folds := len(r.Results[r.Best].Folds)
	if folds == 1 || folds > mostRandomFolds && !strings.HasPrefix(r.Split, "by:") {
		return
	}
	for lo := 0; lo < len(r.Results); lo += mostColumns {
		a.printBlock(report.Folds(r, lo, lo+mostColumns))
	}
}

// printChoices says what each fold chose: by tuning as text, and by auto in words, unless the text was asked for.
func (a *app) printChoices(r *eval.Report) {
	if row, choice := report.AutoRow(r); choice != nil {
		lead := report.TakenFor(choice)
		if len(r.Results) > 1 {
			lead = fmt.Sprintf("In row %d, %s", row+1, lead)
		}
		a.printf("\n")
		a.printViews(lead, choice.Views)
	}
	for row, result := range r.Results {
		t, chooses := report.Chosen(r, row)
		switch {
		case !chooses:
		case a.showPipeline:
			a.unwrapped(func() { a.printBlock(t) })
		case result.Auto == nil:
			a.printBlock(t)
		}
	}
}

// printViews writes a sentence, and the table of views that it leads into.
func (a *app) printViews(lead string, views []pipe.View) {
	mostViews := 10
	if a.showPipeline {
		mostViews = len(views)
	}
	a.say("%s", lead)
	t := report.Views(views, mostViews)
	a.printTable(t.Align, t.Rows)
}

func (a *app) printAnswer(answer report.Answer) {
	a.printf("\n")
	a.say("Result: %s %s.", answer.Figure, answer.Claim)
	a.sayEach(answer.Context...)
	a.sayEach(answer.Confused...)
	if answer.Hard != "" {
		a.sayEach(answer.Hard)
	}
}

func (a *app) printAdvice(next []report.Advice) {
	if next != nil {
		a.printf("\nWhat to try next:\n")
	}
	for _, advice := range next {
		a.sayEach(advice.String())
	}
}

// sayEach writes some sentences, indented under the line before them.
func (a *app) sayEach(sentences ...string) {
	const hanging = 4
	for _, sentence := range sentences {
		a.printWrapped("  "+plain(sentence), hanging)
	}
}
