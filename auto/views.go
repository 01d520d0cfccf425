package auto

import (
	"fmt"
	"math/bits"
)

// The views of each kind of sample. docs/auto.md says what each contributes.

func spectrogramViews(rows, cols int) []view {
	const (
		cells  = "cells(stretch=false) | "
		gabor  = "gabor | flat | "
		lagged = "cov(ridge=2e-4, center=false, lags=3, delay=3) | logm | "
	)
	size, pace := "", "resize(rows=32) | " // the one view that keeps the gesture's own pace
	if rows < 48 {
		size = ", rows=32, cols=32"
	}
	if cols > 256 {
		pace = "resize(rows=32, cols=128) | "
	}
	return []view{
		{"focus(time=warp, band=whole" + size + ") | " + cells, "logeuclid"},
		{"focus(time=warp, band=warp" + size + ") | " + gabor, "euclid"},
		{"focus(time=span, band=span" + size + ") | " + cells, "logeuclid"},
		{"focus(time=warp, band=span" + size + ") | " + gabor, "euclid"},
		{pace + "gabor(steps=3) | flat | ", "euclid"},
		{"focus(time=warp, band=whole, rows=16, cols=40) | " + lagged, "euclid"},
		{"focus(time=whole, band=warp, rows=16, cols=40) | " + lagged, "euclid"},
		{"resize(rows=24, cols=32) | flat | ", "euclid"},
	}
}

func motionViews() []view {
	return []view{
		{"resize(frames=24, rows=16, cols=20) | cells(steps=12, rows=4, cols=3, stretch=false, relative=true) | ", "logeuclid"},
		{"resize(frames=24, rows=16, cols=20) | cells(steps=8, rows=3, cols=1, stretch=false, relative=true) | ", "logeuclid"},
		{"resize(frames=24, rows=16, cols=20) | center | cells(steps=8, rows=3, cols=2, stretch=false) | ", "logeuclid"},
	}
}

// imageSetViews suit frames whose look matters more than their order.
func imageSetViews(s survey) []view {
	views := []view{
		{"cells(steps=2) | ", "logeuclid"},
		{"resize(rows=32, cols=32) | hog(rows=3, cols=3, bins=8) | cov(ridge=1e-3, center=false) | logm | ", "euclid"},
	}
	if s.least[0] >= 5 {
		views = append(views, view{"resize(rows=20, cols=20) | subspace | ", "projection"})
	}
	return views
}

func signalViews(s survey, channels int) (views []view) {
	const mostChannels, mostOrder = 256, 96
	length, least := s.shape[len(s.shape)-1], s.least[len(s.least)-1]
	steps := powerOfTwo(float64(length), 8, 128)
	views = append(views, view{fmt.Sprintf("resize(cols=%d) | flat | ", min(steps, powerOfTwo(2048/float64(channels), 8, 128))), "euclid"})
	if channels <= mostChannels && least >= 2 {
		views = append(views, view{"cov(ridge=1e-4, center=false) | logm | ", "euclid"})
	}
	// The filters keep the signal's own rate if they can, as stretching would average its ripples away.
	stretch := ""
	if length > 512 || least < length/2 {
		stretch = fmt.Sprintf("resize(cols=%d) | ", powerOfTwo(float64(length), 16, 512))
	}
	scales := max(2, min(6, bits.Len(uint(length))-3))
	views = append(views, view{fmt.Sprintf("%sgabor(rows=each, steps=1, scales=%d) | flat | standardize | ", stretch, scales), "euclid"})
	if channels <= 32 {
		views = append(views, view{fmt.Sprintf("%sgabor(rows=each, steps=5, scales=%d) | flat | ", stretch, scales), "euclid"})
	}
	if channels > mostChannels || least < 2 {
		return views
	}
	if channels > 1 {
		views = append(views, view{"cov | logm | ", "euclid"})
	}
	if lags := min(7, mostOrder/2/channels-1, least/4); lags > 0 {
		views = append(views, view{fmt.Sprintf("cov(lags=%d) | logm | ", lags), "euclid"})
		if length >= 32 {
			views = append(views, view{fmt.Sprintf("resize(cols=%d) | cov(lags=%d, delay=%d) | logm | ", steps, lags, steps/16), "euclid"})
		}
	}
	if least >= 128 && channels > 1 && channels <= mostOrder { // rhythms, an octave or so at a time, in cycles a sample
		for _, band := range [][2]float64{{0.015, 0.04}, {0.04, 0.09}, {0.09, 0.2}, {0.2, 0.45}} {
			views = append(views, view{fmt.Sprintf("bandpass(lo=%g, hi=%g, rate=1) | cov | tangent(mean=logeuclid) | ", band[0], band[1]), "euclid"})
		}
	}
	if least >= 256 && channels <= 8 {
		views = append(views, s.throughSpectrogram("")[:2]...)
	}
	return views
}

func spdViews(before string, order int) []view {
	mean := "tangent | "
	if order > 48 { // where the affine-invariant mean would be most of the work
		mean = "tangent(mean=logeuclid) | "
	}
	return after(before, view{"logm | ", "euclid"}, view{mean, "euclid"})
}

func vectorViews(before string) []view {
	return after(before, view{"", "euclid"}, view{"standardize | ", "euclid"})
}
