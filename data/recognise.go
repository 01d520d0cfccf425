package data

import (
	"slices"

	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

// The survey's thresholds, each with the case that needs it.
const (
	// Which axis is time?
	raggedShare     = 0.05 // pictures of one size differ by a few pixels; recordings differ in length by more
	fewChannels     = 8    // no sample has so few time samples, and surelyLonger times as many channels
	surelyLonger    = 8    // motion saved as 150 x 3
	severalChannels = 16   // with probablyLonger: acconeer's I/Q as time x range, or EMG as 50 x 8
	probablyLonger  = 4
	perhapsLonger   = 2 // EEG as 256 x 64; it must also swing about 0, as tall spectrograms seldom do

	// Signal or vector?
	shortestSignal  = 24  // fewer numbers than this are features
	longestVector   = 256 // more rough numbers than this are noise-like signal
	smoothInTime    = 0.5 // the correlation of neighbours in a series, which features lack
	shortestIQPair  = 256 // two real channels are worth a spectrogram as I and Q from this length on
	shortestIQ      = 32  // complex samples that are any shorter are too short for a spectrogram
	longerThanDeep  = 16  // raw I/Q of many channels is this much longer than a complex spectrogram is
	fewestBands     = 8   // a spectrogram has at least this many rows
	manyBands       = 32  // swinging rows from this many on may be a spectrogram in decibels,
	smoothInBands   = 0.7 // if neighbouring rows correlate this well,
	longestDecibels = 8   // and there are at most this many columns for each row

	// farOffset, in standard deviations, is beyond any spectrogram: noise at −120 dB swings by 5.6 dB.
	farOffset = 30

	// Chirps or frames?
	fewestChirps       = 64 // a gesture takes hundreds, where a video has tens of frames
	fewestChirpSamples = 16

	// pauseContrast parts gestures that rest before and after, from EEG and EMG that never do: 10 dB.
	pauseContrast = 10
)

// findTime returns the axis along which time runs, or -1. kind is what the user said, if anything.
func findTime(s survey.Summary, kind Kind) (axis int, basis Basis) {
	typical := s.Typical()
	usual, last := typical.TimeAxis(), len(s.Shape)-1
	switch {
	case hasRoles(typical):
		return usual, Stated
	case last == 0 || kind == SPD || kind == "" && s.SPD:
		return usual, Surveyed
	case last > 1:
		if s.Varies[last] > raggedShare && s.Varies[0] == 0 { // as MATLAB saves frames
			return last, Surveyed
		}
		return usual, Surveyed
	}
	return findTimeInMatrix(s)
}

// findTimeInMatrix looks for the axis whose length varies. Failing that, a signal is longer than it has channels.
func findTimeInMatrix(s survey.Summary) (axis int, basis Basis) {
	const down, across = 0, 1
	rows, cols := s.Shape[down], s.Shape[across]
	if max(s.Varies[down], s.Varies[across]) > raggedShare {
		switch {
		case s.Varies[across] == 0:
			return down, Surveyed
		case s.Varies[down] > s.Varies[across]:
			return down, Guessed
		}
		return across, Surveyed
	}
	hasHeader := s.Typical().Axis(across).Names != nil
	switch {
	case cols <= fewChannels && rows >= surelyLonger*cols:
		return down, Surveyed
	case hasHeader && cols <= severalChannels && rows > cols:
		return down, Surveyed
	case cols <= severalChannels && rows >= probablyLonger*cols:
		return down, Guessed
	case rows >= perhapsLonger*cols && !s.Complex && (s.Swings() || isFarOffset(s, down)):
		return down, Guessed
	}
	return across, Surveyed
}

// KindOf returns the kind of sample that has these roles, in any order.
func KindOf(roles []nd.Role, isComplex bool) Kind {
	has := func(role nd.Role) bool { return slices.Contains(roles, role) }
	switch {
	case has(nd.Sample) || has(nd.Chirp):
		return Chirps
	case len(roles) > 2 && has(nd.Doppler) && has(nd.RangeBin):
		return RangeDoppler
	case len(roles) > 2:
		return Frames
	case len(roles) == 1 && !has(nd.Time):
		return Vector
	case len(roles) == 2 && !has(nd.Channel) && !(isComplex && has(nd.RangeBin)):
		return Spectrogram
	case isComplex:
		return IQ
	}
	return Signal
}

// findKind decides what the samples are, and what else they may be.
// s is their summary in the standard order, and stated has what their files say of their axes.
func findKind(s survey.Summary, stated nd.Array) (kind Kind, rivals []Kind) {
	allStated := stated.Axes != nil && !slices.ContainsFunc(stated.Axes, func(a nd.Axis) bool { return a.Role == "" })
	switch {
	case HoldsPoints(stated):
		return Points, nil
	case s.SPD && !(allStated && stated.StatesTime()):
		return SPD, nil
	case allStated && KindOf(stated.Roles(), s.Complex) != Signal:
		return KindOf(stated.Roles(), s.Complex), nil
	case len(s.Shape) > 2 && looksLikeChirps(s):
		return Chirps, nil
	case len(s.Shape) > 2:
		return Frames, nil
	case len(s.Shape) == 1 && s.Axes[0].Names != nil:
		return Vector, nil
	}
	_, rows, length := s.Typical().Dims()
	shortest := s.Shortest[len(s.Shape)-1]
	switch {
	case s.Complex && (rows < fewestBands || looksLikeIQ(rows, length, shortest)):
		return IQ, nil
	case s.Complex:
		return Spectrogram, nil
	case rows == 1:
		return findKindOfOneRow(s, length)
	case rows == 2 && shortest >= shortestIQPair && s.Swings():
		return Signal, []Kind{IQ}
	case rows < fewestBands || allStated:
		return Signal, nil
	case !s.Swings():
		return findKindOfOneSign(s, rows, length)
	case rows < manyBands || length > longestDecibels*rows || s.Along[0].Correlation < smoothInBands:
		return Signal, nil
	}
	return Signal, []Kind{Spectrogram}
}

// findKindOfOneSign tells a spectrogram from channels that each lie at an offset, as those of raw EEG do.
func findKindOfOneSign(s survey.Summary, rows, length int) (kind Kind, rivals []Kind) {
	const time = 1
	isLong := length >= perhapsLonger*rows
	hasChannelNames := s.Axes[0].Names != nil && rows < manyBands
	switch {
	case isFarOffset(s, time):
		return Signal, nil
	case isLong && (hasChannelNames || s.SwingsAboutOffsets(time) && s.Along[0].Correlation < smoothInBands):
		return Signal, []Kind{Spectrogram}
	case isLong && s.SwingsAboutOffsets(time):
		return Spectrogram, []Kind{Signal}
	}
	return Spectrogram, nil
}

// isFarOffset reports whether the lines along an axis lie further from 0 than decibels ever do.
func isFarOffset(s survey.Summary, axis int) bool {
	return !s.PictureLevels && s.Along[axis].Offset > farOffset
}

func looksLikeChirps(s survey.Summary) bool {
	return len(s.Shape) == 3 &&
		s.Shortest[0] >= fewestChirps &&
		s.Shape[1] <= severalChannels &&
		s.Shape[2] >= fewestChirpSamples &&
		(s.Complex || s.Swings())
}

func looksLikeIQ(rows, length, shortest int) bool {
	return shortest >= shortestIQ && (rows <= severalChannels || length >= longerThanDeep*rows)
}

func findKindOfOneRow(s survey.Summary, length int) (kind Kind, rivals []Kind) {
	time := len(s.Shape) - 1
	switch {
	case length < shortestSignal:
		return Vector, nil
	case s.Along[time].Correlation < smoothInTime && s.Varies[time] == 0 && length < longestVector:
		return Vector, []Kind{Signal}
	}
	return Signal, []Kind{Vector}
}

// pauses reports whether a typical sample has both quiet and busy stretches.
func pauses(s survey.Summary, time int) bool {
	return time >= 0 && s.Along[time].Contrast > pauseContrast
}
