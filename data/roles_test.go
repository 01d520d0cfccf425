package data

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// A cell gives the value of an extra column, in a row of one file of a set.
type cell func(file, row int) float64

func classCode(file, _ int) float64      { return float64(20*(file%2) + 1) }
func runningClock(file, row int) float64 { return float64(1000*file + 10*row) }

// noiseBeside returns noise of time x channels, followed by the extra columns.
func noiseBeside(file, rows, channels int, extra ...cell) nd.Array {
	noise := Noise(Rand(file), rows, channels)
	a := nd.Real(nil, rows, channels+len(extra))
	for row := range rows {
		a.Re = append(a.Re, noise.Row(row)...)
		for _, value := range extra {
			a.Re = append(a.Re, value(file, row))
		}
	}
	return a
}

func csvFile(header string, a nd.Array) []byte {
	text := []byte(header)
	for row := range slices.Chunk(a.Re, a.Shape[1]) {
		text = fmt.Appendln(text, strings.ReplaceAll(strings.Trim(fmt.Sprint(row), "[]"), " ", ","))
	}
	return text
}

// inClasses writes twelve files into two class folders below d.
func inClasses(t *testing.T, extension string, content func(file int) []byte) {
	all := files{}
	for file := range 12 {
		all[fmt.Sprintf("d/%d/%d%s", file%2, file, extension)] = content(file)
	}
	inFolder(t, all)
}

func firstSample(t *testing.T, path string, opts Options) nd.Array {
	t.Helper()
	return Must(opened(t, path, opts).Samples[0].Read(t.Context()))
}

func TestWideFilesAreJudgedByTheirValues(t *testing.T) {
	header := "e" + strings.Join(numbering(32), ",e") + ",code\n"
	frequencies := func(_, row int) float64 { return 5 * float64(row) }
	for name, c := range map[string]struct {
		header  string
		rows    int
		extra   cell
		ignored string
	}{
		"a named label": {header, 30, classCode, "code"},
		"a bare label":  {"", 30, classCode, "column 33"},
		"a bare clock":  {"", 30, runningClock, "column 33"},
		"a brief clock": {"", 8, runningClock, "column 33"},
		"frequencies":   {"", 30, frequencies, ""},
	} {
		inClasses(t, ".csv", func(file int) []byte { return csvFile(c.header, noiseBeside(file, c.rows, 32, c.extra)) })
		if got := ignoredNames(opened(t, "d", Options{})); got != c.ignored {
			t.Errorf("%s: ignored %q, want %q", name, got, c.ignored)
		}
	}
}

func TestManySettingsStopTheReading(t *testing.T) {
	setting := func(k int) cell { return func(file, _ int) float64 { return float64(10*k + file%k) } }
	for extension, save := range map[string]func(nd.Array) []byte{
		".csv": func(a nd.Array) []byte { return csvFile("", a) },
		".npy": npyFile,
	} {
		inClasses(t, extension, func(file int) []byte {
			return save(noiseBeside(file, 100, 3, classCode, setting(3), setting(5), setting(7)))
		})
		_, err := Open(t.Context(), "d", Options{})
		Refuses(t, err, "4, 5, 6, 7 hold one value")
		if a := firstSample(t, "d", Options{Channels: []string{"1", "2", "3"}}); a.Shape[1] != 3 {
			t.Errorf("%s: picked %s", extension, a)
		}
	}
}

func TestEmptyBinsAreKept(t *testing.T) {
	for _, empty := range []int{2, 6} {
		inClasses(t, ".npy", func(file int) []byte {
			floor := func(int, int) float64 { return -1 - float64(file)/100 }
			a := noiseBeside(file, 200, 10, slices.Repeat([]cell{floor}, empty)...)
			for i, v := range a.Re {
				a.Re[i] = max(v, floor(0, 0))
			}
			return npyFile(a)
		})
		if got := ignoredNames(opened(t, "d", Options{})); got != "" {
			t.Errorf("of %d empty bins, ignored %s", empty, got)
		}
	}
}

func TestChannelsOfArraysHaveRoles(t *testing.T) {
	counter := func(_, row int) float64 { return float64(row) }
	pulse := func(file, row int) float64 { return map[int]float64{9: classCode(file, row)}[row] }
	for name, extra := range map[string]cell{
		"a clock": runningClock, "a counter": counter, "a label": classCode, "a marker": pulse,
	} {
		for _, order := range [][]int{{0, 1}, {1, 0}} {
			inClasses(t, ".npy", func(file int) []byte {
				return npyFile(noiseBeside(file, 80, 3, extra).Permute(order))
			})
			if got := ignoredNames(opened(t, "d", Options{})); got != "channel 4" {
				t.Errorf("%s: ignored %q", name, got)
				continue
			}
			var stored Reading
			check(json.Unmarshal(Must(json.Marshal(trainedOn(t, "d", Options{}))), &stored))
			want := noiseBeside(0, 80, 3).Permute(order).Re
			Close(t, name, firstSample(t, "d", Options{}).Re, want, 0)
			Close(t, name+" for a model", firstSample(t, "d/0/0.npy", Options{Reading: &stored}).Re, want, 0)
			if a := firstSample(t, "d", Options{Channels: numbering(4)}); len(a.Re) != 4*80 {
				t.Errorf("%s: --channels kept %s", name, a)
			}
		}
	}
}

