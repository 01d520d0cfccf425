package raw

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// Open opens an ordinary file; a pipe or a device could block for ever, and has no size.
// Its errors give the cause without the path.
func Open(path string) (*os.File, *io.SectionReader, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, nil, WithoutPath(err)
	case !info.Mode().IsRegular():
		return nil, nil, errors.New("it is not an ordinary file")
	case info.Size() == 0:
		return nil, nil, errors.New("it is empty")
	}
	file, err := os.Open(path)
	return file, io.NewSectionReader(file, 0, info.Size()), WithoutPath(err)
}

// WithoutPath strips the operation and the path from an error of the os package.
func WithoutPath(err error) error {
	if pathErr, ok := err.(*fs.PathError); ok {
		return pathErr.Err
	}
	return err
}
