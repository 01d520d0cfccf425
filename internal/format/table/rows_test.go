package table

import (
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func TestLabelsMayStartAsCommentsDo(t *testing.T) {
	for text, want := range map[string][]string{
		"label,x,y\n#,1,2\na,3,4\n%,5,6\n# a note\n//,7,8\nb,9,0\n": {"#", "a", "%", "//", "b"},
		"label,x,y\n1,1,2\n#,3,4\n2,5,6\n":                          {"1", "#", "2"},
		"#ff0000;1,5\nnone;2,5\n#00ff00;3,5\n":                      {"#ff0000", "none", "#00ff00"},
		"a 1 2\n# 3 4\n# b 5 6\nb 7 8\n":                            {"a", "#", "b"},
		"1,2\n#3,4\n# 5,6\n7,8\n":                                   {"1", "7"},
	} {
		if got := Must(sheetOf(text)).Texts(0); !slices.Equal(got, want) {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestRowsThatAreStruckOutAreListed(t *testing.T) {
	sheet := Must(sheetOf("label,x\na,1\n#a,2\n# b,3\n# a note\nb,4\n"))
	if !slices.Equal(sheet.Lines, []int{2, 6}) || !slices.Equal(sheet.Skipped, []int{3, 4}) {
		t.Errorf("the rows are %v, and %v are listed", sheet.Lines, sheet.Skipped)
	}
}

func TestAHeaderIsToldFromRowsAndMessages(t *testing.T) {
	for _, c := range []struct {
		text, firstName string
		rows            int
	}{
		{"x,y,kind\n1.5,2,label\n3.5,4,wave\n", "x", 2},
		{"x y kind\n1.5 2 label\n2.5 3 label\n3.5 4 wave\n", "x", 3},
		{"1.5,2,label\n3.5,4,wave\n2.5,3,label\n", "1", 3},
		{"x,y,z\n0,1,2\n0.5,1.5,2.5\n", "x", 2},
		{"label,400,410\nwave,1,2\nlabel,400,410\npush,3,4\n", "label", 2},
		{"x y z\nIMU is ready\n1 2 3\n4 5 6\n", "x", 2},
		{"Reading sensors...\n1 2\n4 5\n", "1", 2},
	} {
		sheet := Must(sheetOf(c.text))
		if sheet.Columns[0].Name != c.firstName || sheet.Rows() != c.rows {
			t.Errorf("%q gave %d rows under %q", c.text, sheet.Rows(), sheet.Columns[0].Name)
		}
	}
}

func TestEmptyLinesTakeNoMemory(t *testing.T) {
	const empty = 1 << 20
	text := "1,2,3\n" + strings.Repeat("\n", empty) + "4,5,x\n"
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	sheet := Must(sheetOf(text))
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > 2*empty {
		t.Errorf("it took %d bytes", taken)
	}
	if !slices.Equal(sheet.Lines, []int{1, empty + 2}) || sheet.Cells(1).Cell(2) != "x" || len(sheet.Breaks) != 1 {
		t.Errorf("the rows are on lines %v, with breaks at %v", sheet.Lines, sheet.Breaks)
	}
}

func TestATableKeepsAShortRowWhoseLabelIsAMark(t *testing.T) {
	text := "label,subject,note\n#,ann\n% a note\n#\n# one, two, three, four\nb,bo,late\n"
	_, rows, err := Must(Read(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))).Under("label")
	if err != nil || len(rows) != 2 || rows[0].Cell(0) != "#" {
		t.Errorf("got %v, and %v", rows, err)
	}
}

func TestWhatIsCopiedWithATableIsLeftOut(t *testing.T) {
	text := "```csv\nlabel,x\n\x1b[32mpush\x1b[0m,1\npush\x00,2\n```\n"
	_, rows, err := Must(Read(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))).Under("label")
	if err != nil || len(rows) != 2 || rows[0].Cell(0) != "push" || rows[1].Cell(0) != "push" {
		t.Errorf("got %v, and %v", rows, err)
	}
	if got := Must(sheetOf(text)).Texts(0); !slices.Equal(got, []string{"push", "push"}) {
		t.Errorf("got %q", got)
	}
}

func BenchmarkReadSheet(b *testing.B) {
	for name, row := range map[string]string{
		"plain": "0.123,-1.456,2.789,-0.012,1.345,0.678\n",
		"words": "0.123,-1.456,2.789,-0.012,1.345,wave\n",
		"keyed": "x:0.123 y:-1.456 z:2.789\n",
	} {
		text := strings.Repeat(row, 20000)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Must(sheetOf(text))
			}
		})
	}
}
