package data

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// motion returns noise of time x 3, with two decimals.
func motion(seed, rows int) nd.Array {
	a := Noise(Rand(seed), rows, 3).Array()
	for i, v := range a.Re {
		a.Re[i] = math.Round(100*v) / 100
	}
	return a
}

// written prints each row by a format, whose operands are x, y, z, and then what more gives.
func written(header, format string, a nd.Array, more ...func(row int) any) []byte {
	text := []byte(header)
	for row := range a.Shape[0] {
		operands := []any{a.Re[3*row], a.Re[3*row+1], a.Re[3*row+2]}
		for _, f := range more {
			operands = append(operands, f(row))
		}
		text = fmt.Appendf(text, format+"\n", operands...)
	}
	return text
}

func every(step int) func(int) any { return func(row int) any { return step * row } }

func opened(t *testing.T, path string, opts Options) *Set {
	t.Helper()
	set, err := Open(t.Context(), path, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { set.Close() })
	return set
}

func ignoredNames(set *Set) string {
	var names []string
	for _, ignored := range set.Ignored {
		names = append(names, ignored.Name)
	}
	return strings.Join(names, ", ")
}

func trainedOn(t *testing.T, path string, opts Options) *Reading {
	t.Helper()
	reading, _, err := opened(t, path, opts).Settle(t.Context())
	return new(Must(reading, err).Clone())
}

func TestDeviceTextGivesOnlyItsSignals(t *testing.T) {
	want := motion(1, 60)
	stamp := func(row int) any { return fmt.Sprintf("10:00:%06.3f", 0.02*float64(row)) }
	jitter := func(row int) any { return 1700000000000 + int64(20*row+row%3) }
	wraps := func(row int) any { return (row + 230) % 256 }
	pulse := func(row int) any { return map[int]int{7: 2, 40: 1}[row] }
	held := func(row int) any { return 1 + row/20 }
	const boot = "rst:0x1 (POWERON_RESET),boot:0x13\nload:0x3fff0030,len:1184\nentry 0x400805e4\nIMU ready\n"
	for name, c := range map[string]struct {
		text    []byte
		rate    float64
		ignored string
	}{
		"boot messages":    {written(boot, "%v,%v,%v", want), 0, ""},
		"names":            {written(boot, "x:%v,y:%v,z:%v", want), 0, ""},
		"spaced names":     {written("", "x = %v  y = %v  z = %v", want), 0, ""},
		"names with units": {written("", "ax=%vg ay=%vg az=%vg t=%vms", want, every(20)), 50, "t"},
		"JSON":             {written("", `{"t": %[4]v, "x": %[1]v, "y": %[2]v, "z": %[3]v}`, want, every(20)), 50, "t"},
		"a list":           {written("", "[%v, %v, %v]", want), 0, ""},
		"a tuple":          {written("", "(%v, %v, %v)", want), 0, ""},
		"a prefix":         {written("", "accel: %v,%v,%v", want), 0, ""},
		"words":            {written("", "BEGIN %v %v %v STOP", want), 0, "column 1, column 5"},
		"mixed":            {written("", "%v, %v\t%v", want), 0, ""},
		"statements":       {written("", "%v,%v,%v;", want), 0, ""},
		"colours":          {written("", "\x1b[0;32m%v,%v,%v\x1b[0m", want), 0, ""},
		"a monitor":        {written("10:00:00.000 -> x,y,z\n", "%[4]v -> %[1]v,%[2]v,%[3]v", want, stamp), 50, "time"},
		"brackets":         {written("", "[%[4]v] %[1]v %[2]v %[3]v", want, stamp), 50, "column 1"},
		"short rows": {written("When,x,y,z,Elements\n", "2024-01-01 %[4]v,%[1]v,%[2]v,%[3]v", want, stamp),
			50, "When, Elements"},
		"nanoseconds":     {written("x,y,z,timestamp_ns\n", "%v,%v,%v,%v", want, every(2e7)), 50, "timestamp_ns"},
		"a foreign clock": {written("Zeit,x,y,z\n", "%[4]v,%[1]v,%[2]v,%[3]v", want, jitter), 49.92, "Zeit"},
		"a bare counter":  {written("", "%[4]v,%[1]v,%[2]v,%[3]v", want, wraps), 0, "column 1"},
		"a bare marker":   {written("", "%v,%v,%v,%v", want, pulse), 0, "column 4"},
		"a bare label":    {written("x,y,z,k\n", "%v,%v,%v,%v", want, held), 0, "k"},
		"a stated rate":   {written("# sampling rate: 1.5 kHz\n# x,y,z\n", "%v,%v,%v", want), 1500, ""},
		"cut short":       {append(written("5,0.25\n", "%v,%v,%v", want), "0.5,1"...), 0, "lines that are not rows"},
		"a message":       {append(written("", "%v,%v,%v", want), "battery low\n"...), 0, "lines that are not rows"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, files{"a.txt": c.text})
			set := opened(t, "a.txt", Options{})
			got := Must(set.Samples[0].Read(t.Context()))
			Close(t, "values", got.Re, want.Re, 0)
			Within(t, "rate", got.Rate, c.rate, 0.1)
			if names := ignoredNames(set); names != c.ignored {
				t.Errorf("ignored %q, want %q", names, c.ignored)
			}
		})
	}
}

