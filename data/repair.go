package data

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A repair puts a weighted mean of good channels in the place of a bad one.
type repair struct {
	row     int   // among the picked channels
	from    []int // channels of the file
	weights []float64
}

// planRepairs returns a repair for each picked channel that is bad, from the good signals of its type.
func (f *eegFile) planRepairs(path string) (repairs []repair, err error) {
	bad := f.sheet.bad()
	var places []*place
	for row, channel := range f.picked {
		if !slices.Contains(bad, channel) {
			continue
		}
		good, _ := f.Select(nil) // with no signals, none is good
		good = slices.DeleteFunc(good, func(i int) bool {
			isFaster := f.Rate([]int{i}) > f.rate()
			return f.sheet.rows[i].isBad || f.sheet.rows[i].kind != f.sheet.rows[channel].kind || isFaster
		})
		if len(good) == 0 {
			const format = "its channel %s is marked bad, and no good one of its type can stand for it; " +
				"pick others with --channels, or leave the recording out"
			return nil, fmt.Errorf(format, f.Names()[channel])
		}
		if places == nil {
			if places, err = placesOf(path, f.Names()); err != nil {
				return nil, err
			}
		}
		from, weights := neighbours(channel, good, places)
		repairs = append(repairs, repair{row, from, weights})
	}
	return repairs, nil
}

// readRepaired returns time samples lo to hi−1 of the picked channels.
func (f *eegFile) readRepaired(lo, hi int) (nd.Array, error) {
	a, err := f.Read(f.picked, lo, hi)
	if err != nil || f.repairs == nil {
		return a, err
	}
	// The fastest of the picked channels comes first, as that sets the rate at which the others are read.
	byRate := func(i, j int) int { return cmp.Compare(f.Rate([]int{i}), f.Rate([]int{j})) }
	sources := []int{slices.MaxFunc(f.picked, byRate)}
	for _, r := range f.repairs {
		for _, channel := range r.from {
			if !slices.Contains(sources, channel) {
				sources = append(sources, channel)
			}
		}
	}
	good, err := f.Read(sources, lo, hi)
	if err != nil {
		return a, err
	}
	for _, r := range f.repairs {
		mean := a.Slice(r.row).Re
		clear(mean)
		for k, channel := range r.from {
			simd.Axpy(r.weights[k], good.Slice(slices.Index(sources, channel)).Re, mean)
		}
	}
	return a, nil
}

// A place is where an electrode lies, in any unit.
type place [3]float64

func (p place) squaredDistance(q place) (sum float64) {
	for i := range p {
		sum += (p[i] - q[i]) * (p[i] - q[i])
	}
	return sum
}

// neighbours returns the good channels nearest to a bad one, with weights that fall as 1/distance² and add up to 1.
// Where the places are not known, it returns all the good ones with equal weights.
func neighbours(bad int, good []int, places []*place) (from []int, weights []float64) {
	const nearest = 4
	squared := func(i int) float64 { return places[i].squaredDistance(*places[bad]) }
	from = slices.DeleteFunc(slices.Clone(good), func(i int) bool {
		return places[bad] == nil || places[i] == nil || !(squared(i) > 1e-30 && squared(i) < 1e30)
	})
	if len(from) == 0 {
		return good, slices.Repeat([]float64{1 / float64(len(good))}, len(good))
	}
	slices.SortStableFunc(from, func(i, j int) int { return cmp.Compare(squared(i), squared(j)) })
	from = from[:min(nearest, len(from))]
	total := 0.0
	for _, i := range from {
		weights = append(weights, 1/squared(i))
		total += 1 / squared(i)
	}
	simd.Scale(1/total, weights)
	return from, weights
}

// placesOf returns the place of each channel, or nil where it is not known.
// They come from a recording's electrodes.tsv, or else from the names of the 10-10 system.
func placesOf(recording string, names []string) ([]*place, error) {
	places := make([]*place, len(names))
	if path := sidecarOf(recording, "electrodes"); path != "" {
		t, err := readSidecar(path, "name")
		if err != nil {
			return nil, err
		}
		x, errX := t.numbers("x")
		y, errY := t.numbers("y")
		z, errZ := t.numbers("z")
		if err := cmp.Or(errX, errY, errZ); err != nil {
			return nil, inFile(path, err)
		}
		for k, row := range t.rows {
			at, err := nd.FindNames(names, []string{row["name"]})
			if math.IsNaN(z[k]) { // a flat grid has none
				z[k] = 0
			}
			if err == nil && !math.IsNaN(x[k]+y[k]) {
				places[at[0]] = &place{x[k], y[k], z[k]}
			}
		}
	}
	if !slices.ContainsFunc(places, func(p *place) bool { return p != nil }) {
		for i, name := range names {
			places[i] = placeOnCap(name)
		}
	}
	return places, nil
}

var (
	capName = regexp.MustCompile(`^(?:eeg )?([a-z]+?)(z|\d\d?)(?:\.*|[-:].*)$`)
	// capRows count steps of a tenth of the head, from the vertex towards the nose.
	capRows = map[string]float64{
		"fp": 4, "af": 3, "f": 2, "fc": 1, "ft": 1, "c": 0, "t": 0, "cp": -1, "tp": -1, "p": -2, "po": -3, "o": -4,
	}
	// olderNames are those that the 10-20 system had for four places.
	olderNames = map[string]string{"t3": "t7", "t4": "t8", "t5": "p7", "t6": "p8"}
)

// placeOnCap returns about where a name of the 10-10 system lies on a unit sphere, or nil for any other name.
func placeOnCap(name string) *place {
	const step = math.Pi / 10
	match := capName.FindStringSubmatch(strings.ToLower(name))
	if match == nil {
		return nil
	}
	if renamed := olderNames[match[1]+match[2]]; renamed != "" {
		return placeOnCap(renamed)
	}
	row, isKnown := capRows[match[1]]
	if !isKnown {
		return nil
	}
	number, _ := strconv.Atoi(match[2]) // z gives 0, the midline
	column := float64((number + 1) / 2)
	if number%2 == 1 { // odd numbers are on the left
		column = -column
	}
	if math.Abs(row) == 4 { // Fp1 and O1 end their short rows, as F7 and P7 do
		column *= 3
	}
	across := math.Cos(step * row)
	return &place{across * math.Sin(step*column), math.Sin(step * row), across * math.Cos(step*column)}
}
