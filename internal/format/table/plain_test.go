package table

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/subtend/subtend/internal/testkit"
)

// jumble joins some pieces at random.
func jumble(rng *rand.Rand, most int, pieces ...string) (text string) {
	for range rng.IntN(most + 1) {
		text += pieces[rng.IntN(len(pieces))]
	}
	return text
}

func TestADecimalIsWhatStrconvMakesOfIt(t *testing.T) {
	rng, read := Rand(1), 0
	for range 50000 {
		cell := jumble(rng, 5, "-", ".", "e", "E-", "e+", "0", "7", "123456", "9007199254740993", "x", "_")
		want, err := strconv.ParseFloat(cell, 64)
		got, ok := ParsePlain(cell)
		if ok != (err == nil && !strings.ContainsAny(cell, "x_")) || ok && fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("%q gave %v and %v, and strconv gave %v and %v", cell, got, ok, want, err)
		}
		if ok {
			read++
		}
	}
	if read < 1000 {
		t.Errorf("only %d were numbers", read)
	}
}

func TestAPlainRowHasTheCellsThatSplitGives(t *testing.T) {
	rng := Rand(1)
	for _, typical := range []string{"1,2,3", "1 2 3", "a\t1\t2", "12:00:01;2;b", "1,a,2"} {
		sheet := Must(sheetOf(strings.Repeat(typical+"\n", 3)))
		plain, delimiter, read := sheet.newPlainRow(), string(sheet.form.delimiter), 0
		for range 20000 {
			cells := strings.Split(typical, delimiter)
			at := rng.IntN(len(cells))
			cells[at] = jumble(rng, 3, cells[at], delimiter, " ", "\t", "-", ".5", ",", ";", `"`, ">", "[", "total")
			line := strings.Join(cells, delimiter)
			if !plain.read(line) {
				continue
			}
			read++
			cells = sheet.form.cells(nil, line)
			isSame := len(cells) == len(plain.typical) && !sheet.form.isMessage(cells)
			for j := 0; j < len(cells) && isSame; j++ {
				isSame = cells[j] == plain.cells[j]
				if v, ok := ParsePlain(cells[j]); plain.typical[j] == Numbers {
					isSame = ok && v == plain.values[j]
				}
			}
			if !isSame {
				t.Fatalf("%q gave %v and %q, and splits into %q", line, plain.values, plain.cells, cells)
			}
		}
		if read < 1000 {
			t.Errorf("only %d lines like %q were plain", read, typical)
		}
	}
}

func TestISOStampsAreReadAsAnyOther(t *testing.T) {
	rng := Rand(1)
	for _, layout := range []string{time.DateTime, time.RFC3339Nano, "15:04:05.000", "2006-01-02 15:04:05,000000"} {
		for range 200 {
			zone := time.FixedZone("", 1800*(rng.IntN(5)-2))
			cell := time.Unix(rng.Int64N(2e9), rng.Int64N(1e9)).In(zone).Format(layout)
			got, ok := parseISOStamp(cell)
			if want, _ := parseAnyStamp(cell); !ok || got != want {
				t.Fatalf("%q gave %v and %v, and not %v", cell, got, ok, want)
			}
		}
	}
}

func TestLooseTokensAreThoseOfTheirPattern(t *testing.T) {
	token := leadingClock.String()[1:] + `|[:=]|[^\s,;|:=()\[\]{}<>"'*]+`
	plain, withUnits := regexp.MustCompile(token), regexp.MustCompile(leadingNameAndUnit.String()[1:]+"|"+token)
	pieces := []string{"ax", "é", " ", ",", ":", "=", "(g)", "[", "1.5", "12", "09:30:00", "2024-03-01", "T", "-"}
	rng := Rand(1)
	for range 20000 {
		line := jumble(rng, 8, pieces...)
		pattern := plain
		if hasBracketBeforeSign(line) {
			pattern = withUnits
		}
		if got, want := looseTokens(nil, line), pattern.FindAllString(line, -1); !slices.Equal(got, want) {
			t.Fatalf("%q gave %q, and not %q", line, got, want)
		}
	}
}
