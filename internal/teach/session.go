// Package teach serves a page on which a user records examples from a live feed, trains a model and tries it.
package teach

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/subtend/subtend/internal/teach/takes"
	"github.com/subtend/subtend/pipe"
)

// Background is the class of the takes in which nothing is meant. A model never announces it.
const Background = "background"

// Options are the settings of a Session.
type Options struct {
	Takes string // the folder
	// Base, if set, is a model from elsewhere. The takes then calibrate it, in place of training a new one.
	Base *pipe.Model
	// Output is where the page saves the model, if CheckOutput has nothing against that.
	Output      string
	CheckOutput func(path string) error
	Seed        uint64
}

// A Session is all that the page shows and does. The page itself holds nothing, so a reload loses nothing.
type Session struct {
	opts        Options
	isSimulated bool
	ctx         context.Context // ends at Close
	stop        context.CancelFunc
	work        sync.WaitGroup // training

	mu       sync.Mutex // guards all that follows
	run      string     // tells this process from the one before a restart
	changes  int        // counts the changes to the state
	lastSeen time.Time  // when a page last asked for anything
	problem  string     // the latest failure that no request could be told of

	folder   *takes.Folder
	choices  choices
	lengths  map[int]int // of takes, in time samples, by their numbers
	feed     feed
	recorder *recorder // nil unless it is recording
	learner  learner
	listener listener
}

// choices are what the user has picked on the page.
type choices struct {
	Class   string  `json:"class"`
	Person  string  `json:"person"`
	Cutting cutting `json:"cutting"`
}

const choicesName = "choices.json"

// Open starts a session where the last one in the same folder ended. It must be closed.
func Open(ctx context.Context, opts Options) (*Session, error) {
	folder, err := takes.Open(opts.Takes)
	if err != nil {
		return nil, err
	}
	s := &Session{opts: opts, folder: folder, run: rand.Text(), lengths: map[int]int{}}
	s.ctx, s.stop = context.WithCancel(ctx)
	s.choices = choices{Person: takes.Someone, Cutting: byMovement}
	if err := cmp.Or(folder.Recall(choicesName, &s.choices), s.restoreModel()); err != nil {
		s.Close()
		return nil, err
	}
	s.settleClass()
	return s, nil
}

// Close stops any training, and frees the folder.
func (s *Session) Close() {
	s.stop()
	s.work.Wait()
	s.folder.Close()
}

// version differs whenever the state may.
func (s *Session) version() string { return fmt.Sprint(s.run, "-", s.changes) }

// fail puts a failure before the user, if there is one.
func (s *Session) fail(doing string, err error) {
	if err != nil && s.ctx.Err() == nil {
		s.problem = doing + ": " + err.Error()
		s.changes++
	}
}
