package data

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// clipsAt returns four clips of 40 rows at 100 Hz, in two class folders below d.
func clipsAt(header string) files {
	all := files{}
	for i := range 4 {
		all[fmt.Sprintf("d/%d/%d.csv", i%2, i)] = written(header, "%[4]v,%[1]v,%[2]v,%[3]v", motion(i, 40), every(10))
	}
	return all
}

func TestARateGivenInTrainingHoldsForLaterFiles(t *testing.T) {
	inFolder(t, files{"a.csv": written("%Sample Rate = 200 Hz\nx,y,z\n", "%v,%v,%v", motion(1, 200))})
	model := trainedOn(t, "a.csv", Options{Rate: 100, Window: Span{Length: 40}})
	Close(t, "as it is", firstSample(t, "a.csv", Options{Reading: model}).Re, motion(1, 200).Re[:120], 0)
	if set := opened(t, "a.csv", Options{Reading: model, Rate: 200}); len(set.Samples) != 4 {
		t.Errorf("truly at 200 Hz, it gives %d windows", len(set.Samples))
	}
}

func TestSpansCountTheFilesOwnTimeSamples(t *testing.T) {
	all := clipsAt("ms,x,y,z\n")
	all["fast.csv"] = written("ms,x,y,z\n", "%[4]v,%[1]v,%[2]v,%[3]v", motion(9, 400), every(5))
	all["fast.npy"] = npyFile(motion(9, 400))
	all["list.csv"] = []byte("path,start,end,rate\nfast.csv,0.4s,0.8s,\nfast.csv,80,160,\nfast.npy,80,160,200\n")
	inFolder(t, all)
	samples := opened(t, "list.csv", Options{Reading: trainedOn(t, "d", Options{})}).Samples
	for _, sample := range samples[1:] {
		Close(t, sample.Name, Must(sample.Read(t.Context())).Re, Must(samples[0].Read(t.Context())).Re, 0)
	}
}

func TestPickedChannelsGetTheModelsUnits(t *testing.T) {
	all := clipsAt("ms,ax (g),ay (g),az (g)\n")
	all["milli.csv"] = written("w (mg),v (g),u (mg)\n", "%[3]ve3,%[2]v,%[1]ve3", motion(9, 40))
	all["same.csv"] = written("az (mg),ay (g),ax (g)\n", "%[3]ve3,%[2]v,%[1]v", motion(9, 40))
	all["volts.csv"] = written("w (V),v (g),u (mg)\n", "%v,%v,%v", motion(9, 40))
	inFolder(t, all)
	opts := Options{Reading: trainedOn(t, "d", Options{}), Channels: []string{"u (mg)", "v (g)", "w (mg)"}}
	Close(t, "values", firstSample(t, "milli.csv", opts).Re, motion(9, 40).Re, 1e-12)
	opts.Channels = []string{"1", "2", "3"}
	Close(t, "by name", firstSample(t, "same.csv", opts).Re, motion(9, 40).Re, 1e-12)
	_, err := Open(t.Context(), "volts.csv", opts)
	Refuses(t, err, "is in V")
}

// labelledLog has six stretches of 40 rows at 100 Hz.
func labelledLog(header, format string) []byte {
	turns := func(row int) any { return row / 40 % 2 }
	return written(header, format, motion(1, 240), every(10), turns)
}

func TestEachRowOfABatchIsCutByItself(t *testing.T) {
	turns := func(_, row int) float64 { return float64(row / 40 % 2) }
	inFolder(t, files{
		"log.csv":   labelledLog("x,y,z,ms,label\n", "%v,%v,%v,%v,%v"),
		"clip.csv":  written("x,y,z\n", "%v,%v,%v", motion(2, 40)),
		"list.csv":  []byte("path,label\nlog.csv,\nclip.csv,1\n"),
		"log.npy":   npyFile(noiseBeside(1, 240, 3, turns)),
		"clip.npy":  npyFile(motion(2, 40)),
		"other.csv": []byte("path,label\nlog.npy,\nclip.npy,1\n"),
	})
	for list, model := range map[string]*Reading{
		"list.csv":  trainedOn(t, "log.csv", Options{}),
		"other.csv": trainedOn(t, "log.npy", Options{LabelColumn: "4"}),
	} {
		if set := opened(t, list, Options{Reading: model}); len(set.Samples) != 7 {
			t.Errorf("%s: got %d samples", list, len(set.Samples))
		}
	}
}

func TestATestFileIsHeldToItsTrainFile(t *testing.T) {
	inFolder(t, files{
		"train.csv": labelledLog("x (g),y (g),z (g),ms,label\n", "%v,%v,%v,%v,%v"),
		"test.csv":  labelledLog("z (mg),y (g),x (g),ms,label\n", "%[3]ve3,%[2]v,%[1]v,%[4]v,%[5]v"),
	})
	samples := opened(t, ".", Options{Window: Span{Length: 40}}).Samples
	Close(t, "the first test window", Must(samples[6].Read(t.Context())).Re, motion(1, 240).Re[:120], 1e-12)
}

func TestTablesInAFolderAndTheColumnClass(t *testing.T) {
	inFolder(t, files{
		"train.csv": []byte("a,b,Class\n1,2,up\n3,4,down\n"),
		"new/1.csv": []byte("b,a\n6,5\n8,7\n"),
		"new/2.csv": []byte("a,b\n9,0\n"),
	})
	if got := described(opened(t, "train.csv", Options{})); got != "up down" {
		t.Fatalf("got the labels %q", got)
	}
	var got []float64
	for _, sample := range opened(t, "new", Options{Reading: trainedOn(t, "train.csv", Options{})}).Samples {
		got = append(got, Must(sample.Read(t.Context())).Re...)
	}
	Close(t, "rows", got, []float64{5, 6, 7, 8, 9, 0}, 0)
}

