// Package stage is the contract between the stages of the catalogue and the engine that runs them.
//
// A stage is written as a Def: a typed struct of options, and an Action made of typed functions.
// Go's types are erased here and nowhere else. Past this package a point is an any, and its Kind says what it holds.
package stage

import (
	"maps"
	"slices"
	"strings"
)

// A Def defines a stage whose options are the struct O.
type Def[O any] struct {
	Name, Help string
	Traits     Traits
	Defaults   O
	// Options binds each option's name to its field. It may be left out if there are none.
	Options func(*O) []Binding
	Does    Action[O]
	// Reach is set by a filter, which is an Each from arrays to arrays that keeps every time sample. It returns how
	// many time samples before and after a moment bear on the result, at a sample rate that is 0 if unknown.
	// The filters that start a view are given that much of the recording that a sample was cut from.
	Reach func(options O, rate float64) (before, after int)
}

// Instant is the Reach of a stage that works on each time sample alone. A filter that follows it still starts its view.
func Instant[O any](O, float64) (before, after int) { return 0, 0 }

// A Reach is a Def's, with the options filled in.
type Reach func(rate float64) (before, after int)

// NoOptions is the O of a stage that has none.
type NoOptions struct{}

// Traits are what a stage says of itself, beyond what it takes and gives.
type Traits struct {
	Rank       int // the number of axes that it takes an array to have; 0 for any
	Gain       GainResponse
	Transposes bool // it says that time lies on the other side of its input
	Memorises  bool // its training points come out unlike new ones
	UsesGroups bool // it reads the unlabelled recordings of a held-out person
	Regresses  bool // it is a learner that can estimate numbers
}

// A GainResponse is what a stage does when its input is multiplied by a constant.
type GainResponse int

const (
	FollowsGain GainResponse = iota
	RemovesGain
	BendsGain // so that no later stage can remove it
)

// A Stage is one row of the catalogue. Rows may share a name, and then options, if they take different kinds.
type Stage struct {
	Name, Help string
	Traits
	In, Out *Kind
	Options []Option

	// bind fills the options' struct, and returns the step that follows from them.
	bind func(given map[string]string) Step
}

// A Definition is a Def, whatever its options.
type Definition interface{ Stage() *Stage }

// Stage makes the row of the catalogue.
func (d Def[O]) Stage() *Stage {
	s := &Stage{Name: d.Name, Help: d.Help, Traits: d.Traits, In: d.Does.in, Out: d.Does.out}
	defaults := d.Defaults
	for _, b := range d.bindings(&defaults) {
		s.Options = append(s.Options, b.describe())
	}
	s.bind = func(given map[string]string) Step {
		step, options := Step{Stage: s, given: given}, d.Defaults
		for i, b := range d.bindings(&options) {
			if text, ok := given[s.Options[i].Name]; ok {
				b.set(text)
			}
			step.values = append(step.values, b.text())
		}
		step.Ops = d.Does.ops(options)
		if d.Reach != nil {
			step.Reach = func(rate float64) (before, after int) { return d.Reach(options, rate) }
		}
		return step
	}
	return s
}

func (d Def[O]) bindings(options *O) []Binding {
	if d.Options == nil {
		return nil
	}
	return d.Options(options)
}

// A Step is a stage whose options have been filled in.
type Step struct {
	*Stage
	Ops   []Op  // what it does, in order
	Reach Reach // nil unless it is a filter

	values []string          // of every option
	given  map[string]string // those that were typed
}

// With returns a Step of the stage. given has some of its options, each spelled as its Canonical gives it.
func (s *Stage) With(given map[string]string) Step { return s.bind(given) }

// Set returns the step with one more option given, which must take that number.
func (s Step) Set(option string, value float64) Step { return s.SetWord(option, numberText(value)) }

// SetWord is Set for one of the option's words.
func (s Step) SetWord(option, word string) Step {
	given := map[string]string{}
	maps.Copy(given, s.given)
	given[option] = word
	return s.With(given)
}

// Value spells an option's value. It is empty if the stage has no such option.
func (s Step) Value(option string) string {
	if at := slices.IndexFunc(s.Options, func(o Option) bool { return o.Name == option }); at >= 0 {
		return s.values[at]
	}
	return ""
}

// Without returns the step with an option left to its default.
func (s Step) Without(option string) Step {
	given := maps.Clone(s.given)
	delete(given, option)
	return s.With(given)
}

// GivenNumber returns the number that was typed for an option, if one was.
func (s Step) GivenNumber(o Option) (float64, bool) {
	text, typed := s.given[o.Name]
	if !typed || slices.Contains(o.Words, text) {
		return 0, false
	}
	return parseNumber(text), true
}

// String spells out every option.
func (s Step) String() string { return s.text(func(Option) bool { return true }) }

// Short spells out only the options that were given.
func (s Step) Short() string {
	return s.text(func(o Option) bool { return s.given[o.Name] != "" })
}

func (s Step) text(shown func(Option) bool) string {
	var options []string
	for i, o := range s.Options {
		if shown(o) {
			options = append(options, o.Name+"="+s.values[i])
		}
	}
	if options == nil {
		return s.Name
	}
	return s.Name + "(" + strings.Join(options, ", ") + ")"
}
