package stage

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An Option describes a setting of a stage: one of Words, or a number from Min to Max if Max is above Min.
type Option struct {
	Name    string   `json:"name"`
	Default string   `json:"default"`
	Help    string   `json:"help"`
	Words   []string `json:"words,omitempty"`
	Min     float64  `json:"min"`
	Max     float64  `json:"max"`
	Whole   bool     `json:"whole"`
}

func (o Option) takesNumbers() bool { return o.Max > o.Min }

// Accepts says in words which values the option takes.
func (o Option) Accepts() string {
	choices := slices.Clone(o.Words)
	if o.takesNumbers() {
		what := "a number"
		if o.Whole {
			what = "a whole number"
		}
		choices = append(choices, fmt.Sprintf("%s from %s to %s", what, numberText(o.Min), numberText(o.Max)))
	}
	return Either(choices)
}

// Canonical returns the one spelling of a value, if the option takes it.
func (o Option) Canonical(text string) (string, bool) {
	if slices.Contains(o.Words, text) {
		return text, true
	}
	v, err := strconv.ParseFloat(text, 64)
	inRange := err == nil && o.takesNumbers() && v >= o.Min && v <= o.Max
	return numberText(v), inRange && (!o.Whole || v == float64(int(v)))
}

// Either joins words as "a, b or c".
func Either(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

func numberText(v float64) string {
	if v == float64(int32(v)) {
		return strconv.Itoa(int(v))
	}
	return shortExponent.Replace(strconv.FormatFloat(v, 'g', -1, 64))
}

// parseNumber undoes numberText.
func parseNumber(text string) float64 {
	v, _ := strconv.ParseFloat(text, 64)
	return v
}

// A Binding ties an option to one field of a struct. The option's text is always read back
// from that field, so what a pipeline prints is what its stages use.
type Binding interface {
	describe() Option
	set(text string)
	text() string
}

// A Field is the Binding of a field of type T.
type Field[T comparable] struct {
	field    *T
	option   Option
	meanings []T // of the option's words

	// Only a field that takes numbers uses these.
	fromNumber func(float64) T
	toNumber   func(T) float64
}

// Whole binds an option that takes a whole number from lo to hi.
func Whole(field *int, name string, lo, hi int, help string) Field[int] {
	f := numeric(field, name, lo, hi, help)
	f.option.Whole = true
	return f
}

// Number binds an option that takes a number from lo to hi.
func Number(field *float64, name string, lo, hi float64, help string) Field[float64] {
	return numeric(field, name, lo, hi, help)
}

func numeric[T int | float64](field *T, name string, lo, hi T, help string) Field[T] {
	return Field[T]{
		field:      field,
		option:     Option{Name: name, Help: help, Min: float64(lo), Max: float64(hi)},
		fromNumber: func(v float64) T { return T(v) },
		toNumber:   func(v T) float64 { return float64(v) },
	}
}

// Choice binds an option that takes only the words which Or then adds.
func Choice[T comparable](field *T, name, help string) Field[T] {
	return Field[T]{field: field, option: Option{Name: name, Help: help}}
}

// Switch binds an option that is true or false.
func Switch(field *bool, name, help string) Field[bool] {
	usual := *field
	return Choice(field, name, help).Or(strconv.FormatBool(usual), usual).Or(strconv.FormatBool(!usual), !usual)
}

// Or lets the option take a word too, which puts the given value in the field.
func (f Field[T]) Or(word string, meaning T) Field[T] {
	f.option.Words = append(slices.Clip(f.option.Words), word)
	f.meanings = append(slices.Clip(f.meanings), meaning)
	return f
}

func (f Field[T]) describe() Option {
	f.option.Default = f.text()
	return f.option
}

func (f Field[T]) set(text string) {
	if at := slices.Index(f.option.Words, text); at >= 0 {
		*f.field = f.meanings[at]
	} else {
		*f.field = f.fromNumber(parseNumber(text))
	}
}

func (f Field[T]) text() string {
	if at := slices.Index(f.meanings, *f.field); at >= 0 {
		return f.option.Words[at]
	}
	return numberText(f.toNumber(*f.field))
}
