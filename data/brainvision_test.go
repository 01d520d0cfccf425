package data

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

// In these recordings, as in testdata's sets of EEGLAB, channel c has 100 c + t microvolts at time sample t.
const (
	brainVisionLength  = 40
	brainVisionMarkers = "Brain Vision Data Exchange Marker File, Version 1.0\n[Marker Infos]\n" +
		"Mk1=New Segment,,1,1,0\nMk2=Stimulus,S  1,6,1,0\nMk3=Comment,a\\1b,13,1,0\n" +
		"Mk4=New Segment,,21,1,0\nMk5=Stimulus,S 12,31,1,0\n"
)

// brainVision returns the three files of a recording at 10 Hz, in multiplexed 16-bit steps of half a microvolt.
func brainVision(stem string, names ...string) fileSet {
	header := fmt.Sprintf("Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\nCodepage=UTF-8\n"+
		"DataFile=%[1]s.eeg\nMarkerFile=%[1]s.vmrk\nDataFormat=BINARY\nDataOrientation=MULTIPLEXED\n"+
		"NumberOfChannels=%[2]d\nSamplingInterval=100000\n[Binary Infos]\nBinaryFormat=INT_16\n[Channel Infos]\n",
		filepath.Base(stem), len(names))
	for c, name := range names {
		header += fmt.Sprintf("Ch%d=%s,,0.5,µV\n", c+1, name)
	}
	header += "[Coordinates]\nCh1=1,-90,-72\n[Comment]\nDataFile=other.eeg\n"
	samples := stepsOf(len(names), false, func(out []byte, steps int, _ bool) []byte {
		return binary.LittleEndian.AppendUint16(out, uint16(steps))
	})
	return fileSet{stem + ".vhdr": []byte(header), stem + ".vmrk": []byte(brainVisionMarkers), stem + ".eeg": samples}
}

// stepsOf writes each value of a recording, and says which end a time sample or else a channel.
func stepsOf(channels int, byChannel bool, write func(out []byte, steps int, isLast bool) []byte) (out []byte) {
	for i := range channels * brainVisionLength {
		c, t, isLast := i%channels, i/channels, i%channels == channels-1
		if byChannel {
			c, t, isLast = i/brainVisionLength, i%brainVisionLength, (i+1)%brainVisionLength == 0
		}
		out = write(out, 2*(100*c+t), isLast)
	}
	return out
}

// A fileSet is files that a test changes in a way or two.
type fileSet files

// edited returns the files with pairs of old and new text replaced in one of them.
func (all fileSet) edited(name string, pairs ...string) fileSet {
	all[name] = []byte(strings.NewReplacer(pairs...).Replace(string(all[name])))
	return all
}

// with returns the files with one more, or with one less if it has no content.
func (all fileSet) with(name string, content []byte) fileSet {
	all[name] = content
	if content == nil {
		delete(all, name)
	}
	return all
}

// microvoltsIn lists each sample's label and its first and last values.
func microvoltsIn(t *testing.T, set *Set) string {
	var parts []string
	for _, s := range set.Samples {
		a := Must(s.Read(t.Context()))
		parts = append(parts, fmt.Sprintf("%s:%.5g-%.5g", s.Label, 1e6*a.Re[0], 1e6*a.Re[len(a.Re)-1]))
	}
	return strings.Join(parts, " ")
}

