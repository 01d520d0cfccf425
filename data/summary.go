package data

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/progress"
)

// A Summary says what a set holds, and what is wrong with it.
type Summary struct {
	Form       string         `json:"form"`
	Kind       Kind           `json:"kind,omitempty"` // this and the next two are those of its Reading
	Axes       []nd.Role      `json:"axes,omitempty"`
	Rate       float64        `json:"rate,omitempty"`
	Samples    int            `json:"samples"`
	Duplicates int            `json:"duplicates"` // samples that copy an earlier one
	LowRank    int            `json:"low_rank"`   // signals whose channels depend on each other
	Classes    map[string]int `json:"classes"`
	Subjects   map[string]int `json:"subjects"`
	Columns    []string       `json:"columns"`
	Shapes     []Shapes       `json:"shapes"`
	Unusable   []string       `json:"unusable"`           // each with its cause
	Rank       int            `json:"rank,omitempty"`     // of a typical signal of low rank, or else of any,
	Channels   int            `json:"channels,omitempty"` // which has so many channels
	NearCopies int            `json:"near_copies"`        // copies but for rounding, scale or slight noise
	ColourMap  string         `json:"colour_map,omitempty"`
	Points     *PointSummary  `json:"points,omitempty"`
	Ignored    []Ignored      `json:"ignored"`
	Notes      []string       `json:"notes"`
}

// Shapes describes the samples that have one number of axes, and are all real or all complex.
type Shapes struct {
	Samples  int      `json:"samples"`
	Complex  bool     `json:"complex"`
	Smallest []int    `json:"smallest"` // along each axis
	Largest  []int    `json:"largest"`
	Min      float64  `json:"min"` // of the real and imaginary parts
	Max      float64  `json:"max"`
	Rate     float64  `json:"rate,omitempty"`     // of the first
	Channels []string `json:"channels,omitempty"` // of the first
}

