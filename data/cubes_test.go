package data

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

var cubeOrder = []nd.Role{nd.Time, nd.Channel, nd.Chirp, nd.Sample}

// cubeOf returns a cube with no roles, of 20 frames of 2 x 32 x 32. A hand speeds up and slows down before a wall.
// With no wall, only a slow hand shows which axis has the chirps.
func cubeOf(seed int, wall float64) nd.Array { return cubeAtSpeed(seed, wall, 0.03+0.02*wall) }

// cubeAtSpeed is cubeOf for a hand with some top speed, in turns a chirp.
func cubeAtSpeed(seed int, wall, top float64) nd.Array {
	const frames, antennas, size = 20, 2, 32
	rng := Rand(seed)
	var values []complex128
	for frame := range frames {
		speed, phase := top*math.Sin(math.Pi*float64(frame)/frames), rng.Float64()
		for i := range antennas * size * size {
			chirp, sample := float64(i/size%size), float64(i%size)/size
			echoes := cmplx.Rect(1, 2*math.Pi*(5*sample+speed*chirp+phase)) + cmplx.Rect(wall, 2*math.Pi*11*sample)
			values = append(values, echoes+complex(0.1*rng.NormFloat64(), 0.1*rng.NormFloat64()))
		}
	}
	return nd.Complex(values, frames, antennas, size, size)
}

func settled(t *testing.T, opts Options, arrays ...nd.Array) (Reading, error) {
	set := Must(FromArrays(arrays, nil))
	check(set.Apply(t.Context(), opts))
	reading, _, err := set.Settle(t.Context())
	return reading, err
}

func TestTheAxesOfACubeAreFoundInAnyOrder(t *testing.T) {
	unsigned := cubeOf(1, 3)
	for i, v := range unsigned.Re {
		unsigned.Re[i] = math.Round(2048 + 100*v)
	}
	for name, cube := range map[string]nd.Array{
		"before a wall": cubeOf(1, 3),
		"alone":         cubeOf(1, 0),
		"a fast hand":   cubeAtSpeed(1, 3, 0.49),
		"real":          unsigned.WithValues(cubeOf(1, 3).Re),
		"unsigned":      unsigned.WithValues(unsigned.Re),
	} {
		for _, order := range combin.Permutations(4, 4) {
			reading, err := settled(t, Options{}, cube.Permute(order))
			if want := nd.Pick(cubeOrder, order); reading.Kind != Chirps || !slices.Equal(reading.Roles(), want) {
				t.Errorf("%s, %v is read as %v (%v)", name, want, reading.Roles(), err)
			}
		}
	}
}

// oneAntenna returns the first antenna of a cube, with some of its chirps.
func oneAntenna(cube nd.Array, chirps int) nd.Array {
	a := cube.Along(1, []int{0}).Along(2, nd.Range(chirps))
	a.Shape, a.Axes = slices.Delete(a.Shape, 1, 2), nil
	return a
}

func TestOneAntennasChirpsAreNotTakenForAntennas(t *testing.T) {
	for _, chirps := range []int{8, 16, 32} {
		short := oneAntenna(cubeOf(1, 3), chirps)
		long := short.Along(0, slices.Repeat(nd.Range(20), 4))
		for _, cube := range []nd.Array{short, long} {
			for _, order := range combin.Permutations(3, 3) {
				a, want := cube.Permute(order), nd.Pick([]nd.Role{nd.Time, nd.Chirp, nd.Sample}, order)
				if reading, err := settled(t, Options{}, a); !slices.Equal(reading.Roles(), want) {
					t.Errorf("%s is read as %v (%v)", a, reading.Roles(), err)
				}
				a = a.WithValues(a.Re)
				if reading, err := settled(t, Options{Kind: Chirps}, a); !slices.Equal(reading.Roles(), want) {
					t.Errorf("%s is read as %v (%v)", a, reading.Roles(), err)
				}
			}
		}
	}
}

func TestAntennasAreNotTakenForChirps(t *testing.T) {
	const chirps, samples = 128, 32
	for _, antennas := range []int{2, 8, 16} {
		for _, wall := range []float64{0, 3} {
			values := make([]complex128, chirps*antennas*samples)
			for i := range values {
				chirp, antenna := float64(i/samples/antennas), float64(i/samples%antennas)
				fast := 2 * math.Pi * float64(i%samples) / samples
				values[i] = cmplx.Rect(1, 5*fast+chirp*chirp/200+antenna/9) + cmplx.Rect(wall, 11*fast+antenna)
			}
			reading, err := settled(t, Options{}, nd.Complex(values, chirps, antennas, samples))
			if got := fmt.Sprint(reading.Roles()); got != "[chirp channel sample]" {
				t.Errorf("%d antennas before a wall of %g are read as %s (%v)", antennas, wall, got, err)
			}
		}
	}
}

