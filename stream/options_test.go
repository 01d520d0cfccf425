package stream

import (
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

func sourceOf(t testing.TB, model *pipe.Model, feed io.Reader, read data.Options) (*Source, error) {
	if model != nil {
		read.Reading = new(model.Reading())
	}
	return NewSource(t.Context(), feed, SourceOptions{Options: read})
}

// drain returns all the values of a feed that a model takes, each real part before its imaginary one.
func drain(t testing.TB, model *pipe.Model, feed string, read data.Options) (values []float64, err error) {
	source, err := sourceOf(t, model, strings.NewReader(feed), read)
	if err != nil {
		return nil, err
	}
	err = Must(New(model, Options{Rate: read.Rate})).Follow(t.Context(), source, func(p Piece, _ []Gesture) error {
		values = slices.Concat(values, p.Re, p.Im)
		return nil
	})
	return values, err
}

// follow returns what a Recogniser makes of a feed, and the notes on it.
func follow(t testing.TB, r *Recogniser, feed io.Reader, read data.Options) (all []Gesture, notes string) {
	Must(0, r.Follow(t.Context(), Must(sourceOf(t, r.model, feed, read)), func(p Piece, found []Gesture) error {
		all = append(all, found...)
		if p.Note != "" && p.Event != Silent && p.Event != Garbled && p.Event != Resumed {
			notes += p.Note + "\n"
		}
		return nil
	}))
	return all, notes
}

func TestChannelsAndRateReachATextFeed(t *testing.T) {
	model, want := namedModel(t), Noise(Rand(9), 50, 2)
	// read sends each row by a format, whose operands are x, y, noise, and the time in milliseconds at 50 Hz.
	read := func(header, format string, opts data.Options) ([]float64, error) {
		rng := Rand(3)
		for row := range want.Rows {
			header += fmt.Sprintf("\n"+format, want.Row(row)[0], want.Row(row)[1], rng.Float64(), 20*row)
		}
		return drain(t, model, header, opts)
	}
	listing := func(list string) data.Options { return data.Options{Channels: strings.Split(list, ",")} }
	for _, c := range []struct {
		header, format string
		opts           data.Options
	}{
		{"u,v,w", "%[2]v,%[3]v,%[1]v", listing("w,U")},
		{"u v w", "%[2]v %[3]v %[1]v", listing("3,1")},
		{"", "%[3]v,%[2]v,%[3]v,%[1]v", listing("4,2")},
		{"", "p:%[1]v q:%[3]v r:%[2]v", listing("p,r")},
		{"y,x,z", "%[2]v,%[1]v,%[3]v", listing("y,x")},
		{"", "%[1]v,%[2]v", listing("x (g),y (g)")},
		{"ms,x,y", "%[4]v,%[1]v,%[2]v", data.Options{Rate: 100}},
		{"%Sample Rate = 50 Hz", "%[1]v,%[2]v", data.Options{Rate: 100}},
		{"ms,u,v", "%[4]v,%[2]v,%[1]v", data.Options{Rate: 100, Channels: []string{"2", "1"}}},
	} {
		got, err := read(c.header, c.format, c.opts)
		if err != nil || !slices.Equal(got, want.Data) {
			t.Errorf("%q with %v: got %d values, and %v", c.header, c.opts, len(got), err)
		}
	}
	converted, _ := read("u (mg),v (mg)", "%[1]v,%[2]v", listing("u,v"))
	Within(t, "in g", converted[0], want.Data[0]/1000, 1e-12)

	for _, c := range []struct {
		header, format string
		opts           data.Options
		refusal        string
	}{
		{"gx gy", "%[1]v %[2]v", data.Options{}, "in the right order with --channels"},
		{"ms,x,y", "%[4]v,%[1]v,%[2]v", data.Options{}, "--rate"},
		{"%Sample Rate = 50 Hz", "%[1]v,%[2]v", data.Options{}, "sampled at 50 Hz"},
		{"z,x,y", "%[3]v,%[1]v,", data.Options{}, `line 2, column 3: "" is not a number`},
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
	read := data.Options{Channels: []string{"3", "1"}, Rate: 100, Layout: "int16,channels=3,rate=50"}
	got, _ := drain(t, model, string(packed), read)
	Close(t, "picked", got, []float64{3, 1, 6, 4}, 0)
	read.Layout = "int16,channels=2"
	_, err := drain(t, model, string(packed), read)
	Refuses(t, err, "numbers from 1 to 2")
}

func TestAComplexModelTakesIAndQFromListedColumns(t *testing.T) {
	rng := Rand(1)
	tone := func() nd.Array {
		return nd.Array{Shape: []int{32}, Re: Noise(rng, 1, 32).Data, Im: Noise(rng, 1, 32).Data}
	}
	set := Must(data.FromArrays([]nd.Array{tone(), tone(), tone(), tone()}, []string{"a", "b", "a", "b"}))
	model := Must(eval.Train(t.Context(), set, "db | flat | euclid | knn(k=1)", eval.Options{})).Model
	got := Must(drain(t, model, "5,6,7\n", data.Options{Channels: []string{"3", "1"}}))
	Close(t, "I and Q", got, []float64{7, 5}, 0)
	_, err := drain(t, model, "5\n6\n", data.Options{})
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
		found, _ := follow(t, r, strings.NewReader(feed), data.Options{})
		for _, g := range found {
			got += fmt.Sprintf("%d-%d %s, ", g.Start, g.End, g.Label)
		}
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
	follow(t, r, strings.NewReader("%Sample Rate = 200 Hz\n1,2\n3,1\n"), data.Options{})
	if r.Rate() != 100 {
		t.Errorf("the feed is taken at %g Hz", r.Rate())
	}
}
