package teach

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/internal/testkit/wand"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/stream"
)

// A bench is a session whose feed and whose page are the test.
type bench struct {
	*Session
	t   *testing.T
	rng *rand.Rand
}

func newBench(t *testing.T, base *pipe.Model) *bench {
	dir := t.TempDir()
	opts := Options{Takes: filepath.Join(dir, "takes"), Output: filepath.Join(dir, "my.model"), Base: base}
	b := &bench{Must(Open(t.Context(), opts)), t, Rand(1)}
	t.Cleanup(func() { b.Close() })
	return b
}

func (b *bench) restart() {
	b.Close()
	b.Session = Must(Open(b.t.Context(), b.opts))
}

func (b *bench) sendPiece(piece stream.Piece) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lastSeen = time.Now()
	Must(0, b.hear(piece))
	b.feed.heard = time.Now().Add(time.Hour) // however slow the machine is, the feed has not fallen silent
}

// send sends a signal in short pieces, as a sensor does.
func (b *bench) send(signal nd.Array) {
	for at := 0; at < signal.Length(); at += 25 {
		part := signal.Between(at, min(at+25, signal.Length()))
		b.sendPiece(stream.Piece{Array: part, Length: part.Length()})
	}
}

func (b *bench) rest(seconds int) { b.send(wand.Rest(b.rng, seconds*wand.Rate)) }

func (b *bench) try(name string, c command) error { return b.do(commands[name], c) }

func (b *bench) must(name string, c command) {
	b.t.Helper()
	if err := b.try(name, c); err != nil {
		b.t.Fatalf("%s: %v", name, err)
	}
}

// recordWhile records a class during what perform sends.
func (b *bench) recordWhile(class string, perform func()) {
	b.t.Helper()
	b.must("add-class", command{Name: class})
	b.must("record", command{})
	perform()
	b.must("stop", command{})
}

func (b *bench) recordGesture(class string, gesture, times int) {
	b.t.Helper()
	b.rest(2)
	b.recordWhile(class, func() {
		for range times {
			b.send(wand.Gesture(b.rng, gesture))
		}
	})
}

func (b *bench) trainNow() *verdict {
	b.t.Helper()
	b.must("train", command{})
	b.work.Wait()
	if st := b.state(); st.Failure != "" || st.Problem != "" {
		b.t.Fatal(st.Failure, st.Problem)
	}
	return b.state().Model.Verdict
}

// answersTo returns the answers that a signal brings, oldest first.
func (b *bench) answersTo(signal nd.Array) (labels []string) {
	before := b.listener.count
	b.send(signal)
	for _, a := range slices.Backward(b.listener.answers[:b.listener.count-before]) {
		if labels = append(labels, a.Label); a.Unknown {
			labels[len(labels)-1] = unknown
		}
	}
	return labels
}

func (b *bench) expect(signal nd.Array, want ...string) {
	b.t.Helper()
	if got := b.answersTo(signal); !slices.Equal(got, want) {
		b.t.Errorf("the answers are %q, want %q", got, want)
	}
}

func (b *bench) adviceFor(class string) string {
	classes := b.state().Classes
	return classes[slices.IndexFunc(classes, func(c classState) bool { return c.Name == class })].Advice
}

func TestFiguresAreThoseOfEvalByPerson(t *testing.T) {
	b := newBench(t, nil)
	Refuses(t, b.try("train", command{}), "two classes")
	b.recordGesture("left", 0, 5)
	b.recordGesture("up", 1, 5)
	b.must("choose", command{Person: "bo"})
	b.recordGesture("up", 1, 4)
	if got := b.adviceFor("left"); got != "It needs takes by “bo”." {
		t.Errorf("the advice is %q", got)
	}
	b.recordGesture("left", 0, 3)
	b.recordGesture("left", 1, 1) // by mistake
	mistake := b.folder.All()[17].Number

	v := b.trainNow()
	set := Must(data.Open(t.Context(), b.opts.Takes, data.Options{}))
	defer set.Close()
	want := Must(eval.Run(t.Context(), set, []string{"auto"}, eval.Options{})).Results[0]
	if !v.ByPerson || v.Tested != 18 || !slices.EqualFunc(v.Confusion, want.Confusion, slices.Equal) {
		t.Errorf("the page has %+v, and eval %v", v, want.Confusion)
	}
	if got := b.adviceFor("left"); v.Mistakes[mistake] != "up" || !strings.Contains(got, "most often as “up”") {
		t.Errorf("the mistakes are %v, and the advice is %q", v.Mistakes, got)
	}
	b.must("relabel", command{Number: mistake, Class: "up"})
	if !b.state().Model.IsStale {
		t.Error("figures for other labels are shown as if they held")
	}
}

