package teach

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/teach/takes"
)

// unknown is the model's answer for what is like none of its classes.
const unknown = "unknown"

// A command is what the page asks for. Each uses only some of the fields.
type command struct {
	Class   string  `json:"class"`
	Name    string  `json:"name"` // as it was typed
	Person  string  `json:"person"`
	Cutting cutting `json:"cutting"`
	Number  int     `json:"number"` // of a take or an answer
}

// commands has all that the page can do, by name. Each runs under the session's lock.
var commands = map[string]func(*Session, command) error{
	"add-class":    (*Session).addClass,
	"rename-class": (*Session).renameClass,
	"delete-class": (*Session).deleteClass,
	"choose":       (*Session).choose,
	"relabel":      (*Session).relabel,
	"delete":       func(s *Session, c command) error { return s.folder.Delete(c.Number) },
	"undo":         func(s *Session, _ command) error { return s.folder.Undo() },
	"record":       func(s *Session, _ command) error { return s.startRecording() },
	"stop":         func(s *Session, _ command) error { return s.finishRecording() },
	"cancel":       func(s *Session, _ command) error { s.stopRecording(); return nil },
	"train":        func(s *Session, _ command) error { return s.startTraining() },
	"correct":      func(s *Session, c command) error { return s.correct(c.Number, c.Class) },
	"save":         func(s *Session, _ command) error { return s.save() },
	"dismiss":      func(s *Session, _ command) error { s.problem = ""; return nil },
}

// do runs a command, and then brings all that depends on the takes up to date.
func (s *Session) do(run func(*Session, command) error, c command) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changes++
	if err := s.folder.Refresh(); err != nil {
		return err
	}
	before := s.choices
	err := run(s, c)
	s.settleClass()
	s.learnCorrections()
	if s.choices != before {
		err = cmp.Or(err, s.folder.Remember(choicesName, s.choices))
	}
	return err
}

// classes lists the base model's classes, then the user's, and background last.
func (s *Session) classes() (classes []string) {
	if s.opts.Base != nil {
		classes = s.opts.Base.Classes()
	}
	for _, class := range s.folder.Classes() {
		if !slices.Contains(classes, class) {
			classes = append(classes, class)
		}
	}
	return append(slices.DeleteFunc(classes, func(class string) bool { return class == Background }), Background)
}

func (s *Session) checkClass(class string) error {
	if !slices.Contains(s.classes(), class) {
		return fmt.Errorf("there is no class “%s”", class)
	}
	return nil
}

// isFixed reports whether a class can be neither renamed nor deleted.
func (s *Session) isFixed(class string) bool {
	return class == Background || s.opts.Base != nil && slices.Contains(s.opts.Base.Classes(), class)
}

// settleClass chooses another class if the chosen one is gone.
func (s *Session) settleClass() {
	if s.checkClass(s.choices.Class) == nil {
		return
	}
	s.stopRecording()
	s.choices.Class = ""
	if first := s.classes()[0]; first != Background {
		s.choices.Class = first
	}
}

func className(typed string, others []string) (string, error) {
	name, err := takes.Name(typed, others)
	if err == nil && strings.EqualFold(name, unknown) && !slices.Contains(others, name) {
		return "", fmt.Errorf("“%s” is the model's answer for what it was never taught; record %s", unknown, Background)
	}
	return name, err
}

func (s *Session) addClass(c command) error {
	name, err := className(c.Name, s.classes())
	if err == nil && !s.isFixed(name) {
		err = s.folder.AddClass(name)
	}
	if err != nil {
		return err
	}
	return s.choose(command{Class: name})
}

func (s *Session) renameClass(c command) error {
	others := slices.DeleteFunc(s.classes(), func(class string) bool { return class == c.Class })
	name, err := className(c.Name, others)
	switch {
	case err != nil:
		return err
	case s.isFixed(c.Class):
		return fmt.Errorf("“%s” cannot be renamed", c.Class)
	case slices.Contains(others, name):
		return fmt.Errorf("there is a class “%s” already", name)
	}
	if err := s.folder.RenameClass(c.Class, name); err != nil || s.choices.Class != c.Class {
		return err
	}
	return s.choose(command{Class: name})
}

// deleteClass only empties a class that is fixed.
func (s *Session) deleteClass(c command) error {
	if err := s.checkClass(c.Class); err != nil {
		return err
	}
	return s.folder.DeleteClass(c.Class)
}

// choose changes the choices that a command gives. That ends any recording, so that no take gets the wrong label.
func (s *Session) choose(c command) (err error) {
	next := choices{cmp.Or(c.Class, s.choices.Class), s.choices.Person, cmp.Or(c.Cutting, s.choices.Cutting)}
	if c.Class != "" {
		err = s.checkClass(c.Class)
	}
	if err == nil && c.Person != "" {
		next.Person, err = takes.Name(c.Person, s.folder.People())
	}
	if !slices.Contains([]cutting{byMovement, byKey, byTime}, next.Cutting) {
		err = fmt.Errorf("takes cannot be cut by %q", next.Cutting)
	}
	if err == nil && next != s.choices {
		s.stopRecording()
		s.choices = next
	}
	return err
}

func (s *Session) relabel(c command) error {
	t, err := s.folder.Find(c.Number)
	if err != nil {
		return err
	}
	person, err := takes.Name(cmp.Or(c.Person, t.Person), s.folder.People())
	if err = cmp.Or(s.checkClass(c.Class), err); err != nil {
		return err
	}
	return s.folder.Relabel(c.Number, c.Class, person)
}