// Summarise reads every sample once.
func (s *Set) Summarise(ctx context.Context) (*Summary, error) {
	reading, samples, unsettled := s.Settle(ctx)
	if unsettled != nil { // which is one more thing to report
		samples = s.Samples
	}
	n := len(samples)
	digests, shapes, faults := make([]Digest, n), make([]Shapes, n), make([]error, n)
	ranks, points := make([]rank, n), make([]*pointFacts, n)
	step := progress.Start(ctx, "reading", n)
	err := par.Do(ctx, n, func(i int) error {
		defer step()
		a, err := samples[i].Read(ctx)
		if err == nil && unsettled == nil {
			err = reading.CheckRate(a.Rate)
		}
		if err != nil {
			faults[i] = err
			return ctx.Err()
		}
		digests[i], shapes[i], points[i] = DigestOf(a), shapesOf(a), pointFactsOf(a)
		if reading.Kind == Signal && len(a.Shape) == 2 && len(reading.Shape) == 2 {
			ranks[i] = rankOf(withTime(a, reading.TimeAxis()).Standard())
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	sum := &Summary{
		Form: s.Form, Samples: n, Classes: map[string]int{}, Subjects: map[string]int{},
		Columns: append([]string{}, ColumnNames(s.Samples)...), Shapes: []Shapes{}, Unusable: []string{},
		Ignored: append([]Ignored{}, s.Ignored...), Notes: append([]string{}, s.Notes...),
	}
	sum.ColourMap = s.stated.ColourMap
	sum.Points = summarisePoints(points)
	sum.addRanks(ranks)
	if unsettled == nil {
		sum.Kind, sum.Axes, sum.Rate = reading.Kind, reading.Roles(), reading.Rate
	} else if slices.Contains(faults, nil) {
		sum.Notes = append(sum.Notes, unsettled.Error())
	}
	_, sum.Duplicates = Originals(digests)
	sum.NearCopies = NearCopies(s.Samples, digests)
	var labels []string
	for i, sample := range s.Samples {
		if sample.Label != "" && !sample.failed {
			sum.Classes[sample.Label]++
			labels = append(labels, sample.Label)
		}
		if subject := sample.Columns[Subject]; subject != "" {
			sum.Subjects[subject]++
		}
		if faults[i] != nil {
			sum.Unusable = append(sum.Unusable, fmt.Sprintf("%s: %v", sample.Name, faults[i]))
		} else {
			sum.addShape(shapes[i])
		}
	}
	if len(labels) > 0 && len(labels) < n {
		sum.Notes = append(sum.Notes, fmt.Sprintf("%d samples have no label", n-len(labels)))
	}
	if hint := s.LabelHint(); hint != "" && !s.isBIDS { // which has a note of its own
		sum.Notes = append(sum.Notes, "there are no labels, but "+hint)
	}
	sum.Notes = append(sum.Notes, LabelNotes(labels)...)
	subjects := slices.Collect(maps.Keys(sum.Subjects))
	for _, err := range []error{CheckSpelling(labelColumn, labels), CheckSpelling(Subject, subjects)} {
		if err != nil {
			sum.Notes = append(sum.Notes, err.Error())
		}
	}
	return sum, nil
}

func (sum *Summary) addShape(one Shapes) {
	for k := range sum.Shapes {
		if s := &sum.Shapes[k]; s.Complex == one.Complex && len(s.Largest) == len(one.Largest) {
			s.Samples, s.Min, s.Max = s.Samples+1, min(s.Min, one.Min), max(s.Max, one.Max)
			for axis, n := range one.Largest {
				s.Smallest[axis], s.Largest[axis] = min(s.Smallest[axis], n), max(s.Largest[axis], n)
			}
			return
		}
	}
	one.Smallest, one.Largest = slices.Clone(one.Smallest), slices.Clone(one.Largest)
	sum.Shapes = append(sum.Shapes, one)
}

func shapesOf(a nd.Array) Shapes {
	return Shapes{
		Samples: 1, Complex: a.IsComplex(), Smallest: a.Shape, Largest: a.Shape,
		Min: min(f64.Min(a.Re), f64.Min(a.Im)), Max: max(f64.Max(a.Re), f64.Max(a.Im)),
		Rate: a.Rate, Channels: Reading{Axes: a.Axes}.Channels(),
	}
}

// A rank is how many of a signal's channels are not mixtures of the others.
type rank struct{ independent, channels int }

// addRanks takes the median rank of the samples that fall short, or else that of all.
func (sum *Summary) addRanks(ranks []rank) {
	ranks = slices.DeleteFunc(ranks, func(r rank) bool { return r.channels == 0 })
	low := slices.DeleteFunc(slices.Clone(ranks), func(r rank) bool { return r.independent == r.channels })
	sum.LowRank = len(low)
	if len(low) > 0 {
		ranks = low
	}
	if len(ranks) > 0 {
		slices.SortFunc(ranks, func(a, b rank) int { return a.independent - b.independent })
		sum.Rank, sum.Channels = ranks[len(ranks)/2].independent, ranks[len(ranks)/2].channels
	}
}

// rankOf measures a real signal of channels x time about its means, if it is long enough to have full rank.
// After an average reference, Gram-Schmidt leaves nothing of the last channel but rounding.
func rankOf(a nd.Array) rank {
	const mostChannels, roundingPower = 256, 1e-11
	channels, length := a.Shape[0], a.Shape[1]
	if a.IsComplex() || channels >= length || channels > mostChannels {
		return rank{}
	}
	var basis [][]float64
	for row := range slices.Chunk(slices.Clone(a.Re), length) {
		f64.AddScalar(row, row, -f64.Sum(row)/float64(length))
		before := f64.DotProduct(row, row)
		for _, b := range basis {
			f64.AddScaled(row, -f64.DotProduct(row, b), b)
		}
		if after := f64.DotProduct(row, row); after > roundingPower*before {
			f64.Scale(row, row, 1/math.Sqrt(after))
			basis = append(basis, row)
		}
	}
	return rank{len(basis), channels}
}
