package notation

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/catalogue"
	"github.com/subtend/subtend/internal/stage"
)

// Limits on a pipeline's text.
const (
	MaxAlternatives = 1000
	MaxTextLength   = 1 << 16
	maxNesting      = 32
	maxCalls        = 1000 // in one alternative
)

// Parse checks a pipeline and returns its alternatives, the last brace varying
// fastest. It may stop after any stage. An error is a *SyntaxError.
//
//	chain  = sum {"|" sum}
//	sum    = term {"+" term}
//	term   = (name | "(" chain ")" | "{" chain {"," chain} "}") ["(" option {"," option} ")"]
//	option = name "=" (value | "{" value {"," value} "}")
func Parse(text string) ([]Spec, error) { return parse(nil, text, false) }

// ParseLearners is Parse for pipelines that must end in a learner.
func ParseLearners(text string) ([]Spec, error) { return parse(nil, text, true) }

// Then continues a view with the text of one pipeline.
func (v View) Then(text string) (Spec, error) {
	specs, err := parse(v, text, false)
	if err != nil {
		return Spec{}, err
	}
	return specs[0], nil
}

func parse(start View, text string, needLearner bool) ([]Spec, error) {
	if len(text) > MaxTextLength {
		problem := fmt.Sprintf("the pipeline is longer than the limit of %d bytes", MaxTextLength)
		return nil, &SyntaxError{Problem: problem}
	}
	p := newParser(text)
	forms := p.chain()
	if p.peek() != "" {
		p.fail(p.at(), fmt.Sprintf("%q was not expected", p.peek()), "join stages with |")
	}
	var specs []Spec
	for _, f := range forms {
		specs = append(specs, p.check(start, f, needLearner))
	}
	if p.err != nil {
		return nil, p.err
	}
	return specs, nil
}

// A call is a stage as it was typed.
type call struct {
	name  string
	given map[string]string // its options, each in its one spelling
	at    int
}

// A form is one alternative: a chain of calls for each kernel of a sum, each from the very start.
type form [][]call

type token struct {
	text string
	at   int
}

// A parser keeps its first error, after which it sees the end of the text.
type parser struct {
	text   string
	tokens []token
	depth  int
	err    *SyntaxError
}

var tokenPattern = regexp.MustCompile(`#.*|-?[\d.]+[eE][+-]?\d+|[\pL\d_.-]+|[^\s\pZ]`)

func newParser(text string) *parser {
	p := &parser{text: text}
	for _, span := range tokenPattern.FindAllStringIndex(text, -1) {
		if text[span[0]] != '#' {
			p.tokens = append(p.tokens, token{strings.ToLower(text[span[0]:span[1]]), span[0]})
		}
	}
	return p
}

func (p *parser) fail(at int, problem, hint string) {
	if p.err == nil {
		p.err, p.tokens = &SyntaxError{Text: p.text, At: at, Problem: problem, Hint: hint}, nil
	}
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0].text
}

func (p *parser) at() int {
	if len(p.tokens) == 0 {
		return len(strings.TrimRight(p.text, " \t\r\n"))
	}
	return p.tokens[0].at
}

func (p *parser) accept(text string) bool {
	if p.peek() != text {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail(p.at(), fmt.Sprintf("%q was expected", text), "")
	}
}

func (p *parser) word(what string) token {
	if p.peek() == "" || strings.Contains("|+(){},=", p.peek()) {
		p.fail(p.at(), what+" was expected", "")
		return token{}
	}
	t := p.tokens[0]
	p.tokens = p.tokens[1:]
	return t
}

// cross joins every form on the left with every form on the right.
func (p *parser) cross(at int, left, right []form, join func(a, b form) form) (all []form) {
	if !p.fewEnough(at, len(left)*len(right)) {
		return nil
	}
	for _, a := range left {
		for _, b := range right {
			if len(a)*b.calls()+len(b)*a.calls() > maxCalls {
				p.fail(at, fmt.Sprintf("the pipeline has more than the limit of %d stages", maxCalls), "")
				return nil
			}
			all = append(all, join(a, b))
		}
	}
	return all
}

func (p *parser) fewEnough(at, alternatives int) bool {
	if alternatives > MaxAlternatives {
		problem := fmt.Sprintf("the braces give more than the limit of %d alternatives", MaxAlternatives)
		p.fail(at, problem, "sweep fewer values at once")
	}
	return p.err == nil
}

func (f form) calls() (n int) {
	for _, chain := range f {
		n += len(chain)
	}
	return n
}

