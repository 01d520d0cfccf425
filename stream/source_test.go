package stream

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/simd"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/sim"
)

func TestBurstsCutWithNoModelTrainOneForTheSameFeed(t *testing.T) {
	classes := slices.Repeat([]int{0, 1, 2}, 8)
	feed, truth := motionFeed(Rand(1), 200, classes...)
	text := "ready\nmillis,x,y,z\n" + strings.Join(clockedLines(feed), "")
	takes, _ := follow(t, NewCutter(100), strings.NewReader(text), data.Options{})
	if len(takes) != len(classes) || fmt.Sprint(takes[0].Sample.Rate, takes[0].Sample.Axes[1].Names) != "100 [x y z]" {
		t.Fatalf("got %d takes", len(takes))
	}
	var samples []nd.Array
	var labels []string
	for i, take := range takes {
		samples, labels = append(samples, take.Sample), append(labels, truth[i].Label)
	}
	model := Must(eval.Train(t.Context(), Must(data.FromArrays(samples, labels)), "auto", eval.Options{})).Model
	feed, _ = motionFeed(Rand(2), 200, 2, 0, 1)
	text = "millis,x,y,z\n" + strings.Join(clockedLines(feed), "")
	source := Must(sourceOf(t, nil, strings.NewReader(text), data.Options{}))
	tape, got := NewTape(100), ""
	Must(0, Must(New(model, Options{})).Follow(t.Context(), source, func(p Piece, found []Gesture) error {
		got += spell(found)
		return tape.Append(p)
	}))
	if got != "cab" {
		t.Errorf("got %q", got)
	}
	Close(t, "the tape", tape.Cut(0, tape.Now()+5).Re, feed.Re[len(feed.Re)-300:], 0.02)
}

func TestATornClockIsNoGap(t *testing.T) {
	lines := clockedLines(rest(Rand(1), 100).Array)
	lines[50] = lines[50][2:]
	r := NewCutter(100)
	_, notes := follow(t, r, strings.NewReader("ms,x,y,z\n"+strings.Join(lines, "")), data.Options{})
	if heard, _ := r.Position(); notes != "" || heard != 100 {
		t.Errorf("got %d time samples, and the notes %q", heard, notes)
	}
}

func TestWhatADeviceSendsPastTheLimitIsDroppedAndCounted(t *testing.T) {
	feed, truth := motionFeed(Rand(2), 400, 0, 1, 2)
	q := newQueue(true)
	q.room = 3 * 700
	r, source := Must(New(motionModel(), Options{})), &Source{queue: q}
	var found []Gesture
	notes := ""
	take := func(p Piece, now []Gesture) error {
		found, notes = append(found, now...), notes+p.Note
		return nil
	}
	for at := range feed.Shape[0] {
		Must(0, q.put(t.Context(), Piece{Array: feed.Between(at, at+1), Length: 1}))
		for at == 1200 && len(q.pieces) > 0 { // the reader wakes up
			p := Must(source.Next(t.Context()))
			Must(0, take(p, Must(r.Take(t.Context(), p))))
		}
	}
	q.end(io.EOF)
	Must(0, r.Follow(t.Context(), source, take))
	tally := tallyOf(found, truth)
	if spell(found) != "ac" || tally.Right != 2 || !strings.Contains(notes, "were dropped") {
		t.Errorf("got %q, with %+v and the notes %q", spell(found), tally, notes)
	}
}

