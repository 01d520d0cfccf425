package stream

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/sim"
)

var study = sim.Study{People: 4, Repeats: 8, Seed: 1}

var radarModel = sync.OnceValue(func() *pipe.Model {
	var signals []nd.Array
	var labels []string
	for _, take := range Must(study.Takes()) {
		signals, labels = append(signals, take.Signal()), append(labels, take.Gesture)
	}
	return Must(eval.Train(context.Background(), Must(data.FromArrays(signals, labels)), "auto", eval.Options{})).Model
})

func simulated(seconds int, quiet bool) (feed nd.Array, truth []Interval) {
	for s := range Must(study.Feed(quiet)) {
		at := int64(len(feed.Re))
		truth = append(truth, Interval{at + int64(s.Start), at + int64(s.End), s.Gesture})
		feed.Re, feed.Im = append(feed.Re, s.Signal.Re...), append(feed.Im, s.Signal.Im...)
		if len(feed.Re) > seconds*sim.Rate {
			break
		}
	}
	feed.Shape = []int{len(feed.Re)}
	return feed, truth
}

func hear(t testing.TB, model *pipe.Model, feed nd.Array) []Gesture {
	r := Must(New(model, Options{}))
	return append(Must(r.Push(t.Context(), feed)), Must(r.Flush(t.Context()))...)
}

func tallyOf(found []Gesture, truth []Interval) *Tally {
	tally := NewTally(truth)
	for _, g := range found {
		tally.Add(g)
	}
	return tally
}

func TestGesturesAreFoundAndDamageIsSurvived(t *testing.T) {
	feed, truth := simulated(120, false)
	for i := truth[3].Start; i < truth[3].End+700; i++ {
		feed.Re[i] = math.NaN()
	}
	tally := tallyOf(hear(t, radarModel(), feed), truth)
	if float64(tally.Right) < 0.8*float64(len(truth)) || tally.FalseAlarms > 1 {
		t.Errorf("%+v", tally)
	}
}

func TestAnHourOfNoiseNamesNothing(t *testing.T) {
	seconds := 3600
	if testing.Short() {
		seconds = 60
	}
	feed, _ := simulated(seconds, true)
	Within(t, "false alarms", float64(tallyOf(hear(t, radarModel(), feed), nil).FalseAlarms), 0, 1)
}

func TestTheFormOfAFeedChangesNothing(t *testing.T) {
	feed, _ := simulated(8, false)
	want := hear(t, radarModel(), feed)
	var raw []byte
	text := "\ufeffI;Q\r\n"
	for i, re := range feed.Re {
		raw = Must(binary.Append(raw, binary.LittleEndian, []float64{re, feed.Im[i]}))
		text += strings.ReplaceAll(fmt.Sprint(re, ";", feed.Im[i], "\r\n"), ".", ",")
	}
	for name, c := range map[string]struct {
		feed         io.Reader
		layout, note string
	}{
		"a byte at a time": {iotest.OneByteReader(bytes.NewReader(raw)), "complex128", ""},
		"cut short":        {bytes.NewReader(raw[:len(raw)-3]), "complex128", "the feed ended inside a time sample"},
		"lines":            {strings.NewReader(text), "", ""},
	} {
		got, notes := follow(t, Must(New(radarModel(), Options{})), c.feed, data.Options{Layout: c.layout})
		if !strings.HasPrefix(notes, c.note) || len(want) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %d gestures and the notes %q, want %d", name, len(got), notes, len(want))
		}
	}
}

func TestSteadySignalsAreStates(t *testing.T) {
	rng := Rand(1)
	trial := func(loud int) nd.Array { // time x channels
		m := Noise(rng, 100, 3)
		for i := range m.Rows {
			m.Row(i)[loud] *= 3
		}
		return m.Array()
	}
	var trials []nd.Array
	for i := range 20 {
		trials = append(trials, trial(i%2))
	}
	set := Must(data.FromArrays(trials, slices.Repeat([]string{"a", "b"}, 10)))
	model := Must(eval.Train(t.Context(), set, "transpose | cov | tangent | logistic", eval.Options{})).Model
	found := hear(t, model, nd.Real(slices.Concat(trial(0).Re, trial(0).Re, trial(1).Re, trial(1).Re), 400, 3))
	if got := fmt.Sprint(len(found), found[0].Label, found[1].Label, found[1].Lasts); got != "2abtrue" {
		t.Errorf("got %s", got)
	}
	_, err := Must(New(model, Options{})).Push(t.Context(), Noise(rng, 50, 4).Array())
	Refuses(t, err, "trained on samples like 100 x 3")
}

func ExampleRecogniser() {
	r, _ := New(radarModel(), Options{})
	scenes, _ := study.Feed(false)
	for scene := range scenes {
		found, _ := r.Push(context.Background(), scene.Signal)
		if len(found) > 0 {
			fmt.Println("named rightly:", found[0].Label == scene.Gesture)
			break
		}
	}
	// Output: named rightly: true
}

func FuzzFeeds(f *testing.F) {
	f.Add([]byte("i,q\n1,2\nnan,nan\n3\n"), "int16,iq")
	f.Add([]byte("\ufeff1+2i\r\n1,5;2\n"), "complex64,skip=3")
	f.Add([]byte("%fs=250\r"+strings.Repeat("7 q=1 i=2 z=3\r", 40)), "pick i,2")
	f.Add([]byte("frame,x,y,doppler\n"+strings.Repeat("7,1,2,3\n9,1,2,3\n", 20)+"2,1,1,1\n1e9,1,1\n"), "")
	rng := Rand(1)
	tone := func() nd.Array {
		return nd.Array{Shape: []int{32}, Re: Noise(rng, 1, 32).Data, Im: Noise(rng, 1, 32).Data, Rate: 100}
	}
	set := Must(data.FromArrays([]nd.Array{tone(), tone(), tone(), tone()}, []string{"a", "b", "a", "b"}))
	model := Must(eval.Train(f.Context(), set, "db | flat | euclid | knn(k=1)", eval.Options{})).Model
	f.Fuzz(func(t *testing.T, content []byte, layout string) {
		read := data.Options{Rate: []float64{0, 100, 101.5, 333}[len(content)%4], Layout: layout}
		if list, ok := strings.CutPrefix(layout, "pick "); ok {
			read.Channels, read.Layout = strings.Split(list, ","), ""
		}
		for _, r := range []*Recogniser{Must(New(model, Options{Rate: read.Rate})), NewCutter(4)} {
			source, err := sourceOf(t, r.model, bytes.NewReader(content), read)
			if err != nil {
				continue
			}
			_ = r.Follow(t.Context(), source, func(p Piece, _ []Gesture) error { // it may be refused
				if p.Length > 0 {
					Must(0, p.check())
				}
				return nil
			})
			source.Close()
		}
	})
}
