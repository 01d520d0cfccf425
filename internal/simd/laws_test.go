package simd

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

func TestTheNameFitsTheProcessor(t *testing.T) {
	names := map[string][]string{"amd64": {"AVX2", "AVX-512"}, "arm64": {"NEON"}}[runtime.GOARCH]
	onEverySet(t, func(t *testing.T) {
		if slices.Contains(names, Name()) != (active != pureGo) {
			t.Errorf("set %d is called %s on %s", active, Name(), runtime.GOARCH)
		}
	})
}

// With one row of a and one column of b throughout, every place must hold the same bits.
func TestTileDependsNeitherOnPlaceNorOnCuts(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		const depth = 37
		rng, cols := rand.New(rand.NewPCG(6, 6)), TileCols[float64]()
		a, b := noise(rng, depth), []float64{}
		for _, v := range noise(rng, depth) {
			b = append(b, slices.Repeat([]float64{v}, cols)...)
		}
		for _, term := range []Term{Product, SquaredDiff} {
			whole := make([]float64, TileRows*cols)
			Tile(term, depth, a, 0, 1, b, whole, cols, cols)
			if slices.Min(whole) != slices.Max(whole) {
				t.Errorf("term %d depends on its place: %v", term, whole)
			}
			for cut := 1; cut < depth; cut++ {
				parts := make([]float64, len(whole))
				Tile(term, cut, a, 0, 1, b, parts, cols, cols)
				Tile(term, depth-cut, a[cut:], 0, 1, b[cut*cols:], parts, cols, cols)
				if !slices.Equal(parts, whole) {
					t.Errorf("term %d gives %v when cut at %d, and %v whole", term, parts[0], cut, whole[0])
				}
			}
		}
	})
}

// A value alone takes a routine's scalar path, and in a slice mostly a vector one.
func TestAValueRoundsAloneAsInASlice(t *testing.T) {
	loops := map[string]func(x, y []float64){
		"Axpy":    func(x, y []float64) { Axpy(0.3, x, y) },
		"DotAxpy": func(x, y []float64) { DotAxpy(0.3, x, y, x) },
		"Rotate":  func(x, y []float64) { Rotate(0.6, 0.8, x, y) },
		"Scale":   func(x, _ []float64) { Scale(0.3, x) },
	}
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(7, 7))
		for name, loop := range loops {
			for n := range 40 {
				together := noise(rng, 2*n)
				alone := slices.Clone(together)
				loop(together[:n], together[n:])
				for i := range n {
					loop(alone[i:][:1], alone[n+i:][:1])
				}
				if !slices.Equal(together, alone) {
					t.Fatalf("%s gives %v, and %v one at a time", name, together, alone)
				}
			}
		}
	})
}

func TestScaleAtEveryLength(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(8, 8))
		for n := range 20 {
			got := noise(rng, n+1)
			want := slices.Clone(got)
			for i := range n {
				want[i] *= 0.3
			}
			Scale(0.3, got[:n])
			near(t, "Scale", got, want)
		}
	})
}

// Counts are gathered in narrow lanes, which strings that differ everywhere would overflow first.
func TestHamming4OnOppositeStrings(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		const n = 1 << 14
		got := Hamming4(make([]uint64, n), slices.Repeat([]uint64{math.MaxUint64}, n), 0)
		if got != [4]uint64{64 * n, 64 * n, 64 * n, 64 * n} {
			t.Errorf("got %v, want %d of each", got, 64*n)
		}
	})
}
