package data

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// lines joins the lines of a text file, which are parted by spaces here. A tilde stands for a space.
func lines(text string) []byte {
	return []byte(strings.ReplaceAll(strings.Join(strings.Fields(text), "\n"), "~", " ") + "\n")
}

// pointsText writes a sample of points as "frame x: 0 1 | 0 2", with a group of numbers for each point.
func pointsText(a nd.Array) string {
	var points []string
	for point := range slices.Chunk(a.Permute([]int{1, 0}).Re, a.Shape[0]) {
		points = append(points, strings.Trim(fmt.Sprintf("%.4g", point), "[]"))
	}
	return strings.Join(a.Axis(0).Names, " ") + ": " + strings.Join(points, " | ")
}

// pointsOf returns each sample's name and points, or its fault.
func pointsOf(t *testing.T, path string, opts Options) (all []string) {
	t.Helper()
	for _, sample := range opened(t, path, opts).Samples {
		if a, err := sample.Read(t.Context()); err != nil {
			all = append(all, sample.Name+" "+err.Error())
		} else {
			all = append(all, sample.Name+" "+pointsText(a))
		}
	}
	return all
}

func TestPointsAreFoundUnderTheirUsualNames(t *testing.T) {
	const full = "frame x y z doppler intensity: 0 0 2 0 -1 9 | 0 3 4 0 1 7 | 2 0 4 3 0.5 8"
	const flat = "frame x y doppler intensity: 0 0 2 -1 9 | 0 3 4 1 7 | 2 0 4 0.5 8"
	for name, c := range map[string]struct{ text, want string }{
		"mHomeGes": {"Frame~#,#~Obj,X,Y,Z,Doppler,Intensity 7,2,3,4,0,1,7 7,2,0,2,0,-1,9 9,1,0,4,3,.5,8", full},
		"TI's parser": {
			"#~frame,DetObj#,x,y,z,v,snr,noise 0,0,3,4,0,1,7,50 0,1,0,2,0,-1,9,50 2,0,0,4,3,.5,8,51", full},
		"a radar with no z": {
			"FrameNumber,ObjectNumber,Range,Velocity,PeakValue,x,y 1,1,5,1,7,3,4 1,2,2,-1,9,0,2 3,1,4,.5,8,0,4", flat},
		"degrees": {"frameNum,range,azimuth,elevation,doppler,snr " +
			"1,5,36.8699,0,1,7 1,2,0,0,-1,9 3,5,0,36.8699,.5,8", full},
		"radians":        {"frame_id,range,azimuth,doppler,snr 1,5,.643501,1,7 1,2,0,-1,9 3,4,0,.5,8", flat},
		"units":          {"frame,x_cm,y~(mm),v_m_s,snr_db 1,300,4000,1,7 1,0,2000,-1,9 3,0,4000,.5,8", flat},
		"empty cells":    {"frame,x,y,doppler,snr 0,,,, 1,3,4,1,7 1,0,2,-1,9 2,,,, 3,0,4,.5,8", flat},
		"an empty z":     {"frame,x,y,z,doppler,snr 1,3,4,,1,7 1,0,2,,-1,9 3,0,4,,.5,8", flat},
		"rows of zeros":  {"frame,x,y,doppler,snr 0,0,0,0,0 1,3,4,1,7 1,0,2,-1,9 2,0,0,0,0 3,0,4,.5,8", flat},
		"a restart":      {"frame,x,y,doppler,snr 255,3,4,1,7 255,0,2,-1,9 0,0,0,0,0 1,0,4,.5,8", flat},
		"one point":      {"frame,x,y,doppler 5,1,2,3", "frame x y doppler: 0 1 2 3"},
		"only positions": {"frame,x,y 5,1,2 5,1,3 6,1,4", "frame x y: 0 1 2 | 0 1 3 | 1 1 4"},
		"a clock alone": {"timestamp,x,y,doppler 100,1,2,3 100,1,3,3 150,1,4,3 150,1,5,3 200,1,6,3 300,1,7,3",
			"frame x y doppler: 0 1 2 3 | 0 1 3 3 | 1 1 4 3 | 1 1 5 3 | 2 1 6 3 | 4 1 7 3"},
		"points called frames": {"Timestamp,NumFrame,X,Y,Doppler 100,1,1,2,3 100,2,1,3,3 150,1,1,4,3 150,2,1,5,3",
			"frame x y doppler: 0 1 2 3 | 0 1 3 3 | 1 1 4 3 | 1 1 5 3"},
		"numbered points": {"point_id,x,y,velocity,intensity 0,1,2,3,4 1,1,3,3,4 0,1,4,3,4 1,1,5,3,4",
			"frame x y doppler intensity: 0 1 2 3 4 | 0 1 3 3 4 | 1 1 4 3 4 | 1 1 5 3 4"},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, files{"a.csv": lines(c.text)})
			if got := pointsOf(t, "a.csv", Options{})[0]; got != "a.csv "+c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			if got := pointsText(Must(ReadArray(t.Context(), "a.csv", Options{}))); got != c.want {
				t.Errorf("alone, got %s", got)
			}
			if reading := trainedOn(t, "a.csv", Options{}); reading.Kind != Points || reading.Check() != nil {
				t.Errorf("the reading is %+v", reading)
			}
		})
	}
}

