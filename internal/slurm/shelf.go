package slurm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// A Shelf is the folder in which the tasks of a plan leave pieces of work for each other.
//
// A piece appears whole or not at all, and is the same whoever builds it. So the locks only save work:
// where they fail, or do not reach across machines, some pieces are built twice.
type Shelf struct {
	plan *Plan
	part int
	note func(text string)

	mu       sync.Mutex // held around note
	isClosed bool       // a piece could not be saved, so no more are tried
}

func (p *Plan) shelfDir() string { return filepath.Join(p.Dir, "prepared") }

// MakeShelf makes the folder of the Shelf. It holds the user's samples, so it is closed to everyone else.
func (p *Plan) MakeShelf() error { return os.MkdirAll(p.shelfDir(), 0o700) }

// RemoveShelf frees its room. A task that is still at work goes on without it.
func (p *Plan) RemoveShelf() error { return os.RemoveAll(p.shelfDir()) }

// Shelf returns the Shelf for the task of one part. note hears of any trouble that the task can get over.
func (p *Plan) Shelf(part int, note func(text string)) *Shelf {
	return &Shelf{plan: p, part: part, note: note}
}

// Share calls take with the piece of each key. It builds those that no other task has built or is building,
// and waits for the rest. Each task starts at its own place in the keys, so that they seldom meet.
func (s *Shelf) Share(
	ctx context.Context, keys []string, build func(k int) ([]byte, error), take func(k int, content []byte) error,
) error {
	const shortestPause, longestPause = 10 * time.Millisecond, time.Second
	var waiting []int
	for k := range keys {
		waiting = append(waiting, (k+s.part*len(keys)/s.plan.Parts)%len(keys))
	}
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		var busy []int
		for _, k := range waiting {
			content, err := s.piece(ctx, keys[k], func() ([]byte, error) { return build(k) })
			if err == nil {
				err = take(k, content)
			}
			if err == errBusy {
				busy = append(busy, k)
			} else if err != nil {
				return err
			}
		}
		if waiting = busy; waiting == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

var errBusy = errors.New("another task is building it")

// piece loads or builds one piece, unless another task is building it.
func (s *Shelf) piece(ctx context.Context, key string, build func() ([]byte, error)) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// The name also opens the content, so a file that has been put in another's place is seen to be wrong.
	name := fmt.Appendf(nil, "%.16x", sha256.Sum256([]byte(s.plan.Identity+key)))
	path := filepath.Join(s.plan.shelfDir(), string(name))
	load := func() ([]byte, error) {
		sealed, err := readSealed(path + ".piece")
		content, isOwn := bytes.CutPrefix(sealed, name)
		if err == nil && !isOwn {
			err = fmt.Errorf("%s.piece is %w", path, errDamaged)
		}
		return content, err
	}
	if content, err := load(); err == nil {
		return content, nil
	}
	if lock, err := os.OpenFile(path+".lock", os.O_RDWR|os.O_CREATE, 0o600); err == nil {
		defer lock.Close()
		if isHeldByAnother(lock) {
			return nil, errBusy
		}
	}
	content, err := load() // the task that held the lock may have ended just now
	if err == nil {
		return content, nil
	}
	if errors.Is(err, errDamaged) {
		s.tell(fmt.Sprintf("%v, so it is prepared again", err))
	}
	if content, err = build(); err != nil {
		return nil, err
	}
	s.save(ctx, path+".piece", slices.Concat(name, content))
	return content, nil
}

// save leaves a piece for the others, if it can. No result depends on that.
func (s *Shelf) save(ctx context.Context, path string, content []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isClosed {
		return
	}
	err := writeSealed(ctx, path, content)
	s.isClosed = err != nil
	wasRemoved := errors.Is(err, fs.ErrNotExist)
	if err != nil && !wasRemoved && ctx.Err() == nil {
		s.note(fmt.Sprintf("what this task prepares cannot be shared with the others: %v", err))
	}
}

func (s *Shelf) tell(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.note(text)
}
