package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

func (a *app) inspect() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect DATA|FILE|MODEL",
		Short: "Say what is in a data set, a file or a model, and what is wrong with it",
		Args:  cobra.ExactArgs(1),
	}
	read := dataFlags(cmd)
	picture := cmd.Flags().StringP("output", "o", "", "draw some of the samples, as they are read, in this PNG `FILE`")
	a.showPipelineFlag(cmd, "print a model's pipeline with every option")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if pipe.IsModel(args[0]) {
			if *picture != "" {
				return usagef("%s is a model, and -o draws data", args[0])
			}
			return a.inspectModel(cmd.Context(), args[0])
		}
		return a.inspectData(cmd.Context(), args[0], *read, *picture)
	}
	return cmd
}

func (a *app) inspectModel(ctx context.Context, path string) error {
	model, err := pipe.Load(ctx, path)
	if err != nil {
		return err
	}
	size, err := model.Size()
	if err != nil {
		return err
	}
	labelled, unlabelled := model.Personal()
	classes, samples := map[string]int{}, 0
	for class, n := range model.Counts() {
		classes[model.Classes()[class]], samples = n, samples+n
	}
	if a.json {
		a.printJSON(map[string]any{
			"pipeline":   model.Spec().String(),
			"reading":    model.Reading(),
			"samples":    samples,
			"classes":    classes,
			"support":    model.Support(),
			"separation": model.Separation(),
			"reject":     model.Reject,
			"bytes":      size,
			"personal":   map[string]int{"labelled": labelled, "unlabelled": unlabelled},
			"reducers":   model.Reducers(),
		})
		return nil
	}
	views, rows := model.Spec().InWords(), describeReading(model.Reading())
	if len(views) == 1 && !a.showPipeline {
		rows = slices.Insert(rows, 0, []string{"pipeline", model.Spec().String()})
	}
	if model.Spec().Learns() {
		rows = append(rows,
			[]string{"classes", tally(classes)},
			[]string{"samples", fmt.Sprintf("%d, of which a decision reads %d", samples, model.Support())},
			[]string{"separation", fmt.Sprintf("%.4g", model.Separation())},
			[]string{"reject", fmt.Sprint(model.Reject)})
	}
	if reading := model.Reading(); model.Spec().Learns() && reading.TimeAxis() >= 0 {
		rows = append(rows, []string{"in a feed", string(reading.ClassKind())})
	}
	if background := model.Reading().Background; background != nil {
		rows = append(rows, []string{"background", strings.Join(background, ", ")})
	}
	if labelled+unlabelled > 0 {
		personal := fmt.Sprintf("%d samples with labels, and %d without", labelled, unlabelled)
		rows = append(rows, []string{"personal", personal})
	}
	a.printTable("l", append(rows, []string{"size", describeSize(size)}))
	a.printReducers(model.Reducers())
	if len(views) > 1 {
		a.printf("\n")
		a.printViews("Its pipeline, which --show-pipeline spells out, sums these views:", views)
	}
	if a.showPipeline {
		a.printf("\n%s\n", model.Spec())
	}
	return nil
}

func describeSize(s pipe.Size) string {
	var parts []string
	add := func(bytes int64, what string) {
		if bytes > 0 {
			parts = append(parts, byteSize(bytes)+" of "+what)
		}
	}
	add(s.Examples, "examples")
	add(s.Stages, "fitted stages")
	add(s.Learner, "weights")
	add(s.Personal, "the user's samples")
	add(s.Other, "the rest")
	return byteSize(s.Total) + ": " + strings.Join(parts, ", ")
}

// byteSize spells a number of bytes to three digits or so.
func byteSize(bytes int64) string {
	const kilobyte, megabyte = 1e3, 1e6
	if bytes < megabyte {
		return fmt.Sprintf("%.0f kB", math.Ceil(float64(bytes)/kilobyte))
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/megabyte)
}

// describeReading returns a row for each thing that a model knows of its input.
func describeReading(r data.Reading) (rows [][]string) {
	add := func(name, value string, known bool) {
		if known {
			rows = append(rows, []string{name, value})
		}
	}
	add("takes", r.String(), true)
	add("kind", string(r.Kind), true)
	add("axes", nd.RolesText(r.Roles(), " x "), true)
	add("rate", fmt.Sprintf("%g Hz", r.Rate), r.Rate > 0)
	channels := strings.Join(r.Channels(), ", ")
	if r.Recorded != nil {
		channels += fmt.Sprintf(", picked from %d", len(r.Recorded))
	}
	add("channels", channels, channels != "")
	add("transposes", "each file, as --transpose does", r.Transpose)
	add("variable", r.Var, r.Var != "")
	add("layout", r.Layout, r.Layout != "")
	add("epochs", fmt.Sprintf("%g to %g s after each event", r.Epoch[0], r.Epoch[1]), r.Epoch != [2]float64{})
	add("windows", describeSpan(r.Window, r.Kind), r.Window.Length > 0)
	add("hop", describeSpan(r.Hop, r.Kind), r.Hop.Length > 0)
	return rows
}

func describeSpan(s data.Span, kind data.Kind) string {
	if s.Seconds {
		return fmt.Sprintf("%g s", s.Length)
	}
	if kind == data.Points {
		return fmt.Sprintf("%g frames", s.Length)
	}
	return fmt.Sprintf("%g time samples", s.Length)
}
