package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

// dataFlags adds the flags that say how to read DATA.
func dataFlags(cmd *cobra.Command) *data.Options {
	var o data.Options
	flags := cmd.Flags()
	flags.StringVar(&o.Labels, "labels", "", "a CSV or array `FILE` with a label for each sample of a stacked array")
	flags.StringVar(&o.LabelsVar, "labels-var", "",
		"the variable `NAME` in the labels file; with no --labels, in each file, which is a stack")
	flags.StringVar(&o.LabelColumn, "label", "",
		"the `COLUMN` that holds labels, also of a long recording (default label)")
	flags.Func("paths", "a `PATTERN` that takes columns from each file's path, as in {subject}/{label}_*.csv",
		func(text string) error {
			o.Paths = text
			return o.Check()
		})
	flags.Func("stack", "the `AXIS` that counts a stacked array's samples: first or last", func(text string) error {
		o.Stack = data.StackAxis(strings.ToLower(text))
		return o.Check()
	})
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
	kindFlag(cmd, &o)
	spanFlag(cmd, &o.Window, "window", "cut sliding windows of this `LENGTH`, as 2s, or 500 time samples or frames")
	spanFlag(cmd, &o.Hop, "hop", "the `LENGTH` between windows (default half a window)")
	return &o
}

// recordingFlags adds the flags that say how to read one recording.
func recordingFlags(cmd *cobra.Command, o *data.Options) {
	flags := cmd.Flags()
	flags.StringVar(&o.Var, "var", "", "the variable `NAME` in a MAT, HDF5 or npz file, if it has several")
	flags.StringVar(&o.Layout, "layout", "", "the `LAYOUT` of headerless captures, as in int16,iq,channels=4,rate=1000")
	flags.BoolVar(&o.Transpose, "transpose", false,
		"move each recording's last axis to the front, before anything else")
	flags.StringSliceVar(&o.Channels, "channels", nil,
		"keep the channels in this `LIST`, by name or by number from 1; for points, as in frame=1,x=3,y=4,doppler=vr")
	flags.Func("axes", "the `ROLES` of one sample's axes, as in time,channel", func(text string) error {
		o.Axes = nil
		for word := range strings.SplitSeq(strings.ToLower(text), ",") {
			o.Axes = append(o.Axes, nd.Role(strings.TrimSpace(word)))
		}
		return o.Check()
	})
	flags.Func("rate", "time samples, or frames, a second, in `HZ`", func(text string) (err error) {
		o.Rate, err = strconv.ParseFloat(text, 64)
		if err != nil || !(o.Rate > 0) {
			return errors.New("give a positive number")
		}
		return o.Check()
	})
}

func kindFlag(cmd *cobra.Command, o *data.Options) {
	cmd.Flags().Func("kind", "the `KIND` of sample: "+kindsText(), func(text string) error {
		o.Kind = data.Kind(strings.ToLower(text))
		return o.Check()
	})
}

func kindsText() string {
	var names []string
	for _, kind := range data.Kinds {
		names = append(names, string(kind))
	}
	return strings.Join(names, ", ")
}

func spanFlag(cmd *cobra.Command, span *data.Span, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		*span, err = data.ParseSpan(text)
		return err
	})
}
