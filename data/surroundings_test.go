package data

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// reachOf lists how many time samples each sample has before it and after it, of up to so many.
func reachOf(t *testing.T, set *Set, most int) string {
	var all []string
	for _, s := range set.Samples {
		a := Must(s.Read(t.Context()))
		wide, lead, err := a.Widened(t.Context(), most, most)
		all = append(all, fmt.Sprint(lead, "+", Must(wide, err).Length()-lead-a.Length()))
	}
	return strings.Join(all, " ")
}

func TestSurroundingsEndWhereTheRecordingBreaks(t *testing.T) {
	from := func(row int, before, after any) func(int) any {
		return func(at int) any { return map[bool]any{false: before, true: after}[at >= row] }
	}
	late := func(row int) any { return 10*row + 5000*(row/40) }
	takes := strings.Repeat(string(written("", "%v,%v,%v", motion(1, 40)))+"\n", 3)
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"a change of label is none": {
			written("x,y,z,label\n", "%v,%v,%v,%v", motion(1, 80), from(40, "up", "down")), "0+30 20+30 30+20 30+0",
		},
		"another person": {
			written("x,y,z,subject\n", "%v,%v,%v,%v", motion(1, 80), from(40, "ann", "bo")), "0+20 20+0 0+20 20+0",
		},
		"a gap":        {written("x,y,z,ms\n", "%v,%v,%v,%v", motion(1, 80), late), "0+20 20+0 0+20 20+0"},
		"another take": {[]byte(takes), "0+20 20+0 0+20 20+0 0+20 20+0"},
	} {
		inFolder(t, files{"a.csv": c.file})
		set := opened(t, "a.csv", Options{Window: Span{Length: 20}, Hop: Span{Length: 20}})
		if got := reachOf(t, set, 30); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestSurroundingsEndAtAMissingValue(t *testing.T) {
	long := motion(1, 100)
	long.Re[3*25+1], long.Re[3*68] = math.NaN(), math.Inf(1)
	inFolder(t, files{"a.npy": npyFile(long), "manifest.csv": []byte("path,label,start,end\na.npy,up,40,60\n")})
	set := opened(t, ".", Options{Axes: []nd.Role{nd.Time, nd.Channel}})
	if got := reachOf(t, set, 30); got != "14+8" {
		t.Errorf("got %s", got)
	}
}

func TestWindowsOfAnEpochReachPastIt(t *testing.T) {
	inFolder(t, files{"a.edf": edfFile("C1", "C2")})
	opts := Options{Epoch: [2]float64{0, 1}, Events: map[string]string{"T1": "up"}, Window: Span{Length: 1}}
	if got := reachOf(t, opened(t, "a.edf", opts), 4); got != "2+4 3+4" {
		t.Errorf("got %s", got)
	}
}

func TestSurroundingsFollowTheirSample(t *testing.T) {
	inFolder(t, files{
		"a.edf": edfFile("C1", "C2"),
		"b.csv": bytes.Repeat(append(written("", "%v,%v,%v", motion(1, 40)), '\n'), 3),
	})
	opts := Options{Epoch: [2]float64{0, 1}}
	sample := Must(opened(t, "a.edf", opts).Samples[0].Read(t.Context()))
	lengthOf := func(a nd.Array) float64 {
		wide, _, err := a.Widened(t.Context(), 1, 1)
		return float64(Must(wide, err).Length())
	}
	opts.Channels = []string{"C2", "C1"}
	reading := trainedOn(t, "a.edf", opts)
	Within(t, "with its channels reordered", lengthOf(Must(reading.Conform(sample))), 4, 0)
	reading.Continuous = false
	Within(t, "for a model of samples that came cut", lengthOf(Must(reading.Conform(sample))), 2, 0)
	sample.Re[0]++
	Within(t, "once its values are changed", lengthOf(sample), 2, 0)
	if trainedOn(t, "b.csv", Options{}).Continuous {
		t.Error("takes were taken for a continuous recording")
	}
}

func TestAFasterRecordingIsResampledBeforeItIsCut(t *testing.T) {
	fast := brainVision("fast", "C3", "C4").edited("fast.vmrk", "New Segment,,21", "Comment,,21")
	inFolder(t, fast)
	opts := Options{Epoch: [2]float64{0, 0.8}, Events: map[string]string{"S1": "up"}}
	reading := trainedOn(t, "fast.vhdr", opts)
	reading.Rate, reading.Shape[1] = 5, 4
	whole := Must(ReadRecording(t.Context(), "fast.vhdr", Options{Reading: reading}))
	epoch := Must(opened(t, "fast.vhdr", Options{Reading: reading}).Samples[0].Read(t.Context()))
	wide, lead, err := epoch.Widened(t.Context(), 100, 100)
	Close(t, "the epoch with all its surroundings", Must(wide, err).Re, whole.Re, 0)
	Within(t, "its start", float64(lead), 3, 0)
}
