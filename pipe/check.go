package pipe

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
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

// check follows the kinds along each chain of a form, and fills in the defaults.
func (p *parser) check(f form, needLearner bool) (spec Spec) {
	for _, chain := range f {
		var v view
		have := arrays
		for _, c := range chain {
			s := find(c.name, have)
			if s == nil {
				want := takenBy(c.name)
				p.fail(c.at, fmt.Sprintf("%s takes %s but is given %s", c.name, either(kindNames(want)), have.name), suggestBridge(have, want))
				return spec
			}
			st := step{stage: s, given: c.given, args: args{}}
			for _, o := range s.options {
				st.args[o.Name] = o.Default
			}
			maps.Copy(st.args, c.given)
			for _, implied := range s.implies {
				v = append(v, step{stage: implied, args: st.args, implied: true})
			}
			if have = s.out; have == scores {
				spec.learner = &st
			} else {
				v = append(v, st)
			}
		}
		if needLearner && have != scores {
			p.fail(p.at(), fmt.Sprintf("the pipeline ends in %s, and needs a learner", have.name), "add | "+route(have, scores))
		}
		spec.views = append(spec.views, v)
	}
	return spec
}

func takenBy(name string) (kinds []*kind) {
	for _, s := range catalogue {
		if s.name == name {
			kinds = append(kinds, s.in)
		}
	}
	return kinds
}

func kindNames(kinds []*kind) (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

// stagesFrom names the stages that take one kind and give another, or anything if to is nil.
func stagesFrom(from, to *kind) (names []string) {
	for _, s := range catalogue {
		if s.in == from && (to == nil || s.out == to) {
			names = append(names, s.name)
		}
	}
	return names
}

// route names the stages that lead from one kind to another in a step, or else one shortest chain.
func route(from, to *kind) string {
	if names := stagesFrom(from, to); names != nil {
		return either(names)
	}
	chains := map[*kind][]string{from: nil}
	for queue := []*kind{from}; len(queue) > 0; queue = queue[1:] {
		for _, s := range catalogue {
			if _, seen := chains[s.out]; s.in == queue[0] && !seen {
				chains[s.out], queue = append(slices.Clone(chains[s.in]), s.name), append(queue, s.out)
			}
		}
	}
	return strings.Join(chains[to], " | ")
}

func suggestBridge(have *kind, want []*kind) string {
	for _, k := range want {
		if r := route(have, k); r != "" {
			return "put " + r + " before it"
		}
	}
	if have == scores {
		return "nothing follows a learner"
	}
	return "here can come " + either(stagesFrom(have, nil))
}

func suggestStage(name string) string {
	best, bestEdits := "", 3
	consider := func(known string) {
		if edits := editDistance(name, known); edits < bestEdits {
			best, bestEdits = known, edits
		}
	}
	for _, s := range catalogue {
		consider(s.name)
	}
	for _, preset := range presets {
		consider(preset.Name)
	}
	if best == "" {
		return "subtend stages lists them"
	}
	return "did you mean " + best + "?"
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func listOptions(forms []form) string {
	var names []string
	for _, f := range forms {
		for _, c := range slices.Concat(f...) {
			for _, o := range find(c.name, nil).options {
				if !slices.Contains(names, o.Name) {
					names = append(names, o.Name)
				}
			}
		}
	}
	if names == nil {
		return "it takes no options"
	}
	return "it takes " + either(names)
}
