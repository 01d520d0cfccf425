package data

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/nd"
)

// A Digest stands for a recording's shape and values. Copies have equal digests, whatever their
// names and file formats. Near copies, saved at another precision or scale or with slight noise, have like grain.
type Digest struct {
	Exact [16]byte
	// Family is shared by recordings that could be near copies. It stands for the shape and,
	// where there are too few values to have a grain, for those values in single precision.
	Family uint64
	// Grain is a difference along every axis at some fixed places, on a scale of logarithms, with its
	// sign. Noise rules it, so two takes of one gesture differ there, and a copy keeps its original's.
	Grain [grainPlaces]int8
	// Landmarks stand for the values that follow the highest and the lowest point of some channels, or are 0.
	// Pieces of one recording that overlap by half or more nearly always share one, wherever each starts.
	Landmarks [2 * landmarkChannels]uint64
}

const (
	grainPlaces  = 64
	grainSteps   = 8  // for each doubling
	grainOctaves = 6  // below the median; anything smaller is 0
	fewestGrains = 24 // places that are not 0; fewer agree by chance
)

// ExactDigestOf hashes an array. The digest finds exact copies, and no near ones.
func ExactDigestOf(a nd.Array) (d Digest) {
	h := xxh3.New()
	fmt.Fprint(h, a.Shape)
	d.Family = h.Sum64()
	for _, part := range [][]float64{a.Re, a.Im} {
		_, _ = h.Write(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(part))), 8*len(part))) // never fails
	}
	d.Exact = h.Sum128().Bytes()
	return d
}

// DigestOf hashes an array, and sums it up for finding near copies and overlaps.
func DigestOf(a nd.Array) Digest {
	d := ExactDigestOf(a)
	if a.CheckShape() != nil {
		return d
	}
	d.Grain = grainOf(a)
	d.Landmarks = landmarksOf(a)
	if d.Grain == [grainPlaces]int8{} {
		d.Family += hashOfSingles(a.Re) + 3*hashOfSingles(a.Im)
	}
	return d
}

const (
	landmarkChannels = 4
	landmarkLength   = 16 // time samples; so many of even a coarse signal do not recur by chance,
	fewestLevels     = 10 // if they have this many different values
)

// landmarksOf takes time to run along the longer axis of a vector or a matrix.
func landmarksOf(a nd.Array) (landmarks [2 * landmarkChannels]uint64) {
	length := slices.Max(a.Shape)
	if len(a.Shape) > 2 || length < 2*landmarkLength {
		return landmarks
	}
	channels := len(a.Re) / length
	stride, channelStride := 1, length
	if a.Shape[len(a.Shape)-1] != length {
		stride, channelStride = channels, 1
	}
	taken := min(channels, landmarkChannels)
	for k := range taken {
		channel := a.Re[(2*k+1)*channels/(2*taken)*channelStride:]
		lowest, highest := channel[0], channel[0]
		trough, peak := 0, 0
		for i := 0; i <= (length-landmarkLength)*stride; i += stride {
			if v := channel[i]; v < lowest {
				lowest, trough = v, i
			} else if v > highest {
				highest, peak = v, i
			}
		}
		landmarks[2*k] = hashOfLandmark(channel[trough:], stride)
		landmarks[2*k+1] = hashOfLandmark(channel[peak:], stride)
	}
	return landmarks
}

// hashOfLandmark hashes the first values at some stride. It gives 0 if they are so plain that they may recur.
func hashOfLandmark(values []float64, stride int) uint64 {
	var run [landmarkLength]float64
	for i := range run {
		run[i] = values[i*stride]
	}
	steps := 0 // that differ from the one before, as those of a ramp do not
	for i := 2; i < len(run); i++ {
		if float32(run[i]-run[i-1]) != float32(run[i-1]-run[i-2]) {
			steps++
		}
	}
	levels := 0
	for i := 0; i < len(run) && levels < fewestLevels; i++ {
		if !slices.Contains(run[:i], run[i]) {
			levels++
		}
	}
	if min(steps, levels) < fewestLevels {
		return 0
	}
	hash, _ := hashOfEvery(run[:], 1)
	return hash
}

// hashOfSingles hashes values in single precision. Of many, it takes a spread, if that shows enough of them.
func hashOfSingles(values []float64) uint64 {
	const spread, fewestChanges = 2048, 64
	hash, changes := hashOfEvery(values, len(values)/spread|1) // an odd step falls in line with few widths
	if changes < fewestChanges && len(values) >= 2*spread {
		hash, _ = hashOfEvery(values, 1)
	}
	return hash
}

