package pipe

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// fitNovelty learns how far a genuine sample lies from the nearest training sample.
//
// Each training sample is measured with itself held out. Where a stage has learned
// from the samples, as pca has, that takes fitting it again without them.
// Windows of one recording are held out together.
func (m *Model) fitNovelty(ctx context.Context, f *Fold) error {
	dists := f.measure(ctx, m.spec, trainSide)
	for v := 0; v < len(m.views) && len(m.views) > 1; v++ {
		d, err := dists(v)
		if err != nil {
			return err
		}
		if spacing, err := learn.SpacingOf(d); err == nil {
			m.views[v].unit = spacing.Median()
		}
	}
	joint, err := m.novelty(dists)
	if err == nil {
		m.spacing, err = learn.SpacingOf(joint)
	}
	if err != nil {
		return err
	}
	m.separation = m.spacing.Separation()
	overlap := slices.ContainsFunc(pick(f.cache.samples, f.train.Index), func(s data.Sample) bool { return s.Source != "" })
	if overlap || slices.ContainsFunc(slices.Concat(m.spec.views...), func(s step) bool { return s.memorises }) {
		// A set too small to split keeps what it has.
		if spacing, err := m.heldOutSpacing(ctx, f); err == nil && len(spacing) > 0 {
			m.spacing = spacing
		}
	}
	return ctx.Err()
}

func (m *Model) heldOutSpacing(ctx context.Context, whole *Fold) (spacing learn.Spacing, err error) {
	const folds = 5
	original := data.Units(pick(whole.cache.samples, whole.train.Index), pick(whole.cache.Digests, whole.train.Index))
	order := rand.New(rand.NewPCG(whole.train.Seed, 4)).Perm(len(original))
	for k := range folds {
		var keep, held []int
		for i, first := range original {
			if order[first]%folds == k {
				held = append(held, whole.train.Index[i])
			} else {
				keep = append(keep, i)
			}
		}
		if held == nil {
			continue
		}
		f, err := whole.cache.Fold(Training{pick(whole.train.Index, keep), m.labels.Pick(keep), whole.train.Seed}, held)
		if err != nil {
			return nil, err
		}
		joint, err := m.novelty(f.measure(ctx, m.spec, testSide))
		if err != nil {
			return nil, err
		}
		for i := range joint.Rows {
			spacing = append(spacing, slices.Min(joint.Row(i)))
		}
	}
	slices.Sort(spacing)
	return spacing, nil
}

// novelty joins the views' distances into one: the root mean square of each over its median spacing.
func (m *Model) novelty(dists measure) (joint *nd.Matrix, err error) {
	if len(m.views) == 1 {
		return dists(0)
	}
	for v, mv := range m.views {
		d, err := dists(v)
		if err != nil {
			return nil, err
		}
		if v == 0 {
			joint = nd.NewMatrix(d.Rows, d.Cols)
		}
		for i, x := range d.Data {
			joint.Data[i] += (x / mv.unit) * (x / mv.unit)
		}
	}
	for i, sum := range joint.Data {
		joint.Data[i] = math.Sqrt(sum / float64(len(m.views)))
	}
	return joint, nil
}
