package subtend_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
)

// loudOn returns noise of channels x time, in which one channel is three times as loud.
func loudOn(rng *rand.Rand, channel, channels, length int) subtend.Array {
	m := Noise(rng, channels, length)
	simd.Scale(3, m.Row(channel))
	return m.Array()
}

// signals returns recordings of 4 channels. Class a is loud on the first, and b on the third.
func signals(seed, length int, change func(subtend.Array) subtend.Array) ([]subtend.Array, []string) {
	rng := Rand(seed)
	var recordings []subtend.Array
	for i := range 20 {
		recordings = append(recordings, change(loudOn(rng, 2*(i%2), 4, length)))
	}
	return recordings, slices.Repeat([]string{"a", "b"}, 10)
}

func unchanged(a subtend.Array) subtend.Array  { return a }
func transposed(a subtend.Array) subtend.Array { return a.MoveAxis(1, 0) }

func train(t *testing.T, recordings []subtend.Array, labels []string, opts subtend.Options) *subtend.Model {
	model := Must(subtend.Train(t.Context(), subtend.Arrays(recordings, labels, nil), opts))
	path := filepath.Join(t.TempDir(), "m.model")
	Must(0, model.Save(t.Context(), path))
	return Must(subtend.Load(t.Context(), path))
}

func labelsOf(t *testing.T, model *subtend.Model, recordings []subtend.Array, read subtend.ReadOptions) (all []string) {
	samples := subtend.Arrays(recordings, nil, nil)
	for _, answer := range Must(subtend.Predict(t.Context(), model, samples, subtend.Options{Read: read})) {
		all = append(all, answer.Label)
	}
	return all
}

const covariances = "cov | logeuclid | mdm"

var thirdAndFirst = []string{"3", "1"}

func TestAModelReadsNewDataAsItReadItsOwn(t *testing.T) {
	for name, c := range map[string]struct {
		change func(subtend.Array) subtend.Array
		length int
		read   subtend.ReadOptions
	}{
		"channels in another order": {unchanged, 60, subtend.ReadOptions{Channels: []string{"3", "2", "1", "4"}}},
		"some channels":             {unchanged, 60, subtend.ReadOptions{Channels: thirdAndFirst}},
		"transposed":                {transposed, 12, subtend.ReadOptions{Transpose: true}},
		"transposed and picked":     {transposed, 12, subtend.ReadOptions{Transpose: true, Channels: thirdAndFirst}},
		"axes":                      {transposed, 12, subtend.ReadOptions{Axes: []subtend.Role{"time", "channel"}}},
		"time plainly in the rows":  {transposed, 60, subtend.ReadOptions{Channels: thirdAndFirst}},
	} {
		t.Run(name, func(t *testing.T) {
			recordings, labels := signals(1, c.length, c.change)
			model := train(t, recordings, labels, subtend.Options{Pipeline: covariances, Read: c.read})
			fresh, _ := signals(2, c.length, c.change)
			for _, read := range []subtend.ReadOptions{{}, c.read} {
				if got := labelsOf(t, model, fresh, read); !slices.Equal(got, labels) {
					t.Errorf("with %+v, got %v", read, got)
				}
			}
			if got := Must(model.Predict(t.Context(), fresh[1])); got.Label != "b" {
				t.Errorf("a bare recording is %+v", got)
			}
		})
	}
}

func TestRepeatingOnlyTheAxesKeepsTheTranspose(t *testing.T) {
	axes := []subtend.Role{"channel", "time"}
	recordings, labels := signals(1, 12, transposed)
	read := subtend.ReadOptions{Transpose: true, Axes: axes}
	model := train(t, recordings, labels, subtend.Options{Pipeline: covariances, Read: read})
	if got := labelsOf(t, model, recordings, subtend.ReadOptions{Axes: axes}); !slices.Equal(got, labels) {
		t.Errorf("got %v", got)
	}
}

func TestOtherChannelsCanBePickedLater(t *testing.T) {
	recordings, labels := signals(1, 60, unchanged)
	picked := subtend.ReadOptions{Channels: thirdAndFirst}
	model := train(t, recordings, labels, subtend.Options{Pipeline: covariances, Read: picked})
	wider := []subtend.Array{loudOn(Rand(2), 5, 6, 60), loudOn(Rand(3), 4, 6, 60)}
	picked.Channels = []string{"5", "6"}
	if got := labelsOf(t, model, wider, picked); !slices.Equal(got, labels[:2]) {
		t.Errorf("got %v", got)
	}
	_, err := model.Predict(t.Context(), wider[0])
	Refuses(t, err, "it has 6 channels, and the training files had 4")
}

