package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/stream"
)

func (a *app) stream() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stream MODEL [FILE]",
		Short: "Find and name gestures in a live feed, or replay a file",
		Long: `Find and name gestures in a live feed, or replay a file.

Standard input is lines of numbers with a time sample on each, or binary with --layout.
Each gesture is printed as it ends, with its start and end in time samples.`,
		Example: "  subtend simulate --feed 60 | subtend stream iq.model --layout complex64",
		Args:    cobra.RangeArgs(1, 2),
	}
	var (
		read              data.Options
		opts              stream.Options
		window, hop       data.Span
		truthPath, output string
		adapts            bool
	)
	flags := cmd.Flags()
	recordingFlags(cmd, &read)
	spanFlag(cmd, &window, "window", "name fixed windows of this `LENGTH`, as 2s or as 500 time samples")
	spanFlag(cmd, &hop, "hop", "the `LENGTH` between windows (default half a window)")
	flags.Float64Var(&opts.Rise, "rise", 0,
		"look for bursts that stand this many `DECIBELS` above the noise floor (default 5)")
	flags.StringVar(&truthPath, "truth", "", "score the run against a CSV `FILE` with start, end and label")
	flags.BoolVar(&adapts, "adapt", false, "learn the user from each gesture, without labels")
	flags.StringVarP(&output, "output", "o", "", "save what --adapt has learned as this `MODEL`, when the feed ends or on Ctrl-C")
	load := modelLoader(cmd)
	cmd.MarkFlagsMutuallyExclusive("rise", "window")
	cmd.MarkFlagsMutuallyExclusive("rise", "hop")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if output != "" && !adapts {
			return usagef("-o saves what --adapt has learned, so give both")
		}
		if output != "" {
			if err := checkOutput(output, modelFile, args...); err != nil {
				return err
			}
		}
		model, err := load(args[0])
		if err != nil {
			return err
		}
		l := listener{app: a}
		rate := cmp.Or(read.Rate, model.Reading().Rate)
		if model.Reading().CheckRate(rate) != nil { // windows are cut after the feed is resampled
			rate = model.Reading().Rate
		}
		var errs [2]error
		opts.Window, errs[0] = window.Samples(rate)
		opts.Hop, errs[1] = hop.Samples(rate)
		if cmp.Or(errs[:]...) != nil {
			return usagef("the model knows no sample rate; give a positive --rate")
		}
		opts.Rate, opts.Channels = read.Rate, read.Channels
		if l.Recogniser, err = stream.New(model, opts); err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		var live *pipe.Live
		if adapts {
			if live, err = l.Adapt(ctx); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
		}
		l.noteDelay(rate)
		if truthPath != "" {
			truth, err := stream.ReadIntervals(truthPath)
			if err != nil {
				return err
			}
			labels := model.Classes()
			for _, in := range truth {
				labels = append(labels, in.Label)
			}
			if err := data.CheckSpelling("label", labels); err != nil {
				return fmt.Errorf("%s, beside the model: %w", truthPath, err)
			}
			l.tally = stream.NewTally(truth)
		}
		read.Reading = new(model.Reading())
		err = l.listen(ctx, append(args, "-")[1], read)
		if heard, _ := l.Position(); output != "" && (err == nil || heard > 0) { // however the feed ended
			err = cmp.Or(l.save(context.WithoutCancel(ctx), live, output), err)
		}
		if err == nil {
			l.summarise()
		}
		return err
	}
	return cmd
}

// save writes what a live model has learned.
func (l *listener) save(ctx context.Context, live *pipe.Live, path string) error {
	learned, err := live.Model(ctx)
	if err == nil {
		err = learned.Save(ctx, path)
	}
	if err == nil {
		_, held := learned.Personal()
		l.tell("", fmt.Sprintf("saved as %s, with %s of the user", plain(path), count(held, "sample", "samples")))
	}
	return err
}

// A listener prints what a Recogniser hears.
type listener struct {
	*app
	*stream.Recogniser
	recordedRate   float64 // as a replayed file states it
	tally          *stream.Tally
	told, lastNote int64 // the damaged time samples so far, and where they were last mentioned
}

