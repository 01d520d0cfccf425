package resident

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"unsafe"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/memlimit"
	"github.com/subtend/subtend/nd"
)

// A request is one call from Python. Each operation reads the fields that it needs.
type request struct {
	Op     string
	Model  int   // the key of the model to use
	Keep   int   // the key for the model that results
	Forget []int // models that Python no longer has

	// The samples are in the files at Path, or else in the body.
	Path    string
	Stacks  []stack
	Labels  []string
	Columns map[string][]string
	Flags   []string // of the command line, which say how to read them

	Pipeline  string
	Pipelines []string // to evaluate
	Call      string   // that asked for the evaluation, for its page
	Split     string
	Study     json.RawMessage // some fields of eval.Options
	// TextLabels says that the labels are text that would be taken for numbers.
	TextLabels bool
	// Transform asks fit_transformer for what it makes of its own samples.
	Transform bool

	body     []byte
	tooLarge error // why the body was passed over
}

// A stack is Count samples of one shape and type. In the body, each stack starts at a multiple of wordSize.
type stack struct {
	Count int
	Shape []int
	Kind  string // as numpy has it: f, i, u or c
	Size  int    // of one value, in bytes
	Axes  []nd.Axis
	Rate  float64
}

const wordSize = 8

// readRequest returns io.EOF if there are no more. The body is read into what space gives for so many doubles.
func readRequest(in io.Reader, space func(words int) []float64) (*request, error) {
	const longestJSON = 1 << 30
	var sizes lengths
	if err := binary.Read(in, binary.LittleEndian, &sizes); err != nil {
		return nil, err
	}
	if sizes.JSON > longestJSON || sizes.Body > math.MaxInt64 {
		return nil, errors.New("this command serves the Python package, and its input is no request")
	}
	text := make([]byte, sizes.JSON)
	if _, err := io.ReadFull(in, text); err != nil {
		return nil, err
	}
	var r request
	if err := json.Unmarshal(text, &r); err != nil {
		return nil, err
	}
	r.tooLarge = memlimit.Check(float64(sizes.Body), "the samples", "give fewer at a time")
	if r.tooLarge != nil {
		_, err := io.CopyN(io.Discard, in, int64(sizes.Body))
		return &r, err
	}
	words := space(int(sizes.Body+wordSize-1) / wordSize) // so that doubles can be used where they lie
	r.body = bytesOf(words)[:sizes.Body]
	_, err := io.ReadFull(in, r.body)
	return &r, err
}

// bytesOf shares the memory of some doubles. Every platform of a release is little-endian.
func bytesOf(values []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), wordSize*len(values))
}

// open returns the request's samples. The set must be closed.
func (r *request) open(ctx context.Context, opts data.Options) (*data.Set, error) {
	if r.Path != "" {
		return data.Open(ctx, r.Path, opts)
	}
	loaders, err := r.loaders()
	if err != nil {
		return nil, err
	}
	set, err := data.FromArrays(make([]nd.Array, len(loaders)), r.Labels)
	if err != nil {
		return nil, err
	}
	for i, load := range loaders {
		set.Samples[i].Load = load
	}
	for name, values := range r.Columns {
		if err := set.AddColumn(name, values); err != nil {
			return nil, err
		}
	}
	return set, set.Apply(ctx, opts)
}

// loaders converts each sample only when it is asked for, so that narrow types are never all held as doubles.
func (r *request) loaders() (all []data.Loader, err error) {
	rest := r.body
	for _, s := range r.Stacks {
		values, err := nd.Count(s.Shape...)
		if err != nil {
			return nil, fmt.Errorf("sample %d: %w", len(all), err)
		}
		size := values * s.Size
		padded := (s.Count*size + wordSize - 1) / wordSize * wordSize
		if !s.part().Valid() || s.Count < 0 || padded > len(rest) {
			return nil, errors.New("the request's stacks do not match its body")
		}
		for i := range s.Count {
			content := rest[i*size:][:size]
			all = append(all, func(context.Context) (nd.Array, error) { return s.decode(content), nil })
		}
		rest = rest[padded:]
	}
	return all, nil
}

// part returns the type of a real value, or of either part of a complex one.
func (s *stack) part() raw.Type {
	switch s.Kind {
	case "c":
		return raw.Type{Kind: 'f', Size: s.Size / 2}
	case "f", "i", "u":
		return raw.Type{Kind: s.Kind[0], Size: s.Size}
	}
	return raw.Type{}
}

func (s *stack) decode(content []byte) nd.Array {
	a := nd.Array{Shape: s.Shape, Axes: s.Axes, Rate: s.Rate}
	count, part := len(content)/s.Size, s.part()
	if count == 0 {
		return a
	}
	if s.Kind == "f" && s.Size == wordSize {
		a.Re = unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(content))), count)
		return a
	}
	a.Re = make([]float64, count)
	part.Decode(a.Re, content, s.Size)
	if s.Kind == "c" {
		a.Im = make([]float64, count)
		part.Decode(a.Im, content[part.Size:], s.Size)
	}
	return a
}
