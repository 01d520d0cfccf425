package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/pipe"
)

func (a *app) eval() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval DATA",
		Short: "Compare pipelines on the same held-out samples",
		Example: `  subtend eval gestures -p 'db | yen | {pca-knn, pca-locsvm64}'
  subtend eval x.npy --labels y.csv --split kfold:10 --tune -p 'flat | euclid | gauss | svm(c={1,10})'`,
		Args: cobra.ExactArgs(1),
	}
	var pipelines []string
	var testPath, testLabels string
	read, opts, flags := dataFlags(cmd), studyFlags(cmd), cmd.Flags()
	flags.StringArrayVarP(&pipelines, "pipeline", "p", nil, "a `PIPELINE`, or @FILE; repeat it to compare several")
	flags.Var(splitFlag{&opts.Split}, "split", "by:COLUMN, kfold:K, holdout:FRACTION or given:COLUMN (default by:subject, or else kfold:5)")
	flags.StringVar(&testPath, "test", "", "test on this second `DATA`")
	flags.StringVar(&testLabels, "test-labels", "", "the labels `FILE` of a stacked --test")
	flags.IntVar(&opts.Repeats, "repeats", 1, "draw a kfold or holdout split this many times")
	flags.Float64SliceVar(&opts.TrainFractions, "train-fraction", nil, "train on these `SHARES` of each fold, for a learning curve")
	flags.BoolVar(&opts.Tune, "tune", false, "pick among each pipeline's alternatives on inner folds")
	cmd.MarkFlagsMutuallyExclusive("split", "test")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx := cmd.Context()
		if err := opts.Check(); err != nil {
			return usageError{err}
		}
		for i, value := range pipelines {
			if pipelines[i], err = pipelineText(value); err != nil {
				return err
			}
			if _, err := pipe.ParseLearners(pipelines[i]); err != nil {
				return err
			}
		}
		set, err := data.Open(ctx, args[0], *read)
		if err != nil {
			return err
		}
		defer set.Close()
		if testPath != "" {
			read.Labels = testLabels
			if opts.Test, err = data.Open(ctx, testPath, *read); err != nil {
				return err
			}
			defer opts.Test.Close()
		}
		if pipelines == nil {
			text, err := a.defaultPipeline(ctx, set)
			if err != nil {
				return err
			}
			pipelines = []string{text}
		}
		opts.Seed = a.seed
		report, err := eval.Run(ctx, set, pipelines, *opts)
		if err != nil {
			return err
		}
		return a.printReport(report)
	}
	return cmd
}

func (a *app) printReport(r *eval.Report) (err error) {
	a.report(r.Notes, r.Skipped)
	if a.json {
		a.printJSON(r)
	} else {
		a.printResults(r)
	}
	for i, result := range r.Results {
		if result.Score == nil {
			a.complain(fmt.Errorf("row %d: %s", i+1, result.Error))
			err = errReported
		}
	}
	return err
}

func percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 1, 64) }
func seconds(s float64) string     { return strconv.FormatFloat(s, 'f', 2, 64) + "s" }

func (a *app) printResults(r *eval.Report) {
	copies := ""
	if r.Duplicates > 0 {
		copies = ", " + count(r.Duplicates, "copy", "copies")
	}
	a.printf("%d samples%s, %d classes, split %s\n", r.Samples, copies, len(r.Classes), plain(r.Split))
	shared, labels := sharedStart(r.Results)
	if shared != "" {
		a.printf("every row starts: %s |\n", plain(shared))
	}
	rows := [][]string{{"#", "accuracy", "95% interval", "balanced", "prepare", "train", "test", "pipeline"}}
	for i, result := range r.Results {
		if result.TrainFraction < 1 {
			labels[i] += fmt.Sprintf("   (on %g%% of the training samples)", 100*float32(result.TrainFraction))
		}
		row := []string{strconv.Itoa(i + 1), "failed", "", "", "", "", "", labels[i]}
		if s := result.Score; s != nil {
			copy(row[1:], []string{
				percent(s.Accuracy), percent(s.Interval[0]) + " to " + percent(s.Interval[1]), percent(s.BalancedAccuracy),
				seconds(s.Seconds.Prepare), seconds(s.Seconds.Train), seconds(s.Seconds.Test),
			})
		}
		rows = append(rows, row)
	}
	a.printf("\n")
	a.printTable("rrrrrrrl", rows)
	a.printFolds(r)
}

// sharedStart takes the stages that all rows begin with out of their labels.
func sharedStart(results []eval.Result) (shared string, labels []string) {
	start := results[0].Label
	for _, r := range results {
		for start != "" && (!strings.HasPrefix(r.Label, start+" | ") || strings.Count(start, "(") != strings.Count(start, ")") || strings.Contains(start, "{")) {
			start = start[:max(0, strings.LastIndex(start, " | "))]
		}
	}
	if !slices.ContainsFunc(results, func(r eval.Result) bool { return r.Label != results[0].Label }) {
		start = ""
	}
	for _, r := range results {
		labels = append(labels, strings.TrimPrefix(r.Label[len(start):], " | "))
	}
	return start, labels
}

// printFolds gives each held-out group a line, with a column for each row of the comparison.
func (a *app) printFolds(r *eval.Report) {
	const mostColumns = 12
	kind, column, _ := strings.Cut(r.Split, ":")
	if kind != "by" {
		column = "fold"
	}
	first := 0
	for results := range slices.Chunk(r.Results, mostColumns) {
		rows := [][]string{{column, "samples"}}
		for i, result := range results {
			if result.Score == nil {
				continue
			}
			rows[0] = append(rows[0], fmt.Sprint("#", first+i+1))
			for k, f := range result.Folds {
				if k+1 == len(rows) {
					rows = append(rows, []string{f.Name, strconv.Itoa(f.Test)})
				}
				rows[k+1] = append(rows[k+1], percent(f.Accuracy))
			}
		}
		if first += len(results); len(rows) > 2 && (kind == "by" || len(rows) <= 11) {
			a.printf("\n")
			a.printTable("lr", rows)
		}
	}
	for i, result := range r.Results {
		if result.Score != nil && result.Folds[0].Chosen != "" {
			rows := [][]string{{column, fmt.Sprintf("chosen for #%d", i+1)}}
			for _, f := range result.Folds {
				rows = append(rows, []string{f.Name, f.Chosen})
			}
			a.printf("\n")
			a.printTable("l", rows)
		}
	}
}
