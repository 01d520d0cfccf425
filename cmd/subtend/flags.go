package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/pipe"
)

// dataFlags adds the flags that say how to read DATA.
func dataFlags(cmd *cobra.Command) *data.Options {
	var o data.Options
	flags := cmd.Flags()
	flags.StringVar(&o.Labels, "labels", "", "a CSV or array `FILE` with a label for each sample of a stacked array")
	flags.StringVar(&o.LabelsVar, "labels-var", "", "the variable `NAME` in the labels file, if it has several")
	flags.StringVar(&o.LabelColumn, "label", "", "the `COLUMN` that holds labels (default label)")
	recordingFlags(cmd, &o)
	flags.StringToStringVar(&o.Events, "events", nil, "the events to cut epochs at, as `EVENT=LABEL,...` (default all)")
	flags.Lookup("events").DefValue = ""
	flags.Func("epoch", "cut a sample `FROM:TO` seconds after each event", func(text string) error {
		from, to, _ := strings.Cut(text, ":")
		var errs [2]error
		o.Epoch[0], errs[0] = strconv.ParseFloat(from, 64)
		o.Epoch[1], errs[1] = strconv.ParseFloat(to, 64)
		if errors.Join(errs[:]...) != nil || !(o.Epoch[0] < o.Epoch[1]) {
			return errors.New("give a start and a later end in seconds, as in 0.5:3.5")
		}
		return nil
	})
	spanFlag(cmd, &o.Window, "window", "cut sliding windows of this `LENGTH`, as 2s or as 500 time samples")
	spanFlag(cmd, &o.Hop, "hop", "the `LENGTH` between windows (default half a window)")
	return &o
}

// recordingFlags adds the flags that say how to read one recording.
func recordingFlags(cmd *cobra.Command, o *data.Options) {
	flags := cmd.Flags()
	flags.StringVar(&o.Var, "var", "", "the variable `NAME` in a MAT, HDF5 or npz file, if it has several")
	flags.StringVar(&o.Layout, "layout", "", "the `LAYOUT` of headerless captures, as in int16,iq,channels=4,rate=1000")
	flags.BoolVar(&o.Transpose, "transpose", false, "move each recording's last axis to the front, before anything else")
	flags.StringSliceVar(&o.Channels, "channels", nil, "keep the channels in this `LIST`, by name or by number from 1")
}

func spanFlag(cmd *cobra.Command, span *data.Span, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		*span, err = data.ParseSpan(text)
		return err
	})
}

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
