package table

import (
	"fmt"
	"slices"
	"strconv"
)

// A pair is a cell, with the name that stands before it and the unit that follows it, if it has those.
type pair struct{ name, cell, unit string }

func cellsOf(buffer []string, pairs []pair) []string {
	for _, p := range pairs {
		buffer = append(buffer, p.cell)
	}
	return buffer
}

func hasName(p pair) bool { return p.name != "" }

// pairs splits a line whose values follow their names: with a sign, as in "x=1", or else as in "x,1".
func (f form) pairs(line string) (pairs []pair) {
	if f.delimiter == loose {
		return splitPairs(line)
	}
	for _, cell := range split(nil, line, f.delimiter) {
		last := len(pairs) - 1
		if last >= 0 && !hasName(pairs[last]) && contentOf(cell) == Numbers && contentOf(pairs[last].cell) == Words {
			pairs[last] = pair{name: pairs[last].cell, cell: cell}
		} else {
			pairs = append(pairs, pair{cell: cell})
		}
	}
	return pairs
}

// takeKeys names the columns as the rows do, if they give their numbers names.
// A number with none, such as a clock at the start of the line, goes by its place.
func (f *form) takeKeys(lines []string) {
	if f.delimiter != loose && (f.names != nil || !slices.Contains(f.typical, Words)) {
		return
	}
	at := slices.IndexFunc(lines, func(line string) bool { return f.fits(split(nil, line, f.delimiter)) })
	if at < 0 {
		return
	}
	pairs := f.pairs(lines[at])
	if !namesItsNumbers(pairs) || f.delimiter != loose && !f.wordsAreNames(pairs, lines[at+1:]) {
		return
	}
	f.names, f.units, f.keys = nil, make([]string, len(pairs)), nil
	for j, p := range pairs {
		f.keys = append(f.keys, p.name)
		if contentOf(p.cell) == Numbers && !hasName(p) {
			p.name = strconv.Itoa(j + 1)
		}
		f.names = append(f.names, p.name)
		f.units[j] = p.unit
		if j+1 < len(pairs) && hasName(p) && !hasName(pairs[j+1]) && unit.MatchString(pairs[j+1].cell) {
			f.units[j] = pairs[j+1].cell
		}
	}
	if f.delimiter != loose {
		f.typical = contentsOf(cellsOf(nil, pairs))
	}
}

// namesItsNumbers reports whether most of a line's numbers have names of their own.
// In "acc: 1 2 3" they do not, since the name is that of all three.
func namesItsNumbers(pairs []pair) bool {
	named := map[string]bool{}
	before, among := 0, 0 // the numbers with no name, before the first name and after it
	for _, p := range pairs {
		switch {
		case contentOf(p.cell) != Numbers:
		case named[p.name]:
			return false
		case hasName(p):
			named[p.name] = true
		case len(named) == 0:
			before++
		default:
			among++
		}
	}
	return len(named) > among && (before == 0 || len(named) > 1 && len(named) >= before)
}

// wordsAreNames tells "x 1 y 2" from a row with a label and a person in it, and from "1 g 2 dps".
// Every number after the first word has a word of its own, and the rows below have the same words.
func (f form) wordsAreNames(pairs []pair, below []string) bool {
	const rowsLooked = 50 // from all over the text, as labels may be in order
	first := slices.IndexFunc(pairs, hasName)
	isBare := func(p pair) bool { return !hasName(p) && contentOf(p.cell) == Numbers }
	endsWithUnit := isBare(pairs[0]) && !hasName(pairs[len(pairs)-1])
	if len(sortedNames(pairs)) < 2 || slices.ContainsFunc(pairs[first:], isBare) || endsWithUnit {
		return false
	}
	alike := 0
	for i := 0; i < len(below); i += 1 + len(below)/rowsLooked {
		line := below[i]
		switch {
		case !f.fits(split(nil, line, f.delimiter)):
		case slices.Equal(sortedNames(f.pairs(line)), sortedNames(pairs)):
			alike++
		default:
			return false
		}
	}
	return alike > 0
}

func sortedNames(pairs []pair) (names []string) {
	for _, p := range pairs {
		if hasName(p) {
			names = append(names, p.name)
		}
	}
	slices.Sort(names)
	return names
}

// keyedCells puts each value under its name. A message leaves every
// cell empty. A row that has only other names stays in its own order, behind them all.
func (f form) keyedCells(cells []string, line string) []string {
	pairs := f.pairs(line)
	if slices.EqualFunc(pairs, f.keys, func(p pair, key string) bool { return p.name == key }) {
		return cellsOf(cells, pairs)
	}
	values := cellsOf(nil, pairs)
	if !slices.ContainsFunc(pairs, hasName) && (f.fits(values) || len(values) > 0 && IsNumber(values[len(values)-1])) {
		return values
	}
	hasValue := false
	for _, key := range f.keys {
		cell := ""
		if at := slices.IndexFunc(pairs, func(p pair) bool { return p.name == key }); at >= 0 {
			cell = pairs[at].cell
			pairs = slices.Delete(pairs, at, at+1) // those with no name keep their order
		}
		hasValue = hasValue || key != "" && contentOf(cell) == Numbers
		cells = append(cells, cell)
	}
	if hasValue {
		return cells
	}
	clear(cells)
	if f.fits(values) {
		return append(cells, values...)
	}
	return cells
}

// hasOtherKeys reports whether keyedCells found a row with none of the form's names.
func (f form) hasOtherKeys(cells []string) bool {
	return len(cells) > len(f.keys) && countNumbers(cells[:len(f.keys)]) == 0
}

func otherKeysError(line int) error {
	return fmt.Errorf("line %d names other values than the first row does; put each time sample on one line", line)
}
