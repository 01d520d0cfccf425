package teach

import (
	"cmp"
	"math"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/nd"
)

const (
	// pictureWidth is the most columns in a live picture, and thumbnailWidth in that of a take.
	pictureWidth, thumbnailWidth = 400, 120
	// mostLines is the most channels that are drawn as lines. More are drawn as a map.
	mostLines = 12
)

// A picture is a sample, reduced to what the page can draw. It has lines, a map or dots, against time.
type picture struct {
	Lines   []line       `json:"lines,omitempty"`
	Map     *levels      `json:"map,omitempty"`
	Dots    [][2]float32 `json:"dots,omitempty"` // across and up, from 0 to 1
	Title   string       `json:"title"`          // what runs upwards
	Seconds float64      `json:"seconds"`        // 0 if the rate is unknown
	Fills   float64      `json:"fills"`          // the share of the width, from the right
	Now     *picture     `json:"now,omitempty"`  // the latest frame, of a feed that has frames
}

// A line has the least and the greatest value in each column, in the order that they came.
type line struct {
	Name   string    `json:"name"`
	Values []float32 `json:"values"`
}

// A view says how a sample is to be drawn.
type view struct {
	length  int // in time samples or frames
	columns int
	rate    float64
	isLive  bool
}

// lengthOf returns the number of time samples in a sample, or of frames if it holds points.
func lengthOf(sample nd.Array) int {
	if data.HoldsPoints(sample) && len(sample.Re) > 0 {
		return int(slices.Max(sample.Slice(0).Re)) + 1
	}
	return sample.Length()
}

func thumbnail(sample nd.Array) *picture {
	length := lengthOf(sample)
	p := draw(sample, view{length: length, columns: min(length, thumbnailWidth), rate: sample.Rate})
	p.Fills = 1
	if sample.Rate > 0 {
		p.Seconds = float64(length) / sample.Rate
	}
	return p
}

// draw picks the picture that suits a sample's kind.
func draw(sample nd.Array, v view) *picture {
	if sample.Check() != nil || v.columns < 1 {
		return &picture{}
	}
	if data.HoldsPoints(sample) {
		return drawPoints(sample, v)
	}
	roles := sample.Roles()
	if slices.Contains(roles, nd.Sample) {
		return drawChirps(sample, v)
	}
	byChannel := sample.MoveAxis(sample.TimeAxis(), len(sample.Shape)-1)
	switch channels := len(sample.Re) / sample.Length(); {
	case len(sample.Shape) > 2 || slices.Contains(roles, nd.Doppler):
		return drawMaps(sample, v)
	case sample.IsComplex():
		return drawSpectrogram(byChannel, v)
	case channels > mostLines:
		return drawMaps(sample, v)
	}
	return drawLines(byChannel, v)
}

func drawLines(byChannel nd.Array, v view) *picture {
	p := &picture{}
	for channel := range slices.Chunk(byChannel.Re, v.length) {
		var l line
		if names := byChannel.Axis(0).Names; len(byChannel.Shape) == 2 && names != nil {
			l.Name = names[len(p.Lines)]
		}
		for column := range v.columns {
			part := channel[column*v.length/v.columns : (column+1)*v.length/v.columns]
			first, second := slices.Min(part), slices.Max(part)
			if slices.Index(part, second) < slices.Index(part, first) {
				first, second = second, first
			}
			l.Values = append(l.Values, single(first), single(second))
		}
		p.Lines = append(p.Lines, l)
	}
	return p
}

// single rounds a value, and keeps it finite, as JSON needs.
func single(v float64) float32 { return float32(max(-math.MaxFloat32, min(v, math.MaxFloat32))) }

