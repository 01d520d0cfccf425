package stream

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// rest returns time x 3 channels of a motion sensor that lies still.
func rest(rng *rand.Rand, length int) clip {
	a := Noise(rng, length, 3).Array().WithRoles(nd.Time, nd.Channel)
	simd.Scale(0.02, a.Re)
	return clip{Array: a}
}

// shake is the class of motion that is no gesture, though it is as loud.
const shake = 3

// motion returns a gesture of the class a, b or c, or a shake, in about 100 time samples.
func motion(rng *rand.Rand, class int) clip {
	one := rest(rng, 90+rng.IntN(20))
	for channel, turns := range [][]float64{{1, 3, 2}, {3, 2, 1}, {2, 1, 3}, {2, 2, 2}}[class] {
		size, phase := 2+3*rng.Float64(), 0.3*rng.NormFloat64()
		for k := range one.Shape[0] {
			done := float64(k) / float64(one.Shape[0])
			one.Re[3*k+channel] += size * math.Sin(math.Pi*done) * math.Sin(2*math.Pi*done*turns+phase)
		}
	}
	one.label = []string{"a", "b", "c", ""}[class]
	return one
}

// motionFeed has so many time samples of rest around each motion.
func motionFeed(rng *rand.Rand, pause int, classes ...int) (nd.Array, []Interval) {
	clips := []clip{rest(rng, pause)}
	for _, class := range classes {
		clips = append(clips, motion(rng, class), rest(rng, pause))
	}
	return joined(clips)
}

// trainMotions trains on clips that have some rest before a motion, and that a function then cuts to a length.
func trainMotions(classes, before int, length func(*rand.Rand) int, opts eval.Options) *pipe.Model {
	rng := Rand(1)
	var clips []nd.Array
	var labels []string
	for i := range 15 * classes {
		whole, _ := joined([]clip{rest(rng, before+rng.IntN(20)), motion(rng, i%classes), rest(rng, 400)})
		clips = append(clips, whole.Between(0, length(rng)))
		labels = append(labels, []string{"a", "b", "c", "shake"}[i%classes])
	}
	return Must(eval.Train(context.Background(), Must(data.FromArrays(clips, labels)), "auto", opts)).Model
}

func always(length int) func(*rand.Rand) int { return func(*rand.Rand) int { return length } }

var motionModel = sync.OnceValue(func() *pipe.Model { return trainMotions(3, 15, always(150), eval.Options{}) })

// clockedLines spells a feed as a device would, with a clock in milliseconds.
func clockedLines(feed nd.Array) (lines []string) {
	for v := range slices.Chunk(feed.Re, 3) {
		lines = append(lines, fmt.Sprintf("%d,%.3f,%.3f,%.3f\r\n", 5000+10*len(lines), v[0], v[1], v[2]))
	}
	return lines
}

func TestEachEventGetsOneAnswerHoweverTheClipsWereCut(t *testing.T) {
	anyLength := func(rng *rand.Rand) int { return 260 + rng.IntN(80) }
	for name, c := range map[string]struct {
		model *pipe.Model
		pause int
	}{
		"one length":                 {motionModel(), 233},
		"one length, close together": {motionModel(), 45},
		"one length, moving at once": {trainMotions(3, 1, always(300), eval.Options{}), 233},
		"any length, loose margins":  {trainMotions(3, 100, anyLength, eval.Options{}), 233},
		"no length to spare":         {trainMotions(3, 1, always(100), eval.Options{}), 233},
	} {
		feed, truth := motionFeed(Rand(2), c.pause, 0, 1, 2, 2, 2, 1, 0, 0)
		found := hear(t, c.model, feed)
		if tally := tallyOf(found, truth); tally.Right != len(truth) || len(found) != len(truth) {
			t.Errorf("%s: got %q, and %+v", name, spell(found), tally)
		}
	}
}

func TestASensorWithNoNoiseNeedsNoFloor(t *testing.T) {
	rng := Rand(2)
	nothing := rest(rng, 300)
	clear(nothing.Re)
	feed, _ := joined([]clip{nothing, motion(rng, 2), nothing, motion(rng, 0), nothing})
	r := NewCutter(150)
	if cuts := Must(r.Push(t.Context(), feed)); len(cuts) != 2 || cuts[0].Start > 300 || cuts[0].End < 390 {
		t.Errorf("got %d bursts", len(cuts))
	}
	if found := hear(t, motionModel(), feed); spell(found) != "ca" {
		t.Errorf("got %q", spell(found))
	}
}

