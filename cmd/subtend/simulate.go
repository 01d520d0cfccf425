package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/sim"
)

// usualStudy is what demo runs on, and what simulate writes without options.
var usualStudy = sim.Study{People: 6, Repeats: 20}

func (a *app) simulate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate -o DIR",
		Short: "Write labelled radar gestures from a point-scatterer model",
		Args:  cobra.NoArgs,
	}
	var output, format string
	study, flags := usualStudy, cmd.Flags()
	flags.StringVarP(&output, "output", "o", "", "a new or empty `DIR`")
	flags.StringVar(&format, "format", string(sim.Spectrograms), "npy (spectrograms), iq (raw signals) or dopnet (Dop-NET's MAT files)")
	flags.IntVar(&study.People, "people", study.People, "how many people perform")
	flags.IntVar(&study.Repeats, "repeats", study.Repeats, "how often each performs each gesture")
	flags.BoolVar(&study.Full, "full", false, "Dop-NET's size: 2,433 spectrograms of 800 x 43..540, about 8 GB as dopnet")
	_ = cmd.MarkFlagRequired("output") // fails only for a flag that does not exist
	cmd.MarkFlagsMutuallyExclusive("full", "people")
	cmd.MarkFlagsMutuallyExclusive("full", "repeats")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !slices.Contains(sim.Formats, sim.Format(format)) {
			return usagef("--format must be npy, iq or dopnet, not %q", format)
		}
		if err := study.Check(); err != nil {
			return usageError{err}
		}
		study.Seed = a.seed
		n, err := study.Write(cmd.Context(), output, sim.Format(format))
		switch {
		case err != nil:
			return err
		case a.json:
			a.printJSON(map[string]any{"output": output, "format": format, "samples": n})
		default:
			a.printf("wrote %d simulated gestures to %s\n", n, plain(output))
		}
		return nil
	}
	return cmd
}

func (a *app) demo() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Simulate radar gestures and compare methods on them",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			study := usualStudy
			study.Seed = a.seed
			set, err := study.Set()
			if err != nil {
				return err
			}
			say := a.printf
			if a.json {
				say = func(string, ...any) {}
				a.tell("note: ", "the data are simulated")
			}
			pipelines := []string{"db | yen(to=binary) | {pca-knn, pca-locsvm16, pca-locsvm64}"}
			say("The data are simulated: %d people wave, pinch, swipe and click at a 24 GHz radar.\n", study.People)
			for _, part := range []struct{ split, heading string }{
				{"kfold:5", "With every person in both training and test, as the paper measures it:"},
				{"by:subject", "On a person the model has never seen:"},
			} {
				split, err := eval.ParseSplit(part.split)
				if err != nil {
					return err
				}
				if a.json && split.IsRandom() {
					continue
				}
				report, err := eval.Run(cmd.Context(), set, pipelines, eval.Options{Split: split, Seed: a.seed})
				if err != nil {
					return err
				}
				say("\n%s\n", part.heading)
				if err := a.printReport(report); err != nil {
					return err
				}
			}
			say("\nNext: subtend simulate -o gestures, then subtend train gestures -o gestures.model\n")
			return nil
		},
	}
}
