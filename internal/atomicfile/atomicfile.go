// Package atomicfile writes files and folders whole or not at all.
package atomicfile

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const draftPrefix = ".draft-"

// Write has fill write a new file beside path, and then renames it to path.
// After an error, or once ctx ends, whatever was at path is untouched.
func Write(ctx context.Context, path string, fill func(*os.File) error) error {
	mode := fs.FileMode(0o666)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		info, err := os.Stat(target)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s: it is not an ordinary file, and cannot be replaced", path)
		}
		path, mode = target, info.Mode().Perm() // a link stays a link, and a private file private
	}
	return replace(ctx, path, func(draft string) error {
		file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
		if err = fill(file); err == nil {
			err = file.Sync()
		}
		return errors.Join(err, file.Close())
	})
}

// CheckFolder refuses a path that is anything but new, or an empty folder.
func CheckFolder(path string) error {
	if entries, err := os.ReadDir(path); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: it exists already; name a new or empty folder", path)
	}
	return nil
}

// WriteFolder is Write for a folder, which must pass CheckFolder.
func WriteFolder(ctx context.Context, path string, fill func(dir string) error) error {
	if err := CheckFolder(path); err != nil {
		return err
	}
	if _, err := os.Stat(path); err == nil { // it may be the working folder or a mount, so it stays
		return fillInPlace(ctx, path, fill)
	}
	path = filepath.Clean(path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return replace(ctx, path, func(draft string) error {
		if err := os.Mkdir(draft, 0o777); err != nil {
			return err
		}
		return fill(draft)
	})
}

func fillInPlace(ctx context.Context, path string, fill func(dir string) error) error {
	draft, err := os.MkdirTemp(path, draftPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := errors.Join(fill(draft), ctx.Err()); err != nil {
		return err
	}
	entries, err := os.ReadDir(draft)
	for _, entry := range entries {
		err = errors.Join(err, os.Rename(filepath.Join(draft, entry.Name()), filepath.Join(path, entry.Name())))
	}
	return err
}

func replace(ctx context.Context, path string, write func(draft string) error) error {
	draft := filepath.Join(filepath.Dir(path), draftPrefix+rand.Text())
	defer os.RemoveAll(draft)
	err := write(draft)
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		err = os.Rename(draft, path)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == draft {
		return fmt.Errorf("%s: %w", path, pathErr.Err)
	}
	return err
}

// RemoveDrafts clears away, as far as it can, the files that a killed writer has left in a folder.
// Nothing else may be writing there.
func RemoveDrafts(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix) && entry.Type().IsRegular() {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // a draft that stays does no harm
		}
	}
}
