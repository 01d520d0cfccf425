package reduce

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/internal/linalg"
	"github.com/subtend/subtend/internal/simd"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// The numbers of neighbours that SSPDDR takes in the code of its author, Harandi.
const UsualWithin, UsualBetween = 3, 1

// SSPDDR draws each matrix towards its Within nearest of the same class, and away
// from its Between nearest of other classes. 0 means UsualWithin and UsualBetween.
type SSPDDR struct {
	Search
	Within, Between int
	Divergence      Divergence
}

// Fit finds W.
func (m SSPDDR) Fit(ctx context.Context, t Train) (*Bilinear, error) {
	squares, err := m.prepare(ctx, t, m.Divergence.metric())
	if err != nil {
		return nil, err
	}
	a := neighbourAffinity(squares, t.Labels.Of, cmp.Or(m.Within, UsualWithin), cmp.Or(m.Between, UsualBetween))
	return m.minimiseGraph(ctx, t, graph{t.Points, edgesOf(a), m.Divergence})
}

// prepare checks a labelled set, and returns its squared distances.
func (s *Search) prepare(ctx context.Context, t Train, m geom.Metric[*geom.SPD]) (*nd.Matrix, error) {
	if err := s.check(t, true); err != nil {
		return nil, err
	}
	return t.squaredDists(ctx, m)
}

// MaxVar is SSPDDR's unsupervised twin. It maximises Σ δ(W'X_i W, W'MW), where M is the mean under δ.
type MaxVar struct {
	Search
	Divergence Divergence
}

// Fit finds W.
func (m MaxVar) Fit(ctx context.Context, t Train) (*Bilinear, error) {
	if err := m.check(t, false); err != nil {
		return nil, err
	}
	g, err := varianceGraph(ctx, t.Points, m.Divergence)
	if err != nil {
		return nil, err
	}
	return m.minimiseGraph(ctx, t, g)
}

func varianceGraph(ctx context.Context, points []*geom.SPD, delta Divergence) (graph, error) {
	mean, err := delta.metric().Mean(ctx, points)
	g := graph{points: append(slices.Clip(points), mean), delta: delta}
	for i := range points {
		g.edges = append(g.edges, edge{i, len(points), -1})
	}
	return g, err
}

// LGSPDDR is SSPDDR under the log-Euclidean distance, and maps X to exp(W' log(X) W).
// Within and Between of 0 mean 5 and 20. The published cost has no constraint, and
// would send W to 0 or infinity; we keep W'W = I.
type LGSPDDR struct {
	Search
	Within, Between int
}

// Fit finds W.
func (m LGSPDDR) Fit(ctx context.Context, t Train) (*Bilinear, error) {
	squares, err := m.prepare(ctx, t, geom.LogEuclid{})
	if err != nil {
		return nil, err
	}
	q, err := laplacianQuartic(ctx, t.Points, neighbourAffinity(squares, t.Labels.Of, cmp.Or(m.Within, 5), cmp.Or(m.Between, 20)))
	if err != nil {
		return nil, err
	}
	start, err := quartic{q.a, q.a}.spectralStart(ctx, m.Dim)
	if err != nil {
		return nil, err
	}
	b, err := m.best(start, func(start *nd.Matrix) (*nd.Matrix, Trace, error) { return q.maximise(ctx, start, m.MaxSteps, false) })
	if err == nil {
		b.Log = true
	}
	return b, err
}

// laplacianQuartic has −f = Σ a_ij |W'(A_i − A_j)W|², through B = a − diag(row sums of a). It overwrites a.
func laplacianQuartic(ctx context.Context, points []*geom.SPD, a *nd.Matrix) (quartic, error) {
	logs, err := centredLogs(ctx, points)
	if err != nil {
		return quartic{}, err
	}
	for i := range a.Rows {
		a.Set(i, i, -linalg.Total(a.Row(i)))
	}
	return newQuartic(ctx, logs, a)
}

// PDDRSPD weighs pairs by how dense each class is about them. A matrix is drawn
// towards its Farthest of the same class, and pushed from the Members densest of
// each of the Classes others that are densest at it. 0 means 3 of each.
type PDDRSPD struct {
	Search
	Farthest, Classes, Members int
}

// Fit finds W.
func (m PDDRSPD) Fit(ctx context.Context, t Train) (*Bilinear, error) {
	squares, err := m.prepare(ctx, t, geom.AIRM{})
	if err != nil {
		return nil, err
	}
	logDensity, err := classDensities(squares, t.Labels)
	if err != nil {
		return nil, err
	}
	return m.minimiseGraph(ctx, t, graph{t.Points, edgesOf(m.affinity(squares, logDensity, t.Labels)), SquaredAIRM})
}

