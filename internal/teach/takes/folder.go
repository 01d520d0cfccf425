// Package takes keeps recorded examples in an ordinary folder, with a manifest that eval and train read.
//
// The manifest says which takes exist. A take's file is in place before the manifest lists it,
// and each file is replaced whole, so the folder is sound whenever the process is killed.
package takes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/subtend/subtend/internal/atomicfile"
)

// The names within a folder. Its hidden part holds all that eval and train have no use for.
const (
	manifestName = "manifest.csv"
	hiddenName   = ".teach"
	journalName  = "journal.json"
	deletedName  = "deleted"
	lockName     = "lock"
)

// A Take is a row of the manifest.
type Take struct {
	Number int    `json:"number"` // never used twice in a folder
	File   string `json:"file"`
	Class  string `json:"class"`
	Person string `json:"person"`
	// Recording is shared by the windows of one held pose, which a split must keep together.
	Recording string            `json:"recording"`
	Rate      float64           `json:"rate,omitempty"`
	Axes      string            `json:"axes,omitempty"`
	Other     map[string]string `json:"other,omitempty"` // the cells of columns that the user has added
}

// A Folder is an open folder of takes. It is for one goroutine.
type Folder struct {
	dir     string
	unlock  func()
	takes   []Take      // in the order of their numbers
	seen    fs.FileInfo // the manifest that they were read from or written to
	journal journal
}

// A journal holds what the manifest cannot.
type journal struct {
	Last    int      `json:"last"`    // the highest number that a take has had
	Classes []string `json:"classes"` // in the order that they were named, with those that have no take yet
	History []change `json:"history"`
}

// Open opens a folder of takes, which it makes if need be. It must be closed.
func Open(dir string) (*Folder, error) {
	f := &Folder{dir: dir}
	if err := f.Refresh(); err != nil {
		return nil, err
	}
	if _, err := os.Stat(f.Hidden("")); err != nil && f.seen == nil && atomicfile.CheckFolder(dir) != nil {
		return nil, fmt.Errorf("%s: it exists, and is not a folder of takes; name a new or empty one with --takes", dir)
	}
	if err := os.MkdirAll(f.Hidden(deletedName), 0o777); err != nil {
		return nil, err
	}
	if err := f.lock(); err != nil {
		return nil, err
	}
	if err := errors.Join(f.Recall(journalName, &f.journal), f.Refresh()); err != nil {
		f.Close()
		return nil, err
	}
	atomicfile.RemoveDrafts(dir)
	atomicfile.RemoveDrafts(f.Hidden(""))
	return f, nil
}

// lock keeps a second process out. It waits a little, for one that is ending.
func (f *Folder) lock() error {
	const patience = time.Second
	type outcome struct {
		unlock func()
		err    error
	}
	done, abandoned := make(chan outcome), make(chan struct{})
	go func() {
		unlock, err := lockedfile.MutexAt(f.Hidden(lockName)).Lock()
		select {
		case done <- outcome{unlock, err}:
		case <-abandoned:
			if err == nil {
				unlock()
			}
		}
	}()
	select {
	case got := <-done:
		f.unlock = got.unlock
		return got.err
	case <-time.After(patience):
		close(abandoned)
		return fmt.Errorf("%s: another subtend teach is using it; stop that one, or name another with --takes", f.dir)
	}
}

// Close lets another process open the folder.
func (f *Folder) Close() { f.unlock() }

// Hidden returns the path of a file in the folder's hidden part.
func (f *Folder) Hidden(name string) string { return filepath.Join(f.dir, hiddenName, name) }

// Remember writes a value as JSON to a file in the hidden part.
func (f *Folder) Remember(name string, value any) error {
	write := func(file *os.File) error { return json.NewEncoder(file).Encode(value) }
	return atomicfile.Write(context.Background(), f.Hidden(name), write)
}

// Recall is Folder.Recall for a folder that is not open.
func Recall(dir, name string, value any) error { return (&Folder{dir: dir}).Recall(name, value) }

// Recall reads what Remember wrote. If there is no such file, it leaves the value as it is.
func (f *Folder) Recall(name string, value any) error {
	text, err := os.ReadFile(f.Hidden(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s: it is damaged; delete it, which loses no take: %w", f.Hidden(name), err)
	}
	return nil
}

// Refresh reads the manifest again if someone else has changed it.
func (f *Folder) Refresh() error {
	path := filepath.Join(f.dir, manifestName)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		f.takes, f.seen = nil, nil
		return nil
	}
	if err != nil {
		return err
	}
	if f.seen != nil && info.Size() == f.seen.Size() && info.ModTime().Equal(f.seen.ModTime()) {
		return nil
	}
	listed, err := readManifest(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	f.takes, f.seen = listed, info
	return nil
}

// All returns the takes, oldest first.
func (f *Folder) All() []Take { return slices.Clone(f.takes) }

// Of returns the takes of one class, oldest first.
func (f *Folder) Of(class string) []Take {
	return slices.DeleteFunc(f.All(), func(t Take) bool { return t.Class != class })
}

// Find returns the take that has a number.
func (f *Folder) Find(number int) (Take, error) {
	at := slices.IndexFunc(f.takes, func(t Take) bool { return t.Number == number })
	if at < 0 {
		return Take{}, fmt.Errorf("there is no take %d", number)
	}
	return f.takes[at], nil
}

// Classes returns the classes in the order that they were named.
func (f *Folder) Classes() []string {
	classes := slices.Clone(f.journal.Classes)
	for _, t := range f.takes {
		if !slices.Contains(classes, t.Class) {
			classes = append(classes, t.Class)
		}
	}
	return classes
}

// People returns those who have performed, in the order of their first takes.
func (f *Folder) People() (people []string) {
	for _, t := range f.takes {
		if !slices.Contains(people, t.Person) {
			people = append(people, t.Person)
		}
	}
	return people
}
