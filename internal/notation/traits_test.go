package notation

import (
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func TestWhatAPipelineSaysOfItself(t *testing.T) {
	for text, want := range map[string]string{
		"db | flat":                        "gain",
		"log1p | yen | flat":               "",
		"transpose | resize | yen":         "gain transposes",
		"cov | recenter | isometry | airm": "recentres memorises",
		"auto(recenter=session)":           "recentres",
		"(transpose | db | flat | euclid | gauss) + (flat | euclid | gauss)": "",
	} {
		spec := Must(Parse(text))[0]
		var got []string
		for i, holds := range []bool{spec.IgnoresGain(), spec.Transposes(), spec.Recentres(), spec.Memorises()} {
			if holds {
				got = append(got, []string{"gain", "transposes", "recentres", "memorises"}[i])
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