func TestSignalsAreNotTakenForOtherColumns(t *testing.T) {
	a := motion(1, 60)
	slow := func(row int) any { return math.Round(100 * math.Sin(float64(row)/40) * math.Sin(float64(row)/40)) }
	noise := func(row int) any { return a.Re[row] }
	dead := func(int) any { return 0 }
	const header = "x,y,z,angle,t,marker1_x,dead\n"
	inFolder(t, files{"a.csv": written(header, "%v,%v,%v,%v,%v,%[5]v,%v", a, slow, noise, dead)})
	if set := opened(t, "a.csv", Options{}); set.Ignored != nil {
		t.Errorf("left out %v", set.Ignored)
	}
}

func TestRolesAreDecidedForTheWholeSet(t *testing.T) {
	all := files{}
	for i := range 6 { // in each file alone, the battery is as harmless as a dead channel
		battery := func(int) any { return 3.7 + float64(i%2)/10 }
		all[fmt.Sprintf("d/%d/%d.csv", i%2, i)] = written("x,y,z,battery\n", "%v,%v,%v,%v", motion(i, 40), battery)
	}
	all["d/0/0.csv"] = written("battery,Z,Y,X\n", "3.7,%[3]v,%[2]v,%[1]v", motion(0, 40))
	inFolder(t, all)
	set := opened(t, "d", Options{})
	if names := ignoredNames(set); names != "battery" {
		t.Errorf("ignored %q", names)
	}
	Close(t, "the odd order", Must(set.Samples[0].Read(t.Context())).Re, motion(0, 40).Re, 0)
	kept := opened(t, "d", Options{Channels: []string{"x", "battery"}})
	want := []float64{motion(5, 40).Re[0], 3.8}
	Close(t, "kept on request", Must(kept.Samples[5].Read(t.Context())).Re[:2], want, 1e-9)
}

func TestOtherColumnsUnderAnyName(t *testing.T) {
	for name, c := range map[string]struct {
		rows  int
		cells func(file, row int) any
	}{
		"an uneven clock":     {60, func(file, row int) any { return 1e4*float64(file) + float64(row*row)/3 }},
		"a coarse clock":      {60, func(file, row int) any { return 100*file + row/6 }},
		"a countdown":         {60, func(file, row int) any { return 1000 - 70*file - row }},
		"a short file's code": {9, func(file, _ int) any { return file % 2 }},
		"one-hot labels": {60, func(file, _ int) any {
			return strings.Join(slices.Insert([]string{"0", "0", "0", "0"}, file%5, "1"), ",")
		}},
	} {
		all := files{}
		for file := range 10 {
			cells := func(row int) any { return c.cells(file, row) }
			all[fmt.Sprint(file, ".csv")] = written("", "%v,%v,%v,%v", motion(file, c.rows), cells)
		}
		inFolder(t, all)
		if a := Must(opened(t, ".", Options{}).Samples[0].Read(t.Context())); a.Shape[1] != 3 {
			t.Errorf("%s: got %s", name, a)
		}
	}
	order := Rand(1).Perm(60)
	for header, cell := range map[string]func(row int) any{
		"recorded":   func(row int) any { return 1.7e9 + 30*float64(row) },
		"k":          func(row int) any { return order[row] },
		"when":       func(row int) any { return row * row },
		"start_time": func(row int) any { return 1.7e9 + 60*float64(order[row]) },
	} {
		label := func(row int) any { return order[row] % 2 }
		inFolder(t, files{"a.csv": written("x,y,z,label,"+header+"\n", "%v,%v,%v,%v,%v", motion(1, 60), label, cell)})
		if got := ignoredNames(opened(t, "a.csv", Options{})); got != header {
			t.Errorf("a table with %s: ignored %q", header, got)
		}
	}
}

