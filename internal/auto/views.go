package auto

import (
	"fmt"
	"math"
	"math/bits"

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
		gabor  = "gabor | flat | "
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
		{ownPace + "gabor(steps=3) | flat | ", "euclid"},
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

func signalViews(s survey.Summary, channels int) []view {
	length, shortest := lengths(s)
	steps := powerOfTwo(float64(length), 8, 128)
	waveformSteps := min(steps, powerOfTwo(waveformValues/float64(channels), 8, 128))
	views := []view{euclidean("resize(cols=%d) | flat", waveformSteps)}

	hasCovariance := channels <= mostChannels && shortest >= 2
	if hasCovariance {
		views = append(views, euclidean("cov(ridge=1e-4, center=false) | logm"))
	}
	views = append(views, filterViews(length, shortest, channels)...)
	if !hasCovariance {
		return views
	}
	if channels > 1 {
		views = append(views, euclidean("cov | logm"))
	}
	if lags := min(7, mostOrder/2/channels-1, shortest/4); lags > 0 {
		views = append(views, euclidean("cov(lags=%d) | logm", lags))
		if length >= shortestForLongLags {
			views = append(views, euclidean("resize(cols=%d) | cov(lags=%d, delay=%d) | logm", steps, lags, steps/16))
		}
	}
	if shortest >= shortestForBands && channels > 1 && channels <= mostOrder {
		for _, band := range bands {
			const chain = "bandpass(lo=%g, hi=%g, rate=1) | cov | tangent(mean=logeuclid)"
			views = append(views, euclidean(chain, band[0], band[1]))
		}
	}
	if shortest >= shortestForRhythm && channels <= mostChannelsInRhythm {
		views = append(views, viewsThroughSpectrogram(s)[:2]...)
	}
	return views
}

// bands hold rhythms an octave or so at a time, in cycles a time sample.
var bands = [][2]float64{{0.015, 0.04}, {0.04, 0.09}, {0.09, 0.2}, {0.2, 0.45}}

// filterViews keep the signal's own rate if they can, as stretching would average its ripples away.
func filterViews(length, shortest, channels int) []view {
	scales := max(2, min(6, bits.Len(uint(length))-3))
	views := []view{euclidean("gabor(rows=each, steps=1, scales=%d) | flat | standardize", scales)}
	if channels <= mostChannelsInSteps {
		views = append(views, euclidean("gabor(rows=each, steps=5, scales=%d) | flat", scales))
	}
	if length > longestUnstretched || shortest < length/2 {
		return after(fmt.Sprintf("resize(cols=%d) | ", powerOfTwo(float64(length), 16, longestUnstretched)), views...)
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
