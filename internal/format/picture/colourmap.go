package picture

import (
	"encoding/hex"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"sync"
)

// A colour is red, green and blue, each from 0 to 255. Distances between colours are Euclidean.
type colour [3]int

func (c colour) squareTo(other colour) int {
	r, g, b := c[0]-other[0], c[1]-other[1], c[2]-other[2]
	return r*r + g*g + b*b
}

func (c colour) spread() int { return max(c[0], c[1], c[2]) - min(c[0], c[1], c[2]) }

// greyTint is how far apart JPEG leaves the red, green and blue of what was grey.
const greyTint = 24

func (c colour) isGrey() bool { return c.spread() <= greyTint }

// A colourMap has a colour for each of 256 levels.
type colourMap struct {
	name   string
	stops  string
	family *family
	// cyclic is set if it comes back to a colour, so that two levels look alike.
	cyclic bool
	// eitherWay is set if it is used reversed as often as not. Its name then has reversedSuffix.
	eitherWay bool

	once   sync.Once
	levels [256]colour
}

const reversedSuffix = "_r"

func findColourMap(name string) (*colourMap, error) {
	forward, isReversed := strings.CutSuffix(name, reversedSuffix)
	at := slices.IndexFunc(colourMaps, func(m *colourMap) bool { return m.name == forward && !m.cyclic })
	switch {
	case at < 0:
		return nil, fmt.Errorf("this version has no colour map %q; use the version that trained the model", name)
	case isReversed:
		return colourMaps[at].reversed(), nil
	}
	return colourMaps[at], nil
}

func (m *colourMap) reversed() *colourMap {
	r := &colourMap{name: m.name + reversedSuffix, family: m.family}
	r.once.Do(func() {
		r.levels = *m.colours()
		slices.Reverse(r.levels[:])
	})
	return r
}

func (m *colourMap) colours() *[256]colour {
	m.once.Do(func() {
		rgb, _ := hex.DecodeString(strings.Join(strings.Fields(m.stops), "")) // they are all hexadecimal
		for level := range m.levels {
			// Dividing by a shade over 255 keeps the top level inside the last pair of stops.
			stop, share := math.Modf(float64(level) / 255.0001 * float64(len(rgb)/3-1))
			pair := rgb[3*int(stop):]
			for c := range 3 {
				m.levels[level][c] = int(0.5 + (1-share)*float64(pair[c]) + share*float64(pair[3+c]))
			}
		}
	})
	return &m.levels
}

// nearest returns the level whose colour is nearest to c, and the distance to it.
func (m *colourMap) nearest(c colour) (level int, distance float64) { return m.nearestOf(c, 0, 256, 1) }

// roughlyNearest is nearest in a fifth of the time. It may miss where a map passes close to itself.
func (m *colourMap) roughlyNearest(c colour) (level int, distance float64) {
	const step = 7
	level, _ = m.nearestOf(c, 0, 256, step)
	return m.nearestOf(c, max(0, level-step+1), min(256, level+step), 1)
}

// nearestOf searches the levels lo, lo+step, and so on below hi.
func (m *colourMap) nearestOf(c colour, lo, hi, step int) (level int, distance float64) {
	colours := m.colours()
	least := math.MaxInt
	for k := lo; k < hi; k += step {
		other := &colours[k]
		r, g, b := c[0]-other[0], c[1]-other[1], c[2]-other[2]
		if square := r*r + g*g + b*b; square < least {
			level, least = k, square
		}
	}
	return level, math.Sqrt(float64(least))
}

// ownGrey is how near a grey must be to a map to be one of its colours, as black is of inferno's.
const ownGrey = 20

// level returns what a colour stands for, from 0 to 1. Any grey that the map lacks is paper or ink, and is 0.
func (m *colourMap) level(c colour) float64 {
	level, distance := m.nearest(c)
	if c.isGrey() && distance > ownGrey {
		return 0
	}
	return eighths[level]
}

// undo fills levels with those that the map was given. Margins, and what is transparent, are 0.
func (m *colourMap) undo(img image.Image, levels []float64) {
	size := img.Bounds().Size()
	known := map[colour]float64{}
	for i := range levels {
		c, visible := colourAt(img, i%size.X, i/size.X)
		level, seen := known[c]
		if !seen {
			level = m.level(c)
			known[c] = level
		}
		if !visible {
			level = 0
		}
		levels[i] = level
	}
	// Where the paper's colour is also the map's, as white is hot's, only its place shows that it is a margin.
	paper, share := paperOf(img)
	if share >= paperAllRound && m.level(paper) > 0 {
		clearMargins(img, paper, levels)
	}
}
