package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

// What the radar's detector makes of a scene.
const (
	slowestDetected = DopplerBin / 2 // metres a second; anything slower is removed as clutter
	mostDetections  = 3              // of one scatterer in one frame
	rangeError      = 0.01           // metres
	angleError      = 0.015          // radians
	falseAlarms     = 0.15           // the share of frames that have one
)

// A detection has a value for each of data.PointChannels.
type detection [6]float64

// Points returns what the radar detects, as a sample of the kind data.Points. As on TI's boards, y points
// away from the radar, x to its right and z up, and Doppler is positive for what recedes. Intensity is in decibels.
func (t Take) Points() nd.Array {
	all := t.detections()
	a := nd.Real(nil, len(all), len(data.PointChannels))
	for _, d := range all {
		d[0] -= all[0][0]
		a.Re = append(a.Re, d[:]...)
	}
	a.Axes = []nd.Axis{{Role: nd.Time}, {Role: nd.Channel, Names: slices.Clone(data.PointChannels)}}
	a.Rate = FrameRate
	return a.Standard()
}

// detections returns the points of each frame in turn. A frame in which nothing moves has none.
func (t Take) detections() (all []detection) {
	const moment = CubeChirps * chirpPeriod
	rng := t.noiseSource()
	for frame := range t.frames() {
		now := float64(frame) / FrameRate
		later := t.reflectors(now + moment)
		for k, s := range t.reflectors(now) {
			speed := (later[k].at.length() - s.at.length()) / moment
			for range mostDetections {
				if math.Abs(speed) > slowestDetected && rng.Float64() < 0.4+0.5*s.strength {
					all = append(all, detect(frame, s, speed, rng))
				}
			}
		}
		if rng.Float64() < falseAlarms {
			ghost := scatterer{point{x: 0.3 + 2*rng.Float64()}.turned(rng.Float64()-0.5, rng.Float64()-0.5), 0.1}
			all = append(all, detect(frame, ghost, 0.5*rng.NormFloat64(), rng))
		}
	}
	return all
}

// detect measures a scatterer, with errors in its range and its angles, and its speed in whole bins.
func detect(frame int, s scatterer, speed float64, rng *rand.Rand) detection {
	r := s.at.length()
	at := s.at.times(1 + rangeError*rng.NormFloat64()/r)
	at = at.turned(angleError*rng.NormFloat64(), angleError*rng.NormFloat64())
	doppler := DopplerBin * math.Round(speed/DopplerBin)
	decibels := 35 + 20*math.Log10(s.strength/(r*r)) + 2*rng.NormFloat64()
	return detection{float64(frame), -at.y, at.x, at.z, doppler, max(1, decibels)}
}

// pointsCSV writes the detections as TI's parser does. The frame counter runs on from wherever it stood.
func (t Take) pointsCSV() []byte {
	const latestStart = 10000
	text := []byte("frame,DetObj#,x,y,z,v,snr\n")
	all, number := t.detections(), 0
	for i, d := range all {
		if i > 0 && d[0] != all[i-1][0] {
			number = 0
		}
		frame := int(t.seed%latestStart) + int(d[0])
		text = fmt.Appendf(text, "%d,%d,%.4f,%.4f,%.4f,%.3f,%.1f\n", frame, number, d[1], d[2], d[3], d[4], d[5])
		number++
	}
	return text
}
