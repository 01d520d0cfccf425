package main

import (
	"context"
	"fmt"
	"maps"
	"os"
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

// An inspection is what inspect says of data.
type inspection struct {
	*data.Summary
	Variables []data.Variable `json:"variables,omitempty"`
	Events    map[string]int  `json:"events,omitempty"`
	Problem   string          `json:"problem,omitempty"` // why a file with variables gives no samples
}

func (a *app) inspectData(ctx context.Context, path string, read data.Options) error {
	var found inspection
	set, err := data.Open(ctx, path, read)
	if err == nil {
		defer set.Close()
		if found.Summary, err = set.Summarise(ctx); err != nil {
			return err
		}
	}
	if info, statErr := os.Stat(path); statErr == nil && !info.IsDir() {
		found.Variables, _ = data.Variables(ctx, path) // Open has met the same error
		found.Events, _ = data.Events(path)
	}
	if err != nil {
		if found.Variables == nil {
			return err
		}
		found.Problem = err.Error()
	}
	if a.json {
		a.printJSON(found)
		return nil
	}
	if found.Variables != nil {
		a.printVariables(found.Variables)
	}
	if found.Summary == nil {
		a.printf("%s\n", plain(found.Problem))
	} else {
		a.printSummary(found.Summary, found.Events)
	}
	return nil
}

func (a *app) printVariables(variables []data.Variable) {
	var rows [][]string
	for _, v := range variables {
		row := []string{v.Path, nd.ShapeText(v.Shape), v.Type}
		if v.More > 0 {
			row = append(row, fmt.Sprintf("and %d more after it", v.More))
		}
		rows = append(rows, row)
	}
	a.printTable("l", rows)
	a.printf("\n")
}

func (a *app) printSummary(s *data.Summary, events map[string]int) {
	rows := [][]string{{"read as", s.Form}, {"samples", fmt.Sprintf("%d, with %s", s.Samples, count(s.Duplicates, "copy", "copies"))}}
	add := func(name, value string) {
		if value != "" {
			rows = append(rows, []string{name, value})
		}
	}
	for _, shapes := range s.Shapes {
		add("shapes", describeShapes(shapes))
		add("channels", strings.Join(shapes.Channels, ", "))
	}
	add("events", tally(events))
	if s.LowRank > 0 {
		add("rank", fmt.Sprintf("in %d samples the channels depend on each other; cov shrinks them to full rank", s.LowRank))
	}
	add("classes", tally(s.Classes))
	add("subjects", tally(s.Subjects))
	add("columns", strings.Join(s.Columns, ", "))
	for _, note := range s.Notes {
		add("note", note)
	}
	for _, fault := range s.Unusable {
		add("unusable", fault)
	}
	a.printTable("l", rows)
}

func describeShapes(s data.Shapes) string {
	var sizes []string
	for axis, n := range s.Largest {
		if sizes = append(sizes, fmt.Sprint(n)); s.Smallest[axis] < n {
			sizes[axis] = fmt.Sprint(s.Smallest[axis], "..", n)
		}
	}
	text := fmt.Sprintf("%s of %s (%d), values from %.4g to %.4g", pipe.Input{Axes: len(sizes), Complex: s.Complex}, strings.Join(sizes, " x "), s.Samples, s.Min, s.Max)
	if s.Rate > 0 {
		text += fmt.Sprintf(", at %g Hz", s.Rate)
	}
	return text
}

// tally writes counts as "Click (40), Wave (38)".
func tally(counts map[string]int) string {
	var parts []string
	for _, name := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(counts))), data.CompareNatural) {
		parts = append(parts, fmt.Sprintf("%s (%d)", name, counts[name]))
	}
	return strings.Join(parts, ", ")
}
