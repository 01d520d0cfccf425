package main

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/pipe"
)

func (a *app) eval() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval DATA",
		Short: "Compare pipelines on the same held-out samples",
		Example: `  subtend eval gestures --report report.html
  subtend eval gestures -p 'db | yen | {pca-knn, pca-locsvm64}'
  subtend eval x.npy --labels y.csv --split kfold:10 --tune -p 'flat | euclid | gauss | svm(c={1,10})'`,
		Args: cobra.ExactArgs(1),
	}
	var pipelines []string
	var testPath, testLabels string
	read, opts, flags := dataFlags(cmd), studyFlags(cmd), cmd.Flags()
	flags.StringArrayVarP(&pipelines, "pipeline", "p", []string{"auto"},
		"a `PIPELINE`, or @FILE; repeat it to compare several")
	flags.Lookup("pipeline").DefValue = "auto"
	flags.Var(splitFlag{&opts.Split}, "split",
		"by:COLUMN, kfold:K, holdout:FRACTION or given:COLUMN (default by:subject, or else kfold:5)")
	flags.StringVar(&opts.Within, "within", "", "run the split inside each value of these `COLUMNS`, such as subject")
	flags.StringVar(&testPath, "test", "", "test on this second `DATA`")
	flags.StringVar(&testLabels, "test-labels", "", "the labels `FILE` of a stacked --test")
	flags.IntVar(&opts.Repeats, "repeats", 1, "draw a kfold or holdout split this many times")
	flags.Float64SliceVar(&opts.TrainFractions, "train-fraction", nil,
		"train on these `SHARES` of each fold, for a learning curve")
	flags.Lookup("train-fraction").DefValue = ""
	flags.StringVar((*string)(&opts.Adapt), "adapt", "",
		"learn each held-out person without labels; `HOW` is all (from all their samples) or live (from earlier ones)")
	flags.IntVar(&opts.Calibrate, "calibrate", 0,
		"give the model each held-out person's first `K` samples of each class, and score the rest")
	flags.BoolVar(&opts.Tune, "tune", false, "pick among each pipeline's alternatives on inner folds")
	output, machines := addReportFlags(cmd, ""), clusterFlags(cmd)
	flags.StringVar(&output.predictions, "predictions", "", "write every held-out answer to this `FILE.csv`")
	a.showPipelineFlag(cmd, "print the pipeline that each fold chose")
	cmd.MarkFlagsMutuallyExclusive("split", "test")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx := cmd.Context()
		if err := opts.Check(); err != nil {
			return usageError{err}
		}
		inputs := append(pipelineFiles(pipelines), args[0], testPath, testLabels, read.Labels)
		if err := cmp.Or(output.check(inputs...), machines.check()); err != nil {
			return err
		}
		for i, value := range pipelines {
			if pipelines[i], err = pipelineText(value); err != nil {
				return err
			}
			if _, err := pipe.ParseLearners(pipelines[i]); err != nil {
				return err
			}
		}
		read.Describing = opts.Columns()
		set, err := data.Open(ctx, args[0], *read)
		if err != nil {
			return err
		}
		defer set.Close()
		if testPath != "" {
			alike, err := set.Alike(ctx, *read)
			if err != nil {
				return err
			}
			alike.Labels = testLabels
			if opts.Test, err = data.Open(ctx, testPath, alike); err != nil {
				return err
			}
			defer opts.Test.Close()
		}
		opts.Seed, opts.Details, opts.Outline = a.seed, output.wanted(), a.assignment.outline()
		var report *eval.Report
		var work *eval.Work[*eval.Report]
		if machines.dir == "" {
			report, err = eval.Run(ctx, set, pipelines, *opts)
		} else if work, err = eval.RunInParts(ctx, set, pipelines, *opts, machines.parts); err == nil {
			report, err = spread(ctx, a, machines, work)
		}
		if err != nil {
			return err
		}
		failed := a.printReport(report)
		return cmp.Or(output.write(ctx, report, filepath.Base(args[0])), failed)
	}
	return cmd
}
