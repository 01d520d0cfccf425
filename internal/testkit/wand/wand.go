// Package wand simulates a motion sensor, for the tests of live feeds.
package wand

import (
	"math"
	"math/rand/v2"

	"github.com/subtend/subtend/nd"
)

// Rate is in time samples a second.
const Rate = 100

// Channels are the sensor's.
var Channels = []string{"ax", "ay", "az"}

// Rest returns noise and gravity, as time x channel.
func Rest(rng *rand.Rand, length int) nd.Array {
	const noise, gravity = 0.02, 9.8
	a := nd.Real(make([]float64, length*len(Channels)), length, len(Channels))
	a.Axes, a.Rate = []nd.Axis{{Role: nd.Time}, {Role: nd.Channel, Names: Channels}}, Rate
	for i := range a.Re {
		a.Re[i] = noise * rng.NormFloat64()
		if i%len(Channels) == 2 {
			a.Re[i] += gravity
		}
	}
	return a
}

// Gesture returns about a second of one of the gestures 0, 1 and 2, with a second of rest on either side.
// Each swings most along an axis of its own, and at its own pace.
func Gesture(rng *rand.Rand, gesture int) nd.Array {
	length, strength := Rate*4/5+rng.IntN(Rate*2/5), 3+rng.Float64()
	a := Rest(rng, length+2*Rate)
	for t := range length {
		phase := math.Pi * float64(t) / float64(length)
		row := a.Slice(Rate + t).Re
		row[gesture] += strength * math.Sin(phase) * math.Sin(float64(4+2*gesture)*phase)
		row[(gesture+1)%len(row)] += strength / 3 * math.Sin(phase) * math.Cos(3*phase)
	}
	return a
}
