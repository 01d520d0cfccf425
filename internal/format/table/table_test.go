package table

import (
	"io"
	"math"
	"strconv"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func sheetOf(text string) (*Sheet, error) {
	return ReadSheet(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), "label")
}

func TestPlainDecimalsRoundAsStrconvDoes(t *testing.T) {
	rng := Rand(1)
	for range 20000 {
		text := strconv.FormatFloat(rng.NormFloat64()*math.Pow(10, float64(rng.IntN(8))), 'f', rng.IntN(7), 64)
		if got, ok := ParsePlain(text); !ok || got != Must(strconv.ParseFloat(text, 64)) {
			t.Fatalf("%s gave %v", text, got)
		}
	}
}

func TestNamesOnEachLinePlaceTheirValues(t *testing.T) {
	sheet := Must(sheetOf("x:1,y:2\ny:4,x:3\nx:5,y:6\n"))
	Close(t, "x", sheet.Columns[0].Re, []float64{1, 3, 5}, 0)
	_, err := sheetOf("x:1\ny:2\nx:3\ny:4\n")
	Refuses(t, err, "line 2")
}

func FuzzSheet(f *testing.F) {
	for _, text := range []string{
		"t;a;b\n0;1,5;2\n1;3;4+1i\n", "boot 7\nx:1,y:2\ny:4,x:3\n", "10:00:00.1 -> 1,2\n10:00:00.2 -> 3,4\n",
		"10 y 1 x 2\n20 x 3 y 4\n", "I (1) a: x (g): 1 y=2mg\nb'$A,1*0A'\r", "k,x\n#,1\n#a,2\nx,k\na,3\n",
		"%Sample Rate = 250 Hz\nA 1 2 B\n\nA 3 4 B\n", "a,label\n\"1\",\"x\ny\"\n2\nTotal,3",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if sheet, err := sheetOf(text); err == nil {
			for j, c := range sheet.Columns {
				rows := sheet.Rows()
				if len(c.Re) != rows || c.Im != nil && len(c.Im) != rows || len(sheet.Texts(j)) != rows {
					t.Errorf("column %d has %d values for %d rows", j, len(c.Re), sheet.Rows())
				}
				_, _ = sheet.Fault(j), sheet.HoldsAmounts(j)
			}
		}
		feed := NewFeed(strings.NewReader(text), 1<<10)
		for err := feed.Start(2, func(*Sheet) error { return nil }); err == nil; {
			_, err = feed.Next([]int{0}, make([]complex128, 1))
		}
	})
}
