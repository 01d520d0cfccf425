package eval

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/progress"
)

func shareUnknown(t *testing.T, model *pipe.Model, samples []data.Sample) (share float64) {
	for p, err := range model.PredictAll(t.Context(), samples) {
		if Must(p, err).Unknown {
			share += 1 / float64(len(samples))
		}
	}
	return share
}

func noiseSet(rng *rand.Rand, n, size int) *data.Set {
	return makeSet(n, func(i int) ([]float64, any, any) { return Noise(rng, 1, size).Data, i % 2, "" })
}

func TestRejectIsTheShareOfGenuineSamplesCalledUnknown(t *testing.T) {
	share := func(pipeline string) float64 {
		model := trainOn(t, pipeline, noiseSet(Rand(1), 200, 300).Samples)
		model.Reject = 0.3
		return shareUnknown(t, model, noiseSet(Rand(2), 200, 300).Samples)
	}
	for _, pipeline := range []string{nearest, "flat | auto"} {
		Within(t, pipeline, share(pipeline), 0.3, 0.12)
	}
	// pca spreads its own training points so wide that, by their spacing, nothing new would ever be unknown.
	// Fitting it again on four fifths of them mends most of that.
	Within(t, "after pca", share("flat | pca(dim=20) | euclid | knn"), 0.2, 0.15)
}

// Windows that overlap lie close together. A new recording's windows are genuine, though far from them all.
func TestOverlappingWindowsDoNotMakeNewOnesUnknown(t *testing.T) {
	windows := func(seed int) []data.Sample {
		var recordings []nd.Array
		for i := range 20 {
			recordings = append(recordings, Noise(Rand(100*seed+i), 4, 210).Array())
		}
		set := Must(data.FromArrays(recordings, slices.Repeat([]string{"a", "b"}, 10)))
		Must(0, set.Apply(t.Context(), data.Options{Window: data.Span{Length: 200}, Hop: data.Span{Length: 2}}))
		return set.Samples
	}
	Within(t, "unknown", shareUnknown(t, trainOn(t, "cov(ridge=1e-5) | airm | knn", windows(1)), windows(2)), 0, 0.25)
}

// One view's distances are a million times the other's. Each must count in units of its own spacing.
func TestEveryViewHasASayInUnknown(t *testing.T) {
	rng := Rand(1)
	sample := func(shift float64) []float64 {
		x := Noise(rng, 1, 4).Data
		simd.Scale(1e6, x[:3])
		x[3] += shift
		return x
	}
	set := makeSet(100, func(i int) ([]float64, any, any) { return sample(0), i % 2, "" })
	model := trainOn(t, "flat | (euclid | gauss) + (standardize | euclid | gauss) | ridge", set.Samples)
	odd := makeSet(20, func(i int) ([]float64, any, any) { return sample(50), "", "" })
	Within(t, "unknown", shareUnknown(t, reloaded(t, model), odd.Samples), 1, 1e-9)
}

// After pca, a recording in other units can land among the training points. Only its texture gives it away.
func TestTextureIsJudgedAndCalibrationWidensIt(t *testing.T) {
	signals := func(seed int, hidden float64) []data.Sample {
		rng := Rand(seed)
		return makeSet(30, func(i int) ([]float64, any, any) {
			return []float64{float64(i%2) + rng.NormFloat64()/10, hidden, hidden}, i % 2, ""
		}).Samples
	}
	model := trainOn(t, "flat | pca(dim=1) | euclid | knn", signals(1, 1))
	Within(t, "usual", shareUnknown(t, model, signals(2, 1)), 0, 0.15)
	Within(t, "loud", shareUnknown(t, model, signals(2, 1e4)), 1, 1e-9)
	calibrated := reloaded(t, Must(model.Calibrate(t.Context(), signals(3, 1e4))))
	Within(t, "loud, after calibration", shareUnknown(t, calibrated, signals(2, 1e4)), 0, 0.15)
}

func TestCalibrationMakesItsExamplesKnown(t *testing.T) {
	c := crowd{rng: Rand(1), means: Noise(Rand(2), 3, 8), noise: 0.05}
	model, newcomer := trainOn(t, "flat | euclid | gauss | svm", c.training(2)), c.person("D")
	Within(t, "before", shareUnknown(t, model, newcomer(2, 2, 2)), 1, 1e-9)
	calibrated := Must(model.Calibrate(t.Context(), newcomer(slices.Repeat([]int{2}, 40)...)))
	Within(t, "after", shareUnknown(t, calibrated, newcomer(slices.Repeat([]int{2}, 20)...)), 0, 0.15)
}

func TestARegressionWithNoEstimateIsUnknown(t *testing.T) {
	set := makeSet(20, func(i int) ([]float64, any, any) { return []float64{float64(i), 1}, i, "" })
	model := Must(Train(t.Context(), set, "flat | euclid | gauss(gamma=1e6) | direct", Options{Regress: true})).Model
	for x, want := range map[float64]string{3: "3.0 false", 3.5: "9.5 true"} { // the second is the training mean
		p := Must(model.Predict(t.Context(), nd.Real([]float64{x, 1})))
		if got := fmt.Sprintf("%.1f %v", p.Value, p.Unknown); got != want {
			t.Errorf("at %g: got %s, want %s", x, got, want)
		}
	}
}

// The context ends at each report of progress in turn, and before the first.
func TestAnEndedContextIsAnErrorAtAnyMoment(t *testing.T) {
	set := trials(3, 40, func(*nd.Matrix) {})
	model := trainOn(t, "auto", set.Samples)
	calls := map[string]func(context.Context) error{
		"Train":     func(ctx context.Context) error { return second(Train(ctx, set, "auto", Options{})) },
		"Run":       func(ctx context.Context) error { return second(Run(ctx, set, []string{"auto"}, Options{})) },
		"Calibrate": func(ctx context.Context) error { return second(model.Calibrate(ctx, set.Samples)) },
		"Transform": func(ctx context.Context) error { return second(model.Transform(ctx, set.Samples)) },
	}
	for name, call := range calls {
		for _, reports := range []int{0, 1, 5, 30, 41, 43, 47} {
			ctx, cancel := context.WithCancel(t.Context())
			left := reports
			countDown := func(progress.Event) {
				if left--; left < 0 {
					cancel()
				}
			}
			countDown(progress.Event{})
			err := call(progress.Watch(ctx, countDown))
			if !errors.Is(err, context.Canceled) && (err != nil || reports < 30) {
				t.Errorf("%s, ended after %d reports: %v", name, reports, err)
			}
			cancel()
		}
	}
}

func second[T any](_ T, err error) error { return err }