func TestBrainVisionInEveryForm(t *testing.T) {
	usual := func() fileSet { return brainVision("a", "C3", "C4") }
	floats := func(out []byte, steps int, _ bool) []byte {
		return Must(binary.Append(out, binary.LittleEndian, float32(steps)))
	}
	bigEndian := func(out []byte, steps int, _ bool) []byte { return binary.BigEndian.AppendUint32(out, uint32(steps)) }
	text := func(format, lineEnd string) func([]byte, int, bool) []byte {
		return func(out []byte, steps int, isLast bool) []byte {
			return append(fmt.Appendf(out, format, steps), map[bool]string{true: lineEnd}[isLast]...)
		}
	}
	renamed := brainVision("old", "C3", "C4")
	for name, all := range map[string]fileSet{
		"multiplexed": usual(),
		"vectorised floats": usual().with("a.eeg", stepsOf(2, true, floats)).
			edited("a.vhdr", "MULTIPLEXED", "VECTORIZED", "INT_16", "IEEE_FLOAT_32"),
		"big-endian, after a header": usual().with("a.eeg", append([]byte("abc"), stepsOf(2, false, bigEndian)...)).
			edited("a.vhdr", "INT_16", "INT_32\nUseBigEndianOrder=YES\nDataOffset=3"),
		"text": usual().with("a.eeg", append([]byte("C3 C4\r\n"), stepsOf(2, false, text("%d.0 ", "\r\n"))...)).
			edited("a.vhdr", "BINARY", "ASCII", "[Binary Infos]", "[ASCII Infos]\nSkipLines=1"),
		"vectorised text": usual().with("a.eeg", append([]byte("C3"), stepsOf(2, true, text(" %d,0", "\nC4"))...)).
			edited("a.eeg", "78,0\nC4", "78,0\n", "278,0\nC4", "278,0\n").edited("a.eeg", "\n 200", "\nC4 200").
			edited("a.vhdr", "BINARY", "ASCII", "MULTIPLEXED", "VECTORIZED",
				"[Binary Infos]", "[ASCII Infos]\nDecimalSymbol=,\nSkipColumns=1"),
		"ANSI and CRLF":  usual().edited("a.vhdr", "Codepage=UTF-8\n", "", "µ", "\xb5", "\n", "\r\n"),
		"other units":    usual().edited("a.vhdr", "C3,,0.5,µV", "C3,,500,nV", "C4,,0.5,µV", "C4,Cz,0.5"),
		"its own name":   usual().edited("a.vhdr", "=a.", "=$b."),
		"another case":   usual().edited("a.vhdr", "a.eeg", "A.EEG"),
		"a foreign path": usual().edited("a.vhdr", "a.eeg", `C:\Raw Files\a.eeg`),
		"renamed":        {"a.vhdr": renamed["old.vhdr"], "a.vmrk": renamed["old.vmrk"], "a.eeg": renamed["old.eeg"]},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, all)
			set := opened(t, ".", Options{Epoch: [2]float64{0, 0.5}})
			const want = "Stimulus/S  1:5-109 Comment/a,b:12-116 Stimulus/S 12:30-134"
			if got := microvoltsIn(t, set); got != want || set.Ignored != nil {
				t.Errorf("got %s, and ignored %v", got, set.Ignored)
			}
		})
	}
}

func TestBrainVisionMarkers(t *testing.T) {
	inFolder(t, brainVision("a", "C3", "C4"))
	for _, name := range []string{"Stimulus/S  1", "S  1", "S 1", "S1", "1", "Stimulus/S1"} {
		set := opened(t, "a.vhdr", Options{Epoch: [2]float64{0, 0.5}, Events: map[string]string{name: "left"}})
		if got := microvoltsIn(t, set); got != "left:5-109" {
			t.Errorf("%s gives %s", name, got)
		}
	}
	windows := opened(t, "a.vhdr", Options{Window: Span{Length: 15}, Hop: Span{Length: 10}})
	if got := microvoltsIn(t, windows); got != ":0-114 :20-134" {
		t.Errorf("no window may span a new segment, and they are %s", got)
	}
	inFolder(t, brainVision("a", "C3", "C4").edited("a.vhdr", "DataFormat", "SegmentDataPoints=20\nDataFormat").
		edited("a.vmrk", "S 12,31", "S 12,26", "Comment,a\\1b,13", "Time 0,,6"))
	if got := microvoltsIn(t, opened(t, "a.vhdr", Options{})); got != "Stimulus/S  1:0-119 Stimulus/S 12:20-139" {
		t.Errorf("its segments are %s", got)
	}
}

