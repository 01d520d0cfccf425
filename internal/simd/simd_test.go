package simd

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// onEverySet runs f with each instruction set that this machine has.
func onEverySet[T interface{ Run(string, func(T)) bool }](t T, f func(T)) {
	best := active
	defer func() { active = best }()
	for active = pureGo; active <= best; active++ {
		t.Run(Name(), f)
	}
}

func noise(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

func near(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-11 }) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func TestVectorLoopsAtEveryLengthAndAlignment(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for n := range 50 {
			for offset := range 4 {
				// One value past the end shows a loop that overruns.
				x, y, z := noise(rng, n+offset+1)[offset:], noise(rng, n+1), noise(rng, n)
				sum, turnedX, turnedY := slices.Clone(y), slices.Clone(x), slices.Clone(y)
				dot := 0.0
				for i := range n {
					dot += x[i] * z[i]
					sum[i] += 0.3 * x[i]
					turnedX[i], turnedY[i] = 0.6*x[i]-0.8*y[i], 0.8*x[i]+0.6*y[i]
				}
				if Dot(x[:n], z) != Dot(slices.Clone(x[:n]), z) {
					t.Fatal("Dot depends on the address")
				}
				y1, y2 := slices.Clone(y), slices.Clone(y)
				Axpy(0.3, x[:n], y1)
				near(t, "dots", []float64{Dot(x[:n], z), DotAxpy(0.3, x[:n], y2, z)}, []float64{dot, dot})
				near(t, "Axpy", y1, sum)
				near(t, "DotAxpy", y2, sum)
				singles, wide := make([]float32, n), slices.Clone(y)
				for i := range n {
					singles[i], y1[i] = float32(z[i]), float64(float32(z[i]))
				}
				Convert(wide, singles)
				near(t, "Widen", wide, y1)
				Rotate(0.6, 0.8, x[:n], y)
				near(t, "Rotate", append(x, y...), append(turnedX, turnedY...))
			}
		}
	})
}

func TestTile(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng, cols := rand.New(rand.NewPCG(2, 2)), TileCols[float64]()
		for depth := 1; depth < 20; depth++ {
			for _, term := range []Term{Product, SquaredDiff} {
				for _, stride := range [][2]int{{depth, 1}, {1, TileRows}} {
					a, b, c := noise(rng, TileRows*depth), noise(rng, depth*cols), noise(rng, TileRows*(cols+3))
					want := slices.Clone(c)
					for at := range TileRows * cols * depth {
						i, j, k := at/depth/cols, at/depth%cols, at%depth
						x, y := a[i*stride[0]+k*stride[1]], b[k*cols+j]
						want[i*(cols+3)+j] += [...]float64{x * y, (x - y) * (x - y)}[term]
					}
					Tile(term, depth, a, stride[0], stride[1], b, c, cols, cols+3)
					near(t, "Tile", c, want)
				}
			}
		}
	})
}

// Small whole numbers make the sums exact.
func TestTileInSinglePrecision(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		const depth = 7
		rng, cols := rand.New(rand.NewPCG(2, 2)), TileCols[float32]()
		for _, term := range []Term{Product, SquaredDiff} {
			a, b := wholeNumbers(rng, TileRows*depth), wholeNumbers(rng, depth*cols)
			c := wholeNumbers(rng, TileRows*(cols+3))
			want := slices.Clone(c)
			for at := range TileRows * cols * depth {
				i, j, k := at/depth/cols, at/depth%cols, at%depth
				x, y := a[i*depth+k], b[k*cols+j]
				want[i*(cols+3)+j] += [...]float32{x * y, (x - y) * (x - y)}[term]
			}
			Tile(term, depth, a, depth, 1, b, c, cols, cols+3)
			if !slices.Equal(c, want) {
				t.Errorf("term %d gives %v, and not %v", term, c, want)
			}
		}
	})
}

func TestHamming4(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 3))
		for n := HammingWords; n < 100; n += HammingWords {
			words := make([]uint64, 5*(n+1))
			for i := range words {
				words[i] = rng.Uint64()
			}
			var want [4]uint64
			for i := range 4 * n {
				want[i/n] += uint64(bits.OnesCount64(words[i%n] ^ words[(1+i/n)*(n+1)+i%n]))
			}
			if got := Hamming4(words[:n], words[n+1:], n+1); got != want {
				t.Fatalf("%d words: got %v, want %v", n, got, want)
			}
		}
	})
}

func BenchmarkTile(b *testing.B) {
	onEverySet(b, func(b *testing.B) {
		const depth = 192
		x, y, c := make([]float64, TileRows*depth), make([]float64, depth*16), make([]float64, TileRows*16)
		for b.Loop() {
			Tile(Product, depth, x, depth, 1, y, c, 16, 16)
		}
		b.ReportMetric(float64(2*depth*TileRows*TileCols[float64]())*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
	})
}

func BenchmarkHamming4(b *testing.B) {
	onEverySet(b, func(b *testing.B) {
		words := make([]uint64, 5*512)
		b.SetBytes(4 * 512 * 8)
		for b.Loop() {
			Hamming4(words[:512], words[512:], 512)
		}
	})
}

// Small whole numbers make every sum exact.
func wholeNumbers(rng *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(rng.IntN(9) - 4)
	}
	return x
}

func TestConvTileAndPatchAxpy(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng, offsets := rand.New(rand.NewPCG(5, 5)), []int32{0, 1, 7, 30, 31}
		weights, image, got := wholeNumbers(rng, 20), wholeNumbers(rng, 200), wholeNumbers(rng, 200)
		want := slices.Clone(got)
		for at := range ConvChannels * ConvPixels() {
			c, x := at/ConvPixels(), at%ConvPixels()
			want[c*50+x] = 0
			for k, offset := range offsets {
				want[c*50+x] += weights[4*k+c] * image[int(offset)+x]
			}
		}
		ConvTile(weights, offsets, image, got, 50)
		for n := 1; n < 30; n++ {
			PatchAxpy(2, 3, n, image[n:], 33, got, 41)
			for at := range 3 * n {
				want[at/n*41+at%n] += 2 * image[n+at/n*33+at%n]
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
