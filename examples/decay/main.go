// Decay shows how the error of an interpolant on the localized kernel grows away
// from the training data, and how that changes with N. It writes an SVG plot.
//
//	go run ./examples/decay > docs/images/decay.svg
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"

	"gonum.org/v1/plot/plotter"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/report"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func truth(angle float64) float64 { return 2 + math.Sin(3*angle) }

func onCircle(angles []float64) (points []*geom.Vector, values []float64) {
	for _, a := range angles {
		points = append(points, must(geom.NewVector(nd.Real([]float64{math.Cos(a), math.Sin(a)}))))
		values = append(values, truth(a))
	}
	return points, values
}

func main() {
	ctx := context.Background()

	// The data cover half of a circle. The test points walk away from its end.
	var known, beyond []float64
	for i := range 33 {
		known = append(known, -math.Pi*float64(i)/32)
	}
	for i := range 120 {
		beyond = append(beyond, 0.01*float64(i+1))
	}
	train, values := onCircle(known)
	test, want := onCircle(beyond)
	among, across := must(geom.Euclid{}.Pairs(ctx, train)), must(geom.Euclid{}.Between(ctx, test, train))
	separation := must(learn.SpacingOf(among)).Separation()

	chart := report.NewChart("", "", "distance from the data, over their separation", "error, over the true value")
	for _, n := range []float64{4, 8, 16, 32, 64} {
		kernel := learn.Localized{Shape: must(learn.NewHermite(n, 1)), Scale: 1}
		gram := must(learn.Gram(ctx, kernel, among))
		fit := must(learn.Ridge{Lambda: 1e-8, Uncentred: true}.Fit(ctx, gram, learn.Numbers(values)))
		rows := must(learn.Apply(ctx, kernel, across))
		var errors plotter.XYs
		worst := 1e-7 // so far, which hides the places where the error happens to cross 0
		for i := range test {
			worst = max(worst, math.Abs(must(fit.Scores(rows.Row(i)))[0]-want[i])/want[i])
			errors = append(errors, plotter.XY{X: across.At(i, 0) / separation, Y: worst})
		}
		chart.Add(fmt.Sprintf("N = %g", n), errors, true, false)
	}
	chart.LogY()
	must(os.Stdout.Write(chart.SVG()))
}