func TestASignalOfThreeAxesIsNotPoints(t *testing.T) {
	inBursts := func(row int) any { return 40 * (row / 4) }
	inFolder(t, files{
		"frames.csv": written("x,y,z,frame\n", "%.3f,%.3f,%.3f,%d", motion(1, 80), every(1)),
		"bursts.csv": written("x,y,z,timestamp\n", "%.3f,%.3f,%.3f,%d", motion(1, 80), inBursts),
	})
	for _, path := range []string{"frames.csv", "bursts.csv"} {
		if reading := trainedOn(t, path, Options{}); reading.Kind != Signal || len(reading.Channels()) != 3 {
			t.Errorf("%s is read as %s with %q", path, reading.Kind, reading.Channels())
		}
	}
}

func TestPointsDoNotDependOnHowTheyAreListed(t *testing.T) {
	Property(t, 20, func(t *testing.T, rng *rand.Rand) {
		var rows [][]float64
		for frame := range 30 {
			for range 2 + rng.IntN(4) {
				rows = append(rows, []float64{float64(frame), rng.Float64(), 1 + rng.Float64(), rng.Float64(), 1, 9})
			}
		}
		file := func(order []int, counter func(frame float64) float64) []byte {
			text := strings.Join(nd.Pick(PointChannels, order), ",")
			for _, row := range rows {
				cells := nd.Pick(append([]float64{counter(row[0])}, row[1:]...), order)
				text += " " + strings.ReplaceAll(strings.Trim(fmt.Sprint(cells), "[]"), " ", ",")
			}
			return lines(text)
		}
		start := float64(rng.IntN(256))
		all := files{"plain.csv": file(nd.Range(6), math.Abs), "columns.csv": file(rng.Perm(6), math.Abs)}
		all["counter.csv"] = file(nd.Range(6), func(frame float64) float64 { return math.Mod(start+frame, 256) })
		rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		all["rows.csv"] = file(nd.Range(6), math.Abs)
		inFolder(t, all)
		want := firstSample(t, "plain.csv", Options{})
		for path := range all {
			if got := firstSample(t, path, Options{}); !slices.Equal(got.Re, want.Re) {
				t.Errorf("%s gives %s", path, pointsText(got))
			}
		}
	})
}

