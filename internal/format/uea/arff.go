package uea

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/nd"
)

// A kind is the type of an attribute.
type kind int

const (
	numeric    kind = iota
	nominal         // one of a list of values
	words           // any string
	date            // never a value or a label
	relational      // a matrix in quotes, whose rows are channels
)

var kinds = map[string]kind{
	"numeric": numeric, "real": numeric, "integer": numeric, "string": words, "date": date, "relational": relational,
}

// An attribute is a column of an ARFF file.
type attribute struct {
	name     string // in lower case
	kind     kind
	choices  []cell // of a nominal attribute
	isSignal bool   // it gives values, and is not the label or a column that describes the case
}

var (
	// labelNames are the names of the attribute to predict, likeliest first.
	labelNames = []string{"class", "classattribute", "classlabel", "class_label", "classval", "label", "target"}
	// identifier matches the names of keys, such as sensor_id.
	identifier = regexp.MustCompile(`[ _-]id$`)
)

// describes reports whether the attribute says where or when a case came from. As a value it could give the label away.
func (at attribute) describes() bool {
	return columns.NamesGroup(at.name) || columns.NamesClockOrCounter(at.name) || identifier.MatchString(at.name)
}

// valuesPerColumn is about how many values would fit in the memory of one entry of Case.Columns.
const valuesPerColumn = 8

// An arff parses Weka's form. A case is "1,2,label", the same in sparse form, or "'1,2\n3,4',label".
type arff struct {
	budget
	attributes []attribute
	depth      int // of relational attributes whose own are being declared

	label       int      // the place of that attribute, or -1
	features    []string // the names of the attributes that give values
	hasRelation bool
	sparseCost  int64 // the memory that a sparse line takes, counted in values
	isSeries    bool  // the values are a series in time, and not unrelated features
}

func (a *arff) declare(keyword, rest string) error {
	if keyword == "@end" {
		a.depth = max(0, a.depth-1)
	}
	if keyword != "@attribute" {
		return nil
	}
	declared, err := parseAttribute(rest)
	if err != nil {
		return err
	}
	if a.depth == 0 {
		a.attributes = append(a.attributes, declared)
	}
	if declared.kind == relational {
		a.depth++
	}
	return nil
}

// parseAttribute reads a name and a type.
func parseAttribute(text string) (attribute, error) {
	name, text, err := cutCell(text, blanks+"{")
	if err != nil {
		return attribute{}, err
	}
	declared := attribute{name: strings.ToLower(name.text), kind: nominal}
	if strings.HasPrefix(text, "{") {
		declared.choices, err = splitBraces(text, false)
		return declared, err
	}
	word, _, _ := cutCell(text, blanks+"%[")
	var known bool
	declared.kind, known = kinds[strings.ToLower(word.text)]
	if !known {
		err = fmt.Errorf("%.40q is not a type; give numeric, string, date, relational or {classes}", word.text)
	}
	return declared, err
}

// start gives each attribute its role.
func (a *arff) start() (err error) {
	if a.depth > 0 {
		return errors.New("a relational attribute is still open; close it with @end")
	}
	a.label, err = a.findLabel()
	if err != nil {
		return err
	}
	a.hasRelation = slices.ContainsFunc(a.attributes, func(at attribute) bool { return at.kind == relational })
	stems := map[string]bool{}
	for i, at := range a.attributes {
		isFeature := !a.hasRelation && i != a.label && at.holdsNumbers() && !at.describes()
		if isFeature || at.kind == relational {
			a.attributes[i].isSignal = true
			stems[at.stem()] = true
			a.features = append(a.features, at.name)
			a.sparseCost++
		} else {
			a.sparseCost += valuesPerColumn
		}
	}
	if len(stems) == 0 {
		return errors.New("no attribute besides the label holds numbers")
	}
	a.isSeries = a.hasRelation || len(stems) == 1 // as in att1, att2 and so on
	return nil
}

func (at attribute) holdsNumbers() bool {
	isWord := func(choice cell) bool {
		_, err := strconv.ParseFloat(choice.text, 64)
		return err != nil
	}
	return at.kind == numeric || at.kind == nominal && !slices.ContainsFunc(at.choices, isWord)
}

