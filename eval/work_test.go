package eval

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/format/npy"
	"github.com/subtend/subtend/internal/slurm"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/internal/testkit/tones"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

func newShelf(t *testing.T) Shelf {
	plan := &slurm.Plan{Parts: 1, Dir: t.TempDir()}
	Must(0, plan.MakeShelf())
	return plan.Shelf(0, func(text string) { t.Error(text) }).Share
}

// asOnACluster plans some work, and has each part done by a Work of its own. after is called as each ends.
func asOnACluster[T any](t *testing.T, opts Options, plan func(Options) (*Work[T], error), after func(part int)) T {
	planned, shelf := Must(plan(opts)), newShelf(t)
	opts.Outline = planned.Outline
	var parts [][]byte
	for part := range planned.Parts {
		task := Must(plan(opts))
		if task.Identity != planned.Identity {
			t.Fatal("a task has planned other work")
		}
		task.Shelf = shelf
		parts = append(parts, Must(task.Do(t.Context(), part)))
		after(part)
	}
	planned.Shelf = shelf
	return Must(planned.Join(t.Context(), func(k int) ([]byte, error) { return parts[k], nil }))
}

// checkParts compares a run in parts with a local one, bit for bit, and returns its report.
func checkParts(t *testing.T, set *data.Set, pipelines []string, opts Options, after func(part int)) *Report {
	t.Helper()
	plan := func(opts Options) (*Work[*Report], error) { return RunInParts(t.Context(), set, pipelines, opts, 3) }
	got := asOnACluster(t, opts, plan, after)
	after(-1)
	want := Must(Run(t.Context(), set, pipelines, opts))
	for k := range want.Results {
		if !reflect.DeepEqual(got.Results[k].Predictions, want.Results[k].Predictions) {
			t.Errorf("%s answers otherwise in parts", want.Results[k].Pipeline)
		}
	}
	if got, want := described(got), described(want); got != want {
		t.Errorf("in parts: %s\nlocally: %s", got, want)
	}
	return got
}

// described spells out a report, but for its times.
func described(r *Report) string {
	text := string(Must(json.Marshal([]any{r, r.Details})))
	return regexp.MustCompile(`"seconds":{[^}]*}`).ReplaceAllString(text, "")
}

func TestPartsGiveTheLocalScoresOfEveryKindOfPoint(t *testing.T) {
	for _, pipeline := range tones.Pipelines {
		if strings.Contains(pipeline, "cnn1") { // it is slow, and takes the same points as cnn2
			continue
		}
		train, test := tones.For(pipeline, 1)
		specs := []string{pipeline}
		work := Must(RunInParts(t.Context(), train, specs, Options{Test: test}, 1))
		work.Shelf = newShelf(t)
		part := Must(decodePart[[]savedTrial](func(k int) ([]byte, error) { return work.Do(t.Context(), k) }, 0))
		want := evaluated(t, train, test, pipeline, Options{})
		Close(t, pipeline, slices.Concat(part.Result[0].Outcome.Scores...), slices.Concat(want...), 0)
	}
}

// A filedSet is noisy tones in files, by three people. It counts how often each is loaded.
type filedSet struct {
	*data.Set
	loads []atomic.Int32
}

func writeArray(path string, a nd.Array) {
	var file bytes.Buffer
	Must(0, npy.Write(&file, a, npy.Double))
	Must(0, os.WriteFile(path, file.Bytes(), 0o666))
}

func toneOf(i, length int) nd.Array {
	m := Noise(Rand(i), 4, length)
	for k := range m.Data {
		m.Data[k] += math.Cos(float64(k * (1 + i%2)))
	}
	return m.Array()
}

// newFiledSet has enough samples for three blocks. change may alter the files before they are opened.
func newFiledSet(t *testing.T, change func(file func(i int) string)) *filedSet {
	const n = 72
	dir, manifest := t.TempDir(), "path,label,subject\n"
	file := func(i int) string { return filepath.Join(dir, fmt.Sprint(i, ".npy")) }
	for i := range n {
		writeArray(file(i), toneOf(i, 60))
		manifest += fmt.Sprintf("%d.npy,class%d,person%d\n", i, i%2, 3*i/n)
	}
	change(file)
	Must(0, os.WriteFile(filepath.Join(dir, "manifest.csv"), []byte(manifest), 0o666))
	s := &filedSet{Must(data.Open(t.Context(), dir, data.Options{})), make([]atomic.Int32, n)}
	for i, sample := range s.Samples {
		s.Samples[i].Load = func(ctx context.Context) (nd.Array, error) {
			s.loads[i].Add(1)
			return sample.Load(ctx)
		}
	}
	return s
}

func unchanged(func(int) string) {}

// takeLoaded returns how many of the samples were loaded since the last call.
func (s *filedSet) takeLoaded() (count int) {
	for i := range s.loads {
		count += int(min(1, s.loads[i].Swap(0)))
	}
	return count
}

func TestOnlyTheFirstOfThePartsReadsTheSamples(t *testing.T) {
	set := newFiledSet(t, unchanged)
	var loaded []int // by each part, and then to join them
	opts := Options{Personal: Personal{Adapt: AdaptAll}}
	checkParts(t, set.Set, []string{"auto"}, opts, func(int) { loaded = append(loaded, set.takeLoaded()) })
	if want := []int{len(set.Samples), 0, 0, 0}; !slices.Equal(loaded, want) {
		t.Errorf("the parts and their joining loaded %v samples, and not %v", loaded, want)
	}
}