func TestBackgroundIsNeverAnnounced(t *testing.T) {
	var file bytes.Buffer
	Must(0, trainMotions(4, 15, always(150), eval.Options{Background: []string{"shake"}}).Write(&file))
	model := Must(pipe.Read(t.Context(), bytes.NewReader(file.Bytes()), int64(file.Len())))
	feed, _ := motionFeed(Rand(2), 150, shake, 0, shake, shake, 2, 1, shake)
	for _, opts := range []Options{{}, {Rise: 5}} {
		if got := spell(pushing(t, feed)(Must(New(model, opts)))); got != "acb" {
			t.Errorf("with %+v: got %q", opts, got)
		}
	}
	if got := spell(hear(t, Must(model.WithBackground("shake", "c")), feed)); got != "ab" {
		t.Errorf("with c as background too: got %q", got)
	}
}

func TestAdaptingLearnsOnceForEachGesture(t *testing.T) {
	r := Must(New(motionModel(), Options{}))
	live := Must(r.Adapt(t.Context()))
	feed, _ := motionFeed(Rand(2), 200, 0, 1, 2, 1, 0)
	found := pushing(t, feed)(r)
	if _, learned := Must(live.Model(t.Context())).Personal(); spell(found) != "abcba" || learned != 5 {
		t.Errorf("it learned %d samples from %q", learned, spell(found))
	}
}

func TestAdaptingMayStartDuringAGesture(t *testing.T) {
	feed, truth := motionFeed(Rand(2), 200, 1, 2)
	for late := 0; late < 150; late += 25 {
		r, moment := Must(New(motionModel(), Options{})), int(truth[0].End)+late
		found := Must(r.Push(t.Context(), feed.Between(0, moment)))
		live := Must(r.Adapt(t.Context()))
		found = append(found, pushing(t, feed.Between(moment, feed.Shape[0]))(r)...)
		if _, learned := Must(live.Model(t.Context())).Personal(); spell(found) != "bc" || learned == 0 {
			t.Errorf("from %d on, it learned %d samples from %q", moment, learned, spell(found))
		}
	}
}

func TestAnAnswerIsThatOfPredictForItsSample(t *testing.T) {
	feed, _ := motionFeed(Rand(2), 200, 1)
	g := hear(t, motionModel(), feed)[0]
	Close(t, "the sample", g.Sample.Re, feed.Between(int(g.Start), int(g.End)).Re, 0)
	Close(t, "the scores", g.Scores, Must(motionModel().Predict(t.Context(), g.Sample)).Scores, 0)
}

func TestAGestureMayStartOrEndWithTheFeed(t *testing.T) {
	rng := Rand(2)
	feed, truth := joined([]clip{motion(rng, 1), rest(rng, 200), motion(rng, 2)})
	found := hear(t, motionModel(), feed)
	if spell(found) != "bc" || found[0].Start < 0 || found[1].End > truth[1].End {
		t.Errorf("got %q", spell(found))
	}
}

func TestAStateIsAnnouncedWhenItChanges(t *testing.T) {
	rng := Rand(1)
	recordings := []nd.Array{loudOn(rng, 0, 3, 1000), loudOn(rng, 1, 3, 1000), loudOn(rng, 2, 3, 1000)}
	set := Must(data.FromArrays(recordings, []string{"a", "b", "rest"}))
	Must(0, set.Apply(t.Context(), data.Options{Window: data.Span{Length: 40}}))
	model := Must(eval.Train(t.Context(), set, "cov | airm | mdm", eval.Options{Background: []string{"rest"}})).Model
	var values []float64
	for _, held := range [][2]int{{0, 500}, {1, 50}, {0, 450}, {1, 500}, {2, 500}, {1, 500}} { // with one twitch
		values = append(values, loudOn(rng, held[0], 3, held[1]).Re...)
	}
	feed := nd.Real(values, len(values)/3, 3)
	found := hear(t, model, feed)
	if spell(found) != "abb" {
		t.Fatalf("got %q", spell(found))
	}
	Within(t, "the start of b", float64(found[1].Start), 1000, 40)
	tally := tallyOf(found, []Interval{{0, 1000, "a"}, {1000, 1500, "b"}, {2000, 2500, "b"}})
	Within(t, "the delay", tally.Delay(), 130, 30)
	if every := pushing(t, feed)(Must(New(model, Options{Window: 40}))); len(every) < 90 {
		t.Errorf("a stated window gave %d answers", len(every))
	}
}

