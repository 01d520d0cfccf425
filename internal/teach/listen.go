package teach

import (
	"cmp"
	"errors"
	"slices"

	"github.com/subtend/subtend/internal/teach/takes"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/stream"
)

// The page lists so many answers, and marks so many stretches of the live signal.
const mostAnswers, mostMarks = 6, 16

// A listener has the model answer the feed, as stream would.
type listener struct {
	model    *pipe.Model // that it last took up
	gestures *spotter    // nil while it is not listening
	failure  string      // why that model cannot answer this feed
	answers  []*answer   // the latest first
	count    int         // of all the answers so far
	marks    []mark
}

// An answer is what the model made of a stretch of the feed.
type answer struct {
	Number  int     `json:"number"`
	Label   string  `json:"label"`
	Unknown bool    `json:"unknown"`
	Scores  []score `json:"scores"`
	// Taught is the class that the user has given it, as the take of the number take.
	Taught string `json:"taught"`
	take   int
	sample nd.Array
}

type score struct {
	Class string  `json:"class"`
	Score float64 `json:"score"`
}

// A mark labels a stretch of the live signal.
type mark struct {
	start, end int64
	From       float64 `json:"from"` // as a share of what is drawn
	To         float64 `json:"to"`
	Text       string  `json:"text"`
	Class      string  `json:"class"` // which gives its colour
}

func (l *listener) mark(m mark) { l.marks = append(l.marks[max(0, len(l.marks)+1-mostMarks):], m) }

func (l *listener) markedUpTo() int64 {
	if len(l.marks) == 0 {
		return 0
	}
	return l.marks[len(l.marks)-1].end
}

// listen passes on a piece that is already on the tape. While takes are being recorded, the model is silent.
func (s *Session) listen(piece stream.Piece) {
	l, model := &s.listener, s.learner.current
	if model != l.model {
		l.model, l.gestures, l.failure = model, nil, ""
	}
	if model == nil || l.failure != "" || s.recorder != nil {
		l.gestures = nil
		return
	}
	var found []stream.Gesture
	var err error
	if l.gestures == nil {
		found, err = s.takeUp(model, piece.Length)
	} else {
		found, err = l.gestures.next(s.ctx, piece)
	}
	if err != nil {
		l.failure = err.Error()
		s.changes++
	}
	for _, g := range found {
		if g.Lasts || (g.Start+g.End)/2 >= l.markedUpTo() { // else it is a take, or the last model has answered it
			s.announce(g)
		}
	}
}

// takeUp starts to listen with a model. It returns the gestures that the
// fresh time samples have ended, or else the state that holds already.
func (s *Session) takeUp(model *pipe.Model, fresh int) (found []stream.Gesture, err error) {
	recogniser, err := stream.New(model, stream.Options{})
	if err != nil {
		return nil, err
	}
	var past []stream.Gesture
	s.listener.gestures, past, err = s.join(recogniser, fresh)
	for i, g := range past {
		if g.Heard > s.feed.tape.Now()-int64(fresh) || g.Lasts && i == len(past)-1 {
			found = append(found, g)
		}
	}
	return found, err
}

func (s *Session) announce(g stream.Gesture) {
	l := &s.listener
	l.count++
	a := &answer{Number: l.count, Label: g.Label, Unknown: g.Unknown, sample: s.asTake(g)}
	classes := l.model.Classes()
	if nd.FirstNonFinite(g.Scores) < 0 {
		for i, v := range g.Scores {
			a.Scores = append(a.Scores, score{classes[i], v})
		}
	}
	l.answers = slices.Insert(l.answers[:min(len(l.answers), mostAnswers-1)], 0, a)
	m := mark{start: g.Start, end: g.End, Text: g.Label, Class: g.Label}
	if g.Unknown {
		m.Text, m.Class = unknown, ""
	}
	l.mark(m)
	s.changes++
}

// asTake returns the cut that the model was asked about. If that has lost
// channels or been resampled, it returns the same stretch as the sensor sent it.
func (s *Session) asTake(g stream.Gesture) nd.Array {
	sample := g.Sample
	sample.Rate = s.feed.latest.Rate
	isResampled := s.listener.model.Reading().CheckRate(sample.Rate) != nil
	if isResampled || describe(sample) != describe(s.feed.latest) {
		return s.feed.tape.Cut(g.Start, g.End)
	}
	return sample
}

func (l *listener) find(number int) (*answer, error) {
	at := slices.IndexFunc(l.answers, func(a *answer) bool { return a.Number == number })
	if at < 0 {
		return nil, errors.New("that answer is no longer kept")
	}
	return l.answers[at], nil
}

// correct keeps an answer's stretch as a take of the right class, for the model to learn from.
func (s *Session) correct(number int, class string) error {
	a, err := s.listener.find(number)
	if err = cmp.Or(err, s.checkClass(class)); err != nil {
		return err
	}
	if t, err := s.folder.Find(a.take); err == nil { // the user has changed their mind
		return s.folder.Relabel(t.Number, class, t.Person)
	}
	if err := s.checkLikeTheTakes(a.sample); err != nil {
		return err
	}
	t, err := s.folder.Add(takes.Take{Class: class, Person: s.choices.Person}, a.sample)
	if err != nil {
		return err
	}
	a.take = t.Number
	s.learner.Corrections = append(s.learner.Corrections, t.Number)
	return s.folder.Remember(learnerName, s.learner.memory)
}