func TestMemoryStaysFlat(t *testing.T) {
	feed, _ := motionFeed(Rand(2), 2000, 0)
	r := Must(New(motionModel(), Options{}))
	heldAfter := func(repeats int) float64 {
		for range repeats {
			Must(r.Push(t.Context(), feed))
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	early := heldAfter(2)
	if grown := heldAfter(40) - early; grown > 100e3 { // the feed is 4 MB, and its gestures 140 kB
		t.Errorf("%.0f bytes more are held", grown)
	}
	runtime.KeepAlive(r)
}

var smallStudy = sim.Study{People: 2, Repeats: 3, Seed: 1}

// someTakes returns one take of each of three gestures.
func someTakes() (takes []sim.Take) {
	for _, take := range Must(smallStudy.Takes()) {
		if len(takes) < 3 && !slices.ContainsFunc(takes, func(t sim.Take) bool { return t.Gesture == take.Gesture }) {
			takes = append(takes, take)
		}
	}
	return takes
}

func modelOf(t testing.TB, format sim.Format) *pipe.Model {
	return Must(eval.Train(t.Context(), Must(smallStudy.SetOf(format)), "auto", eval.Options{})).Model
}

func TestFramesOfARadarStream(t *testing.T) {
	for format, record := range map[sim.Format]func(sim.Take) nd.Array{
		sim.RangeDoppler: func(t sim.Take) nd.Array { return Must(t.RangeDoppler()) },
		sim.Cubes:        sim.Take.Cube,
	} {
		model := modelOf(t, format)
		for _, take := range someTakes() {
			packed, layout := captured(atRest(record(take)))
			found, _ := follow(t, Must(New(model, Options{})), bytes.NewReader(packed), data.Options{Layout: layout})
			if spell(found) != take.Gesture || found[0].Unknown {
				t.Errorf("%v: got %q, want %q", format, spell(found), take.Gesture)
			}
		}
	}
}

// atRest repeats the first two frames and the last two, in which the hand rests.
func atRest(frames nd.Array) nd.Array {
	last := frames.Shape[0] - 1
	before, after := slices.Repeat([]int{0, 1}, 30), slices.Repeat([]int{last - 1, last}, 10)
	return frames.Along(0, slices.Concat(before, nd.Range(last+1), after))
}

// captured packs frames of time x channel x chirp x sample as a radar does, and any others as they are.
func captured(frames nd.Array) (packed []byte, layout string) {
	shape := frames.Shape
	if !frames.IsComplex() {
		layout = fmt.Sprint("float64,channels=", len(frames.Re)/shape[0])
		return Must(binary.Append(nil, binary.LittleEndian, frames.Re)), layout
	}
	frames = frames.MoveAxis(1, 2)
	var values []float64
	for i, re := range frames.Re {
		values = append(values, re, frames.Im[i])
	}
	layout = fmt.Sprintf("complex128,channels=%d,chirps=%d,samples=%d", shape[1], shape[2], shape[3])
	return Must(binary.Append(nil, binary.LittleEndian, values)), layout
}

// pointLines spells the points of some takes, which start at the frames 500, 600 and 700.
func pointLines() (lines []string, truth []Interval) {
	for i, take := range someTakes() {
		points, start := take.Points(), 500+100*i
		last := 0
		for p := range slices.Chunk(inRows(points), points.Shape[0]) {
			last = start + int(p[0])
			lines = append(lines, fmt.Sprintf("%d,%v,%v,%v,%v,%v\n", last, p[1], p[2], p[3], p[4], p[5]))
		}
		truth = append(truth, Interval{int64(start), int64(last + 1), take.Gesture})
	}
	return lines, truth
}

const pointHeader = "Frame #,X,Y,Z,Doppler,Intensity\n"

func TestPointsAreTimedByTheirFrameNumbers(t *testing.T) {
	model := modelOf(t, sim.Points)
	lines, truth := pointLines()
	torn := slices.Clone(lines)
	torn[40], torn[50], torn[60] = torn[40][1:], torn[50][:9]+"\n", "9"+torn[60]
	for name, c := range map[string]struct {
		lines []string
		truth []Interval
	}{
		"clean":     {lines, truth},
		"torn":      {torn, truth},
		"restarted": {slices.Concat(lines, lines), slices.Concat(truth, truth)},
	} {
		text, path := pointHeader+strings.Join(c.lines, ""), filepath.Join(t.TempDir(), "points.csv")
		Must(0, os.WriteFile(path, []byte(text), 0o666))
		piped, notes := follow(t, Must(New(model, Options{})), strings.NewReader(text), data.Options{})
		cuts, _ := follow(t, NewCutter(20), strings.NewReader(text), data.Options{})
		for _, found := range [][]Gesture{piped, opening(t, path)(Must(New(model, Options{})))} {
			if tally := tallyOf(found, c.truth); tally.Right != len(c.truth) || len(found) != len(c.truth) {
				t.Errorf("%s: got %q, and %+v", name, spell(found), tally)
			}
		}
		saysRestarted := strings.Contains(notes, "restarted")
		if tallyOf(cuts, c.truth).Found != len(c.truth) || saysRestarted != (name == "restarted") {
			t.Errorf("%s: %d cuts, and the notes %q", name, len(cuts), notes)
		}
	}
}

func TestPointsThatStopComingEndTheirGesture(t *testing.T) {
	model := modelOf(t, sim.Points)
	lines, truth := pointLines()
	feed, radar := io.Pipe()
	defer radar.Close()
	go io.WriteString(radar, pointHeader+strings.Join(lines, ""))
	got := ""
	err := Must(New(model, Options{})).Follow(t.Context(), Must(sourceOf(t, model, feed, data.Options{})),
		func(p Piece, found []Gesture) error {
			if got += spell(found); p.Event == Silent && got != "" {
				return io.ErrNoProgress
			}
			return nil
		})
	if err != io.ErrNoProgress || got != truth[0].Label+truth[1].Label+truth[2].Label {
		t.Errorf("got %q, and %v", got, err)
	}
}

func TestAModelOfCapturesKnowsTheirLayout(t *testing.T) {
	reading := motionModel().Reading()
	reading.Layout = "float64,channels=3"
	feed, _ := motionFeed(Rand(2), 200, 1)
	packed := Must(binary.Append(nil, binary.LittleEndian, feed.Re))
	opts := SourceOptions{Options: data.Options{Reading: &reading}}
	for _, sent := range []string{string(packed), strings.Join(clockedLines(feed), "")} {
		source := Must(NewSource(t.Context(), strings.NewReader(sent), opts))
		got := ""
		err := Must(New(motionModel(), Options{})).Follow(t.Context(), source, func(_ Piece, found []Gesture) error {
			got += spell(found)
			return nil
		})
		if got != "b" {
			t.Errorf("got %q, and %v", got, err)
		}
	}
}

// They have no Extent, and do not say what their classes are.
func TestModelsOfFormat1Stream(t *testing.T) {
	streamed := 0
	for _, path := range Must(filepath.Glob(filepath.Join(Root(), "pipe", "testdata", "released", "1", "*.model"))) {
		model := Must(pipe.Load(t.Context(), path))
		reading := model.Reading()
		if !model.Spec().Learns() || reading.TimeAxis() < 0 {
			continue
		}
		r, length := Must(New(model, Options{})), reading.Shape[reading.TimeAxis()]
		var found []Gesture
		const burst = 12 // its place among the pieces
		for i := range burst + 3 {
			gain := 0.01
			if i == burst {
				gain = 1
			}
			re, im := Noise(Rand(i), length, r.Width()).Data, Noise(Rand(-i-1), length, r.Width()).Data
			simd.Scale(gain, re)
			if simd.Scale(gain, im); !reading.Complex {
				im = nil
			}
			found = append(found, Must(r.PushValues(t.Context(), re, im))...)
		}
		found = append(found, Must(r.Flush(t.Context()))...)
		isOfTheBurst := func(g Gesture) bool { // a state is announced from the start
			return g.Err == nil && (g.Lasts || g.End > int64(burst*length) && g.Start < int64((burst+1)*length))
		}
		if !slices.ContainsFunc(found, isOfTheBurst) {
			t.Errorf("%s: none of %d answers is of the burst", filepath.Base(path), len(found))
		}
		streamed++
	}
	if streamed < 5 {
		t.Errorf("only %d models have a time axis", streamed)
	}
}
