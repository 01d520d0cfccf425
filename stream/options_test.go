package stream

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/lowpass"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// namedModel takes 64 time samples of x and y at 100 Hz. In class a, x is the louder, and in class b, y.
func namedModel(t *testing.T) *pipe.Model {
	var clips []nd.Array
	for i := range 8 {
		clip := loudOn(Rand(i), i%2, 2, 64)
		clip.Axes, clip.Rate = []nd.Axis{{Role: nd.Time}, {Names: []string{"x (g)", "y (g)"}}}, 100
		clips = append(clips, clip)
	}
	set := Must(data.FromArrays(clips, slices.Repeat([]string{"a", "b"}, 4)))
	return Must(eval.Train(t.Context(), set, "cov | logeuclid | mdm", eval.Options{})).Model
}

func drain(feed Feed) (values []float64, err error) {
	for {
		re, _, err := feed()
		if err != nil {
			return values, err
		}
		values = append(values, re...)
	}
}

func TestChannelsAndRateReachATextFeed(t *testing.T) {
	model, want := namedModel(t), Noise(Rand(9), 50, 2)
	// read sends each row by a format, whose operands are x, y, noise, and the time in milliseconds at 50 Hz.
	read := func(header, format string, opts Options) ([]float64, error) {
		rng := Rand(3)
		for row := range want.Rows {
			header += fmt.Sprintf("\n"+format, want.Row(row)[0], want.Row(row)[1], rng.Float64(), 20*row)
		}
		return drain(Must(New(model, opts)).Lines(strings.NewReader(header)))
	}
	listing := func(list string) Options { return Options{Channels: strings.Split(list, ",")} }
	for _, c := range []struct {
		header, format string
		opts           Options
	}{
		{"u,v,w", "%[2]v,%[3]v,%[1]v", listing("w,U")},
		{"u v w", "%[2]v %[3]v %[1]v", listing("3,1")},
		{"", "%[3]v,%[2]v,%[3]v,%[1]v", listing("4,2")},
		{"", "p:%[1]v q:%[3]v r:%[2]v", listing("p,r")},
		{"y,x,z", "%[2]v,%[1]v,%[3]v", listing("y,x")},
		{"", "%[1]v,%[2]v", listing("x (g),y (g)")},
		{"ms,x,y", "%[4]v,%[1]v,%[2]v", Options{Rate: 100}},
		{"%Sample Rate = 50 Hz", "%[1]v,%[2]v", Options{Rate: 100}},
		{"ms,u,v", "%[4]v,%[2]v,%[1]v", Options{Rate: 100, Channels: []string{"2", "1"}}},
	} {
		got, err := read(c.header, c.format, c.opts)
		if err != io.EOF || !slices.Equal(got, want.Data) {
			t.Errorf("%q with %v: got %d values, and %v", c.header, c.opts, len(got), err)
		}
	}
	converted, _ := read("u (mg),v (mg)", "%[1]v,%[2]v", listing("u,v"))
	Within(t, "in g", converted[0], want.Data[0]/1000, 1e-12)

	for _, c := range []struct {
		header, format string
		opts           Options
		refusal        string
	}{
		{"gx gy", "%[1]v %[2]v", Options{}, "in the right order with --channels"},
		{"ms,x,y", "%[4]v,%[1]v,%[2]v", Options{}, "--rate"},
		{"%Sample Rate = 50 Hz", "%[1]v,%[2]v", Options{}, "sampled at 50 Hz"},
		{"z,x,y", "%[3]v,%[1]v,", Options{}, `line 2, column 3: "" is not a number`},
		{"u,v", "%[1]v,%[2]v", listing("u,w"), `no column "w"`},
		{"u,v", "%[1]v,%[2]v", listing("1,3"), "no signal number 3"},
		{"", "ok,%[1]v,%[2]v", listing("1,2"), "does not hold numbers"},
		{"", "%[1]v,%[2]v,%[3]v", listing("1,2,3"), "the model takes 2"},
	} {
		_, err := read(c.header, c.format, c.opts)
		Refuses(t, err, c.refusal)
	}
}

func TestChannelsAndRateReachABinaryFeed(t *testing.T) {
	model := namedModel(t)
	packed := Must(binary.Append(nil, binary.LittleEndian, []int16{1, 2, 3, 4, 5, 6}))
	r := Must(New(model, Options{Channels: []string{"3", "1"}, Rate: 100}))
	got, _ := drain(Must(r.Binary(bytes.NewReader(packed), "int16,channels=3,rate=50")))
	Close(t, "picked", got, []float64{3, 1, 6, 4}, 0)
	_, err := r.Binary(bytes.NewReader(packed), "int16,channels=2")
	Refuses(t, err, "numbers from 1 to 2")
}

