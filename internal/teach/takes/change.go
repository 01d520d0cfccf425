package takes

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/subtend/subtend/nd"
)

// longestHistory is how many changes can be undone.
const longestHistory = 100

// A change puts some takes in the place of others, and perhaps one list of classes in the place of another.
type change struct {
	What          string   `json:"what"` // as it follows the word "Undo"
	Before        []Take   `json:"before,omitempty"`
	After         []Take   `json:"after,omitempty"`
	ClassesBefore []string `json:"classes_before,omitempty"`
}

// Add stores a sample as a take. It needs the Class and the Person, and fills in the rest.
// A take with no Recording is one by itself.
func (f *Folder) Add(t Take, sample nd.Array) (Take, error) {
	if err := cmp.Or(f.Refresh(), sample.Check()); err != nil {
		return t, err
	}
	t.Number = f.nextNumber()
	t.Recording = cmp.Or(t.Recording, strconv.Itoa(t.Number))
	t, err := f.writeSample(t, sample)
	if err != nil {
		return t, err
	}
	f.journal.Last = t.Number
	return t, f.do(change{What: fmt.Sprintf("recording a take of “%s”", t.Class), After: []Take{t}}, f.Classes())
}

// nextNumber also passes over files that the manifest does not list.
func (f *Folder) nextNumber() int {
	last := f.journal.Last
	for _, dir := range []string{f.dir, f.Hidden(deletedName)} {
		entries, _ := os.ReadDir(dir) // a folder that cannot be read fails when the take is written
		for _, entry := range entries {
			last = max(last, numberOf(entry.Name()))
		}
	}
	return last + 1
}

// Delete takes a take off the manifest, and moves its file to the hidden part.
func (f *Folder) Delete(number int) error {
	if err := f.Refresh(); err != nil {
		return err
	}
	t, err := f.Find(number)
	if err != nil {
		return err
	}
	return f.do(change{What: fmt.Sprintf("deleting take %d", number), Before: []Take{t}}, f.Classes())
}

// Relabel gives a take another class or person.
func (f *Folder) Relabel(number int, class, person string) error {
	if err := f.Refresh(); err != nil {
		return err
	}
	old, err := f.Find(number)
	if err != nil || old.Class == class && old.Person == person {
		return err
	}
	t := old
	t.Class, t.Person = class, person
	what := fmt.Sprintf("relabelling take %d", number)
	return f.do(change{What: what, Before: []Take{old}, After: []Take{t}}, f.Classes())
}

// AddClass names a class that has no take yet.
func (f *Folder) AddClass(class string) error {
	if err := f.Refresh(); err != nil || slices.Contains(f.Classes(), class) {
		return err
	}
	return f.do(change{What: fmt.Sprintf("adding “%s”", class)}, append(f.Classes(), class))
}

// RenameClass gives a class and its takes a new name.
func (f *Folder) RenameClass(old, name string) error {
	if err := f.Refresh(); err != nil || old == name {
		return err
	}
	classes := f.Classes()
	if slices.Contains(classes, name) {
		return fmt.Errorf("there is a class “%s” already", name)
	}
	at := slices.Index(classes, old)
	if at < 0 {
		return fmt.Errorf("there is no class “%s”", old)
	}
	classes[at] = name
	c := change{What: fmt.Sprintf("renaming “%s”", old), Before: f.Of(old), After: f.Of(old)}
	for i := range c.After {
		c.After[i].Class = name
	}
	return f.do(c, classes)
}

// DeleteClass deletes a class with all its takes.
func (f *Folder) DeleteClass(class string) error {
	if err := f.Refresh(); err != nil {
		return err
	}
	others := slices.DeleteFunc(f.Classes(), func(name string) bool { return name == class })
	return f.do(change{What: fmt.Sprintf("deleting “%s”", class), Before: f.Of(class)}, others)
}

// Undoes says what Undo would undo, or returns "" if there is nothing.
func (f *Folder) Undoes() string {
	if len(f.journal.History) == 0 {
		return ""
	}
	return f.journal.History[len(f.journal.History)-1].What
}

// Undo reverses the latest change that has not been undone.
func (f *Folder) Undo() error {
	if err := f.Refresh(); err != nil {
		return err
	}
	last := len(f.journal.History) - 1
	if last < 0 {
		return errors.New("there is nothing to undo")
	}
	c := f.journal.History[last]
	if err := f.replace(c.After, c.Before); err != nil {
		return err
	}
	f.journal.Classes, f.journal.History = c.ClassesBefore, f.journal.History[:last]
	return f.Remember(journalName, f.journal)
}

// do carries a change out, and leaves the given classes.
// The journal goes first: to undo a change that a kill cut short changes nothing.
func (f *Folder) do(c change, classes []string) error {
	c.ClassesBefore = f.Classes()
	next := f.journal
	next.Classes = classes
	next.History = append(slices.Clone(next.History[max(0, len(next.History)+1-longestHistory):]), c)
	if err := f.Remember(journalName, next); err != nil {
		return err
	}
	if err := f.replace(c.Before, c.After); err != nil {
		return errors.Join(err, f.Remember(journalName, f.journal))
	}
	f.journal = next
	return nil
}

// replace writes a manifest with some takes in the place of others. No listed file is missing at any moment.
func (f *Folder) replace(gone, added []Take) error {
	if len(gone)+len(added) == 0 {
		return nil
	}
	listed := slices.DeleteFunc(f.All(), func(t Take) bool { return has(gone, t) || has(added, t) })
	for _, t := range added {
		err := os.Rename(f.deletedPath(t), f.path(t))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if _, err := os.Stat(f.path(t)); err == nil { // the user may have emptied the folder of deleted takes
			listed = append(listed, t)
		}
	}
	slices.SortFunc(listed, byNumber)
	manifest := filepath.Join(f.dir, manifestName)
	if err := writeManifest(manifest, listed); err != nil {
		return err
	}
	f.takes = listed
	f.seen, _ = os.Stat(manifest) // without it, the manifest is only read again
	for _, t := range gone {
		if !has(added, t) {
			_ = os.Rename(f.path(t), f.deletedPath(t)) // a file that is not listed does no harm where it is
		}
	}
	return nil
}

func has(some []Take, t Take) bool {
	return slices.ContainsFunc(some, func(other Take) bool { return other.Number == t.Number })
}

func byNumber(a, b Take) int { return a.Number - b.Number }

func (f *Folder) path(t Take) string        { return filepath.Join(f.dir, t.File) }
func (f *Folder) deletedPath(t Take) string { return filepath.Join(f.Hidden(deletedName), t.File) }
