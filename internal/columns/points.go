package columns

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/linalg"
)

// A Quantity is something that a radar reports of each point that it detects.
type Quantity string

// The quantities. Where no column numbers the frames, Time or Point shows where each one starts.
const (
	Frame     Quantity = "frame"
	X         Quantity = "x"
	Y         Quantity = "y"
	Z         Quantity = "z"
	Range     Quantity = "range"
	Azimuth   Quantity = "azimuth"
	Elevation Quantity = "elevation"
	Doppler   Quantity = "doppler"
	Intensity Quantity = "intensity"
	Time      Quantity = "time"
	Point     Quantity = "point" // its number within its frame
)

// Quantities lists them all.
var Quantities = []Quantity{Frame, X, Y, Z, Range, Azimuth, Elevation, Doppler, Intensity, Time, Point}

// quantityNames has the names of each quantity, without spacing or a unit. The first that a file has is taken.
var quantityNames = map[Quantity][]string{
	Frame: strings.Fields(`frame framenumber framenum frameno framenr frameid frameindex frameidx framecount
		framecounter framecnt numframe nframe frames fn`),
	X:         strings.Fields(`x posx xpos positionx xposition pointx xcoord px sx`),
	Y:         strings.Fields(`y posy ypos positiony yposition pointy ycoord py sy`),
	Z:         strings.Fields(`z posz zpos positionz zposition pointz zcoord pz sz`),
	Range:     strings.Fields(`range rng ran distance dist r`),
	Azimuth:   strings.Fields(`azimuth azimuthangle azim azi az bearing angle`),
	Elevation: strings.Fields(`elevation elevationangle elev elv ele el`),
	Doppler: strings.Fields(`doppler dopplervelocity dopplerspeed radialvelocity radialspeed rangerate velocity
		vel vr v dop speed dopplerval doppleridx dopplerindex dopplerbin`),
	Intensity: strings.Fields(`intensity snr peakval peakvalue peak power magnitude amplitude strength rcs`),
	Time:      strings.Fields(`timestamp time t ts frametime datetime`),
	Point: strings.Fields(`detobj pointid pointidx pointindex pointnumber objectnumber objectid objid objidx
		objectindex`),
}

// isRadarWord reports whether only a radar gives a column this name.
func isRadarWord(name string) bool {
	return strings.HasPrefix(name, "doppler") || slices.Contains([]string{"snr", "rcs", "detobj", "peakval"}, name)
}

// quantityUnits has the size of each unit in metres, metres a second, or radians.
var quantityUnits = map[string]float64{
	"m": 1, "meters": 1, "metres": 1, "cm": 1e-2, "mm": 1e-3,
	"m/s": 1, "mps": 1, "cm/s": 1e-2, "mm/s": 1e-3, "km/h": 1 / 3.6, "kmh": 1 / 3.6,
	"rad": 1, "radians": 1, "deg": Degree, "degrees": Degree, "°": Degree,
}

// Degree is a degree in radians.
const Degree = math.Pi / 180

// nameAndUnit turns "Pos X (mm)" and "posX_mm" into "posx" and "mm".
func (c Column) nameAndUnit() (name, unit string) {
	words, unit := strings.Fields(wordsOf(c.Name)), strings.ToLower(c.unit())
	if n := len(words); n > 2 && words[n-1] == "s" && quantityUnits[words[n-2]+"/s"] > 0 {
		words = append(words[:n-2], words[n-2]+"/s")
	}
	if n := len(words); n > 1 {
		if last := words[n-1]; quantityUnits[last] > 0 || seconds[last] > 0 || last == "db" {
			words, unit = words[:n-1], cmp.Or(unit, last)
		}
	}
	return strings.Join(words, ""), unit
}

// A PointLayout has the column that holds each quantity of a table of points.
// The Scale of each turns it into metres, metres a second or radians, and is 0 if it states no such unit.
type PointLayout map[Quantity]Use

// Has reports whether there is a column for each of some quantities.
func (l PointLayout) Has(quantities ...Quantity) bool {
	return !slices.ContainsFunc(quantities, func(q Quantity) bool {
		_, found := l[q]
		return !found
	})
}

// HasPosition reports whether the columns say where a point is, in one way or the other.
func (l PointLayout) HasPosition() bool { return l.Has(X, Y) || l.Has(Range, Azimuth) }

// NamesRadar reports whether a column has a name that no other sensor would give it.
func (l PointLayout) NamesRadar() bool {
	for _, use := range l {
		if name, _ := use.nameAndUnit(); isRadarWord(name) {
			return true
		}
	}
	return false
}

// FindQuantities finds the quantities among some columns. given has the name or the number of the column
// for some of them, and the others go by their usual names.
func FindQuantities(all []Column, given map[Quantity]string) (PointLayout, error) {
	names, units := make([]string, len(all)), make([]string, len(all))
	for j, c := range all {
		names[j], units[j] = c.nameAndUnit()
	}
	layout := PointLayout{}
	take := func(q Quantity, at int) {
		layout[q] = Use{Column: all[at], Place: at, Scale: quantityUnits[units[at]]}
		names[at] = ""
	}
	for _, q := range Quantities {
		if given[q] == "" {
			continue
		}
		at := Find(all, given[q])
		if at < 0 {
			return nil, Missing{given[q], NamesOf(all), "Name one of those in --channels"}
		}
		take(q, at)
	}
	for _, q := range Quantities {
		for _, name := range quantityNames[q] {
			if at := slices.Index(names, name); at >= 0 && !layout.Has(q) {
				take(q, at)
			}
		}
	}
	if layout.Has(X, Y) && given[Range] == "" {
		delete(layout, Range)
		delete(layout, Azimuth)
		delete(layout, Elevation)
	} else if layout.Has(Range, Azimuth) {
		delete(layout, X)
		delete(layout, Y)
		delete(layout, Z)
	}
	return layout, nil
}

// NamesOf returns the name of each column.
func NamesOf(all []Column) []string {
	names := make([]string, len(all))
	for j, c := range all {
		names[j] = c.Name
	}
	return names
}

// ParseQuantities reads a list such as "frame=1", "x=3", "y=4", "doppler". A quantity alone goes by its usual names.
func ParseQuantities(list []string) (map[Quantity]string, error) {
	given := map[Quantity]string{}
	for _, entry := range list {
		name, column, _ := strings.Cut(entry, "=")
		q := Quantity(strings.ToLower(strings.TrimSpace(name)))
		if !slices.Contains(Quantities, q) {
			const format = "the channels of points are %v, and not %q; name the column of each as in doppler=%s"
			return nil, fmt.Errorf(format, Quantities, name, name)
		}
		given[q] = strings.TrimSpace(column)
	}
	return given, nil
}

// FrameRate returns the frames a second that a clock shows, or 0. Each row has a time and the number of its frame.
func FrameRate(clock Column, holds table.Content, times, frames []float64) float64 {
	var periods []float64
	start := 0 // the first row of the frame before
	for row := range frames {
		if frames[row] == frames[start] {
			continue
		}
		if period := (times[row] - times[start]) / (frames[row] - frames[start]); period >= 0 {
			periods = append(periods, period)
		}
		start = row
	}
	if periods == nil {
		return 0
	}
	period := linalg.Median(periods)
	tick := cmp.Or(secondsInName(clock), unixTick(times[0]), dayTick(times[0], period), guessTick(period))
	if holds == table.Stamps {
		tick = 1
	}
	if rate := 1 / (period * tick); rate > 0 && !math.IsInf(rate, 0) {
		return rate
	}
	return 0
}
