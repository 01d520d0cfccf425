package dsp_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/dsp"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestRangeDopplerAgreesWithNumpy(t *testing.T) {
	var cases []struct {
		Name       string
		Options    dsp.RangeDoppler
		Cube, Maps nd.Array
	}
	Reference(t, "radar", &cases)
	Within(t, "cases", float64(len(cases)), 3, 0)
	for _, c := range cases {
		got := Must(c.Options.Apply(c.Cube))
		if !slices.Equal(got.Shape, c.Maps.Shape) {
			t.Fatalf("%s gives %s", c.Name, got)
		}
		Close(t, c.Name, slices.Concat(got.Re, got.Im), slices.Concat(c.Maps.Re, c.Maps.Im), 1e-7)
	}
}

// A target is an echo in one frame: its range and its speed in bins, and the turn of its phase between two antennas.
type target struct{ strength, rangeBin, dopplerBin, turn float64 }

const sceneFrames, sceneChirps, sceneSamples = 12, 16, 64

// cubeOf returns what two antennas hear of the targets of each frame.
func cubeOf(targets func(frame int) []target) nd.Array {
	var values []complex128
	for frame := range sceneFrames {
		for antenna := range 2 {
			for i := range sceneChirps * sceneSamples {
				chirp, sample := float64(i/sceneSamples), float64(i%sceneSamples)
				var sum complex128
				for _, s := range targets(frame) {
					cycles := s.rangeBin*sample/sceneSamples + s.dopplerBin*chirp/sceneChirps
					sum += cmplx.Rect(s.strength, 2*math.Pi*cycles+s.turn*float64(antenna))
				}
				values = append(values, sum)
			}
		}
	}
	cube := nd.Complex(values, sceneFrames, 2, sceneChirps, sceneSamples)
	return cube.WithRoles(nd.Time, nd.Channel, nd.Chirp, nd.Sample)
}

// swipe returns the maps of a hand that starts at a range and an angle, and of a far stronger wall.
func swipe(o dsp.RangeDoppler, rangeBin, turn, turnEachFrame float64) nd.Array {
	return Must(o.Apply(cubeOf(func(frame int) []target {
		f := float64(frame)
		return []target{{1, rangeBin + f/2, f - 5.5, turn + turnEachFrame*f}, {100, 56, 0, 1}}
	})))
}

func TestATargetLiesAtItsRangeAndSpeed(t *testing.T) {
	cube := cubeOf(func(int) []target { return []target{{1, 20, -3, 0}, {100, 45, 0, 0}} })
	const still = sceneChirps / 2
	for keep, want := range map[bool]int{false: 20*sceneChirps + still - 3, true: 45*sceneChirps + still} {
		levels := Must(dsp.DB(Must(dsp.RangeDoppler{KeepClutter: keep}.Apply(cube)).Slice(0).Slice(0)))
		Within(t, "the strongest cell", float64(f64.MaxIdx(levels.Re)), float64(want), 0)
	}
}

func TestCubesAndMapsComeInAnyOrderOfAxes(t *testing.T) {
	Property(t, 8, func(t *testing.T, rng *rand.Rand) {
		cube := nd.Real(Noise(rng, 5*2, 6*8).Data, 5, 2, 6, 8).WithRoles(nd.Time, nd.Channel, nd.Chirp, nd.Sample)
		maps := Must(dsp.RangeDoppler{}.Apply(cube))
		check := func(name string, a nd.Array, apply func(nd.Array) (nd.Array, error)) {
			Close(t, name, Must(apply(a.Permute(rng.Perm(4)))).Re, Must(apply(a)).Re, 0)
		}
		check("rangedoppler", cube, dsp.RangeDoppler{}.Apply)
		check("fmcw", cube, dsp.FMCW{Bins: 2}.Apply)
		check("declutter", maps, dsp.Declutter{}.Apply)
		check("profile", maps, dsp.Profile{Of: dsp.BothSides}.Apply)
		check("bearing", maps, dsp.Bearing{Steps: 2}.Apply)
	})
}

func TestACaptureIsCutIntoTheFramesOfItsCube(t *testing.T) {
	cube := cubeOf(func(frame int) []target { return []target{{1, float64(frame), 2, 1}} })
	capture := cube.Permute([]int{0, 2, 1, 3})
	capture.Shape = []int{sceneFrames * sceneChirps, 2, sceneSamples}
	capture.Axes = nd.AxesOf(nd.Chirp, nd.Channel, nd.Sample)
	capture.Rate = 800
	got := Must(dsp.RangeDoppler{Chirps: sceneChirps}.Apply(capture))
	Close(t, "maps", got.Re, Must(dsp.RangeDoppler{}.Apply(cube)).Re, 0)
	Within(t, "frames a second", got.Rate, 50, 0)
	Close(t, "fmcw", Must(dsp.FMCW{Bins: 3}.Apply(cube)).Im, Must(dsp.FMCW{Bins: 3}.Apply(capture)).Im, 0)
}

