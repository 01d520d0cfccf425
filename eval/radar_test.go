package eval

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/survey"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/sim"
)

// checkAuto trains auto on all but the last quarter of a set, and checks its saved model on that quarter.
func checkAuto(t *testing.T, set *data.Set, leastRight float64) []pipe.Prediction {
	t.Helper()
	trained := len(set.Samples) * 3 / 4
	test := set.Subset(set.Samples[trained:])
	predictions := checkFold(t, set.Subset(set.Samples[:trained]), test, "auto", Options{})
	right := 0.0
	for i, p := range predictions {
		if p.Label == test.Samples[i].Label {
			right++
		}
	}
	if right < leastRight*float64(len(predictions)) {
		t.Errorf("%v of %d are right", right, len(predictions))
	}
	return predictions
}

// onlyChannels keeps some rows of a sample of points.
func onlyChannels(a nd.Array, rows ...int) nd.Array {
	m := nd.Matrix{Rows: a.Shape[0], Cols: a.Shape[1], Data: a.Re}
	out := m.Pick(rows, nd.Range(m.Cols)).Array()
	out.Axes = []nd.Axis{{Role: nd.Channel, Names: nd.Pick(a.Axes[0].Names, rows)}, {Role: nd.Time}}
	return out
}

func TestAutoKnowsAStrangersPointsWhateverTheRadarGives(t *testing.T) {
	for name, rows := range map[string][]int{
		"all":        {0, 1, 2, 3, 4, 5},
		"no z":       {0, 1, 2, 4, 5},
		"no Doppler": {0, 1, 2, 3, 5},
		"x and y":    {0, 1, 2},
	} {
		t.Run(name, func(t *testing.T) {
			checkAuto(t, simulated(func(take sim.Take) nd.Array { return onlyChannels(take.Points(), rows...) }), 0.75)
		})
	}
}

func TestAutoOnPointsIgnoresUnitsAndRange(t *testing.T) {
	const x, y, z, doppler, intensity = 1, 2, 3, 4, 5
	inMetres := checkAuto(t, simulated(sim.Take.Points), 0.9)
	inMillimetres := checkAuto(t, simulated(func(take sim.Take) nd.Array {
		a := take.Points()
		for _, row := range []int{x, y, z, doppler} {
			f64.Scale(a.Slice(row).Re, a.Slice(row).Re, 1000)
		}
		for i, decibels := range a.Slice(intensity).Re {
			a.Slice(intensity).Re[i] = math.Pow(10, decibels/10)
		}
		return a
	}), 0.9)
	for i, p := range inMetres {
		Close(t, "in millimetres and power", inMillimetres[i].Scores, p.Scores, 1e-6)
	}

	model := Must(Train(t.Context(), simulated(sim.Take.Points), "auto", Options{})).Model
	for _, take := range Must(sim.Study{People: 1, Repeats: 2, Seed: 9}.Takes()) {
		a := take.Points()
		here := Must(model.Predict(t.Context(), a))
		f64.AddScalar(a.Slice(y).Re, a.Slice(y).Re, 0.5)
		away := Must(model.Predict(t.Context(), a))
		Close(t, "half a metre away", away.Scores, here.Scores, 0.05)
		if away.Unknown != here.Unknown {
			t.Errorf("half a metre away, %+v became %+v", here, away)
		}
		if lone := Must(model.Predict(t.Context(), a.Between(0, 1))); !lone.Unknown {
			t.Errorf("one point is %+v", lone)
		}
	}
}

// twoClasses returns samples of the classes 0 and 1 in turn, by four people.
func twoClasses(count int, sample func(rng *rand.Rand, class, person int) nd.Array) *data.Set {
	rng := Rand(1)
	var recordings []nd.Array
	var labels, people []string
	for i := range count {
		person := 4 * i / count
		recordings = append(recordings, sample(rng, i%2, person))
		labels, people = append(labels, strconv.Itoa(i%2)), append(people, strconv.Itoa(person))
	}
	return Must(data.FromArrays(recordings, labels, people...))
}

func TestAutoTellsALargeCircleFromASmallOne(t *testing.T) {
	checkAuto(t, twoClasses(48, func(rng *rand.Rand, class, _ int) nd.Array {
		radius := 0.1 * float64(1+class) * (0.9 + 0.2*rng.Float64())
		m := Noise(rng, 3, 40)
		for i := range m.Cols {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(m.Cols))
			m.Set(0, i, float64(i/2))
			m.Set(1, i, radius*(cos+m.At(1, i)/5))
			m.Set(2, i, radius*(sin+m.At(2, i)/5)+5)
		}
		a := m.Array()
		a.Axes = []nd.Axis{{Role: nd.Channel, Names: data.PointChannels[:3]}, {Role: nd.Time}}
		return a
	}), 1)
}

