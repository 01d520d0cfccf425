package uea

import (
	"errors"
	"strings"
)

// A cell is one value of a line of ARFF, without its quotes.
type cell struct {
	text   string
	quoted bool
}

// value returns a cell's text, or "" if it is missing.
func (c cell) value() string {
	if c.text == missing && !c.quoted {
		return ""
	}
	return c.text
}

const blanks = " \t"

var errQuote = errors.New("it opens a quote that is never closed")

func opensQuote(text string) bool { return text != "" && (text[0] == '\'' || text[0] == '"') }

// cutCell takes a quoted value from the front of text, or else all that comes before any byte of stops.
func cutCell(text, stops string) (c cell, rest string, err error) {
	text = strings.TrimLeft(text, blanks)
	if opensQuote(text) {
		return cutQuoted(text)
	}
	end := strings.IndexAny(text, stops)
	if end < 0 {
		end = len(text)
	}
	return cell{text: strings.TrimRight(text[:end], blanks)}, strings.TrimLeft(text[end:], blanks), nil
}

// escapes gives what a backslash makes of a letter. Before anything else it keeps that as it is.
var escapes = map[byte]byte{'n': '\n', 'r': '\r', 't': '\t'}

func cutQuoted(text string) (c cell, rest string, err error) {
	var value strings.Builder
	for i := 1; i < len(text); i++ {
		b := text[i]
		if b == text[0] {
			return cell{value.String(), true}, strings.TrimLeft(text[i+1:], blanks), nil
		}
		if b == '\\' && i+1 < len(text) {
			i++
			b = text[i]
			if meant, ok := escapes[b]; ok {
				b = meant
			}
		}
		value.WriteByte(b)
	}
	return cell{}, "", errQuote
}

// atEnd reports whether nothing is left of a line but a comment or a weight, which is a number in braces.
func atEnd(rest string) bool { return rest == "" || rest[0] == '%' || rest[0] == '{' }

// splitCells splits a line at commas, and also at any of the given blanks.
func splitCells(line, alsoAt string) (cells []cell, err error) {
	for stops := ",%{" + alsoAt; !atEnd(line); {
		var c cell
		c, line, err = cutCell(line, stops)
		if err != nil {
			return nil, err
		}
		cells = append(cells, c)
		line = strings.TrimLeft(strings.TrimPrefix(line, ","), blanks)
	}
	return cells, nil
}

// splitBraces reads a list in braces, such as "{a, 'b c'}". With numbered set, each entry starts
// with a word of its own, as in "{0 1.5, 3 a}", and those words and the values take turns in the result.
func splitBraces(text string, numbered bool) (cells []cell, err error) {
	text = strings.TrimLeft(text[1:], blanks)
	for !strings.HasPrefix(text, "}") {
		if text == "" {
			return nil, errors.New("it opens a brace that is never closed")
		}
		stops := ",}"
		if numbered && len(cells)%2 == 0 {
			stops += blanks
		}
		var c cell
		c, text, err = cutCell(text, stops)
		if err != nil {
			return nil, err
		}
		cells = append(cells, c)
		text = strings.TrimLeft(strings.TrimPrefix(text, ","), blanks)
	}
	return cells, nil
}
