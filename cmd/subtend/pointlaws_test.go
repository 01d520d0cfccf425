package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

// A way of saving changes the cells of a file of points. The first row is the header.
type wayOfSaving func(rows [][]string)

func changeColumn(name string, change func(float64) float64) wayOfSaving {
	return func(rows [][]string) {
		at := slices.Index(rows[0], name)
		for _, row := range rows[1:] {
			row[at] = fmt.Sprint(change(Must(strconv.ParseFloat(row[at], 64))))
		}
	}
}

func TestAnswersOnPointsKeepTheirLaws(t *testing.T) {
	dir, rng := t.TempDir(), Rand(1)
	model := filepath.Join(dir, "points.model")
	succeed(t, "simulate", "-o", filepath.Join(dir, "train"), "--format", "points", "--people", "3", "--repeats", "4")
	succeed(t, "simulate", "-o", filepath.Join(dir, "new"), "--format", "points", "--people", "2", "--repeats", "1",
		"--seed", "9")
	succeed(t, "train", filepath.Join(dir, "train"), "-o", model)

	scoresOf := func(save wayOfSaving) (all []float64) {
		args, folder := []string{"predict", "--json", model}, t.TempDir()
		for i, path := range Must(filepath.Glob(filepath.Join(dir, "new", "*", "*.csv"))) {
			var rows [][]string
			for line := range strings.FieldsSeq(string(Must(os.ReadFile(path)))) {
				rows = append(rows, strings.Split(line, ","))
			}
			save(rows)
			var text []byte
			for _, row := range rows {
				text = fmt.Appendln(text, strings.Join(row, ","))
			}
			args = append(args, filepath.Join(folder, fmt.Sprint(i, ".csv")))
			Must(0, os.WriteFile(args[len(args)-1], text, 0o666))
		}
		out, _ := succeed(t, args...)
		for line := range strings.Lines(out) {
			var got answer
			Must(0, json.Unmarshal([]byte(line), &got))
			all = append(all, got.Scores["Click"], got.Scores["Pinch"], got.Scores["Swipe"], got.Scores["Wave"])
		}
		return all
	}
	want := scoresOf(func([][]string) {})
	if len(want) != 32 || slices.Max(want)-slices.Min(want) < 0.5 {
		t.Fatalf("the scores %.2f show nothing", want)
	}
	for law, c := range map[string]struct {
		save      wayOfSaving
		tolerance float64
	}{
		"the order of points in a frame": {func(rows [][]string) {
			for i := 1; i < len(rows); i++ {
				if j := 1 + rng.IntN(i); rows[i][0] == rows[j][0] {
					rows[i], rows[j] = rows[j], rows[i]
				}
			}
		}, 0},
		"the counter's start": {changeColumn("frame", func(frame float64) float64 { return frame + 54321 }), 0},
		"the order of columns": {func(rows [][]string) {
			order := rng.Perm(len(rows[0]))
			for i, row := range rows {
				rows[i] = nd.Pick(row, order)
			}
		}, 0},
		"half a metre away": {changeColumn("y", func(y float64) float64 { return y + 0.5 }), 0.02},
	} {
		for i, got := range scoresOf(c.save) {
			if math.Abs(got-want[i]) > c.tolerance {
				t.Errorf("%s changes a score from %g to %g", law, want[i], got)
			}
		}
	}
}
