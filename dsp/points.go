package dsp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Points takes out of a radar's detected points where the person stood, how large and how fast
// the gesture was, and the units that the radar wrote them in.
//
// It takes a matrix with a column for each point and the named channels frame, x and y, and perhaps
// z, doppler and intensity. It gives one with these channels, of which z, doppler and strength are optional:
//
//	time      the share of the gesture's weight that lies in earlier frames, from 0 to 1
//	x, y, z   the offset from the gesture's centre, over the typical offset
//	doppler   over the mean speed
//	strength  the share of the points that have less intensity, so that decibels and power give the same
//	weight    what the point counts for; they sum to 1
type Points struct {
	// Cartesian leaves depth as it is. Otherwise it is a point's range, which errors of angle do not blur.
	Cartesian bool
}

// detections are the channels of a sample of points. Those that it lacks are nil.
type detections struct {
	frame, doppler, intensity []float64
	position                  [][]float64
}

// Placed are the channels of what Points gives. Those that it lacks are nil.
type Placed struct {
	Time, Doppler, Strength, Weight []float64
	Position                        [][]float64
}

var positionNames = []string{"x", "y", "z"}

// Apply returns the placed points as a matrix with named channels.
func (o Points) Apply(a nd.Array) (nd.Array, error) {
	placed, _, err := o.place(a)
	if err != nil {
		return a, err
	}
	var names []string
	var values []float64
	add := func(name string, channel []float64) {
		if channel != nil {
			names = append(names, name)
			values = append(values, channel...)
		}
	}
	add("time", placed.Time)
	for k, axis := range placed.Position {
		add(positionNames[k], axis)
	}
	add("doppler", placed.Doppler)
	add("strength", placed.Strength)
	add("weight", placed.Weight)
	out := nd.Real(values, len(names), len(placed.Time))
	out.Axes = []nd.Axis{{Role: nd.Channel, Names: names}, {Role: nd.Time}}
	return out, nil
}

// extent is what Points divides by.
type extent struct{ size, speed, frames float64 }

// Extent returns what Points takes out: the logarithms of a gesture's size, mean speed and duration.
// Other units shift them all alike, and so change no distance. A size or a speed of 0 counts as 1.
func Extent(a nd.Array) (nd.Array, error) {
	_, e, err := Points{}.place(a)
	if err != nil {
		return a, err
	}
	logs := []float64{math.Log(cmp.Or(e.size, 1)), math.Log(cmp.Or(e.speed, 1)), math.Log(e.frames)}
	out := nd.Real(logs)
	out.Axes = []nd.Axis{{Role: nd.Channel, Names: []string{"size", "speed", "duration"}}}
	return out, nil
}

func (o Points) place(a nd.Array) (p Placed, e extent, err error) {
	d, err := detectionsOf(a)
	if err != nil {
		return p, e, err
	}
	if d.intensity != nil {
		p.Strength = shareBelow(d.intensity, evenWeights(len(d.frame)))
	}
	if d.doppler != nil {
		p.Doppler, e.speed = relativeSpeeds(d.doppler)
	}
	p.Weight = pointWeights(d.frame, p.Strength, p.Doppler)
	p.Time = shareBelow(d.frame, p.Weight)
	e.frames = slices.Max(d.frame) - slices.Min(d.frame) + 1

	farthest := 0.0
	for _, axis := range d.position {
		farthest = max(farthest, linalg.MaxAbs(axis))
	}
	for _, axis := range d.position { // so that no square overflows
		p.Position = append(p.Position, dividedBy(axis, farthest))
	}
	if !o.Cartesian {
		takeDepthFromRange(p.Position, p.Weight)
	}
	e.size = farthest * centreAndScale(p.Position, p.Weight)
	return p, e, nil
}

func detectionsOf(a nd.Array) (detections, error) {
	channels, err := namedChannels(a)
	d := detections{
		frame:     channels["frame"],
		doppler:   channels["doppler"],
		intensity: channels["intensity"],
		position:  positionsIn(channels),
	}
	if err == nil && (d.frame == nil || d.position == nil) {
		err = fmt.Errorf("it is %s, and a radar's points are needed, with channels named frame, x and y", a)
	}
	return d, err
}

// PlacedIn returns the channels of a matrix that Points gave. They share its memory.
func PlacedIn(a nd.Array) (Placed, error) {
	channels, err := namedChannels(a)
	p := Placed{
		Time:     channels["time"],
		Doppler:  channels["doppler"],
		Strength: channels["strength"],
		Weight:   channels["weight"],
		Position: positionsIn(channels),
	}
	switch {
	case err != nil:
		return p, err
	case p.Time == nil || p.Weight == nil || p.Position == nil:
		return p, fmt.Errorf("it is %s, and placed points are needed; put points first", a)
	case slices.Min(p.Weight) < 0:
		return p, errors.New("one of its points has a negative weight")
	}
	return p, nil
}

// namedChannels returns the channels of a real matrix by their names, if they have any.
func namedChannels(a nd.Array) (map[string][]float64, error) {
	a, err := matrixAlongTime(a)
	if err != nil || len(a.Shape) != 2 {
		return nil, err
	}
	channels := map[string][]float64{}
	for row, name := range a.Axis(0).Names {
		channels[name] = a.Slice(row).Re
	}
	return channels, nil
}

