package data

import (
	"math"
	"slices"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// arraysOf returns some matrices of noise, with each value passed through f.
func arraysOf(count, rows, cols int, f func(row, col int, noise, other float64) float64) (all []nd.Array) {
	for seed := range count {
		a, other := Noise(Rand(seed), rows, cols).Array(), Noise(Rand(-1-seed), rows, cols).Data
		for i, v := range a.Re {
			a.Re[i] = f(i/cols, i%cols, v, other[i])
		}
		all = append(all, a)
	}
	return all
}

func TestOffsetsDoNotMakeASpectrogram(t *testing.T) {
	for name, c := range map[string]struct {
		rows, cols int
		value      func(row, col int, x, y float64) float64
		kind       Kind
		time       int
	}{
		"EEG": {14, 256, func(row, _ int, x, _ float64) float64 {
			return 4200 + 9*float64(row) + 20*x
		}, Signal, 1},
		"EEG, time first": {256, 64, func(_, col int, x, _ float64) float64 {
			return -9000 - 9*float64(col) + 20*x
		}, Signal, 0},
		"a converter": {8, 200, func(_, _ int, x, _ float64) float64 {
			return 512 + 60*x
		}, Signal, 1},
		"decibels": {16, 200, func(_, _ int, x, y float64) float64 {
			return 10*math.Log10(x*x+y*y) - 90
		}, Spectrogram, 1},
		"magnitudes": {16, 200, func(_, _ int, x, y float64) float64 {
			return math.Hypot(x, y)
		}, Spectrogram, 1},
	} {
		reading, _, err := Must(FromArrays(arraysOf(8, c.rows, c.cols, c.value), nil)).Settle(t.Context())
		if err != nil || reading.Kind != c.kind || reading.TimeAxis() != c.time {
			t.Errorf("%s: got %s with time along %d, and %v", name, reading.Kind, reading.TimeAxis(), err)
		}
	}
}

func TestRankIsStated(t *testing.T) {
	all := arraysOf(4, 100, 5, func(_, _ int, x, _ float64) float64 { return x })
	for _, a := range all {
		for row := range slices.Chunk(a.Re, 5) {
			row[4] = 7 - row[0] - row[1]
		}
	}
	summary := Must(Must(FromArrays(all, nil)).Summarise(t.Context()))
	if summary.Rank != 4 || summary.Channels != 5 || summary.LowRank != 4 {
		t.Errorf("got rank %d of %d in %d samples", summary.Rank, summary.Channels, summary.LowRank)
	}
}

func unitsOf(all []nd.Array) []int {
	var digests []Digest
	for _, a := range all {
		digests = append(digests, DigestOf(a))
	}
	return Units(Must(FromArrays(all, nil)).Samples, digests)
}

func TestNearCopiesStayTogether(t *testing.T) {
	const count = 20
	take := func(row, col int, x, _ float64) float64 { return 1000*float64(row) + 30*math.Sin(float64(col)/9) + x }
	for name, change := range map[string]func(v, noise float64) float64{
		"single precision": func(v, _ float64) float64 { return float64(float32(v)) },
		"two decimals":     func(v, _ float64) float64 { return math.Round(100*v) / 100 },
		"other units":      func(v, _ float64) float64 { return 1e-6*v + 3 },
		"slight noise":     func(v, noise float64) float64 { return v + 0.01*noise },
	} {
		copied := func(row, col int, x, y float64) float64 { return change(take(row, col, x, y), y) }
		units := unitsOf(slices.Concat(arraysOf(count, 4, 100, take), arraysOf(count, 4, 100, copied)))
		if !slices.Equal(units, slices.Repeat(nd.Range(count), 2)) {
			t.Errorf("%s: got %v", name, units)
		}
	}
	features := func(_, _ int, x, _ float64) float64 { return x }
	single := func(_, _ int, x, _ float64) float64 { return float64(float32(x)) }
	units := unitsOf(slices.Concat(arraysOf(count, 1, 5, features), arraysOf(count, 1, 5, single)))
	if !slices.Equal(units, slices.Repeat(nd.Range(count), 2)) {
		t.Errorf("short vectors: got %v", units)
	}
	sparse := func(_, _ int, x, _ float64) float64 { return max(0, x-2) }
	rounded := func(row, col int, x, y float64) float64 { return float64(float32(sparse(row, col, x, y))) }
	units = unitsOf(slices.Concat(arraysOf(count, 100, 100, sparse), arraysOf(count, 100, 100, rounded)))
	if !slices.Equal(units, slices.Repeat(nd.Range(count), 2)) {
		t.Errorf("mostly flat pictures: got %v", units)
	}
	tone := func(_, col int, x, _ float64) float64 { return math.Sin(2*float64(col)) + 1e-4*x }
	if units := unitsOf(arraysOf(count, 2, 100, tone)); !slices.Equal(units, nd.Range(count)) {
		t.Errorf("a class with little noise: got %v", units)
	}
}
