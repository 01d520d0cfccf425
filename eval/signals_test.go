package eval

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// epochs returns n signals of two classes, which draw makes, at a rate that may be 0.
func epochs(n int, rate float64, draw func(rng *rand.Rand, class int) *nd.Matrix) *data.Set {
	rng := Rand(n)
	var recordings []nd.Array
	var labels []string
	for i := range n {
		a := draw(rng, i%2).Array().WithRoles(nd.Channel, nd.Time)
		a.Rate = rate
		recordings = append(recordings, a)
		labels = append(labels, strconv.Itoa(i%2))
	}
	return Must(data.FromArrays(recordings, labels))
}

func addTo(channel []float64, f func(t float64) float64) {
	for t := range channel {
		channel[t] += f(float64(t))
	}
}

// addTone adds a sine of random phase. Its pitch is in cycles a time sample.
func addTone(rng *rand.Rand, channel []float64, pitch, size float64) {
	phase := rng.Float64()
	addTo(channel, func(t float64) float64 { return size * math.Sin(2*math.Pi*(pitch*t+phase)) })
}

// heldOutAccuracy trains on the first half of a set, and returns the model's pipeline and its accuracy on the rest.
func heldOutAccuracy(t *testing.T, set *data.Set, pipeline string) (spec string, accuracy float64) {
	train, test := set.Samples[:len(set.Samples)/2], set.Samples[len(set.Samples)/2:]
	model := Must(Train(t.Context(), set.Subset(train), pipeline, Options{})).Model
	return model.Spec().Short(), 1 - errorsOn(t, model, test)/float64(len(test))
}

func TestAutoFindsWhatEachFieldLooksFor(t *testing.T) {
	for name, c := range map[string]struct {
		set          *data.Set
		keeps, drops string
	}{
		"loudness, on any offset": {keeps: "envelope(steps=4)", drops: "resize(cols=128) | flat", set: epochs(80, 0,
			func(rng *rand.Rand, class int) *nd.Matrix {
				m, offset := Noise(rng, 1, 320), 500+100*rng.NormFloat64()
				simd.Scale(1+0.5*float64(class), m.Data)
				addTo(m.Data, func(float64) float64 { return offset })
				return m
			})},
		"an evoked response, under offsets and blinks": {keeps: "clip", drops: "hi=4,", set: epochs(160, 160,
			func(rng *rand.Rand, class int) *nd.Matrix {
				m, offset, blink := Noise(rng, 3, 128), 50*rng.NormFloat64(), rng.IntN(128)
				size := 1.5 * float64(class)
				addTo(m.Row(1), func(t float64) float64 { return offset + size*math.Exp(-(t-50)*(t-50)/200) })
				m.Row(1)[blink] += 300 * rng.NormFloat64()
				return m
			})},
		"an evoked response, under shared noise": {keeps: "xdawn", drops: "rocket", set: epochs(160, 80,
			func(rng *rand.Rand, class int) *nd.Matrix {
				m, shared := Noise(rng, 12, 64), Noise(rng, 2, 64)
				for channel := range m.Rows {
					simd.Axpy(30, shared.Row(0), m.Row(channel))
					simd.Axpy(3*float64(channel), shared.Row(1), m.Row(channel))
				}
				size := 1.8 * float64(class)
				addTo(m.Row(5), func(t float64) float64 { return size * math.Exp(-(t-30)*(t-30)/80) })
				return m
			})},
		"an alpha rhythm, under drift and hum": {keeps: "bandpass(lo=8, hi=13", drops: "clip", set: epochs(80, 128,
			func(rng *rand.Rand, class int) *nd.Matrix {
				m := Noise(rng, 3, 256)
				addTone(rng, m.Row(class), (9+2*rng.Float64())/128, 1)
				for channel := range m.Rows {
					addTone(rng, m.Row(channel), 1.0/128, 10*rng.Float64())
					addTone(rng, m.Row(channel), 50.0/128, 10*rng.Float64())
				}
				return m
			})},
		"a flicker of unknown pitch": {keeps: "peaks", drops: "clip", set: epochs(80, 128,
			func(rng *rand.Rand, class int) *nd.Matrix {
				m := Noise(rng, 1, 384)
				addTone(rng, m.Data, float64(37+2*class)/128, 0.7)
				simd.Scale(math.Exp(rng.NormFloat64()), m.Data)
				return m
			})},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spec, accuracy := heldOutAccuracy(t, c.set, "auto")
			if accuracy < 0.95 || !strings.Contains(spec, c.keeps) || strings.Contains(spec, c.drops) {
				t.Errorf("%.2f right with %s", accuracy, spec)
			}
		})
	}
}