func TestPointsAreCutByFrames(t *testing.T) {
	inFolder(t, files{
		"a.csv":       lines("frame,x,y,snr 100,1,1,1 100,2,1,1 101,3,1,1 103,4,1,1 108,5,1,1 109,6,1,1"),
		"twice.csv":   lines("frame,x,y,snr 5,1,1,1 6,2,1,1 9,3,1,1 1,4,1,1 2,5,1,1 6,6,1,1"),
		"spans.csv":   lines("path,start,end,label a.csv,90,103,p a.csv,103,200,q a.csv,104,108,p a.csv,0,50,q"),
		"restart.csv": lines("path,start,end,label twice.csv,1,3,p twice.csv,5,7,q"),
		"seconds.csv": lines("path,start,end,rate,label a.csv,0.3s,0.9s,10,p"),
		"labels.csv": lines("frame,x,y,snr,label,subject 1,1,1,1,up,A 2,2,1,1,up,A 3,3,1,1,up,A 4,4,1,1,down,A " +
			"5,5,1,1,down,A 1,6,1,1,down,A"),
	})
	const head = " frame x y intensity: "
	for _, c := range []struct {
		path string
		opts Options
		want []string
	}{
		{"spans.csv", Options{}, []string{
			"a.csv@100" + head + "0 1 1 1 | 0 2 1 1 | 1 3 1 1", "a.csv@103" + head + "0 4 1 1 | 5 5 1 1 | 6 6 1 1",
			"a.csv@104 it has no points, as", "a.csv@0 it has no points between its start, 0, and its end"}},
		{"restart.csv", Options{}, []string{head + "0 4 1 1 | 1 5 1 1", "twice.csv@5 its frame counter restarts"}},
		{"seconds.csv", Options{}, []string{head + "0 4 1 1 | 5 5 1 1"}},
		{"a.csv", Options{Window: Span{Length: 2}, Hop: Span{Length: 2}}, []string{
			"a.csv@100" + head + "0 1 1 1 | 0 2 1 1 | 1 3 1 1", "a.csv@102" + head + "0 4 1 1",
			"a.csv@108" + head + "0 5 1 1 | 1 6 1 1"}},
		{"labels.csv", Options{}, []string{"0 1 1 1 | 1 2 1 1 | 2 3 1 1", "0 4 1 1 | 1 5 1 1", ": 0 6 1 1"}},
	} {
		if got := pointsOf(t, c.path, c.opts); !slices.EqualFunc(got, c.want, strings.Contains) {
			t.Errorf("%s gives %q", c.path, got)
		}
	}
	if last := opened(t, "labels.csv", Options{}).Samples[2]; last.Label != "down" || last.Columns[Subject] != "A" {
		t.Errorf("the last take is %q, with %v", last.Label, last.Columns)
	}
}

func TestPointsWithoutNames(t *testing.T) {
	rows := nd.Real([]float64{4, 1, 2, 3, 4, 5, 6, 7}, 2, 4)
	inFolder(t, files{
		"rows.npy":   npyFile(rows),
		"turned.npy": npyFile(rows.Permute([]int{1, 0})),
		"frames.npy": npyFile(nd.Real([]float64{1, 2, 3, 5, 6, 7, 0, 0, 0, 0, 0, 0, 8, 9, 1, 0, 0, 0}, 3, 2, 3)),
		"bare.csv":   lines("4,1,2,3 4,5,6,7"),
		"odd.csv":    lines("n,a,b,c 4,1,2,3 4,5,6,7"),
	})
	const want = "frame x y z: 0 1 2 3 | 0 5 6 7"
	for path, want := range map[string]string{
		"rows.npy": want, "turned.npy": want, "bare.csv": want, "frames.npy": want + " | 2 8 9 1",
	} {
		for _, opts := range []Options{{Kind: Points}, {Reading: trainedOn(t, path, Options{Kind: Points})}} {
			if got := pointsText(firstSample(t, path, opts)); got != want {
				t.Errorf("%s gives %s", path, got)
			}
		}
	}
	for path, list := range map[string]string{
		"bare.csv": "frame=1 x=3 y=2 doppler=4",
		"rows.npy": "frame=1 x=3 y=2 doppler=4",
		"odd.csv":  "frame=n x=b y=a doppler=c",
	} {
		said := Options{Channels: strings.Fields(list)}
		for _, opts := range []Options{said, {Reading: trainedOn(t, path, said)}} {
			if got := pointsText(firstSample(t, path, opts)); got != "frame x y doppler: 0 2 1 3 | 0 6 5 7" {
				t.Errorf("%s gives %s", path, got)
			}
		}
	}
	Refuses(t, errOf(Open(t.Context(), "odd.csv", Options{Kind: Points})), "--channels frame=1,x=2,y=3")
}

