package stream

import (
	"context"
	"slices"
	"sync"
)

// A queue carries pieces from the goroutine that reads a feed to the one that uses them, in bounded memory.
// When it is full, a sender that can wait does. What a device sends is dropped, and a Gap says how much.
type queue struct {
	room  int // in values
	drops bool

	arrived, taken chan struct{}

	mu      sync.Mutex
	pieces  []Piece
	held    int   // values
	dropped Piece // sums up those since the last that was kept
	err     error // that ended the feed
}

const (
	roomForSender = 1 << 16
	roomForDevice = 1 << 22 // 32 MB, which is two hours of a motion sensor
	largestJoined = 1 << 12 // values in a piece that is made of several
)

func newQueue(drops bool) *queue {
	q := &queue{room: roomForSender, drops: drops, arrived: make(chan struct{}, 1), taken: make(chan struct{}, 1)}
	if drops {
		q.room = roomForDevice
	}
	return q
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// size is about how many values' worth of memory a piece takes.
func size(p Piece) int {
	const overhead = 32
	return overhead + len(p.Re) + len(p.Im)
}

// put adds a piece, whose memory becomes the queue's.
func (q *queue) put(ctx context.Context, p Piece) error {
	for !q.tryPut(p) && ctx.Err() == nil {
		select {
		case <-q.taken:
		case <-ctx.Done():
		}
	}
	signal(q.arrived)
	return ctx.Err()
}

func (q *queue) tryPut(p Piece) (done bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	// Dropping goes on until half the room is free, so that there is one gap and not many.
	isFull := q.held >= q.room || q.dropped.Event != "" && q.held > q.room/2
	if isFull && q.drops {
		q.dropped.Event = Gap
		if !isRowsOfPoints(p) { // which have numbers of their own
			q.dropped.Skipped += int64(p.Length)
		}
	}
	if isFull {
		return q.drops
	}
	q.reportDropped()
	if last := len(q.pieces) - 1; last >= 0 && canJoin(q.pieces[last], p) {
		joined := &q.pieces[last]
		joined.Re, joined.Im = append(joined.Re, p.Re...), append(joined.Im, p.Im...)
		joined.Length += p.Length
		joined.Shape[0] = joined.Length
		q.held += len(p.Re) + len(p.Im)
		return true
	}
	p.Re, p.Im = slices.Clip(p.Re), slices.Clip(p.Im)
	q.pieces, q.held = append(q.pieces, p), q.held+size(p)
	return true
}

func canJoin(first, second Piece) bool {
	return first.Length > 0 && second.Length > 0 && size(first) < largestJoined && first.Rate == second.Rate &&
		slices.Equal(first.Shape[1:], second.Shape[1:])
}

func (q *queue) reportDropped() {
	if q.dropped.Event == "" {
		return
	}
	const why = "as the answers were not worked out or read as fast as the device sent"
	gap := news(Gap, "some frames were dropped, "+why)
	if count := q.dropped.Skipped; count > 0 {
		gap = news(Gap, "%d time samples were dropped, %s; later times still count them", count, why)
		gap.Skipped, gap.Lost = count, count
	}
	q.pieces, q.held, q.dropped = append(q.pieces, gap), q.held+size(gap), Piece{}
}

// end says why no more will come.
func (q *queue) end(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.reportDropped()
	q.err = err
	signal(q.arrived)
}

// get takes the oldest piece, if there is one. After the last, it returns what ended the feed.
func (q *queue) get() (p Piece, found bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.pieces) == 0 {
		q.reportDropped()
	}
	if len(q.pieces) == 0 {
		return p, false, q.err
	}
	p, q.pieces[0] = q.pieces[0], Piece{}
	q.pieces, q.held = q.pieces[1:], q.held-size(p)
	signal(q.taken)
	return p, true, nil
}