func TestTheOrderOfACubeIsNeverGuessed(t *testing.T) {
	fast := cubeAtSpeed(1, 0, 0.4).Along(0, nd.Range(18)[2:]) // its chirps vary as much as its samples
	still := cubeOf(1, 3).Along(0, make([]int, 20)).Along(2, make([]int, 32))
	for i, noise := range Noise(Rand(1), 1, len(still.Re)).Data {
		still.Re[i] += noise / 10
	}
	for _, cube := range []nd.Array{fast, fast.WithValues(fast.Re), still, oneAntenna(fast, 16)} {
		for _, order := range combin.Permutations(len(cube.Shape), len(cube.Shape)) {
			_, err := settled(t, Options{}, cube.Permute(order))
			Refuses(t, err, "its axes cannot be told apart; name them in their order, as in --axes time,")
		}
	}
}

func TestACubeWithAnAxisForIAndQIsNoVideo(t *testing.T) {
	cube := cubeOf(1, 3)
	parts := nd.Real(slices.Concat(cube.Re, cube.Im), append([]int{2}, cube.Shape...)...).MoveAxis(0, 4)
	_, err := settled(t, Options{}, parts)
	Refuses(t, err, "--axes time,channel,chirp,sample,channel for a cube with I and Q last")
	for kind, opts := range map[Kind]Options{
		Chirps: {Axes: append(slices.Clone(cubeOrder), nd.Channel)},
		Frames: {Kind: Frames},
	} {
		if got := Must(settled(t, opts, parts)).Kind; got != kind {
			t.Errorf("%s is read as %s", kind, got)
		}
	}
}

func TestAModelRefusesACubeInAnotherOrderUnlessItsAxesAreNamed(t *testing.T) {
	cube := cubeOf(1, 3)
	reading := Must(settled(t, Options{}, cube))
	swapped := cube.Permute([]int{0, 2, 1, 3})
	Refuses(t, errOf(reading.Conform(swapped)), "it is 20 x 32 x 2 x 32, and the training samples are 20 x 2 x 32 x 32")
	Refuses(t, errOf(reading.Conform(swapped)), "name them with --axes")
	Must(reading.Conform(swapped.WithRoles(nd.Time, nd.Chirp, nd.Channel, nd.Sample)))
	Must(reading.Conform(cube.Along(2, nd.Range(16)))) // another radar's frames may have fewer chirps
}

func TestCubesThatShareOnlyTheirClutterAreNoNearCopies(t *testing.T) {
	const count = 8
	var cubes, copies []nd.Array
	for seed := range count {
		cube := cubeAtSpeed(seed, 100, 0.1)
		cubes = append(cubes, cube)
		copies = append(copies, cube.Map(cube.Shape, func(x []float64) (y []float64) {
			for _, v := range x {
				y = append(y, math.Round(1000*v))
			}
			return y
		}))
	}
	// They are set among others, as samples that make up most of a class are never near copies.
	others := arraysOf(4*count, 4, 100, func(_, _ int, x, _ float64) float64 { return x })
	units := unitsOf(slices.Concat(cubes, copies, others))[:2*count]
	if !slices.Equal(units, slices.Repeat(nd.Range(count), 2)) {
		t.Errorf("got %v", units)
	}
}

func TestCapturesWithNoLayoutAskForOne(t *testing.T) {
	inFolder(t, files{"set/wave/a.bin": {1, 2}, "set/push/a.bin": {3, 4}, "other/wave/a.xlsx": {1}})
	for path, opts := range map[string]Options{"set": {}, "set/wave": {}, "set/": {Paths: "{label}/*.bin"}} {
		Refuses(t, errOf(Open(t.Context(), path, opts)), "a headerless capture needs --layout")
	}
	if _, err := Open(t.Context(), "other", Options{}); err == nil || strings.Contains(err.Error(), "--layout") {
		t.Errorf("a spreadsheet gives %v", err)
	}
}

