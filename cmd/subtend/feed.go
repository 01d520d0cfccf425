package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/subtend/subtend/internal/atomicfile"
	"github.com/subtend/subtend/sim"
)

// feedOptions are those of simulate --feed.
type feedOptions struct {
	seconds     float64
	quiet, live bool
	truth       string
}

const truthHeader = "start,end,label\n"

// checkTruthOutput also refuses the file that the feed itself is being sent to.
func checkTruthOutput(path string) error {
	truth, truthErr := os.Stat(path)
	feed, feedErr := os.Stdout.Stat()
	if truthErr == nil && feedErr == nil && os.SameFile(truth, feed) {
		return usagef("%s: the feed is being written to it; name another file", path)
	}
	return checkOutput(path, truthFile)
}

// write sends simulated I/Q as complex64.
func (o feedOptions) write(ctx context.Context, study sim.Study, feed io.Writer) error {
	if !(o.seconds > 0) || isTerminal(feed) {
		return usagef("--feed takes a positive number of seconds, and writes binary; " +
			"pipe it to subtend stream, or into a file")
	}
	scenes, err := study.Feed(o.quiet)
	if err == nil && o.truth != "" {
		err = checkTruthOutput(o.truth)
	}
	if err != nil {
		return err
	}
	const burst = sim.Rate / 20
	truth, sent, start := []byte(truthHeader), 0, time.Now()
	for s := range scenes {
		if s.Gesture != "" && o.truth != "" {
			truth = fmt.Appendf(truth, "%d,%d,%s\n", sent+s.Start, sent+s.End, s.Gesture)
		}
		var out []byte
		for i, re := range s.Signal.Re {
			pair := []float32{float32(re), float32(s.Signal.Im[i])}
			out, _ = binary.Append(out, binary.LittleEndian, pair) // never fails
			sent++
			if i+1 < len(s.Signal.Re) && !(o.live && sent%burst == 0) {
				continue
			}
			if o.live {
				time.Sleep(time.Until(start.Add(time.Duration(sent) * (time.Second / sim.Rate))))
			}
			if _, err := feed.Write(out); err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
			out = out[:0]
		}
		if float64(sent) >= o.seconds*sim.Rate {
			break
		}
	}
	if o.truth == "" {
		return nil
	}
	return atomicfile.Write(ctx, o.truth, func(file *os.File) error {
		_, err := file.Write(truth)
		return err
	})
}
