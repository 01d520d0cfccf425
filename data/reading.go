package data

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/nd"
)

// A Kind is what a set's samples are.
type Kind string

// The kinds of sample.
const (
	Signal       Kind = "signal"        // real channels, such as EEG or motion
	IQ           Kind = "iq"            // a radar's complex channels, or real ones in pairs of I and Q
	Spectrogram  Kind = "spectrogram"   // Doppler or frequency against time
	Frames       Kind = "frames"        // a video, or a set of pictures
	RangeDoppler Kind = "range-doppler" // frames of range against Doppler
	Chirps       Kind = "chirps"        // what an FMCW radar's converter gives
	Points       Kind = "points"        // what a radar has detected, frame by frame
	SPD          Kind = "spd"           // covariance matrices
	Vector       Kind = "vector"        // features
)

// Kinds lists them all.
var Kinds = []Kind{Signal, IQ, Spectrogram, Frames, RangeDoppler, Chirps, Points, SPD, Vector}

// A Reading says how files become samples, and what those samples are. It is settled once for a
// set: from the Options, then from what the files state, and only then from a survey of the values.
// A model stores it, and holds every later recording to it.
type Reading struct {
	Kind Kind `json:"kind"`
	// Rivals are the other kinds that the survey could not rule out.
	Rivals []Kind `json:"rivals,omitempty"`
	// Axes has the role of each axis of a sample, and the names of its channels.
	Axes    []nd.Axis `json:"axes"`
	Basis   Basis     `json:"basis"` // for the place of time among those axes
	Complex bool      `json:"complex"`
	Shape   []int     `json:"shape"`            // of a sample of median size
	Ragged  bool      `json:"ragged,omitempty"` // the samples differ in size
	Rate    float64   `json:"rate,omitempty"`   // time samples a second, if known
	// Steady says that the signal never pauses, as EEG does not.
	Steady bool `json:"steady,omitempty"`
	// Continuous says that the samples were cut from longer recordings, so that filters see their surroundings.
	Continuous bool `json:"continuous,omitempty"`

	// Training sets these three, which say how a feed is answered. Background lists the classes
	// that mean that nothing is happening. Models of format 1 have none of them: see ClassKind.
	Classes    ClassKind `json:"classes,omitempty"`
	Background []string  `json:"background,omitempty"`
	Extent     Extent    `json:"extent,omitzero"`

	// Recorded, if only some channels are kept, names all that the files had. Those without a name have their number.
	Recorded []string `json:"recorded,omitempty"`

	// Columns has the role of each column of the set's text files, if they have those in common.
	Columns []FileColumn `json:"columns,omitempty"`
	// ClockRate is the rate that their clocks show. Rate differs from it if the user stated one.
	ClockRate float64 `json:"clock_rate,omitempty"`
	// OverruledRates are those that the files stated, if the user gave Rate in their place.
	// A later file that states one of them is taken to have Rate too.
	OverruledRates []float64 `json:"overruled_rates,omitempty"`
	// Table says that each row of those files is a sample, and not a time sample.
	Table bool `json:"table,omitempty"`
	// LabelledRows says that each time sample has a label, in the column or variable Label.
	LabelledRows bool `json:"labelled_rows,omitempty"`
	// Takes says that empty lines part a text file into samples.
	Takes bool `json:"takes,omitempty"`
	// ColourMap names the one that the set's pictures were saved through, or is "none" for
	// photographs. If it is empty, each picture is judged by itself.
	ColourMap string `json:"colour_map,omitempty"`
	// PointColumns is the user's list of the columns that hold points, such as "frame=1", "x=3", "y=4".
	PointColumns []string `json:"point_columns,omitempty"`
	// Degrees says that the angles of points are in degrees, and not radians, where they state no unit.
	Degrees bool `json:"degrees,omitempty"`
	// PointRange is how far a typical point lies from the radar, in the units of the files.
	PointRange float64 `json:"point_range,omitempty"`
	// Stack is the axis that counted the samples of a stacked array in a MAT file.
	Stack StackAxis `json:"stack,omitempty"`

	// The rest repeat the Options that the set was opened with.
	Label     string            `json:"label,omitempty"`      // the column; "" means "label"
	LabelsVar string            `json:"labels_var,omitempty"` // if each file was a stack with its own labels
	Paths     string            `json:"paths,omitempty"`
	Var       string            `json:"var,omitempty"`
	Layout    string            `json:"layout,omitempty"`
	Transpose bool              `json:"transpose,omitempty"`
	Epoch     [2]float64        `json:"epoch,omitzero"`
	Events    map[string]string `json:"events,omitempty"`
	Window    Span              `json:"window,omitzero"`
	Hop       Span              `json:"hop,omitzero"`
}

// A Basis is the ground on which a Reading finds time along one axis and not another.
type Basis string

const (
	// Stated means that the user or the files said so.
	Stated Basis = "stated"
	// Surveyed means that the samples show it, or else that nothing spoke against the standard order.
	Surveyed Basis = "surveyed"
	// Guessed means that the proportions of the samples suggest that time is not where the standard order has it.
	// auto follows a guess. A pipeline that was written by hand does not: see Unguessed.
	Guessed Basis = "guessed"
)

// typical returns an array with the Reading's shape and axes, and no values.
func (r Reading) typical() nd.Array { return nd.Array{Shape: r.Shape, Axes: r.Axes, Rate: r.Rate} }

// Roles returns the role of each axis of a sample.
func (r Reading) Roles() []nd.Role { return r.typical().Roles() }

// TimeAxis returns the axis of a sample along which time runs, or -1 if it has none.
func (r Reading) TimeAxis() int { return r.typical().TimeAxis() }

