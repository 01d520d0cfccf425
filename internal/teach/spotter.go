package teach

import (
	"context"

	"github.com/subtend/subtend/stream"
)

// A spotter is a Recogniser, with or without a model, that has joined the feed on its way.
// Its times are those of the tape.
type spotter struct {
	recogniser *stream.Recogniser
	origin     int64 // of its first piece
}

// lookBack is how many gestures' lengths a new spotter hears of the past, so that it knows the noise at once.
const lookBack = 6

// join starts a spotter at the end of the tape, whose last few time samples are fresh.
// It also returns the gestures that it has found in those and before them.
func (s *Session) join(recogniser *stream.Recogniser, fresh int) (*spotter, []stream.Gesture, error) {
	past := s.feed.recent(lookBack*s.usualLength() + fresh)
	p := &spotter{recogniser, s.feed.tape.Now() - int64(past.Length)}
	found, err := p.next(s.ctx, past)
	return p, found, err
}

// next takes a piece, and returns the gestures that it ends.
func (p *spotter) next(ctx context.Context, piece stream.Piece) ([]stream.Gesture, error) {
	found, err := p.recogniser.Take(ctx, piece)
	for i := range found {
		found[i].Start += p.origin
		found[i].End += p.origin
		found[i].Heard += p.origin
	}
	return found, err
}
