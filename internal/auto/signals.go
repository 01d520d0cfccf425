package auto

import (
	"fmt"
	"math/bits"

	"github.com/subtend/subtend/internal/survey"
)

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