// The odd ones come last, so that nothing in training foretells them.
func TestAutoTakesSeriesThatAreShortLongOrFlat(t *testing.T) {
	for _, rate := range []float64{0, 100} {
		drawn := 0
		set := epochs(60, rate, func(rng *rand.Rand, class int) *nd.Matrix {
			drawn++
			m := Noise(rng, 1, 260+rng.IntN(40))
			if length, isOdd := map[int]int{56: 1, 57: 2, 58: 8, 59: 1500}[drawn]; isOdd {
				m = Noise(rng, 1, length)
			}
			addTone(rng, m.Data, 0.1*float64(1+class), 3)
			if drawn == 60 {
				clear(m.Data)
			}
			return m
		})
		train, test := set.Subset(set.Samples[:30]), set.Subset(set.Samples[30:])
		report := Must(Run(t.Context(), train, []string{"auto"}, Options{Test: test}))
		if got := report.Results[0].Accuracy; got < 25.0/30 {
			t.Errorf("at the rate %g, %.2f are right", rate, got)
		}
	}
}

func TestAutoTakesASampleWhoseChannelsAreAllFlat(t *testing.T) {
	drawn := 0
	set := epochs(40, 128, func(rng *rand.Rand, class int) *nd.Matrix {
		m := Noise(rng, 3, 256)
		addTone(rng, m.Row(class), 0.1, 3)
		if drawn++; drawn%20 == 0 {
			clear(m.Data)
		}
		return m
	})
	if spec, accuracy := heldOutAccuracy(t, set, "auto"); accuracy < 0.9 {
		t.Errorf("%.2f right with %s", accuracy, spec)
	}
}

func TestAutoFollowsClipAndGivesTheCureAfterXdawn(t *testing.T) {
	set := epochs(40, 0, func(rng *rand.Rand, class int) *nd.Matrix {
		m := Noise(rng, 3, 48)
		addTone(rng, m.Row(class), 0.1, 3)
		return m
	})
	if spec, accuracy := heldOutAccuracy(t, set, "clip | auto"); accuracy < 0.95 || !strings.HasPrefix(spec, "clip") {
		t.Errorf("%.2f right with %s", accuracy, spec)
	}
	for pipeline, cure := range map[string]string{
		"xdawn | auto":                  "'xdawn | flat | lda'",
		"clip | resize(cols=16) | auto": "put clip last",
		"bank(rate=100) | cov | auto":   "it needs frequencies",
	} {
		_, err := Train(t.Context(), set, pipeline, Options{})
		Refuses(t, err, cure)
	}
}

func TestABankHasOnlyTheBandsThatAreNamed(t *testing.T) {
	set := epochs(4, 100, func(rng *rand.Rand, _ int) *nd.Matrix { return Noise(rng, 1, 100) })
	model := Must(Train(t.Context(), set, "bank(f2=20, f3=30)", Options{})).Model
	if got := Must(model.Transform(t.Context(), set.Samples[:1])).Entry(0).Shape; got[0] != 2 {
		t.Errorf("its shape is %v", got)
	}
}

// With so many channels, a stage that saw a held-out label would be far above chance.
func TestNoiseStaysAtChanceUnderTheSignalStages(t *testing.T) {
	set := epochs(120, 100, func(rng *rand.Rand, _ int) *nd.Matrix { return Noise(rng, 12, 104) })
	report := Must(Run(t.Context(), set, []string{
		"notch(freq=30) | reference | bandpass | cov | csp(dim=8) | lda",
		"baseline | clip | xdawn | erpcov(dim=2) | tangent | lda",
		"bank(f1=10, f2=20) | envelope | flat | lda",
		"peaks | flat | lda",
		"resize(cols=16) | whiten | xdawn | flat | lda",
		"rocket(features=168) | lda",
		"auto",
	}, Options{Split: Must(ParseSplit("kfold:2"))}))
	for _, result := range report.Results {
		Within(t, result.Label, result.Accuracy, 0.5, 0.12)
	}
}

