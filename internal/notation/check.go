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
	line = strings.NewReplacer("\t", " ", "\r", " ").Replace(line)
	line, column := around([]rune(strings.TrimRight(line, " ")), utf8.RuneCountInString(e.Text[start:e.At]))
	return strings.TrimSpace(fmt.Sprintf("%s\n  %s\n  %s^ %s", e.Problem, line, strings.Repeat(" ", column), e.Hint))
}

// around cuts a long line down to the part about one of its columns, and returns where that column then is.
func around(line []rune, column int) (string, int) {
	const longest, mostBefore, dots = 100, 50, "..."
	if len(line) > longest && column > mostBefore+len(dots) {
		line = append([]rune(dots), line[min(column-mostBefore, len(line)):]...)
		column = mostBefore + len(dots)
	}
	if len(line) > longest {
		return string(line[:longest]) + dots, column
	}
	return string(line), column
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