func TestAStackOfVectorsLeavesOutItsCounter(t *testing.T) {
	rows := noiseBeside(1, 40, 3, func(_, row int) float64 { return float64(row) })
	labelled := strings.ReplaceAll(string(csvFile("", rows)), "\n", ",0\n")
	inFolder(t, files{
		"x.npy":  npyFile(rows),
		"y.txt":  []byte(strings.Repeat("a\n", 20) + strings.Repeat("b\n", 20)),
		"a.arff": []byte(arffHeader("x", "y", "z", "k") + labelled),
	})
	for name, opts := range map[string]Options{"x.npy": {Labels: "y.txt"}, "a.arff": {}} {
		Close(t, name, firstSample(t, name, opts).Re, rows.Re[:3], 0)
		model := Options{Reading: trainedOn(t, name, opts)}
		Close(t, name+" for a model", firstSample(t, name, model).Re, rows.Re[:3], 0)
	}
}

func TestClocksAreToldFromSensorsThatRise(t *testing.T) {
	jitter := Noise(Rand(1), 12, 60).At
	for name, c := range map[string]struct {
		extra cell
		kept  bool
	}{
		"distance": {func(file, row int) float64 { return float64(row*(1+file%2)) + jitter(file, row)/20 }, true},
		"index":    {func(file, row int) float64 { return 500 + math.Round(3*jitter(file, row)) }, true},
		"Zeit":     {func(file, row int) float64 { return float64(10 * row * (1 + file%2)) }, false},
		"received": {func(file, row int) float64 { return 1.7e9 + float64(10*file+row) + 2*jitter(file, row) }, false},
		"dt":       {func(file, row int) float64 { return float64(20 + file%2 + row%2) }, false},
		"ttl":      {func(_, row int) float64 { return float64(row / 3 % 2) }, false},
	} {
		header := "x,y,z," + name + "\n"
		inClasses(t, ".csv", func(file int) []byte { return csvFile(header, noiseBeside(file, 60, 3, c.extra)) })
		if a := firstSample(t, "d", Options{}); (a.Shape[1] == 4) != c.kept {
			t.Errorf("with %s, got %s", name, a)
		}
		if !c.kept {
			continue
		}
		inClasses(t, ".npy", func(file int) []byte { return npyFile(noiseBeside(file, 60, 3, c.extra)) })
		if got := ignoredNames(opened(t, "d", Options{})); got != "" {
			t.Errorf("an array with %s: ignored %s", name, got)
		}
	}
}

func TestTablesLeaveOutTimesAndNumbersInAnyOrder(t *testing.T) {
	order := Rand(1).Perm(60)
	label := func(_, row int) float64 { return float64(row % 2) }
	for name, c := range map[string]struct {
		extra cell
		noted bool
	}{
		"acquired": {func(_, row int) float64 { return 1.7e9 + 61.5*float64(order[row]) }, true},
		"no":       {func(_, row int) float64 { return float64(7 * order[row]) }, false},
		"time":     {func(_, row int) float64 { return 1 + float64(order[row])/64 }, true},
	} {
		inFolder(t, files{"a.csv": csvFile("x,y,label,"+name+"\n", noiseBeside(1, 60, 2, label, c.extra))})
		if set := opened(t, "a.csv", Options{}); ignoredNames(set) != name || (set.Notes != nil) != c.noted {
			t.Errorf("%s: ignored %v, with the notes %q", name, set.Ignored, set.Notes)
		}
	}
}

func TestTestFilesDecideNothing(t *testing.T) {
	all := files{}
	for file := range 12 {
		const header = "x,y,z,aux\n"
		all[fmt.Sprintf("train/%d/%d.csv", file%2, file)] = csvFile(header, noiseBeside(file, 60, 3, classCode))
		all[fmt.Sprintf("test/%d/%d.csv", file%2, file)] = csvFile(header, noiseBeside(20+file, 60, 4))
	}
	inFolder(t, all)
	if got := ignoredNames(opened(t, ".", Options{})); got != "aux" {
		t.Errorf("ignored %q", got)
	}
}

