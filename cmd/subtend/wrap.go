package main

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// lineWidth is the most columns in a line that is meant for a person.
const lineWidth = 120

// columnsOf returns the room that text takes in a terminal, where a Chinese character takes two and an accent none.
func columnsOf(text string) (columns int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		case !unicode.Is(unicode.Mn, r):
			columns++
		}
	}
	return columns
}

// wrap breaks text into lines of at most so many columns. Those after the first start with indent spaces.
// A limit of 0 leaves it whole.
func wrap(text string, limit, indent int) (lines []string) {
	for limit > 0 && columnsOf(text) > limit {
		end := lineEnd(text, limit, indent)
		lines = append(lines, strings.TrimRight(text[:end], " "))
		text = strings.Repeat(" ", indent) + strings.TrimLeft(text[end:], " ")
	}
	return append(lines, text)
}

// lineEnd returns where to break text that is too long, past its first indent columns: between the stages of a pipeline
// or the items of a list if it can, or else between words. Only a word that no line could hold is cut.
func lineEnd(text string, limit, indent int) int {
	start, end, columns := 0, 0, 0
	for at, r := range text {
		if columns <= indent {
			start = at
		}
		end = at
		if columns += columnsOf(string(r)); columns > limit {
			break
		}
	}
	start = max(start, len(text)-len(strings.TrimLeft(text, " ")))
	if start >= end {
		return end
	}
	fitting := text[start:end]
	joint := -1
	for _, mark := range []string{" | ", " + ", "), ", "  "} {
		if at := strings.LastIndex(fitting, mark); at >= 0 {
			joint = max(joint, at+len(mark))
		}
	}
	switch space := strings.LastIndexByte(fitting, ' '); {
	case joint > len(fitting)/2:
		return start + joint
	case text[end] == ' ' || space < 0:
		return end
	default:
		return start + space + 1
	}
}
