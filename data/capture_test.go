package data

import (
	"os"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func TestSigMFNamesItsDataset(t *testing.T) {
	inFolder(t, files{
		"in/a.sigmf-meta": []byte(`{"global": {"core:datatype": "ru8", "core:dataset": "capture.dat"},
			"captures": [{"core:sample_start": 0}, {"core:sample_start": 3}],
			"annotations": [{"core:sample_start": 1, "core:label": "x"}]}`),
		"in/capture.dat": {0, 64, 128, 192},
	})
	Close(t, "the whole", Must(ReadArray(t.Context(), "in/a.sigmf-meta", Options{})).Re, []float64{-1, -0.5, 0, 0.5}, 0)

	set := Must(Open(t.Context(), "in/a.sigmf-meta", Options{}))
	defer set.Close()
	Close(t, "the annotation", Must(set.Samples[0].Read(t.Context())).Re, []float64{-0.5, 0}, 0)

	check(os.Remove("in/capture.dat"))
	_, err := ReadArray(t.Context(), "in/a.sigmf-meta", Options{})
	Refuses(t, err, "in/a.sigmf-meta: its samples should lie beside it, in capture.dat")
}