func TestLabelsDoNotChooseFeatures(t *testing.T) {
	label := func(row int) any { return row % 2 }
	oneWrong := func(row int) any { return row%2 + row/79 }
	side := func(row int) any { return []string{"train", "test"}[row/60] }
	person := func(row int) any { return row % 8 }
	const header, format = "x,y,z,label,split,k\n", "%v,%v,%v,%v,%v,%v"
	inFolder(t, files{
		"copy.csv":   written(header, format, motion(1, 80), label, side, label),
		"nearly.csv": written(header, format, motion(1, 80), oneWrong, side, label),
		"people.csv": written(header, format, motion(1, 80), label, side, person),
	})
	for name, want := range map[string]string{
		"copy.csv": "the label again", "nearly.csv": "the label again", "people.csv": "--split by:k",
	} {
		_, err := Open(t.Context(), name, Options{})
		Refuses(t, err, want)
		if a := firstSample(t, name, Options{Channels: []string{"x", "k"}}); len(a.Re) != 2 {
			t.Errorf("%s: --channels kept %s", name, a)
		}
	}
}

func TestPeopleWithNoHeader(t *testing.T) {
	label := func(row int) any { return []string{"sit", "walk"}[row/20%2] }
	for name, person := range map[string]func(int) any{
		"numbers": func(row int) any { return []int{33, 7, 12}[row/40] },
		"words":   func(row int) any { return []string{"ann", "bo", "cy"}[row/40] },
	} {
		inFolder(t, files{"a.txt": written("", "%[4]v,%[5]v,%[1]v,%[2]v,%[3]v", motion(1, 120), person, label)})
		for _, window := range []float64{0, 20} { // a table, and a log
			set := opened(t, "a.txt", Options{LabelColumn: "2", Window: Span{Length: window}})
			people, err := Column(set.Samples, Subject)
			if got := slices.Compact(people); fmt.Sprint(got) != fmt.Sprint([]any{person(0), person(40), person(80)}) {
				t.Errorf("%s, with a window of %g: got %v, %v", name, window, got, err)
			}
		}
	}
	inClasses(t, ".csv", func(file int) []byte {
		person := func(int, int) float64 { return float64(file / 4) }
		return csvFile("", noiseBeside(file, 40, 3, classCode, person))
	})
	if got := described(opened(t, "d", Options{}), Subject); !strings.HasPrefix(got, "0/0 0/0 0/1 0/1 0/2 0/2 1/0") {
		t.Errorf("one person in each file: got %s", got)
	}
}

func TestPeopleAndBatchesInNames(t *testing.T) {
	for format, want := range map[string]string{
		"%s/subject0%d_trial1.npy": "down/subject1 down/subject2 up/subject1 up/subject2",
		"%s/sub-0%d_run-1.npy":     "down/sub-1 down/sub-2 up/sub-1 up/sub-2",
		"%s/S0%d_1.npy":            "down/s1 down/s2 up/s1 up/s2",
		"%s/s%d.npy":               "down/ down/ up/ up/",
		"vol%[2]d/%[1]s.npy":       "/vol1 /vol1 /vol2 /vol2",
		"fold%[2]d/%[1]s.npy":      "/ / / /",
		"fold%[2]d/%[1]s/1.npy":    "down/ up/ down/ up/",
	} {
		all := files{}
		for i := range 4 {
			all[fmt.Sprintf(format, []string{"up", "down"}[i%2], 1+i/2)] = npyFile(motion(i, 20))
		}
		inFolder(t, all)
		if got := described(opened(t, ".", Options{}), Subject); got != want {
			t.Errorf("%s: got %s, want %s", format, got, want)
		}
	}
}

func TestOverlappingPiecesStayTogether(t *testing.T) {
	var pieces []nd.Array
	var want []int
	for recording := range 4 {
		long := motion(recording, 200).WithRoles(nd.Time, nd.Channel)
		for lo := 0; lo <= 100; lo += 20 {
			pieces = append(pieces, long.Between(lo, lo+100-lo/20))
			want = append(want, 6*recording)
		}
	}
	if got := unitsOf(pieces); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAShuffledLogIsNoTable(t *testing.T) {
	order := Rand(1).Perm(200)
	wave := func(_, row int) float64 { return math.Sin(float64(order[row]) / 3) }
	label := func(_, row int) float64 { return float64(order[row] / 50 % 2) }
	clock := func(_, row int) float64 { return float64(order[row]) / 50 }
	inFolder(t, files{"a.csv": csvFile("x,y,label,time\n", noiseBeside(1, 200, 1, wave, label, clock))})
	_, err := Open(t.Context(), "a.csv", Options{})
	Refuses(t, err, "sort it by time")
}
