package table

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	. "github.com/subtend/subtend/internal/testkit"
)

// printed returns four lines in a format whose operands are x, y and a clock.
func printed(format string) (text string) {
	for i := range 4 {
		text += fmt.Sprintf(format+"\n", i+1, -i-1, 1000+20*i)
	}
	return text
}

func TestDevicesNameTheirValuesInManyWays(t *testing.T) {
	for _, c := range []struct{ format, name, unit string }{
		{"%[3]d y=%[2]d x=%[1]d", "x", ""},
		{"[%[3]d] y=%[2]d x=%[1]d", "x", ""},
		{"I (%[3]d) imu: y=%[2]d x=%[1]d\nI (%[3]d) wifi: still there", "x", ""},
		{"y=%[2]d x=%[1]d %[3]d", "x", ""},
		{"[00:00:01.%03[1]d,000] <inf> main: y=%[2]d x=%[1]d", "x", ""},
		{"y %[2]d x %[1]d", "x", ""},
		{"%[3]d,y,%[2]d,x,%[1]d", "x", ""},
		{"y;%[2]d,0;x;%[1]d,0", "x", ""},
		{"y: %[2]d mg, x: %[1]d mg", "x", "mg"},
		{"y %[2]d mg x %[1]d mg", "x", "mg"},
		{"y=%[2]dmg x=%[1]dmg", "x", "mg"},
		{"y (g): %[2]d x (g): %[1]d", "x (g)", ""},
		{`b'%[1]d,%[2]d\r\n'`, "1", ""},
		{`b'%[2]d\t%[1]d\n'`, "2", ""},
		{"$IMU,%[2]d,%[1]d*0A", "3", ""},
		{"acc: %[2]d %[1]d %[3]d", "2", ""},
		{"%[2]d mg %[3]d dps %[1]d uT", "5", ""},
	} {
		sheet, err := sheetOf(printed(c.format))
		if err != nil {
			t.Errorf("%q: %v", c.format, err)
			continue
		}
		at := slices.IndexFunc(sheet.Columns, func(column Column) bool { return column.Name == c.name })
		if at < 0 || !slices.Equal(sheet.Columns[at].Re, []float64{1, 2, 3, 4}) || sheet.Columns[at].Unit != c.unit {
			t.Errorf("%q gave %v", c.format, sheet.Columns)
		}
	}
}

func TestLabelsBesideNumbersAreNoNames(t *testing.T) {
	if sheet := Must(sheetOf("ann,23,wave,0.5\nann,23,push,0.7\n")); sheet.Named || len(sheet.Columns) != 4 {
		t.Errorf("got %v", sheet.Columns)
	}
}

func TestValuesOnLinesOfTheirOwnAreRefused(t *testing.T) {
	text := printed(">x:%[1]d\n>y:%[2]d")
	_, err := sheetOf(text)
	Refuses(t, err, "each time sample on one line")
	err = NewFeed(strings.NewReader(text), 1<<10).Start(4, func(*Sheet) error { return nil })
	Refuses(t, err, "each time sample on one line")
}

func TestALaterHeaderInAnotherOrder(t *testing.T) {
	const text = "x y\n1 2\n3 4\ny x\n6 5\nx y\n7 8\n"
	_, err := sheetOf(text)
	Refuses(t, err, "line 4 gives the columns in another order")

	feed := NewFeed(strings.NewReader(text), 1<<10)
	Must(0, feed.Start(2, func(*Sheet) error { return nil }))
	for _, want := range []complex128{1, 3, 5, 7} {
		x := make([]complex128, 1)
		if !Must(feed.Next([]int{0}, x)) || x[0] != want {
			t.Errorf("got %v for %v", x[0], want)
		}
	}
}

func TestAFeedsLinesMayEndInAnyWay(t *testing.T) {
	for _, end := range []string{"\r", "\r\n", "\n\r", "\r\r\n", "\x00\n"} {
		text := strings.Join([]string{"x,y", "1,2", "3,4", "5,6"}, end)
		feed := NewFeed(iotest.OneByteReader(strings.NewReader(text)), 1<<10)
		var lines []int
		Must(0, feed.Start(3, func(head *Sheet) error { lines = head.Lines; return nil }))
		var got []complex128
		y := make([]complex128, 1)
		for _, err := feed.Next([]int{1}, y); err != io.EOF; _, err = feed.Next([]int{1}, y) {
			got = append(got, y[0])
		}
		if !slices.Equal(got, []complex128{2, 4, 6}) || !slices.Equal(lines, []int{2, 3, 4}) {
			t.Errorf("%q gave %v on lines %v", end, got, lines)
		}
	}
}
