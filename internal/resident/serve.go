// Package resident is the process behind the Python package. It answers one request at a time, on a pair of pipes.
//
// A message, in either direction, is the length of its JSON in four bytes, that of its body in eight, and then
// the two. Numbers are little-endian. The protocol is internal: a wheel always carries the binary that it speaks to.
//
// While a request is worked on, a message of progress goes out every tenth of a second.
// So Python never waits long in a read, and a write that fails shows that Python has gone.
package resident

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/progress"
)

const (
	pulse = 100 * time.Millisecond
	// grace is how long abandoned work has to clear away a file that it has half written.
	grace = 200 * time.Millisecond
	// After so many idle pulses, the memory of the last request goes back to the system.
	pulsesBeforeFreeing = 30
	bufferSize          = 64 << 10
)

// A Command is what the process borrows from the command line, so that the two behave alike.
type Command struct {
	Version string
	// ReadOptions parses the flags that say how to read data.
	ReadOptions func(flags []string) (data.Options, error)
	// CheckOutput refuses a path that a model must not be written to.
	CheckOutput func(path string) error
	// Summary returns the tables that eval prints.
	Summary func(*eval.Report) string
}

type server struct {
	Command
	models map[int]*pipe.Model // by the keys that Python chose

	mu     sync.Mutex // guards the rest
	out    *bufio.Writer
	isBusy bool
	event  progress.Event
	idle   int // pulses since the last reply
	// space holds one body after another, as fresh memory costs more than the pipe does.
	space []float64
}

// Serve answers requests until in ends, out fails or ctx ends. It does not wait for work that will not stop.
func Serve(ctx context.Context, in io.Reader, out io.Writer, command Command) error {
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	s := &server{Command: command, models: map[int]*pipe.Model{}, out: bufio.NewWriterSize(out, bufferSize)}
	ended := make(chan error, 1)
	go func() { ended <- s.answerAll(progress.Watch(ctx, s.watch), bufio.NewReaderSize(in, bufferSize)) }()

	pulses := time.NewTicker(pulse)
	defer pulses.Stop()
	for ctx.Err() == nil {
		select {
		case err := <-ended:
			return err
		case <-pulses.C:
			if err := s.beat(); err != nil {
				abandon(err)
			}
		}
	}
	select {
	case <-ended:
	case <-time.After(grace):
	}
	return context.Cause(ctx)
}

func (s *server) answerAll(ctx context.Context, in io.Reader) error {
	for {
		r, err := readRequest(in, s.bodySpace)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		s.begin(r)
		answer, err := s.answer(ctx, r)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			answer = failure(err)
		}
		if err := s.finish(answer); err != nil {
			return err
		}
	}
}

func (s *server) bodySpace(words int) []float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.space) < words {
		s.space = make([]float64, words)
	}
	return s.space
}

func (s *server) begin(r *request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isBusy, s.event = true, progress.Event{}
	if r.Keep != 0 { // the model may share memory with the body
		s.space = nil
	}
}

func (s *server) watch(e progress.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.event = e
}

func (s *server) finish(answer reply) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isBusy, s.idle = false, 0
	return s.write(answer)
}

// beat tells Python how far the work has come, if there is any.
func (s *server) beat() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isBusy {
		return s.write(reply{Progress: new(s.event)})
	}
	s.idle++
	if s.idle == pulsesBeforeFreeing {
		s.space = nil
		go debug.FreeOSMemory()
	}
	return nil
}

// lengths opens every message.
type lengths struct {
	JSON uint32
	Body uint64
}

func (s *server) write(r reply) error {
	text, err := json.Marshal(r)
	if err != nil {
		return s.write(failure(err))
	}
	sizes := lengths{JSON: uint32(len(text))}
	for _, piece := range r.body {
		sizes.Body += uint64(len(piece))
	}
	_ = binary.Write(s.out, binary.LittleEndian, sizes) // Flush reports the first error
	_, _ = s.out.Write(text)
	for _, piece := range r.body {
		_, _ = s.out.Write(piece)
	}
	return s.out.Flush()
}
