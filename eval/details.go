package eval

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/reduce"
)

// Details describe the samples as the best row's pipeline sees them. They are for
// looking at: no accuracy comes from them.
type Details struct {
	Pipeline string
	// Map places up to 600 samples by classical scaling of the pipeline's distances, fitted on those samples.
	Map []MapPoint
	// SingularValues holds each class's mean leading singular values after preparation, over up to 30 samples.
	SingularValues [][]float64
	Examples       []Example    // one of each class, up to 12
	Mistakes       []Example    // the most confident, up to 8
	Estimates      [][2]float64 // of a regression: true, and held out
}

// A MapPoint is a sample in two dimensions.
type MapPoint struct {
	Class int
	X, Y  float64
}

// An Example is a sample before and after preparation.
type Example struct {
	Name, Label, Predicted string
	Raw, Prepared          nd.Array
}

func (st *study) details(ctx context.Context, jobs []job, row int) (d *Details, err error) {
	spec := jobs[0].trials[row].chosen
	d = &Details{Pipeline: spec.Short()}
	if d.Map, err = st.sampleMap(ctx, spec); err != nil {
		st.note("there is no map of the samples: %v", err)
	}
	members := st.training(st.usable).Labels.Members()
	if d.SingularValues, err = par.Map(ctx, len(members), func(class int) ([]float64, error) {
		return st.meanSingularValues(ctx, spec, members[class])
	}); err != nil {
		return nil, err
	}
	for _, in := range members[:min(len(members), 12)] {
		e, err := st.example(ctx, spec, st.usable[in[len(in)/2]])
		if err != nil {
			return nil, err
		}
		d.Examples = append(d.Examples, e)
	}
	return d, st.findMistakes(ctx, d, jobs, row)
}

func (st *study) example(ctx context.Context, spec notation.Spec, i int) (e Example, err error) {
	e.Name, e.Label = st.samples[i].Name, st.samples[i].Label
	if e.Raw, err = st.conformed(ctx, i); err == nil {
		e.Prepared, err = engine.Prepared(ctx, spec, e.Raw)
	}
	return e, err
}

func (st *study) sampleMap(ctx context.Context, spec notation.Spec) (points []MapPoint, err error) {
	index := survey.Evenly(st.usable, 600)
	dists, err := st.distances(ctx, spec, index)
	if err != nil {
		return nil, err
	}
	embedding, err := reduce.PCA{Dim: 2}.Embed(ctx, dists)
	if err != nil {
		return nil, err
	}
	places, err := embedding.Place(ctx, dists)
	if err != nil {
		return nil, err
	}
	for k, i := range index {
		xy := append(places.Row(k), 0)
		points = append(points, MapPoint{st.class[i], xy[0], xy[1]})
	}
	return points, nil
}

// distances fits a pipeline, up to its learner, on some samples, and returns its distances among them.
// Those of a sum of kernels are sqrt(2 − 2K).
func (st *study) distances(ctx context.Context, spec notation.Spec, rows []int) (*nd.Matrix, error) {
	f, err := st.store.Fold(st.training(rows), nil)
	if err != nil {
		return nil, err
	}
	if len(spec.Views()) == 1 {
		fitted, err := f.FitMaps(ctx, spec)
		if err != nil {
			return nil, err
		}
		return fitted.Distances(ctx, f.Trained(), 0, fitted.Examples(0))
	}
	gram, err := f.Gram(ctx, spec)
	if err != nil {
		return nil, err
	}
	dists := nd.NewMatrix(gram.Rows, gram.Cols)
	for i, k := range gram.Data {
		dists.Data[i] = math.Sqrt(max(0, 2-2*k))
	}
	return dists, nil
}

// meanSingularValues gives none for samples that have no decomposition, such as vectors.
func (st *study) meanSingularValues(ctx context.Context, spec notation.Spec, members []int) ([]float64, error) {
	const most = 30
	var mean []float64
	members = survey.Evenly(members, most)
	for _, k := range members {
		e, err := st.example(ctx, spec, st.usable[k])
		if err != nil || len(e.Prepared.Shape) == 1 {
			return nil, err
		}
		svd, err := geom.NewSVD(ctx, e.Prepared, min(most, slices.Min(e.Prepared.Shape[:2])))
		if err != nil {
			return nil, ctx.Err()
		}
		mean = append(mean, make([]float64, max(0, len(svd.Values)-len(mean)))...)
		simd.Axpy(1/float64(len(members)), svd.Values, mean)
	}
	return mean, nil
}

// findMistakes ranks wrong answers by how far the true class's score fell behind, or the estimate was off.
func (st *study) findMistakes(ctx context.Context, d *Details, jobs []job, row int) error {
	type mistake struct {
		sample    int
		size      float64
		predicted string
		spec      notation.Spec
	}
	var all []mistake
	for _, j := range jobs {
		t := j.trials[row]
		for k, i := range j.test {
			scores := t.Scores[k]
			if best := learn.Best(scores); st.values != nil {
				d.Estimates = append(d.Estimates, [2]float64{st.values[i], scores[0]})
				estimate := strconv.FormatFloat(scores[0], 'g', 4, 64)
				all = append(all, mistake{i, math.Abs(scores[0] - st.values[i]), estimate, t.chosen})
			} else if best != st.class[i] {
				all = append(all, mistake{i, scores[best] - scores[st.class[i]], st.classes[best], t.chosen})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b mistake) int { return cmp.Compare(b.size, a.size) })
	shown := map[int]bool{}
	for _, m := range all {
		if shown[st.unit[m.sample]] || len(shown) == 8 {
			continue
		}
		e, err := st.example(ctx, m.spec, m.sample)
		if err != nil {
			return err
		}
		e.Predicted, shown[st.unit[m.sample]] = m.predicted, true
		d.Mistakes = append(d.Mistakes, e)
	}
	return nil
}
