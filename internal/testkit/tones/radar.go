package tones

import (
	"math"
	"slices"
	"strings"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

// radarPipelines take points or cubes.
var radarPipelines = []string{
	"(points | histogram(steps=1, speeds=2, bins=3, axes=2) | flat | euclid | gauss) + " +
		"(points | moments(steps=1, speeds=2) | flat | euclid | gauss) + " +
		"(extent | flat | euclid | gauss(weight=0.1)) | ridge",
	"rangedoppler(chirps=8) | declutter | (profile(bins=6) | resize(cols=3) | flat | euclid | gauss(weight=0.3)) + " +
		"(profile(of=both, bins=4) | cov | logeuclid | gauss) + " +
		"(bearing(steps=2) | flat | euclid | gauss(weight=0.1)) | ridge",
}

// asRadarGives turns a signal into the kind of sample that a pipeline takes, if that is a radar's.
func asRadarGives(pipeline string, signal nd.Array) nd.Array {
	switch {
	case strings.Contains(pipeline, "points"):
		return pointsOf(signal)
	case strings.HasPrefix(pipeline, "rangedoppler"):
		return cubeOf(signal)
	}
	return signal
}

// pointsOf makes a point of each time sample, whose four channels are its position and its Doppler.
func pointsOf(signal nd.Array) nd.Array {
	const pointsInFrame, distance = 5, 6
	length := signal.Shape[1]
	values := slices.Concat(make([]float64, length), signal.Re)
	for i := range length {
		values[i] = float64(i / pointsInFrame)
		values[2*length+i] += distance
	}
	points := nd.Real(values, 5, length)
	points.Axes = []nd.Axis{{Role: nd.Channel, Names: data.PointChannels[:5]}, {Role: nd.Time}}
	return points
}

// cubeOf makes a chirp of each time sample, with its channels as the I and Q of two antennas.
// The echo comes in two of the frames.
func cubeOf(signal nd.Array) nd.Array {
	const antennas, chirps, samples, echoBin, faint = 2, 16, 8, 2, 0.01
	frames := signal.Shape[1] / chirps
	var values []float64
	for frame := range frames {
		strength := faint
		if frame == 2 || frame == 3 {
			strength = 1
		}
		for antenna := range antennas {
			i, q := signal.Slice(antenna).Re, signal.Slice(antennas+antenna).Re
			for t := frame * chirps; t < (frame+1)*chirps; t++ {
				for n := range samples {
					sin, cos := math.Sincos(2 * math.Pi * echoBin * float64(n) / samples)
					values = append(values, strength*(i[t]*cos-q[t]*sin))
				}
			}
		}
	}
	return nd.Real(values, frames, antennas, chirps, samples).WithRoles(nd.Time, nd.Channel, nd.Chirp, nd.Sample)
}
