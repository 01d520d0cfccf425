package sim

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/dsp"
	. "github.com/subtend/subtend/internal/testkit"
)

func TestAnApproachingHandHasItsDopplerShift(t *testing.T) {
	const speed = 1.25 // metres a second, so 2 v / λ = 200 Hz
	take := Must(Study{People: 1, Repeats: 1}.Takes())[0]
	take.style, take.start, take.duration, take.length = style{size: 1, distance: 0.8}, 0, 1, 200
	take.path.pose = func(u, _ float64) pose { return pose{shift: point{x: -speed * u}} }
	s := Must(take.Spectrogram())
	var energy []float64
	for f := 70; f < 128; f++ { // above the clutter
		energy = append(energy, slices.Max(s.Slice(f).Re))
	}
	Within(t, "hertz", float64(70+slices.Index(energy, slices.Max(energy))-64)*Rate/128, 2*speed/Wavelength, 8)
}

func TestFullStudyHasDopNetsSize(t *testing.T) {
	takes, distinct := Must(Study{Full: true}.Takes()), map[uint64]bool{}
	for _, take := range takes {
		distinct[take.seed] = true
		Within(t, "columns", float64(1+(take.length-take.stft.Window)/take.stft.Hop), (43+540)/2.0, (540-43)/2.0)
	}
	if len(takes) != 2433 || len(distinct) != 2433-222 || Must(takes[0].Spectrogram()).Shape[0] != 800 {
		t.Errorf("%d takes, %d distinct", len(takes), len(distinct))
	}
}

func TestEveryFormatReadsBack(t *testing.T) {
	study := Study{People: 2, Repeats: 2, Seed: 3}
	takes := Must(study.Takes())
	for _, format := range []Format{Spectrograms, Signals, DopNet} {
		dir := t.TempDir()
		Must(study.Write(t.Context(), filepath.Join(dir, "Data"), format))
		if format != DopNet { // which is found inside the download's own folders
			dir = filepath.Join(dir, "Data")
		}
		set := Must(data.Open(t.Context(), dir, data.Options{}))
		defer set.Close()
		Within(t, "samples", float64(len(set.Samples)), 16, 0)
		for i, s := range set.Samples {
			got, want := Must(s.Read(t.Context())), Must(takes[i].Spectrogram())
			if format == Signals {
				got, want = Must(takes[i].stft.Magnitude(got)), Must(takes[i].stft.Magnitude(takes[i].Signal()))
			}
			for k, im := range got.Im {
				got.Re[k] = math.Hypot(got.Re[k], im)
			}
			Close(t, s.Name, got.Re, want.Re, 1e-6)
			if s.Label != takes[i].Gesture || s.Columns[data.Subject] != takes[i].Person {
				t.Errorf("%s is %s by %v", s.Name, s.Label, s.Columns)
			}
		}
	}
}

func TestACaptureGivesBackRangeAndSpeed(t *testing.T) {
	const start, speed = 12 * RangeBin, -0.5 // metres, and metres a second
	a := capture(64, func(echo func(i int, strength, r float64)) *rand.Rand {
		for i := range 64 {
			echo(i, 5, start+speed*float64(i-32)/Rate)
			echo(i, 50, 30*RangeBin) // a wall
		}
		return rand.New(rand.NewPCG(1, 1))
	})
	path := filepath.Join(t.TempDir(), "adc.bin")
	Must(0, os.WriteFile(path, dca1000(a), 0o666))
	bins := Must(dsp.FMCW{Bins: ChirpSamples}.Apply(Must(data.ReadArray(t.Context(), path, data.Options{Layout: captureLayout}))))
	power, turn := make([]float64, ChirpSamples), make([]complex128, ChirpSamples)
	for i := range bins.Re {
		if power[i/64] += bins.Re[i]*bins.Re[i] + bins.Im[i]*bins.Im[i]; i%64 > 0 {
			turn[i/64] += complex(bins.Re[i], bins.Im[i]) * complex(bins.Re[i-1], -bins.Im[i-1])
		}
	}
	peak := slices.Index(power, slices.Max(power))
	Within(t, "range", float64(peak)*RangeBin, start, RangeBin/2)
	// The phase of a bin turns by −4πv/λ a second, and by πv/RangeBin as the target crosses it.
	Within(t, "speed", cmplx.Phase(turn[peak])*Rate/(-4*math.Pi/Wavelength+math.Pi/RangeBin), speed, 0.02)
}

func ExampleStudy_Takes() {
	takes, _ := Study{People: 2, Repeats: 1}.Takes()
	for _, take := range takes[3:5] {
		fmt.Println(take.Gesture, "by", take.Person, "at", take.Signal().Rate, "Hz")
	}
	// Output:
	// Click by A at 1000 Hz
	// Wave by B at 1000 Hz
}

func TestPeopleStandAtDifferentRanges(t *testing.T) {
	var nearest []int
	for _, take := range Must(Study{People: 3, Repeats: 1}.Takes()) {
		if take.Gesture != "Wave" {
			continue
		}
		bins := Must(dsp.FMCW{Bins: ChirpSamples}.Apply(take.Capture()))
		power := make([]float64, ChirpSamples)
		for i, re := range bins.Re {
			power[i/take.length] += re*re + bins.Im[i]*bins.Im[i]
		}
		nearest = append(nearest, slices.Index(power, slices.Max(power)))
	}
	if slices.Min(nearest) < 12 || slices.Max(nearest)-slices.Min(nearest) < 8 {
		t.Errorf("the hands are at the range bins %v", nearest)
	}
}
