package stream

import (
	"bytes"
	"encoding/csv"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/sim"
)

// The benchmarks here give the figures for live feeds in docs/figures.md:
//
//	go test ./stream -run NONE -bench Figures -benchtime 1x -cpu 1

// A score adds up some replays.
type score struct {
	gestures, right, extra int
	delay                  float64 // summed over those that were found
	found                  int
	heard                  int64
	spent                  time.Duration
}

// replay adds what a Recogniser makes of a feed, which play gives it.
func (s *score) replay(model *pipe.Model, truth []Interval, play func(*Recogniser) []Gesture) []Gesture {
	r, began := Must(New(model, Options{})), time.Now()
	found := play(r)
	s.spent += time.Since(began)
	heard, _ := r.Position()
	t := tallyOf(found, truth)
	s.gestures, s.right, s.extra = s.gestures+t.Gestures, s.right+t.Right, s.extra+t.FalseAlarms
	s.found, s.delay, s.heard = s.found+t.Found, s.delay+t.Delay()*float64(t.Found), s.heard+heard
	return found
}

func (s score) percent(count int) float64 { return 100 * float64(count) / float64(s.gestures) }

// report takes the feed's time samples a second.
func (s score) report(b *testing.B, rate float64) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(s.heard)/rate/s.spent.Seconds(), "x-real-time")
	if s.gestures == 0 {
		b.ReportMetric(float64(s.extra), "named")
		return
	}
	b.ReportMetric(float64(s.gestures), "true")
	b.ReportMetric(s.percent(s.right), "%right")
	b.ReportMetric(s.percent(s.extra), "%extra")
	b.ReportMetric(s.delay/float64(s.found)/rate, "s-delay")
}

func pushing(t testing.TB, feed nd.Array) func(*Recogniser) []Gesture {
	return func(r *Recogniser) []Gesture {
		return append(Must(r.Push(t.Context(), feed)), Must(r.Flush(t.Context()))...)
	}
}

// opening replays a file as the command does.
func opening(t testing.TB, path string) func(*Recogniser) []Gesture {
	return func(r *Recogniser) (all []Gesture) {
		source := Must(Open(t.Context(), path, SourceOptions{Options: data.Options{Reading: &r.reading}}))
		defer source.Close()
		Must(0, r.Follow(t.Context(), source, func(_ Piece, found []Gesture) error {
			all = append(all, found...)
			return nil
		}))
		return all
	}
}

// A clipSet is a public set of clips with loose margins, some of which are background.
type clipSet struct {
	name       string
	read       data.Options
	background []string // the first is rest
	rate       float64
}

var (
	wand = clipSet{"wand", data.Options{Paths: "{label}.*.csv"}, []string{"_idle", "_unknown"}, 100}
	// Its author states no frame rate, so 30 a second is assumed.
	rangeDoppler = clipSet{"range-doppler", data.Options{
		Var: "DS1", Axes: []nd.Role{nd.Channel, nd.Doppler, nd.RangeBin, nd.Time},
	}, []string{"background"}, 30}
)

// A clip has time first.
type clip struct {
	nd.Array
	label string // empty for background
}

// A heldOut is a model, and the clips that it has not seen.
type heldOut struct {
	model      *pipe.Model
	gestures   []clip // in a random order
	background map[string][]clip
}

// holdOut trains on 35 clips of each class. The others are a run of neighbours, which each turn moves along.
func (c clipSet) holdOut(t testing.TB, turn int) heldOut {
	const trained = 35
	set := Must(data.Open(t.Context(), PublicData(t, c.name), c.read))
	byClass := map[string][]data.Sample{}
	for _, s := range set.Samples {
		byClass[s.Label] = append(byClass[s.Label], s)
	}
	var test []data.Sample
	set.Samples = slices.DeleteFunc(set.Samples, func(s data.Sample) bool {
		class := byClass[s.Label]
		at := slices.IndexFunc(class, func(other data.Sample) bool { return other.Name == s.Name })
		isTest := (at+turn*(len(class)-trained))%len(class) >= trained
		if isTest {
			test = append(test, s)
		}
		return isTest
	})
	h := heldOut{background: map[string][]clip{}}
	h.model = Must(eval.Train(t.Context(), set, "auto", eval.Options{Seed: 1, Background: c.background})).Model
	reading := h.model.Reading()
	for _, at := range Rand(turn).Perm(len(test)) {
		s := test[at]
		one := Must(reading.Conform(Must(s.Read(t.Context())))).MoveAxis(reading.TimeAxis(), 0)
		if slices.Contains(c.background, s.Label) {
			h.background[s.Label] = append(h.background[s.Label], clip{Array: one})
		} else {
			h.gestures = append(h.gestures, clip{one, s.Label})
		}
	}
	return h
}

