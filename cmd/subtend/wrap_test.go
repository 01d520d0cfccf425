package main

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestWrapBreaksAtTheBestPlace(t *testing.T) {
	for text, want := range map[string][]string{
		"exactly twenty chars":          {"exactly twenty chars"},
		"exactly twenty chars and more": {"exactly twenty chars", "  and more"},
		"db | resize | svm(c=1, x=2)":   {"db | resize |", "  svm(c=1, x=2)"},
		"see abcdefghijklmnopqrstuvwxy": {"see", "  abcdefghijklmnopqr", "  stuvwxy"},
		"挥手挥手挥手挥手挥手挥":                   {"挥手挥手挥手挥手挥手", "  挥"},
	} {
		if got := wrap(text, 20, 2); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWrapLosesNothingAndAlwaysFits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	pieces := []string{" ", "   ", " | ", "), ", "a", "word", "挥手", "e\u0301"}
	pieces = append(pieces, strings.Repeat("x", 45), strings.Repeat(" ", 45))
	for range 2000 {
		text := ""
		for range rng.IntN(40) {
			text += pieces[rng.IntN(len(pieces))]
		}
		limit := 20 + rng.IntN(20)
		lines := wrap(text, limit, rng.IntN(12))
		tooWide := slices.ContainsFunc(lines, func(line string) bool { return columnsOf(line) > limit })
		if tooWide || strings.ReplaceAll(strings.Join(lines, ""), " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("%q in %d columns gave %q", text, limit, lines)
		}
	}
}
