package sim

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/subtend/subtend/nd"
)

// The chirps of a capture, which come Rate times a second.
const (
	ChirpSamples = 64
	RangeBin     = 0.0375 // metres: c / 2B, for a sweep of 4 GHz
)

// captureLayout describes the files of the format FMCW.
var captureLayout = fmt.Sprintf("dca1000 samples=%d rate=%d", ChirpSamples, Rate)

// Capture returns what the radar's converter gives, as chirps x 1 x ChirpSamples. Mixed
// with the chirp that was sent (equation 3.12), an echo from r is a tone of r / RangeBin cycles a chirp.
//
// Each person stands at a range of their own. The receiver's gain makes up for it.
func (t Take) Capture() nd.Array {
	return capture(t.length, func(echo func(i int, strength, r float64)) *rand.Rand {
		return t.echoes(func(i int, strength, r float64) {
			if r >= nearestWall {
				echo(i, strength, r)
				return
			}
			farther := r + t.standOff
			echo(i, strength*(farther/r)*(farther/r), farther)
		})
	})
}

// standOff returns how much farther than at arm's length a person stands, in metres.
// Steps of the golden ratio spread any number of people evenly.
func standOff(person int) float64 {
	const nearest, farthest = 0.2, 1.2
	_, share := math.Modf(float64(person) * math.Phi)
	return nearest + share*(farthest-nearest)
}

func capture(chirps int, echoes func(func(i int, strength, r float64)) *rand.Rand) nd.Array {
	values := make([]complex128, chirps*ChirpSamples)
	rng := echoes(func(i int, strength, r float64) {
		echo, turn := echoFrom(strength, r), cmplx.Rect(1, 2*math.Pi*r/RangeBin/ChirpSamples)
		for n := 0; n < ChirpSamples && r < ChirpSamples*RangeBin; n++ { // a filter stops what is farther
			values[i*ChirpSamples+n] += echo
			echo *= turn
		}
	})
	a := nd.Complex(values, chirps, 1, ChirpSamples)
	addNoise(a, 4*noise, rng)
	a.Rate = Rate
	return a
}

func addNoise(a nd.Array, deviation float64, rng *rand.Rand) {
	for i := range a.Re {
		a.Re[i] += deviation * rng.NormFloat64()
		a.Im[i] += deviation * rng.NormFloat64()
	}
}

// dca1000 lays a capture out as TI's board does: 16-bit I, I, Q, Q.
func dca1000(a nd.Array) (out []byte) {
	for i := 0; i < len(a.Re); i += 2 {
		for _, v := range []float64{a.Re[i], a.Re[i+1], a.Im[i], a.Im[i+1]} {
			out = binary.LittleEndian.AppendUint16(out, uint16(int16(max(math.MinInt16, min(math.Round(100*v), math.MaxInt16)))))
		}
	}
	return out
}
