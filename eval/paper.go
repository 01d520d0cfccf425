package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

// PaperPipeline returns the radar paper's best method, with the preparation that the
// set's first readable sample needs to become a spectrogram in decibels.
func PaperPipeline(ctx context.Context, set *data.Set) (string, error) {
	var first error
	for _, s := range set.Samples {
		a, err := s.Read(ctx)
		if err == nil {
			return preparation(a) + "pca-locsvm64", nil
		}
		first = cmp.Or(first, fmt.Errorf("%s: %w", s.Name, err))
	}
	return "", first
}

func preparation(a nd.Array) string {
	const threshold, spectrogram = "yen(to=binary) | ", "center | stft(window=64, hop=16) | db | "
	_, rows, cols := a.Dims()
	fewChannels := min(rows, cols) <= 16 && max(rows, cols) >= 128
	switch {
	case len(a.Shape) == 3 || len(a.Shape) == 1 && !a.IsComplex():
		return ""
	case fewChannels && a.IsComplex() && rows > cols:
		return "transpose | " + spectrogram + threshold
	case fewChannels && a.IsComplex():
		return spectrogram + threshold
	case fewChannels && rows == 2:
		return "iq | " + spectrogram + threshold
	case a.IsComplex() || slices.Min(a.Re) >= 0 && slices.Max(a.Re) > 1: // pictures, from 0 to 1, are in decibels already
		return "db | " + threshold
	}
	return threshold
}
