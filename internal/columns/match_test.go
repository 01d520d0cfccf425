package columns

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/testkit"
)

func TestRespeltNamesAreMatchedInLinearTime(t *testing.T) {
	const width = 500
	var set []Column
	var header []string
	for j := range width {
		set = append(set, Column{Name: fmt.Sprintf("bin_%d (V)", j), Role: Signal})
		header = append(header, fmt.Sprintf("Bin %d (mV)", width-1-j))
	}
	text := strings.Join(header, ",") + "\n" + strings.Repeat("1,", width)
	sheet := testkit.Must(table.ReadSheet(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))))
	var uses []Use
	allocations := testing.AllocsPerRun(1, func() { uses = testkit.Must(Match(set, sheet, nil)) })
	for j, use := range uses {
		if use.Place != width-1-j || use.Scale != 1e-3 {
			t.Fatalf("column %d is %v", j, use)
		}
	}
	if len(uses) != width || allocations > 100*width { // each respelling of a name allocates
		t.Errorf("%d columns took %g allocations", len(uses), allocations)
	}
}

func TestAClockDoesNotStandInForAMissingChannel(t *testing.T) {
	set := []Column{{Name: "time", Role: Clock}, {Name: "x", Role: Signal}, {Name: "y", Role: Signal}}
	text := ""
	for row := range 40 {
		text += fmt.Sprintf("%d,%d\n", 20*row, row*row%7)
	}
	sheet := testkit.Must(table.ReadSheet(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))))
	_, err := Match(set, sheet, func() []Column { return Judge([]Look{LookAt(sheet)}, Recording) })
	testkit.Refuses(t, err, "1 columns of signal")
}
