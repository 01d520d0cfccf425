package data

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func readAll(b *testing.B, path string, opts Options) *Set {
	set := Must(Open(b.Context(), path, opts))
	defer set.Close()
	for _, sample := range set.Samples {
		DigestOf(Must(sample.Read(b.Context())))
	}
	return set
}

func BenchmarkOpenPublicSets(b *testing.B) {
	for _, name := range []string{"mhomeges", "asl-radar", "acconeer", "sonar", "avletters", "hdm05", "eth80", "wand"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				readAll(b, PublicData(b, name), Options{})
			}
		})
	}
}

// Each set is like myo: files of 12,000 labelled rows of 8 channels, and a window in each 200 rows.
// Time should grow with the count of files, and the memory that is held should be that of the samples.
func BenchmarkOpenLongRecordings(b *testing.B) {
	const rows, channels, window = 12000, 8, 50
	var text []byte
	rng := Rand(1)
	for row := range rows {
		for range channels {
			text = fmt.Append(text, int(20*rng.NormFloat64()), ",")
		}
		text = fmt.Appendln(text, row/1000%2)
	}
	opts := Options{LabelColumn: "9", Window: Span{Length: window}, Hop: Span{Length: 200}}
	for _, count := range []int{80, 800} {
		b.Run(fmt.Sprint(count, "-files"), func(b *testing.B) {
			dir := b.TempDir()
			for i := range count {
				check(os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".txt")), text, 0o666))
			}
			var set *Set
			for b.Loop() {
				set = readAll(b, dir, opts)
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-held")
			b.ReportMetric(float64(len(set.Samples)*window*channels*8)/1e6, "MB-of-samples")
			runtime.KeepAlive(set)
		})
	}
}