func (p *parser) chain() []form {
	p.depth++
	if p.depth > maxNesting {
		p.fail(p.at(), fmt.Sprintf("brackets nest deeper than the limit of %d", maxNesting), "")
	}
	forms := p.sum()
	for p.accept("|") {
		forms = p.cross(p.at(), forms, p.sum(), func(before, after form) (joined form) {
			for _, a := range before {
				for _, b := range after {
					joined = append(joined, slices.Concat(a, b))
				}
			}
			return joined
		})
	}
	p.depth--
	return forms
}

func (p *parser) sum() []form {
	forms := p.term()
	for at := p.at(); p.accept("+"); at = p.at() {
		forms = p.cross(at, forms, p.term(), func(a, b form) form {
			both := slices.Concat(a, b)
			for _, chain := range both {
				if len(chain) == 0 || catalogue.Find(chain[len(chain)-1].name, nil).Out != stage.KernelValues {
					const hint = "it binds tighter than |, so write (... | gauss) + (... | gauss)"
					p.fail(at, "+ averages kernels, so each side must end in one", hint)
				}
			}
			return both
		})
	}
	return forms
}

func (p *parser) term() (forms []form) {
	switch {
	case p.accept("("):
		forms = p.chain()
		p.expect(")")
	case p.accept("{"):
		for more := true; more && p.fewEnough(p.at(), len(forms)); more = p.accept(",") {
			forms = append(forms, p.chain()...)
		}
		p.fewEnough(p.at(), len(forms))
		p.expect("}")
	default:
		forms = p.named(p.word("a stage"))
	}
	if p.accept("(") && !p.accept(")") {
		var seen []string
		for more := true; more; more = p.accept(",") {
			if slices.Contains(seen, p.peek()) {
				p.fail(p.at(), p.peek()+" is given twice", "")
			}
			seen = append(seen, p.peek())
			forms = p.option(forms)
		}
		p.expect(")")
	}
	return forms
}

// named returns a stage, or the chain of a preset.
func (p *parser) named(name token) []form {
	if catalogue.Find(name.text, nil) != nil {
		return []form{{{call{name: name.text, at: name.at}}}}
	}
	at := slices.IndexFunc(catalogue.Presets, func(preset catalogue.Preset) bool { return preset.Name == name.text })
	if at < 0 {
		p.fail(name.at, fmt.Sprintf("there is no stage %q", name.text), suggestStage(name.text))
		return nil
	}
	if catalogue.Presets[at].Chain == "" {
		return []form{{nil}}
	}
	forms := newParser(catalogue.Presets[at].Chain).chain()
	for _, chain := range forms[0] {
		for i := range chain {
			chain[i].at = name.at
		}
	}
	return forms
}

// option reads name=values, and gives each value to every stage of the forms that has the option.
func (p *parser) option(forms []form) (all []form) {
	name := p.word("an option")
	if !p.accept("=") {
		p.fail(name.at, "an option is written name=value", listOptions(forms))
	}
	var values []token
	if p.accept("{") {
		for more := true; more; more = p.accept(",") {
			values = append(values, p.word("a value"))
		}
		p.expect("}")
	} else {
		values = append(values, p.word("a value"))
	}
	if !p.fewEnough(name.at, len(forms)*len(values)) {
		return nil
	}
	for _, f := range forms {
		if f.calls() == 0 { // none has no options, and needs no copies
			all = append(all, f)
			continue
		}
		for _, value := range values {
			all = append(all, p.set(f, name, value))
		}
	}
	return all
}

// set gives an option's value to every stage of a form that has the option.
func (p *parser) set(f form, name, value token) (changed form) {
	found := false
	for _, chain := range f {
		chain = slices.Clone(chain)
		for i, c := range chain {
			options := catalogue.Find(c.name, nil).Options
			at := slices.IndexFunc(options, func(o stage.Option) bool { return o.Name == name.text })
			if at < 0 {
				continue
			}
			found = true
			text, ok := options[at].Canonical(value.text)
			if !ok {
				problem := fmt.Sprintf("%s of %s cannot be %s", name.text, c.name, value.text)
				p.fail(value.at, problem, "it takes "+options[at].Accepts())
			}
			chain[i].given = map[string]string{}
			maps.Copy(chain[i].given, c.given)
			chain[i].given[name.text] = text
		}
		changed = append(changed, chain)
	}
	if !found {
		p.fail(name.at, fmt.Sprintf("there is no option %q here", name.text), listOptions([]form{f}))
	}
	return changed
}
