package data

import (
	"context"
	"fmt"
	"maps"

	"github.com/subtend/subtend/internal/format/uea"
)

func isArchive(path string) bool { return extension(path) == ".ts" || extension(path) == ".arff" }

// addArchive adds the cases of a .ts or .arff file.
func (s *Set) addArchive(ctx context.Context, path string, opts Options) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	cases, err := uea.Read(text, extension(path) == ".arff")
	if err != nil {
		return err
	}
	s.Form = "a time-series archive file"
	samples := make([]Sample, len(cases))
	for i, c := range cases {
		samples[i] = Sample{Name: fmt.Sprintf("%s[%d]", path, i), File: path, Load: constant(c.Values)}
		samples[i].Columns = map[string]string{}
		maps.Copy(samples[i].Columns, c.Columns)
		samples[i].Columns[labelColumn] = c.Label
	}
	if len(cases) > 0 && len(cases[0].Values.Shape) == 1 {
		s.areRows = true
		err = joinSeries(ctx, samples, opts)
	}
	s.Samples = append(s.Samples, samples...)
	return err
}
