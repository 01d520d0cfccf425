package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/pipe"
)

func (a *app) inspect() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect DATA|FILE|MODEL",
		Short: "Say what is in a data set, a file or a model, and what is wrong with it",
		Args:  cobra.ExactArgs(1),
	}
	read := dataFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if pipe.IsModel(args[0]) {
			return a.inspectModel(cmd.Context(), args[0])
		}
		return a.inspectData(cmd.Context(), args[0], *read)
	}
	return cmd
}

func (a *app) inspectModel(ctx context.Context, path string) error {
	model, err := pipe.Load(ctx, path)
	if err != nil {
		return err
	}
	classes, samples := map[string]int{}, 0
	for class, n := range model.Counts() {
		classes[model.Classes()[class]], samples = n, samples+n
	}
	if a.json {
		a.printJSON(map[string]any{
			"pipeline": model.Spec().String(), "input": model.Input(), "samples": samples,
			"classes": classes, "support": model.Support(), "separation": model.Separation(), "reject": model.Reject, "reducers": model.Reducers(),
		})
		return nil
	}
	rows := [][]string{{"pipeline", model.Spec().String()}, {"takes", model.Input().String()}}
	if in := model.Input(); in.Rate > 0 {
		rows = append(rows, []string{"rate", fmt.Sprintf("%g Hz", in.Rate)})
	}
	if names := model.Input().Names; names != nil {
		rows = append(rows, []string{"channels", strings.Join(names, ", ")})
	}
	if model.Spec().Learns() {
		rows = append(rows,
			[]string{"classes", tally(classes)},
			[]string{"samples", fmt.Sprintf("%d, of which a decision reads %d", samples, model.Support())},
			[]string{"separation", fmt.Sprintf("%.4g", model.Separation())},
			[]string{"reject", fmt.Sprint(model.Reject)})
	}
	a.printTable("l", rows)
	a.printReducers(model.Reducers())
	return nil
}
