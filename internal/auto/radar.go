package auto

import (
	"errors"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/survey"
)

// ofRadar proposes views for what a radar gives in frames.
func ofRadar(kind data.Kind, s survey.Summary) (proposal, error) {
	if kind == data.Chirps {
		return ofChirps(s)
	}
	return ofFrames(s), nil
}

func ofChirps(s survey.Summary) (proposal, error) {
	if len(s.Shape) > 3 {
		return proposal{}, errors.New("auto takes chirps x channels x samples, and these samples have more axes; " +
			"join the chirps of all the frames into one axis")
	}
	return as("the chirps of an FMCW radar", after("fmcw | ", viewsThroughSpectrogram(s)...)), nil
}
