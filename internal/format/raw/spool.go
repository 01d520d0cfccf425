package raw

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// MaxUnpacked is the most bytes that one file's compressed parts may expand to.
const MaxUnpacked = 16 << 30

// inMemory is how many of those bytes are kept in memory. The rest go to a temporary file.
const inMemory = 32 << 20

// A Spool holds what a file's compressed parts expand to, since a compressed
// stream cannot be read from the middle. The zero value is ready to use.
type Spool struct {
	total, onDisk int64
	file          *os.File
	unlinked      bool
}

// Add copies size bytes from r, which must end there, and returns them.
func (s *Spool) Add(ctx context.Context, r io.Reader, size int64) (*io.SectionReader, error) {
	if size < 0 || size > MaxUnpacked-s.total {
		return nil, fmt.Errorf("it unpacks to more than the limit of %d GiB", MaxUnpacked>>30)
	}
	if s.total += size; s.total <= inMemory {
		buffer := bytes.NewBuffer(make([]byte, 0, size))
		err := copyExactly(ctx, buffer, r, size)
		return io.NewSectionReader(bytes.NewReader(buffer.Bytes()), 0, size), err
	}
	if s.file == nil {
		file, err := os.CreateTemp("", "subtend-*")
		if err != nil {
			return nil, err
		}
		// Where the system allows it, the file then cannot outlive the process.
		s.file, s.unlinked = file, os.Remove(file.Name()) == nil
	}
	start := s.onDisk
	s.onDisk += size
	return io.NewSectionReader(s.file, start, size), copyExactly(ctx, io.NewOffsetWriter(s.file, start), r, size)
}

// copyExactly reads to the end of r, which is what makes a decompressor verify its checksum.
func copyExactly(ctx context.Context, w io.Writer, r io.Reader, size int64) error {
	buffer := make([]byte, min(size+1, 1<<18))
	for {
		n, err := io.ReadFull(r, buffer)
		if size -= int64(n); size < 0 {
			return errors.New("the compressed data are longer than their header says")
		}
		if _, err := w.Write(buffer[:n]); err != nil {
			return fmt.Errorf("unpacking it: %w; set TMPDIR to a folder with more room", err)
		}
		switch ended := err == io.EOF || err == io.ErrUnexpectedEOF; {
		case ended && size > 0:
			return ErrTruncated
		case ended:
			return nil
		case err != nil:
			return fmt.Errorf("the compressed data are damaged: %w", err)
		case ctx.Err() != nil:
			return ctx.Err()
		}
	}
}

// Close frees the temporary file.
func (s *Spool) Close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if !s.unlinked {
		err = os.Remove(s.file.Name())
	}
	s.file = nil
	return err
}
