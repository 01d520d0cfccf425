package teach

import (
	"maps"
	"slices"
)

// A state is all that the page shows, but for the live signal.
type state struct {
	Version string `json:"version"`
	Folder  string `json:"folder"`
	Problem string `json:"problem"`
	Undoes  string `json:"undoes"`

	IsSimulated bool `json:"is_simulated"`

	Choices   choices      `json:"choices"`
	Classes   []classState `json:"classes"`
	People    []string     `json:"people,omitempty"`
	Recording cutting      `json:"recording"` // empty unless it is
	Recorded  int          `json:"recorded"`  // takes since it started

	HasBase     bool        `json:"has_base"`
	Untrainable string      `json:"untrainable"` // what is missing
	IsTraining  bool        `json:"is_training"`
	Failure     string      `json:"failure"` // of training
	Model       *modelState `json:"model"`
	Answers     []answer    `json:"answers,omitempty"`
}

type classState struct {
	Name    string      `json:"name"`
	IsFixed bool        `json:"is_fixed"`
	Advice  string      `json:"advice"`
	Takes   []takeState `json:"takes"`
}

type takeState struct {
	Number   int    `json:"number"`
	Person   string `json:"person"`
	TakenFor string `json:"taken_for,omitempty"` // when it was held out
}

type modelState struct {
	Verdict     *verdict `json:"verdict"`
	IsStale     bool     `json:"is_stale"` // the takes are no longer those that it has learnt
	Corrections int      `json:"corrections"`
	Failure     string   `json:"failure"` // to answer the feed
	Output      string   `json:"output"`
	SavedBytes  int64    `json:"saved_bytes"` // 0 unless the output holds this very model
}

func (s *Session) state() state {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.folder.Refresh() // a reload shows what was edited by hand; the next command says if that is faulty
	l := &s.learner
	st := state{
		Version: s.version(), Folder: s.opts.Takes, Problem: s.problem, Undoes: s.folder.Undoes(),
		Choices: s.choices, People: s.folder.People(), IsSimulated: s.isSimulated,
		HasBase: s.opts.Base != nil, IsTraining: l.job != nil, Failure: l.failure, Model: s.modelState(),
	}
	if r := s.recorder; r != nil {
		st.Recording, st.Recorded = r.cutting, r.count
	}
	if err := s.checkTrainable(); err != nil {
		st.Untrainable = err.Error()
	}
	for _, class := range s.classes() {
		st.Classes = append(st.Classes, s.classState(class, st.People))
	}
	for _, a := range s.listener.answers {
		shown := *a
		if t, err := s.folder.Find(a.take); err == nil {
			shown.Taught = t.Class
		}
		st.Answers = append(st.Answers, shown)
	}
	return st
}

func (s *Session) classState(class string, people []string) classState {
	own, l := s.folder.Of(class), &s.learner
	c := classState{Name: class, IsFixed: s.isFixed(class), Advice: advice(class, own, people, l.Verdict)}
	if base := s.opts.Base; base != nil && len(own) == 0 && slices.Contains(base.Classes(), class) {
		c.Advice = ""
	}
	c.Takes = make([]takeState, len(own))
	for i, t := range own {
		c.Takes[i] = takeState{Number: t.Number, Person: t.Person}
		if l.Verdict != nil && l.Trained[t.Number] == class {
			c.Takes[i].TakenFor = l.Verdict.Mistakes[t.Number]
		}
	}
	return c
}

func (s *Session) modelState() *modelState {
	l := &s.learner
	if l.current == nil {
		return nil
	}
	m := &modelState{Verdict: l.Verdict, Corrections: len(l.learnt), Output: s.opts.Output}
	m.IsStale = !maps.Equal(l.knows(), classesOf(s.folder.All()))
	if s.listener.model == l.current {
		m.Failure = s.listener.failure
	}
	if s.isSaved() {
		m.SavedBytes = l.Saved.Bytes
	}
	return m
}
