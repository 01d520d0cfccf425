package teach

import (
	"context"
	"sync"
	"time"
)

// The page draws so many seconds of the feed, or fewer where that would be more than so many values.
const shownSeconds, mostShownValues = 8, 1 << 20

// A live is what the page asks for many times a second.
type live struct {
	Version string     `json:"version"` // of the state
	Feed    feedStatus `json:"feed"`
	Job     *job       `json:"job"`
	Seconds float64    `json:"seconds"` // across the picture
	Picture *picture   `json:"picture"`
	Marks   []mark     `json:"marks,omitempty"`
}

// A scope draws the end of the tape. Drawing takes at most a fifth of the time, however large the frames are.
type scope struct {
	sync.Mutex
	picture    *picture
	start, end int64
	due        time.Time
}

func (s *Session) live(sc *scope) live {
	sc.Lock()
	defer sc.Unlock()
	s.redraw(sc)
	s.mu.Lock()
	defer s.mu.Unlock()
	span := float64(max(1, sc.end-sc.start))
	l := live{Version: s.version(), Feed: s.feed.status(), Picture: sc.picture, Seconds: span / s.feed.rate()}
	if s.learner.job != nil {
		l.Job = new(*s.learner.job)
	}
	show := func(m mark) {
		m.From, m.To = float64(m.start-sc.start)/span, float64(m.end-sc.start)/span
		if m.To > 0 && m.From < 1 {
			l.Marks = append(l.Marks, m)
		}
	}
	for _, m := range s.listener.marks {
		show(m)
	}
	if r := s.recorder; r != nil && r.cutting != byMovement {
		show(mark{start: r.start, end: sc.end, Class: r.like.Class})
	}
	return l
}

// redraw holds the session's lock only while it copies from the tape.
func (s *Session) redraw(sc *scope) {
	began := time.Now()
	s.mu.Lock()
	f := &s.feed
	if f.tape == nil || f.tape.Now() == sc.end || began.Before(sc.due) {
		s.mu.Unlock()
		return
	}
	span := max(1, min(int64(shownSeconds*f.rate()), int64(f.kept), int64(mostShownValues/f.width)))
	step := max(1, span/pictureWidth) // moving on by whole columns keeps the picture from shimmering
	span -= span % step
	sc.end = f.tape.Now() - f.tape.Now()%step
	sc.start = sc.end - span
	filled, rate := min(span, sc.end), f.rate()
	sample := f.tape.Cut(sc.end-filled, sc.end)
	s.mu.Unlock()

	sc.picture = draw(sample, view{length: int(filled), columns: int(filled / step), rate: rate, isLive: true})
	sc.picture.Fills = float64(filled) / float64(span)
	sc.due = began.Add(5 * time.Since(began))
}

// pictureOfTake draws a take from its file.
func (s *Session) pictureOfTake(ctx context.Context, number int) (*picture, error) {
	s.mu.Lock()
	take, err := s.folder.Find(number)
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	sample, err := s.folder.Read(ctx, take)
	if err != nil {
		return nil, err
	}
	return thumbnail(sample), nil
}

func (s *Session) pictureOfAnswer(_ context.Context, number int) (*picture, error) {
	s.mu.Lock()
	a, err := s.listener.find(number)
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return thumbnail(a.sample), nil
}