func TestAModelOfWindowsCutsArraysOnlyWhenAsked(t *testing.T) {
	recordings, labels := signals(1, 200, unchanged)
	windows := subtend.ReadOptions{Window: subtend.Span{Length: 0.5, Seconds: true}, Rate: 100}
	windows.Hop = subtend.Span{Length: 50}
	model := train(t, recordings, labels, subtend.Options{Pipeline: covariances, Read: windows})
	fresh := []subtend.Array{loudOn(Rand(2), 2, 4, 150), loudOn(Rand(3), 0, 4, 40)}
	if got := strings.Join(labelsOf(t, model, fresh, subtend.ReadOptions{}), ""); got != "ba" {
		t.Errorf("got %s", got)
	}
	if got := strings.Join(labelsOf(t, model, fresh, subtend.ReadOptions{Hop: windows.Hop}), ""); got != "bbba" {
		t.Errorf("with a hop, got %s", got)
	}
	if got := labelsOf(t, model, fresh[:1], subtend.ReadOptions{Window: windows.Window}); len(got) != 3 {
		t.Errorf("with the window given again, the hop was forgotten: %v", got)
	}
}

// A pipeline that was written for the standard order keeps it, where only the proportions suggest another.
func TestOnlyAutoFollowsAGuess(t *testing.T) {
	rng := Rand(1)
	var recordings []subtend.Array
	for i := range 20 {
		recordings = append(recordings, loudOn(rng, i%2, 40, 16))
	}
	labels := slices.Repeat([]string{"a", "b"}, 10)
	for pipeline, want := range map[string]string{
		covariances:                  "[channel time], with a note",
		"transpose | " + covariances: "[time channel]",
		"auto":                       "[time channel]",
	} {
		noted := ""
		note := func(text string) {
			if strings.Contains(text, "add --axes time,channel") {
				noted = ", with a note"
			}
		}
		model := train(t, recordings, labels, subtend.Options{Pipeline: pipeline, Note: note})
		if got := fmt.Sprint(model.Reading().Roles(), noted); got != want {
			t.Errorf("%s: got %s", pipeline, got)
		}
	}
}

func TestSamplesOfFourAxes(t *testing.T) {
	rng := Rand(1)
	var recordings []subtend.Array
	for i := range 20 { // in the second of two maps, a bar moves down or up; time comes last
		length := 8 + i%3
		x := Noise(rng, 1, 2*8*6*length).Data
		for k := range x {
			channel, row, time := k/(8*6*length), k/(6*length)%8, k%length
			if channel == 1 && row == [2]int{time, 7 - time}[i%2] {
				x[k] += 9
			}
		}
		recordings = append(recordings, subtend.Real(x, 2, 8, 6, length))
	}
	samples := subtend.Arrays(recordings, slices.Repeat([]string{"down", "up"}, 10), nil)
	for _, pipeline := range []string{"auto", "center | pca-knn(k=1)", "resize(frames=4) | flat | euclid | knn"} {
		opts := subtend.Options{Pipeline: pipeline}
		opts.Read.Axes = []subtend.Role{"channel", "doppler", "range", "time"}
		Within(t, pipeline, Must(subtend.Evaluate(t.Context(), samples, opts)).Results[0].Accuracy, 1, 0.051)
	}
}

func TestAModelKeepsNothingOfItsCallers(t *testing.T) {
	for _, pipeline := range []string{"flat | euclid | knn", "transpose | cloud | hausdorff | knn", "auto"} {
		recordings, labels := signals(1, 12, unchanged)
		more, _ := signals(2, 12, unchanged)
		opts := subtend.Options{Pipeline: pipeline}
		model := Must(subtend.Train(t.Context(), subtend.Arrays(recordings, labels, nil), opts))
		model = Must(subtend.Calibrate(t.Context(), model, subtend.Arrays(more, labels, nil), subtend.Options{}))
		var before, after bytes.Buffer
		Must(0, model.Write(&before))
		for _, a := range slices.Concat(recordings, more) {
			clear(a.Re)
			clear(a.Shape)
		}
		clear(labels)
		clear(model.Classes())
		clear(model.Reading().Shape)
		Must(0, model.Write(&after))
		if !bytes.Equal(before.Bytes(), after.Bytes()) {
			t.Errorf("%s changed with the caller's arrays", pipeline)
		}
	}
}

