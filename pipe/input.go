package pipe

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/subtend/subtend/nd"
)

// An Input describes the recordings that a pipeline was given.
type Input struct {
	Axes    int     `json:"axes"`
	Complex bool    `json:"complex"`
	Shape   []int   `json:"shape"`            // of a sample of median size
	Ragged  bool    `json:"ragged,omitempty"` // the samples differed in size
	Rate    float64 `json:"rate,omitempty"`   // time samples a second, if the files said
	// Names are those of the channels, if the files said: of the rows, or else of the columns.
	Names        []string `json:"names,omitempty"`
	NamesColumns bool     `json:"names_columns,omitempty"`
}

func inputOf(a nd.Array) Input {
	in := Input{Axes: len(a.Shape), Complex: a.IsComplex(), Shape: a.Shape, Rate: a.Rate}
	for axis, described := range a.Axes {
		if described.Names != nil {
			in.Names, in.NamesColumns = described.Names, axis == len(a.Shape)-1
		}
	}
	return in
}

func (in Input) String() string {
	shape := []string{"vectors", "matrices", "frames"}[max(1, min(in.Axes, 3))-1]
	if in.Complex {
		return "complex " + shape
	}
	return "real " + shape
}

// Conform puts a recording's named channels in the input's order, and refuses another sample rate.
// A recording that states no rate is taken to have the input's.
func (in Input) Conform(a nd.Array) (nd.Array, error) {
	if a.Rate = cmp.Or(a.Rate, in.Rate); in.Rate > 0 && math.Abs(a.Rate/in.Rate-1) > 0.01 && len(a.Shape) < 3 {
		return a, fmt.Errorf("it is sampled at %g Hz, and the others at %g Hz", a.Rate, in.Rate)
	}
	own := inputOf(a)
	if in.Names == nil || own.Names == nil || own.NamesColumns != in.NamesColumns || slices.Equal(own.Names, in.Names) {
		return a, nil
	}
	places, err := nd.FindNames(own.Names, in.Names)
	if err != nil {
		return a, err
	}
	if own.NamesColumns {
		return a.Along(len(a.Shape)-1, places), nil
	}
	return a.Along(0, places), nil
}

func (s Spec) uses(names ...string) bool {
	return slices.ContainsFunc(slices.Concat(s.views...), func(s step) bool { return slices.Contains(names, s.name) })
}

// HasTime reports whether the pipeline takes recordings, and not ready-made SPD matrices.
func (s Spec) HasTime() bool { return !s.uses("spd") }

// TimeAxis returns the axis along which the pipeline takes time to run, in a recording with so many axes.
func (s Spec) TimeAxis(axes int) int {
	transposes := len(s.views) > 0 && len(s.views[0]) > 0 && s.views[0][0].name == "transpose"
	if (axes == 3) != transposes {
		return 0
	}
	return axes - 1
}

// Steady reports whether the model reads signals that have no pauses, such as EEG:
// it was trained on the covariances of real signals, all of one length.
func (m *Model) Steady() bool {
	return !m.input.Ragged && !m.input.Complex && m.input.Axes < 3 && m.spec.uses("cov", "bandpass") && !m.spec.uses("stft", "db", "floor")
}
