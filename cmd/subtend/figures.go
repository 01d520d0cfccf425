package main

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/atomicfile"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/render"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

// One picture has up to mostFigures samples. A sample that is drawn alone shows up to mostChannels channels.
const mostFigures, mostChannels = 12, 4

// A drawable is a sample that is to be drawn with labelled axes.
type drawable struct {
	name, label string
	load        data.Loader
}

func (d drawable) draw(ctx context.Context, channels int) (image.Image, error) {
	a, err := d.load(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.name, err)
	}
	title := d.name
	if d.label != "" {
		title = d.label + ": " + d.name
	}
	return render.Figure(a, title, channels), nil
}

// fromEachClass picks up to mostFigures samples: as many of each class, spread evenly over it.
func fromEachClass(all []drawable) (picked []drawable) {
	classes := map[string][]drawable{}
	for _, d := range all {
		classes[d.label] = append(classes[d.label], d)
	}
	for _, label := range slices.SortedFunc(maps.Keys(classes), func(a, b string) int {
		return cmp.Or(data.CompareNatural(a, b), strings.Compare(a, b))
	}) {
		picked = append(picked, survey.Evenly(classes[label], max(1, mostFigures/len(classes)))...)
	}
	return survey.Evenly(picked, mostFigures)
}

// writeFigures draws some of the samples below one another, and returns a note if that is not all of them.
func writeFigures(ctx context.Context, all []drawable, path string) (notes []string, err error) {
	picked, channels := fromEachClass(all), 1
	if len(picked) == 1 {
		channels = mostChannels
	}
	figures, err := par.Map(ctx, len(picked), func(i int) (image.Image, error) { return picked[i].draw(ctx, channels) })
	if err != nil {
		return nil, err
	}
	if len(picked) < len(all) {
		notes = append(notes, fmt.Sprintf("the picture shows %d of the %d samples", len(picked), len(all)))
	}
	return notes, atomicfile.Write(ctx, path, func(file *os.File) error {
		return png.Encode(file, render.Stacked(figures))
	})
}

// drawSet writes a picture of some usable samples, as they are read.
func drawSet(ctx context.Context, set *data.Set, unusable []string, path string) (notes []string, err error) {
	reading, samples, err := set.Settle(ctx)
	if err != nil {
		return nil, err
	}
	var all []drawable
	for _, sample := range samples {
		namesIt := func(fault string) bool { return strings.HasPrefix(fault, sample.Name+": ") }
		if slices.ContainsFunc(unusable, namesIt) {
			continue
		}
		all = append(all, drawable{sample.Name, sample.Label, func(ctx context.Context) (nd.Array, error) {
			a, err := sample.Read(ctx)
			if err != nil {
				return a, err
			}
			return reading.Conform(a)
		}})
	}
	if all == nil {
		return nil, fmt.Errorf("%s: there is no usable sample to draw", path)
	}
	return writeFigures(ctx, all, path)
}

// checkPicture refuses, before any work, a path that a picture cannot be written to.
func checkPicture(path string, inputs []string) error {
	if !strings.EqualFold(filepath.Ext(path), ".png") {
		return usagef("%s: the picture's name must end in .png", path)
	}
	return checkOutput(path, pictureFile, inputs...)
}