func TestTheUserMaySayWhatTheClassesAre(t *testing.T) {
	feed, _ := motionFeed(Rand(2), 200, 0)
	stated := trainMotions(3, 15, always(150), eval.Options{Classes: data.StateClasses})
	lasts := func(model *pipe.Model, kind data.ClassKind) bool {
		return pushing(t, feed)(Must(New(model, Options{Classes: kind})))[0].Lasts
	}
	got := fmt.Sprint(lasts(motionModel(), ""), lasts(motionModel(), data.StateClasses),
		lasts(stated, ""), lasts(stated, data.EventClasses))
	if got != "false true true false" {
		t.Errorf("got %s", got)
	}
	_, err := New(stated, Options{Classes: "poses"})
	Refuses(t, err, "events or states")
}

func TestNoGestureSpansALongGap(t *testing.T) {
	feed, _ := motionFeed(Rand(2), 300, 1)
	for lost, want := range map[int]int{12: 1, 500: 2} {
		lines := clockedLines(feed)
		for i := 350; i < len(lines); i++ {
			_, values, _ := strings.Cut(lines[i], ",")
			lines[i] = fmt.Sprint(5000+10*(i+lost), ",", values)
		}
		text := "ms,x,y,z\n" + strings.Join(lines, "")
		found, notes := follow(t, NewCutter(150), strings.NewReader(text), data.Options{})
		if len(found) != want || notes != fmt.Sprintf("the clock shows a gap of about %d time samples\n", lost) {
			t.Errorf("%d lost time samples gave %d bursts, and the notes %q", lost, len(found), notes)
		}
	}
}

// A finer clock shrinks the steps of a smooth gesture, here to well under those of the noise.
func TestASmoothGestureIsFoundAtAHighRate(t *testing.T) {
	smooth := func(rng *rand.Rand, class int) clip {
		one := rest(rng, 280+rng.IntN(40))
		size := 0.7 + 0.6*rng.Float64()
		for k := range one.Shape[0] {
			done := float64(k) / float64(one.Shape[0])
			one.Re[3*k+class] += size * math.Sin(math.Pi*done) * math.Sin(2*math.Pi*done)
		}
		one.label = []string{"a", "b", "c"}[class]
		return one
	}
	for _, spread := range []int{1, 200} { // of the clips' lengths
		rng := Rand(1)
		var clips []nd.Array
		var labels []string
		for i := range 30 {
			gesture := smooth(rng, i%3)
			whole, _ := joined([]clip{rest(rng, 20+rng.IntN(300)), gesture, rest(rng, 700)})
			clips, labels = append(clips, whole.Between(0, 700+rng.IntN(spread))), append(labels, gesture.label)
		}
		model := Must(eval.Train(t.Context(), Must(data.FromArrays(clips, labels)), "cov | airm | mdm", eval.Options{}))
		parts := []clip{rest(rng, 900)}
		for _, class := range []int{0, 1, 2, 2, 0} {
			parts = append(parts, smooth(rng, class), rest(rng, 900))
		}
		feed, _ := joined(parts)
		if got := spell(hear(t, model.Model, feed)); got != "abcca" {
			t.Errorf("with a spread of %d: got %q", spread, got)
		}
	}
}

func TestHeldPosesOfAnyLengthGetOneAnswerEach(t *testing.T) {
	rng := Rand(1)
	pose := func(class, length int) clip {
		one := rest(rng, length)
		gravity := 1 + 0.05*rng.NormFloat64()
		for k := range length {
			one.Re[3*k+class] += gravity
		}
		one.label = []string{"a", "b", "c"}[class]
		return one
	}
	var clips []nd.Array
	var labels []string
	for i := range 36 {
		one := pose(i%3, 80+rng.IntN(120))
		clips, labels = append(clips, one.Array), append(labels, one.label)
	}
	model := Must(eval.Train(t.Context(), Must(data.FromArrays(clips, labels)), "auto", eval.Options{})).Model
	feed, _ := joined([]clip{pose(0, 500), pose(1, 500), pose(2, 500), pose(0, 500), pose(2, 500)})
	if got := spell(hear(t, model, feed)); got != "abcac" {
		t.Errorf("got %q", got)
	}
}