func drawSpectrogram(byChannel nd.Array, v view) *picture {
	const windowsInSecond, shortest, longest, fewestRows = 16, 16, 256, 64
	rate := cmp.Or(v.rate, float64(v.length)) // a take lasts about a second
	window := shortest
	for window < longest && float64(window) < rate/windowsInSecond {
		window *= 2
	}
	stft := dsp.STFT{Window: min(window, v.length), Hop: max(1, v.length/v.columns), Size: max(window, fewestRows)}
	spectrogram, err := stft.Magnitude(byChannel.Map(byChannel.Shape, func(values []float64) []float64 {
		return withoutMeans(values, v.length) // what stands still would outshine the rest
	}).WithRoles(byChannel.Roles()...))
	if err != nil { // too little has come
		return &picture{}
	}
	return &picture{Map: inDecibels(highest(spectrogram, 0, 1)), Title: "Doppler"}
}

// withoutMeans subtracts from each run of some length its own mean.
func withoutMeans(values []float64, length int) []float64 {
	centred := make([]float64, 0, len(values))
	for run := range slices.Chunk(values, length) {
		mean := 0.0
		for _, v := range run {
			mean += v / float64(length)
		}
		for _, v := range run {
			centred = append(centred, v-mean)
		}
	}
	return centred
}

func drawChirps(sample nd.Array, v view) *picture {
	const chirpsInFrame = 32 // of a radar that has no frames of its own
	var transform dsp.RangeDoppler
	if !slices.Contains(sample.Roles(), nd.Time) || !slices.Contains(sample.Roles(), nd.Chirp) {
		transform.Chirps = chirpsInFrame
	}
	maps, err := transform.Apply(sample)
	if err != nil {
		return drawMaps(sample, v)
	}
	return drawMaps(maps, v)
}

// drawMaps draws Doppler against time, or else the last axis but one.
func drawMaps(sample nd.Array, v view) *picture {
	sample = sample.MoveAxis(sample.TimeAxis(), 0)
	if len(sample.Shape) == 1 {
		return drawLines(sample, v)
	}
	roles, last := sample.Roles(), len(sample.Shape)-1
	up, title := slices.Index(roles, nd.Doppler), "Doppler"
	if up < 0 {
		up = max(1, last-1)
		title = string(roles[up])
	}
	shade := aboveUsual
	if title == "Doppler" && (sample.IsComplex() || slices.Min(sample.Re) >= 0) {
		shade = inDecibels
	}
	p := &picture{Map: shade(highest(sample, up, 0)), Title: title}
	if !v.isLive || last < 2 {
		return p
	}
	frame := sample.Slice(sample.Shape[0] - 1)
	if ranges := slices.Index(roles, nd.RangeBin); ranges > 0 && title == "Doppler" {
		p.Now = &picture{Map: shade(highest(frame, ranges-1, up-1)), Title: "range-Doppler", Fills: 1}
	} else {
		p.Now = &picture{Map: stretched(upsideDown(highest(frame, last-2, last-1))), Title: "latest frame", Fills: 1}
	}
	return p
}

// drawPoints draws each point's speed against time, or else its distance. A live picture also has them from above.
func drawPoints(points nd.Array, v view) *picture {
	const reach, recentSeconds = 3, 0.5 // the least metres, or metres a second, that a picture spans
	channel := func(name string) []float64 { return points.Slice(slices.Index(points.Axis(0).Names, name)).Re }
	spanOf := func(values []float64) float64 { return max(reach/2.0, slices.Max(values), -slices.Min(values)) }
	frames, xs, ys := channel("frame"), channel("x"), channel("y")
	p, ups := &picture{Title: "y"}, ys
	if slices.Contains(points.Axis(0).Names, "doppler") {
		p.Title, ups = "Doppler", channel("doppler")
	}
	if v.isLive {
		p.Now = &picture{Title: "from above", Fills: 1}
	}
	upSpan, floorSpan := spanOf(ups), max(spanOf(xs), spanOf(ys))
	for i, frame := range frames {
		p.Dots = append(p.Dots, [2]float32{float32((frame + 0.5) / float64(v.length)), float32(0.5 + ups[i]/upSpan/2)})
		if v.isLive && frame >= float64(v.length)-recentSeconds*v.rate {
			p.Now.Dots = append(p.Now.Dots, [2]float32{float32(0.5 + xs[i]/floorSpan/2), float32(ys[i] / floorSpan)})
		}
	}
	return p
}
