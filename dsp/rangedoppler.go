package dsp

import (
	"fmt"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/nd"
)

// RangeDoppler turns each frame of an FMCW radar's chirps into a complex map of range against Doppler:
//
//	X[r][d] = Σ_c Σ_n w[c] w[n] (x[c][n] − mean_c x[c][n]) exp(−2πi (r n / samples + (d − chirps/2) c / chirps))
//
// w is the periodic Hann window. With a sweep of bandwidth B and chirps T apart, row r lies at the
// range r c / 2B, and column d at the speed (d − chirps/2) λ / (2 chirps T).
type RangeDoppler struct {
	// Chirps cuts each frame, or a capture that has no frames, into frames of so many. 0 leaves them whole.
	Chirps      int
	Rectangular bool // use no windows
	KeepClutter bool // do not subtract each frame's mean chirp
}

// Apply takes an array with axes of chirps and of samples, and perhaps of time and of channels. It returns
// time x channel x range x doppler. Real samples give the samples/2 + 1 ranges from 0 upwards.
func (o RangeDoppler) Apply(a nd.Array) (nd.Array, error) {
	cube, err := o.frames(a)
	if err != nil {
		return a, err
	}
	maps, chirps, samples := cube.Dims()
	if chirps < 2 || samples < 2 || max(chirps, samples) > longestChirp {
		const format = "its frames have %d chirps of %d samples, and a map needs from 2 to %d of each"
		return a, fmt.Errorf(format, chirps, samples, longestChirp)
	}
	fast, err := newSpectrum(samples, o.Rectangular)
	if err != nil {
		return a, err
	}
	slow, err := newSpectrum(chirps, o.Rectangular)
	if err != nil {
		return a, err
	}
	ranges := rangeBins(cube)
	out := nd.Array{Shape: []int{cube.Shape[0], cube.Shape[1], ranges, chirps}, Rate: cube.Rate}
	out.Re, out.Im = make([]float64, maps*ranges*chirps), make([]float64, maps*ranges*chirps)
	for k := range maps {
		re, im := out.Re[k*ranges*chirps:], out.Im[k*ranges*chirps:]
		for c := range chirps {
			fast.load(cube, (k*chirps+c)*samples)
			fast.transform()
			for r := range ranges {
				re[r*chirps+c], im[r*chirps+c] = fast.re[r], fast.im[r]
			}
		}
		for r := range ranges {
			slow.load(out, (k*ranges+r)*chirps)
			if !o.KeepClutter {
				RemoveMean(slow.re)
				RemoveMean(slow.im)
			}
			slow.transform()
			centreZero(re[r*chirps:], slow.re)
			centreZero(im[r*chirps:], slow.im)
		}
	}
	return out.WithRoles(mapRoles...), nil
}

// frames returns time x channel x chirp x sample.
func (o RangeDoppler) frames(a nd.Array) (nd.Array, error) {
	cube, err := asCube(a)
	if err != nil || o.Chirps <= 0 {
		return cube, err
	}
	frames, channels, chirps, samples := cube.Shape[0], cube.Shape[1], cube.Shape[2], cube.Shape[3]
	parts := chirps / o.Chirps
	if parts == 0 {
		return a, fmt.Errorf("it has %d chirps in a frame, fewer than the %d asked for", chirps, o.Chirps)
	}
	cut := cube.Map([]int{frames * parts, channels, o.Chirps, samples}, func(x []float64) []float64 {
		out := make([]float64, 0, frames*parts*channels*o.Chirps*samples)
		for frame := range slices.Chunk(x, channels*chirps*samples) {
			for part := range parts {
				for channel := range channels {
					out = append(out, frame[(channel*chirps+part*o.Chirps)*samples:][:o.Chirps*samples]...)
				}
			}
		}
		return out
	})
	cut.Rate = cube.Rate * float64(parts)
	if !slices.Contains(a.Roles(), nd.Time) { // its rate is that of the chirps
		cut.Rate = a.Rate / float64(o.Chirps)
	}
	return cut, nil
}

// asCube returns time x channel x chirp x sample. A capture with no frames becomes one frame.
func asCube(a nd.Array) (nd.Array, error) {
	cubeRoles := []nd.Role{nd.Time, nd.Channel, nd.Chirp, nd.Sample}
	if err := a.CheckShape(); err != nil {
		return a, err
	}
	if a.Axes == nil && len(a.Shape) == len(cubeRoles) {
		a = a.WithRoles(cubeRoles...)
	}
	cube, ok := withAxes(a, cubeRoles)
	if !ok {
		const format = "it is %s, whose axes are %s, and chirp and sample are needed among them; name them with --axes"
		return a, fmt.Errorf(format, a, nd.RolesText(a.Roles(), ", "))
	}
	if !slices.Contains(a.Roles(), nd.Time) {
		cube.Rate = 0
	}
	return cube, nil
}

// withAxes arranges a well-shaped array by four roles. Time and channel come first. They may be absent,
// and all the axes that the roles leave out count as channels. The array must have each of the last two once.
func withAxes(a nd.Array, roles []nd.Role) (arranged nd.Array, ok bool) {
	const channel = 1
	axes, shape := make([][]int, len(roles)), slices.Repeat([]int{1}, len(roles))
	for axis, role := range a.Roles() {
		place := slices.Index(roles, role)
		if place < 0 {
			place = channel
		}
		axes[place] = append(axes[place], axis)
		shape[place] *= a.Shape[axis]
	}
	if len(axes[2]) != 1 || len(axes[3]) != 1 {
		return a, false
	}
	arranged = a.Permute(slices.Concat(axes...))
	arranged.Shape, arranged.Axes = shape, nd.AxesOf(roles...)
	return arranged, true
}

// centreZero copies a spectrum so that it ascends from the most negative frequency.
func centreZero(dst, spectrum []float64) {
	negative := len(spectrum) / 2
	copy(dst, spectrum[len(spectrum)-negative:])
	copy(dst[negative:], spectrum[:len(spectrum)-negative])
}

// A spectrum is the room for one windowed Fourier transform after another.
type spectrum struct {
	plan   *f64.DFTPlan
	window []float64 // nil for none
	re, im []float64
}

func newSpectrum(n int, rectangular bool) (spectrum, error) {
	plan, err := f64.NewDFTPlan(n)
	s := spectrum{plan: plan, re: make([]float64, n), im: make([]float64, n)}
	if !rectangular {
		s.window = hann(n)
	}
	return s, err
}

// load copies the values of a from a place on.
func (s spectrum) load(a nd.Array, from int) {
	copy(s.re, a.Re[from:])
	if a.IsComplex() {
		copy(s.im, a.Im[from:])
	} else {
		clear(s.im)
	}
}

func (s spectrum) transform() {
	if s.window != nil {
		f64.Mul(s.re, s.re, s.window)
		f64.Mul(s.im, s.im, s.window)
	}
	s.plan.Forward(s.re, s.im)
}
