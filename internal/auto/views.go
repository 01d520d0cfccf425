package auto

import (
	"fmt"
	"math"

	"github.com/subtend/subtend/internal/survey"
)

// The views of each kind of sample. docs/auto.md says what each contributes.

const (
	toDecibels     = "db(top=60) | "
	subspaceMetric = "projection"
)

// lengths returns the time samples of the median sample, and of the shortest.
func lengths(s survey.Summary) (median, shortest int) {
	time := s.Typical().TimeAxis()
	if time < 0 {
		time = len(s.Shape) - 1
	}
	return s.Shape[time], s.Shortest[time]
}

// powerOfTwo rounds to one, within limits, so that similar sets get the same plan.
func powerOfTwo(x float64, lo, hi int) int {
	return max(lo, min(hi, int(math.Exp2(math.Round(math.Log2(max(x, 1)))))))
}

func spectrogramViews(rows, cols int) []view {
	const (
		cells  = "cells(stretch=false) | "
		gabor  = "gabor(angles=4) | flat | "
		lagged = "cov(ridge=2e-4, center=false, lags=3, delay=3) | logm | "
	)
	size := ""
	if rows < smallSpectrogram {
		size = ", rows=32, cols=32"
	}
	ownPace := "resize(rows=32) | "
	if cols > longestAtOwnPace {
		ownPace = "resize(rows=32, cols=128) | "
	}
	return []view{
		{"focus(time=warp, band=whole" + size + ") | " + cells, "logeuclid"},
		{"focus(time=warp, band=warp" + size + ") | " + gabor, "euclid"},
		{"focus(time=span, band=span" + size + ") | " + cells, "logeuclid"},
		{"focus(time=warp, band=span" + size + ") | " + gabor, "euclid"},
		{ownPace + "gabor(steps=3, angles=4) | flat | ", "euclid"},
		{"focus(time=warp, band=whole, rows=16, cols=40) | " + lagged, "euclid"},
		{"focus(time=whole, band=warp, rows=16, cols=40) | " + lagged, "euclid"},
		{"resize(rows=24, cols=32) | flat | ", "euclid"},
	}
}

// viewsThroughSpectrogram makes a spectrogram of a signal, and views that.
func viewsThroughSpectrogram(s survey.Summary) []view {
	const shortestWindow, longestWindow = 16, 1024
	length, shortest := lengths(s)
	longest := powerOfTwo(float64(shortest)/windowsInShortest, shortestWindow, longestWindow)
	window := powerOfTwo(float64(length)/windowsInSignal, shortestWindow, longest)
	hop := powerOfTwo(float64(length)/columnsInSpectrogram, 1, window)
	chain := fmt.Sprintf("center | stft(window=%d, hop=%d) | %sfloor | ", window, hop, toDecibels)
	return after(chain, spectrogramViews(window, length/hop)...)
}

func shortComplexViews() []view {
	return []view{{"cov(center=false) | logm | ", "euclid"}, {toDecibels + "flat | ", "euclid"}}
}

func motionViews() []view {
	return after("resize(frames=24, rows=16, cols=20) | ",
		view{"cells(steps=12, rows=4, cols=3, stretch=false, relative=true) | ", "logeuclid"},
		view{"cells(steps=8, rows=3, cols=1, stretch=false, relative=true) | ", "logeuclid"},
		view{"center | cells(steps=8, rows=3, cols=2, stretch=false) | ", "logeuclid"},
	)
}

// imageSetViews suit frames whose look matters more than their order.
func imageSetViews(s survey.Summary) []view {
	views := []view{
		{"cells(steps=2) | ", "logeuclid"},
		{"resize(rows=32, cols=32) | hog(rows=3, cols=3, bins=8) | cov(ridge=1e-3, center=false) | logm | ", "euclid"},
	}
	if _, fewest := lengths(s); fewest >= fewestFramesToSpan {
		views = append(views, view{"resize(rows=20, cols=20) | subspace | ", subspaceMetric})
	}
	return views
}

// euclidean returns the view of a chain that ends in vectors.
func euclidean(format string, a ...any) view {
	return view{fmt.Sprintf(format, a...) + " | ", "euclid"}
}

func spdViews(before string, order int) []view {
	if order > mostOrderForAIRMMean {
		return after(before, euclidean("logm"), euclidean("tangent(mean=logeuclid)"))
	}
	return after(before, euclidean("logm"), euclidean("tangent"))
}

func vectorViews(before string) []view {
	return after(before, view{"", "euclid"}, euclidean("standardize"))
}
