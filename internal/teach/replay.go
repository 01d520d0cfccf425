package teach

import (
	"cmp"
	"context"
	"time"

	"github.com/subtend/subtend/stream"
)

// Replay gives a recording at the pace at which it was made, and not all at once.
func Replay(recording Source) Source { return &replay{recording: recording} }

type replay struct {
	recording Source
	piece     stream.Piece // that is being given in parts
	tape      *stream.Tape // which holds it
	given     int
	due       time.Time
}

func (r *replay) Next(ctx context.Context) (stream.Piece, error) {
	const partsInSecond = 20
	if r.given >= r.piece.Length {
		piece, err := r.recording.Next(ctx)
		if err != nil || piece.Length == 0 {
			return piece, err
		}
		r.piece, r.tape, r.given = piece, stream.NewTape(piece.Length), 0
		if err := r.tape.Append(piece); err != nil {
			return piece, err
		}
	}
	rate := cmp.Or(r.piece.Rate, assumedRate(r.piece.Array))
	var part stream.Piece
	if r.given == 0 { // news goes with the first part
		part = r.piece
	}
	part.Length = min(max(1, int(rate/partsInSecond)), r.piece.Length-r.given)
	part.Array = r.tape.Cut(int64(r.given), int64(r.given+part.Length))
	r.given += part.Length

	r.due = cmp.Or(r.due, time.Now()).Add(time.Duration(float64(part.Length) / rate * float64(time.Second)))
	select {
	case <-time.After(time.Until(r.due)):
	case <-ctx.Done():
	}
	return part, ctx.Err()
}
