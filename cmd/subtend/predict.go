package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/pipe"
)

// An answer is one line of predict --json.
type answer struct {
	Sample   string             `json:"sample"`
	Label    string             `json:"label"`
	Scores   map[string]float64 `json:"scores"`
	Unknown  bool               `json:"unknown"`
	Distance float64            `json:"distance"`
	Value    *float64           `json:"value,omitempty"` // of a regression
}

func (a *app) predict() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "predict MODEL DATA|FILE...",
		Short:   "Name each recording with a saved model",
		Example: "  subtend predict gestures.model new/*.npy",
		Args:    cobra.MinimumNArgs(2),
	}
	var reject float64
	read := dataFlags(cmd)
	cmd.Flags().Float64Var(&reject, "reject", 0, "the `RATE` at which genuine samples may be called unknown (default: the model's)")

	cmd.RunE = func(cmd *cobra.Command, args []string) (failure error) {
		ctx := cmd.Context()
		if err := checkReject(reject); err != nil {
			return err
		}
		model, err := pipe.Load(ctx, args[0])
		if err != nil {
			return err
		}
		if !model.Spec().Learns() {
			return fmt.Errorf("%s: it has no learner; use transform --model", args[0])
		}
		if cmd.Flags().Changed("reject") {
			model.Reject = reject
		}
		read.Axes = model.Input().Axes

		// Files are opened a few at a time, as there may be more than a process can hold open.
		for paths := range slices.Chunk(args[1:], 96) {
			if !a.predictPaths(ctx, model, paths, *read) {
				failure = errReported
			}
			if ctx.Err() != nil || a.outErr != nil {
				return ctx.Err()
			}
		}
		return failure
	}
	return cmd
}

// predictPaths prints a line for each sample, and reports whether every one had an answer.
func (a *app) predictPaths(ctx context.Context, model *pipe.Model, paths []string, read data.Options) (ok bool) {
	var samples []data.Sample
	ok = true
	for _, path := range paths {
		set, err := data.Open(ctx, path, read)
		if err != nil {
			a.complain(err)
			ok = false
			continue
		}
		defer set.Close()
		a.report(set.Notes, nil)
		samples = append(samples, set.Samples...)
	}
	classes, next := model.Classes(), 0
	for p, err := range model.PredictAll(ctx, samples) {
		name := samples[next].Name
		switch next++; {
		case ctx.Err() != nil || a.outErr != nil:
			return false
		case err != nil:
			a.complain(err)
			ok = false
		case a.json:
			scores := map[string]float64{}
			for class, score := range p.Scores {
				scores[classes[class]] = score
			}
			line := answer{name, p.Label, scores, p.Unknown, p.Distance, nil}
			if model.Regresses() {
				line.Value = &p.Value
			}
			a.printJSON(line)
		case p.Unknown:
			a.printf("%s\tunknown (nearest: %s)\n", plain(name), plain(p.Label))
		default:
			a.printf("%s\t%s\n", plain(name), plain(p.Label))
		}
	}
	return ok
}