// findLabel returns the place of the attribute to predict, or -1. ARFF does not say which that is.
// It is the one so named, or else the only one of classes, or else the last, as Weka assumes.
func (a *arff) findLabel() (int, error) {
	for _, name := range labelNames {
		isNamed := func(at attribute) bool { return at.name == name && at.kind != relational }
		if i := slices.IndexFunc(a.attributes, isNamed); i >= 0 {
			return i, nil
		}
	}
	var classes []int
	last := -1
	for i, at := range a.attributes {
		isDescribing := at.describes()
		if at.kind == nominal && !isDescribing {
			classes = append(classes, i)
		}
		if at.kind != relational && at.kind != date && (!isDescribing || i == len(a.attributes)-1) {
			last = i
		}
	}
	if len(classes) == 0 || classes[len(classes)-1] == last {
		return last, nil
	}
	if a.looksLikeTarget(last) {
		classes = append(classes, last)
	}
	if len(classes) == 1 {
		return classes[0], nil
	}
	first, second := a.attributes[classes[0]].name, a.attributes[classes[1]].name
	return -1, fmt.Errorf("either %.40q or %.40q could be the label; name that attribute class", first, second)
}

// looksLikeTarget recognises a number that follows a numbered series and is no part of it, as in x1, x2, speed.
func (a *arff) looksLikeTarget(i int) bool {
	at, before := a.attributes[i], a.attributes[i-1]
	return at.kind == numeric && at.stem() == at.name && before.stem() != before.name
}

// stem returns the name without any number at its end.
func (at attribute) stem() string { return strings.TrimRight(at.name, "0123456789") }

func (a *arff) readCase(line string) (c Case, err error) {
	cells, err := a.split(line)
	if err != nil {
		return c, err
	}
	var features []float64
	var channels [][]float64
	for i, at := range a.attributes {
		switch {
		case at.kind == relational:
			rows, err := parseChannels(strings.Split(strings.TrimSpace(cells[i].text), "\n"))
			if err != nil {
				return c, fmt.Errorf("attribute %.40q: %w", at.name, err)
			}
			channels = append(channels, rows...)
		case at.isSignal:
			v, err := parseValue(cells[i].text)
			if err != nil {
				return c, fmt.Errorf("attribute %.40q: %w", at.name, err)
			}
			features = append(features, v)
		case i == a.label:
			c.Label = cells[i].value()
		default:
			if c.Columns == nil {
				c.Columns = map[string]string{}
			}
			c.Columns[at.name] = cells[i].value()
		}
	}
	switch {
	case a.hasRelation:
		c.Values, err = a.series(channels)
	case a.isSeries:
		c.Values, err = a.series([][]float64{features})
	default:
		c.Values = nd.Real(features)
		c.Values.Axes = []nd.Axis{{Names: a.features}}
	}
	return c, err
}

// split returns a line's cell for each attribute.
func (a *arff) split(line string) ([]cell, error) {
	if line[0] == '{' {
		return a.splitSparse(line)
	}
	cells, err := splitCells(line, "")
	if err == nil && len(cells) < len(a.attributes) { // Weka lets blanks part the values too
		cells, err = splitCells(line, blanks)
	}
	if err == nil && len(cells) != len(a.attributes) {
		err = fmt.Errorf("it has %d values for %d attributes; write ? for a missing value, and quote any with a comma",
			len(cells), len(a.attributes))
	}
	return cells, err
}

// splitSparse reads "{0 1.5, 3 a}". What is left out is zero, or a nominal attribute's first value.
func (a *arff) splitSparse(line string) ([]cell, error) {
	pairs, err := splitBraces(line, true)
	if err != nil {
		return nil, err
	}
	if err := a.imply(a.sparseCost); err != nil {
		return nil, err
	}
	cells := make([]cell, len(a.attributes))
	for i, at := range a.attributes {
		switch {
		case at.kind == numeric:
			cells[i].text = "0"
		case len(at.choices) > 0:
			cells[i] = at.choices[0]
		default:
			cells[i].text = missing
		}
	}
	for pair := range slices.Chunk(pairs, 2) {
		i, err := strconv.Atoi(pair[0].text)
		if err != nil || i < 0 || i >= len(cells) || len(pair) < 2 {
			return nil, fmt.Errorf("%.40q must be an attribute's number, from 0 to %d, and a value must follow it",
				pair[0].text, len(cells)-1)
		}
		cells[i] = pair[1]
	}
	return cells, nil
}
