package teach

import (
	"context"
	"slices"

	"github.com/subtend/subtend/stream"
)

// A spotter is a Cutter or a Recogniser that has joined the feed on its way. Its times are those of the tape.
type spotter struct {
	take   func(context.Context, stream.Piece) ([]stream.Gesture, error)
	origin int64 // of its first piece
	joined int64
}

// lookBack is how many gestures' lengths a new spotter hears of the past, so that it knows the noise at once.
const lookBack = 6

// join starts a spotter at the end of the tape.
func (s *Session) join(take func(context.Context, stream.Piece) ([]stream.Gesture, error)) (*spotter, error) {
	past, now := s.feed.recent(lookBack*s.usualLength()), s.feed.tape.Now()
	_, err := take(s.ctx, past)
	return &spotter{take: take, origin: now - int64(past.Length), joined: now}, err
}

// next takes a piece, and returns the gestures that it ends. Those that were mostly over when it joined are left out.
func (p *spotter) next(ctx context.Context, piece stream.Piece) ([]stream.Gesture, error) {
	found, err := p.take(ctx, piece)
	for i := range found {
		found[i].Start += p.origin
		found[i].End += p.origin
	}
	return slices.DeleteFunc(found, func(g stream.Gesture) bool { return (g.Start+g.End)/2 < p.joined }), err
}