// A motion gives a hand's speed in turns a chirp, and the turn of its phase between two antennas,
// as a gesture goes from 0 to 1.
type motion func(class int, u float64) (speed, turn float64)

func pushOrPull(class int, u float64) (speed, turn float64) {
	return float64(2*class-1) * 0.3 * math.Sin(math.Pi*u), 0
}

func steady(class int, _ float64) (speed, turn float64) { return float64(2*class-1) * 0.2, 0 }

func leftOrRight(class int, u float64) (speed, turn float64) {
	return 0.3 * math.Cos(math.Pi*u), float64(2*class-1) * u
}

// cubes returns what two antennas hear of a hand and a far stronger wall. Only the last person stands far away.
func cubes(move motion, then func(nd.Array) nd.Array) *data.Set {
	const frames, antennas, chirps, samples, wallBin = 8, 2, 16, 32, 14
	return twoClasses(24, func(rng *rand.Rand, class, person int) nd.Array {
		handBin, angle, pace := 4+6*float64(person/3), 2*rng.Float64(), 0.8+0.4*rng.Float64()
		values := make([]complex128, frames*antennas*chirps*samples)
		for i := range values {
			frame, antenna, chirp := i/(antennas*chirps*samples), i/(chirps*samples)%antennas, i/samples%chirps
			speed, turn := move(class, (float64(frame)+0.5)/frames)
			fast := 2 * math.Pi * float64(i%samples) / samples
			hand := cmplx.Rect(1, fast*handBin+2*math.Pi*pace*speed*float64(chirp)+float64(antenna)*(angle+turn))
			values[i] = hand + cmplx.Rect(20, fast*wallBin) + complex(rng.NormFloat64(), rng.NormFloat64())/2
		}
		cube := nd.Complex(values, frames, antennas, chirps, samples)
		return then(cube.WithRoles(nd.Time, nd.Channel, nd.Chirp, nd.Sample))
	})
}

func TestAutoKnowsAHandAtANewRangeFromCubesAndMaps(t *testing.T) {
	maps := func(cube nd.Array) nd.Array { return Must(dsp.RangeDoppler{KeepClutter: true}.Apply(cube)) }
	oneAntenna := func(a nd.Array) nd.Array { return a.MoveAxis(1, 0).Slice(0) }
	for name, form := range map[string]struct {
		of    func(cube nd.Array) nd.Array
		moves []motion
	}{
		"complex cubes": {func(a nd.Array) nd.Array { return a.Permute([]int{3, 2, 1, 0}) }, []motion{leftOrRight}},
		"unsigned cubes": {func(a nd.Array) nd.Array {
			f64.AddScalar(a.Re, a.Re, 2048)
			return a.WithValues(a.Re)
		}, []motion{leftOrRight}},
		"cubes of one antenna": {oneAntenna, []motion{pushOrPull, steady}},
		"chirps with no frames": {func(a nd.Array) nd.Array {
			a = a.MoveAxis(1, 2)
			a.Shape, a.Axes = []int{a.Shape[0] * a.Shape[1], a.Shape[2], a.Shape[3]}, a.Axes[1:]
			return a
		}, []motion{leftOrRight}},
		"complex maps":     {maps, []motion{leftOrRight}},
		"maps in decibels": {func(a nd.Array) nd.Array { return Must(dsp.DB(maps(a))) }, []motion{pushOrPull, steady}},
		"one linear map": {func(a nd.Array) nd.Array {
			m := oneAntenna(maps(a))
			for i := range m.Re {
				m.Re[i] = math.Hypot(m.Re[i], m.Im[i])
			}
			return m.WithValues(m.Re).Permute([]int{2, 1, 0})
		}, []motion{pushOrPull, steady}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, move := range form.moves {
				checkAuto(t, cubes(move, form.of), 1)
			}
		})
	}
}

// In training, the hand is always at one range. Only in the second set does its range say anything.
func TestAutoMeasuresRangeFromTheRadarOnlyIfThatTellsClassesApart(t *testing.T) {
	for classesApart, want := range []string{"from=gesture", "from=radar"} {
		for seed := range 4 {
			noise := Rand(seed)
			set := twoClasses(24, func(_ *rand.Rand, class, _ int) nd.Array {
				const frames, ranges, speeds = 8, 32, 8
				a := nd.Real(Noise(noise, frames, ranges*speeds).Data, frames, ranges, speeds)
				for frame := range frames {
					speed := [2]int{frame, speeds - 1 - frame}[class*(1-classesApart)]
					a.Slice(frame).Slice(10 + 10*class*classesApart).Re[speed] += 20
				}
				return a.WithRoles(nd.Time, nd.RangeBin, nd.Doppler)
			})
			got := Must(Train(t.Context(), set, "auto", Options{})).Model.Spec().Short()
			if !strings.Contains(got, want) {
				t.Errorf("%s is wanted, and auto chose %s", want, got)
			}
		}
	}
}

