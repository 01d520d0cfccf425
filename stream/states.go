package stream

import (
	"cmp"
	"context"
	"slices"

	"github.com/subtend/subtend/data"
)

// states announces a state when it changes. Every window votes. A state other than the present one gains a point
// from each vote for it, and loses one from each other vote, down to 0. With enough points, it takes over.
type states struct {
	windows
	enough int

	present    state
	hasPresent bool
	rivals     []rival
}

// A state is a class, or else one of the two answers that name none.
type state struct {
	label                string
	isUnknown, isNothing bool
}

// votesOf returns the states that an answer speaks for.
func (s *states) votesOf(a answer) []state {
	switch {
	case a.isBackground:
		return []state{{isNothing: true}}
	case !a.Unknown:
		return []state{{label: a.Label}}
	case s.present.isUnknown:
		return []state{{isUnknown: true}}
	}
	return []state{{isUnknown: true}, {label: a.Label}}
}

type rival struct {
	state
	points int
	since  int64  // the start of its first window
	latest answer // that voted for it
}

func newStates(r data.Reading, window, hop int64) *states {
	const (
		// A window of a long recording is much shorter than the state, and one alone is often wrong.
		windowsHeld = 3
		longestWait = 1.0 // seconds, unless that is less than the fewest votes
		fewestVotes = 2
		hopsInTrial = 4
	)
	s := &states{windows: windows{length: window, hop: cmp.Or(hop, (window+1)/2)}, enough: fewestVotes}
	if r.Window.Length == 0 { // a trial or a clip is about as long as its state
		s.hop = cmp.Or(hop, (window+hopsInTrial-1)/hopsInTrial)
		return s
	}
	wait := float64(windowsHeld * window)
	if r.Rate > 0 {
		wait = min(wait, longestWait*r.Rate)
	}
	s.enough = max(fewestVotes, int(wait/float64(s.hop)))
	return s
}

func (s *states) step(ctx context.Context, r *Recogniser, now int64) {
	c, found := s.endingAt(r.tape, now)
	if !found {
		return
	}
	a := r.ask(ctx, c)
	votes := s.votesOf(a)
	for _, voted := range votes {
		isRival := slices.ContainsFunc(s.rivals, func(one rival) bool { return one.state == voted })
		if !isRival && !(s.hasPresent && voted == s.present) {
			s.rivals = append(s.rivals, rival{state: voted, since: c.start})
		}
	}
	for i := range s.rivals {
		if one := &s.rivals[i]; slices.Contains(votes, one.state) {
			one.points, one.latest = one.points+1, a
		} else {
			one.points--
		}
	}
	s.rivals = slices.DeleteFunc(s.rivals, func(one rival) bool { return one.points <= 0 })
	s.changeIf(ctx, r, s.enough)
}

// changeIf lets the strongest rival take over, if it has so many points. As the passage from one state to
// the next is like neither, a class waits for a window that is not unknown. Unknown itself needs
// more points: as many again, or one for each window that can hold some of both states if those are more.
func (s *states) changeIf(ctx context.Context, r *Recogniser, points int) {
	forUnknown := 0
	if points > 0 {
		straddling := int((s.length + s.hop - 1) / s.hop)
		forUnknown = points + max(points, straddling)
	}
	ready := slices.DeleteFunc(slices.Clone(s.rivals), func(one rival) bool {
		if one.isUnknown {
			return one.points < forUnknown
		}
		return one.points < points || one.latest.Unknown && !one.isNothing
	})
	if len(ready) == 0 {
		return
	}
	strongest := slices.MaxFunc(ready, func(a, b rival) int { return a.points - b.points })
	s.present, s.hasPresent, s.rivals = strongest.state, true, nil
	a := strongest.latest
	a.start, a.Lasts = strongest.since, true
	r.announce(ctx, a)
}

// finish gives a feed that was too short for enough votes its answer. A state that goes on after a break is no change.
func (s *states) finish(ctx context.Context, r *Recogniser, _ int64) {
	if !s.hasPresent {
		s.changeIf(ctx, r, 0)
	}
	s.rivals = nil
}
