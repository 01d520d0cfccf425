package stream

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestTextIsReplayedByItsRowsToAModelOfChannelsByTime(t *testing.T) {
	rng := Rand(1)
	var trials []nd.Array
	for i := range 20 {
		turned := loudOn(rng, 2*(i%2), 4, 100).MoveAxis(1, 0)
		trials = append(trials, nd.Real(turned.Re, turned.Shape...))
	}
	set := Must(data.FromArrays(trials, slices.Repeat([]string{"a", "b"}, 10)))
	model := Must(eval.Train(t.Context(), set, "cov | airm | mdm", eval.Options{})).Model

	var text strings.Builder
	for row := range slices.Chunk(loudOn(rng, 2, 4, 200).Re, 4) {
		fmt.Fprintln(&text, row[0], row[1], row[2], row[3])
	}
	path := filepath.Join(t.TempDir(), "feed.txt")
	Must(0, os.WriteFile(path, []byte(text.String()), 0o666))
	source := Must(Open(t.Context(), path, SourceOptions{Options: data.Options{Reading: new(model.Reading())}}))
	defer source.Close()
	got := ""
	Must(0, Must(New(model, Options{Hop: 50})).Follow(t.Context(), source, func(_ Piece, found []Gesture) error {
		got += spell(found)
		return nil
	}))
	if got != "bbb" {
		t.Errorf("got %q", got)
	}
}
