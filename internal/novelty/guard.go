// Package novelty is the guard that calls a recording unknown: when it lies far from
// the training samples, or has a texture that none of them had.
package novelty

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// A Guard holds its own summary of the training samples. It never changes.
type Guard struct {
	views      []view
	spacing    learn.Spacing // how far genuine samples lie from their nearest reference
	separation float64
	usual      bounds
}

type view struct {
	references    []any   // the points that a recording should lie near
	medianSpacing float64 // among those, which this view's distances are divided by
}

// A Sample is what a Guard needs to know of a training sample, beside its points.
type Sample struct {
	Texture Texture
	// Unit is equal for samples that copy or overlap each other.
	Unit int
	// Overlaps is set for a piece of a recording that other pieces may share.
	Overlaps bool
}

// Fit learns what is usual in the fold that a pipeline was fitted on. samples is by the rows of its Store.
func Fit(ctx context.Context, whole *engine.Fold, fitted *engine.Fitted, samples []Sample) (*Guard, error) {
	spec := fitted.Spec()
	var textures []Texture
	for _, row := range whole.Training().Rows {
		textures = append(textures, samples[row].Texture)
	}
	g := &Guard{usual: boundsOf(textures, spec.IgnoresGain())}

	fold := whole.For(spec)
	if err := g.fitViews(ctx, fold, fitted); err != nil {
		return nil, err
	}
	joint, err := g.distances(ctx, fitted, fold.Trained())
	if err != nil {
		return nil, err
	}
	if g.spacing, err = learn.SpacingOf(joint); err != nil {
		return nil, err
	}
	g.separation = g.spacing.Separation()

	// A training sample's nearest neighbour is too near if the two overlap, or if a stage has memorised them.
	trained := nd.Pick(samples, fold.Training().Rows)
	if spec.Memorises() || slices.ContainsFunc(trained, func(s Sample) bool { return s.Overlaps }) {
		spacing, err := g.heldOutSpacing(ctx, fold, spec, trained)
		if err == nil && len(spacing) > 0 { // a set too small to split keeps what it has
			g.spacing = spacing
		}
	}
	return g, ctx.Err()
}

// fitViews takes every example as a reference. A lone view's distances need no scaling.
func (g *Guard) fitViews(ctx context.Context, fold *engine.Fold, fitted *engine.Fitted) error {
	for k := range fitted.Views() {
		v := view{references: fitted.Examples(k), medianSpacing: 1}
		if fitted.Views() > 1 {
			dists, err := fitted.Distances(ctx, fold.Trained(), k, v.references)
			if err != nil {
				return err
			}
			if spacing, err := learn.SpacingOf(dists); err == nil { // else the points are all the same
				v.medianSpacing = spacing.Median()
			}
		}
		g.views = append(g.views, v)
	}
	return nil
}

// heldOutSpacing measures each training sample against the others, with the stages fitted again without its unit.
func (g *Guard) heldOutSpacing(
	ctx context.Context, fold *engine.Fold, spec notation.Spec, trained []Sample,
) (learn.Spacing, error) {
	const parts = 5
	turns := rand.New(rand.NewPCG(fold.Training().Seed, 4)).Perm(len(trained))
	first := map[int]int{} // the place of each unit's first sample
	heldOut := make([][]int, parts)
	for place, s := range trained {
		if _, seen := first[s.Unit]; !seen {
			first[s.Unit] = place
		}
		part := turns[first[s.Unit]] % parts
		heldOut[part] = append(heldOut[part], place)
	}
	var spacing learn.Spacing
	for _, places := range heldOut {
		if places == nil {
			continue
		}
		inner, err := fold.Split(places)
		if err != nil {
			return nil, err
		}
		refitted, err := inner.FitMaps(ctx, spec)
		if err != nil {
			return nil, err
		}
		nearest, err := g.Admitting(refitted, nil).Nearest(ctx, refitted, inner.HeldOut())
		if err != nil {
			return nil, err
		}
		spacing = append(spacing, nearest...)
	}
	slices.Sort(spacing)
	return spacing, nil
}

// Admitting returns a Guard whose references are the examples of fitted, and to which the textures are usual too.
func (g *Guard) Admitting(fitted *engine.Fitted, textures []Texture) *Guard {
	out := *g
	out.views = slices.Clone(g.views)
	for k := range out.views {
		out.views[k].references = fitted.Examples(k)
	}
	for _, t := range textures {
		out.usual = out.usual.admitting(t)
	}
	return &out
}

// distances joins the views' distances to the references into one:
//
//	d = sqrt(mean over views of (d_v / medianSpacing_v)²)
func (g *Guard) distances(ctx context.Context, fitted *engine.Fitted, p *engine.Pass) (*nd.Matrix, error) {
	var joint *nd.Matrix
	for k, v := range g.views {
		dists, err := fitted.Distances(ctx, p, k, v.references)
		if err != nil || len(g.views) == 1 {
			return dists, err
		}
		if joint == nil {
			joint = nd.NewMatrix(dists.Rows, dists.Cols)
		}
		for i, d := range dists.Data {
			scaled := d / v.medianSpacing
			joint.Data[i] += scaled * scaled
		}
	}
	for i, sum := range joint.Data {
		joint.Data[i] = math.Sqrt(sum / float64(len(g.views)))
	}
	return joint, nil
}

// Nearest returns the distance from each sample of a pass to its nearest reference.
func (g *Guard) Nearest(ctx context.Context, fitted *engine.Fitted, p *engine.Pass) ([]float64, error) {
	joint, err := g.distances(ctx, fitted, p)
	if err != nil {
		return nil, err
	}
	nearest := make([]float64, joint.Rows)
	for i := range nearest {
		nearest[i] = slices.Min(joint.Row(i))
	}
	return nearest, nil
}

// Unknown judges a recording. rate is the share of genuine samples that may be called unknown for their distance.
func (g *Guard) Unknown(nearest float64, t Texture, rate float64) bool {
	return g.spacing.Unusual(nearest, rate) || !g.usual.hold(t)
}

// Separation returns the least distance between distinct training samples.
func (g *Guard) Separation() float64 { return g.separation }

// Save writes all but the references, which the file holds once, as the examples.
func (g *Guard) Save(w *modelfile.Writer) {
	for k, v := range g.views {
		w.In(engine.ViewFolder(k)).Number("median_spacing", v.medianSpacing)
	}
	w.Floats("spacing", g.spacing)
	w.Number("separation", g.separation)
	w.Floats("texture_low", g.usual.low[:])
	w.Floats("texture_high", g.usual.high[:])
}

// Load undoes Save.
func Load(r *modelfile.Reader, fitted *engine.Fitted) *Guard {
	g := &Guard{spacing: r.Floats("spacing", modelfile.AnySize), separation: r.Number("separation")}
	r.Require(slices.IsSorted(g.spacing))
	for k := range fitted.Views() {
		v := view{fitted.Examples(k), r.In(engine.ViewFolder(k)).Number("median_spacing")}
		r.Require(v.medianSpacing > 0)
		g.views = append(g.views, v)
	}
	copy(g.usual.low[:], r.Floats("texture_low", len(Texture{})))
	copy(g.usual.high[:], r.Floats("texture_high", len(Texture{})))
	return g
}
