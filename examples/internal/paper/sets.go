package paper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

const usualStandIns = "../shared/data"

// An Origin says whose data a set holds.
type Origin int

// The origins, from the best to the last resort.
const (
	Own       Origin = iota // the paper's
	StandIn                 // a public set of the same kind
	Simulated               // which shows only that the script works
)

// A Source says where a set may come from.
type Source struct {
	Name     string // in the paper
	Path     string // of the user's copy, if they have one
	StandIn  string // a folder among the public sets
	Options  data.Options
	Simulate func() (*data.Set, error)

	// Pick, if any, chooses and labels the samples of the stand-in. Picked says how.
	Pick   func([]data.Sample) []data.Sample
	Picked string
}

// A Set is the data of an experiment. It must be closed.
type Set struct {
	*data.Set
	Origin Origin
	Title  string // for captions, which must never pass a stand-in off as the paper's data

	files *data.Set
}

// Close releases the files that the samples load from.
func (s *Set) Close() error { return s.files.Close() }

// Open returns the best data that there are for a source. A folder that the user has named must exist.
func (s *Script) Open(ctx context.Context, from Source) (set *Set, err error) {
	standIn := filepath.Join(cmp.Or(s.StandIns, usualStandIns), from.StandIn)
	_, err = os.Stat(standIn)
	hasNone := from.Path == "" && s.StandIns == "" && errors.Is(err, fs.ErrNotExist)
	switch {
	case s.Quick || hasNone:
		set = &Set{Origin: Simulated, Title: "simulated data, in place of " + from.Name}
		set.files, err = from.Simulate()
	case from.Path != "":
		set = &Set{Origin: Own, Title: from.Name}
		set.files, err = data.Open(ctx, from.Path, from.Options)
	default:
		set = &Set{Origin: StandIn, Title: cmp.Or(from.Picked, from.StandIn) + ", in place of " + from.Name}
		set.files, err = data.Open(ctx, standIn, from.Options)
	}
	if err != nil {
		return nil, err
	}
	set.Set = set.files
	if set.Origin == StandIn && from.Pick != nil {
		set.Set = set.files.Subset(from.Pick(set.files.Samples))
	}
	fmt.Fprintf(s.Notes, "using %s: %d samples\n", set.Title, len(set.Samples))
	return set, nil
}

// Labelled returns the samples that have one of the labels.
func Labelled(samples []data.Sample, labels ...string) []data.Sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s data.Sample) bool {
		return !slices.Contains(labels, s.Label)
	})
}

// Videos reads each folder of pictures as one sample.
var Videos = data.Options{Rank: 3}

// Simulate returns a set of three classes, in which sample makes each take from a class's number and from noise.
func Simulate(takes int, sample func(class int, noise *rand.Rand) nd.Array) (*data.Set, error) {
	noise := rand.New(rand.NewPCG(1, 1))
	var arrays []nd.Array
	var labels []string
	for class, label := range []string{"a", "b", "c"} {
		for range takes {
			arrays = append(arrays, sample(class, noise))
			labels = append(labels, label)
		}
	}
	return data.FromArrays(arrays, labels)
}

// Ripples is a short video of noisy stripes that drift. Each class has its own direction of stripes.
func Ripples(class int, noise *rand.Rand) nd.Array {
	const frames, side = 14, 16
	down, across := math.Sincos(float64(class))
	start := 2 * math.Pi * noise.Float64()
	var pixels []float64
	for frame := range frames {
		for row := range side {
			for col := range side {
				phase := start + float64(frame)/2 + down*float64(row) + across*float64(col)
				pixels = append(pixels, 128+60*math.Sin(phase)+10*noise.NormFloat64())
			}
		}
	}
	return nd.Real(pixels, frames, side, side)
}
