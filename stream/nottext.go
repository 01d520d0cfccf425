package stream

import (
	"errors"
	"io"
	"strings"
)

var errNotText = errors.New("it is not text; give a binary feed its --layout, or a serial port its --baud")

// textOnly fails if a feed starts as no text does. With no model to say how many numbers
// a line must have, some lines of a binary feed would otherwise pass for time samples.
type textOnly struct {
	io.Reader
	seen, odd int
}

const (
	// judgedBytes is many times what a board garbles as it starts.
	judgedBytes = 16 << 10
	// mostOdd is how many of those may be control characters that no text has. A tenth of random bytes are.
	mostOdd = judgedBytes / 25
)

func (t *textOnly) Read(buffer []byte) (int, error) {
	n, err := t.Reader.Read(buffer)
	for _, b := range buffer[:min(n, judgedBytes-t.seen)] {
		t.seen++
		if b < ' ' && strings.IndexByte("\x00\x02\x03\t\n\r\x1b", b) < 0 { // padding, the marks of a frame, and colours
			t.odd++
		}
	}
	if t.odd > mostOdd {
		return 0, errNotText
	}
	return n, err
}
