// Package notation parses and checks the text of pipelines, and prints them back.
package notation

import (
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/stage"
)

// A Spec is one checked pipeline: one or more views of a sample, and perhaps a learner.
type Spec struct {
	views   []View
	learner *stage.Step
}

// A View is a chain of steps from a recording: maps of points, then perhaps a
// metric, then perhaps a kernel. Views that start alike share that work.
type View []stage.Step

// Sum returns the pipeline of some views and a learner, which must take what each of them gives.
func Sum(views []View, learner *stage.Step) Spec { return Spec{views, learner} }

// Views returns the views, which must not be changed.
func (s Spec) Views() []View { return s.views }

// Learner returns the last step, or nil if the pipeline stops short of a learner.
func (s Spec) Learner() *stage.Step { return s.learner }

// Learns reports whether the pipeline ends in a learner.
func (s Spec) Learns() bool { return s.learner != nil }

// Gives returns the kind that the view ends in.
func (v View) Gives() *stage.Kind {
	if len(v) == 0 {
		return stage.Arrays
	}
	return v[len(v)-1].Out
}

// String spells out every option.
func (v View) String() string { return v.text(stage.Step.String) }

func (v View) text(spell func(stage.Step) string) string {
	var parts []string
	for _, step := range v {
		parts = append(parts, spell(step))
	}
	return strings.Join(parts, " | ")
}

// String spells out every option, and parses back to the same Spec.
func (s Spec) String() string { return s.text(stage.Step.String) }

// Short is like String, with only the options that were typed.
func (s Spec) Short() string { return s.text(stage.Step.Short) }

func (s Spec) text(spell func(stage.Step) string) string {
	if len(s.views) == 0 {
		return ""
	}
	shared := s.sharedStart()
	var parts, terms []string
	if len(shared) > 0 {
		parts = append(parts, shared.text(spell))
	}
	if len(s.views) > 1 {
		for _, v := range s.views {
			terms = append(terms, "("+v[len(shared):].text(spell)+")")
		}
		parts = append(parts, strings.Join(terms, " + "))
	}
	if s.learner != nil {
		parts = append(parts, spell(*s.learner))
	}
	if parts == nil {
		return "none"
	}
	return strings.Join(parts, " | ")
}

// sharedStart returns the steps that every view starts with. Each term of a sum keeps at least its kernel.
func (s Spec) sharedStart() View {
	shared := s.views[0]
	if len(s.views) == 1 {
		return shared
	}
	for _, v := range s.views {
		for len(shared) >= len(v) || v[:len(shared)].String() != shared.String() {
			shared = shared[:len(shared)-1]
		}
	}
	return shared
}

// steps lists the steps of every view, and then the learner.
func (s Spec) steps() []stage.Step {
	steps := slices.Concat(s.views...)
	if s.learner != nil {
		steps = append(steps, *s.learner)
	}
	return steps
}

// A Setting is a number that was typed as an option.
type Setting struct {
	Option string
	Value  float64
	// Rest is the pipeline with that value left out. It is the same along a sweep of the option.
	Rest string
}

// Settings lists the pipeline's typed numbers.
func (s Spec) Settings() (all []Setting) {
	for _, step := range s.steps() {
		for _, option := range step.Options {
			value, typed := step.GivenNumber(option)
			if !typed {
				continue
			}
			rest := strings.Replace(s.Short(), step.Short(), step.Without(option.Name).Short(), 1)
			if setting := (Setting{option.Name, value, rest}); !slices.Contains(all, setting) {
				all = append(all, setting)
			}
		}
	}
	return all
}
