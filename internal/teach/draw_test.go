package teach

import (
	"context"
	"encoding/json"
	"io"
	"math"
	"math/cmplx"
	"slices"
	"testing"
	"time"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/internal/testkit/wand"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/sim"
	"github.com/subtend/subtend/stream"
)

func TestEveryKindIsDrawnAndRecorded(t *testing.T) {
	simulated := Must(sim.Study{People: 1, Repeats: 1}.Takes())[0]
	noise := func(shape ...int) nd.Array {
		count := Must(nd.Count(shape...))
		return nd.Real(Noise(Rand(1), 1, count).Data, shape...)
	}
	formOf := func(p *picture) string {
		switch {
		case p == nil:
			return "none"
		case p.Lines != nil:
			return "lines"
		case p.Map != nil && slices.Max(p.Map.Shades) > 0:
			return "map"
		case p.Dots != nil:
			return "dots"
		}
		return "blank"
	}
	huge := noise(30, 2).WithRoles(nd.Time, nd.Channel)
	huge.Re[7] = math.MaxFloat64
	for name, c := range map[string]struct {
		signal     nd.Array
		trace, now string
	}{
		"one channel":   {noise(200, 1).WithRoles(nd.Time, nd.Channel), "lines", "none"},
		"huge values":   {huge, "lines", "none"},
		"many channels": {noise(200, 32).WithRoles(nd.Time, nd.Channel), "map", "none"},
		"iq":            {simulated.Signal(), "map", "none"},
		"maps":          {Must(simulated.RangeDoppler()), "map", "map"},
		"cube":          {simulated.Cube(), "map", "map"},
		"chirps":        {noise(128, 1, 16).WithRoles(nd.Chirp, nd.Channel, nd.Sample), "map", "map"},
		"video":         {noise(20, 8, 8).WithRoles(nd.Time, nd.Row, nd.Column), "map", "map"},
		"points":        {simulated.Points(), "dots", "dots"},
	} {
		t.Run(name, func(t *testing.T) {
			piece := stream.Piece{Array: c.signal, Length: lengthOf(c.signal)}
			if !data.HoldsPoints(c.signal) {
				piece.Array = c.signal.WithRoles(c.signal.Roles()...).MoveAxis(c.signal.TimeAxis(), 0)
			}
			b := newBench(t, nil)
			b.sendPiece(piece)
			b.must("choose", command{Cutting: byKey})
			b.recordWhile("wave", func() { b.sendPiece(piece) })
			b.recordWhile("wave", func() { b.sendPiece(piece) })
			live, take := b.live(&scope{}), Must(b.pictureOfTake(t.Context(), 2))
			Must(json.Marshal(live))
			if formOf(live.Picture) != c.trace || formOf(live.Picture.Now) != c.now || formOf(take) != c.trace {
				t.Errorf("it is drawn as %s and %s, and a take as %s",
					formOf(live.Picture), formOf(live.Picture.Now), formOf(take))
			}
		})
	}
}

func TestAToneIsDrawnAtItsFrequency(t *testing.T) {
	values := make([]complex128, 1000)
	for i := range values {
		values[i] = 50 + cmplx.Rect(1, 2*math.Pi*float64(i)/4) // clutter, and a quarter of the rate
	}
	m := thumbnail(nd.Complex(values)).Map
	if row := slices.Index(m.Shades, slices.Max(m.Shades)) / m.Cols; row != 3*m.Rows/4 {
		t.Errorf("it is in row %d of %d", row, m.Rows)
	}
}

// pieces is a recording.
type pieces []stream.Piece

func (p *pieces) Next(context.Context) (next stream.Piece, err error) {
	if len(*p) == 0 {
		return next, io.EOF
	}
	next, *p = (*p)[0], (*p)[1:]
	return next, nil
}

func TestAReplayIsWholeAndNoFasterThanLife(t *testing.T) {
	signal, began := wand.Rest(Rand(1), 23), time.Now()
	source := Replay(&pieces{{Array: signal, Length: 23}})
	var got []float64
	for piece, err := source.Next(t.Context()); err == nil; piece, err = source.Next(t.Context()) {
		got = append(got, piece.Re...)
	}
	if took := time.Since(began); !slices.Equal(got, signal.Re) || took < 220*time.Millisecond {
		t.Errorf("it gave %d of %d values in %v", len(got), len(signal.Re), took)
	}
}
