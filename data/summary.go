package data

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync/atomic"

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
	Unusable   []string       `json:"unusable"` // each with its cause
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
	var lowRank atomic.Int64
	step := progress.Start(ctx, "reading", n)
	err := par.Do(ctx, n, func(i int) error {
		defer step()
		var a nd.Array
		if a, faults[i] = samples[i].Read(ctx); faults[i] == nil {
			digests[i] = DigestOf(a)
			shapes[i] = Shapes{1, a.IsComplex(), a.Shape, a.Shape, min(f64.Min(a.Re), f64.Min(a.Im)), max(f64.Max(a.Re), f64.Max(a.Im)), a.Rate, Reading{Axes: a.Axes}.Channels()}
			if hasLowRank(a) {
				lowRank.Add(1)
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	sum := &Summary{
		Form: s.Form, Samples: n, LowRank: int(lowRank.Load()), Classes: map[string]int{}, Subjects: map[string]int{},
		Columns: append([]string{}, ColumnNames(s.Samples)...), Shapes: []Shapes{}, Unusable: []string{}, Notes: append([]string{}, s.Notes...),
	}
	if unsettled == nil {
		sum.Kind, sum.Axes, sum.Rate = reading.Kind, reading.Roles(), reading.Rate
	} else if slices.Contains(faults, nil) {
		sum.Notes = append(sum.Notes, unsettled.Error())
	}
	_, sum.Duplicates = Originals(digests)
	var labels []string
	for i, sample := range s.Samples {
		if sample.Label != "" {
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
	sum.Notes = append(sum.Notes, LabelNotes(labels)...)
	for _, err := range []error{CheckSpelling(labelColumn, labels), CheckSpelling(Subject, slices.Collect(maps.Keys(sum.Subjects)))} {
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

// hasLowRank reports whether a row of a real signal is a mixture of the others, as after an average reference.
// Gram-Schmidt then leaves nothing of that row.
func hasLowRank(a nd.Array) bool {
	if len(a.Shape) != 2 || a.IsComplex() || a.Shape[0] > min(a.Shape[1], 256) || f64.Min(a.Re) >= 0 {
		return false
	}
	var basis [][]float64
	for row := range slices.Chunk(slices.Clone(a.Re), a.Shape[1]) {
		before := f64.DotProduct(row, row)
		for _, b := range basis {
			f64.AddScaled(row, -f64.DotProduct(row, b), b)
		}
		after := f64.DotProduct(row, row)
		if after <= 1e-11*before {
			return true
		}
		f64.Scale(row, row, 1/math.Sqrt(after))
		basis = append(basis, row)
	}
	return false
}
