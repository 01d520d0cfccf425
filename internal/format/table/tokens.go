package table

import (
	"regexp"
	"strings"
)

var (
	// leadingClock matches a time of day, with its date if it has one.
	leadingClock = regexp.MustCompile(`^(?:\d{4}-\d\d-\d\d[ T])?\d\d?:\d\d:\d\d(?:\.\d+)?`)
	// leadingNameAndUnit matches a name that has its unit in brackets, with its sign, as in "ax (g):".
	leadingNameAndUnit = regexp.MustCompile(`^\pL\w* ?[(\[][^()\[\]\d][^()\[\]]{0,9}[)\]] ?[:=]`)

	// isPunctuation says which bytes end a token.
	isPunctuation = func() (is [256]bool) {
		for _, c := range " \t\n\f\r,;|:=()[]{}<>\"'*" {
			is[c] = true
		}
		return is
	}()
)

// looseTokens appends the tokens of a line as a device prints it. A token is a date and time,
// a sign that gives a name its value, a name with its unit and sign, or a run of anything but punctuation.
func looseTokens(tokens []string, line string) []string {
	hasUnits := hasBracketBeforeSign(line)
	for line != "" {
		length := 0
		for length < len(line) && !isPunctuation[line[length]] {
			length++
		}
		switch {
		case line[0] == ':', line[0] == '=':
			length = 1
		case length == 0:
			line = line[1:]
			continue
		case mayStartClock(line, length):
			length = lengthOfMatch(leadingClock, line, length)
		case hasUnits && !isDigit(line[0]):
			length = lengthOfMatch(leadingNameAndUnit, line, length)
		}
		tokens, line = append(tokens, line[:length]), line[length:]
	}
	return tokens
}

// mayStartClock reports whether the run of some length that a text starts with could be an hour or a date.
func mayStartClock(text string, length int) bool {
	isDate := length == len("2024-03-01") && text[len("2024")] == '-'
	return isDigit(text[0]) && (isDate || strings.HasPrefix(text[length:], ":"))
}

func lengthOfMatch(pattern *regexp.Regexp, text string, otherwise int) int {
	if match := pattern.FindString(text); match != "" {
		return len(match)
	}
	return otherwise
}

func hasBracketBeforeSign(line string) bool {
	for i := range len(line) {
		if line[i] != ')' && line[i] != ']' {
			continue
		}
		if rest := strings.TrimPrefix(line[i+1:], " "); strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "=") {
			return true
		}
	}
	return false
}