func errOf[T any](_ T, err error) error { return err }

func TestAModelHoldsPointsToItsChannels(t *testing.T) {
	inFolder(t, files{
		"train.csv":  lines("frame,range,azimuth,doppler 1,2,30,1 1,2,-30,1"),
		"ahead.csv":  lines("frame,range,azimuth,doppler 1,2,1,1"),
		"more.csv":   lines("SNR,Doppler,Z,Y,X,Frame 9,1,7,2,3,40"),
		"fewer.csv":  lines("frame,x,y 1,2,3"),
		"none.csv":   lines("frame,x,y,doppler"),
		"zeros.csv":  lines("frame,x,y,doppler 1,0,0,0 2,0,0,0"),
		"broken.csv": lines("frame,x,y,doppler 1,1,1,1 2,1,,1"),
		"list.csv":   lines("path ahead.csv more.csv fewer.csv none.csv zeros.csv broken.csv"),
	})
	reading := trainedOn(t, "train.csv", Options{})
	want := []string{
		"0 0.0349 2 1", // 1 is a degree, as it was in training
		"frame x y doppler: 0 3 2 1",
		`fewer.csv it has no column "doppler"; it has frame, x, y. The training samples have it`,
		"none.csv it has no points", "zeros.csv it has no points",
		`broken.csv line 3, column "y": "" is not a number`,
	}
	if got := pointsOf(t, "list.csv", Options{Reading: reading}); !slices.EqualFunc(got, want, strings.Contains) {
		t.Errorf("got %q", got)
	}
	once := Must(reading.Conform(nd.Real([]float64{8, 1, 2, 3, 9, 4, 5, 6}, 2, 4)))
	if got := pointsText(Must(reading.Conform(once))); got != "frame x y doppler: 0 1 2 3 | 1 4 5 6" {
		t.Errorf("an array gives %s", got)
	}
}

func TestAClockGivesTheFrameRate(t *testing.T) {
	inFolder(t, files{"a.csv": lines("time_ms,frame,x,y,snr 0,1,1,1,1 0,1,2,1,1 50,2,1,1,1 200,5,1,1,1")})
	if rate := firstSample(t, "a.csv", Options{}).Rate; rate != 20 {
		t.Errorf("the rate is %g", rate)
	}
}

func FuzzPoints(f *testing.F) {
	f.Add(lines("frame,x,y,z,v,snr,label 1,1,2,3,4,5,a 1,0,0,0,0,0,a 0,,,,,,b 7,1,2,3,4,5,b"))
	f.Add(lines("timestamp,point_id,range,azimuth,doppler,take 1,0,2,30,4,1 1,1,2,3,4,1 3,0,2,3,4,2"))
	path := f.TempDir() + "/a.csv"
	f.Fuzz(func(t *testing.T, content []byte) {
		check(os.WriteFile(path, content, 0o666))
		for _, opts := range []Options{{}, {Kind: Points, Window: Span{Length: 2}, Hop: Span{Length: 1e6}}} {
			set, err := Open(t.Context(), path, opts)
			if err != nil {
				continue
			}
			for _, sample := range set.Samples {
				a, err := sample.Read(t.Context())
				if err == nil && HoldsPoints(a) && (a.Re[0] != 0 || !slices.IsSorted(a.Re[:a.Shape[1]])) {
					t.Errorf("%s gives %s", sample.Name, pointsText(a))
				}
			}
			check(set.Close())
		}
	})
}
