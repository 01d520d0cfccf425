// Package pipe has pipelines and the models that they become.
//
// Parse turns text into a Spec, which cannot predict. Training gives a Model, which can be saved,
// loaded and calibrated. The root package, subtend, is the usual way to train one.
package pipe

import "github.com/subtend/subtend/internal/notation"

// A Spec is one checked pipeline: one or more views of a sample, and perhaps a learner.
type Spec notation.Spec

// A SyntaxError points at what is wrong with a pipeline's text.
type SyntaxError = notation.SyntaxError

// Parse checks a pipeline and returns its alternatives, the last brace varying fastest.
// It may stop after any stage. An error is a *SyntaxError. docs/pipelines.md describes the notation.
func Parse(text string) ([]Spec, error) { return public(notation.Parse(text)) }

// ParseLearners is Parse for pipelines that must end in a learner.
func ParseLearners(text string) ([]Spec, error) { return public(notation.ParseLearners(text)) }

func public(parsed []notation.Spec, err error) ([]Spec, error) {
	var specs []Spec
	for _, spec := range parsed {
		specs = append(specs, Spec(spec))
	}
	return specs, err
}

// String spells out every option, and parses back to the same Spec.
func (s Spec) String() string { return notation.Spec(s).String() }

// A View says in words what one view of a pipeline keeps of a sample, and how much it counts.
type View = notation.ViewInWords

// InWords describes the pipeline's views, the heaviest first.
func (s Spec) InWords() []View { return notation.Spec(s).InWords() }

// Short is like String, with only the options that were typed.
func (s Spec) Short() string { return notation.Spec(s).Short() }

// Learns reports whether the pipeline ends in a learner.
func (s Spec) Learns() bool { return notation.Spec(s).Learns() }

// Recentres reports whether the pipeline uses a new person's unlabelled recordings.
func (s Spec) Recentres() bool { return notation.Spec(s).Recentres() }

// Rank returns the most axes that the pipeline takes a sample to have, or 0 if it takes any.
func (s Spec) Rank() int { return notation.Spec(s).Rank() }

// Compares reports whether the pipeline is of use only on several samples.
func (s Spec) Compares() bool { return notation.Spec(s).Compares() }

// A Setting is a number that was typed as an option.
type Setting = notation.Setting
