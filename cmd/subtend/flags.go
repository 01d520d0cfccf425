package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/pipe"
)

// studyFlags adds the flags that eval, train and transform share.
func studyFlags(cmd *cobra.Command) *eval.Options {
	var o eval.Options
	cmd.Flags().BoolVar(&o.SkipBad, "skip-bad", false, "go on without unusable samples, and list them")
	cmd.Flags().BoolVar(&o.Regress, "regress", false, "take the labels as numbers to estimate")
	return &o
}

// splitFlag is an eval.Split that is checked as the command line is read.
type splitFlag struct{ *eval.Split }

func (splitFlag) Type() string { return "SPLIT" }

func (f splitFlag) Set(text string) (err error) {
	*f.Split, err = eval.ParseSplit(text)
	return err
}

func checkReject(rate float64) error {
	if !(rate >= 0 && rate < 1) {
		return usagef("--reject must be at least 0 and below 1, not %g", rate)
	}
	return nil
}

// pipelineText returns a -p value, read from a file if it starts with @.
func pipelineText(value string) (string, error) {
	path, fromFile := strings.CutPrefix(value, "@")
	if !fromFile {
		return value, nil
	}
	file, content, err := raw.Open(path)
	if err == nil {
		defer file.Close()
		value, err = table.Text(content)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

// checkOutput refuses, before any work, a path that cannot be written or that names an input.
func checkOutput(path string, inputs ...string) error {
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
	return nil
}

// checkModelOutput is checkOutput for a model, which may replace only another model.
func checkModelOutput(path string) error {
	if err := checkOutput(path); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > 0 && !pipe.IsModel(path) {
		return fmt.Errorf("%s: it exists and is not a model, so it is kept; name another file", path)
	}
	return nil
}

// inputsOf lists the files that a set was read from.
func inputsOf(set *data.Set, path string, opts *data.Options) []string {
	paths := []string{path, opts.Labels, filepath.Join(path, "manifest.csv")}
	for _, s := range set.Samples {
		paths = append(paths, s.File)
	}
	return paths
}
