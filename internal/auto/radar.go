package auto

import (
	"fmt"
	"slices"
	"strings"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

const (
	fewestChirpsInMap = 8  // under which a frame's own chirps say too little of speed
	fewestFrames      = 4  // for a cell's median over time to tell what stands still
	chirpsInBearing   = 16 // to a map, in a capture that has no frames
	mostMapsApart     = 4  // real maps that each get profiles of their own, as they need not be alike
)

// ofRadar proposes views for what a radar gives in frames.
func ofRadar(kind data.Kind, s survey.Summary) (proposal, error) {
	switch {
	case kind == data.Points:
		return ofPoints(s), nil
	case kind == data.Chirps:
		return ofChirps(s), nil
	case !findsAxesByRole(kind, s.Typical().Roles()):
		return ofFrames(s), nil
	}
	m := mapsOf(s, s.Complex)
	return as("range-Doppler frames", m.viewsAtAnyRange(), m.viewsAtOwnPace("gesture"), m.viewsAtOwnPace("radar")), nil
}

// findsAxesByRole reports whether samples are maps with named axes, which their views take in any order.
func findsAxesByRole(kind data.Kind, roles []nd.Role) bool {
	return kind == data.RangeDoppler && data.KindOf(roles, false) == kind && slices.Contains(roles, nd.Time)
}

// entries returns the size of the axis that has a role, or 0 if none has it. Several such axes count as one.
func entries(s survey.Summary, role nd.Role) int {
	count := 0
	for axis, own := range s.Typical().Roles() {
		if own == role {
			count = max(count, 1) * s.Shape[axis]
		}
	}
	return count
}

func ofPoints(s survey.Summary) proposal {
	const name = "a radar's detected points"
	shape := []view{
		euclidean("histogram | flat"),
		euclidean("histogram(steps=1, axes=2) | flat"),
		euclidean("histogram(steps=24, speeds=2, bins=4) | %s", laggedCovariance(3)),
		euclidean("moments | flat"),
	}
	if !slices.Contains(s.Typical().Axis(0).Names, "frame") { // the user's own stages have placed them
		return as(name, shape)
	}
	return as(name, append(after("points | ", shape...), euclidean("extent | flat")))
}

// lightened gives the view of a gesture's size, speed and duration a small weight to start with. Those differ more
// between people and ranges than between most gestures, but they alone tell a large circle from a small one.
func lightened(v notation.View) notation.View {
	const weightOfExtent = 0.15
	if slices.ContainsFunc(v, func(step stage.Step) bool { return step.Name == "extent" }) {
		v[len(v)-1] = v[len(v)-1].Set("weight", weightOfExtent)
	}
	return v
}

// laggedCovariance says which row of a matrix follows which, whenever in the gesture that happens.
func laggedCovariance(delay int) string {
	return fmt.Sprintf("cov(ridge=1e-3, center=false, lags=1, delay=%d) | logm", delay)
}

func ofChirps(s survey.Summary) proposal {
	frames, chirps := entries(s, nd.Time), entries(s, nd.Chirp)
	if frames >= fewestFrames && chirps >= fewestChirpsInMap {
		return as("the frames of an FMCW radar", after("rangedoppler | ", mapsOf(s, true).viewsAtAnyRange()...))
	}
	if frames > 0 && chirps > 0 { // fmcw joins them
		s.Shape, s.Shortest = slices.Clone(s.Shape), slices.Clone(s.Shortest)
		s.Shape[0] *= chirps
		s.Shortest[0] *= chirps
	}
	views := after("fmcw | ", viewsThroughSpectrogram(s)...)
	_, shortest := lengths(s)
	if entries(s, nd.Channel) > 1 && frames == 0 && shortest >= fewestFrames*chirpsInBearing {
		views = append(views, euclidean("rangedoppler(chirps=%d) | declutter | bearing | flat", chirpsInBearing))
	}
	return as("the chirps of an FMCW radar", views)
}

// maps describes range-Doppler frames.
type maps struct {
	channels int
	apart    bool // each channel gets profiles of its own. Complex ones are antennas, which differ only in phase.
}

func mapsOf(s survey.Summary, isComplex bool) maps {
	channels := max(1, entries(s, nd.Channel))
	return maps{channels, !isComplex && channels > 1 && channels <= mostMapsApart}
}

// profiles returns a chain that stacks Doppler and range against time, and how many profiles it gives.
// from is where range is measured from.
func (m maps) profiles(from string, bins int) (chain string, count int) {
	channels, count := "sum", 2
	if m.apart {
		channels, count = "each", 2*m.channels
	}
	return fmt.Sprintf("declutter | profile(of=both, bins=%d, from=%s, channels=%s) | ", bins, from, channels), count
}

// localShapes is the view of the slopes and curves in each third of each profile.
func (m maps) localShapes(from string) view {
	chain, count := m.profiles(from, 24)
	chain += fmt.Sprintf("resize(cols=64) | cells(rows=%d, steps=1, stretch=false) | ", 3*count)
	return view{chain, "logeuclid"}
}

// coarseProfiles returns a chain of profiles that has few enough rows for a covariance, and that number.
func (m maps) coarseProfiles(from string) (chain string, rows int) {
	const mostRows, mostBins = 32, 12
	_, count := m.profiles(from, mostBins)
	bins := min(mostBins, mostRows/count)
	chain, _ = m.profiles(from, bins)
	return chain, bins * count
}

// viewsAtAnyRange do not depend on how far away the gesture is made.
func (m maps) viewsAtAnyRange() []view {
	// What stands still has a row of its own here, and a speed that never changes would be taken for it.
	const doppler = "declutter(clutter=keep) | profile | db(top=40) | floor | "
	coarse, rows := m.coarseProfiles("gesture")
	return m.withBearing(
		m.localShapes("gesture"),
		euclidean("%sfocus(time=warp, band=whole, rows=%d, cols=40) | %s", coarse, rows, laggedCovariance(3)),
		euclidean("%sfocus(time=warp, band=span, rows=32, cols=32) | gabor | flat", doppler),
		view{doppler + "focus(time=warp, band=whole, rows=32, cols=32) | cells(stretch=false) | ", "logeuclid"},
	)
}

// viewsAtOwnPace suit gestures whose timing matters. from is where range is measured from.
func (m maps) viewsAtOwnPace(from string) []view {
	coarse, _ := m.coarseProfiles(from)
	return m.withBearing(m.localShapes(from), euclidean("%sresize(cols=64) | %s", coarse, laggedCovariance(2)))
}

// isInPlace reports whether a family measures range from the radar.
func (f family) isInPlace() bool {
	return slices.ContainsFunc(slices.Concat(f...), func(step stage.Step) bool {
		return strings.Contains(step.String(), "from=radar")
	})
}

// handicapped returns the held-out loss by which a family competes. Views in place fail a few range bins from
// where they were trained, and no held-out sample of that training can show it. So they win only where
// range itself tells the labels apart: they must halve the loss, and remove a share of a blind guess's besides.
func (f family) handicapped(loss float64, j judge) float64 {
	const factor, shareOfBlind, oneMistake = 2, 0.05, 1
	if !f.isInPlace() {
		return loss
	}
	margin := shareOfBlind * linalg.Total(j.blind().losses)
	if j.labels.Values == nil { // a regression's loss is in the labels' units
		margin += oneMistake
	}
	return factor*loss + margin
}

// withBearing adds the view of how channels differ, if the others sum them.
func (m maps) withBearing(views ...view) []view {
	if m.channels == 1 || m.apart {
		return views
	}
	return append(views, euclidean("declutter | bearing | flat"))
}
