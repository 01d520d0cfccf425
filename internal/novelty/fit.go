package novelty

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

const (
	// scoreWeight was the best for telling an untrained class from a stranger's known ones, on the radar sets.
	scoreWeight = 4
	// A recording is too far for any score at this many times the distance of the farthest genuine sample.
	farthestMargin = 1.25
	// The strangeness of genuine samples is kept as this many quantiles, so a guard does not grow with them.
	quantiles = 1000
)

// A Set is what a Guard needs to know of the training samples, beside their points.
type Set struct {
	Textures []Texture // by the rows of the Store
	// Groups parts some training samples, by their places, into people, or else into those that copy or overlap.
	Groups func(engine.Training) [][]int
}

// Fit learns what is usual in the fold that a pipeline was fitted on, and then pruned.
// Each training sample is judged as a stranger's would be: by the references and the scores of the other groups.
func Fit(
	ctx context.Context, whole *engine.Fold, fitted *engine.Fitted, set Set, strangers *engine.Strangers,
) (*Guard, error) {
	spec := fitted.Spec()
	g := &Guard{usual: boundsOf(nd.Pick(set.Textures, whole.Training().Rows), spec.IgnoresGain())}
	fold := whole.For(spec)
	joint, err := g.fitSpacings(ctx, fold, fitted)
	if err == nil && (joint == nil || !slices.Equal(fitted.Rows(), fold.Training().Rows)) { // the references are others
		joint, err = g.distances(ctx, fitted, fold.Trained(), fitted.Examples)
	}
	if err != nil {
		return nil, err
	}
	groups := set.Groups(fold.Training())
	nearest := nearestOutside(joint, fold.Training().Rows, fitted.Rows(), set.groupOfRows(whole.Training()))
	if spec.Memorises() { // so that its training samples lie unlike new ones
		if refitted, err := g.nearestAfterRefitting(ctx, fold, fitted, groups); err == nil {
			nearest = refitted // a set too small to split keeps what it has
		}
	}
	g.farthest = farthestMargin * slices.Max(nearest)

	strangeness := nearest
	if strangers != nil {
		g.scoreWeight = scoreWeight
		for i := range strangeness {
			strangeness[i] = g.Strangeness(nearest[i], slices.Max(strangers.Scores.Row(i)))
		}
	}
	slices.Sort(strangeness)
	for q := range quantiles {
		g.strangeness = append(g.strangeness, strangeness[((q+1)*len(strangeness)-1)/quantiles])
	}
	return g, ctx.Err()
}

func (s Set) groupOfRows(training engine.Training) map[int]int {
	groupOf := map[int]int{}
	for group, places := range s.Groups(training) {
		for _, place := range places {
			groupOf[training.Rows[place]] = group
		}
	}
	return groupOf
}

// fitSpacings measures the training samples among themselves, and returns those distances if it needed them all.
// A lone view's distances need no scaling.
func (g *Guard) fitSpacings(ctx context.Context, fold *engine.Fold, fitted *engine.Fitted) (*nd.Matrix, error) {
	g.medianSpacings = slices.Repeat([]float64{1}, fitted.Views())
	if fitted.Views() == 1 && fitted.Rows() == nil { // it keeps only class means, and has needed no table of all pairs
		means := fitted.Examples(0)
		among, err := fitted.Metric(0).Between(ctx, means, means)
		if err != nil {
			return nil, err
		}
		for i := range means {
			among.Set(i, i, 0) // whatever rounding has left
		}
		if g.separate(among) == nil { // else there is one mean, or they are all the same
			return nil, nil
		}
	}
	joint, err := g.joined(func(view int) (*nd.Matrix, error) {
		dists, err := fitted.Distances(ctx, fold.Trained(), view, nil)
		if err != nil || fitted.Views() == 1 {
			return dists, err
		}
		if spacing, err := learn.SpacingOf(dists); err == nil { // else the points are all the same
			g.medianSpacings[view] = spacing.Median()
		}
		return dists, nil
	})
	if err != nil {
		return nil, err
	}
	return joint, g.separate(joint)
}

// separate sets the separation from the distances among some points.
func (g *Guard) separate(among *nd.Matrix) error {
	spacing, err := learn.SpacingOf(among)
	if err == nil {
		g.separation = spacing.Separation()
	}
	return err
}

// nearestOutside returns each training sample's distance to the nearest reference of another group.
// A class's mean belongs to no group. If there is no other group, any reference serves that is not the sample itself.
func nearestOutside(joint *nd.Matrix, rows, referenceRows []int, groupOf map[int]int) []float64 {
	var ofReferences []int
	for _, row := range referenceRows {
		ofReferences = append(ofReferences, groupOf[row])
	}
	nearest := make([]float64, joint.Rows)
	for i, row := range rows {
		own, outside, anywhere := groupOf[row], math.Inf(1), math.Inf(1)
		for j, d := range joint.Row(i) {
			if d > 0 {
				anywhere = min(anywhere, d)
			}
			if d > 0 && (ofReferences == nil || ofReferences[j] != own) {
				outside = min(outside, d)
			}
		}
		if !math.IsInf(outside, 1) {
			nearest[i] = outside
		} else if !math.IsInf(anywhere, 1) {
			nearest[i] = anywhere
		}
	}
	return nearest
}

// nearestAfterRefitting is nearestOutside with the whole pipeline fitted again, without a part of the groups at a time.
func (g *Guard) nearestAfterRefitting(
	ctx context.Context, fold *engine.Fold, fitted *engine.Fitted, groups [][]int,
) ([]float64, error) {
	const mostParts = 5
	parts := make([][]int, min(mostParts, len(groups)))
	for turn, group := range rand.New(rand.NewPCG(fold.Training().Seed, 4)).Perm(len(groups)) {
		parts[turn%len(parts)] = append(parts[turn%len(parts)], groups[group]...)
	}
	nearest := make([]float64, len(fold.Training().Rows))
	for _, places := range parts {
		inner, err := fold.Split(places)
		if err != nil {
			return nil, err
		}
		refitted, err := inner.Fit(ctx, fitted.Spec())
		if err == nil {
			refitted, err = refitted.Pruned(ctx)
		}
		if err != nil {
			return nil, err
		}
		heldOut, err := g.Nearest(ctx, refitted, inner.HeldOut())
		if err != nil {
			return nil, err
		}
		for k, place := range places {
			nearest[place] = heldOut[k]
		}
	}
	return nearest, nil
}
