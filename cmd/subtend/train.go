package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/report"
	"github.com/subtend/subtend/pipe"
)

func (a *app) train() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train DATA -o MODEL",
		Short: "Fit a pipeline on all the samples, and save it",
		Example: `  subtend train gestures -o gestures.model
  subtend train gestures -p 'db | yen | pca-locsvm64(width={1,1.5,3})' -o gestures.model`,
		Args: cobra.ExactArgs(1),
	}
	var pipelines []string
	var output string
	var reject float64
	read, opts, flags := dataFlags(cmd), studyFlags(cmd), cmd.Flags()
	flags.StringArrayVarP(&pipelines, "pipeline", "p", []string{"auto"},
		"the `PIPELINE`, or @FILE; the best of several alternatives is kept")
	flags.Lookup("pipeline").DefValue = "auto"
	flags.StringVarP(&output, "output", "o", "", "the `MODEL` file to write")
	flags.Var(splitFlag{&opts.Split}, "split", "by:COLUMN, the groups that inner folds keep apart (default by:subject)")
	flags.Float64Var(&reject, "reject", pipe.DefaultReject, "the `RATE` at which genuine samples may be called unknown")
	flags.StringSliceVar(&opts.Background, "background", nil,
		"the `CLASSES` that mean that nothing is happening, which stream never announces")
	classesFlag(cmd, &opts.Classes)
	a.showPipelineFlag(cmd, "print the pipeline that was fitted")
	_ = cmd.MarkFlagRequired("output") // fails only for a flag that does not exist

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		text, err := joinPipelines(pipelines)
		if err != nil {
			return err
		}
		if err := checkReject(reject); err != nil {
			return err
		}
		if err := checkOutput(output, modelFile, append(pipelineFiles(pipelines), args[0])...); err != nil {
			return err
		}
		if specs, err := pipe.Parse(text); err == nil && !specs[0].Learns() { // it needs no labels to tell a stack
			read.Rank, read.Several = specs[0].Rank(), true
		}
		read.Describing = opts.Columns()
		set, err := data.Open(ctx, args[0], *read)
		if err != nil {
			return err
		}
		defer set.Close()
		opts.Seed = a.seed
		fitted, err := eval.Train(ctx, set, text, *opts)
		if err != nil {
			return err
		}
		if !a.json { // the result says the rest
			fitted.Notes = report.OtherNotes(fitted.Notes, fitted.Auto)
		}
		a.report(fitted.Notes, fitted.Skipped)
		fitted.Model.Reject = reject
		if err := fitted.Model.Save(ctx, output); err != nil {
			return err
		}
		saved, err := os.Stat(output)
		if err != nil {
			return err
		}
		a.printFitted(fitted, output, saved.Size())
		return nil
	}
	return cmd
}

// joinPipelines checks each -p, and makes alternatives of several.
func joinPipelines(values []string) (joined string, err error) {
	for i, value := range values {
		text, err := pipelineText(value)
		if err == nil {
			_, err = pipe.Parse(text)
		}
		if err != nil {
			return "", err
		}
		if i > 0 {
			joined += "\n, "
		}
		joined += text
	}
	if len(values) > 1 {
		joined = "{" + joined + "\n}"
	}
	return joined, nil
}

func (a *app) printFitted(f *eval.Fitted, path string, bytes int64) {
	spec := f.Model.Spec()
	if a.json {
		a.printJSON(map[string]any{
			"model":      path,
			"bytes":      bytes,
			"pipeline":   spec.String(),
			"samples":    f.Samples,
			"duplicates": f.Duplicates,
			"classes":    f.Model.Classes(),
			"reducers":   f.Model.Reducers(),
			"auto":       f.Auto,
			"estimate":   f.Estimate,
		})
		return
	}
	a.printReducers(f.Model.Reducers())
	best := ""
	if f.Alternatives > 1 {
		best = fmt.Sprintf("the best of %d on inner folds: ", f.Alternatives)
	}
	if f.Auto != nil {
		a.printViews(best+report.TakenFor(f.Auto), f.Auto.Views)
		a.printf("\n")
		sentences := report.ExplainEstimate(f)
		a.say("%s", sentences[0])
		a.sayEach(sentences[1:]...)
		a.printf("\n")
		best = ""
	}
	if a.showPipeline {
		a.printf("%s%s\n", best, spec.Short())
	} else if f.Auto == nil {
		a.say("%s%s", best, spec.Short())
	}
	samples := count(f.Samples, "sample", "samples")
	if f.Splices > 0 {
		samples += fmt.Sprintf(", and on %d splices of them with background,", f.Splices)
	}
	a.say("fitted on %s and saved as %s (%s)", samples, path, byteSize(bytes))
}

func (a *app) printReducers(reducers []pipe.Reducer) {
	for _, r := range reducers {
		a.say("%s %s", r.Stage, r.Trace)
	}
}
