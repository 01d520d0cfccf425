package data

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// described lists each sample's label and some of its columns.
func described(set *Set, columns ...string) string {
	var parts []string
	for _, s := range set.Samples {
		text := s.Label
		for _, name := range columns {
			text += "/" + s.Columns[name]
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, " ")
}

// spansIn lists each sample's label and its first and last values, which count time samples.
func spansIn(t *testing.T, set *Set) string {
	var parts []string
	for _, s := range set.Samples {
		a := Must(s.Read(t.Context()))
		parts = append(parts, fmt.Sprintf("%s:%.0f-%.0f", s.Label, a.Re[0], a.Re[len(a.Re)-1]))
	}
	return strings.Join(parts, " ")
}

func TestFoldersAndPaths(t *testing.T) {
	for _, c := range []struct{ files, paths, want string }{
		{"train/up/1 train/down/1 test/up/1", "", "up//test down//train up//train"},
		{"up/Training/1 up/val/1 down/Training/1 down/val/1", "", "down//train down//test up//train up//test"},
		{"subject1/up/1 subject2/up/1 subject2/down/1", "", "up/subject1/ down/subject2/ up/subject2/"},
		{"up/P01/1 down/P1/1", "", "down/P1/ up/P1/"},
		{"all/S1/session1/up/1 all/S2/session1/down/1", "", "up/S1/ down/S2/"},
		{"user1/1 user2/1", "", "/user1/ /user2/"},
		{"s1/1 s2/1", "", "s1// s2//"},
		{"ann/up_1 bo/down_2_b", "{subject}/{label}_*.npy", "up/ann/ down/bo/"},
		{"swipe_left_1 swipe_right_1 wave_1", "{label}_*.npy", "swipe_left// swipe_right// wave//"},
		{"push_ann_1 push_bo_1 wave_ann_1 wave_bo_1", "{label}_*.npy", "push// push// wave// wave//"},
		{"7-a/up other/up", "{participant}-*/{label}.npy", "up/7/"},
		{"testing/up training/up", "{split}/{label}.npy", "up//test up//train"},
	} {
		all := files{}
		for name := range strings.FieldsSeq(c.files) {
			all[name+".npy"] = npyFile(counting(2))
		}
		inFolder(t, all)
		set := opened(t, ".", Options{Paths: c.paths})
		if got := described(set, Subject, splitColumn); got != c.want {
			t.Errorf("%s: got %q, want %q", c.files, got, c.want)
		}
		if _, ok := Sides(set.Samples); ok != strings.Contains(c.want, "train") {
			t.Errorf("%s: it has sides: %v", c.files, ok)
		}
	}
	inFolder(t, files{"ann/up/1.npy": npyFile(counting(2)), "bo/up/1.npy": npyFile(counting(2))})
	_, err := Open(t.Context(), ".", Options{})
	Refuses(t, err, "--paths '{subject}/{label}/*.npy'")
	_, err = Open(t.Context(), ".", Options{Paths: "{label}.csv"})
	Refuses(t, err, "no file below it matches")
	Refuses(t, Options{Paths: "{label/x"}.Check(), "braces")
}

func TestGroupsUnderOtherNamesAndSpellings(t *testing.T) {
	inFolder(t, files{
		"x.npy": npyFile(counting(4, 2)),
		"y.csv": []byte("label,Participant ID,session\n1,007,1\n1.0,7,01\n2,P1,1.0\n2.000e+00,P01,2\n"),
	})
	set := opened(t, "x.npy", Options{Labels: "y.csv"})
	if got := described(set, Subject, "session"); got != "1/007/1 1/007/1 2/P1/1 2/P1/2" {
		t.Errorf("got %s", got)
	}
	inFolder(t, files{"a.npz": npzFile(files{
		"x": npyFile(counting(2, 3)), "y": npyFile(counting(2)), "subjects": npyFile(nd.Real([]float64{7, 9})),
	})})
	if got := described(opened(t, "a.npz", Options{LabelsVar: "y"}), Subject); got != "0/7 1/9" {
		t.Errorf("in a variable: got %s", got)
	}
	const arff = "@relation r\n@attribute user {a,b}\n@attribute t1 numeric\n" +
		"@attribute class {x,y}\n@data\na,1,x\nb,2,y\n"
	inFolder(t, files{"a.arff": []byte(arff)})
	if got := described(opened(t, "a.arff", Options{}), Subject); got != "x/a y/b" {
		t.Errorf("in ARFF: got %s", got)
	}
	Refuses(t, CheckSpelling("label", []string{"1", "01"}), `both "01" and "1"`)
}

func TestManifestsMarkSpans(t *testing.T) {
	inFolder(t, files{
		"long.npy": npyFile(counting(100)),
		"spans.csv": []byte("Recording file,label,start,end,rate\n" +
			"long.npy,a,0,10,20\nlong.npy,b,4.5s,,20\nlong.npy,a,5,1s,20\n"),
		"outside.csv":  []byte("path,label,start,end\nlong.npy,a,90,110\n"),
		"seconds.csv":  []byte("path,label,start,end\nlong.npy,a,1.5,2\n"),
		"features.csv": []byte("filename,a,b,c,label\nsong.wav,1,2,3,x\n"),
		"a.sigmf-meta": fixtures(t)["a.sigmf-meta"], "a.sigmf-data": make([]byte, 16),
		"sigmf.csv": []byte("path,subject\na.sigmf-meta,ann\n"),
	})
	set := opened(t, "spans.csv", Options{})
	if got := spansIn(t, set); got != "a:0-9 b:90-99 a:5-19" {
		t.Errorf("got %s", got)
	}
	if units := Units(set.Samples, make([]Digest, 3)); !slices.Equal(units, []int{0, 1, 0}) {
		t.Errorf("the spans that overlap are not together: %v", units)
	}
	_, err := Open(t.Context(), "outside.csv", Options{})
	Refuses(t, err, "90 to 110, lie outside its 100 time samples")
	_, err = Open(t.Context(), "seconds.csv", Options{})
	Refuses(t, err, `line 2: its start: "1.5"`)
	row := opened(t, "features.csv", Options{}).Samples[0]
	Close(t, "features", Must(row.Read(t.Context())).Re, []float64{1, 2, 3}, 0)
	if got := described(opened(t, "sigmf.csv", Options{}), Subject); got != "x/ann" {
		t.Errorf("got %s", got)
	}
}

// logOf writes 60 rows, whose value v is within 0.4 of the row's number. cells gives what follows it.
func logOf(header string, cells func(row int) string) []byte {
	text := []byte(header)
	for row := range 60 {
		text = fmt.Appendf(text, "%g%s\n", float64(row)+0.4*float64(row%2), cells(row))
	}
	return text
}

func TestLongRecordingsAreCut(t *testing.T) {
	class := func(row int) int { return min(row/25, 1) + row/55 }
	clock := func(row int) float64 { return float64(row)/10 + float64(row/45*100) } // with a gap before row 45
	matrix, track := nd.Real(nil, 60, 2), nd.Real(nil, 60)
	for row := range 60 {
		matrix.Re = append(matrix.Re, float64(row), float64(class(row)))
		track.Re = append(track.Re, float64(class(row)))
	}
	inFolder(t, files{
		"bare.txt": logOf("", func(row int) string { return fmt.Sprint(",", class(row)) }),
		"words.csv": logOf("v,activity\n", func(row int) string {
			return "," + []string{"sit", "", "run"}[class(row)]
		}),
		"marked.csv": logOf("v,time,Marker\n", func(row int) string {
			return fmt.Sprint(",", clock(row), ",", map[int]int{10: 1, 11: 1, 30: 2, 43: 1, 50: 2, 58: 1}[row])
		}),
		"takes.csv":       logOf("v\n", func(row int) string { return map[int]string{19: "\n", 39: "\n\n"}[row] }),
		"stray.csv":       logOf("v\n", func(row int) string { return map[int]string{29: "\n"}[row] }),
		"matrix.npy":      npyFile(matrix),
		"both.npz":        npzFile(files{"emg": npyFile(counting(60)), "stimulus": npyFile(track)}),
		"sub-1/a_eeg.npy": npyFile(counting(60)),
		"sub-1/a_events.tsv": []byte("onset\tduration\ttrial_type\tvalue\n" +
			"2\t0\tleft\t7\n4.5\t0\tright\t8\n5\t0\tn/a\tn/a\n"),
	})
	window := func(label string) Options {
		return Options{LabelColumn: label, Window: Span{Length: 10}, Hop: Span{Length: 12}}
	}
	const windows = "0:0-9 0:12-21 1:25-34 1:37-46"
	for _, c := range []struct {
		path string
		opts Options
		want string
	}{
		{"bare.txt", window("2"), windows},
		{"matrix.npy", window("2"), windows},
		{"both.npz", window("stimulus"), windows},
		{"both.npz", Options{LabelColumn: "stimulus"}, "0:0-24 1:25-54 2:55-59"},
		{"words.csv", window("Activity"), "sit:0-9 sit:12-21"},
		{"marked.csv", Options{Epoch: [2]float64{-0.1, 0.3}}, "1:9-12 2:29-32 2:49-52"},
		{"marked.csv", Options{Epoch: [2]float64{0, 0.2}, Events: map[string]string{"1": "x"}},
			"x:10-11 x:43-44 x:58-59"},
		{"marked.csv", Options{Window: Span{1.5, true}, Hop: Span{2, true}}, ":0-14 :20-34 :45-59"},
		{"takes.csv", Options{}, ":0-19 :20-39 :40-59"},
		{"stray.csv", Options{}, ":0-59"},
		{".", Options{Paths: "sub-{subject}/*_eeg.npy", Rate: 10, Epoch: [2]float64{0, 1}}, "left:20-29 right:45-54"},
		{"sub-1/a_eeg.npy", Options{Rate: 10, Epoch: [2]float64{0, 1}, Events: map[string]string{"8": ""}},
			"right:45-54"},
	} {
		if got := spansIn(t, opened(t, c.path, c.opts)); got != c.want {
			t.Errorf("%s %+v:\n got %s\nwant %s", c.path, c.opts, got, c.want)
		}
	}
	_, err := Open(t.Context(), "takes.csv", Options{Epoch: [2]float64{0, 1}})
	Refuses(t, err, "no events to cut at")
	_, err = Open(t.Context(), "both.npz", Options{Var: "emg", LabelColumn: "other"})
	Refuses(t, err, `there is no column "other"`)
}

func TestFilesThatAreEachAStack(t *testing.T) {
	labels := npyFile(nd.Real([]float64{4, 5}))
	inFolder(t, files{
		"S1/a.npz":  npzFile(files{"x": npyFile(counting(2, 3, 4)), "y": labels}),
		"S2/b.npz":  npzFile(files{"x": npyFile(counting(2, 3, 4)), "y": labels}),
		"new/c.npz": npzFile(files{"x": npyFile(counting(3, 3, 4))}),
	})
	opts := Options{LabelsVar: "y", Paths: "S{subject}/*"}
	if got := described(opened(t, ".", opts), Subject, Recording); got != "4/1/a.npz 5/1/a.npz 4/2/b.npz 5/2/b.npz" {
		t.Errorf("got %s", got)
	}
	if got := spansIn(t, opened(t, "new", Options{Reading: trainedOn(t, ".", opts)})); got != ":0-11 :12-23 :24-35" {
		t.Errorf("with no labels: got %s", got)
	}
}

func TestMATStacksWithSamplesLast(t *testing.T) {
	inFolder(t, files{
		"train.mat": plainMAT([3]int32{3, 3, 4}), "y.txt": []byte("a\nb\na\nb\n"),
		"new.mat": plainMAT([3]int32{3, 3, 5}), "cube.mat": plainMAT([3]int32{3, 3, 3}),
	})
	model := Options{Reading: trainedOn(t, "train.mat", Options{Labels: "y.txt"})}
	for name, want := range map[string]string{
		"new.mat": ":0-8 :9-17 :18-26 :27-35 :36-44", "cube.mat": ":0-8 :9-17 :18-26",
	} {
		if got := spansIn(t, opened(t, name, model)); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
	if got := spansIn(t, opened(t, "cube.mat", Options{Stack: Last})); got != ":0-8 :9-17 :18-26" {
		t.Errorf("with no model: got %s", got)
	}
}

func TestPaddingIsCutOffAndHolesAreNot(t *testing.T) {
	x := counting(3, 30, 2)
	for i := range x.Re {
		sample, row, channel := i/60, i/2%30, i%2
		if sample == 0 && row >= 20 || sample == 1 && row < 5 || sample == 2 && channel == 1 {
			x.Re[i] = math.NaN()
		}
	}
	inFolder(t, files{"x.npy": npyFile(x)})
	set := opened(t, "x.npy", Options{Rank: 2})
	if got := spansIn(t, set.Subset(set.Samples[:2])); got != ":0-39 :70-119" {
		t.Errorf("got %s", got)
	}
	_, err := set.Samples[2].Read(t.Context())
	Refuses(t, err, "NaN at row 1, column 2")

	inFolder(t, files{"late.npy": npyFile(x.Slice(1)), "spans.csv": []byte("path,start,end\nlate.npy,10,20\n")})
	for path, want := range map[string]string{"late.npy": ":70-119", "spans.csv": ":80-99"} {
		if got := spansIn(t, opened(t, path, Options{Axes: []nd.Role{nd.Time, nd.Channel}})); got != want {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func TestARecordingThatCannotBeCutKeepsItsFault(t *testing.T) {
	good := logOf("v,label\n", func(row int) string { return fmt.Sprint(",", row/30) })
	inFolder(t, files{"1.csv": append([]byte("v,label\nx,0\n"), good[len("v,label\n"):]...), "2.csv": good})
	summary := Must(opened(t, ".", Options{}).Summarise(t.Context()))
	const want = `map[0:1 1:1] [1.csv: line 2, column 1: "x" is not a number]`
	if got := fmt.Sprint(summary.Classes, summary.Unusable); got != want {
		t.Errorf("got %s", got)
	}
}

func TestTheLimitOfAStackComesBeforeItsLabels(t *testing.T) {
	header := fmt.Sprintf("{'descr': '|u1', 'fortran_order': False, 'shape': (%d, 2), }", MaxSamples+1)
	inFolder(t, files{"x.npy": npyWithHeader(header, make([]byte, 2*MaxSamples+2))})
	_, err := Open(t.Context(), "x.npy", Options{Labels: "missing.npy"})
	Refuses(t, err, "past the limit")
}

func TestEEGFilesInABIDSFolder(t *testing.T) {
	// The last of the four seconds comes 6 s late.
	broken := bytes.Replace(edfFile("C1", "C2"), []byte("EDF+C"), []byte("EDF+D"), 1)
	broken = bytes.Replace(broken, []byte("+3\x14\x14"), []byte("+9\x14\x14"), 1)
	inFolder(t, files{
		"dataset_description.json": []byte("{}"), "participants.tsv": []byte("participant_id\nsub-01\n"),
		"code/notes.txt":                 []byte("1"),
		"sub-01/eeg/sub-01_eeg.edf":      broken,
		"sub-01/eeg/sub-01_events.tsv":   []byte("onset\ttrial_type\n0\trest\n2.5\tmove\n"),
		"sub-01/eeg/sub-01_channels.tsv": []byte("name\nC1\n"),
		"sub-02/eeg/sub-02_eeg.edf":      bytes.Replace(edfFile("C1", "C2"), []byte("C2     "), []byte("Trigger"), 1),
	})
	set := opened(t, ".", Options{Epoch: [2]float64{0, 1}, Channels: []string{"C1"}})
	if got := described(set, Subject); !strings.HasPrefix(got, "rest/sub-01 ") || strings.Contains(got, "move") {
		t.Errorf("got %s", got)
	}
	if names := ignoredNames(set); !strings.HasPrefix(names, "Trigger") {
		t.Errorf("ignored %q", names)
	}
	windows := opened(t, "sub-01/eeg/sub-01_eeg.edf", Options{Window: Span{Length: 4}, Hop: Span{Length: 2}})
	Within(t, "windows", float64(len(windows.Samples)), 2, 0)
}

func TestTheReadingStoresTheColourMap(t *testing.T) {
	jet := drawnWith("jet", everyLevel)
	blue := image.NewNRGBA(image.Rect(0, 0, 3, 2)) // jet's level of about an eighth, which alone could be anything
	draw.Draw(blue, blue.Rect, image.NewUniform(color.NRGBA{0, 0, 255, 255}), image.Point{}, draw.Src)
	inFolder(t, files{"d/a/1.png": jet, "d/b/1.png": jet, "blue.png": pngFile(blue)})
	reading := trainedOn(t, "d", Options{})
	got := Must(ReadArray(t.Context(), "blue.png", Options{Reading: reading})).Re[0]
	alone := Must(ReadArray(t.Context(), "blue.png", Options{})).Re[0]
	if reading.ColourMap != "jet" || got == alone {
		t.Errorf("through %q, blue is %g, and alone it is %g", reading.ColourMap, got, alone)
	}
	Within(t, "its level", got, 0.12, 0.02)
}

func TestTheOddFileIsTheOneThatDiffersFromMost(t *testing.T) {
	all := files{"0.csv": written("a,b,c\n", "%v,%v,%v", motion(0, 30))}
	for i := 1; i < 6; i++ {
		step := 10 + 10*(1/i) // the second file is slow
		all[fmt.Sprint(i, ".csv")] = written("x,y,z,ms\n", "%v,%v,%v,%v", motion(i, 30), every(step))
	}
	inFolder(t, all)
	faults := Must(opened(t, ".", Options{}).Summarise(t.Context())).Unusable
	if len(faults) != 2 || !strings.HasPrefix(faults[0], "0.csv: it has no column") ||
		!strings.HasPrefix(faults[1], "1.csv: it is sampled at 50 Hz") {
		t.Errorf("got %q", faults)
	}
}
