package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/table"
)

// studyFlags adds the flags that eval, train and transform share.
func studyFlags(cmd *cobra.Command) *eval.Options {
	var o eval.Options
	cmd.Flags().BoolVar(&o.SkipBad, "skip-bad", false, "go on without unusable samples, and list them")
	cmd.Flags().BoolVar(&o.Regress, "regress", false, "take the labels as numbers to estimate")
	return &o
}

// classesFlag adds the flag that says how a feed is answered.
func classesFlag(cmd *cobra.Command, kind *data.ClassKind) {
	const usage = "the `KIND` of classes: events get one answer each, and states one when they change"
	cmd.Flags().Func("classes", usage, func(text string) error {
		*kind = data.ClassKind(strings.ToLower(text))
		return kind.Check()
	})
}

// splitFlag is an eval.Split that is checked as the command line is read.
type splitFlag struct{ *eval.Split }

func (splitFlag) Type() string { return "SPLIT" }

func (f splitFlag) Set(text string) (err error) {
	if first := f.Split.String(); first != "" {
		return fmt.Errorf("%s was given already, and one run takes one split", first)
	}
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

// pipelineFiles lists the files that some -p values name.
func pipelineFiles(values []string) (paths []string) {
	for _, value := range values {
		if path, fromFile := strings.CutPrefix(value, "@"); fromFile {
			paths = append(paths, path)
		}
	}
	return paths
}
