package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/examples/internal/papertest"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/sim"
)

func TestWithNoDataItSimulatesEveryTableAndFigure(t *testing.T) {
	t.Chdir(t.TempDir())
	s := &study{Script: papertest.Script(t)}
	Must(0, s.Run(t.Context(), s.parts()))
	for table := 1; table <= 5; table++ {
		papertest.Caption(t, s.Script, fmt.Sprint("table-", table))
	}
	for _, figure := range []int{1, 2, 4, 5, 6, 7, 8, 9, 10, 11} {
		caption := papertest.Caption(t, s.Script, fmt.Sprint("figure-", figure))
		if !strings.Contains(caption, "simulated") {
			t.Errorf("figure %d does not say that it is simulated: %s", figure, caption)
		}
	}
	var rows []string
	for _, row := range papertest.Table(s.Script, "table-3") {
		rows = append(rows, row[0]+" "+row[1])
		if papertest.Number(row[2]) < 50 { // chance is 25
			t.Errorf("it has learned little: %v", row)
		}
	}
	want := []string{
		"binary gaussian-svd(rank=4)", "binary grassmann-svd(rank=5)", "binary laplace-svd(rank=11)",
		"unit gaussian-svd(rank=3)", "unit grassmann-svd(rank=7)", "unit laplace-svd(rank=19)",
	}
	if !slices.Equal(rows, want) {
		t.Errorf("Table 3 has the rows %q", rows)
	}
}

func TestItReadsThePapersOwnFiles(t *testing.T) {
	s := &study{Script: papertest.Script(t), dopNet: t.TempDir(), lips: papertest.Videos(t, 10)}
	s.Only = "samples,people,video"
	Must(sim.Study{People: 2, Repeats: 3}.Write(t.Context(), s.dopNet, sim.DopNet))
	Must(0, s.Run(t.Context(), s.parts()))
	for name, want := range map[string]string{"figure-8": "on Dop-NET.", "figure-10": "on the lip digits."} {
		if caption := papertest.Caption(t, s.Script, name); !strings.Contains(caption, want) {
			t.Errorf("%s has the caption %s", name, caption)
		}
	}
}

func TestAMistakeIsNotPassedOver(t *testing.T) {
	nowhere := filepath.Join(t.TempDir(), "nowhere")
	for want, mistake := range map[string]func(*study){
		"nowhere":                 func(s *study) { s.dopNet = nowhere },
		"asl-radar":               func(s *study) { s.StandIns = nowhere },
		"the parts are settings,": func(s *study) { s.Only = "table-3" },
	} {
		s := &study{Script: papertest.Script(t)}
		mistake(s)
		if err := s.Run(t.Context(), s.parts()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// The other tables take too long for a test.
func TestTheManualHasTable4(t *testing.T) {
	s := &study{Script: papertest.Script(t)}
	s.StandIns = PublicData(t)
	table4 := s.onRadar(func(r radar, ctx context.Context) error {
		return r.compare(ctx, "table-4", pcaMethods[:2], radarRepeats)
	})
	Must(0, table4(t.Context()))
	rows := papertest.Table(s.Script, "table-4")
	binary, unit := rows[:2], rows[2:]
	for i := range binary {
		papertest.InManual(t, "`"+binary[i][1]+"`", binary[i][2], unit[i][2])
	}
}
