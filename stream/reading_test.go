package stream

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// loudOn returns time x channels of noise, in which one channel is louder.
func loudOn(rng *rand.Rand, channel, channels, length int) nd.Array {
	m := Noise(rng, length, channels)
	for i := range length {
		m.Row(i)[channel] *= 3
	}
	return m.Array()
}

func steadyModel(t *testing.T, pipeline string, channels, length int, read data.Options) *pipe.Model {
	rng := Rand(1)
	var trials []nd.Array
	for i := range 20 {
		trials = append(trials, loudOn(rng, 2*(i%2), channels, length))
	}
	set := Must(data.FromArrays(trials, slices.Repeat([]string{"a", "b"}, 10)))
	Must(0, set.Apply(t.Context(), read))
	return Must(eval.Train(t.Context(), set, pipeline, eval.Options{})).Model
}

func spell(found []Gesture) (labels string) {
	for _, g := range found {
		labels += g.Label
	}
	return labels
}

// auto gives these two lengths different stages, which must have no say in how a feed is cut.
func TestStatesFollowFromTheSignalAndNotFromTheStages(t *testing.T) {
	for _, length := range []int{250, 256} {
		feed := loudOn(Rand(2), 2, 8, 2*length)
		if got := spell(hear(t, steadyModel(t, "auto", 8, length, data.Options{}), feed)); got != "b" {
			t.Errorf("windows of %d give %q", length, got)
		}
	}
}

func TestClipsThatRestBeforeAndAfterAreEvents(t *testing.T) {
	rng := Rand(1)
	clip := func(class int) nd.Array {
		a := loudOn(rng, class, 3, 160)
		simd.Scale(0.01, a.Re[:3*30])
		simd.Scale(0.01, a.Re[3*130:])
		return a
	}
	var clips []nd.Array
	for i := range 20 {
		clips = append(clips, clip(i%2))
	}
	set := Must(data.FromArrays(clips, slices.Repeat([]string{"a", "b"}, 10)))
	model := Must(eval.Train(t.Context(), set, "cov | airm | mdm", eval.Options{})).Model
	var feed []float64
	for _, class := range []int{1, 0, 1} {
		rest := Noise(rng, 400, 3).Data
		simd.Scale(0.01, rest)
		feed = slices.Concat(feed, rest, clip(class).Re)
	}
	if got := spell(hear(t, model, nd.Real(feed, len(feed)/3, 3))); got != "bab" {
		t.Errorf("got %q", got)
	}
}

func TestAFeedsChannelsArePickedAsInTraining(t *testing.T) {
	for _, channels := range [][]string{{"3", "1"}, {"3", "2", "1", "4"}} {
		model := steadyModel(t, "cov | airm | mdm", 4, 100, data.Options{Transpose: true, Channels: channels})
		feed := loudOn(Rand(2), 2, 4, 200)
		var text strings.Builder
		for sample := range slices.Chunk(feed.Re, 4) {
			fmt.Fprintln(&text, sample[0], sample[1], sample[2], sample[3])
		}
		packed := Must(binary.Append(nil, binary.LittleEndian, feed.Re))
		for layout, sent := range map[string]string{"": text.String(), "float64,channels=4": string(packed)} {
			read := data.Options{Layout: layout, Channels: channels}
			found, _ := follow(t, Must(New(model, Options{Hop: 50})), strings.NewReader(sent), read)
			if got := spell(found); got != "bbb" {
				t.Errorf("the layout %q with the channels %v: got %q", layout, channels, got)
			}
		}
		if got := spell(hear(t, model, feed)); got != "b" {
			t.Errorf("an array with the channels %v: got %q", channels, got)
		}
	}
}