func TestNewFilesAreHeldToTheReading(t *testing.T) {
	a := motion(9, 40)
	all := files{
		"order.csv":   written("ms,az (g),ay (g),ax (g)\n", "%[4]v,%[3]v,%[2]v,%[1]v", a, every(10)),
		"bare.csv":    written("", "%v,%v,%v", a),
		"last.csv":    written("", "%v,%v,%v,%v", a, every(10)),
		"milli.csv":   written("ax (mg),ay (mg),az (mg)\n", "%ve3,%ve3,%ve3", a),
		"volts.csv":   written("ax (V),ay (V),az (V)\n", "%v,%v,%v", a),
		"renamed.csv": written("c,b,a\n", "%[3]v,%[2]v,%[1]v", a),
		"slow.csv":    written("time,ax,ay,az\n", "%[4]v,%[1]v,%[2]v,%[3]v", a, every(20)),
		"brief.csv":   written("time,ax,ay,az\n", "%[4]v,%[1]v,%[2]v,%[3]v", a, every(5)),
	}
	for i := range 4 {
		const header = "time,ax (g),ay (g),az (g)\n"
		all[fmt.Sprintf("d/%d/%d.csv", i%2, i)] = written(header, "%[4]v,%[1]v,%[2]v,%[3]v", motion(i, 40), every(10))
	}
	tones := nd.Real(make([]float64, 3*80), 80, 3) // at 200 Hz: 5 Hz, and 80 Hz that would fold to 20
	for i := range tones.Re {
		at := float64(i/3) / 200
		tones.Re[i] = math.Sin(2*math.Pi*5*at) + math.Sin(2*math.Pi*80*at)
	}
	all["fast.csv"] = written("time,ax,ay,az\n", "%[4]v,%[1]v,%[2]v,%[3]v", tones, every(5))
	inFolder(t, all)
	model := Options{Reading: trainedOn(t, "d", Options{})}
	read := func(name string, opts Options) (nd.Array, error) {
		set, err := Open(t.Context(), name, opts)
		if err != nil {
			return nd.Array{}, err
		}
		return set.Samples[0].Read(t.Context())
	}
	for _, name := range []string{"order.csv", "bare.csv", "last.csv", "milli.csv"} {
		Close(t, name, Must(read(name, model)).Re, a.Re, 1e-12)
	}
	for name, want := range map[string]string{
		"volts.csv": "is in V", "renamed.csv": "--channels", "slow.csv": "at 50 Hz", "brief.csv": "at 200 Hz",
	} {
		_, err := read(name, model)
		Refuses(t, err, want)
	}
	named := Options{Reading: model.Reading, Channels: []string{"a", "b", "c"}}
	Close(t, "named by the user", Must(read("renamed.csv", named)).Re, a.Re, 0)
	fast := Must(read("fast.csv", model))
	for row := 10; row < 30; row++ {
		Within(t, "at the model's rate", fast.Re[3*row], math.Sin(2*math.Pi*5*float64(row)/100), 0.01)
	}
	if again := Must(model.Reading.Conform(fast)); !slices.Equal(again.Re, fast.Re) || again.Rate != 100 {
		t.Error("conforming again changed it")
	}
}