// positionsIn returns x, y and perhaps z, or else nil.
func positionsIn(channels map[string][]float64) [][]float64 {
	x, y, z := channels["x"], channels["y"], channels["z"]
	switch {
	case x == nil || y == nil:
		return nil
	case z == nil:
		return [][]float64{x, y}
	}
	return [][]float64{x, y, z}
}

func evenWeights(n int) []float64 { return slices.Repeat([]float64{1 / float64(n)}, n) }

// dividedBy returns x / divisor, or zeros if the divisor is 0.
func dividedBy(x []float64, divisor float64) []float64 {
	out := make([]float64, len(x))
	if divisor == 0 {
		return out
	}
	for i, v := range x {
		out[i] = v / divisor
	}
	return out
}

// shareBelow returns for each value the weight of the lesser values, and half that of the equal ones.
func shareBelow(values, weights []float64) []float64 {
	order := nd.Range(len(values))
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	shares := make([]float64, len(values))
	below := 0.0
	for len(order) > 0 {
		equal, tied := 1, weights[order[0]]
		for ; equal < len(order) && values[order[equal]] == values[order[0]]; equal++ {
			tied += weights[order[equal]]
		}
		for _, i := range order[:equal] {
			shares[i] = below + tied/2
		}
		below += tied
		order = order[equal:]
	}
	return shares
}

// relativeSpeeds divides by the mean speed of the points that move, and returns that too.
// A speed far beyond the others', as a damaged row has, is first cut down.
func relativeSpeeds(doppler []float64) (relative []float64, mean float64) {
	const fastShare, timesFast = 0.9, 4
	var speeds []float64
	for _, v := range doppler {
		if v != 0 {
			speeds = append(speeds, math.Abs(v))
		}
	}
	if speeds == nil {
		return slices.Clone(doppler), 0
	}
	limit := timesFast * linalg.Select(speeds, int(fastShare*float64(len(speeds)-1)))
	for _, speed := range speeds {
		mean += min(speed, limit) / float64(len(speeds))
	}
	relative = make([]float64, len(doppler))
	f64.Clamp(relative, doppler, -limit, limit)
	return dividedBy(relative, mean), mean
}

// pointWeights favours points that are strong and that move, since ghosts are faint and furniture is still.
// A crowded frame counts for more than a sparse one, but only by the root of its total:
//
//	weight ∝ (strength + 0.25) / sqrt(Σ_frame (strength + 0.25)) · sqrt(|doppler| + 0.02)
func pointWeights(frame, strength, doppler []float64) []float64 {
	const faintest, slowest = 0.25, 0.02
	weights := slices.Repeat([]float64{faintest}, len(frame))
	if strength != nil {
		f64.Add(weights, weights, strength)
	}
	inFrame := map[float64]float64{}
	for i, w := range weights {
		inFrame[frame[i]] += w
	}
	for i := range weights {
		weights[i] /= math.Sqrt(inFrame[frame[i]])
		if doppler != nil {
			weights[i] *= math.Sqrt(math.Abs(doppler[i]) + slowest)
		}
	}
	return dividedBy(weights, linalg.Total(weights))
}

// takeDepthFromRange moves each point p along the line of sight until its depth is its range:
//
//	p + (|p| − p·m/|m|) m,  where m is the mean of p/|p|
//
// So it does not matter which axis points away from the radar. If the points lie all
// about the origin, which is then not the radar, m is short and they hardly move.
func takeDepthFromRange(position [][]float64, weights []float64) {
	ranges := make([]float64, len(weights))
	for _, axis := range position {
		f64.FMA(ranges, axis, axis, ranges)
	}
	f64.Sqrt(ranges, ranges)
	sight := make([]float64, len(position))
	for k, axis := range position {
		for i, r := range ranges {
			if r > 0 {
				sight[k] += weights[i] * axis[i] / r
			}
		}
	}
	shortfall := ranges
	for k, direction := range dividedBy(sight, linalg.Norm(sight)) {
		simd.Axpy(-direction, position[k], shortfall)
	}
	for k, axis := range position {
		simd.Axpy(sight[k], shortfall, axis)
	}
}

// centreAndScale subtracts the centre of positions that lie within about 1 of the origin, and divides
// them by their size, which it returns. These are the weighted mean and the mean absolute offset.
// Both are found several times over, each time with less say for the points that lay far out.
func centreAndScale(position [][]float64, weights []float64) (size float64) {
	const (
		rounds   = 4
		farOut   = 3     // sizes from the centre, at which a point has a quarter of its say
		rounding = 1e-12 // a size under this is that of points in one place
		widening = 1.3   // makes up for the far points that have lost their say
	)
	say, squares := weights, make([]float64, len(weights))
	size = 1
	for range rounds {
		spread := 0.0
		for _, axis := range position {
			f64.AddScalar(axis, axis, -simd.Dot(say, axis))
			for i, v := range axis {
				spread += widening * say[i] * math.Abs(v) / float64(len(position))
			}
		}
		size *= spread
		if size < rounding {
			for _, axis := range position {
				clear(axis)
			}
			return 0
		}
		clear(squares)
		for _, axis := range position {
			simd.Scale(1/spread, axis)
			f64.FMA(squares, axis, axis, squares)
		}
		say = make([]float64, len(weights))
		for i, square := range squares {
			remoteness := 1 + square/(farOut*farOut)
			say[i] = weights[i] / (remoteness * remoteness)
		}
		say = dividedBy(say, linalg.Total(say))
	}
	return size
}
