package atomicfile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func TestFailureAndCancelLeaveTheOldFileAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "model")
	write := func(ctx context.Context, text string, after func() error) error {
		return Write(ctx, path, func(f *os.File) error {
			Must(f.WriteString(text))
			return after()
		})
	}
	if err := write(t.Context(), "old", func() error { return nil }); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	Refuses(t, write(ctx, "new", func() error { return syscall.ENOSPC }), "no space")
	Refuses(t, write(ctx, "new", func() error { cancel(); return nil }), "canceled")
	if text, entries := Must(os.ReadFile(path)), Must(os.ReadDir(dir)); string(text) != "old" || len(entries) != 1 {
		t.Errorf("%q is left, among %v", text, entries)
	}
}

func TestFoldersAppearWholeAndNeverReplaceFiles(t *testing.T) {
	for _, dir := range []string{t.TempDir(), filepath.Join(t.TempDir(), "new", "deeper")} {
		fill := func(result error) func(string) error {
			return func(dir string) error { return errors.Join(os.WriteFile(filepath.Join(dir, "a"), nil, 0o666), result) }
		}
		Refuses(t, WriteFolder(t.Context(), dir, fill(syscall.ENOSPC)), "no space")
		if err := WriteFolder(t.Context(), dir, fill(nil)); err != nil || len(Must(os.ReadDir(dir))) != 1 {
			t.Errorf("%s: %v", dir, err)
		}
		Refuses(t, WriteFolder(t.Context(), dir, fill(nil)), "exists already")
	}
}