func TestACubeThatShowsNothingIsRefused(t *testing.T) {
	noise := nd.Real(Noise(Rand(1), 256, 256).Data, 16, 16, 16, 16)
	if kind := Must(settled(t, Options{}, noise)).Kind; kind != Frames {
		t.Errorf("real noise is read as %s", kind)
	}
	_, err := settled(t, Options{Kind: Chirps}, noise)
	Refuses(t, err, "sample 0: it is 16 x 16 x 16 x 16, and its axes cannot be told apart; name them")
	noise.Im = noise.Re
	_, err = settled(t, Options{}, noise)
	Refuses(t, err, "--axes time,channel,chirp,sample")
	if kind := Must(settled(t, Options{Axes: cubeOrder}, noise)).Kind; kind != Chirps {
		t.Errorf("with its axes, it is read as %s", kind)
	}
}

func TestACubeIsCutAlongItsFrames(t *testing.T) {
	inFolder(t, files{"a.npy": npyFile(cubeOf(1, 3).Permute([]int{3, 2, 1, 0}))})
	a := firstSample(t, "a.npy", Options{Window: Span{Length: 5}, Channels: []string{"2"}})
	if got := fmt.Sprint(a.Shape, a.Roles()); got != "[32 32 1 5] [sample chirp channel time]" {
		t.Errorf("got %s", got)
	}
}

func TestAModelTakesMapsInAnyOrderOfAxes(t *testing.T) {
	roles := []nd.Role{nd.Channel, nd.Doppler, nd.RangeBin, nd.Time}
	maps := counting(2, 4, 4, 3).WithRoles(roles...)
	reading := Must(settled(t, Options{}, maps))
	for _, order := range combin.Permutations(4, 4) {
		if got := Must(reading.Conform(maps.Permute(order))); !slices.Equal(got.Re, maps.Re) {
			t.Errorf("%v comes out in another order", nd.Pick(roles, order))
		}
	}
}

func TestAVariableForEachAntenna(t *testing.T) {
	frames := func(peak int) nd.Array {
		a := nd.Real(make([]float64, 3*64), 3, 64)
		a.Re[peak] = 1
		return a
	}
	soli := files{"ch0": npyFile(frames(0)), "ch1": npyFile(frames(64 + 2*8 + 5))}
	soli["label"] = npyFile(nd.Real([]float64{7, 7, 7}, 3, 1))
	inFolder(t, files{
		"set/a.npz": npzFile(soli),
		"raw.npz":   npzFile(files{"rx1": npyFile(counting(3, 64)), "rx2": npyFile(counting(3, 64))}),
		"odd.npz":   npzFile(files{"ch0": npyFile(counting(3, 64)), "ch1": npyFile(counting(4, 64))}),
	})
	for _, opts := range []Options{{}, {Reading: trainedOn(t, "set", Options{})}} {
		for _, path := range []string{"set", "set/a.npz"} {
			a := firstSample(t, path, opts)
			if got := fmt.Sprint(a.Shape, a.Roles()); got != "[3 2 8 8] [time channel range doppler]" {
				t.Fatalf("%s is %s", path, got)
			}
			if a.Slice(1).Slice(1).Slice(2).Re[5] != 1 || described(opened(t, path, opts)) != "7" {
				t.Errorf("%s has lost its peak or its label", path)
			}
		}
	}
	if a := firstSample(t, "raw.npz", Options{}); fmt.Sprint(a.Shape) != "[3 2 64]" {
		t.Errorf("raw samples are read as %s", a)
	}
	if a := firstSample(t, "set/a.npz", Options{Var: "ch1"}); fmt.Sprint(a.Shape) != "[3 64]" {
		t.Errorf("one variable is read as %s", a)
	}
	Refuses(t, errOf(Open(t.Context(), "odd.npz", Options{})), "pick one with --var")
}

func TestSolisFileOpens(t *testing.T) {
	path := PublicData(t, "formats", "radar", "soli.h5")
	reading := trainedOn(t, path, Options{})
	if got := fmt.Sprint(reading.Shape, reading.Roles()); got != "[68 4 32 32] [time channel range doppler]" {
		t.Errorf("got %s", got)
	}
	third := Must(ReadArray(t.Context(), path, Options{Var: "ch2"}))
	if !slices.Equal(firstSample(t, path, Options{Channels: []string{"ch2"}}).Re, third.Re) {
		t.Error("the third antenna is not the variable ch2")
	}
}
