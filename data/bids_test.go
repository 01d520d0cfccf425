package data

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

const (
	firstRun  = "sub-01/ses-a/eeg/sub-01_ses-a_task-move_run-1"
	secondRun = "sub-01/ses-a/eeg/sub-01_ses-a_task-move_run-2"
	otherRun  = "sub-02/ses-b/eeg/sub-02_ses-b_task-move_run-1"
)

// channelsFile describes the channels of bidsFolder, of which some are bad.
func channelsFile(bad ...string) []byte {
	text := "name\ttype\tstatus\n"
	for _, channel := range []string{"C3\tEEG", "Cz\tEEG", "C4\tEEG", "Oz\tEEG", "VEOG\tEOG", "Photo\tTRIG"} {
		isBad := slices.Contains(bad, strings.Fields(channel)[0])
		text += channel + map[bool]string{true: "\tbad\n", false: "\tn/a\n"}[isBad]
	}
	return []byte(text)
}

// bidsFolder has three recordings. Their channels are described once, at the top.
func bidsFolder() fileSet {
	const events = "onset\tduration\ttrial_type\tvalue\thand\n" +
		"0.2\t0.8\tgo\t1\tleft\n1.1\t0\tkey\t9\tn/a\n1.2\t0.6\tBAD_blink\tn/a\tn/a\n2.5\t0.9\tstop\t2\tright\n"
	all := fileSet{
		"dataset_description.json":                []byte("{}"),
		"participants.tsv":                        []byte("participant_id\tgroup\nsub-01\tcontrol\nsub-02\tpatient\n"),
		"task-move_channels.tsv":                  channelsFile(),
		"task-other_channels.tsv":                 channelsFile("C3", "C4"),
		"sub-01/ses-a/anat/sub-01_T1w.nii":        []byte("1"),
		"derivatives/sub-01/eeg/sub-01_eeg.edf":   edfFile("C3"),
		"sub-02/ses-b/beh/sub-02_task-x_beh.tsv":  []byte("1\t2\n"),
		"sub-02/ses-b/eeg/sub-02_task-x_eeg.json": []byte("{}"),
	}
	for _, run := range []string{firstRun, secondRun, otherRun} {
		maps.Copy(all, brainVision(run+"_eeg", "C3", "Cz", "C4", "Oz", "VEOG", "Photo"))
		all[run+"_events.tsv"] = []byte(events)
	}
	return all
}