// between returns a feed with a clip of each of some background classes before each gesture, and after the last.
func (h heldOut) between(rng *rand.Rand, classes ...string) (nd.Array, []Interval) {
	var clips []clip
	for i := range len(h.gestures) + 1 {
		for _, class := range classes {
			one := h.background[class][rng.IntN(len(h.background[class]))]
			// Some of it is left out, so that no gesture lies in step with the windows.
			one.Array = one.Between(0, one.Shape[0]-rng.IntN(one.Shape[0]/4))
			clips = append(clips, one)
		}
		clips = append(clips, h.gestures[i:min(i+1, len(h.gestures))]...)
	}
	return joined(clips)
}

func joined(clips []clip) (feed nd.Array, truth []Interval) {
	feed = nd.Array{Shape: slices.Clone(clips[0].Shape), Axes: clips[0].Axes}
	feed.Shape[0] = 0
	for _, one := range clips {
		start := int64(feed.Shape[0])
		feed.Re, feed.Shape[0] = append(feed.Re, one.Re...), feed.Shape[0]+one.Shape[0]
		if one.label != "" {
			truth = append(truth, Interval{start, int64(feed.Shape[0]), one.label})
		}
	}
	return feed, truth
}

func benchmarkClips(b *testing.B, c clipSet, turns int, feeds map[string][]string) {
	scores := map[string]*score{"back-to-back": {}}
	for name := range feeds {
		scores[name] = new(score)
	}
	alone := 0
	for turn := range turns {
		h := c.holdOut(b, turn)
		for name, s := range scores {
			feed, truth := h.between(Rand(turn), feeds[name]...)
			s.replay(h.model, truth, pushing(b, feed))
		}
		for _, one := range h.gestures {
			if p := Must(h.model.Predict(b.Context(), one.Array)); p.Label == one.label && !p.Unknown {
				alone++
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(scores)) {
		b.Run(name, func(b *testing.B) {
			scores[name].report(b, c.rate)
			b.ReportMetric(scores[name].percent(alone), "%right-as-clips")
		})
	}
}

func BenchmarkFiguresWand(b *testing.B) {
	benchmarkClips(b, wand, 3, map[string][]string{
		"rest": {"_idle"}, "rest-and-movement": {"_idle", "_unknown", "_idle"}, "movement": {"_unknown"},
	})
}

func BenchmarkFiguresRangeDoppler(b *testing.B) {
	benchmarkClips(b, rangeDoppler, 8, map[string][]string{"rest": {"background"}})
}

func TestWandGesturesGetOneAnswerEach(t *testing.T) {
	h := wand.holdOut(t, 0)
	feed, truth := h.between(Rand(0), "_idle")
	var s score
	if s.replay(h.model, truth, pushing(t, feed)); s.percent(s.right) < 90 || s.percent(s.extra) > 10 {
		t.Errorf("%+v", s)
	}
}

// pointsModel has seen all the people but one, whose samples it returns.
func pointsModel(t testing.TB, person string) (model *pipe.Model, unseen []data.Sample) {
	read := data.Options{Paths: "{subject}/{label}_*.csv"}
	set := Must(data.Open(t.Context(), PublicData(t, "mhomeges-points", "gestures"), read))
	isUnseen := func(s data.Sample) bool { return s.Columns[data.Subject] == person }
	unseen = slices.DeleteFunc(slices.Clone(set.Samples), func(s data.Sample) bool { return !isUnseen(s) })
	set.Samples = slices.DeleteFunc(set.Samples, isUnseen)
	return Must(eval.Train(t.Context(), set, "auto", eval.Options{Seed: 1})).Model, unseen
}

const pointsRate = 10

func BenchmarkFiguresPoints(b *testing.B) {
	model, _ := pointsModel(b, "805")
	whole := func(name string) string { return PublicData(b, "mhomeges-points", "continuous", name+".csv") }
	b.Run("gestures", func(b *testing.B) {
		var s score
		for _, name := range []string{"clap", "push", "up"} {
			s.replay(model, Must(ReadIntervals(whole("truth_"+name))), opening(b, whole("point_805_1.2m_"+name)))
		}
		s.report(b, pointsRate)
	})
	for _, person := range []string{"804", "805"} {
		b.Run("tiny-"+person, func(b *testing.B) {
			var s score
			s.replay(model, nil, opening(b, whole("point_"+person+"_tiny")))
			s.report(b, pointsRate)
		})
	}
}

// BenchmarkFiguresOtherPeople joins all the clips of one person, with two seconds of empty frames between them.
func BenchmarkFiguresOtherPeople(b *testing.B) {
	for _, person := range []string{"804", "807", "811"} {
		model, unseen := pointsModel(b, person)
		var rows []float64
		var truth []Interval
		start, alone := 0.0, 0
		for _, at := range Rand(1).Perm(len(unseen)) {
			points := Must(unseen[at].Read(b.Context()))
			if p := Must(model.Predict(b.Context(), points)); p.Label == unseen[at].Label && !p.Unknown {
				alone++
			}
			for point := range slices.Chunk(inRows(points), points.Shape[0]) {
				rows = append(append(rows, start+point[0]), point[1:]...)
			}
			end := rows[len(rows)-points.Shape[0]] + 1
			truth = append(truth, Interval{int64(start), int64(end), unseen[at].Label})
			start = end + 2*pointsRate
		}
		b.Run(person, func(b *testing.B) {
			var s score
			s.replay(model, truth, pushing(b, pointsMatrix(rows, model.Reading().Channels(), 0)))
			s.report(b, pointsRate)
			b.ReportMetric(s.percent(alone), "%right-as-clips")
		})
	}
}

// poses returns the stretches of a recording's last column.
func poses(path string) (truth []Interval) {
	for at, row := range Must(csv.NewReader(bytes.NewReader(Must(os.ReadFile(path)))).ReadAll()) {
		if label := row[len(row)-1]; at == 0 || label != truth[len(truth)-1].Label {
			truth = append(truth, Interval{Start: int64(at), Label: label})
		}
		truth[len(truth)-1].End = int64(at) + 1
	}
	return truth
}

// replayPoses trains on a person's first session, and replays each recording of the second.
// It returns how many answers there were, and for what share of the time the latest one was right.
func (s *score) replayPoses(t testing.TB, person string) (answers int, rightFor int64) {
	read := data.Options{Paths: "*.txt", LabelColumn: "9", Window: data.Span{Length: 50}, Hop: data.Span{Length: 200}}
	set := Must(data.Open(t.Context(), PublicData(t, "myo", person+"-1"), read))
	model := Must(eval.Train(t.Context(), set, "auto", eval.Options{Seed: 1})).Model
	for _, path := range Must(filepath.Glob(filepath.Join(PublicData(t, "myo", person+"-2"), "*.txt"))) {
		truth := poses(path)
		found := s.replay(model, truth, opening(t, path))
		answers += len(found)
		for i, g := range found {
			held := cut{g.Heard, truth[len(truth)-1].End}
			if i+1 < len(found) {
				held.end = found[i+1].Heard
			}
			for _, in := range truth {
				if in.Label == g.Label && !g.Unknown {
					rightFor += max(0, held.shared(cut{in.Start, in.End}))
				}
			}
		}
	}
	return answers, rightFor
}

func BenchmarkFiguresMyo(b *testing.B) {
	const rate = 200
	for _, person := range []string{"12345", "21547", "45612", "54321", "78945"} {
		b.Run(person, func(b *testing.B) {
			var s score
			answers, rightFor := s.replayPoses(b, person)
			s.report(b, rate)
			b.ReportMetric(float64(answers)/float64(s.gestures), "answers/change")
			b.ReportMetric(100*float64(rightFor)/float64(s.heard), "%of-time-right")
		})
	}
}

// wholeRecording returns a model that has seen none of a recording, the recording, and the clips cut from it.
func wholeRecording(t testing.TB, name string) (model *pipe.Model, path string, truth []Interval) {
	const sweepsInFrame = 16
	set := Must(data.Open(t.Context(), PublicData(t, "acconeer"), data.Options{}))
	set.Samples = slices.DeleteFunc(set.Samples, func(s data.Sample) bool {
		if s.Columns["recording"] == name {
			at := func(column string) int64 { return sweepsInFrame * int64(Must(strconv.Atoi(s.Columns[column]))) }
			truth = append(truth, Interval{at("start_frame"), at("end_frame"), s.Label})
		}
		return s.Columns["recording"] == name
	})
	model = Must(eval.Train(t.Context(), set, "auto", eval.Options{Seed: 1})).Model
	return model, PublicData(t, "acconeer", "continuous", name+".npy"), truth
}

var wholeRecordings = []string{"label_tap_in_idx_3", "label_tap_out_idx_3"}

func TestWholeRadarRecordings(t *testing.T) {
	for _, name := range wholeRecordings {
		model, path, truth := wholeRecording(t, name)
		var s score
		if s.replay(model, truth, opening(t, path)); s.found < s.gestures || s.percent(s.right) < 95 || s.extra > 3 {
			t.Errorf("%s: %+v", name, s)
		}
	}
}

func BenchmarkFiguresAcconeer(b *testing.B) {
	const rate = 950
	for _, name := range wholeRecordings {
		model, path, truth := wholeRecording(b, name)
		b.Run(name, func(b *testing.B) {
			var s score
			s.replay(model, truth, opening(b, path))
			s.report(b, rate)
		})
	}
}

// BenchmarkFiguresCubes replays a simulated radar's raw frames, which are the heaviest feed.
func BenchmarkFiguresCubes(b *testing.B) {
	var packed []byte
	var layout string
	for _, take := range Must(smallStudy.Takes()) {
		var more []byte
		more, layout = captured(atRest(take.Cube()))
		packed = append(packed, more...)
	}
	var s score
	s.replay(modelOf(b, sim.Cubes), nil, func(r *Recogniser) []Gesture {
		found, _ := follow(b, r, bytes.NewReader(packed), data.Options{Layout: layout})
		return found
	})
	s.report(b, sim.FrameRate)
}
