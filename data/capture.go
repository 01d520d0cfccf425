package data

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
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
		return nd.Array{}, fmt.Errorf("it reaches outside the recording, which has %d time samples", frames)
	}
	return layout.Read(content, int(start), int(start+count))
}

// openSigMF reads the metadata that go with either file of a pair, and returns the path of the data.
// No window should span one of layout.Breaks().
func openSigMF(path string) (data string, layout capture.Layout, annotations []capture.Annotation, err error) {
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	text, err := readText(stem + ".sigmf-meta")
	if err != nil {
		return "", layout, nil, fmt.Errorf("its .sigmf-meta: %w", err)
	}
	meta, err := capture.ParseSigMF(text)
	if err != nil {
		return "", layout, nil, err
	}
	data = stem + ".sigmf-data"
	if meta.Dataset != "" {
		data = filepath.Join(filepath.Dir(path), meta.Dataset)
	}
	if _, err := os.Stat(data); err != nil {
		const format = "its samples should lie beside it, in %s: %w"
		return "", layout, nil, fmt.Errorf(format, filepath.Base(data), raw.WithoutPath(err))
	}
	return data, meta.Layout, meta.Annotations, nil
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
	samples, err := annotatedSamples(fileSample(path, Options{}))
	if samples != nil {
		s.Samples = append(s.Samples, samples...)
		s.Form = "the annotations of a SigMF recording"
	}
	return samples != nil, err
}

// annotatedSamples cuts a SigMF recording at its labelled annotations, and returns none if it has none.
// Each sample keeps the recording's columns, so this serves a row of a manifest too.
func annotatedSamples(whole Sample) (samples []Sample, err error) {
	data, layout, annotations, err := openSigMF(whole.File)
	if err != nil {
		return nil, err
	}
	const endless = math.MaxInt64 / 2
	var source string
	var end int64
	for _, a := range annotations {
		if a.Label == "" {
			continue
		}
		sample := whole.part(strconv.FormatInt(a.Start, 10), func(context.Context) (nd.Array, error) {
			return readCapture(data, layout, a.Start, a.Count)
		})
		if source == "" || a.Start >= end { // runs that overlap stay together
			source = sample.Name
		}
		end = max(end, a.Start+cmp.Or(a.Count, endless))
		sample.Source = source
		sample.Columns[labelColumn] = a.Label
		samples = append(samples, sample)
	}
	return samples, nil
}
