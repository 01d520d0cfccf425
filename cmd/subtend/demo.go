package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/report"
	"github.com/subtend/subtend/internal/survey"
)

// papersMethods are four of the radar paper, and then the reducer of the covariance paper.
var papersMethods = []string{
	"db | yen | pca-knn",
	"db | yen | pca-locsvm64",
	"db | yen | gaussian-svd",
	"db | yen | grassmann-svd",
	"db | resize(rows=24) | cov | isometry | tangent-lr",
}

// A demo is a tour of the product on simulated gestures.
type demo struct {
	*app
	set    *data.Set
	output *reportFlags
	story  *console // which is standard error under --json
}

func (a *app) demo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Simulate radar gestures, compare methods on them, and write a report",
		Args:  cobra.NoArgs,
	}
	output := addReportFlags(cmd, "subtend-demo.html")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		study := usualStudy
		study.Seed = a.seed
		set, err := study.Set()
		if err = cmp.Or(err, output.check()); err != nil {
			return err
		}
		d := demo{a, set, output, &a.console}
		if a.json {
			d.story = new(newConsole(a.notes, a.notes))
		}
		d.story.say("The data are simulated: %d people wave, pinch, swipe and click at a 24 GHz radar.", study.People)
		for _, part := range []func(context.Context) error{d.compare, d.mixPeople, d.adapt, d.weigh} {
			if err := part(cmd.Context()); err != nil {
				return err
			}
		}
		d.story.printf("\n")
		if output.page != "" {
			d.story.say("The report is in %s.", output.page)
		}
		d.story.say("Next: subtend simulate -o gestures, then subtend train gestures -o gestures.model")
		return nil
	}
	return cmd
}

// compare runs the default beside the papers' methods, on each person in turn, and writes the report.
func (d demo) compare(ctx context.Context) error {
	d.story.say("Each is held out in turn, so every answer is for a person that the model has never seen.")
	d.story.say("Row 1 is the default, rows 2 to 5 are from the radar paper, and row 6 is from the covariance paper.")
	d.story.printf("\n")
	pipelines := append([]string{"auto"}, papersMethods...)
	r, err := eval.Run(ctx, d.set, pipelines, eval.Options{Seed: d.seed, Details: d.output.wanted()})
	if err != nil {
		return err
	}
	for row := range r.Results {
		r.Results[row].Label = pipelines[row] // with the presets by name
	}
	if d.json {
		d.printJSON(r)
	} else {
		d.printComparison(r)
		d.printAnswer(report.Explain(r))
	}
	d.story.printf("\n")
	return cmp.Or(d.reportFailures(r), d.output.write(ctx, r, "Simulated radar gestures"))
}

// mixPeople shows how much a random split flatters.
func (d demo) mixPeople(ctx context.Context) error {
	shuffled, err := eval.ParseSplit("kfold:5")
	if err != nil {
		return err
	}
	r, err := eval.Run(ctx, d.set, papersMethods[:1], eval.Options{Split: shuffled, Seed: d.seed})
	if err != nil {
		return err
	}
	const format = "With the same people in training and test (--split kfold:5), row 2 gets %.1f%% right."
	d.story.say(format, 100*r.Results[0].Accuracy)
	return nil
}

// adapt shows what the default gains from a new person's unlabelled gestures.
func (d demo) adapt(ctx context.Context) error {
	opts := eval.Options{Seed: d.seed, Personal: eval.Personal{Adapt: eval.AdaptAll}}
	r, err := eval.Run(ctx, d.set, []string{"auto"}, opts)
	if err != nil {
		return err
	}
	const format = "By learning each new person without labels (--adapt all), the default goes from %.1f%% to %.1f%%."
	d.story.say(format, 100*r.Results[0].Unadapted.Accuracy, 100*r.Results[0].Accuracy)
	return nil
}

// weigh shows the size of the default's model, and of its small one.
func (d demo) weigh(ctx context.Context) error {
	const gestures = 96 // as all of them would make the demo half as long again
	some, sizes := d.set.Subset(survey.Evenly(d.set.Samples, gestures)), []any{gestures}
	for _, pipeline := range []string{"auto", "auto(size=small)"} {
		fitted, err := eval.Train(ctx, some, pipeline, eval.Options{Seed: d.seed})
		if err != nil {
			return err
		}
		size, err := fitted.Model.Size()
		if err != nil {
			return err
		}
		sizes = append(sizes, byteSize(size.Total))
	}
	d.story.say("Trained on %d of the gestures, its model takes %s, or %s with -p 'auto(size=small)'.", sizes...)
	return nil
}