func TestOpenBCIsThreeVersionsAgree(t *testing.T) {
	var first nd.Array
	for _, version := range []string{"v4.txt", "v5.txt", "v6.txt"} {
		a := Must(ReadArray(t.Context(), PublicData(t, "formats", "openbci", version), Options{}))
		if a.Shape[1] != 8 || a.Rate != 250 || a.TimeAxis() != 0 || a.Re[0] != 61379.36 {
			t.Fatalf("%s is %s at %g Hz, and starts with %g", version, a, a.Rate, a.Re[0])
		}
		if first.Re == nil {
			first = a
		}
		Close(t, version, a.Re[:len(first.Re)], first.Re, 0)
	}
}

func TestRowsOfATimeSeriesAreNoSamples(t *testing.T) {
	noise, walk := motion(1, 240), motion(1, 240)
	for i := 3; i < len(walk.Re); i++ {
		walk.Re[i] += walk.Re[i-3]
	}
	halves := func(row int) any { return row / 120 }
	turns := func(row int) any { return row / 40 % 2 }
	take := func(row int) any { return row / 40 }
	wander := func(row int) any { return math.Sin(float64(row) / 9) }
	inFolder(t, files{
		"sorted.csv":  written("x,y,z,label\n", "%v,%v,%v,%v", noise, halves),
		"walk.npy":    npyFile(walk),
		"halves.txt":  []byte(strings.Repeat("a\n", 120) + strings.Repeat("b\n", 120)),
		"drift.csv":   written("x,y,z,label,w\n", "%v,%v,%v,%v,%v", noise, turns, wander),
		"walk.csv":    written("x,y,z,label\n", "%v,%v,%v,%v", walk, turns),
		"target.csv":  written("x,y,z,label\n", "%v,%v,%v,%v", walk, wander),
		"timed.csv":   written("x,y,z,label,ms\n", "%v,%v,%v,%v,%v", noise, turns, every(20)),
		"once.csv":    written("x,y,z,label,ms\n", "%v,%v,%v,%v,%v", noise, halves, every(20)),
		"trials.csv":  written("x,y,z,label,trial\n", "%v,%v,%v,%v,%v", walk, halves, take),
		"stamped.csv": written("x,y,z,label,seconds,k\n", "%v,%v,%v,%v,%v,%v", noise, halves, every(3), every(1)),
	})
	_, err := Open(t.Context(), "walk.npy", Options{Labels: "halves.txt"})
	Refuses(t, err, "time series")
	for _, name := range []string{"walk.csv", "once.csv", "target.csv", "drift.csv"} {
		_, err := Open(t.Context(), name, Options{})
		Refuses(t, err, "--window")
	}
	for _, c := range []struct {
		path string
		opts Options
		want string // samples, their shape, and the units that a split deals out
	}{
		{"sorted.csv", Options{}, "240 [3] 240"},
		{"stamped.csv", Options{}, "240 [3] 240"},
		{"timed.csv", Options{}, "6 [40 3] 6"},
		{"trials.csv", Options{}, "6 [40 3] 6"},
		{"walk.csv", Options{Kind: Vector}, "240 [3] 6"},
		{"walk.csv", Options{Window: Span{Length: 20}}, "18 [20 3] 6"},
	} {
		samples := opened(t, c.path, c.opts).Samples
		units := slices.Compact(Units(samples, make([]Digest, len(samples))))
		if got := fmt.Sprint(len(samples), Must(samples[0].Read(t.Context())).Shape, len(units)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.path, got, c.want)
		}
	}
}

func TestRowsThatTakeTurnsAreRefused(t *testing.T) {
	sensor := func(row int) any { return []string{"acc", "gyr"}[row%2] }
	inFolder(t, files{
		"a.txt":     written("", "%[4]v %[1]v %[2]v %[3]v", motion(1, 40), sensor),
		"train.csv": written("time,x,y,z\n", "%[4]v,%[1]v,%[2]v,%[3]v", motion(2, 40), every(10)),
	})
	// The model had its clock where these rows have their word.
	for _, opts := range []Options{{}, {Reading: trainedOn(t, "train.csv", Options{})}} {
		_, err := Open(t.Context(), "a.txt", opts)
		Refuses(t, err, `take turns between "acc" and "gyr"`)
	}
}

