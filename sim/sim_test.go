package sim

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/subtend/subtend/data"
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
	for _, format := range Formats {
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

func ExampleStudy_Takes() {
	takes, _ := Study{People: 2, Repeats: 1}.Takes()
	for _, take := range takes[3:5] {
		fmt.Println(take.Gesture, "by", take.Person, "at", take.Signal().Rate, "Hz")
	}
	// Output:
	// Click by A at 1000 Hz
	// Wave by B at 1000 Hz
}
