package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/pipe"
)

// TakenFor says what auto took the samples for. It leads into the table of Views.
func TakenFor(c *eval.Choice) string {
	const format = "auto took the samples for %s, and kept these views of them:"
	return fmt.Sprintf(format, strings.Join(c.TakenFor, " in some folds, and in others for "))
}

// Views has a row for each of a pipeline's views, up to some number. The rest share a last row.
func Views(views []pipe.View, most int) Table {
	t := Table{"views", "rl", [][]string{{"weight", "view"}}}
	if len(views) > most {
		rest := pipe.View{Words: fmt.Sprintf("in %d lighter views", len(views)-most+1)}
		for _, v := range views[most-1:] {
			rest.Share += v.Share
		}
		views = append(slices.Clone(views[:most-1]), rest)
	}
	for _, v := range views {
		t.Rows = append(t.Rows, []string{percent(v.Share) + "%", v.Words})
	}
	return t
}

// AutoRow returns the best of the rows in which auto chose the pipeline, and its choice, or nil if there is none.
func AutoRow(r *eval.Report) (row int, choice *eval.Choice) {
	for _, i := range ranked(r) {
		if r.Results[i].Auto != nil {
			return i, r.Results[i].Auto
		}
	}
	return 0, nil
}

// OtherNotes returns the notes that do not repeat a choice, which may be nil.
func OtherNotes(notes []string, c *eval.Choice) []string {
	return slices.DeleteFunc(slices.Clone(notes), func(note string) bool { return slices.Contains(c.Notes(), note) })
}
