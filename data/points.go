package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/nd"
)

// PointChannels names the channels that a sample of the kind Points may have, in their order. It is a matrix
// of channel x time with a column for each point, and always has the first three. Its frames count from 0,
// at the first that has a point, and its Rate is in frames a second.
var PointChannels = []string{"frame", "x", "y", "z", "doppler", "intensity"}

// fewestPointChannels are frame, x and y.
const fewestPointChannels = 3

var errNoPoints = errors.New("it has no points, as the radar detected nothing; " +
	"record it again, or leave it out, as eval and train do with --skip-bad")

// HoldsPoints reports whether an array has the very axes and names of a sample of points.
func HoldsPoints(a nd.Array) bool {
	names := a.Axis(0).Names
	if len(a.Shape) != 2 || a.Axis(0).Role != nd.Channel || len(names) < fewestPointChannels {
		return false
	}
	inOrder := slices.DeleteFunc(slices.Clone(PointChannels), func(name string) bool {
		return !slices.Contains(names, name)
	})
	needed := PointChannels[:fewestPointChannels]
	return slices.Equal(names, inOrder) && slices.Equal(names[:len(needed)], needed)
}

// pointsArray joins named channels of one length.
func pointsArray(names []string, channels [][]float64, rate float64) nd.Array {
	a := nd.Real(slices.Concat(channels...), len(channels), len(channels[0]))
	a.Axes = []nd.Axis{{Role: nd.Channel, Names: names}, {Role: nd.Time}}
	a.Rate = rate
	return a
}

// A cloud is a recording of points, with its frames in order.
type cloud struct {
	points nd.Array     // its frames count from the recording's first, which may be empty
	frames int          // from the first to the last
	runs   []counterRun // one, and one more for each restart of the counter
	// frameOf has the frame of each row that the cloud was made from.
	frameOf []float64
}

// A counterRun is a stretch in which the frame counter only rises.
type counterRun struct {
	first, last float64 // as the counter has them
	start       int     // the frame of the cloud at which it starts
}

// newCloud orders the rows of a file of points, which HoldsPoints. Rows may come in any order, unless
// inOrder says that they are known to follow one another.
func newCloud(rows nd.Array, inOrder bool) (cloud, error) {
	if err := rows.Check(); err != nil {
		return cloud{}, err
	}
	channels := slices.Collect(slices.Chunk(rows.Re, rows.Shape[1]))
	counter := channels[0]
	if at := slices.IndexFunc(counter, func(v float64) bool { return v != math.Trunc(v) }); at >= 0 {
		const format = "its point %d is in frame %g, which is not a whole number; " +
			"name the column of frames with --channels frame=COLUMN, or a clock with time=COLUMN"
		return cloud{}, fmt.Errorf(format, at+1, counter[at])
	}
	var c cloud
	c.frameOf, c.runs = unwrap(counter, inOrder)
	last := slices.Max(c.frameOf)
	if !(last < longestSpan) {
		const format = "its frame numbers run from %g to %g, which is past the limit of %g frames; mend the odd one"
		return cloud{}, fmt.Errorf(format, slices.Min(counter), slices.Max(counter), float64(longestSpan))
	}
	c.frames = int(last) + 1
	channels[0] = c.frameOf

	names := rows.Axis(0).Names
	position := channels[1:fewestPointChannels]
	if z := slices.Index(names, string(columns.Z)); z >= 0 {
		position = channels[1 : z+1]
	}
	// Loggers write a point at the radar itself for a frame in which nothing was detected.
	order := slices.DeleteFunc(nd.Range(len(counter)), func(row int) bool {
		return !slices.ContainsFunc(position, func(axis []float64) bool { return axis[row] != 0 })
	})
	// The points of a frame have no order, so they get one that depends on their values alone.
	slices.SortFunc(order, func(i, j int) int {
		for _, channel := range channels {
			if sign := cmp.Compare(channel[i], channel[j]); sign != 0 {
				return sign
			}
		}
		return 0
	})
	for k, channel := range channels {
		channels[k] = nd.Pick(channel, order)
	}
	c.points = pointsArray(names, channels, rows.Rate)
	return c, nil
}

// unwrap numbers the frames from 0. Where the counter falls, it has restarted, and the next frame follows at once.
func unwrap(counter []float64, inOrder bool) (frames []float64, runs []counterRun) {
	frames = make([]float64, len(counter))
	if !inOrder && isShuffled(counter) {
		run := counterRun{first: slices.Min(counter), last: slices.Max(counter)}
		for row, count := range counter {
			frames[row] = count - run.first
		}
		return frames, []counterRun{run}
	}
	runs = []counterRun{{first: counter[0]}}
	for row, count := range counter {
		if row > 0 && count < counter[row-1] {
			runs = append(runs, counterRun{first: count, start: int(min(frames[row-1], longestSpan)) + 1})
		}
		run := &runs[len(runs)-1]
		run.last = count
		frames[row] = float64(run.start) + count - run.first
	}
	return frames, runs
}

// isShuffled reports whether a counter falls so often that its rows are out of order, as a sort by some other
// column leaves them. It then falls at about every other change, and a counter that restarts does so seldom.
func isShuffled(counter []float64) bool {
	const shortestRun = 5 // changes, on average, between restarts
	changes, falls := 0, 0
	for row := 1; row < len(counter); row++ {
		if counter[row] != counter[row-1] {
			changes++
		}
		if counter[row] < counter[row-1] {
			falls++
		}
	}
	return falls > 1 && falls*shortestRun > changes
}

// within returns the first point of frames lo to hi−1, and the one after the last.
func (c cloud) within(lo, hi int) (first, end int) {
	frames := c.points.Re[:c.points.Shape[1]]
	return sort.SearchFloat64s(frames, float64(lo)), sort.SearchFloat64s(frames, float64(hi))
}

// sample returns the points of frames lo to hi−1.
func (c cloud) sample(lo, hi int) (nd.Array, error) {
	first, end := c.within(lo, hi)
	if first == end {
		return nd.Array{}, errNoPoints
	}
	a := c.points.Between(first, end)
	frames := a.Re[:end-first]
	start := frames[0]
	for i := range frames {
		frames[i] -= start
	}
	return a, nil
}

// asPoints makes one sample of the rows of a file of points. It leaves such a sample as it is.
func asPoints(rows nd.Array) (nd.Array, error) {
	c, err := newCloud(rows, false)
	if err != nil {
		return nd.Array{}, err
	}
	return c.sample(0, c.frames)
}

// conformPoints is Conform for the kind Points.
func (r Reading) conformPoints(a nd.Array) (nd.Array, error) {
	rows, err := Options{Reading: &r}.pointRows(a)
	if err != nil {
		return a, err
	}
	rows.Rate = cmp.Or(rows.Rate, r.Rate)
	return asPoints(rows)
}
