package sim

import (
	"math"
	"math/rand/v2"
)

// FrameRate is the frames a second of the radar that gives points, cubes and range-Doppler maps.
const FrameRate = 20

// A scatterer is one point that reflects.
type scatterer struct {
	at       point
	strength float64
}

// hand returns the scatterers of the hand at some second of the take, at arm's length straight ahead.
func (t Take) hand(now float64) (all [len(restingHand)]scatterer) {
	p := t.path.pose(max(0, min(1, (now-t.start)/t.duration)), t.style.habit)
	for k, rest := range restingHand {
		at := rest.plus(p.bend[k]).turned(p.yaw, p.pitch).plus(p.shift).times(t.style.size).yawed(t.style.angle)
		all[k] = scatterer{at.plus(point{t.style.distance, 0, -0.08}), reflectivity[k]}
	}
	return all
}

// placed moves a point from straight ahead to where the person stands.
func (t Take) placed(p point) point { return p.plus(point{x: t.standOff}).yawed(t.bearing) }

// reflectors returns all that reflects at some second of the take: the hand, and last the body and a wall.
func (t Take) reflectors(now float64) []scatterer {
	const (
		bodyBehindHand, bodyStrength = 0.3, 2
		wallRange, wallStrength      = 1.8, 3
	)
	var all []scatterer
	for _, s := range t.hand(now) {
		all = append(all, scatterer{t.placed(s.at), s.strength})
	}
	breath := 0.002 * math.Sin(1.6*now)
	body := t.placed(point{x: t.style.distance + bodyBehindHand + breath, z: -0.1})
	return append(all, scatterer{body, bodyStrength}, scatterer{point{x: wallRange}, wallStrength})
}

// bearing returns the angle from straight ahead at which a person stands, in radians.
// Steps of √2 spread any number of people evenly, and out of step with their ranges.
func bearing(person int) float64 {
	const widest = 25 * math.Pi / 180
	_, share := math.Modf(0.5 + float64(person)*math.Sqrt2)
	return widest * (2*share - 1)
}

// frames returns how many frames the take lasts.
func (t Take) frames() int { return t.length * FrameRate / Rate }

// noiseSource returns the take's own random numbers.
func (t Take) noiseSource() *rand.Rand { return rand.New(rand.NewPCG(t.seed, 0)) }