func TestDamagedBrainVisionIsRefused(t *testing.T) {
	usual := func() fileSet { return brainVision("d/a", "C3", "C4").with("b.eeg", make([]byte, 160)) }
	header := func(pairs ...string) fileSet { return usual().edited("d/a.vhdr", pairs...) }
	samples := usual()["d/a.eeg"]
	for want, all := range map[string]fileSet{
		`its data file "a.eeg" is missing`:        usual().with("d/a.eeg", nil),
		`its marker file "a.vmrk" is missing`:     usual().with("d/a.vmrk", nil),
		"its data file a.eeg: it is empty":        usual().with("d/a.eeg", []byte{}),
		"a.eeg: it has 159 bytes":                 usual().with("d/a.eeg", samples[:159]),
		"ends after 10 time samples":              usual().with("d/a.eeg", samples[:40]),
		"a.vmrk: it is not a BrainVision file":    usual().with("d/a.vmrk", samples),
		"a.vmrk: its marker 5 has no position":    usual().edited("d/a.vmrk", "31,1,0\n", "3"),
		`"../b.eeg", which is outside its folder`: header("a.eeg", "../b.eeg"),
		`"/b.eeg", which is outside its folder`:   header("a.eeg", "/b.eeg"),
		"describes 2000000000 time samples":       header("MULTIPLEXED", "VECTORIZED\nDataPoints=2000000000"),
		"no entry Ch3":                            header("Channels=2", "Channels=60000"),
		"it lists more":                           header("Channels=2", "Channels=1"),
		"no sound sample rate":                    header("=100000", "=0"),
		"has no SamplingInterval":                 header("SamplingInterval=100000", ""),
		`its BinaryFormat is "INT_8"`:             header("INT_16", "INT_8"),
		`its DataType is "FREQUENCYDOMAIN"`:       header("Codepage", "DataType=FREQUENCYDOMAIN\nCodepage"),
		"no sound resolution":                     header("0.5", "1,5"),
		"is not a number; check SkipLines":        header("BINARY", "ASCII").with("d/a.eeg", []byte("C3 C4\n1 2")),
	} {
		inFolder(t, all)
		_, err := ReadArray(t.Context(), "d/a.vhdr", Options{})
		Refuses(t, err, want)
	}
	inFolder(t, usual())
	_, err := Open(t.Context(), "d/a.eeg", Options{})
	Refuses(t, err, "give its header, a.vhdr")
}

func eeglabFiles() fileSet {
	all := fileSet{}
	for _, name := range []string{"plain.set", "packed.set", "apart.set", "apart.fdt", "trials.set", "trials73.set"} {
		all[name] = Must(os.ReadFile(filepath.Join(Root(), "data", "testdata", name)))
	}
	return all
}

func TestEEGLABInEveryForm(t *testing.T) {
	all := eeglabFiles()
	inFolder(t, all)
	for _, name := range []string{"plain.set", "packed.set", "apart.set"} {
		set := opened(t, name, Options{Epoch: [2]float64{0, 0.9}})
		if got := microvoltsIn(t, set); got != "left:5-113 right:30-138" { // the event 7 runs into a boundary
			t.Errorf("%s gives %s", name, got)
		}
		Within(t, "events called 7", float64(Must(Events(name))["7"]), 1, 0)
	}
	for _, name := range []string{"trials.set", "trials73.set"} {
		const want = "left:0-109 right:10-119 right:20-129 left:30-139"
		model := trainedOn(t, "plain.set", Options{Epoch: [2]float64{-0.2, 0.8}})
		for _, opts := range []Options{{}, {Reading: model}} {
			if set := opened(t, name, opts); microvoltsIn(t, set) != want || set.Notes != nil {
				t.Errorf("%s gives %s, and notes %q", name, microvoltsIn(t, set), set.Notes)
			}
		}
		inner := opened(t, name, Options{Epoch: [2]float64{0, 0.5}, Events: map[string]string{"left": "l"}})
		if got := microvoltsIn(t, inner); got != "l:2-106 l:32-136" {
			t.Errorf("%s, cut again, gives %s", name, got)
		}
	}
	_, err := Open(t.Context(), ".", Options{})
	Refuses(t, err, "apart.set and trials.set were not cut into the same trials")
	for want, damaged := range map[string]fileSet{
		`its data file "apart.fdt" is missing`: eeglabFiles().with("apart.fdt", nil),
		"apart.fdt: it has 312 bytes":          eeglabFiles().with("apart.fdt", all["apart.fdt"][:312]),
		"outside its folder":                   eeglabFiles().edited("apart.set", "apart.fdt", "../rt.fdt"),
		"no field srate":                       eeglabFiles().edited("apart.set", "srate", "other"),
		"cut short":                            eeglabFiles().with("apart.set", all["apart.set"][:500]),
	} {
		inFolder(t, damaged)
		_, err := Open(t.Context(), "apart.set", Options{})
		Refuses(t, err, want)
	}
}