// hashOfEvery hashes the values at some step, and counts how often they change.
func hashOfEvery(values []float64, step int) (hash uint64, changes int) {
	const prime = 1099511628211 // of the FNV hash
	var before uint32
	for i := 0; i < len(values); i += step {
		if bits := math.Float32bits(float32(values[i])); bits != before {
			hash = (hash ^ uint64(i)<<32 ^ uint64(bits)) * prime
			hash ^= hash >> 32
			before = bits
			changes++
		}
	}
	return hash, changes
}

// grainOf takes the second difference along the longest axis, and then a difference across each other axis.
// That removes whatever stays the same along one of them, as a radar's clutter or a video's background does.
// It is all 0 for an array that is too small, or mostly flat.
func grainOf(a nd.Array) (grain [grainPlaces]int8) {
	const leastLeft = 1e-5 // of the median bend; an axis that leaves less only repeats its entries
	along := 0
	for axis, size := range a.Shape {
		if size >= a.Shape[along] {
			along = axis
		}
	}
	bends, median := bendsOf(a, along, nil)
	if median == 0 {
		return grain
	}
	var across []int
	for axis := range a.Shape {
		if axis == along {
			continue
		}
		if left, size := bendsOf(a, along, append(across, axis)); size > leastLeft*median {
			bends, median, across = left, size, append(across, axis)
		}
	}
	for k, bend := range bends {
		if level := grainSteps * (math.Log2(math.Abs(bend)/median) + grainOctaves); level > 0 {
			grain[k] = int8(math.Copysign(min(math.Ceil(level), math.MaxInt8), bend))
		}
	}
	return grain
}

// bendsOf returns the bend at each of the grain's places, and their median size, which is 0 if too few have any.
func bendsOf(a nd.Array, along int, across []int) (bends [grainPlaces]float64, median float64) {
	length := a.Shape[along]
	stride, _ := nd.Count(a.Shape[along+1:]...)
	inner := len(a.Re) / length * (length - 2) // the values that have both neighbours
	if inner < grainPlaces {
		return bends, 0
	}
	sizes := make([]float64, 0, grainPlaces)
	for k := range bends {
		// Each place lies in its own share of the values, by the golden ratio, and so in line with no row or column.
		_, within := math.Modf(float64(float64(k) * math.Phi))
		place := min(inner-1, int((float64(k)+within)*float64(inner)/grainPlaces))
		block, rest := place/((length-2)*stride), place%((length-2)*stride)
		bends[k] = bendAt(a, block*length*stride+stride+rest, stride, across)
		if size := math.Abs(bends[k]); size > 0 && !math.IsInf(size, 0) {
			sizes = append(sizes, size)
		}
	}
	if len(sizes) < fewestGrains {
		return bends, 0
	}
	return bends, linalg.Median(sizes)
}

// bendAt returns the second difference at a place, less that half way round each of some other axes.
func bendAt(a nd.Array, i, stride int, across []int) float64 {
	if len(across) == 0 {
		return (a.Re[i-stride] - a.Re[i]) + (a.Re[i+stride] - a.Re[i])
	}
	size := a.Shape[across[0]]
	step, _ := nd.Count(a.Shape[across[0]+1:]...)
	entry := i / step % size
	opposite := i + ((entry+size/2)%size-entry)*step
	return bendAt(a, i, stride, across[1:]) - bendAt(a, opposite, stride, across[1:])
}

// isNear reports whether two digests of one family have the same grain at nearly all the places where it is coarse.
func isNear(a, b *Digest) bool {
	const (
		coarse      = grainSteps * (grainOctaves - 1) // half the median; slight noise swamps what is finer
		tolerance   = grainSteps / 4                  // a factor of 1.2
		mostDiffers = 16                              // one place in so many
	)
	compared, differing := 0, 0
	for k := range a.Grain {
		x, y := int(a.Grain[k]), int(b.Grain[k])
		if max(x, -x, y, -y) < coarse {
			continue
		}
		compared++
		if max(x-y, y-x) > tolerance {
			differing++
		}
		if mostDiffers*differing > grainPlaces { // as most pairs soon show
			return false
		}
	}
	return mostDiffers*differing <= compared
}

// Originals returns, for each digest, the index of the first that equals it,
// and counts those that copy an earlier one. A zero digest equals no other.
func Originals(digests []Digest) (first []int, copies int) {
	seen := map[[16]byte]int{}
	for i, d := range digests {
		if _, ok := seen[d.Exact]; ok && d != (Digest{}) {
			copies++
		} else {
			seen[d.Exact] = i
		}
		first = append(first, seen[d.Exact])
	}
	return first, copies
}
