package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/pipe"
)

func (a *app) calibrate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "calibrate MODEL DATA -o MODEL2",
		Short: "Adapt a model to a new person or class, from their recordings",
		Long: `Adapt a model to one new person, without its training files.

Examples with labels may be of any of the classes, and of new ones. Recordings without labels
serve too, for a model of auto, ridge or linear: give a few dozen or more, as the person uses them.`,
		Args: cobra.ExactArgs(2),
	}
	var output string
	var noLabels bool
	cmd.Flags().BoolVar(&noLabels, "no-labels", false, "ignore the labels that folders or a list would give")
	read := dataFlags(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `MODEL` file to write")
	_ = cmd.MarkFlagRequired("output") // fails only for a flag that does not exist

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if err := checkOutput(output, modelFile, args...); err != nil {
			return err
		}
		model, err := pipe.Load(ctx, args[0])
		if err != nil {
			return err
		}
		set, err := model.Open(ctx, args[1], *read)
		if err != nil {
			return err
		}
		defer set.Close()
		a.report(set.Notes, nil)
		for i := 0; i < len(set.Samples) && noLabels; i++ {
			set.Samples[i].Label = ""
		}
		adapted, err := model.Calibrate(ctx, set.Samples)
		if err == nil {
			err = adapted.Save(ctx, output)
		}
		if err != nil {
			return err
		}
		a.report(adapted.Notes(), nil)
		isOld := func(class string) bool { return slices.Contains(model.Classes(), class) }
		added := slices.DeleteFunc(adapted.Classes(), isOld)
		if a.json {
			a.printJSON(map[string]any{
				"model": output, "samples": len(set.Samples), "classes": adapted.Classes(), "new_classes": added,
			})
			return nil
		}
		news := ""
		if len(added) > 0 {
			news = fmt.Sprintf(", which add %q,", added)
		}
		examples := count(len(set.Samples), "sample", "samples")
		a.printf("calibrated on %s%s and saved as %s\n", examples, news, plain(output))
		return nil
	}
	return cmd
}
