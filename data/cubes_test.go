package data

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

var cubeOrder = []nd.Role{nd.Time, nd.Channel, nd.Chirp, nd.Sample}

// cubeOf returns a cube with no roles, of 20 frames of 2 x 32 x 32. A hand speeds up and slows down before a wall.
// With no wall, only a slow hand shows which axis has the chirps.
func cubeOf(seed int, wall float64) nd.Array {
	const frames, antennas, size = 20, 2, 32
	rng := Rand(seed)
	var values []complex128
	for frame := range frames {
		speed, phase := (0.03+0.02*wall)*math.Sin(math.Pi*float64(frame)/frames), rng.Float64()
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
	oneAntenna := cubeOf(1, 3).Along(1, []int{0})
	oneAntenna.Shape = []int{20, 32, 32}
	if roles := Must(settled(t, Options{}, oneAntenna)).Roles(); fmt.Sprint(roles) != "[time chirp sample]" {
		t.Errorf("one antenna is read as %v", roles)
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
