package takes

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/subtend/subtend/data"
)

// longestName is in letters.
const longestName = 60

// respelled matches the numbers that a reader of the manifest would spell otherwise, as it does 1.0.
var respelled = regexp.MustCompile(`^[+-]?\d+([.,]0+|\.\d+[eE][+-]\d+)$`)

// Name returns what the user typed for a class or a person, as the manifest will give it back.
// It refuses a name that could be mistaken for one of the others, unless it is one of them.
func Name(typed string, others []string) (string, error) {
	name := norm.NFC.String(strings.Join(strings.Fields(typed), " "))
	isHidden := func(r rune) bool {
		return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\ufeff' || r == utf8.RuneError
	}
	switch {
	case slices.Contains(others, name):
		return name, nil
	case name == "":
		return "", errors.New("type a name first")
	case utf8.RuneCountInString(name) > longestName:
		return "", fmt.Errorf("a name may have up to %d letters", longestName)
	case strings.ContainsFunc(name, isHidden):
		return "", errors.New("a name cannot hold control characters")
	case respelled.MatchString(name):
		return "", fmt.Errorf("“%s” would be read as another number; write it without decimals, or add a word", name)
	}
	for _, other := range others {
		if strings.EqualFold(name, other) || data.CheckSpelling("name", []string{name, other}) != nil {
			return "", fmt.Errorf("“%s” is too like “%s”; make them the same, or more different", name, other)
		}
	}
	return name, nil
}