// classDensities returns log f_c(X_i), where f_c is the mean of exp(−g²/2h²) over the
// other members of class c, and h² the median g² within classes.
func classDensities(squares *nd.Matrix, labels learn.Labels) (*nd.Matrix, error) {
	members := labels.Members()
	var within []float64
	for i, class := range labels.Of {
		for _, j := range members[class] {
			if j < i && squares.At(i, j) > 0 {
				within = append(within, squares.At(i, j))
			}
		}
	}
	if within == nil {
		return nil, errEmptyGraph
	}
	width, logDensity := 2*linalg.Median(within), nd.NewMatrix(squares.Rows, labels.Classes)
	for i := range squares.Rows {
		for class, all := range members {
			var exponents []float64
			for _, j := range all {
				if j != i {
					exponents = append(exponents, -squares.At(i, j)/width)
				}
			}
			if logDensity.Set(i, class, -math.MaxFloat64); exponents != nil {
				logDensity.Set(i, class, learn.Softmax(exponents)-math.Log(float64(len(exponents))))
			}
		}
	}
	return logDensity, nil
}

func (m PDDRSPD) affinity(squares, logDensity *nd.Matrix, labels learn.Labels) *nd.Matrix {
	a, members := nd.NewMatrix(squares.Rows, squares.Rows), labels.Members()
	logOwn := func(j int) float64 { return logDensity.At(j, labels.Of[j]) }
	for i, class := range labels.Of {
		far := least(cmp.Or(m.Farthest, 3), squares.Rows, func(j int) (float64, bool) { return -squares.At(i, j), j != i && labels.Of[j] == class })
		gaps := make([]float64, len(far))
		for k, j := range far {
			gaps[k] = math.Abs(math.Exp(logOwn(i)) - math.Exp(logOwn(j)))
		}
		for k, j := range far {
			share := 1 / float64(len(far))
			if linalg.Total(gaps) > 0 {
				share = gaps[k] / linalg.Total(gaps)
			}
			a.Set(i, j, float64(len(far)-1)*share)
		}
		rivals := least(cmp.Or(m.Classes, 3), labels.Classes, func(c int) (float64, bool) { return -logDensity.At(i, c), c != class && members[c] != nil })
		for _, rival := range rivals {
			dense := least(cmp.Or(m.Members, 3), squares.Rows, func(j int) (float64, bool) { return -logOwn(j), labels.Of[j] == rival })
			shares := make([]float64, len(dense))
			for k, j := range dense {
				shares[k] = logOwn(j)
			}
			learn.Softmax(shares)
			for k, j := range dense {
				a.Set(i, j, -float64(len(rivals))/float64(len(dense))*shares[k])
			}
		}
	}
	return a
}

// DARG joins all pairs within a radius of the Bhattacharyya distance δ = Stein/2, with
// weight exp(−δ/Sigma²), negated between classes. The radius is the median δ to
// the third nearest of another class. A Sigma of 0 makes Sigma² the mean δ over the edges.
type DARG struct {
	Search
	Sigma float64
}

// Fit finds W.
func (m DARG) Fit(ctx context.Context, t Train) (*Bilinear, error) {
	stein, err := m.prepare(ctx, t, geom.Stein{})
	if err != nil {
		return nil, err
	}
	a := m.affinity(stein, t.Labels.Of)
	simd.Scale(0.5, a.Data) // the cost is in δ
	return m.minimiseGraph(ctx, t, graph{t.Points, edgesOf(a), Stein})
}

func (m DARG) affinity(stein *nd.Matrix, class []int) *nd.Matrix {
	a := nd.NewMatrix(stein.Rows, stein.Rows)
	var thirds []float64
	for i := range class {
		if near := least(3, len(class), func(j int) (float64, bool) { return stein.At(i, j), class[j] != class[i] }); len(near) > 0 {
			thirds = append(thirds, stein.At(i, near[len(near)-1])/2)
		}
	}
	if thirds == nil {
		return a
	}
	radius := (1 + 1e-9) * linalg.Median(thirds)
	var edges []edge
	mean := 0.0
	for i := range class {
		for j := range i {
			if delta := stein.At(i, j) / 2; delta < radius {
				edges = append(edges, edge{i, j, delta})
				mean += (delta - mean) / float64(len(edges))
			}
		}
	}
	for _, e := range edges {
		w := math.Exp(-e.weight / cmp.Or(m.Sigma*m.Sigma, mean, 1))
		if class[e.i] != class[e.j] {
			w = -w
		}
		a.Set(e.i, e.j, w)
	}
	return linalg.Mirror(a)
}

// neighbourAffinity is 1 where either point is among the other's within nearest
// of its class, and −1 where it is among the between nearest of other classes.
func neighbourAffinity(squares *nd.Matrix, class []int, within, between int) *nd.Matrix {
	a := nd.NewMatrix(squares.Rows, squares.Rows)
	for i := range class {
		join := func(k int, sameClass bool, weight float64) {
			for _, j := range least(k, len(class), func(j int) (float64, bool) { return squares.At(i, j), j != i && (class[j] == class[i]) == sameClass }) {
				a.Set(i, j, weight)
				a.Set(j, i, weight)
			}
		}
		join(within, true, 1)
		join(between, false, -1)
	}
	return a
}

// least returns the k indices under n with the least keys, among those allowed. A tie goes to the lower index.
func least(k, n int, key func(j int) (value float64, allowed bool)) []int {
	var index []int
	var values []float64
	for j := range n {
		if value, allowed := key(j); allowed {
			index, values = append(index, j), append(values, value)
		}
	}
	best := learn.Nearest(values, k)
	for at, place := range best {
		best[at] = index[place]
	}
	return best
}