// noteDelay says why the answers come late, if they do.
func (l *listener) noteDelay(rate float64) {
	if l.Delay() == 0 {
		return
	}
	delay := fmt.Sprint(l.Delay(), " time samples")
	if rate > 0 {
		delay = fmt.Sprintf("%.2f s", float64(l.Delay())/rate)
	}
	l.tell("note: ", "each answer waits for "+delay+" more of the feed, which the model's filters need")
}

func (l *listener) listen(ctx context.Context, path string, read data.Options) (err error) {
	source := os.Stdin
	if path != "-" && read.Layout == "" {
		return l.replay(ctx, path, read)
	}
	// A feed has one time sample after another, so --transpose, --axes and --var have nothing to say of it.
	if path != "-" {
		if source, err = os.Open(path); err != nil {
			return err
		}
		defer source.Close()
	}
	feed := l.Lines(source)
	if read.Layout != "" {
		if feed, err = l.Binary(source, read.Layout); err != nil {
			return usageError{err}
		}
	}
	if err = l.Follow(ctx, feed, l.print); errors.Is(err, io.ErrUnexpectedEOF) {
		l.tell("note: ", "the feed ended inside a time sample, which is left out")
	} else if err != nil {
		return fmt.Errorf("the feed: %w", err)
	}
	return nil
}

func (l *listener) replay(ctx context.Context, path string, read data.Options) error {
	// The Recogniser converts the rate, so that its times count the time samples of the file.
	read.Reading.ClockRate = cmp.Or(read.Reading.ClockRate, read.Reading.Rate)
	read.Reading.Rate = 0
	recording, err := data.ReadRecording(ctx, path, read)
	if err != nil {
		return err
	}
	l.recordedRate = recording.Rate
	found, err := l.Push(ctx, recording)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	last, err := l.Flush(ctx)
	return cmp.Or(err, l.print(append(found, last...)))
}

func (l *listener) print(found []stream.Gesture) error {
	const quietFor = 10000 // time samples between notes
	if heard, damaged := l.Position(); damaged > l.told && (l.told == 0 || heard > l.lastNote+quietFor) {
		l.tell("note: ", fmt.Sprintf("the feed has values that are not numbers before time sample %d", heard))
		l.told, l.lastNote = damaged, heard
	}
	for _, g := range found {
		if l.tally != nil {
			l.tally.Add(g)
		}
		if g.Err != nil {
			l.tell("note: ", fmt.Sprintf("time samples %d to %d: %v", g.Start, g.End, g.Err))
		}
		if l.json {
			l.printJSON(map[string]any{"start": g.Start, "end": g.End, "label": g.Label, "unknown": g.Unknown})
		} else {
			l.printf("%d\t%d\t%s\n", g.Start, g.End, verdict(g.Prediction))
		}
	}
	return l.outErr
}

// summarise writes to standard error, so that every line of the output is a gesture.
func (l *listener) summarise() {
	heard, damaged := l.Position()
	if damaged > 0 {
		l.tell("note: ", fmt.Sprintf("%d of %d time samples were not numbers, and were bridged", damaged, heard))
	}
	t := l.tally
	if t == nil {
		return
	}
	alarms := fmt.Sprint(t.FalseAlarms, " (give --rate for the number an hour)")
	delay := fmt.Sprintf("%.0f time samples", t.Delay())
	rate := cmp.Or(l.Rate(), l.recordedRate)
	if rate > 0 {
		hours := float64(max(1, heard)) / rate / 3600
		alarms = fmt.Sprintf("%d, or %.1f an hour", t.FalseAlarms, float64(t.FalseAlarms)/hours)
		delay = fmt.Sprintf("%.2f s", t.Delay()/rate)
	}
	recall := fmt.Sprintf("%.1f%% (%d of %d, and %d named rightly)", 100*t.Recall(), t.Found, t.Gestures, t.Right)
	l.tell("", "recall        "+recall, "false alarms  "+alarms, "mean delay    "+delay)
}
