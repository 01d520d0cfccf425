package dsp

import (
	"cmp"
	"math"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// A Side is what a Profile keeps of a map.
type Side int

const (
	DopplerSide Side = iota
	RangeSide
	BothSides // Doppler, and range under it
)

// Profile sums the power of range-Doppler frames over range, which leaves Doppler against time, or over Doppler,
// which leaves range against time. Range is measured from the gesture's own mean range, in bins
// that widen with the distance from it, so it does not matter where the person stands or how far the radar sees.
type Profile struct {
	Of          Side
	Bins        int  // rows of each profile; 0 is as many as the map has
	FromRadar   bool // measure range from the radar, in even bins
	EachChannel bool // give each channel profiles of its own, one under another
}

// faintestPower is 60 dB under a profile's peak. It leaves frames in which nothing moves a level, and so a covariance.
const faintestPower = 1e-6

// Apply returns the roots of the powers, each profile over its own peak, with a column for each frame.
func (o Profile) Apply(a nd.Array) (nd.Array, error) {
	maps, err := asMaps(a)
	if err != nil {
		return a, err
	}
	frames, channels := maps.Shape[0], maps.Shape[1]
	if _, err := nd.Count(2*channels, o.Bins, frames); err != nil {
		return a, err
	}
	var values []float64
	add := func(power []float64, taps []tap) {
		profile := filterAxis(power, len(power)/frames, frames, taps)
		profile = dividedBy(profile, f64.Max(profile))
		f64.Clamp(profile, profile, faintestPower, 1)
		f64.Sqrt(profile, profile)
		values = append(values, profile...)
	}
	byDoppler, byRange := o.powers(maps)
	for k := range byDoppler {
		if o.Of != RangeSide {
			add(byDoppler[k].Data, o.taps(byDoppler[k], true))
		}
		if o.Of != DopplerSide {
			add(byRange[k].Data, o.taps(byRange[k], o.FromRadar))
		}
	}
	role := [...]nd.Role{DopplerSide: nd.Doppler, RangeSide: nd.RangeBin, BothSides: nd.Row}[o.Of]
	out := nd.Real(values, len(values)/frames, frames).WithRoles(role, nd.Time)
	out.Rate = maps.Rate
	return out, nil
}

// taps make the rows of a profile from those of a matrix of powers.
func (o Profile) taps(power *nd.Matrix, even bool) []tap {
	rows := cmp.Or(o.Bins, power.Rows)
	if even {
		return triangleTaps(power.Rows, rows)
	}
	return tapsAbout(meanRow(power), power.Rows, rows)
}

// powers returns Doppler x time and range x time, for each channel or for their sum.
func (o Profile) powers(maps nd.Array) (byDoppler, byRange []*nd.Matrix) {
	frames, channels, ranges, speeds := maps.Shape[0], maps.Shape[1], maps.Shape[2], maps.Shape[3]
	power := make([]float64, speeds)
	for channel := range channels {
		if channel == 0 || o.EachChannel {
			byDoppler = append(byDoppler, nd.NewMatrix(frames, speeds))
			byRange = append(byRange, nd.NewMatrix(frames, ranges))
		}
		last := len(byDoppler) - 1
		for t := range frames {
			ofDoppler, ofRange := byDoppler[last].Row(t), byRange[last].Row(t)
			for r := range ranges {
				at := ((t*channels+channel)*ranges + r) * speeds
				f64.Mul(power, maps.Re[at:], maps.Re[at:])
				if maps.IsComplex() {
					f64.FMA(power, maps.Im[at:], maps.Im[at:], power)
				}
				f64.Add(ofDoppler, ofDoppler, power)
				ofRange[r] += f64.Sum(power)
			}
		}
	}
	for k := range byDoppler {
		byDoppler[k], byRange[k] = byDoppler[k].T(), byRange[k].T()
	}
	return byDoppler, byRange
}

// meanRow returns the centre of a matrix of powers. They count by their squares, which leaves noise little say.
func meanRow(power *nd.Matrix) float64 {
	weights := make([]float64, power.Rows)
	for r := range weights {
		weights[r] = simd.Dot(power.Row(r), power.Row(r))
	}
	mean := 0.0
	for r, w := range dividedBy(weights, linalg.Total(weights)) {
		mean += w * float64(r)
	}
	return mean
}

// tapsAbout returns count taps that reach half of n inputs to each side of a centre, at offsets of
// a sinh(b u) for even steps of u from −1 to 1. A tap that lies off the inputs gives 0.
func tapsAbout(centre float64, n, count int) []tap {
	const evenWithin = 4 // a: inputs from the centre, past which the taps widen
	reach := math.Asinh(float64(n) / 2 / evenWithin)
	edge := func(k int) float64 { return centre + evenWithin*math.Sinh(reach*(2*float64(k)/float64(count)-1)) }
	taps := make([]tap, count)
	for k := range taps {
		middle, width := (edge(k)+edge(k+1))/2, edge(k+1)-edge(k)
		taps[k] = triangleTap(n, middle, width)
		outside := max(0, -middle, middle-float64(n-1))
		simd.Scale(max(0, 1-outside/max(width, 1)), taps[k].weights)
	}
	return taps
}