func TestACorrectionIsLearntKeptAndUndone(t *testing.T) {
	b := newBench(t, nil)
	b.recordGesture("left", 0, 8)
	b.recordGesture("up", 1, 8)
	b.must("add-class", command{Name: "tap"})
	b.trainNow()
	whole := wand.Gesture(b.rng, 1)
	b.sendPiece(stream.Piece{Array: whole, Length: whole.Length()})
	if got := b.state().Answers; len(got) != 1 || got[0].Label != "up" {
		t.Errorf("a gesture within the first piece after training gave %v", got)
	}
	b.expect(wand.Gesture(Rand(5), 2), unknown)
	b.must("correct", command{Number: b.listener.count, Class: "tap"})
	b.expect(wand.Gesture(Rand(5), 2), "tap")
	b.must("save", command{})

	b.restart()
	b.rest(2)
	b.expect(wand.Gesture(Rand(5), 2), "tap")
	saved := Must(pipe.Load(t.Context(), b.opts.Output))
	if m := b.state().Model; m.SavedBytes == 0 || m.IsStale || !slices.Contains(saved.Classes(), "tap") {
		t.Errorf("the page has %+v, and the file %q", m, saved.Classes())
	}
	if !Made(b.opts.Takes, saved) {
		t.Error("its own model is taken for another's")
	}
	b.must("undo", command{})
	b.expect(wand.Gesture(Rand(5), 2), unknown)
	if b.state().Model.SavedBytes != 0 {
		t.Error("the file is said to hold a model that it does not")
	}
}

func TestBackgroundIsNeverAnnounced(t *testing.T) {
	b := newBench(t, nil)
	b.recordGesture("left", 0, 8)
	b.recordGesture("up", 1, 8)
	b.recordWhile(Background, func() {
		for range 10 {
			b.send(wand.Gesture(b.rng, 2))
		}
	})
	if got := len(b.folder.Of(Background)); got != mostWindows {
		t.Errorf("half a minute gave %d takes", got)
	}
	b.trainNow()
	b.rest(2)
	b.expect(wand.Gesture(b.rng, 2))
	b.expect(wand.Gesture(b.rng, 0), "left")
}

// tilted is a held pose, in which gravity lies along one axis.
func tilted(rng *rand.Rand, axis, seconds int) nd.Array {
	signal := wand.Rest(rng, seconds*wand.Rate)
	for row := range slices.Chunk(signal.Re, len(wand.Channels)) {
		row[axis], row[2] = row[2], row[axis]
	}
	return signal
}

func TestPosesAreTestedOnAnotherRecording(t *testing.T) {
	b := newBench(t, nil)
	b.rest(1)
	b.must("choose", command{Cutting: byTime})
	recordBoth := func() {
		b.recordWhile("side", func() { b.send(tilted(b.rng, 0, 5)) })
		b.recordWhile("flat", func() { b.send(tilted(b.rng, 2, 5)) })
	}
	recordBoth()
	if v := b.trainNow(); !strings.Contains(v.Failure, "record it once more") {
		t.Errorf("windows of one recording tested one another: %+v", v)
	}
	recordBoth()
	if v := b.trainNow(); v.Right != 16 {
		t.Errorf("got %+v", v)
	}
	b.expect(tilted(b.rng, 2, 4), "flat")
	if got := b.answersTo(tilted(b.rng, 0, 6)); len(got) == 0 || len(got) > 2 || got[len(got)-1] != "side" {
		t.Errorf("one change of pose gave %q", got)
	}
}

func TestAKeyCutsJustWhatCameMeanwhile(t *testing.T) {
	b := newBench(t, nil)
	b.must("choose", command{Cutting: byKey})
	b.must("add-class", command{Name: "left"})
	Refuses(t, b.try("record", command{}), "no data")
	b.rest(1)
	signal := wand.Rest(b.rng, 73)
	b.recordWhile("left", func() { b.send(signal) })
	if got := Must(b.folder.Read(t.Context(), b.folder.All()[0])); !slices.Equal(got.Re, signal.Re) {
		t.Errorf("the take is %s", got)
	}

	b.must("record", command{})
	Refuses(t, b.try("stop", command{}), "too short")
	b.recordWhile("left", func() {
		b.rest(1)
		b.sendPiece(stream.Piece{Event: stream.Unplugged})
		b.rest(1)
	})
	if st := b.state(); len(b.folder.All()) != 1 || !strings.Contains(st.Problem, "broke off") {
		t.Errorf("it has %d takes, and says %q", len(b.folder.All()), st.Problem)
	}
}

func TestOnlyWhatIsMeantIsRecorded(t *testing.T) {
	b := newBench(t, nil)
	b.rest(3)
	underWay := wand.Gesture(b.rng, 0)
	b.send(underWay.Between(0, wand.Rate+20))
	b.recordWhile("left", func() {
		b.send(underWay.Between(wand.Rate+20, underWay.Length()))
		b.sendPiece(stream.Piece{Event: stream.Gap, Skipped: 5000})
		b.send(wand.Gesture(b.rng, 0))
		b.lastSeen = time.Now().Add(-unwatched)
		Must(0, b.hear(stream.Piece{Array: wand.Gesture(Rand(1), 0).Between(0, 280), Length: 280}))
	})
	if st := b.state(); len(b.folder.All()) != 1 || !strings.Contains(st.Problem, "page was closed") {
		t.Fatalf("it has %d takes, and says %q", len(b.folder.All()), st.Problem)
	}
	take := Must(b.folder.Read(t.Context(), b.folder.All()[0])).Standard()
	if swing := slices.Max(take.Slice(0).Re); swing < 2 || take.Length() > 2*wand.Rate {
		t.Errorf("the take is %s, and swings by %g", take, swing)
	}
}

