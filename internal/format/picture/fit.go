package picture

import (
	"cmp"
	"math"
	"slices"
)

// Mean distances from a picture's colours to a map.
const (
	exactDistance   = 3  // what rounding leaves
	lossyDistance   = 28 // what JPEG and smoothing usually leave
	speckleDistance = 42 // what JPEG leaves of speckle, whose neighbouring colours it mixes
	foreignDistance = 48 // past this, a picture was not saved through the map, whatever its set was
	tiedDistance    = 1  // two maps that are this close are equally near
)

// bands is how many equal parts a map's levels are counted in.
const bands = 32

// tiedCover is the share of one map's bands that another's must come to, for the two to be covered equally.
const tiedCover = 0.8

// A family of maps says how many bands a picture's colours must reach to show that they are a map's, at each of
// those distances. The shades of a backdrop can lie along one part of a map, and the further the colours are
// from it, the more likely that is chance.
type family struct{ exact, lossy, speckle int }

const never = bands + 1

var (
	// vivid maps run through hues as no photograph does.
	vivid = &family{exact: 5, lossy: 10, speckle: 20}
	// fiery maps start from black, and then pass through the reds of skin and of flames.
	fiery = &family{exact: 10, lossy: 18, speckle: 24}
	// natural maps are ones that a photograph can come near, as a flame does to hot, and the sky to Blues.
	// Little is lost if one is missed, since most of them only brighten or only darken.
	natural = &family{exact: 12, lossy: never, speckle: never}
	// diverging maps have two arms. Each is natural, and both together are not.
	diverging = &family{exact: 10, lossy: 20, speckle: never}
)

// mostStrays is the share of a figure that its axes and lettering may take, beside its plot.
const mostStrays = 1.0 / 3

// A fit says how well a map explains some colours. All but strays are about the colours that are not grey.
type fit struct {
	*colourMap
	distance float64 // their weighted mean
	bands    int     // that they fall in
	floor    bool    // one of them is the lowest level's
	high     bool    // most of their pixels are in the upper half of the levels
	strays   float64 // the share of all the pixels that are greys which the map lacks
}

// fit measures a map against the colours. It gives up, with an infinite distance, once that must pass the limit.
func (all Colours) fit(m *colourMap, limit float64) fit {
	f := fit{colourMap: m}
	var weights, sum float64
	var pixels, coloured, high, strays int
	for _, s := range all.swatches {
		pixels += s.pixels
		if !s.isGrey() {
			weights += s.weight()
			coloured += s.pixels
		}
	}
	var reached [bands]bool
	for _, s := range all.swatches {
		level, distance := m.roughlyNearest(s.colour)
		if s.isGrey() {
			if distance > ownGrey {
				strays += s.pixels
			}
			continue
		}
		sum += s.weight() * distance
		if sum > limit*weights {
			return fit{colourMap: m, distance: math.Inf(1)}
		}
		if band := level * bands / 256; !reached[band] && distance <= lossyDistance {
			reached[band] = true
			f.bands++
		}
		if level >= 128 {
			high += s.pixels
		}
		f.floor = f.floor || level == 0
	}
	f.distance = sum / max(1, weights)
	f.high = 2*high > coloured
	f.strays = float64(strays) / float64(max(1, pixels))
	return f
}

// convinces reports whether the fit is one that no photograph would give.
func (f fit) convinces() bool {
	switch {
	case f.strays > mostStrays:
		return false
	case f.distance <= exactDistance:
		isBare := f.family == vivid && f.floor && f.strays == 0 // as a spectrogram of silence is
		return f.bands >= f.family.exact || isBare
	case f.distance <= lossyDistance:
		return f.bands >= f.family.lossy
	}
	return f.distance <= speckleDistance && f.bands >= f.family.speckle
}

// colourMap returns the map that the colours lie along, or nil. Where maps share the colours, as autumn's are
// among jet's, it is the one of which they cover the most. A map that is used either way has the floor at its start.
func (all Colours) colourMap() *colourMap {
	var fits []fit
	least := float64(speckleDistance)
	for _, m := range colourMaps {
		f := all.fit(m, least+tiedDistance)
		fits = append(fits, f)
		// A map that does not convince still rules out those further off, if the colours are on it or all along it.
		if f.convinces() || f.distance <= exactDistance || f.bands >= vivid.speckle {
			least = min(least, f.distance)
		}
	}
	fits = slices.DeleteFunc(fits, func(f fit) bool { return f.distance > least+tiedDistance || !f.convinces() })
	if len(fits) == 0 {
		return nil
	}
	widest := slices.MaxFunc(fits, func(a, b fit) int { return cmp.Compare(a.bands, b.bands) })
	fits = slices.DeleteFunc(fits, func(f fit) bool { return float64(f.bands) < tiedCover*float64(widest.bands) })
	best := slices.MinFunc(fits, func(a, b fit) int { return cmp.Compare(a.distance, b.distance) })
	if best.eitherWay && best.high {
		return best.reversed()
	}
	return best.colourMap
}
