package notation

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/subtend/subtend/internal/catalogue"
	"github.com/subtend/subtend/internal/stage"
)

// A SyntaxError points at what is wrong with a pipeline's text.
type SyntaxError struct {
	Text          string
	At            int // in bytes
	Problem, Hint string
}

// Error gives the problem, then the line of text, and the hint under the place.
func (e *SyntaxError) Error() string {
	if strings.TrimSpace(e.Text) == "" {
		return e.Problem
	}
	start := strings.LastIndexByte(e.Text[:e.At], '\n') + 1
	line, _, _ := strings.Cut(e.Text[start:], "\n")
	indent := strings.Repeat(" ", utf8.RuneCountInString(e.Text[start:e.At]))
	line = strings.NewReplacer("\t", " ", "\r", "").Replace(line)
	return strings.TrimSpace(fmt.Sprintf("%s\n  %s\n  %s^ %s", e.Problem, line, indent, e.Hint))
}

// check follows the kinds along each chain of a form, from the end of start, and fills in each step's options.
func (p *parser) check(start View, f form, needLearner bool) (spec Spec) {
	if p.err != nil { // an option may have a value that it cannot take
		return spec
	}
	for _, chain := range f {
		v := slices.Clone(start)
		have := v.Gives()
		for _, c := range chain {
			s := catalogue.Find(c.name, have)
			if s == nil {
				want := takenBy(c.name)
				problem := fmt.Sprintf("%s takes %s but is given %s", c.name, stage.Either(kindNames(want)), have.Name)
				p.fail(c.at, problem, suggestBridge(have, want))
				return spec
			}
			step := s.With(c.given)
			have = s.Out
			if have == stage.Scores {
				spec.learner = &step
			} else {
				v = append(v, step)
			}
		}
		if needLearner && have != stage.Scores {
			problem := fmt.Sprintf("the pipeline ends in %s, and needs a learner", have.Name)
			p.fail(p.at(), problem, "add | "+route(have, stage.Scores))
		}
		spec.views = append(spec.views, v)
	}
	return spec
}
