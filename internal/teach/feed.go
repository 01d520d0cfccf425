package teach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/stream"
)

const (
	// silence is how long a feed may send nothing before the page says so.
	// Many radars send no points while nothing moves, so those get longer.
	silence, silenceOfPoints = 2 * time.Second, 30 * time.Second
	// The tape holds so many seconds, which bound the length of a take, or less of a feed with very large frames.
	keptSeconds, mostKeptValues = 30, 1 << 23
	// rateSlack is the share by which a sensor's clock may differ from one day to the next.
	rateSlack = 0.05
)

// A feed is what has come from the sensor.
type feed struct {
	tape        *stream.Tape // nil until data come
	kept        int          // how many time samples it holds at most
	width       int          // the values in one of them
	latest      nd.Array     // the latest piece
	pace        pace
	heard       time.Time // when data last came
	note        string    // what the source last had to say
	noted       time.Time
	isUnplugged bool
	ended       error // io.EOF, or why it failed
}

// A pace measures how many time samples come in a second, on average since the last silence.
type pace struct {
	since    time.Time
	count    int
	measured float64
}

func (p *pace) add(now time.Time, length int, afterSilence bool) {
	const shortest = 2 * time.Second
	if afterSilence { // the first piece holds whatever was waiting
		p.since, p.count = now, 0
		return
	}
	p.count += length
	if elapsed := now.Sub(p.since); elapsed >= shortest {
		p.measured = max(1, float64(p.count)/elapsed.Seconds())
	}
}

// rate returns the time samples in a second, as stated or else as measured.
func (f *feed) rate() float64 { return cmp.Or(f.latest.Rate, f.pace.measured, assumedRate(f.latest)) }

// assumedRate stands in for a rate that is neither stated nor measured.
func assumedRate(piece nd.Array) float64 {
	const ofSignals, ofFrames = 100, 15
	if data.HoldsPoints(piece) || len(piece.Shape) > 2 && piece.Axis(0).Role == nd.Time {
		return ofFrames
	}
	return ofSignals
}

func (f *feed) isLive() bool {
	patience := silence
	if data.HoldsPoints(f.latest) {
		patience = silenceOfPoints
	}
	return f.tape != nil && f.ended == nil && !f.isUnplugged && time.Since(f.heard) < patience
}

// recent returns the latest time samples, up to some number, as one piece.
func (f *feed) recent(most int) stream.Piece {
	now := f.tape.Now()
	length := min(int64(most), int64(f.kept), now)
	return stream.Piece{Array: f.tape.Cut(now-length, now), Length: int(length)}
}

// A Source gives the pieces of a feed, as a stream.Source does.
type Source interface {
	Next(ctx context.Context) (stream.Piece, error)
}

// Follow takes in a feed until it ends, and returns nil then. The page goes on working without one.
func (s *Session) Follow(ctx context.Context, source Source) error {
	for {
		piece, err := source.Next(ctx)
		s.mu.Lock()
		if err == nil {
			err = s.hear(piece)
		}
		if err != nil {
			s.feed.ended = err
			s.stopRecording()
		}
		s.mu.Unlock()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// hear puts a piece on the tape, and passes it to whatever is recording or answering.
func (s *Session) hear(piece stream.Piece) error {
	f := &s.feed
	switch piece.Event {
	case stream.Resumed:
		f.note = ""
	case stream.Unplugged, stream.Gap, stream.Message, stream.Garbled:
		f.note, f.noted = piece.Note, time.Now()
	}
	if piece.Skipped != 0 { // every time here is a place on the tape, whatever the feed's own count is
		piece.Event, piece.Skipped, piece.Lost = stream.Gap, 0, 0
	}
	if piece.Length > 0 {
		wasLive := f.isLive()
		piece.Rate = s.steadied(piece.Rate)
		if f.tape == nil {
			const fastestUnstated = 2000
			f.width = max(1, len(piece.Re)/piece.Length)
			f.kept = int(min(keptSeconds*cmp.Or(piece.Rate, fastestUnstated), float64(mostKeptValues/f.width)))
			f.tape = stream.NewTape(max(f.kept, 1))
		}
		now := time.Now()
		f.pace.add(now, piece.Length, !wasLive)
		f.latest, f.heard = piece.Array, now
	}
	f.isUnplugged = piece.Event == stream.Unplugged || f.isUnplugged && piece.Length == 0
	if f.tape == nil {
		return nil
	}
	if err := f.tape.Append(piece); err != nil {
		return err
	}
	s.record(piece)
	s.listen(piece)
	return nil
}

// steadied returns the rate of the takes so far, if the feed's is close to it. One set can have only one rate.
func (s *Session) steadied(rate float64) float64 {
	if s.feed.tape != nil && math.Abs(rate/s.feed.latest.Rate-1) <= rateSlack {
		return s.feed.latest.Rate
	}
	if all := s.folder.All(); len(all) > 0 && math.Abs(rate/all[0].Rate-1) <= rateSlack {
		return all[0].Rate
	}
	return rate
}

// A feedStatus says whether data come, and what they are.
type feedStatus struct {
	State   string `json:"state"` // waiting, live, silent, ended or failed
	Summary string `json:"summary"`
	Note    string `json:"note"`
}

func (f *feed) status() feedStatus {
	const newsLasts = 10 * time.Second
	status := feedStatus{State: "live"}
	if time.Since(f.noted) < newsLasts || !f.isLive() {
		status.Note = f.note
	}
	switch {
	case errors.Is(f.ended, io.EOF):
		status.State = "ended"
	case f.ended != nil:
		status.State, status.Note = "failed", f.ended.Error()
	case f.tape == nil:
		status.State = "waiting"
	case !f.isLive():
		status.State = "silent"
	}
	if f.tape != nil {
		status.Summary = describe(f.latest)
	}
	if f.latest.Rate == 0 && f.pace.measured > 0 {
		status.Summary += fmt.Sprintf(" at about %.0f Hz", f.pace.measured)
	}
	return status
}

// describe says what a sample is, apart from its length, as in "3 channels (ax, ay, az) at 100 Hz".
func describe(a nd.Array) (text string) {
	const mostNames = 8
	a = a.MoveAxis(a.TimeAxis(), 0)
	width, _ := nd.Count(a.Shape[1:]...) // it is part of a sound shape
	switch names := a.Axis(1).Names; {
	case len(a.Shape) == 2 && data.HoldsPoints(a.MoveAxis(0, 1)):
		text = "points (" + strings.Join(names[1:], ", ") + ")"
	case len(a.Shape) > 2:
		text = fmt.Sprintf("%s of %s", data.KindOf(a.Roles(), a.IsComplex()), nd.ShapeText(a.Shape[1:]))
	case a.IsComplex() && width == 1:
		text = "I/Q"
	case a.IsComplex():
		text = fmt.Sprint(width, " channels of I/Q")
	case width == 1:
		text = "1 channel"
	case names != nil && width <= mostNames:
		text = fmt.Sprintf("%d channels (%s)", width, strings.Join(names, ", "))
	default:
		text = fmt.Sprint(width, " channels")
	}
	if a.Rate > 0 {
		text += fmt.Sprintf(" at %.5g Hz", a.Rate)
	}
	return text
}
