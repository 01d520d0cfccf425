package sim

import "math"

// A point is in metres. The radar is at the origin and looks along x; z is up.
type point struct{ x, y, z float64 }

func (p point) plus(q point) point     { return point{p.x + q.x, p.y + q.y, p.z + q.z} }
func (p point) times(s float64) point  { return point{s * p.x, s * p.y, s * p.z} }
func (p point) length() float64        { return math.Sqrt(p.x*p.x + p.y*p.y + p.z*p.z) }
func (p point) yawed(by float64) point { return p.turned(by, 0) }

// turned pitches p about the y axis, and then yaws it about the z axis.
func (p point) turned(yaw, pitch float64) point {
	sin, cos := math.Sincos(pitch)
	p.x, p.z = cos*p.x+sin*p.z, cos*p.z-sin*p.x
	sin, cos = math.Sincos(yaw)
	p.x, p.y = cos*p.x-sin*p.y, sin*p.x+cos*p.y
	return p
}

// The scatterers of an upright hand, measured from the wrist, and how strongly each reflects.
const thumb, index, middle, ring = 0, 1, 2, 3

var (
	restingHand  = [...]point{{-0.03, 0.05, 0.08}, {-0.01, 0.025, 0.16}, {-0.01, 0, 0.17}, {-0.01, -0.025, 0.16}, {0, 0, 0.06}, {0.04, 0, -0.06}}
	reflectivity = [len(restingHand)]float64{0.35, 0.35, 0.3, 0.25, 1, 0.5}
)

// A pose is the hand at one moment: y = R y₀ + shift (equation 3.10), with each finger bent apart.
type pose struct {
	shift      point
	yaw, pitch float64
	bend       [len(restingHand)]point
}

// ease rises smoothly from 0 to 1 as u goes from start to end, on the path of least jerk.
func ease(u, start, end float64) float64 {
	u = max(0, min(1, (u-start)/(end-start)))
	return u * u * u * (10 - 15*u + 6*u*u)
}

// A gesture is a path of poses over u from 0 to 1.
type gesture struct {
	name    string
	seconds float64
	// habit, from 0 to 1, is the part of the gesture that people disagree on.
	pose func(u, habit float64) pose
}

var gestures = []gesture{
	{"Wave", 1.5, func(u, habit float64) pose { // the hand swings from the wrist, two to four times
		swing := math.Sin(2*math.Pi*(2+2*habit)*u) * ease(u, 0, 0.15) * (1 - ease(u, 0.85, 1))
		return pose{shift: point{0.02, 0.05, 0}.times(swing), pitch: 0.35 * swing}
	}},
	{"Pinch", 0.7, func(u, habit float64) (p pose) { // thumb and fingers close, and open again
		closed := ease(u, 0, 0.4) - ease(u, 0.45+0.2*habit, 1)
		p.bend[thumb] = point{0.035, -0.02, 0.02}.times(closed)
		p.bend[index] = point{-0.075, 0.01, -0.05}.times(closed)
		p.bend[middle] = point{-0.07, 0.02, -0.05}.times(closed * habit)
		p.shift.x = -0.015 * closed
		return p
	}},
	{"Swipe", 0.8, func(u, habit float64) pose { // the hand passes across the beam
		across := ease(u, 0, 1) - 0.5
		return pose{shift: point{0.15 * (habit - 0.5) * across, 0.45 * across, 0}, yaw: 0.8 * across}
	}},
	{"Click", 0.55, func(u, habit float64) (p pose) { // the fingers press, and one snaps back
		press, snap := ease(u, 0, 0.45), ease(u, 0.45, 0.65+0.15*habit)
		p.bend[thumb] = point{0.02, -0.02, 0.02}.times(press - ease(u, 0.5, 1))
		p.bend[middle] = point{-0.06, 0.02, -0.05}.times(press).plus(point{0.08, 0, -0.03}.times(snap))
		p.bend[ring] = point{-0.04, 0, -0.05}.times(press * habit)
		p.shift.x = 0.02 * (snap - press)
		return p
	}},
}

// Gestures returns the names of the gestures that a study's people make.
func Gestures() (names []string) {
	for _, g := range gestures {
		names = append(names, g.name)
	}
	return names
}