func TestOneFolderHoldsOneSensor(t *testing.T) {
	b := newBench(t, nil)
	b.recordGesture("left", 0, 1)
	recordAt := func(rate float64) error {
		b.restart()
		signal := wand.Rest(b.rng, 50)
		signal.Rate = rate
		b.send(signal)
		return b.try("record", command{})
	}
	if err := recordAt(102); err != nil {
		t.Errorf("a clock that has drifted: %v", err)
	}
	Refuses(t, recordAt(200), "at 200 Hz, and the takes are 3 channels (ax, ay, az) at 100 Hz")
}

func TestAModelFromElsewhereIsAdapted(t *testing.T) {
	first := newBench(t, nil)
	first.recordGesture("left", 0, 6)
	first.recordGesture("up", 1, 6)
	first.trainNow()
	base := first.learner.current

	// Its own training samples must not pass for a test of it.
	first.opts.Base = base
	first.restart()
	if v := first.trainNow(); v.Tested > 0 {
		t.Errorf("got %+v", v)
	}

	// Another sensor sends twice as fast.
	b := newBench(t, base)
	faster := func(gesture int) nd.Array {
		signal := wand.Gesture(b.rng, gesture)
		twice := nd.Range(2 * signal.Length())
		for i := range twice {
			twice[i] /= 2
		}
		signal = signal.Along(0, twice)
		signal.Rate *= 2
		return signal
	}
	b.send(faster(0))
	b.expect(faster(1), "up")
	b.recordWhile("tap", func() {
		for range 5 {
			b.send(faster(2))
		}
	})
	if v := b.trainNow(); v.Tested != 5 || v.Right != 5 {
		t.Errorf("got %+v", v)
	}
	b.expect(faster(2), "tap")
	b.expect(faster(0), "left")
	b.must("correct", command{Number: b.listener.count, Class: Background})
	b.must("save", command{})
	saved := Must(pipe.Load(t.Context(), b.opts.Output))
	if got := saved.Reading().Background; !slices.Equal(got, []string{Background}) || Made(b.opts.Takes, saved) {
		t.Errorf("its background is %q, or it would be trained again without its base", got)
	}
}

func TestADamagedModelLosesNoTake(t *testing.T) {
	b := newBench(t, nil)
	b.recordGesture("left", 0, 2)
	b.recordGesture("up", 1, 2)
	b.trainNow()
	Must(0, os.WriteFile(b.folder.Hidden(trainedName), []byte("PK"), 0o666))
	b.restart()
	if st := b.state(); st.Model != nil || st.Untrainable != "" || !strings.Contains(st.Problem, "trained again") {
		t.Errorf("got %+v", st)
	}
}

func TestThePageHearsOfTheFeed(t *testing.T) {
	b := newBench(t, nil)
	expect := func(want feedStatus) {
		t.Helper()
		if got := b.live(&scope{}).Feed; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	expect(feedStatus{State: "waiting"})
	const summary = "3 channels (ax, ay, az) at 100 Hz"
	b.rest(1)
	expect(feedStatus{"live", summary, ""})
	b.feed.heard = time.Now().Add(-silence)
	expect(feedStatus{"silent", summary, ""})
	b.rest(1)
	b.sendPiece(stream.Piece{Event: stream.Unplugged, Note: "the port has gone"})
	expect(feedStatus{"silent", summary, "the port has gone"})

	source := Must(stream.NewSource(t.Context(), io.MultiReader(), stream.SourceOptions{}))
	Must(0, b.Follow(t.Context(), source))
	expect(feedStatus{"ended", summary, "the port has gone"})
}

func TestTheSimulatedPersonPerformsWhatIsRecorded(t *testing.T) {
	b := newBench(t, nil)
	source, stop := b.Simulate()
	defer stop()
	play := func(isDone func() bool) {
		for pieces := 0; !isDone(); pieces++ {
			if b.sendPiece(Must(source.Next(t.Context()))); pieces > 1000 {
				t.Fatal("nothing comes of it")
			}
		}
	}
	for _, class := range []string{"mine", "wave"} {
		for range 30 { // into the middle of some other gesture
			b.sendPiece(Must(source.Next(t.Context())))
		}
		b.recordWhile(class, func() { play(func() bool { return len(b.folder.Of(class)) == 4 }) })
	}
	if v := b.trainNow(); v.Right != 8 {
		t.Errorf("got %+v", v)
	}
}

func TestThePageSaysWhenTheFeedIsGarbled(t *testing.T) {
	b := newBench(t, nil)
	b.sendPiece(stream.Piece{Event: stream.Garbled, Note: "check the baud rate"})
	if got := b.feed.status(); got.State != "waiting" || got.Note != "check the baud rate" {
		t.Errorf("got %+v", got)
	}
}
