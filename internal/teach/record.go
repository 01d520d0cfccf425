package teach

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/subtend/subtend/internal/teach/takes"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/stream"
)

// A cutting is a way to cut takes out of the feed.
type cutting string

const (
	byMovement cutting = "movement" // each burst is a take
	byKey      cutting = "key"      // one take, from the start of recording to its end
	byTime     cutting = "pose"     // one window after another, of a held pose or of background
)

const (
	// shortestTake is in time samples.
	shortestTake = 4
	// mostWindows ends a recording by time, so that one class does not swamp the rest.
	mostWindows = 20
	// unwatched is how long recording goes on with no page open.
	unwatched = 10 * time.Second
)

// A recorder cuts the takes of one class, from when the user starts it until they stop it.
type recorder struct {
	cutting cutting
	like    takes.Take // the class, person and recording of its takes
	count   int        // of its takes so far
	bursts  *spotter   // when cutting by movement
	start   int64      // of the take under way; when cutting by movement, of the recording
	windows []int      // the lengths that they have in turn, when cutting by time
}

// startRecording starts on the chosen class.
func (s *Session) startRecording() (err error) {
	switch {
	case s.recorder != nil:
		return nil
	case s.choices.Class == "":
		return errors.New("name a class first")
	case !s.feed.isLive():
		return errors.New("no data are coming, so there is nothing to record")
	}
	if err := s.checkLikeTheTakes(s.feed.latest); err != nil {
		return err
	}
	r := &recorder{cutting: s.choices.Cutting, start: s.feed.tape.Now()}
	r.like = takes.Take{Class: s.choices.Class, Person: s.choices.Person}
	if r.like.Class == Background && r.cutting == byMovement {
		r.cutting = byTime
	}
	switch r.cutting {
	case byMovement:
		if r.bursts, _, err = s.join(stream.NewCutter(s.usualLength()), 0); err != nil {
			return err
		}
	case byTime:
		// Background that all had one length could be told from the gestures by that alone.
		r.windows = s.gestureLengths()
		r.start += int64(s.usualLength()) // the time to take up the pose
	}
	s.recorder = r
	return nil
}

// checkLikeTheTakes refuses a sample from another sensor, which would spoil the folder for training.
func (s *Session) checkLikeTheTakes(sample nd.Array) error {
	all := s.folder.All()
	if len(all) == 0 {
		return nil
	}
	last, err := s.folder.Read(s.ctx, all[len(all)-1])
	if err != nil {
		return err
	}
	if has, wants := describe(sample), describe(last); has != wants {
		const format = "the feed is %s, and the takes are %s; start teach with another folder, by --takes"
		return fmt.Errorf(format, has, wants)
	}
	return nil
}

// finishRecording stops, and keeps the take that a key has been cutting.
func (s *Session) finishRecording() error {
	r := s.recorder
	s.stopRecording()
	if r == nil || r.cutting != byKey {
		return nil
	}
	if s.feed.tape.Now()-r.start < max(shortestTake, int64(s.feed.rate()/10)) {
		return errors.New("that take was too short to keep; hold the key for the whole gesture")
	}
	return s.keep(r, r.start, s.feed.tape.Now())
}

func (s *Session) stopRecording() {
	if s.recorder != nil {
		s.recorder = nil
		s.changes++
	}
}

// record keeps the takes that a piece completes.
func (s *Session) record(piece stream.Piece) {
	if s.recorder == nil {
		return
	}
	err := errors.New("the page was closed, or out of sight")
	if time.Since(s.lastSeen) < unwatched {
		err = s.cut(s.recorder, piece)
	}
	if err != nil {
		s.stopRecording()
		s.fail("recording has stopped", err)
	}
}

func (s *Session) cut(r *recorder, piece stream.Piece) error {
	now := s.feed.tape.Now()
	isBroken := piece.Event == stream.Gap || piece.Event == stream.Unplugged
	switch {
	case r.cutting == byMovement:
		found, err := r.bursts.next(s.ctx, piece)
		for _, g := range found {
			if g.Start >= r.start && !g.Unknown { // and not the reach for the key, or a burst with damage in it
				err = errors.Join(err, s.keep(r, g.Start, g.End))
			}
		}
		return err
	case r.cutting == byKey && isBroken:
		return errors.New("the feed broke off during the take, which is not kept")
	case r.cutting == byKey && now-r.start > int64(s.feed.kept):
		return fmt.Errorf("a take may last up to %.0f s", float64(s.feed.kept)/s.feed.rate())
	case r.cutting == byKey:
		return nil
	case isBroken:
		r.start = max(r.start, now)
	}
	for r.count < mostWindows {
		end := r.start + int64(r.windows[r.count%len(r.windows)])
		if end > now {
			return nil
		}
		if err := s.keep(r, r.start, end); err != nil {
			return err
		}
		r.start = end
	}
	s.stopRecording()
	return nil
}

// keep stores a stretch of the tape as a take, unless it is empty, as it is where a radar detects no points.
func (s *Session) keep(r *recorder, start, end int64) error {
	sample := s.feed.tape.Cut(start, end)
	if len(sample.Re) == 0 {
		return nil
	}
	take, err := s.folder.Add(r.like, sample)
	if err != nil {
		return err
	}
	if r.cutting == byTime && take.Class != Background {
		r.like.Recording = take.Recording
	}
	r.count++
	s.listener.mark(mark{start: start, end: end, Text: "take " + strconv.Itoa(take.Number), Class: take.Class})
	s.changes++
	return nil
}

// gestureLengths returns the lengths of the latest takes that are not background, or else that of a second.
func (s *Session) gestureLengths() (lengths []int) {
	const enough = 15
	for _, t := range slices.Backward(s.folder.All()) {
		if t.Class == Background || len(lengths) == enough {
			continue
		}
		if _, isKnown := s.lengths[t.Number]; !isKnown {
			s.lengths[t.Number] = 0
			if sample, err := s.folder.Read(s.ctx, t); err == nil { // training says what is wrong with it
				s.lengths[t.Number] = lengthOf(sample)
			}
		}
		if s.lengths[t.Number] >= shortestTake {
			lengths = append(lengths, s.lengths[t.Number])
		}
	}
	if lengths == nil {
		return []int{max(2*shortestTake, int(s.feed.rate()))}
	}
	return lengths
}

// usualLength is the median of those.
func (s *Session) usualLength() int {
	lengths := s.gestureLengths()
	slices.Sort(lengths)
	return lengths[len(lengths)/2]
}
