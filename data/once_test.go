package data

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// markedLog returns a recording with the marker 7 on every hundredth row.
func markedLog(rows int) []byte {
	text := "x,y,marker\n"
	for row, values := range Noise(Rand(1), rows, 1).Data {
		marker := 0
		if row%100 == 50 {
			marker = 7
		}
		text += fmt.Sprintf("%.3f,%.3f,%d\n", values, values*values, marker)
	}
	return []byte(text)
}

func TestTheRowsOfAManifestShareOneReadingOfTheirFile(t *testing.T) {
	var loads atomic.Int64
	whole := Noise(Rand(1), 2, 1000).Array()
	set := &Set{}
	for start := 0.0; start < 1000; start += 100 {
		sample := Sample{Name: "x.npy", File: "x.npy", Columns: map[string]string{}, listed: &Options{}}
		sample.bounds = bounds{Span{Length: start}, Span{Length: start + 100}}
		sample.Load = func(context.Context) (nd.Array, error) {
			loads.Add(1)
			return whole, nil
		}
		set.Samples = append(set.Samples, sample)
	}
	check(set.cut(t.Context(), Options{}))
	Close(t, "the last sample", Must(set.Samples[9].Read(t.Context())).Re[:100], whole.Re[900:1000], 0)
	Within(t, "loads", float64(loads.Load()), 1, 0)
}

func TestTextThatWasSurveyedIsNotParsedAgain(t *testing.T) {
	inFolder(t, files{"a/1.csv": markedLog(300), "b/1.csv": markedLog(300)})
	set := Must(Open(t.Context(), ".", Options{}))
	check(os.WriteFile("b/1.csv", []byte(strings.Repeat("words\n", 9)), 0o666))
	Within(t, "rows", float64(Must(set.Samples[1].Read(t.Context())).Shape[0]), 300, 0)
	_, err := set.Samples[1].Read(t.Context()) // nor is it held for good
	Refuses(t, err, "no rows of numbers")
}

func TestASetDescribesItsFileWithoutReadingItAgain(t *testing.T) {
	inFolder(t, files{"log.csv": markedLog(300), "x.npz": npzFile(files{"x.npy": npyFile(counting(3, 40))})})
	log, archive := Must(Open(t.Context(), "log.csv", Options{})), Must(Open(t.Context(), "x.npz", Options{}))
	defer archive.Close()
	want := fmt.Sprint(Must(Events("log.csv")), Must(Variables(t.Context(), "x.npz")))
	check(os.WriteFile("log.csv", nil, 0o666))
	check(os.WriteFile("x.npz", nil, 0o666))
	if got := fmt.Sprint(Must(log.Events()), archive.Variables()); got != want || !strings.Contains(got, "7:3") {
		t.Errorf("got %s, and not %s", got, want)
	}
}
