package sim

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/nd"
)

// The frames of a cube.
const (
	CubeChirps   = 32
	CubeSamples  = 32
	CubeRangeBin = 0.0625 // metres: c / 2B, for a sweep of 2.4 GHz
	chirpPeriod  = 0.0015 // seconds

	// DopplerBin is the speed that one Doppler bin stands for, in metres a second.
	DopplerBin = Wavelength / (2 * CubeChirps * chirpPeriod)
)

// antennas are the places of the receivers: an L whose arms are half a wavelength long.
var antennas = []point{{}, {y: Wavelength / 2}, {z: Wavelength / 2}}

// cubeLayout describes the files of the format DCA1000.
var cubeLayout = fmt.Sprintf("dca1000 channels=%d chirps=%d samples=%d rate=%d",
	len(antennas), CubeChirps, CubeSamples, FrameRate)

// Cube returns what the converters of a radar with three antennas give, as frames x antennas x chirps x samples.
// An echo that travels a path of 2r adds to sample n of a chirp
//
//	ρ exp(2πi (2r / λ + n r / (CubeRangeBin CubeSamples)))
//
// so its phase grows from chirp to chirp as it recedes. The receiver's gain makes up for the range.
func (t Take) Cube() nd.Array {
	shape := []int{t.frames(), len(antennas), CubeChirps, CubeSamples}
	values := make([]complex128, t.frames()*len(antennas)*CubeChirps*CubeSamples)
	for frame := range t.frames() {
		for chirp := range CubeChirps {
			scene := t.reflectors(float64(frame)/FrameRate + float64(chirp)*chirpPeriod)
			for k, antenna := range antennas {
				samples := values[((frame*len(antennas)+k)*CubeChirps+chirp)*CubeSamples:][:CubeSamples]
				for _, s := range scene {
					addEcho(samples, s, antenna)
				}
			}
		}
	}
	a := nd.Complex(values, shape...).WithRoles(nd.Time, nd.Channel, nd.Chirp, nd.Sample)
	addNoise(a, noise, t.noiseSource())
	a.Rate = FrameRate
	return a
}

// addEcho adds to one chirp what an antenna hears from a scatterer. The transmitter is at the origin.
func addEcho(samples []complex128, s scatterer, antenna point) {
	r := (s.at.length() + s.at.plus(antenna.times(-1)).length()) / 2
	if r >= CubeSamples*CubeRangeBin { // a filter stops what is farther
		return
	}
	echo := cmplx.Rect(s.strength, 4*math.Pi*r/Wavelength)
	turn := cmplx.Rect(1, 2*math.Pi*r/CubeRangeBin/CubeSamples)
	for n := range samples {
		samples[n] += echo
		echo *= turn
	}
}

// RangeDoppler returns the magnitudes of the cube's maps, without what stands still,
// as frames x antennas x range x Doppler.
func (t Take) RangeDoppler() (nd.Array, error) {
	maps, err := dsp.RangeDoppler{}.Apply(t.Cube())
	if err != nil {
		return maps, err
	}
	magnitudes := make([]float64, len(maps.Re))
	for i := range magnitudes {
		magnitudes[i] = math.Hypot(maps.Re[i], maps.Im[i])
	}
	return maps.WithValues(magnitudes), nil
}