func TestGroupsAreHeldOut(t *testing.T) {
	recordings, labels := signals(1, 60, unchanged)
	people := slices.Repeat([]string{"Ann", "Ann", "Bo", "Bo"}, 5)
	report := Must(subtend.Evaluate(t.Context(), subtend.Arrays(recordings, labels, people), subtend.Options{}))
	if folds := report.Results[0].Folds; report.Split != "by:subject" || len(folds) != 2 || report.Seed != 1 {
		t.Errorf("the split is %s, with the folds %v and the seed %d", report.Split, folds, report.Seed)
	}
}

func TestATestSetHasLabelsOfItsOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"x.csv": "1,1\n1,2\n9,8\n9,9\n", "y.txt": "low\nlow\nhigh\nhigh\n",
		"test.csv": "8,9\n8,8\n2,1\n2,2\n", "test.txt": "high\nhigh\nlow\nlow\n",
	} {
		Must(0, os.WriteFile(name, []byte(text), 0o666))
	}
	opts := subtend.Options{Pipeline: "flat | euclid | knn(k=1)", Test: subtend.Files("test.csv")}
	opts.Read.Labels = "y.txt"
	_, err := subtend.Evaluate(t.Context(), subtend.Files("x.csv"), opts)
	Refuses(t, err, "no label")
	opts.TestLabels = "test.txt"
	Within(t, "accuracy", Must(subtend.Evaluate(t.Context(), subtend.Files("x.csv"), opts)).Results[0].Accuracy, 1, 0)
}

func TestATestSetIsReadAsTheTrainingSetWas(t *testing.T) {
	at := func(rate float64, length int) subtend.Data {
		var recordings []subtend.Array
		for i := range 10 {
			a := subtend.Real(make([]float64, length))
			for k := range a.Re {
				a.Re[k] = math.Sin(2*math.Pi*float64(5+5*(i%2))*float64(k)/rate + float64(i) + rate)
			}
			a.Rate = rate
			recordings = append(recordings, a)
		}
		return subtend.Arrays(recordings, slices.Repeat([]string{"5 Hz", "10 Hz"}, 5), nil)
	}
	opts := subtend.Options{Pipeline: "cov(lags=3) | airm | mdm", Test: at(200, 200)}
	Within(t, "accuracy", Must(subtend.Evaluate(t.Context(), at(100, 100), opts)).Results[0].Accuracy, 1, 0)
}

func TestTransposeMayFollowCenter(t *testing.T) {
	recordings, labels := signals(1, 60, transposed)
	model := train(t, recordings, labels, subtend.Options{Pipeline: "center | transpose | " + covariances})
	longer, _ := signals(2, 90, transposed)
	if got := labelsOf(t, model, longer, subtend.ReadOptions{}); !slices.Equal(got, labels) {
		t.Errorf("got %v", got)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	recordings, labels := signals(1, 60, unchanged)
	samples := subtend.Arrays(recordings, labels, nil)
	_, err := subtend.Evaluate(t.Context(), subtend.Data{}, subtend.Options{})
	Refuses(t, err, "there are no data")
	_, err = subtend.Train(t.Context(), subtend.Arrays(nil, nil, nil), subtend.Options{})
	Refuses(t, err, "there are no samples")
	_, err = subtend.Evaluate(t.Context(), samples, subtend.Options{Split: "sideways"})
	Refuses(t, err, "is not by:COLUMN")
	_, err = subtend.Predict(t.Context(), nil, samples, subtend.Options{})
	Refuses(t, err, "there is no model")

	model := train(t, recordings, labels, subtend.Options{Pipeline: covariances})
	recordings[3].Re[0] = math.NaN()
	_, err = subtend.Predict(t.Context(), model, samples, subtend.Options{})
	Refuses(t, err, "sample 3: NaN")
	answers := Must(subtend.Predict(t.Context(), model, samples, subtend.Options{SkipBad: true}))
	if len(answers) != 19 || answers[3].Sample != "sample 4" || answers[3].Label != "a" {
		t.Errorf("of %d answers, the fourth is %+v", len(answers), answers[3])
	}
}

func Example() {
	ctx := context.Background()
	var recordings []subtend.Array
	var labels []string
	for i := range 20 { // two channels of 100 time samples, at one of two pitches
		pitch := 0.3 + 0.5*float64(i%2)
		values := make([]float64, 200)
		for t := range values {
			values[t] = math.Sin(pitch*float64(t) + float64(i))
		}
		recordings = append(recordings, subtend.Real(values, 2, 100))
		labels = append(labels, []string{"low", "high"}[i%2])
	}
	model, err := subtend.Train(ctx, subtend.Arrays(recordings[1:], labels[1:], nil), subtend.Options{})
	if err != nil {
		log.Fatal(err)
	}
	answer, err := model.Predict(ctx, recordings[0])
	fmt.Println(answer.Label, err)
	// Output: low <nil>
}
