package auto

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/pipe"
)

// A Plan is what the samples were taken for, and the views that suit such samples.
type Plan struct {
	Reading string
	// Families are rival sets of views, for samples that can be read in more than one way.
	Families []Family
}

// A Family is a list of pipelines that end in a distance. A kernel of each goes into a sum.
type Family []string

// A view is a chain to a point, and the distance between such points.
type view struct{ point, metric string }

func after(prefix string, views ...view) []view {
	for i := range views {
		views[i].point = prefix + views[i].point
	}
	return views
}

// A reading is a name for the samples, and families of views.
type reading struct {
	name     string
	families [][]view
}

func as(name string, families ...[]view) reading { return reading{name, families} }

func (r reading) after(prefix string) reading {
	for _, views := range r.families {
		after(prefix, views...)
	}
	return r
}

// NewPlan proposes views. If auto takes arrays, it needs the traits of some samples as they reach it.
func NewPlan(a pipe.Auto, samples []Traits) (Plan, error) {
	var r reading
	switch {
	case a.Takes == "vectors":
		r = as(a.Takes, vectorViews(""))
	case a.Takes == "SPD matrices":
		r = as(a.Takes, spdViews("", geom.MaxOrder))
	case a.Takes == "cells":
		r = as(a.Takes, []view{{"", "logeuclid"}})
	case len(samples) == 0:
		return Plan{}, errors.New("there is no usable sample to look at")
	default:
		r = read(surveyOf(samples))
	}
	plan := Plan{Reading: r.name}
	for _, views := range r.families {
		var family Family
		for _, v := range views {
			if a.Recenter != "" && v.metric != "projection" {
				v.point += "recenter(by=" + a.Recenter + ") | "
			}
			family = append(family, a.Before+v.point+v.metric)
		}
		plan.Families = append(plan.Families, family)
	}
	return plan, nil
}

// read decides what the samples are.
func read(s survey) reading {
	switch {
	case s.spd:
		return as("SPD matrices", spdViews("spd | ", s.shape[0]))
	case s.timeIsElsewhere():
		r := readUpright(s.transposed()).after("transpose | ")
		r.name += ", with time on the other axis"
		return r
	}
	return readUpright(s)
}

// timeIsElsewhere looks for the axis whose length varies. Failing that, a signal is longer than it has channels.
func (s survey) timeIsElsewhere() bool {
	switch len(s.shape) {
	case 1:
		return false
	case 3:
		return s.varies[2] > 0.05 && s.varies[0] == 0
	}
	rows, cols := s.shape[0], s.shape[1]
	if max(s.varies[0], s.varies[1]) > 0.05 {
		return s.varies[0] > s.varies[1]
	}
	return rows >= 4*cols && cols <= 16 || rows >= 2*cols && !s.complex && s.swings()
}

// swings reports whether the values take both signs freely, as neither intensities nor decibels do.
func (s survey) swings() bool { return s.negative > 0.02 && s.positive > 0.05 }

// isLinear reports whether the values span too much for decibels or for a picture.
func (s survey) isLinear() bool {
	return s.complex || s.negative == 0 && !s.levels && (s.peak > 25 || s.largest > 255)
}

func readUpright(s survey) reading {
	const decibels = "db(top=60) | floor | "
	if len(s.shape) == 3 {
		if s.least[0] >= 64 && s.shape[1] <= 16 && s.shape[2] >= 16 && (s.complex || s.swings()) {
			s.shape, s.least = s.shape[:1], s.least[:1]
			return as("the chirps of an FMCW radar", s.throughSpectrogram("fmcw | "))
		}
		if s.isLinear() {
			return as("frames of linear intensity", motionViews(), imageSetViews(s)).after("db(top=60) | ")
		}
		return as("frames", motionViews(), imageSetViews(s))
	}
	rows, last := 1, len(s.shape)-1
	if last == 1 {
		rows = s.shape[0]
	}
	length := s.shape[last]
	pictures := func(prefix string) []view { return after(prefix, spectrogramViews(rows, length)...) }
	switch {
	case s.complex && s.least[last] >= 32 && (rows <= 16 || length >= 16*rows):
		return as("raw I/Q signals", s.throughSpectrogram(""))
	case s.complex && rows < 8:
		return as("short complex signals", []view{{"cov(center=false) | logm | ", "euclid"}, {"db(top=60) | flat | ", "euclid"}})
	case s.complex:
		return as("complex spectrograms", pictures(decibels))
	case rows == 1 && (length < 24 || s.smooth < 0.5 && s.varies[last] == 0 && length < 256):
		return as("vectors", vectorViews("flat | "))
	case rows == 1:
		return as("signals of one channel", signalViews(s, rows), vectorViews("flat | "))
	case rows == 2 && s.least[last] >= 256 && s.swings():
		return as("signals of two channels, perhaps I and Q", s.throughSpectrogram("iq | "), signalViews(s, rows))
	case rows < 8 || s.swings() && (rows < 32 || s.shape[1] > 8*rows || s.acrossRows < 0.7):
		return as(fmt.Sprintf("signals of %d channels", rows), signalViews(s, rows))
	case s.swings():
		return as(fmt.Sprintf("signals of %d channels, or spectrograms in decibels", rows), signalViews(s, rows), pictures("floor | "))
	case s.negative > 0:
		return as("spectrograms in decibels", pictures("floor | "))
	case s.isLinear():
		return as("spectrograms of linear intensity", pictures(decibels))
	case s.levels:
		return as("pictures", pictures("floor | "))
	}
	return as("spectrograms, linear or logarithmic", pictures("floor | "), pictures(decibels))
}

// powerOfTwo rounds to one, within limits, so that similar sets get the same plan.
func powerOfTwo(x float64, lo, hi int) int {
	return max(lo, min(hi, int(math.Exp2(math.Round(math.Log2(max(x, 1)))))))
}

// throughSpectrogram takes a window of about a twelfth of the signal.
func (s survey) throughSpectrogram(before string) []view {
	length, least := float64(s.shape[len(s.shape)-1]), s.least[len(s.least)-1]
	window := powerOfTwo(length/12, 16, min(1024, powerOfTwo(float64(least)/3, 16, 1024)))
	hop := powerOfTwo(length/100, 1, window)
	prefix := fmt.Sprintf("%scenter | stft(window=%d, hop=%d) | db(top=60) | floor | ", before, window, hop)
	return after(prefix, spectrogramViews(window, int(length)/hop)...)
}

// kernel is what follows each of a plan's views. It is wide, as strangers lie far from the training samples.
const kernel = " | gauss(width=1.4%s)"

// text is the sum of the views that have a weight, or of all if there are no weights.
func (f Family) text(weights []float64) string {
	var terms []string
	for v, chain := range f {
		switch {
		case weights == nil:
			terms = append(terms, "("+chain+fmt.Sprintf(kernel, "")+")")
		case weights[v] > 0:
			terms = append(terms, "("+chain+fmt.Sprintf(kernel, fmt.Sprintf(", weight=%.2g", weights[v]))+")")
		}
	}
	return strings.Join(terms, " + ")
}

// Spec returns a pipeline with every view, for pipe.Prepare.
func (p Plan) Spec() (pipe.Spec, error) {
	return parse(slices.Concat(p.Families...).text(nil) + " | ridge")
}

func parse(text string) (pipe.Spec, error) {
	specs, err := pipe.Parse(text)
	if err != nil {
		return pipe.Spec{}, err
	}
	return specs[0], nil
}