func TestAComplexModelTakesIAndQFromListedColumns(t *testing.T) {
	rng := Rand(1)
	tone := func() nd.Array {
		return nd.Array{Shape: []int{32}, Re: Noise(rng, 1, 32).Data, Im: Noise(rng, 1, 32).Data}
	}
	set := Must(data.FromArrays([]nd.Array{tone(), tone(), tone(), tone()}, []string{"a", "b", "a", "b"}))
	model := Must(eval.Train(t.Context(), set, "db | flat | euclid | knn(k=1)", eval.Options{})).Model
	re, im, err := Must(New(model, Options{Channels: []string{"3", "1"}})).Lines(strings.NewReader("5,6,7\n"))()
	if err != nil || re[0] != 7 || im[0] != 5 {
		t.Errorf("got %v and %v, and %v", re, im, err)
	}
	_, _, err = Must(New(model, Options{})).Lines(strings.NewReader("5\n6\n"))()
	Refuses(t, err, "numbers that the model takes")
}

func TestAFasterFeedLosesWhatWouldFoldBack(t *testing.T) {
	const rate, slowTone, fastTone = 250, 5, 90 // Hz; the fast one would fold back to 10
	d := downsampler{rate: rate, step: rate / 100.0, width: 1}
	var got, want []float64
	for i := range 1000 {
		turns := 2 * math.Pi * float64(i) / rate
		d.add([]float64{math.Sin(slowTone*turns) + math.Sin(fastTone*turns)}, nil)
		if d.isReady() {
			want = append(want, math.Sin(2*math.Pi*slowTone*float64(d.made)/100))
			re, _ := d.next()
			got = append(got, re...)
		}
	}
	Close(t, "the slow tone", got[lowpass.Lobes:], want[lowpass.Lobes:], 0.005)
	if len(got) != 400-lowpass.Lobes || len(d.re) > 3*2*lowpass.Lobes {
		t.Errorf("it made %d time samples, and holds %d", len(got), len(d.re))
	}
}

func TestTimesCountTheTimeSamplesOfAFasterFeed(t *testing.T) {
	model := namedModel(t)
	values := slices.Concat(loudOn(Rand(1), 0, 2, 128).Re, loudOn(Rand(2), 1, 2, 128).Re)
	values[40] = math.NaN()
	text := "%Sample Rate = 200 Hz\n"
	for sample := range slices.Chunk(values, 2) {
		text += fmt.Sprintln(sample[0], sample[1])
	}
	stated := Must(New(model, Options{Window: 64, Hop: 64, Rate: 200}))
	titled := Must(New(model, Options{Window: 64, Hop: 64}))
	for r, feed := range map[*Recogniser]string{stated: strings.Replace(text, "200", "50", 1), titled: text} {
		got := ""
		Must(0, r.Follow(t.Context(), r.Lines(strings.NewReader(feed)), func(found []Gesture) error {
			for _, g := range found {
				got += fmt.Sprintf("%d-%d %s, ", g.Start, g.End, g.Label)
			}
			return nil
		}))
		heard, damaged := r.Position()
		if got != "0-128 a, 128-256 b, " || heard != 256 || damaged != 1 || r.Rate() != 200 {
			t.Errorf("got %q from %d time samples at %g Hz, with %d damaged", got, heard, r.Rate(), damaged)
		}
	}
	_, err := New(model, Options{Rate: 50})
	Refuses(t, err, "trained at 100 Hz")
}

func TestTruthHasOneSpellingOfAnAccent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "truth.csv")
	Must(0, os.WriteFile(path, []byte("start,end,label\n0,5,leve\u0301\n"), 0o666))
	if got := Must(ReadIntervals(path))[0].Label; got != "lev\u00e9" {
		t.Errorf("got %+q", got)
	}
}

func TestARateThatWasOverruledInTrainingIsOverruledInAFeed(t *testing.T) {
	var clips []nd.Array
	for i := range 8 {
		clip := loudOn(Rand(i), i%2, 2, 64).WithRoles(nd.Time, nd.Channel)
		clip.Rate = 200
		clips = append(clips, clip)
	}
	set := Must(data.FromArrays(clips, slices.Repeat([]string{"a", "b"}, 4)))
	Must(0, set.Apply(t.Context(), data.Options{Rate: 100}))
	r := Must(New(Must(eval.Train(t.Context(), set, "cov | logeuclid | mdm", eval.Options{})).Model, Options{}))
	_, _, err := r.Lines(strings.NewReader("%Sample Rate = 200 Hz\n1,2\n3,1\n"))()
	if err != nil || r.Rate() != 100 {
		t.Errorf("the feed is taken at %g Hz, with %v", r.Rate(), err)
	}
}
