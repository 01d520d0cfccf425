package geom

import (
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Moments describes a radar's placed points by a grid of second moments, over steps of time and bands of
// Doppler. Each is that of (x, y, z, strength, 1) under the points' weights, so it holds how many points
// the cell has, where they lie, and how they are spread.
type Moments struct{ Steps, Speeds int }

// Of takes what dsp.Points gives, and returns a row for each cell, by Doppler and then by time.
// It is the moment's LogVector, so the Euclidean distance between two results is the log-Euclidean one.
func (m Moments) Of(a nd.Array) (nd.Array, error) {
	const emptyCell = 0.03 // is added to the diagonal; a cell of average weight has 1 in its last place
	p, err := dsp.PlacedIn(a)
	if err != nil {
		return a, err
	}
	if m.Steps < 1 || m.Speeds < 1 {
		return a, fmt.Errorf("there cannot be %d steps and %d speeds", m.Steps, m.Speeds)
	}
	steps, speeds, err := p.Bins(m.Steps, m.Speeds)
	if err != nil {
		return a, err
	}
	features := pointFeatures(p)
	logs := nd.NewMatrix(speeds.Rows*steps.Rows, features.Rows*(features.Rows+1)/2)
	weights, weighted := make([]float64, features.Cols), features.Clone()
	for cell := range logs.Rows {
		f64.Mul(weights, speeds.Row(cell/steps.Rows), steps.Row(cell%steps.Rows))
		for k := range features.Rows {
			f64.Mul(weighted.Row(k), features.Row(k), weights)
		}
		e, err := linalg.SymmetricEigen(linalg.MulSymmetric(linalg.N(weighted), linalg.T(features)))
		if err != nil {
			return a, err
		}
		log := e.Func(func(v float64) float64 { return math.Log(float64(logs.Rows)*v + emptyCell) })
		copy(logs.Row(cell), vectorOf(log).values)
	}
	return logs.Array().WithRoles(nd.Row, nd.Column), nil
}

// pointFeatures has a row for each feature, of a size of about 1, and a column for each point.
func pointFeatures(p dsp.Placed) *nd.Matrix {
	var values []float64
	for _, axis := range p.Position {
		values = append(values, dsp.Squashed(axis)...)
	}
	for _, strength := range p.Strength {
		values = append(values, strength-0.5)
	}
	simd.Scale(2, values)
	points := len(p.Time)
	values = append(values, slices.Repeat([]float64{1}, points)...)
	return &nd.Matrix{Rows: len(values) / points, Cols: points, Data: values}
}