// The first plan rests on all the people. Without the one whose recordings are long, auto wants other fronts.
func TestPartsShareTheFrontsThatAFoldAdds(t *testing.T) {
	set := newFiledSet(t, func(file func(int) string) {
		for i := range 72 {
			writeArray(file(i), toneOf(i, []int{20, 24, 300}[i/24]))
		}
	})
	Must(newComparison(t.Context(), set.Set, []string{"auto"}, Options{}))
	const bySurveyAndProbe = 2
	if !slices.ContainsFunc(nd.Range(72), func(i int) bool { return set.loads[i].Load() > bySurveyAndProbe }) {
		t.Fatal("no fold has added a front")
	}
	checkParts(t, set.Set, []string{"auto"}, Options{}, func(part int) {
		if loaded := set.takeLoaded(); part != 0 && loaded > 0 {
			t.Errorf("part %d loaded %d samples", part, loaded)
		}
	})
}

func withFaults(file func(int) string) {
	Must(0, os.WriteFile(file(3), []byte("no array"), 0o666))
	writeArray(file(5), nd.Real(toneOf(5, 60).Re, 4, 6, 10))
	writeArray(file(7), nd.Real(make([]float64, 240), 4, 60))
	writeArray(file(41), toneOf(1, 60))
	for i := 48; i < 72; i++ { // so that a fold is lost
		Must(0, os.Truncate(file(i), 200))
	}
}

func TestPartsReportFaultsNotesAndCopies(t *testing.T) {
	set, pipelines := newFiledSet(t, withFaults), []string{"flat | pca(dim=4) | euclid | knn"}
	for _, details := range []bool{false, true} {
		r := checkParts(t, set.Set, pipelines, Options{SkipBad: true, Details: details}, func(int) {})
		if len(r.Skipped) != 26 || r.Duplicates != 1 || !strings.Contains(fmt.Sprint(r.Notes), "one value throughout") {
			t.Errorf("skipped %q, with %d copies and the notes %q", r.Skipped, r.Duplicates, r.Notes)
		}
	}
	work := Must(RunInParts(t.Context(), set.Set, pipelines, Options{}, 3))
	work.Shelf = newShelf(t)
	Refuses(t, second(work.Do(t.Context(), 1)), "3.npy")
}

func TestPartsOfATransformGiveTheLocalDistances(t *testing.T) {
	set, spec := newFiledSet(t, withFaults), Must(pipe.Parse("flat | euclid"))[0]
	plan := func(opts Options) (*Work[*Transformed], error) {
		return TransformInParts(t.Context(), set.Set, spec, opts, 4)
	}
	opts := Options{SkipBad: true}
	got, want := asOnACluster(t, opts, plan, func(int) {}), Must(Transform(t.Context(), set.Set, spec, opts))
	if !slices.Equal(got.Names, want.Names) || !slices.Equal(got.Skipped, want.Skipped) {
		t.Fatalf("the parts used %q and skipped %q", got.Names, got.Skipped)
	}
	for i := range want.Len {
		Close(t, "distances", got.Entry(i).Re, want.Entry(i).Re, 0)
	}
}

func TestPartsBelongToTheBytesOfTheFiles(t *testing.T) {
	set := newFiledSet(t, unchanged)
	plan := func(opts Options) *Work[*Report] {
		return Must(RunInParts(t.Context(), set.Set, []string{"flat | euclid | knn"}, opts, 3))
	}
	first, file := plan(Options{}), set.Samples[71].File // which planning does not load
	if plan(Options{Seed: 2}).Identity == first.Identity || plan(Options{SkipBad: true}).Identity == first.Identity {
		t.Error("other options have the same identity")
	}
	date := Must(os.Stat(file)).ModTime()
	Must(0, os.Chtimes(file, date, date.Add(time.Hour)))
	if plan(Options{Outline: first.Outline}).Identity != first.Identity {
		t.Error("a new date alone has changed the identity")
	}

	writeArray(file, toneOf(100, 60))
	Must(0, os.Chtimes(file, date, date))
	if plan(Options{}).Identity == first.Identity {
		t.Error("other values of the same size and date have the same identity")
	}
	Must(0, os.Chtimes(file, date, date.Add(time.Hour)))
	if plan(Options{Outline: first.Outline}).Identity == first.Identity {
		t.Error("a task has taken a changed file on trust")
	}
	first.Shelf = newShelf(t)
	Refuses(t, second(first.Do(t.Context(), 0)), "71.npy has changed")
}

func TestPartsThatLeftOutOtherSamplesAreNotJoined(t *testing.T) {
	set := newFiledSet(t, unchanged)
	plan := func() *Work[*Report] {
		return Must(RunInParts(t.Context(), set.Set, []string{"flat | euclid | knn"}, Options{SkipBad: true}, 2))
	}
	sound, unlucky := plan(), plan()
	parts := [][]byte{Must(sound.Do(t.Context(), 0))}
	set.Samples[9].Load = func(context.Context) (nd.Array, error) { return nd.Array{}, os.ErrDeadlineExceeded }
	parts = append(parts, Must(unlucky.Do(t.Context(), 1)))
	_, err := sound.Join(t.Context(), func(k int) ([]byte, error) { return parts[k], nil })
	Refuses(t, err, "part 1 left out other samples")
}
