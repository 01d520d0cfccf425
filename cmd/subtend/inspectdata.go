package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

// An inspection is what inspect says of data.
type inspection struct {
	*data.Summary
	Variables []data.Variable `json:"variables,omitempty"`
	Events    map[string]int  `json:"events,omitempty"`
	Picture   string          `json:"picture,omitempty"`
	Problem   string          `json:"problem,omitempty"` // why a file with variables gives no samples
}

// inspectData also draws some of the samples, if it is given the path of a picture.
func (a *app) inspectData(ctx context.Context, path string, read data.Options, picture string) error {
	var found inspection
	set, err := data.Open(ctx, path, read)
	if err == nil {
		defer set.Close()
		inputs := func() []string { return inputsOf(set, path, &read) }
		if found.Summary, err = summarise(ctx, set, picture, inputs); err != nil {
			return err
		}
		found.Picture, found.Variables = picture, set.Variables()
		found.Events, _ = set.Events() // Open has met the same error
	} else if picture != "" {
		return err
	} else if info, statErr := os.Stat(path); statErr == nil && !info.IsDir() {
		found.Variables, _ = data.Variables(ctx, path)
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
		a.say("%s", found.Problem)
	} else {
		a.printSummary(found.Summary, found.Events)
	}
	if picture != "" {
		a.say("wrote a picture to %s", picture)
	}
	return nil
}

// summarise reads a set, and draws it if picture is a path. That must not be one of the inputs.
func summarise(ctx context.Context, set *data.Set, picture string, inputs func() []string) (*data.Summary, error) {
	if picture == "" {
		return set.Summarise(ctx)
	}
	if err := checkPicture(picture, inputs()); err != nil {
		return nil, err
	}
	summary, err := set.Summarise(ctx)
	if err != nil {
		return nil, err
	}
	notes, err := drawSet(ctx, set, summary.Unusable, picture)
	summary.Notes = append(summary.Notes, notes...)
	return summary, err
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
	copies := count(s.Duplicates, "copy", "copies")
	if s.NearCopies > 0 {
		copies += " and " + count(s.NearCopies, "near copy", "near copies")
	}
	rows := [][]string{{"read as", s.Form}, {"samples", fmt.Sprintf("%d, with %s", s.Samples, copies)}}
	add := func(name, value string) {
		if value != "" {
			rows = append(rows, []string{name, value})
		}
	}
	add("kind", string(s.Kind))
	add("axes", nd.RolesText(s.Axes, " x "))
	for _, shapes := range s.Shapes {
		add("shapes", describeShapes(shapes))
		add("channels", strings.Join(shapes.Channels, ", "))
	}
	if s.Points != nil {
		add("frames", describeSpread(s.Points.Frames))
		add("points a frame", describeSpread(s.Points.PerFrame))
		for _, name := range data.PointChannels {
			if spread, found := s.Points.Medians[name]; found {
				add("median "+name, describeSpread(spread))
			}
		}
	}
	add("colour map", s.ColourMap)
	add("events", tally(events))
	if s.LowRank > 0 {
		const format = "%d of %d channels, in %d samples; cov shrinks them to full rank"
		add("rank", fmt.Sprintf(format, s.Rank, s.Channels, s.LowRank))
	}
	add("classes", tally(s.Classes))
	add("subjects", tally(s.Subjects))
	add("columns", strings.Join(s.Columns, ", "))
	const mostListed = 40
	for _, ignored := range s.Ignored[:min(len(s.Ignored), mostListed)] {
		add("ignored", ignored.Name+": "+ignored.Reason)
	}
	if more := len(s.Ignored) - mostListed; more > 0 {
		add("ignored", fmt.Sprintf("and %d more, which --json lists", more))
	}
	for _, note := range s.Notes {
		add("note", note)
	}
	for _, fault := range s.Unusable {
		add("unusable", fault)
	}
	a.printTable("l", rows)
}

func describeSpread(s data.Spread) string {
	short := func(v float64) string {
		if math.Abs(v) >= 100 {
			return fmt.Sprintf("%.0f", v)
		}
		return fmt.Sprintf("%.3g", v)
	}
	if s.Min == s.Max {
		return short(s.Median)
	}
	return fmt.Sprintf("%s, from %s to %s", short(s.Median), short(s.Min), short(s.Max))
}

func describeShapes(s data.Shapes) string {
	var sizes []string
	for axis, n := range s.Largest {
		sizes = append(sizes, fmt.Sprint(n))
		if s.Smallest[axis] < n {
			sizes[axis] = fmt.Sprint(s.Smallest[axis], "..", n)
		}
	}
	samples := data.DescribeSamples(len(sizes), s.Complex)
	shape := strings.Join(sizes, " x ")
	text := fmt.Sprintf("%s of %s (%d), values from %.4g to %.4g", samples, shape, s.Samples, s.Min, s.Max)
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