func arffHeader(names ...string) string {
	return "@attribute " + strings.Join(names, " numeric\n@attribute ") + " numeric\n@attribute class {0,1}\n@data\n"
}

func TestARFFIsReadAsATableIs(t *testing.T) {
	walk := motion(1, 240)
	for i := 3; i < len(walk.Re); i++ {
		walk.Re[i] += walk.Re[i-3]
	}
	turns := func(row int) any { return row / 40 % 2 }
	inFolder(t, files{
		"a.arff":    []byte(arffHeader("patient", "width", "height") + "7,1,2,0\n8,3,4,1\n"),
		"b.arff":    []byte(arffHeader("Height", "width") + "6,5,0\n"),
		"walk.arff": written(arffHeader("x", "y", "z"), "%v,%v,%v,%v", walk, turns),
	})
	if got := described(opened(t, "a.arff", Options{}), Subject); got != "0/7 1/8" {
		t.Errorf("got the people %s", got)
	}
	Close(t, "by name", firstSample(t, "b.arff", Options{Reading: trainedOn(t, "a.arff", Options{})}).Re,
		[]float64{5, 6}, 0)
	samples := opened(t, "walk.arff", Options{}).Samples
	if units := slices.Compact(Units(samples, make([]Digest, len(samples)))); len(units) != 6 {
		t.Errorf("a series gives %d units", len(units))
	}
}

func TestNetCDFGoesByItsExtensions(t *testing.T) {
	content := fixtures(t)["a.h5"]
	inFolder(t, files{"a.h5": content, "a.nc": content, "a.nc4": content})
	want := fmt.Sprint(Must(Variables(t.Context(), "a.h5")))
	for _, name := range []string{"a.nc", "a.nc4"} {
		if got, err := Variables(t.Context(), name); fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestSpansThatWereMeantOtherwise(t *testing.T) {
	inFolder(t, files{
		"a.npy":       npyFile(motion(1, 100)),
		"seconds.csv": []byte("path,start,end,rate\na.npy,0.0,1.0,50\n"),
		"floats.csv":  []byte("path,start,end\na.npy,0.0,50.0\n"),
		"times.csv":   []byte("path,start_time,end_time\na.npy,0,30\na.npy,30,60\n"),
	})
	for name, want := range map[string]string{"seconds.csv": "as in 1.0s", "times.csv": "columns start and end"} {
		_, err := Open(t.Context(), name, Options{})
		Refuses(t, err, want)
	}
	if a := firstSample(t, "floats.csv", Options{}); a.Shape[0] != 50 {
		t.Errorf("got %s", a)
	}
}

func TestOptionsAndReadingsAreChecked(t *testing.T) {
	inFolder(t, clipsAt("ms,x,y,z\n"))
	for _, opts := range []Options{
		{Window: Span{Length: 10}, Hop: Span{Length: 0.5}}, {Window: Span{Length: -1}},
		{Window: Span{math.NaN(), true}}, {Epoch: [2]float64{0, math.Inf(1)}},
	} {
		if opts.Check() == nil {
			t.Errorf("%+v passes", opts)
		}
	}
	sound := trainedOn(t, "d", Options{})
	check(sound.Check())
	for name, spoil := range map[string]func(*Reading){
		"hop":   func(r *Reading) { r.Hop.Length = 0.5 },
		"basis": func(r *Reading) { r.Basis = "x" },
		"stack": func(r *Reading) { r.Stack = "x" },
		"role":  func(r *Reading) { r.Columns[0].Role = "x" },
		"epoch": func(r *Reading) { r.Epoch = [2]float64{2, 1} },
		"names": func(r *Reading) { r.Axes[1].Names = []string{"x"} },
	} {
		r := sound.Clone()
		spoil(&r)
		if r.Check() == nil {
			t.Errorf("a bad %s passes", name)
		}
	}
}

// allocatedBy returns how many bytes some work takes, in all.
func allocatedBy(work func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestTooManyStretchesAreRefusedBeforeTheyAreMade(t *testing.T) {
	labels := nd.Real(slices.Repeat([]float64{0, 1}, MaxSamples/2+1))
	inFolder(t, files{"a.npz": npzFile(files{"x": npyFile(labels), "y": npyFile(labels)})})
	_, err := Open(t.Context(), "a.npz", Options{LabelColumn: "y"})
	Refuses(t, err, "change 1048577 times")
}

// Work is counted in bytes, as time depends on what else the machine does.
func TestTenTimesTheFilesTakeTenTimesTheWork(t *testing.T) {
	log := labelledLog("x,y,z,ms,label\n", "%v,%v,%v,%v,%v")
	work := func(count int) float64 {
		all := files{}
		for i := range count {
			all[fmt.Sprint(i, ".csv")] = log
		}
		inFolder(t, all)
		return allocatedBy(func() { Must(opened(t, ".", Options{Window: Span{Length: 20}}).Summarise(t.Context())) })
	}
	if few, many := work(50), work(500); many > 11*few {
		t.Errorf("50 files take %.0f bytes, and 500 take %.0f", few, many)
	}
}
