package stream

import (
	"context"
	"slices"

	"github.com/subtend/subtend/data"
)

// A scan slides a window of the training length along the feed, and gives each event one answer. It asks about the
// windows whose movement lies where that of the training samples did. Of those that hold the same movement, the
// one that is least strange to the model speaks for all, if most of its neighbours agree with it.
type scan struct {
	length, hop, block int64
	middle             int64 // of the movement in a training sample
	// hasBackground says that the model can tell when nothing is happening, so that it may be asked more freely.
	hasBackground bool
	floor

	sightings []sighting // since the last verdict, as far back as they may matter
	leader    *sighting
	spent     cut // the movement of the last event
}

// A sighting is the answer for a window, and where the movement in that lies.
type sighting struct {
	answer
	moving   cut
	middle   int64
	isCutOff bool // the movement runs up to an edge of the window
	isEarly  bool // it may be of noise alone, as that was not known yet
}

const (
	hopsInWindow     = 8
	hopsInMovement   = 4 // at least, where that is a small part of the window
	mostHopsInWindow = 32
	// hopsOfLeeway is how far from its usual place a window's movement may lie.
	hopsOfLeeway = 2
)

func newScan(e data.Extent, hasBackground bool) *scan {
	s := &scan{length: int64(e.Length), block: blockOf(e), middle: int64(e.Middle), hasBackground: hasBackground}
	moving := int64(e.Length - e.Before - e.After)
	s.hop = max(1, s.length/mostHopsInWindow, min(s.length/hopsInWindow, moving/hopsInMovement))
	return s
}

func (s *scan) reach() int64 { return 2 * s.length }

func (s *scan) step(ctx context.Context, r *Recogniser, now int64) {
	if now%s.block == 0 {
		s.add(r.tape.level(cut{now - s.block, now}))
	}
	s.look(ctx, r, now)
}

// finish slides the window on past the end, so that a gesture which ends with the feed is seen from both sides.
func (s *scan) finish(ctx context.Context, r *Recogniser, now int64) {
	for end := now + 1; end <= now+s.length/2; end++ {
		s.look(ctx, r, end)
	}
	s.decide(ctx, r)
	s.sightings = nil
}

// look considers the window that ends at some time, if one does.
func (s *scan) look(ctx context.Context, r *Recogniser, end int64) {
	window := cut{end - s.length, end}
	if start := window.start - r.tape.since; start%s.hop != 0 || start < -s.length/2 {
		return
	}
	if s.leader != nil && end-s.leader.asked.end > 2*hopsOfLeeway*s.hop {
		s.decide(ctx, r)
	}
	if !s.isLoud(r.tape, window) {
		return
	}
	moving, middle := r.tape.movement(window)
	if offset := middle - window.start - s.middle; max(offset, -offset) > hopsOfLeeway*s.hop {
		return
	}
	if s.leader != nil && !isSameMovement(moving, s.leader.moving) {
		s.decide(ctx, r)
	}
	if isSameMovement(moving, s.spent) {
		return
	}
	isCutOff := min(moving.start-window.start, window.end-moving.end) < s.block/2
	seen := sighting{r.ask(ctx, window), moving, middle, isCutOff, s.isYoung()}
	s.sightings = slices.DeleteFunc(s.sightings, func(old sighting) bool { return old.asked.end < window.start })
	s.sightings = append(s.sightings, seen)
	if !seen.isBackground && (s.leader == nil || seen.beats(*s.leader)) {
		s.leader = &seen
	}
}

// isLoud reports whether a window holds more than noise or a click.
func (s *scan) isLoud(t *Tape, window cut) bool {
	if len(s.history) == 0 {
		return false
	}
	floor, rise := s.threshold(DefaultRise)
	if s.hasBackground || s.isYoung() {
		rise = DefaultRise
	}
	var levels []float64
	held := t.unbroken(window)
	for start := held.start; start+s.block <= held.end; start += s.block {
		levels = append(levels, t.level(cut{start, start + s.block}))
	}
	if slices.Contains(levels, still) { // a sensor with no noise has no floor
		floor = still
	}
	levels = slices.DeleteFunc(levels, func(level float64) bool { return !(level > floor+edgeShare*rise) })
	return len(levels) >= 2 && slices.Max(levels) > floor+rise
}

// isYoung reports whether the feed may have had no rest yet, so that its noise is not known.
func (s *scan) isYoung() bool { return len(s.history) < 2*blocksInGesture }

// isSameMovement reports whether two spans share over a third of the shorter.
func isSameMovement(a, b cut) bool {
	return 3*a.shared(b) > min(a.length(), b.length())
}

func (s sighting) beats(other sighting) bool {
	if s.Unknown != other.Unknown {
		return other.Unknown
	}
	return s.doubt() < other.doubt()
}

// doubt is the Strangeness, or more for a part of a gesture, which can be very like the whole of another.
func (s sighting) doubt() float64 {
	const forAPart = 3
	if s.isCutOff {
		return forAPart * s.Strangeness
	}
	return s.Strangeness
}

// decide announces the leader, unless the windows around it mostly saw nothing happen.
func (s *scan) decide(ctx context.Context, r *Recogniser) {
	leader := s.leader
	if leader == nil {
		return
	}
	s.leader = nil
	agreeing, others := 0, 0
	for _, seen := range s.sightings {
		switch {
		case seen.asked.shared(leader.asked) < s.length-hopsOfLeeway*s.hop:
		case seen.isBackground:
			others++
		default:
			agreeing++
		}
	}
	if agreeing <= others {
		return
	}
	mayBeNothing := leader.isEarly || leader.asked.shared(s.spent) > 0
	s.spent = leader.moving
	// The windows fall where they may, so one more is tried that has the movement just where the clips had it.
	exact := cut{leader.middle - s.middle, leader.middle - s.middle + s.length}
	if exact != leader.asked && 2*r.tape.unbroken(exact).length() >= s.length {
		if seen := (sighting{answer: r.ask(ctx, exact)}); !seen.isBackground && seen.beats(*leader) {
			leader = &seen
		}
	}
	if a := r.doubted(leader.answer, false); !a.Unknown || !mayBeNothing {
		r.announce(ctx, a)
	}
}