// Channels returns the names of a sample's channels or features, if they have any.
func (r Reading) Channels() []string { return r.typical().Axis(r.namedAxis()).Names }

// namedAxis returns the first axis whose entries have names, or -1.
func (r Reading) namedAxis() int {
	return slices.IndexFunc(r.Axes, func(axis nd.Axis) bool { return axis.Names != nil })
}

// isSeries reports whether a sample is some channels against time.
func (r Reading) isSeries() bool {
	return r.Kind == Signal || r.Kind == IQ || slices.Contains(r.Rivals, Signal)
}

// takesChannels reports whether a recording with so many channels could be a sample, before or after some are picked.
func (r Reading) takesChannels(count int) bool {
	if len(r.Shape) != 2 || r.TimeAxis() < 0 {
		return count == 1
	}
	return count == r.Shape[1-r.TimeAxis()] || count == len(r.Recorded)
}

// String describes a sample, as in "complex matrices".
func (r Reading) String() string { return DescribeSamples(len(r.Shape), r.Complex) }

// DescribeSamples names samples by their number of axes, as in "real vectors".
func DescribeSamples(axes int, isComplex bool) string {
	field := "real"
	if isComplex {
		field = "complex"
	}
	if axes < 1 || axes > 3 {
		return fmt.Sprintf("%s arrays of %d axes", field, axes)
	}
	return field + " " + []string{"vectors", "matrices", "frames"}[axes-1]
}

// Unguessed returns the Reading with the standard order in place of a guess.
func (r Reading) Unguessed() Reading {
	if r.Basis != Guessed {
		return r
	}
	roles := r.Roles()
	r.Axes = r.typical().WithRoles(nd.Pick(roles, nd.StandardOrder(roles))...).Axes
	r.Basis = Surveyed
	return r
}

// uncut returns the Reading of recordings that are one sample each, however the training files were cut.
func (r Reading) uncut() Reading {
	r.Window, r.Hop = Span{}, Span{}
	r.Epoch, r.Events = [2]float64{}, nil
	r.LabelledRows = false
	return r
}

// BeforeTranspose returns the Reading of samples that a pipeline starts by transposing. That says
// that time lies on their other side, which counts for more than a survey that found the standard order.
func (r Reading) BeforeTranspose() Reading {
	if r.Basis == Stated || !r.typical().IsStandard() || r.TimeAxis() < 0 {
		return r
	}
	roles := r.Roles()
	r.Axes = r.typical().WithRoles(slices.Concat(roles[1:], roles[:1])...).Axes
	return r
}

// Measured returns the Reading with Shape and Ragged taken from the shapes of one or more samples.
func (r Reading) Measured(shapes [][]int) Reading {
	shapes = slices.Clone(shapes)
	slices.SortStableFunc(shapes, func(a, b []int) int {
		return cmp.Compare(geom.Window(a).Size(), geom.Window(b).Size())
	})
	r.Shape = slices.Clone(shapes[len(shapes)/2])
	r.Ragged = !slices.Equal(shapes[0], shapes[len(shapes)-1])
	r.Steady = r.Steady && !r.Ragged
	return r
}

// Clone returns a copy that shares no memory with r.
func (r Reading) Clone() Reading {
	typical := r.typical().Clone()
	r.Shape, r.Axes = typical.Shape, typical.Axes
	r.Rivals = slices.Clone(r.Rivals)
	r.Background = slices.Clone(r.Background)
	r.Recorded = slices.Clone(r.Recorded)
	r.OverruledRates = slices.Clone(r.OverruledRates)
	r.Columns = slices.Clone(r.Columns)
	r.PointColumns = slices.Clone(r.PointColumns)
	r.Events = maps.Clone(r.Events)
	return r
}

// Check reports a Reading that no set could have.
func (r Reading) Check() error {
	count, err := nd.Count(r.Shape...)
	if err != nil {
		return err
	}
	if count == 0 || len(r.Shape) == 0 || len(r.Shape) > nd.MaxAxes || len(r.Axes) != len(r.Shape) {
		return errors.New("its axes do not match its shape")
	}
	if err := r.Kind.check(); err != nil {
		return err
	}
	if r.Kind == Points && !HoldsPoints(r.typical()) {
		return fmt.Errorf("its points cannot have the channels %q", r.Channels())
	}
	for _, rate := range append([]float64{r.Rate, r.ClockRate}, r.OverruledRates...) {
		if !(rate >= 0) || math.IsInf(rate, 0) {
			return fmt.Errorf("its rate cannot be %g", rate)
		}
	}
	if !slices.Contains([]Basis{"", Stated, Surveyed, Guessed}, r.Basis) {
		return fmt.Errorf("the basis of its axes cannot be %q", r.Basis)
	}
	return cmp.Or(
		nd.CheckRoles(r.Roles()),
		r.checkNames(),
		r.Stack.check(),
		r.Classes.Check(),
		r.Extent.check(),
		checkCutting(r.Window, r.Hop, r.Epoch),
		columns.Check(r.Columns),
	)
}

// checkNames reports an axis with more or fewer names than entries. Along time, samples may differ in length.
func (r Reading) checkNames() error {
	for i, axis := range r.Axes {
		if axis.Names != nil && len(axis.Names) != r.Shape[i] && i != r.TimeAxis() {
			return fmt.Errorf("it has %d names for %d channels", len(axis.Names), r.Shape[i])
		}
	}
	return nil
}

func (k Kind) check() error {
	if !slices.Contains(Kinds, k) {
		return fmt.Errorf("the kind cannot be %q; it is one of %v", k, Kinds)
	}
	return nil
}
