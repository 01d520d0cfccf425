package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/pipe"
)

// A fileKind is something that a command writes. An output may replace only a file of its own kind.
type fileKind struct {
	name string
	is   func(path string) bool
}

var (
	modelFile       = fileKind{"a model", pipe.IsModel}
	arrayFile       = fileKind{"an npy file", opensWith(`\A.NUMPY`)}
	pictureFile     = fileKind{"a PNG file", opensWith(`\A.PNG`)}
	truthFile       = fileKind{"the truth of a feed", opensWith(`\A` + truthHeader)}
	predictionsFile = fileKind{"a table of predictions", opensWith(`\Asample,fold,label,answer`)}
	reportFile      = fileKind{"a report", opensWith(`: subtend report</title>`)}
)

// opensWith returns a test for files whose start matches a pattern.
func opensWith(pattern string) func(path string) bool {
	const startSize = 4096
	return func(path string) bool {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		return regexp.MustCompile(pattern).MatchReader(bufio.NewReader(io.LimitReader(file, startSize)))
	}
}

// checkOutput refuses, before any work, a path that cannot be written,
// that names one of the inputs, or that holds something of another kind.
func checkOutput(path string, kind fileKind, inputs ...string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("%s: its folder does not exist", path)
	}
	existing, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if existing.IsDir() {
		return fmt.Errorf("%s: it is a folder", path)
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
			return usagef("%s: it is an input, and would be overwritten", path)
		}
	}
	if existing.Size() > 0 && !kind.is(path) {
		return fmt.Errorf("%s: it exists and is not %s, so it is kept; name another file", path, kind.name)
	}
	return nil
}

// inputsOf lists the files that a set was read from.
func inputsOf(set *data.Set, path string, opts *data.Options) []string {
	paths := []string{path, opts.Labels, filepath.Join(path, "manifest.csv")}
	paths = append(paths, set.Companions()...)
	for _, s := range set.Samples {
		paths = append(paths, s.File)
		if frames, err := os.ReadDir(s.File); err == nil { // a folder of pictures is one sample
			for _, frame := range frames {
				paths = append(paths, filepath.Join(s.File, frame.Name()))
			}
		}
	}
	return paths
}