// The motion tells most samples apart here. Their range would tell a few more, but only at the place of training.
func TestAutoLeavesASlightClueInTheRange(t *testing.T) {
	for seed := range 4 {
		noise := Rand(seed)
		set := twoClasses(96, func(_ *rand.Rand, class, _ int) nd.Array {
			const frames, ranges, speeds = 8, 32, 8
			a := nd.Real(Noise(noise, frames, ranges*speeds).Data, frames, ranges, speeds)
			rangeBin, way := 10+class*3+noise.IntN(9), class
			if noise.IntN(8) == 0 {
				way = 1 - class
			}
			for frame := range frames {
				a.Slice(frame).Slice(rangeBin).Re[[2]int{frame, speeds - 1 - frame}[way]] += 20
			}
			return a.WithRoles(nd.Time, nd.RangeBin, nd.Doppler)
		})
		got := Must(Train(t.Context(), set, "auto", Options{})).Model.Spec().Short()
		if strings.Contains(got, "from=radar") {
			t.Errorf("auto chose %s", got)
		}
	}
}

func TestAModelNamesTheSizesOfACubeThatItCannotTake(t *testing.T) {
	set := cubes(leftOrRight, func(a nd.Array) nd.Array { return a })
	model := Must(Train(t.Context(), set, "auto", Options{})).Model
	_, err := model.Predict(t.Context(), Must(set.Samples[0].Read(t.Context())).Along(1, []int{0, 1, 0}))
	Refuses(t, err, "it is 8 x 3 x 16 x 32, and the training samples are 8 x 2 x 16 x 32")
}

// Soli sets its noise to 0, so a recording of no gesture may hold nothing else.
func TestAutoTakesMapsInWhichNothingMoves(t *testing.T) {
	frames := 0
	checkAuto(t, twoClasses(24, func(rng *rand.Rand, class, _ int) nd.Array {
		frames++ // so that no two are copies
		a := nd.Real(make([]float64, frames*64), frames, 8, 8)
		for frame := range frames {
			a.Slice(frame).Re[9*(frame%8)] = float64(class) * (1 + rng.Float64())
		}
		return a.WithRoles(nd.Time, nd.RangeBin, nd.Doppler)
	}), 1)
}

func TestAutoFindsNothingInShuffledRadarLabels(t *testing.T) {
	points := Must(sim.Study{People: 4, Repeats: 10}.SetOf(sim.Points))
	maps := twoClasses(160, func(rng *rand.Rand, _, _ int) nd.Array {
		return nd.Real(Noise(rng, 6, 64).Data, 6, 8, 8).WithRoles(nd.Time, nd.RangeBin, nd.Doppler)
	})
	for chance, set := range map[float64]*data.Set{0.25: points, 0.5: maps} {
		samples := slices.Clone(set.Samples)
		for i, from := range Rand(1).Perm(len(samples)) {
			set.Samples[i].Label = samples[from].Label
		}
		report := Must(Run(t.Context(), set, []string{"auto"}, Options{}))
		Within(t, "accuracy", report.Results[0].Accuracy, chance, 0.12)
	}
}

func TestAutoOnPublicRadarData(t *testing.T) {
	for _, c := range []struct {
		set, split string
		opts       data.Options
		samples    int // a third of the points' gestures keeps this quick
		floor      float64
	}{
		{"mhomeges-points/gestures", "by:subject", data.Options{Paths: "{subject}/{label}_*.csv"}, 882, 95.5},
		{"range-doppler", "by:block", data.Options{
			Var:  "DS1",
			Axes: []nd.Role{nd.Channel, nd.Doppler, nd.RangeBin, nd.Time},
		}, 160, 97.5},
	} {
		t.Run(c.set, func(t *testing.T) {
			set := Must(data.Open(t.Context(), PublicData(t, c.set), c.opts))
			defer set.Close()
			some := set.Subset(survey.Evenly(set.Samples, c.samples))
			report := Must(Run(t.Context(), some, []string{"auto"}, Options{Split: Must(ParseSplit(c.split))}))
			if got := 100 * report.Results[0].Accuracy; got < c.floor {
				t.Errorf("%.1f%% right, under %g", got, c.floor)
			}
		})
	}
}