func TestProfilesFollowTheHandAtAnyRangeAndNotTheWall(t *testing.T) {
	profile := func(o dsp.Profile, rangeBin float64, scale func(nd.Array) (nd.Array, error)) nd.Array {
		maps := Must(scale(swipe(dsp.RangeDoppler{KeepClutter: true}, rangeBin, 0, 0)))
		return Must(o.Apply(Must(dsp.Declutter{}.Apply(maps))))
	}
	decibels := func(a nd.Array) (nd.Array, error) { return dsp.TopDB(a, 60) }
	for _, scale := range []func(nd.Array) (nd.Array, error){dsp.Arrange, decibels} {
		both := dsp.Profile{Of: dsp.BothSides, Bins: 16}
		Close(t, "farther away", profile(both, 30, scale).Re, profile(both, 10, scale).Re, 0.02)
		inPlace := profile(dsp.Profile{Of: dsp.RangeSide, FromRadar: true}, 30, scale).MoveAxis(1, 0)
		Within(t, "the range in frame 8", float64(f64.MaxIdx(inPlace.Slice(8).Re)), 34, 0)
		doppler := profile(dsp.Profile{}, 30, scale).MoveAxis(1, 0)
		Within(t, "the speed in frame 11", float64(f64.MaxIdx(doppler.Slice(11).Re)), sceneChirps/2+5.5, 0.5)
	}
}

func TestDeclutterLeavesLittleOfTheNoise(t *testing.T) {
	rng := Rand(1)
	maps := nd.Array{Shape: []int{8, 32, 32}, Re: Noise(rng, 8, 1024).Data, Im: Noise(rng, 8, 1024).Data}
	maps.Re[5000] = 20
	left := Must(dsp.Declutter{}.Apply(maps.WithRoles(nd.Time, nd.RangeBin, nd.Doppler)))
	Within(t, "the power, of which the echo has 1", f64.SumOfSquares(left.Re)+f64.SumOfSquares(left.Im), 1, 0.25)
}

func TestBearingFollowsTheTurnWhereverThePersonStands(t *testing.T) {
	bearing := func(turn, turnEachFrame float64) []float64 {
		return Must(dsp.Bearing{Steps: 3}.Apply(swipe(dsp.RangeDoppler{}, 20, turn, turnEachFrame))).Re
	}
	right := bearing(0, 0.1)
	Close(t, "to the right", right, []float64{math.Sin(-0.4), 0, math.Sin(0.4)}, 0.06) // thirds lie 4 frames apart
	Close(t, "from another angle, past a whole turn", bearing(2.9, 0.1), right, 1e-9)
	Close(t, "to the left", bearing(0, -0.1), []float64{-right[0], -right[1], -right[2]}, 1e-9)
	Close(t, "straight ahead", bearing(1, 0), []float64{0, 0, 0}, 0)

	// Of real maps, the first antenna hears the start and the second the end, at three times the gain.
	maps := nd.Real([]float64{1, 0, 0, 3}, 2, 2, 1, 1).WithRoles(nd.Time, nd.Channel, nd.RangeBin, nd.Doppler)
	if balance := Must(dsp.Bearing{Steps: 2}.Apply(maps)).Re; balance[0] > -0.1 || balance[1] < 0.1 {
		t.Errorf("the balance is %v", balance)
	}
}

func TestRadarStagesSayWhatTheyNeed(t *testing.T) {
	frames := nd.Real(make([]float64, 60), 3, 4, 5)
	_, err := dsp.RangeDoppler{}.Apply(frames)
	Refuses(t, err, "name them with --axes")
	_, err = dsp.RangeDoppler{Chirps: 5}.Apply(frames.WithRoles(nd.Time, nd.Chirp, nd.Sample))
	Refuses(t, err, "4 chirps in a frame")
	_, err = dsp.Declutter{}.Apply(frames)
	Refuses(t, err, "range and doppler are needed")
	_, err = dsp.Bearing{Steps: 2}.Apply(frames.WithRoles(nd.Time, nd.RangeBin, nd.Doppler))
	Refuses(t, err, "two or more antennas")
	_, err = dsp.Points{}.Apply(frames.Slice(0))
	Refuses(t, err, "named frame, x and y")
	_, err = dsp.Histogram{Steps: 1, Speeds: 1, Bins: 1}.Apply(detected(Rand(1), 5))
	Refuses(t, err, "put points first")
}
