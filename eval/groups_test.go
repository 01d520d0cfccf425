package eval

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// fingerprinted returns groups of 6 like samples, with a label that only the group shows, and the group in a column.
func fingerprinted(groups int, column string) *data.Set {
	rng := Rand(1)
	var arrays []nd.Array
	var labels []string
	for group := range groups {
		centre := Noise(rng, 1, 8).Data
		for range 6 {
			values := Noise(rng, 1, 8).Data
			for k := range values {
				values[k] = centre[k] + values[k]/10
			}
			arrays = append(arrays, nd.Real(values))
			labels = append(labels, fmt.Sprint(group%2))
		}
	}
	set := Must(data.FromArrays(arrays, labels))
	for i, s := range set.Samples {
		s.Columns[column] = fmt.Sprint(i / 6)
	}
	return set
}

func TestTheDefaultSplitKeepsRecordingsWhole(t *testing.T) {
	run := func(set *data.Set, split string) (*Report, error) {
		return Run(t.Context(), set, []string{"flat | euclid | knn(k=1)"}, Options{Split: Must(ParseSplit(split))})
	}
	for _, column := range []string{"recording", "trial_id", "session"} {
		if got := Must(run(fingerprinted(30, column), "")).Results[0].Accuracy; got > 0.75 {
			t.Errorf("by %s: noise scores %g", column, got)
		}
	}
	Within(t, "parted on request", Must(run(fingerprinted(30, "recording"), "kfold:5")).Results[0].Accuracy, 1, 0)
	if got := Must(run(fingerprinted(4, "recording"), "")).Split; got != "kfold:4" {
		t.Errorf("four recordings give %s", got)
	}
	_, err := run(fingerprinted(2, "recording"), "")
	Refuses(t, err, "comes from one recording")
}

func TestTrainAndTestFoldersAreTheDefaultSplit(t *testing.T) {
	dir := t.TempDir()
	for i, name := range []string{"train/a/1", "train/a/2", "train/b/1", "train/b/2", "test/a/1", "test/b/1"} {
		path := filepath.Join(dir, name+".csv")
		Must(0, os.MkdirAll(filepath.Dir(path), 0o777))
		Must(0, os.WriteFile(path, fmt.Appendf(nil, "%d,%d\n", i, i*i), 0o666))
	}
	set := Must(data.Open(t.Context(), dir, data.Options{}))
	if got := Must(Run(t.Context(), set, []string{"flat | euclid | knn(k=1)"}, Options{})).Split; got != "given:split" {
		t.Errorf("got %s", got)
	}
	if got := Must(Train(t.Context(), set, "flat | euclid | knn(k=1)", Options{})).Samples; got != 6 {
		t.Errorf("trained on %d samples", got)
	}
}

func TestOneChannelThatDiffersOnlyInLoudness(t *testing.T) {
	for _, shape := range [][]int{{1, 128}, {128}, {40}, {600, 1}} {
		var arrays []nd.Array
		var labels []string
		for i := range 40 {
			values := Noise(Rand(i), 1, Must(nd.Count(shape...))).Data
			for k := range values {
				values[k] *= 1 + 1.5*float64(i%2)
			}
			arrays = append(arrays, nd.Real(values, shape...))
			labels = append(labels, fmt.Sprint(i%2))
		}
		report := Must(Run(t.Context(), Must(data.FromArrays(arrays, labels)), []string{"auto"}, Options{}))
		if got := report.Results[0].Accuracy; got < 0.9 {
			t.Errorf("%v: %g right", shape, got)
		}
	}
}
