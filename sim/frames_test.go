package sim

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/linalg"
	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestFilesOfFramesReadBackAsTheyWereMade(t *testing.T) {
	study := Study{People: 1, Repeats: 1, Seed: 3}
	for format, want := range map[Format]struct {
		kind            data.Kind
		gain, tolerance float64
	}{
		Points:  {data.Points, 1, 0.05},
		Cubes:   {data.Chirps, 1, 1e-5},
		DCA1000: {data.Chirps, 100, 0.5},
	} {
		dir := filepath.Join(t.TempDir(), "set")
		Must(study.Write(t.Context(), dir, format))
		set := Must(data.Open(t.Context(), dir, data.Options{}))
		reading, samples, err := set.Settle(t.Context())
		if err != nil || reading.Kind != want.kind {
			t.Fatalf("%s is read as %s (%v)", format, reading.Kind, err)
		}
		made := Must(reading.Conform(Must(Must(study.SetOf(format)).Samples[2].Read(t.Context()))))
		read := Must(reading.Conform(Must(samples[2].Read(t.Context()))))
		f64.Scale(made.Re, made.Re, want.gain)
		if format == Points { // rounding may change their order
			slices.Sort(made.Re)
			slices.Sort(read.Re)
		}
		if !slices.Equal(made.Shape, read.Shape) || f64.Max(distances(made.Re, read.Re)) > want.tolerance {
			t.Errorf("%s: %s came back as %s, or with other values", format, made, read)
		}
	}
}

func distances(x, y []float64) (all []float64) {
	for i := range x {
		all = append(all, math.Abs(x[i]-y[i]))
	}
	return all
}

func TestPointsAndMapsAgreeOnWhereEachPersonIs(t *testing.T) {
	var ranges, angles []float64
	for _, take := range Must(Study{People: 4, Repeats: 1}.Takes()) {
		if take.Gesture != "Wave" {
			continue
		}
		points := take.Points()
		x, y := linalg.Median(points.Slice(1).Re), linalg.Median(points.Slice(2).Re)
		ranges, angles = append(ranges, math.Hypot(x, y)), append(angles, math.Atan2(x, y))

		maps := Must(take.RangeDoppler())
		byRange := maps.MoveAxis(slices.Index(maps.Roles(), nd.RangeBin), 0)
		var power []float64
		for bin := range byRange.Shape[0] {
			power = append(power, f64.DotProduct(byRange.Slice(bin).Re, byRange.Slice(bin).Re))
		}
		if peak := CubeRangeBin * float64(f64.MaxIdx(power)); math.Abs(peak-math.Hypot(x, y)) > 1.5*CubeRangeBin {
			t.Errorf("%s is at %.2f m in the maps, and at %.2f m by the points", take.Person, peak, math.Hypot(x, y))
		}
	}
	if slices.Max(ranges)-slices.Min(ranges) < 0.5 || slices.Max(angles)-slices.Min(angles) < 0.4 {
		t.Errorf("people stand at the ranges %.2f and the angles %.2f", ranges, angles)
	}
}
