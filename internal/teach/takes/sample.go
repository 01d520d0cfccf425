package takes

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/atomicfile"
	"github.com/subtend/subtend/internal/format/npy"
	"github.com/subtend/subtend/nd"
)

// A take's file is named by its number alone, so no class's name reaches the file system, and no relabelling moves it.
var fileName = regexp.MustCompile(`^take-(\d{1,9})\.(csv|npy)$`)

// numberOf returns the number in the name of a take's file, or 0 if it is no such name.
func numberOf(name string) int {
	match := fileName.FindStringSubmatch(name)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1]) // it matched
	return number
}

// writeSample writes a take's file: CSV where that keeps the names of real channels, and else npy.
// It returns the take with what the manifest says of that file.
func (f *Folder) writeSample(t Take, sample nd.Array) (Take, error) {
	extension, write := "npy", writeArray
	if len(sample.Shape) == 2 && !sample.IsComplex() && len(sample.Axis(1-sample.TimeAxis()).Names) > 1 {
		extension, write = "csv", writeText
		sample = sample.MoveAxis(sample.TimeAxis(), 0)
	}
	t.File, t.Rate = fmt.Sprintf("take-%04d.%s", t.Number, extension), sample.Rate
	if extension == "npy" || !data.HoldsPoints(sample.MoveAxis(0, 1)) { // the header of points says it all
		t.Axes = nd.RolesText(sample.Roles(), " ")
	}
	fill := func(file *os.File) error { return write(file, sample) }
	return t, atomicfile.Write(context.Background(), f.path(t), fill)
}

// writeArray uses single precision where that loses nothing.
func writeArray(w io.Writer, sample nd.Array) error {
	needsDouble := func(v float64) bool { return float64(float32(v)) != v }
	if slices.ContainsFunc(sample.Re, needsDouble) || slices.ContainsFunc(sample.Im, needsDouble) {
		return npy.Write(w, sample, npy.Double)
	}
	return npy.Write(w, sample, npy.Single)
}

// writeText writes a matrix of time x channel under the names of its channels.
func writeText(w io.Writer, sample nd.Array) error {
	out := bufio.NewWriter(w) // which keeps its first error for Flush
	out.WriteString(line(sample.Axis(1).Names))
	cells := make([]string, sample.Shape[1])
	for row := range slices.Chunk(sample.Re, len(cells)) {
		for j, v := range row {
			cells[j] = strconv.FormatFloat(v, 'g', -1, 64)
		}
		out.WriteString(strings.Join(cells, ",") + "\n")
	}
	return out.Flush()
}

// Read returns a take's sample, with its roles and its rate. Any goroutine may call it.
func (f *Folder) Read(ctx context.Context, t Take) (nd.Array, error) {
	return f.read(ctx, t, nil)
}

// ReadAs is Read for a model, whose channels it picks and to whose rate it resamples.
func (f *Folder) ReadAs(ctx context.Context, t Take, r data.Reading) (nd.Array, error) {
	// What the model knows of its own files does not hold for a take's.
	return f.read(ctx, t, &data.Reading{
		Kind: r.Kind, Axes: r.Axes, Basis: r.Basis, Complex: r.Complex, Shape: r.Shape, Ragged: true,
		Rate: r.Rate, Recorded: r.Recorded,
	})
}

func (f *Folder) read(ctx context.Context, t Take, reading *data.Reading) (nd.Array, error) {
	opts := data.Options{Rate: t.Rate, Reading: reading}
	for role := range strings.FieldsSeq(t.Axes) {
		opts.Axes = append(opts.Axes, nd.Role(role))
	}
	sample, err := data.ReadRecording(ctx, f.path(t), opts)
	if err == nil {
		err = sample.Check()
	}
	return sample, err
}
