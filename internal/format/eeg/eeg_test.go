package eeg

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

// The test files have records of one second.
const (
	rate    = 100
	seconds = 6
)

// A trace is a channel to write. Its digital values reach ±top, and its physical ones ±top·gain.
type trace struct {
	name, unit string
	gain       float64
	values     []int
}

type edf struct {
	bdf    bool
	kind   string
	traces []trace
	notes  []string // for each record
}

func (e edf) bytes() []byte {
	version, size, top := "0", 2, 30000
	if e.bdf {
		version, size, top = "\xffBIOSEMI", 3, 8000000
	}
	const noteSamples = 30
	var fields [][]any
	for _, t := range e.traces {
		limit := float64(top) * t.gain
		physical := strings.TrimSuffix(fmt.Sprintf("%.1f", limit), ".0")
		fields = append(fields,
			[]any{t.name, "", t.unit, "-" + physical, physical, -top, top, "", len(t.values) / seconds, ""})
	}
	if e.notes != nil {
		fields = append(fields, []any{"EDF Annotations", "", "", -1, 1, -top, top, "", noteSamples, ""})
	}
	var out []byte
	put := func(v any, width int) { out = append(out, (fmt.Sprint(v) + strings.Repeat(" ", width))[:width]...) }
	put(version, 184)
	put(256*(len(fields)+1), 8)
	put(e.kind, 44)
	put(seconds, 8)
	put(1, 8)
	put(len(fields), 4)
	for f, width := range []int{16, 80, 8, 8, 8, 8, 8, 80, 8, 32} {
		for _, channel := range fields {
			put(channel[f], width)
		}
	}
	for record := range seconds {
		for _, t := range e.traces {
			per := len(t.values) / seconds
			for _, v := range t.values[record*per:][:per] {
				out = append(out, le.AppendUint32(nil, uint32(v))[:size]...)
			}
		}
		if e.notes != nil {
			run := make([]byte, noteSamples*size)
			copy(run, e.notes[record])
			out = append(out, run...)
		}
	}
	return out
}

