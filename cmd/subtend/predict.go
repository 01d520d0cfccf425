package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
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
	Reason   string             `json:"reason,omitempty"`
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
	read, load := dataFlags(cmd), modelLoader(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (failure error) {
		ctx := cmd.Context()
		model, err := load(args[0])
		if err != nil {
			return err
		}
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
		set, err := model.Open(ctx, path, read)
		if err != nil {
			a.complain(err)
			ok = false
			continue
		}
		defer set.Close()
		a.report(set.Notes, nil)
		samples = append(samples, set.Samples...)
	}
	classes, next, reasons := model.Classes(), 0, map[string]int{}
	for p, err := range model.PredictAll(ctx, samples) {
		name := samples[next].Name
		if err == nil && p.Unknown {
			reasons[p.Reason]++
		}
		next++
		switch {
		case ctx.Err() != nil || a.outErr != nil:
			return false
		case err != nil:
			a.complain(err)
			ok = false
		case a.json:
			scores := scoresByClass(classes, p)
			line := answer{name, p.Label, scores, p.Unknown, p.Reason, p.Distance, nil}
			if model.Regresses() {
				line.Value = &p.Value
			}
			a.printJSON(line)
		default:
			a.printf("%s\t%s\n", plain(name), verdict(p))
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(reasons)) {
		if 2*reasons[reason] > len(samples) { // something is likely to be wrong with them all
			a.tell("note: ", fmt.Sprintf("%d of %d are unknown, each as %s", reasons[reason], len(samples), reason))
		}
	}
	return ok
}

func verdict(p pipe.Prediction) string {
	if p.Unknown {
		return fmt.Sprintf("unknown (nearest: %s)", plain(cmp.Or(p.Label, "none")))
	}
	return plain(p.Label)
}

func scoresByClass(classes []string, p pipe.Prediction) map[string]float64 {
	scores := map[string]float64{}
	for class, score := range p.Scores {
		scores[classes[class]] = score
	}
	return scores
}

// modelLoader adds --reject, and returns what loads a model that can predict.
func modelLoader(cmd *cobra.Command) func(path string) (*pipe.Model, error) {
	reject := cmd.Flags().Float64("reject", 0,
		"the `RATE` at which genuine samples may be called unknown (default: the model's)")
	return func(path string) (*pipe.Model, error) {
		if err := checkReject(*reject); err != nil {
			return nil, err
		}
		model, err := pipe.Load(cmd.Context(), path)
		if err != nil {
			return nil, err
		}
		if !model.Spec().Learns() {
			return nil, fmt.Errorf("%s: it has no learner; use transform --model", path)
		}
		if cmd.Flags().Changed("reject") {
			model.Reject = *reject
		}
		return model, nil
	}
}