func TestClipLimitsArtefactsByWhatIsUsual(t *testing.T) {
	set := epochs(20, 0, func(rng *rand.Rand, _ int) *nd.Matrix {
		m := Noise(rng, 2, 200)
		simd.Scale(1000, m.Row(1))
		addTo(m.Row(0), func(float64) float64 { return 70 })
		m.Row(0)[0], m.Row(1)[0] = 1e9, -1e9
		return m
	})
	for pipeline, want := range map[string][2]float64{"clip": {3, -3000}, "clip(level=2)": {2, -2}} {
		model := Must(Train(t.Context(), set, pipeline, Options{})).Model
		got := Must(model.Transform(t.Context(), set.Samples[:1])).Entry(0).Re
		Close(t, pipeline, []float64{got[0] / want[0], got[200] / want[1]}, []float64{1, 1}, 0.06)
	}
}

// EEG and EMG count by balanced accuracy. A floor on a written pipeline is near what pyRiemann gives for it.
func TestSignalsOnPublicData(t *testing.T) {
	const sessions = "subject{subject}/session{session}/*.csv"
	for _, c := range []struct {
		path, split, within string
		opts                data.Options
		floors              map[string]float64
	}{
		{
			path: "muse/P300", split: "by:session",
			opts: data.Options{
				Paths: sessions, Epoch: [2]float64{0, 0.8}, Events: map[string]string{"1": "other", "2": "target"},
				Channels: []string{"TP9", "AF7", "AF8", "TP10"},
			},
			floors: map[string]float64{"auto": 70, "bandpass(lo=1, hi=30) | xdawn | erpcov | airm | mdm": 67},
		},
		{
			path: "muse/SSVEP",
			opts: data.Options{
				Paths: sessions, Epoch: [2]float64{1, 3}, Events: map[string]string{"1": "30Hz", "2": "20Hz"},
			},
			floors: map[string]float64{"auto": 68, "bank(f1=20, f2=30) | cov | tangent | lda": 75},
		},
		{
			path: "imagery", opts: data.Options{Var: "data", LabelsVar: "label", Rate: 250},
			floors: map[string]float64{"auto": 73.5, "bandpass(lo=8, hi=30) | cov | csp(dim=3) | lda": 72},
		},
		{
			path: "physionet", split: "by:recording",
			opts:   data.Options{Epoch: [2]float64{0.5, 3.5}, Events: map[string]string{"T1": "fists", "T2": "feet"}},
			floors: map[string]float64{"auto": 93},
		},
		{
			path: "myo", split: "by:session", within: "subject",
			opts: data.Options{
				Paths: "{subject}-{session}/*.txt", LabelColumn: "9",
				Window: data.Span{Length: 50}, Hop: data.Span{Length: 200},
			},
			floors: map[string]float64{"auto": 77},
		},
	} {
		t.Run(c.path, func(t *testing.T) {
			set := Must(data.Open(t.Context(), PublicData(t, c.path), c.opts))
			defer set.Close()
			opts := Options{Split: Must(ParseSplit(c.split)), Within: c.within, Seed: 1}
			for pipeline, floor := range c.floors {
				got := 100 * Must(Run(t.Context(), set, []string{pipeline}, opts)).Results[0].BalancedAccuracy
				if got < floor {
					t.Errorf("%s scores %.1f, under %g", pipeline, got, floor)
				}
			}
		})
	}
}

func TestAutoOnTheArchives(t *testing.T) {
	const floor = 90.3
	names := strings.Fields("AllGestureWiimoteX CricketX GesturePebbleZ1 PickupGestureWiimoteZ " +
		"SonyAIBORobotSurface1 ERing Libras NATOPS JapaneseVowels")
	mean := 0.0
	for _, name := range names {
		side := func(side string) *data.Set { return openPublic(t, "uea/"+name+"/"+name+"_"+side+".ts") }
		report := Must(Run(t.Context(), side("TRAIN"), []string{"auto"}, Options{Test: side("TEST"), Seed: 1}))
		mean += 100 * report.Results[0].Accuracy / float64(len(names))
	}
	if mean < floor {
		t.Errorf("the mean is %.2f, under %g", mean, floor)
	}
}