func TestABIDSFolderNeedsNoOptions(t *testing.T) {
	inFolder(t, bidsFolder())
	set := opened(t, ".", Options{})
	const want = "go/sub-01/ses-a/move/1/control stop/sub-01/ses-a/move/1/control " +
		"go/sub-01/ses-a/move/2/control stop/sub-01/ses-a/move/2/control " +
		"go/sub-02/ses-b/move/1/patient stop/sub-02/ses-b/move/1/patient"
	if got := described(set, Subject, "session", "task", "run", "group"); got != want {
		t.Errorf("got %s", got)
	}
	if got := microvoltsIn(t, set); !strings.HasPrefix(got, "go:2-309 stop:25-332 ") {
		t.Errorf("got %s", got)
	}
	if got := ignoredNames(set); !strings.Contains(got, "VEOG") || !strings.Contains(got, "Photo") {
		t.Errorf("ignored %s", got)
	}
	for want, opts := range map[string]Options{
		"control control patient":          {LabelColumn: "group"},
		"left right left right left right": {LabelColumn: "hand"},
		"a a a":                            {Events: map[string]string{"2": "a"}},
		"key key key":                      {Events: map[string]string{"key": "key"}, Epoch: [2]float64{-0.3, 0.1}},
	} {
		if got := described(opened(t, ".", opts)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if got := described(opened(t, ".", Options{Reading: trainedOn(t, ".", opts)})); got != want {
			t.Errorf("for a model, got %s, want %s", got, want)
		}
	}
	for _, part := range []string{"sub-02", "sub-02/ses-b", "sub-02/ses-b/eeg"} {
		got := described(opened(t, part, Options{}), Subject, "group")
		if got != "go/sub-02/patient stop/sub-02/patient" {
			t.Errorf("%s gives %s", part, got)
		}
	}
}

func TestARecordingWithNoEpochIsNamed(t *testing.T) {
	inFolder(t, bidsFolder().with(otherRun+"_events.tsv", []byte("onset\tduration\ttrial_type\nNaN\t1\tgo\n")))
	if got := ignoredNames(opened(t, ".", Options{})); !strings.Contains(filepath.ToSlash(got), otherRun) {
		t.Errorf("ignored %s", got)
	}
}

// firstValues returns a sample's channels, and what each holds at the start of its recording, in microvolts.
func firstValues(t *testing.T, s Sample) (names string, values []float64) {
	a := Must(s.Read(t.Context()))
	for c := range a.Shape[0] {
		values = append(values, 1e6*a.Slice(c).Re[0]-2) // the first epoch starts at time sample 2
	}
	return strings.Join(a.Axis(0).Names, " "), values
}

func TestBadChannelsAreLeftOutOrRepaired(t *testing.T) {
	inFolder(t, bidsFolder())
	model := trainedOn(t, ".", Options{})

	oneBad := bidsFolder().with(secondRun+"_channels.tsv", channelsFile("Cz", "VEOG"))
	inFolder(t, oneBad)
	for _, s := range opened(t, ".", Options{}).Samples {
		if names, _ := firstValues(t, s); names != "C3 C4 Oz" {
			t.Errorf("%s has %s", s.Name, names)
		}
	}

	// A model needs its channel. C3 and C4 are 36 degrees from Cz, and Oz is 72.
	near, far := 1/0.381966, 1/1.381966 // 1/distance² = 1/(2 − 2 cos angle)
	forModel := opened(t, secondRun+"_eeg.vhdr", Options{Reading: model})
	_, got := firstValues(t, forModel.Samples[0])
	Close(t, "by names", got, []float64{0, (200*near + 300*far) / (2*near + far), 200, 300}, 1e-6)
	if !strings.Contains(strings.Join(forModel.Notes, ""), "interpolated 1 bad channels") {
		t.Errorf("its notes are %q", forModel.Notes)
	}

	// A set gives up only a third of its channels, those that are most often bad.
	const electrodes = "name\tx\ty\tz\nC3\t0\t0\t0\nC4\t0\t2\t0\nOz\t1\t0\t0\n"
	inFolder(t, oneBad.with(otherRun+"_channels.tsv", channelsFile("Cz", "C3")).
		with("sub-02/ses-b/eeg/sub-02_space-x_electrodes.tsv", []byte(electrodes)))
	names, got := firstValues(t, opened(t, ".", Options{}).Samples[4])
	Close(t, names, got, []float64{(200.0/4 + 300) / 1.25, 200, 300}, 1e-9)
}

func TestDamagedBIDSIsRefused(t *testing.T) {
	const channels = "task-move_channels.tsv"
	allBad := channelsFile("C3", "Cz", "C4", "Oz")
	for want, all := range map[string]fileSet{
		"run-2_events.tsv is missing":    bidsFolder().with(secondRun+"_events.tsv", nil),
		"run-2_eeg.vhdr is missing":      bidsFolder().with(secondRun+"_eeg.vhdr", nil),
		`run-2_eeg.eeg" is missing`:      bidsFolder().with(secondRun+"_eeg.eeg", nil),
		"events.tsv: line 5: its onset":  bidsFolder().edited(otherRun+"_events.tsv", "2.5", "soon"),
		`events.tsv: it has no column`:   bidsFolder().edited(otherRun+"_events.tsv", "onset", "time"),
		"run-1_events.tsv: it is empty":  bidsFolder().with(otherRun+"_events.tsv", []byte{}),
		`it lists the channel ""`:        bidsFolder().edited(channels, "Cz\tEEG\tn/a", "\tEEG\tbad"),
		`its status is "poor"`:           bidsFolder().edited(channels, "n/a", "poor"),
		`it lists the channel "EOG1"`:    bidsFolder().edited(channels, "VEOG", "EOG1"),
		`has no column "participant_id"`: bidsFolder().edited("participants.tsv", "participant_id", "who"),
		"no good one of its type":        bidsFolder().with(otherRun+"_channels.tsv", allBad),
	} {
		inFolder(t, all)
		set, err := Open(t.Context(), ".", Options{})
		if err == nil {
			err = errors.Join(faultsIn(t, set)...)
		}
		Refuses(t, err, want)
	}
}

// faultsIn returns those of the samples that cannot be read.
func faultsIn(t *testing.T, set *Set) (faults []error) {
	for _, s := range set.Samples {
		if _, err := s.Read(t.Context()); err != nil {
			faults = append(faults, err)
		}
	}
	return faults
}

func TestADamagedRecordingIsOneBadSample(t *testing.T) {
	const header, samples = secondRun + "_eeg.vhdr", secondRun + "_eeg.eeg"
	for _, c := range []struct{ lost, link, want string }{
		{header, "", "is missing"},
		{samples, "", "is missing"},
		{header, "../.git/annex/objects/x", "datalad get"},
		{samples, "../.git/annex/objects/x", "datalad get"},
		{samples, "elsewhere", `a link to "elsewhere"`},
	} {
		inFolder(t, bidsFolder().with(c.lost, nil))
		if c.link != "" && os.Symlink(c.link, c.lost) != nil {
			continue // the system has no links
		}
		for _, opts := range []Options{{}, {Epoch: [2]float64{0, 0.8}, Events: map[string]string{"1": "a", "2": "b"}}} {
			set := opened(t, ".", opts)
			faults := faultsIn(t, set)
			if len(faults) != 1 || len(set.Samples) < 4 {
				t.Fatalf("without %s, %d samples have the faults %v", c.lost, len(set.Samples), faults)
			}
			Refuses(t, faults[0], c.want)
		}
	}
}

func TestBadSpansAreNoClassAndSpoilTheirEpochs(t *testing.T) {
	const markers = "Mk6=Bad Interval,,2,5,0\nMk7=Comment,EDGE boundary,24,1,0\nMk8=Comment,badge,25,1,0\n"
	const events = "onset\tduration\ttrial_type\n0\t1\tBAD_long\n0.1\t0.1\tbad\n0.5\t0\tin\n" +
		"1\t0\tafter\n2.2\t0\tbefore\n2.5\t0\tacross\n2.6\tn/a\tBAD_pop\n"
	marked := brainVision("a", "C3").edited("a.vmrk", "Mk5=", markers+"Mk5=")
	listed := brainVision("a", "C3").with("a_events.tsv", []byte(events))
	for _, c := range []struct {
		files      fileSet
		events     map[string]string
		want, note string
	}{
		{marked, nil, "Comment/a,b Comment/badge Stimulus/S 12", "2 events that mark flaws"},
		{marked, map[string]string{"S1": "a", "S12": "b"}, "b", "1 epochs that touch a span"},
		{listed, nil, "after before", "2 epochs that touch a span"},
		{listed, map[string]string{"BAD_long": "named", "in": "in"}, "in", "1 epochs that touch a span"},
	} {
		inFolder(t, c.files)
		set := opened(t, "a.vhdr", Options{Epoch: [2]float64{0, 0.4}, Events: c.events})
		if got := described(set); got != c.want || !strings.Contains(strings.Join(set.Notes, ";"), c.note) {
			t.Errorf("got %s, want %s; the notes are %q", got, c.want, set.Notes)
		}
	}
}

func TestARecordingThatAModelCannotCutSaysWhy(t *testing.T) {
	rows := func(count int) []byte { return []byte("C4,C3\n" + strings.Repeat("1.5,2.5\n3.5,1.25\n", count/2)) }
	inFolder(t, brainVision("a", "C3", "C4").with("long.csv", rows(60)).with("epoch.csv", rows(4)).
		with("cued.csv", rows(60)).with("cued_events.tsv", []byte("onset\ttrial_type\n1\tgo\n2\tstop\n")))
	model := trainedOn(t, "a.vhdr", Options{Epoch: [2]float64{0, 0.4}, Events: map[string]string{"S1": "a"}})
	_, err := Open(t.Context(), "cued.csv", Options{Reading: model})
	Refuses(t, err, `there are only ["go" "stop"]; say which to cut at, as in --events 'NAME=a'`)
	_, err = Open(t.Context(), "long.csv", Options{Reading: model})
	Refuses(t, err, "it lasts 6 s and has no events to cut at")
	for path, opts := range map[string]Options{
		"epoch.csv": {},
		"long.csv":  {Window: Span{0.4, true}},
		"cued.csv":  {Events: map[string]string{"go": "a"}},
	} {
		opts.Reading = model
		got := Must(opened(t, path, opts).Samples[0].Read(t.Context()))
		Close(t, path, got.Re, []float64{2.5, 1.25, 2.5, 1.25, 1.5, 3.5, 1.5, 3.5}, 0)
	}
}

func FuzzBIDS(f *testing.F) {
	all, dir := bidsFolder(), f.TempDir()
	f.Add(all[firstRun+"_events.tsv"], channelsFile("Cz", "C3"), []byte("name\tx\ty\tz\nC3\t0\t1\tn/a\nC4\t1\t1\t1\n"),
		all["participants.tsv"])
	write := func(all fileSet) {
		for name, content := range all {
			check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
			check(os.WriteFile(filepath.Join(dir, name), content, 0o666))
		}
	}
	write(all)
	f.Fuzz(func(t *testing.T, events, channels, electrodes, participants []byte) {
		write(fileSet{
			firstRun + "_events.tsv": events, firstRun + "_channels.tsv": channels,
			firstRun + "_electrodes.tsv": electrodes, "participants.tsv": participants,
		})
		openFuzzed(t, dir)
	})
}