func TestRecordingsAgreeWithMNE(t *testing.T) {
	for _, format := range []string{"brainvision", "eeglab", "bids"} {
		dir := PublicData(t, "formats", format)
		var expected map[string]struct {
			Channels    []string
			Rate        float64     `json:"mne_sfreq"`
			Shape       []int       `json:"mne_shape"`
			First       [][]float64 `json:"mne_first4_SI"`
			Annotations []any
		}
		ReadJSON(t, filepath.Join(dir, "EXPECTED.json"), &expected)
		for name, want := range expected {
			opts := Options{}
			if format == "bids" { // MNE reads it without its sidecars
				opts.Channels = want.Channels
			}
			set := opened(t, filepath.Join(dir, name), opts)
			a := Must(set.Samples[0].Read(t.Context()))
			shape := append([]int{len(set.Samples)}, a.Shape...)[3-len(want.Shape):]
			names := a.Axis(0).Names
			if !slices.Equal(shape, want.Shape) || !slices.Equal(names, want.Channels) || a.Rate != want.Rate {
				t.Fatalf("%s is %v at %g Hz, with the channels %q", name, shape, a.Rate, names)
			}
			for c, first := range want.First {
				Close(t, name, a.Slice(c).Re[:len(first)], first, 1e-7)
			}
		}
	}
}

// openFuzzed opens what a fuzzer has written, which may fail and must not panic.
func openFuzzed(t *testing.T, path string) {
	for _, opts := range []Options{{}, {Epoch: [2]float64{0, 0.5}}} {
		set, err := Open(t.Context(), path, opts)
		if err != nil {
			continue
		}
		for _, s := range set.Samples[:min(len(set.Samples), 8)] {
			if a, err := s.Read(t.Context()); err == nil {
				_, _, _ = a.Widened(t.Context(), 5, 5)
			}
		}
		check(set.Close())
	}
}

func FuzzBrainVision(f *testing.F) {
	seed := brainVision("a", "C3", "Trigger", "x")
	f.Add(seed["a.vhdr"], seed["a.vmrk"], seed["a.eeg"])
	f.Add(bytes.Replace(seed["a.vhdr"], []byte("BINARY"), []byte("ASCII"), 1), []byte("BrainVision"), []byte("1 2 3\n"))
	segmented := seed.edited("a.vhdr", "MULTIPLEXED", "VECTORIZED\nSegmentDataPoints=20")
	f.Add(segmented["a.vhdr"], []byte(brainVisionMarkers+"Mk6=Time 0,,6,1"), seed["a.eeg"])
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, header, markers, samples []byte) {
		for name, content := range (fileSet{"a.vhdr": header, "a.vmrk": markers, "a.eeg": samples}) {
			check(os.WriteFile(filepath.Join(dir, name), content, 0o666))
		}
		openFuzzed(t, filepath.Join(dir, "a.vhdr"))
	})
}

func FuzzEEGLAB(f *testing.F) {
	all, dir := eeglabFiles(), f.TempDir()
	for _, name := range []string{"plain.set", "packed.set", "apart.set", "trials.set", "trials73.set"} {
		f.Add(all[name])
	}
	check(os.WriteFile(filepath.Join(dir, "apart.fdt"), all["apart.fdt"], 0o666))
	f.Fuzz(func(t *testing.T, content []byte) {
		check(os.WriteFile(filepath.Join(dir, "a.set"), content, 0o666))
		openFuzzed(t, filepath.Join(dir, "a.set"))
	})
}
