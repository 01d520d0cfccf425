package resident

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
)

// python/tests has the rest, and needs Python.

var noFlags = Command{ReadOptions: func([]string) (data.Options, error) { return data.Options{}, nil }}

func message(text string, body []byte) []byte {
	sizes := Must(binary.Append(nil, binary.LittleEndian, lengths{uint32(len(text)), uint64(len(body))}))
	return slices.Concat(sizes, []byte(text), body)
}

// nextReply passes over progress.
func nextReply(in io.Reader) (r reply, body []byte) {
	var sizes lengths
	Must(0, binary.Read(in, binary.LittleEndian, &sizes))
	content := Must(io.ReadAll(io.LimitReader(in, int64(sizes.JSON)+int64(sizes.Body))))
	Must(0, json.Unmarshal(content[:sizes.JSON], &r))
	if r.Progress != nil {
		return nextReply(in)
	}
	return r, content[sizes.JSON:]
}

const fourBytePairs = `"stacks": [{"count": 4, "shape": [2], "kind": "u", "size": 1}]`

func TestModelsAreKeptUntilTheyAreForgotten(t *testing.T) {
	const fit = `{"op": "fit", "keep": 7, "study": {}, "pipeline": "flat | euclid | knn(k=1)", ` +
		`"labels": ["a", "a", "b", "b"], ` + fourBytePairs + `}`
	const predict = `{"op": "score", "model": 7, "stacks": [{"count": 1, "shape": [2], "kind": "f", "size": 8}]}`
	requests := slices.Concat(
		message(fit, []byte{0, 0, 0, 1, 9, 9, 9, 8}),
		message(predict, nil),
		message(predict, bytesOf([]float64{9, 8.5})),
		message(`{"op": "score", "model": 7, "forget": [7]}`, nil),
	)
	var out bytes.Buffer
	Must(0, Serve(t.Context(), bytes.NewReader(requests), &out, noFlags))

	if r, file := nextReply(&out); r.Model == nil || !bytes.HasPrefix(file, []byte("PK")) {
		t.Fatalf("fit gave %+v", r)
	}
	if r, _ := nextReply(&out); !strings.Contains(r.Error, "do not match its body") {
		t.Errorf("a short body gave %+v", r)
	}
	if r, row := nextReply(&out); !bytes.Equal(row, bytesOf([]float64{0, 1})) {
		t.Errorf("predict gave %+v and %v", r, row)
	}
	if r, _ := nextReply(&out); !strings.Contains(r.Error, "no model") {
		t.Errorf("a forgotten model gave %+v", r)
	}
}

func TestWorkIsAbandonedWhenNobodyListens(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	stuck := Command{ReadOptions: func([]string) (data.Options, error) {
		<-release
		return data.Options{}, io.EOF
	}}
	listener, out := io.Pipe()
	listener.Close()
	request := message(`{"op": "fit", "study": {}}`, nil)
	if err := Serve(t.Context(), bytes.NewReader(request), out, stuck); !errors.Is(err, io.ErrClosedPipe) {
		t.Error(err)
	}
}
