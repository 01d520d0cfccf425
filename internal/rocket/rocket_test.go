package rocket

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/subtend/subtend/internal/linalg"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// plainShare is one feature as the description has it: weights of 2 and −1 over each channel, with zeros past the ends.
func plainShare(b *Bank, filter int, signal *nd.Matrix) float64 {
	group, pattern, count := filter/GroupSize, patternOf(filter), 0
	for t := range signal.Cols {
		answer := 0.0
		for channel, sign := range b.Mixtures.Row(group) {
			row := signal.Row(channel)
			mean := linalg.Total(row) / float64(len(row))
			for k := range taps {
				weight := -1.0
				if slices.Contains(pattern[:], int64(k)) {
					weight = 2
				}
				if at := t + (k-4)*b.Dilations[group]; at >= 0 && at < len(row) {
					answer += weight * sign * b.Gains[channel] * (row[at] - mean)
				}
			}
		}
		if answer > 3*b.Levels[filter] {
			count++
		}
	}
	return float64(count) / float64(signal.Cols)
}

func TestFeaturesAreThoseOfThePlainFilters(t *testing.T) {
	Property(t, 12, func(t *testing.T, rng *rand.Rand) {
		channels := 1 + rng.IntN(3)
		training := []*nd.Matrix{Noise(rng, channels, 70), Noise(rng, channels, 45), Noise(rng, channels, 3)}
		b := Must(Fit(t.Context(), training, 250, rng.Uint64()))
		Must(0, b.Check())
		for _, length := range []int{1, 2 + rng.IntN(9), 20 + rng.IntN(60)} {
			signal := Noise(rng, channels, length)
			for filter, got := range Must(b.Features(signal)) {
				Within(t, "a share", got, plainShare(b, filter, signal), 1e-6)
			}
		}
	})
}

func TestABankHasEveryPatternAndSpreadsItsLevels(t *testing.T) {
	signal := Noise(Rand(1), 1, 801)
	b := Must(Fit(t.Context(), []*nd.Matrix{signal}, 3*84, 1))
	if got := slices.Compact(slices.Clone(b.Dilations)); !slices.Equal(got, []int{1, 10, 100}) {
		t.Errorf("the dilations are %v", got)
	}
	seen := map[[3]int64]bool{}
	for filter := range 84 {
		seen[patternOf(filter)] = true
	}
	Within(t, "patterns", float64(len(seen)), 84, 0)
	shares := slices.Sorted(slices.Values(Must(b.Features(signal))))
	for k, share := range shares {
		Within(t, "a share of the example itself", share, float64(k)/float64(len(shares)), 0.02)
	}
}

// The signals are whole numbers, so that many answers tie with the one that a level was drawn from.
func TestFeaturesIgnoreEachChannelsUnitsAndOffset(t *testing.T) {
	Property(t, 5, func(t *testing.T, rng *rand.Rand) {
		counts, volts := nd.NewMatrix(3, 90), nd.NewMatrix(3, 90)
		for i := range 2 * 90 { // the last channel is flat
			counts.Data[i] = float64(rng.IntN(3))
			volts.Data[i] = (counts.Data[i] + 4e5) * []float64{1e-7, 3e4}[i/90]
		}
		featuresOf := func(signal *nd.Matrix) []float64 {
			return Must(Must(Fit(t.Context(), []*nd.Matrix{signal}, 168, 7)).Features(signal))
		}
		Close(t, "features", featuresOf(volts), featuresOf(counts), 0)
	})
}

func BenchmarkFeatures(b *testing.B) {
	signal := Noise(Rand(1), 6, 500)
	bank := Must(Fit(b.Context(), []*nd.Matrix{signal}, 2520, 1))
	for b.Loop() {
		Must(bank.Features(signal))
	}
}
