package raw

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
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
// It explains a link that leads nowhere, as those of a data set do until their files are fetched.
func WithoutPath(err error) error {
	pathErr, ok := err.(*fs.PathError)
	if !ok {
		return err
	}
	if target, err := os.Readlink(pathErr.Path); err == nil && errors.Is(pathErr, fs.ErrNotExist) {
		cure := "restore that file"
		if strings.Contains(target, "annex") {
			cure = "fetch it with datalad get, or git annex get"
		}
		return fmt.Errorf("it is a link to %.60q: %w; %s", target, pathErr.Err, cure)
	}
	return pathErr.Err
}
