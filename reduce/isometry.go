package reduce

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/par"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/nd"
)

// Isometry finds W with orthonormal columns such that |W'(log X_i − log X_j)W|
// stays close to the geodesic distance g_ij (Entropy 23, 1117, Algorithm 1). It
// maximises the paper's surrogate, with B = −J [g²] J / 2, and needs no labels.
//
// The paper reports the iteration that classified best. We keep the last, since
// a fit has no test set to look at.
type Isometry struct {
	Search
	// Landmarks is how many matrices the others are measured against.
	// 0 means all of them up to 1,000 training samples, and 200 beyond.
	Landmarks int
	Metric    geom.Metric[*geom.SPD] // gives g; nil means AIRM
	Log       bool                   // see Bilinear
	// PaperStart starts from the first columns of I. PaperStep never shifts, and so may not converge.
	PaperStart, PaperStep bool
}

// Fit finds W.
func (iso Isometry) Fit(ctx context.Context, t Train) (*Bilinear, error) {
	if err := iso.check(t, false); err != nil {
		return nil, err
	}
	logs, err := centredLogs(ctx, t.Points)
	if err != nil {
		return nil, err
	}
	landmarks, dists, err := iso.measure(ctx, t)
	if err != nil {
		return nil, err
	}
	var q quartic
	if len(landmarks) == len(t.Points) {
		b, _ := doubleCentre(dists)
		q, err = newQuartic(ctx, logs, b)
	} else {
		q, err = landmarkQuartic(ctx, logs, dists, landmarks)
	}
	start := nd.Identity(t.Points[0].Order()).RowRange(0, iso.Dim)
	if err == nil && !iso.PaperStart {
		start, err = q.spectralStart(ctx, iso.Dim)
	}
	if err != nil {
		return nil, err
	}
	b, err := iso.best(start, func(start *nd.Matrix) (*nd.Matrix, Trace, error) {
		return q.maximise(ctx, start, iso.MaxSteps, iso.PaperStep)
	})
	if err != nil {
		return nil, err
	}
	b.Log = iso.Log
	b.Trace.Stress, err = stress(ctx, b.W.T(), logs, dists, landmarks)
	return b, err
}

// measure picks the landmarks, and returns the distances from every point to them.
func (iso Isometry) measure(ctx context.Context, t Train) (landmarks []int, dists *nd.Matrix, err error) {
	n, count, metric := len(t.Points), iso.Landmarks, iso.Metric
	if metric == nil {
		metric = geom.AIRM{}
	}
	if count <= 0 && n > 1000 {
		count = 200
	} else if count <= 0 {
		count = n
	}
	landmarks = rand.New(rand.NewPCG(iso.Seed, 0)).Perm(n)[:min(max(count, 2), n)]
	if slices.Sort(landmarks); len(landmarks) == n {
		dists, err = t.dists(ctx, metric)
		return landmarks, dists, err
	}
	var points []*geom.SPD
	for _, i := range landmarks {
		points = append(points, t.Points[i])
	}
	dists, err = metric.Between(ctx, t.Points, points)
	return landmarks, dists, err
}

// landmarkQuartic takes B as Z Z'. Then L = 2 Σ_k (E_k W)(E_k W)' with
// E_k = Σ_i Z_ik A_i, and a step's cost does not depend on N.
func landmarkQuartic(ctx context.Context, logs, dists *nd.Matrix, landmarks []int) (quartic, error) {
	z, err := landmarkScores(ctx, dists, landmarks)
	if err != nil {
		return quartic{}, err
	}
	e, err := linalg.Product(ctx, linalg.T(z), linalg.N(logs))
	return quartic{e, e}, err
}

// landmarkScores embeds the landmarks by classical scaling, keeping the eigenvalues
// that outweigh the most negative one, and places every point among them.
func landmarkScores(ctx context.Context, dists *nd.Matrix, landmarks []int) (*nd.Matrix, error) {
	gram, meanSquares := doubleCentre(dists.Pick(landmarks, nd.Range(len(landmarks))))
	e, err := linalg.SymmetricEigen(gram)
	if err != nil {
		return nil, err
	}
	bar := max(0, 1e-8*e.Values[0], -e.Values[len(e.Values)-1])
	e = e.Top(slices.IndexFunc(append(e.Values, bar), func(v float64) bool { return v <= bar }))
	weights := e.Scaled(func(v float64) float64 { return 1 / math.Sqrt(v) })
	z, err := (&Embedding{meanSquares: meanSquares, weights: weights}).Place(ctx, dists)
	if err == nil {
		linalg.CentreColumns(z)
	}
	return z, err
}

func stress(ctx context.Context, basis, logs, dists *nd.Matrix, landmarks []int) (float64, error) {
	reduced := nd.NewMatrix(logs.Rows, basis.Rows*basis.Rows)
	err := par.Do(ctx, logs.Rows, func(i int) error {
		copy(reduced.Row(i), sandwich(basis, square(logs, i)).Data)
		return nil
	})
	if err != nil {
		return 0, err
	}
	squares, anchors := nd.NewMatrix(dists.Rows, dists.Cols), reduced.Pick(landmarks, nd.Range(reduced.Cols))
	if err := (linalg.Sum{Term: simd.SquaredDiff, A: linalg.N(reduced), B: linalg.T(anchors)}).AddParallel(ctx, squares); err != nil {
		return 0, err
	}
	miss := 0.0
	for i, g := range dists.Data {
		miss += (g - math.Sqrt(squares.Data[i])) * (g - math.Sqrt(squares.Data[i]))
	}
	return math.Sqrt(miss / max(simd.Dot(dists.Data, dists.Data), math.SmallestNonzeroFloat64)), nil
}
