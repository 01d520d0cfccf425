package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/stream"
)

func (a *app) stream() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stream MODEL [FILE|PORT]",
		Short: "Find and name gestures in a live feed, or replay a file",
		Long: `Find and name gestures in a live feed, or replay a file.

Standard input, or a serial port, gives lines of numbers with a time sample or a point on each, or binary
with --layout. Each gesture is printed once, and each state when it changes, with its start and end
in time samples or frames.`,
		Example: "  subtend simulate --feed 60 | subtend stream iq.model --layout complex64\n" +
			"  subtend stream wand.model /dev/ttyUSB0 --baud 115200",
		Args: cobra.RangeArgs(1, 2),
	}
	var (
		opts              stream.Options
		window, hop       data.Span
		truthPath, output string
		adapts            bool
	)
	flags := cmd.Flags()
	read := sourceFlags(cmd)
	classesFlag(cmd, &opts.Classes)
	spanFlag(cmd, &window, "window", "name every window of this `LENGTH`, as 2s or as 500 time samples")
	spanFlag(cmd, &hop, "hop", "the `LENGTH` between windows (default half a window)")
	flags.Float64Var(&opts.Rise, "rise", 0,
		"look for bursts that stand this many `DECIBELS` above the noise floor (default 5)")
	flags.StringVar(&truthPath, "truth", "", "score the run against a CSV `FILE` with start, end and label")
	flags.BoolVar(&adapts, "adapt", false, "learn the user from each gesture, without labels")
	flags.StringVarP(&output, "output", "o", "",
		"save what --adapt has learned as this `MODEL`, when the feed ends or on Ctrl-C")
	load := modelLoader(cmd)
	regroup(cmd, "classes", "Answering")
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
		l := listener{app: a, classes: model.Classes(), events: map[stream.Event]int{}}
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
		opts.Rate = read.Rate
		if l.Recogniser, err = stream.New(model, opts); err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		var live *pipe.Live
		if adapts {
			if live, err = l.Adapt(ctx); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
		}
		if output != "" { // so that a write fails when the output closes, and what was learned is still saved
			signal.Ignore(syscall.SIGPIPE)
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
		err = l.listen(ctx, append(args, "-")[1], *read)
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

// sourceFlags adds the flags that say how to read a feed.
func sourceFlags(cmd *cobra.Command) *stream.SourceOptions {
	var o stream.SourceOptions
	recordingFlags(cmd, &o.Options)
	kindFlag(cmd, &o.Options)
	cmd.Flags().IntVar(&o.Baud, "baud", 0, fmt.Sprintf("the `SPEED` of a serial port (default %d)", stream.DefaultBaud))
	return &o
}

// A listener prints what a Recogniser hears.
type listener struct {
	*app
	*stream.Recogniser
	classes []string
	tally   *stream.Tally

	events         map[stream.Event]int // how often each has had something to say
	told, lastNote int64                // the damaged time samples so far, and where they were last mentioned
	heldUp         time.Duration        // by the reader of the output, since that was last mentioned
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

func (l *listener) listen(ctx context.Context, where string, opts stream.SourceOptions) error {
	source, err := stream.Open(ctx, where, opts)
	if errors.Is(err, stream.ErrLayout) {
		return usageError{err}
	}
	if err != nil {
		return err
	}
	defer source.Close()
	err = l.Follow(ctx, source, func(piece stream.Piece, found []stream.Gesture) error {
		began := time.Now()
		l.print(found)
		if source.IsPipe() {
			l.noteHoldUp(time.Since(began))
		}
		l.noteEvent(piece)
		l.noteDamage()
		return l.outErr
	})
	switch {
	case err == nil, ctx.Err() != nil, l.outErr != nil, where != "-" && strings.Contains(err.Error(), where):
		return err
	case where == "-":
		where = "the feed"
	}
	return fmt.Errorf("%s: %w", where, err)
}

// noteEvent passes on news of the feed. Of a kind that keeps coming, it passes on ever fewer.
func (l *listener) noteEvent(piece stream.Piece) {
	const alwaysTold = 8
	if piece.Note == "" {
		return
	}
	l.events[piece.Event]++
	count, isPowerOfTwo := l.events[piece.Event], bits.OnesCount(uint(l.events[piece.Event])) == 1
	switch {
	case count <= alwaysTold, piece.Skipped != 0, piece.Event != stream.Message && piece.Event != stream.Gap:
		l.tell("note: ", piece.Note)
	case isPowerOfTwo:
		l.tell("note: ", fmt.Sprintf("%s (%d such notes so far, and most are left out)", piece.Note, count))
	}
}

func (l *listener) noteDamage() {
	const quietFor = 10000 // time samples between notes
	if heard, damaged := l.Position(); damaged > l.told && (l.told == 0 || heard > l.lastNote+quietFor) {
		l.tell("note: ", fmt.Sprintf("the feed has values that are not numbers before time sample %d", heard))
		l.told, l.lastNote = damaged, heard
	}
}

// noteHoldUp says when a slow reader of the output has kept the sender of the feed waiting.
func (l *listener) noteHoldUp(writing time.Duration) {
	const longestWrite, worthANote = 50 * time.Millisecond, time.Second
	if writing > longestWrite {
		l.heldUp += writing
	}
	if l.heldUp >= worthANote {
		const format = "the output was not read for %.1f s, which held the feed up; " +
			"if its sender cannot wait, time samples were lost, and later times are too early"
		l.tell("note: ", fmt.Sprintf(format, l.heldUp.Seconds()))
		l.heldUp = 0
	}
}

func (l *listener) print(found []stream.Gesture) {
	for _, g := range found {
		if l.tally != nil {
			l.tally.Add(g)
		}
		if g.Err != nil {
			l.tell("note: ", fmt.Sprintf("time samples %d to %d: %v", g.Start, g.End, g.Err))
		}
		if !l.json {
			l.printf("%d\t%d\t%s\n", g.Start, g.End, verdict(g.Prediction))
			continue
		}
		scores := scoresByClass(l.classes, g.Prediction)
		l.printJSON(map[string]any{
			"start": g.Start, "end": g.End, "label": g.Label, "unknown": g.Unknown, "scores": scores,
		})
	}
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
	rate := l.Rate()
	if rate > 0 {
		hours := float64(max(1, heard)) / rate / 3600
		alarms = fmt.Sprintf("%d, or %.1f an hour", t.FalseAlarms, float64(t.FalseAlarms)/hours)
		delay = fmt.Sprintf("%.2f s", t.Delay()/rate)
	}
	recall := fmt.Sprintf("%.1f%% (%d of %d, and %d named rightly)", 100*t.Recall(), t.Found, t.Gestures, t.Right)
	l.tell("", "recall        "+recall, "false alarms  "+alarms, "mean delay    "+delay)
}