func section(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

func (e edf) open() (*Recording, *io.SectionReader) {
	file := section(e.bytes())
	return Must(Open(file)), file
}

func series(f func(t int) int) []int {
	values := make([]int, rate*seconds)
	for t := range values {
		values[t] = f(t)
	}
	return values
}

func noise(size int) []int {
	rng := Rand(size)
	return series(func(int) int { return rng.IntN(2*size+1) - size })
}

// pulses rests at idle, and adds each code for a tenth of a second, from seconds 1, 2 and so on.
func pulses(idle int, codes ...int) []int {
	return series(func(t int) int {
		if k := t/rate - 1; k >= 0 && k < len(codes) && t%rate < rate/10 {
			return idle + codes[k]
		}
		return idle
	})
}

func sum(a, b []int) []int { return series(func(t int) int { return a[t] + b[t] }) }

var c3 = trace{"C3", "uV", 1, noise(500)}

func listEvents(r *Recording, file *io.SectionReader) string {
	var words []string
	for _, e := range Must(r.Events(file)) {
		words = append(words, fmt.Sprintf("%s@%g", strings.TrimSuffix(e.Name+"/"+e.Alias, "/"), e.Seconds))
	}
	return strings.Join(words, " ")
}

func TestRolesOfChannels(t *testing.T) {
	const byName, byValues = ", by its name", ", by its values"
	for _, c := range []struct {
		trace
		want string
	}{
		{trace{"Event marker", "", 1, pulses(0, 1, 2)}, "a marker" + byName},
		{trace{"STI 014", "V", 1, pulses(0)}, "a marker" + byName},
		{trace{"MarkerValueInt", "uV", 1, pulses(0)}, "a marker" + byValues},
		{trace{"TRIGGERS", "uV", 1, noise(300)}, "a marker" + byName},
		{trace{"DC1", "uV", 0.1, pulses(0, 10, 20)}, "a marker" + byValues},
		{trace{"Ch9", "", 1, series(func(t int) int { return 1 + t/rate%2 })}, "a marker" + byValues},
		{trace{"TIME_STAMP_ms", "uV", 1, series(func(t int) int { return 10 * t % 1000 })}, "a clock" + byName},
		{trace{"X", "s", 0.01, series(func(t int) int { return 3 * t })}, "a clock" + byValues},
		{trace{"COUNTER", "uV", 1, pulses(0)}, "a counter" + byName},
		{trace{"X", "uV", 1, series(func(t int) int { return t % 128 })}, "a counter" + byValues},
		{trace{"X", "uV", 1, nil}, "empty"},
		{trace{"EMG trigger fing", "uV", 1, noise(300)}, ""},
		{trace{"Index", "deg", 1, noise(40)}, ""},
		{trace{"quiet", "uV", 1, noise(2)}, ""},
		{trace{"flat", "uV", 1, pulses(0)}, ""},
		{trace{"Cz", "uV", 1, pulses(0, 1, 2)}, ""},
		{trace{"square", "uV", 1, series(func(t int) int { return 50 * (t / 20 % 2) })}, ""},
		{trace{"sawtooth", "uV", 1, series(func(t int) int { return 20 * (t % 50) })}, ""},
		{trace{"SpO2", "%", 1, pulses(97, 1, -1)}, ""},
	} {
		r, _ := edf{traces: []trace{c3, c.trace}}.open()
		picked := Must(r.Select(nil))
		wantPicked, wantOut := []int{0}, []Omission{{c.name, c.want}}
		if c.want == "" {
			wantPicked, wantOut = []int{0, 1}, nil
		}
		if got := r.LeftOut(picked); !slices.Equal(picked, wantPicked) || !slices.Equal(got, wantOut) {
			t.Errorf("%s: picked %v and left out %v, want %v", c.name, picked, got, wantOut)
		}
	}
}

func TestEventsOfMarkers(t *testing.T) {
	const unconnected, amplifierState = 0xff00, 1 << 20
	overlapping := series(func(t int) int { return map[int]int{10: 1, 11: 3, 12: 1}[t/10] })
	held := series(func(t int) int { return 2 - t/(2*rate)%2 })
	for name, c := range map[string]struct {
		bdf bool
		trace
		want string
	}{
		"microvolts": {false, trace{"Trigger", "uV", 1, pulses(0, 5, 7)}, "5@1 7@2"},
		"scaled":     {false, trace{"Trigger", "mV", 0.1, pulses(0, 50, 70)}, "5@1 7@2"},
		"fine":       {false, trace{"Trigger", "mV", 0.0001, pulses(0, 50, 70)}, "5@1 7@2"},
		"finer":      {false, trace{"Trigger", "mV", 0.03, pulses(0, 5, 7)}, "5@1 7@2"},
		"jitter":     {false, trace{"Trigger", "V", 0.01, sum(pulses(0, 100, 500), noise(9))}, "1@1 5@2"},
		"raised":     {false, trace{"Trigger", "", 1, pulses(100, 5, 7)}, "105@1 107@2"},
		"held":       {false, trace{"Label", "", 1, series(func(t int) int { return 2 - t/300 })}, "2@0 1@3"},
		"held, most": {false, trace{"Label", "", 1, held}, "2@0 1@2 2@4"},
		"analogue":   {false, trace{"TTL", "uV", 1, sum(pulses(0, 900, 900), noise(40))}, "1@1 1@2"},
		"active low": {false, trace{"TTL", "uV", 1, sum(pulses(900, -900, -900), noise(40))}, "1@1 1@2"},
		"only noise": {false, trace{"TTL", "uV", 1, noise(40)}, ""},
		"idle lines": {true, trace{"Status", "", 1, pulses(unconnected|amplifierState, 1, 2)}, "65281/1@1 65282/2@2"},
		"with gain":  {true, trace{"Status", "uV", 0.03, pulses(amplifierState, 1, 2)}, "1@1 2@2"},
		"rescaled":   {true, trace{"Status", "", 0.001, pulses(0, 1000, 2000)}, "1@1 2@2"},
		"overlap":    {true, trace{"Status", "", 1, overlapping}, "1@1 3@1.1"},
	} {
		if got := listEvents(edf{bdf: c.bdf, traces: []trace{c3, c.trace}}.open()); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPublicRecordings(t *testing.T) {
	for name, want := range map[string]struct{ signals, events int }{
		"mne/test.bdf":                  {72, 1},
		"mne/test_bdf_stim_channel.bdf": {3, 9},
		"mne/test_edf_stim_channel.edf": {24, 12},
		"mne/test_uneven_samp.edf":      {2, 0},
		"pyedflib/test_generator.bdf":   {5, 0},
	} {
		file := section(Must(os.ReadFile(PublicData(t, "formats", "edf", name))))
		r := Must(Open(file))
		Within(t, name+": signals", float64(len(Must(r.Select(nil)))), float64(want.signals), 0)
		Within(t, name+": events", float64(len(Must(r.Events(file)))), float64(want.events), 0)
	}
}

func TestUnits(t *testing.T) {
	for scale, units := range map[float64][]string{
		1e-6: {"uV", "UV", "µV", "μV", "\xb5V", "\x83\xcaV", "\xa6\xccV", "\xa3gV", "\xe6V", "microvol", "uVolts"},
		1e-3: {"mV", "mv", "[mV]"},
		1e-9: {"nV"},
		1:    {"V", "", "degC", "rev", "mV/V", "µV/V"},
	} {
		for _, unit := range units {
			r, file := edf{traces: []trace{{"C3", unit, 1, pulses(7)}}}.open()
			Within(t, unit, Must(r.Read(file, []int{0}, 0, 1)).Re[0], 7*scale, 1e-9*scale)
		}
	}
}

func TestSelect(t *testing.T) {
	traces := []trace{c3, {"Trigger", "", 1, pulses(0, 1)}, {"1", "uV", 1, noise(400)}}
	r, _ := edf{traces: traces, notes: make([]string, seconds)}.open()
	if got := Must(r.Select([]string{"2", "c3", "1"})); !slices.Equal(got, []int{1, 0, 2}) || r.LeftOut(got) != nil {
		t.Errorf("picked %v, and left out %v", got, r.LeftOut(got))
	}
	for word, want := range map[string]string{"0": `no channel "0"`, "5": `no channel "5"`, "4": "has no samples"} {
		_, err := r.Select([]string{word})
		Refuses(t, err, want)
	}
	r, _ = edf{traces: traces[1:2]}.open()
	_, err := r.Select(nil)
	Refuses(t, err, `"Trigger" is a marker, by its name`)
}

// gapped has records that start at the given times, and annotations in the first.
func gapped(annotations string, starts ...float64) edf {
	e := edf{kind: "EDF+D", traces: []trace{c3, {"Trigger", "", 1, pulses(0, 0, 0, 0, 4)}}}
	for _, start := range starts {
		e.notes = append(e.notes, fmt.Sprintf("+%g\x14\x14\x00", start))
	}
	e.notes[0] += annotations
	return e
}

func TestGaps(t *testing.T) {
	e := gapped("+1.5\x14a\x14\x00+5\x14lost\x14\x00+11\x14b\x14\x00", 0.5, 1.5, 10.5, 11.5, 12.5, 13.55)
	e.traces = append(e.traces, trace{"slow", "", 1, []int{0, 100, 900, 0, 0, 0}})
	r, file := e.open()
	picked := Must(r.Select(nil))
	if got := r.Stretches(picked); !slices.Equal(got, []Stretch{{0, 200}, {200, 500}, {500, 600}}) {
		t.Errorf("the stretches are %v", got)
	}
	if got := listEvents(r, file); got != "lost@-Inf a@1 b@2.5 4@4" {
		t.Errorf("the events are %s", got)
	}
	for epoch, want := range map[[2]float64]bool{
		{0, 200}: true, {200, 500}: true, {199, 201}: false, {550, 601}: false, {math.Inf(-1), math.Inf(-1)}: false,
	} {
		if r.Holds(picked, epoch[0], epoch[1]) != want {
			t.Errorf("holding %v should be %v", epoch, want)
		}
	}
	slow := Must(r.Read(file, picked, 0, 300)).Re[300:]
	Close(t, "a slow channel, before a record and before a gap", []float64{slow[50], slow[150]}, []float64{50, 100}, 0)

	_, err := Open(section(gapped("", 0, 1, 2, 1, 4, 5).bytes()))
	Refuses(t, err, "record 4 starts before")
	_, err = Open(section(edf{kind: "EDF+D", traces: []trace{c3}}.bytes()))
	Refuses(t, err, "no annotations to say where")
}

func FuzzRecording(f *testing.F) {
	f.Add(gapped("+1.5\x14a\x14\x00", 0, 1, 5, 6, 7, 9).bytes())
	f.Add(edf{bdf: true, traces: []trace{{"X", "", 1, noise(9)[:60]}, {"Status", "", 1, pulses(0xff00, 1)}}}.bytes())
	f.Fuzz(func(t *testing.T, content []byte) {
		file := section(content)
		r, err := Open(file)
		if err != nil {
			return
		}
		_, _ = r.Events(file)
		picked, err := r.Select(nil)
		if err != nil {
			return
		}
		end := 0
		for _, s := range r.Stretches(picked) {
			a, err := r.Read(file, picked, s.Lo, s.Hi)
			if s.Lo != end || err != nil || len(a.Re) != len(picked)*(s.Hi-s.Lo) {
				t.Fatalf("the stretch %v after %d gives %d values, %v", s, end, len(a.Re), err)
			}
			end = s.Hi
		}
		Within(t, "the end of the last stretch", float64(end), float64(r.Length(picked)), 0)
	})
}