func TestACounterIsNoFeatureOfAStack(t *testing.T) {
	inFolder(t, files{
		"x.csv": written("", "%[4]v,%[1]v,%[2]v,%[3]v", motion(1, 40), every(1)),
		"y.txt": []byte(strings.Repeat("a\n", 20) + strings.Repeat("b\n", 20)),
	})
	opts := Options{Labels: "y.txt"}
	for _, opts := range []Options{opts, {Reading: trainedOn(t, "x.csv", opts)}} {
		Close(t, "a row", Must(opened(t, "x.csv", opts).Samples[1].Read(t.Context())).Re, motion(1, 40).Re[3:6], 0)
	}
}

func TestAModelCutsEachFileByItself(t *testing.T) {
	take := written("", "%v,%v,%v", motion(1, 30))
	inFolder(t, files{
		"clip.csv": take, "new/1.csv": take, "new/2.csv": take,
		"new/takes.csv": bytes.Join([][]byte{take, take, take}, []byte("\n")),
	})
	model := Options{Reading: trainedOn(t, "clip.csv", Options{Axes: []nd.Role{nd.Time, nd.Channel}})}
	alone, among := opened(t, "new/takes.csv", model), opened(t, "new", model)
	if len(alone.Samples) != 3 || len(among.Samples) != 5 {
		t.Errorf("got %d samples alone, and %d among two clips", len(alone.Samples), len(among.Samples))
	}
}

func TestFeaturesAndLabelsMatchByName(t *testing.T) {
	inFolder(t, files{
		"train.csv": []byte("a,b,Gesture\n1,2,up\n3,4,down\n"),
		"new.csv":   []byte("gesture,extra,B,A\nup,9,6,5\n"),
		"lacks.csv": []byte("a,c\n1,2\n"),
	})
	model := Options{Reading: trainedOn(t, "train.csv", Options{LabelColumn: "gesture"})}
	sample := opened(t, "new.csv", model).Samples[0]
	if got := fmt.Sprint(sample.Label, Must(sample.Read(t.Context())).Re); got != "up[5 6]" {
		t.Errorf("got %s", got)
	}
	_, err := Open(t.Context(), "lacks.csv", model)
	Refuses(t, err, `it has no column "b"`)
}

// FuzzColumns opens text in each way that looks at its columns. Whatever opens must give well-shaped samples.
func FuzzColumns(f *testing.F) {
	a := motion(1, 40)
	turns := func(row int) any { return row / 10 % 2 }
	for _, text := range [][]byte{
		written("time,x,y,z,label\n", "%[4]v,%[1]v,%[2]v,%[3]v,%[5]v", a, every(10), turns),
		written("", "%v,%v,%v,%v", a, turns),
		written("x,y,z,Marker,user\n", "%v,%v,%v,%v,a\n", a, turns),
		[]byte("file,label,start,end,rate\nb.csv,a,0,0.1s,100\nb.csv,b,2,9,100\n"),
	} {
		for way := range 6 {
			f.Add(uint8(way), text, "{label}.*")
		}
	}
	dir := f.TempDir()
	other := filepath.Join(dir, "b.csv")
	check(os.WriteFile(other, written("time,x,y,z\n", "%[4]v,%[1]v,%[2]v,%[3]v", a, every(10)), 0o666))
	reading, _, err := Must(Open(f.Context(), other, Options{})).Settle(f.Context())
	check(err)
	f.Fuzz(func(t *testing.T, way uint8, text []byte, pattern string) {
		path := filepath.Join(dir, "a.csv")
		check(os.WriteFile(path, text, 0o666))
		opts := []Options{
			{}, {LabelColumn: "4", Window: Span{Length: 4}}, {Epoch: [2]float64{0, 0.05}, Rate: 100},
			{Reading: &reading}, {Kind: Vector, Channels: []string{"2"}}, {Paths: pattern},
		}[way%6]
		if opts.Paths != "" {
			path = dir
		}
		if bytes.ContainsAny(text, `/\`) { // a manifest stays in its folder
			return
		}
		set, err := Open(t.Context(), path, opts)
		if err != nil {
			return
		}
		defer set.Close()
		for _, s := range set.Samples {
			if a, err := s.Load(t.Context()); err == nil && a.CheckShape() != nil {
				t.Errorf("%d values for the shape %v", len(a.Re), a.Shape)
			}
		}
		Must(set.Summarise(t.Context()))
	})
}
