package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/format/capture"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

// layoutColumn is the column of a manifest that gives a headerless file's layout.
const layoutColumn = "layout"

func isSigMF(path string) bool { return strings.HasPrefix(extension(path), ".sigmf-") }

// readCapture reads frames from start on: count of them, or all if that is 0.
func readCapture(path string, layout capture.Layout, start, count int64) (nd.Array, error) {
	file, content, err := raw.Open(path)
	if err != nil {
		return nd.Array{}, err
	}
	defer file.Close()
	frames, err := layout.Frames(content.Size())
	if err != nil {
		return nd.Array{}, err
	}
	if count == 0 {
		count = int64(frames) - start
	}
	if start < 0 || count < 0 || count > int64(frames)-start {
		return nd.Array{}, errors.New("it reaches outside the recording")
	}
	return layout.Read(content, int(start), int(start+count))
}

// openSigMF reads the metadata that go with either file of a pair, and returns the path of the data.
func openSigMF(path string) (data string, layout capture.Layout, annotations []capture.Annotation, err error) {
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	text, err := readText(stem + ".sigmf-meta")
	if err != nil {
		return "", layout, nil, fmt.Errorf("its .sigmf-meta: %w", err)
	}
	layout, annotations, err = capture.ParseSigMF(text)
	return stem + ".sigmf-data", layout, annotations, err
}

func readSigMF(path string) (nd.Array, error) {
	data, layout, _, err := openSigMF(path)
	if err != nil {
		return nd.Array{}, err
	}
	return readCapture(data, layout, 0, 0)
}

// addAnnotations adds a sample for each labelled annotation of a SigMF recording, if it has any.
func (s *Set) addAnnotations(path string) (found bool, err error) {
	data, layout, annotations, err := openSigMF(path)
	whole, end, source := fileSample(path, Options{}), int64(0), ""
	for _, a := range annotations {
		if a.Label == "" || err != nil {
			continue
		}
		sample := whole.part(strconv.FormatInt(a.Start, 10), func(context.Context) (nd.Array, error) { return readCapture(data, layout, a.Start, a.Count) })
		if source == "" || a.Start >= end { // runs that overlap stay together
			source = sample.Name
		}
		sample.Columns[labelColumn], sample.Source, end = a.Label, source, max(end, a.Start+cmp.Or(a.Count, 1<<60))
		s.Samples, s.Form = append(s.Samples, sample), "the annotations of a SigMF recording"
	}
	return s.Samples != nil, err
}
