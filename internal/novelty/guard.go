// Package novelty is the guard that calls a recording unknown: when it is stranger than nearly all
// the genuine samples of people who were left out, or has a texture that no training sample had.
package novelty

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// A Guard holds its own summary of the training samples. It never changes.
//
// A new person's gesture and an untrained one both lie far from the training samples, but a ridge gives
// only the first a high score. So a recording's strangeness is
//
//	distance to the nearest reference · exp(−scoreWeight · its top score)
type Guard struct {
	medianSpacings []float64     // of the training samples in each view, which its distances are divided by
	scoreWeight    float64       // 0 for a learner whose held-out scores are not known
	strangeness    learn.Spacing // of genuine samples
	farthest       float64       // the distance past which no score can vouch for a recording
	separation     float64
	usual          bounds
}

// Admitting returns a Guard to which some more textures are usual.
func (g *Guard) Admitting(textures []Texture) *Guard {
	out := *g
	for _, t := range textures {
		out.usual = out.usual.admitting(t)
	}
	return &out
}

// distances joins the views' distances to some points of each into one.
func (g *Guard) distances(
	ctx context.Context, fitted *engine.Fitted, p *engine.Pass, to func(view int) []any,
) (*nd.Matrix, error) {
	return g.joined(func(view int) (*nd.Matrix, error) { return fitted.Distances(ctx, p, view, to(view)) })
}

// joined makes one table of the views' distances. It reads a view's spacing after it has measured that view.
//
//	d = sqrt(mean over views of (d_v / medianSpacing_v)²)
func (g *Guard) joined(measure func(view int) (*nd.Matrix, error)) (*nd.Matrix, error) {
	var joint *nd.Matrix
	for k := range g.medianSpacings {
		dists, err := measure(k)
		if err != nil || len(g.medianSpacings) == 1 {
			return dists, err
		}
		spacing := g.medianSpacings[k]
		if joint == nil {
			joint = nd.NewMatrix(dists.Rows, dists.Cols)
		}
		scaled := make([]float64, dists.Cols)
		for i := range dists.Rows {
			f64.Scale(scaled, dists.Row(i), 1/spacing)
			f64.MulAdd(joint.Row(i), scaled, scaled)
		}
	}
	f64.Scale(joint.Data, joint.Data, 1/float64(len(g.medianSpacings)))
	f64.Sqrt(joint.Data, joint.Data)
	return joint, nil
}

// Nearest returns the distance from each sample of a pass to its nearest reference.
func (g *Guard) Nearest(ctx context.Context, fitted *engine.Fitted, p *engine.Pass) ([]float64, error) {
	joint, err := g.distances(ctx, fitted, p, fitted.References)
	if err != nil {
		return nil, err
	}
	nearest := make([]float64, joint.Rows)
	for i := range nearest {
		nearest[i] = f64.Min(joint.Row(i))
	}
	return nearest, nil
}

// Strangeness joins a recording's distance and its top score. A score over 1, which no target has, counts as 1.
func (g *Guard) Strangeness(nearest, top float64) float64 {
	if g.scoreWeight == 0 {
		return nearest
	}
	return nearest * math.Exp(-g.scoreWeight*min(top, 1))
}

// Objection says why a recording is unknown, or is empty if it is not.
// rate is the share of genuine samples that may be called unknown for their strangeness.
func (g *Guard) Objection(nearest, top float64, t Texture, rate float64) string {
	switch {
	case !g.usual.holdLevel(t):
		return "its level is unlike the training samples', so check its units and gain"
	case !g.usual.hold(t):
		return "it is rougher or smoother than any training sample"
	case g.scoreWeight > 0 && nearest > g.farthest:
		return "it is far from all the training samples"
	case g.strangeness.Unusual(g.Strangeness(nearest, top), rate):
		return "it is unlike every class"
	}
	return ""
}

// Typicality returns the share of genuine samples that are at least so strange.
func (g *Guard) Typicality(strangeness float64) float64 {
	less, _ := slices.BinarySearch(g.strangeness, strangeness)
	return float64(1+len(g.strangeness)-less) / float64(1+len(g.strangeness))
}

// Separation returns the least distance between distinct training samples, or class means if only those are kept.
func (g *Guard) Separation() float64 { return g.separation }

// Save writes all but the references, which the file holds once, as the examples.
func (g *Guard) Save(w *modelfile.Writer) {
	for k, spacing := range g.medianSpacings {
		w.In(engine.ViewFolder(k)).Number("median_spacing", spacing)
	}
	w.Floats("spacing", g.strangeness)
	if g.scoreWeight > 0 {
		w.Number("score_weight", g.scoreWeight)
		w.Number("farthest", g.farthest)
	}
	w.Number("separation", g.separation)
	w.Floats("texture_low", g.usual.low[:])
	w.Floats("texture_high", g.usual.high[:])
}

// Load undoes Save.
func Load(r *modelfile.Reader, fitted *engine.Fitted) *Guard {
	g := &Guard{strangeness: r.Floats("spacing", modelfile.AnySize), separation: r.Number("separation")}
	r.Require(slices.IsSorted(g.strangeness))
	if r.Has("score_weight") {
		g.scoreWeight, g.farthest = r.Number("score_weight"), r.Number("farthest")
	}
	for k := range fitted.Views() {
		spacing := r.In(engine.ViewFolder(k)).Number("median_spacing")
		r.Require(spacing > 0)
		g.medianSpacings = append(g.medianSpacings, spacing)
	}
	copy(g.usual.low[:], r.Floats("texture_low", len(Texture{})))
	copy(g.usual.high[:], r.Floats("texture_high", len(Texture{})))
	return g
}
