// Package sim makes radar returns of hand gestures, for demonstrations and tests.
//
// A hand is a few point scatterers on smooth paths, as in equations 3.10 to 3.14
// of Mason, Mhaskar and Guo (2022). People differ in speed, size, angle and
// habit. Nothing here was measured on a real hand.
package sim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/nd"
)

// The radar.
const (
	Rate       = 1000   // complex samples a second
	Wavelength = 0.0125 // metres, at 24 GHz
	noise      = 0.25   // its standard deviation in I and in Q

	nearestWall = 2 // metres
)

// A Study says who is recorded, and how often.
type Study struct {
	People  int // named A, B, C and so on, up to 26
	Repeats int // of each gesture by each person
	Seed    uint64
	// Full gives Dop-NET's size in place of People and Repeats: 2,433
	// spectrograms of 800 x 43..540 by six people, 222 of them copies.
	Full bool
}

// Dop-NET's size.
const (
	fullSamples, fullPeople, fullCopies = 2433, 6, 222
	fullShortest, fullLongest           = 43, 540
)

// A Take is one performance of a gesture. Its signal is computed on demand.
type Take struct {
	Gesture, Person string
	Number          int // among that person's takes of that gesture, from 1

	stft            dsp.STFT
	path            gesture
	usual, style    style // the person's, and this time's
	full            bool
	length          int     // in time samples
	start, duration float64 // in seconds
	standOff        float64 // in metres; see Capture
	bearing         float64 // in radians; only a radar with several antennas sees it
	seed            uint64
}

// A style is how someone performs.
type style struct{ speed, size, angle, distance, habit float64 }

// vary draws a style about s. People differ with spread 1, and one person's takes with less.
func (s style) vary(rng *rand.Rand, spread float64) style {
	either := func(width float64) float64 { return spread * width * (2*rng.Float64() - 1) }
	return style{
		speed:    s.speed * math.Exp(either(0.4)),
		size:     s.size * math.Exp(either(0.3)),
		angle:    s.angle + either(0.6),
		distance: s.distance * math.Exp(either(0.25)),
		habit:    max(0, min(1, s.habit+either(0.5))),
	}
}

// Check reports a number of people or repeats that is out of range.
func (s Study) Check() error {
	if !s.Full && (s.People < 1 || s.People > 26 || s.Repeats < 1 || s.Repeats > 10000) {
		return fmt.Errorf("people must be from 1 to 26 and repeats from 1 to 10000, not %d and %d", s.People, s.Repeats)
	}
	return nil
}

// Takes plans the study, by person and then by gesture.
func (s Study) Takes() ([]Take, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	stft, total := dsp.STFT{Window: 64, Hop: 16, Size: 128}, s.People*len(gestures)*s.Repeats
	if s.Full {
		stft, total, s.People = dsp.STFT{Window: 100, Hop: 5, Size: 800}, fullSamples, fullPeople
	}
	var takes []Take
	groups := s.People * len(gestures)
	for p := range s.People {
		rng := rand.New(rand.NewPCG(s.Seed, uint64(p)))
		person := style{speed: 1, size: 1, distance: 0.35, habit: 0.5}.vary(rng, 1)
		for g, path := range gestures {
			group, own := p*len(gestures)+g, person.vary(rng, 0.5)
			for n := range (group+1)*total/groups - group*total/groups {
				t := Take{
					Gesture: path.name, Person: string(rune('A' + p)),
					stft: stft, path: path, usual: own, full: s.Full, seed: rng.Uint64(),
					standOff: standOff(p), bearing: bearing(p),
				}.again()
				if copies := (group+1)*fullCopies/groups - group*fullCopies/groups; s.Full && n%2 == 1 && n/2 < copies {
					t = takes[len(takes)-1]
				}
				t.Number = n + 1
				takes = append(takes, t)
			}
		}
	}
	return takes, nil
}

// again returns another performance of the same gesture by the same person.
func (t Take) again() Take {
	rng := rand.New(rand.NewPCG(t.seed, 1))
	t.style, t.seed = t.usual.vary(rng, 0.35), rng.Uint64()
	t.duration, t.start = t.path.seconds/t.style.speed, 0.05+0.15*rng.Float64()
	t.length = int(Rate * (t.start + t.duration + 0.05 + 0.15*rng.Float64()))
	if t.full {
		t.length = max(t.stft.Window+t.stft.Hop*(fullShortest-1), min(t.length, t.stft.Window+t.stft.Hop*(fullLongest-1)))
	}
	return t
}

// Signal returns the slow-time I/Q signal (equation 3.11):
//
//	s(t) = Σ_k ρ_k exp(−4πi r_k(t) / λ) / r_k(t)² + clutter + noise
func (t Take) Signal() nd.Array { return t.signal(func(int) float64 { return 1 }) }

func (t Take) signal(gain func(i int) float64) nd.Array {
	s := nd.Array{Shape: []int{t.length}, Re: make([]float64, t.length), Im: make([]float64, t.length), Rate: Rate}
	rng := t.echoes(func(i int, strength, r float64) {
		echo := echoFrom(gain(i)*strength, r)
		s.Re[i], s.Im[i] = s.Re[i]+real(echo), s.Im[i]+imag(echo)
	})
	addNoise(s, noise, rng)
	return s
}

func echoFrom(strength, r float64) complex128 {
	return cmplx.Rect(strength/(r*r), -4*math.Pi*r/Wavelength)
}

// echoes reports each scatterer's strength and range at each time sample, and returns the source of the take's noise.
func (t Take) echoes(echo func(i int, strength, r float64)) *rand.Rand {
	rng := t.noiseSource()
	body, wall, breath := 0.8+0.2*rng.Float64(), nearestWall+rng.Float64(), 2*math.Pi*rng.Float64()
	for i := range t.length {
		now := float64(i) / Rate
		for _, s := range t.hand(now) {
			echo(i, s.strength, s.at.length())
		}
		echo(i, 2, body+0.004*math.Sin(breath+1.6*now))
		echo(i, 10, wall)
	}
	return rng
}

// Spectrogram returns the magnitude of the signal's short-time Fourier transform (equation 3.13).
func (t Take) Spectrogram() (nd.Array, error) { return t.stft.Magnitude(t.Signal()) }

// Set returns the study's spectrograms, each computed when it is loaded.
func (s Study) Set() (*data.Set, error) { return s.SetOf(Spectrograms) }

// SetOf returns the study's samples as a format has them, each computed when it is loaded.
func (s Study) SetOf(format Format) (*data.Set, error) {
	takes, err := s.Takes()
	set := &data.Set{Form: "simulated"}
	for _, t := range takes {
		set.Samples = append(set.Samples, data.Sample{
			Name: t.name(), Label: t.Gesture, Columns: map[string]string{data.Subject: t.Person},
			Load: func(context.Context) (nd.Array, error) { return t.sample(format) },
		})
	}
	return set, cmp.Or(err, format.Check())
}

func (t Take) sample(format Format) (nd.Array, error) {
	switch format {
	case Signals:
		return t.Signal(), nil
	case DopNet:
		return t.stft.Complex(t.Signal())
	case FMCW:
		return t.Capture(), nil
	case Points:
		return t.Points(), nil
	case RangeDoppler:
		return t.RangeDoppler()
	case Cubes, DCA1000:
		return t.Cube(), nil
	}
	return t.Spectrogram()
}

func (t Take) name() string { return fmt.Sprintf("%s/%s_%03d", t.Gesture, t.Person, t.Number) }
