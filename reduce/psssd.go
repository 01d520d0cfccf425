package reduce

import (
	"cmp"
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

// PSSSD learns W together with a distance. W's columns form Blocks groups, each
// with an alpha-beta divergence v_m of its own, and dist = v'Pv. It minimises
//
//	mean over pairs in a class of max(dist − 1, 0)² + mean over other pairs of max(10 − dist, 0)².
//
// Only W is kept, and X maps to W'XW.
type PSSSD struct {
	Search
	Blocks int // 0 means 2
	Pairs  int // of each sort, drawn at random if there are more; 0 means 1,000
}

// The distances that pairs in a class should stay under, and other pairs over.
const nearMargin, farMargin = 1, 10

// Fit finds W, by steepest descent on W, log α, log β and R together, where P = p₀ R R'.
func (m PSSSD) Fit(ctx context.Context, t Train) (*Bilinear, error) {
	if err := m.check(t, true); err != nil {
		return nil, err
	}
	problem := margins{t.Points, t.Labels.Of, marginPairs(t.Labels.Of, cmp.Or(m.Pairs, 1000), m.Seed)}
	start, err := varianceStart(ctx, t.Points, m.Dim)
	if err != nil {
		return nil, err
	}
	blocks := max(1, min(cmp.Or(m.Blocks, 2), m.Dim))
	return m.best(start, func(start *nd.Matrix) (*nd.Matrix, Trace, error) {
		return problem.minimise(ctx, start, blocks, m.MaxSteps)
	})
}

// marginPairs lists unordered pairs, each weighing 1 over the number of ordered pairs of its sort.
func marginPairs(class []int, most int, seed uint64) []edge {
	var sorts [2][]edge
	var seen [2]int
	rng := rand.New(rand.NewPCG(seed, 2))
	for i := range class {
		for j := range i {
			s := min(1, max(class[i]-class[j], class[j]-class[i]))
			if seen[s]++; len(sorts[s]) < most {
				sorts[s] = append(sorts[s], edge{i: i, j: j})
			} else if at := rng.IntN(seen[s]); at < most { // reservoir sampling
				sorts[s][at] = edge{i: i, j: j}
			}
		}
	}
	for _, pairs := range sorts {
		for k := range pairs {
			pairs[k].weight = 0.5 / float64(len(pairs))
		}
	}
	return slices.Concat(sorts[0], sorts[1])
}

type margins struct {
	points []*geom.SPD
	class  []int
	pairs  []edge
}

// A gauge is what PSSSD learns, or a gradient in it.
type gauge struct {
	basis       *nd.Matrix
	alpha, beta []float64 // for each block
	p           *nd.Matrix
}

func newGauge(basis *nd.Matrix, blocks int) *gauge {
	return &gauge{basis, make([]float64, blocks), make([]float64, blocks), nd.NewMatrix(blocks, blocks)}
}

func (g *gauge) block(m int) *nd.Matrix {
	return g.basis.RowRange(m*g.basis.Rows/len(g.alpha), (m+1)*g.basis.Rows/len(g.alpha))
}

// minimise lays the unknowns out as W', log α, log β, R.
func (problem margins) minimise(ctx context.Context, start *nd.Matrix, blocks, maxSteps int) (*nd.Matrix, Trace, error) {
	size, p0 := len(start.Data), 1.0
	root := func(x []float64) *nd.Matrix { return &nd.Matrix{Rows: blocks, Cols: blocks, Data: x[size+2*blocks:]} }
	gaugeAt := func(x []float64) *gauge {
		g := newGauge(shaped(start, x), blocks)
		for m := range blocks {
			g.alpha[m], g.beta[m] = math.Exp(x[size+m]), math.Exp(x[size+blocks+m])
		}
		g.p = linalg.MulSymmetric(linalg.N(root(x)), linalg.T(root(x)))
		simd.Scale(p0, g.p.Data)
		return g
	}
	x := slices.Concat(start.Data, make([]float64, 2*blocks), nd.Identity(blocks).Data)
	for m := range blocks { // α and β start at 0.5 and 1, since equal starts would stay equal
		x[size+m] = math.Log(0.5)
	}
	_, dists, err := problem.cost(ctx, gaugeAt(x), nil)
	if err != nil {
		return nil, Trace{}, err
	}
	p0 = math.Sqrt(nearMargin*farMargin) / cmp.Or(linalg.Median(dists), 1)

	x, trace, err := descent{
		cost: func(x, grad []float64) (float64, error) {
			g := gaugeAt(x)
			if grad == nil {
				cost, _, err := problem.cost(ctx, g, nil)
				return cost, err
			}
			slope := newGauge(shaped(start, grad), blocks)
			cost, _, err := problem.cost(ctx, g, slope)
			for m := range blocks {
				grad[size+m], grad[size+blocks+m] = g.alpha[m]*slope.alpha[m], g.beta[m]*slope.beta[m]
			}
			simd.Axpy(2*p0, linalg.Mul(linalg.N(slope.p), linalg.N(root(x))).Data, root(grad).Data)
			return cost, err
		},
		project: func(x, v []float64) {
			projectOut(shaped(start, x), shaped(start, v), true)
			for k := size; k < size+2*blocks; k++ { // no push against a bound
				if x[k] <= leastLog && v[k] > 0 || x[k] >= mostLog && v[k] < 0 {
					v[k] = 0
				}
			}
		},
		retract: func(x []float64) {
			linalg.Orthonormalise(shaped(start, x))
			for k := size; k < size+2*blocks; k++ {
				x[k] = max(leastLog, min(x[k], mostLog))
			}
		},
		maxSteps: maxSteps,
	}.minimise(ctx, x)
	return shaped(start, x), trace, err
}

// α and β stay from 0.01 to 10.
const leastLog, mostLog = -2 * math.Ln10, math.Ln10

// A marginTerm is what both orders of one pair add.
type marginTerm struct {
	cost   float64
	dists  [2]float64
	slope  *gauge // but for its basis
	blocks []pairTerm
}

// cost returns J and every ordered pair's dist. It adds the gradient to slope unless that is nil.
func (problem margins) cost(ctx context.Context, g, slope *gauge) (total float64, dists []float64, err error) {
	reductions := make([]reduction, len(g.alpha))
	for m := range reductions {
		if reductions[m], err = reduceAll(ctx, problem.points, g.block(m)); err != nil {
			return 0, nil, err
		}
	}
	for batch := range slices.Chunk(problem.pairs, 256) {
		terms, err := par.Map(ctx, len(batch), func(k int) (marginTerm, error) { return problem.term(g, reductions, batch[k], slope != nil) })
		if err != nil {
			return 0, nil, err
		}
		for k, t := range terms {
			weight := batch[k].weight
			if total, dists = total+weight*t.cost, append(dists, t.dists[:]...); slope == nil {
				continue
			}
			simd.Axpy(weight, t.slope.alpha, slope.alpha)
			simd.Axpy(weight, t.slope.beta, slope.beta)
			simd.Axpy(weight, t.slope.p.Data, slope.p.Data)
			for m, block := range t.blocks {
				reductions[m].add(batch[k], block)
			}
		}
	}
	for m := 0; slope != nil && m < len(reductions) && err == nil; m++ {
		err = reductions[m].pullBack(ctx, slope.block(m))
	}
	return total, dists, err
}

// term does both orders of a pair from one decomposition, since swapping the matrices swaps α and β.
func (problem margins) term(g *gauge, reductions []reduction, pair edge, gradient bool) (t marginTerm, err error) {
	blocks := len(reductions)
	eigens := make([]linalg.Eigen, blocks)
	for m, r := range reductions {
		if eigens[m], err = relative(r.small[pair.i], r.small[pair.j], gradient); err != nil {
			return t, err
		}
	}
	t.slope = newGauge(nil, blocks)
	alpha, beta, inAlpha, inBeta := g.alpha, g.beta, t.slope.alpha, t.slope.beta
	var pulls [2][]float64 // dJ/dv for each order
	for order := range pulls {
		v, dA, dB := nd.NewMatrix(1, blocks), make([]float64, blocks), make([]float64, blocks)
		for m, e := range eigens {
			for _, lambda := range e.Values {
				d := alphaBetaAt(alpha[m], beta[m], lambda)
				v.Data[m], dA[m], dB[m] = v.Data[m]+d.phi, dA[m]+d.inAlpha, dB[m]+d.inBeta
			}
		}
		pulls[order] = linalg.Mul(linalg.N(v), linalg.N(g.p)).Data
		t.dists[order] = simd.Dot(v.Data, pulls[order])
		excess := min(t.dists[order]-farMargin, 0)
		if problem.class[pair.i] == problem.class[pair.j] {
			excess = max(t.dists[order]-nearMargin, 0)
		}
		t.cost += excess * excess
		simd.Scale(4*excess, pulls[order])
		for m, pull := range pulls[order] {
			inAlpha[m], inBeta[m] = inAlpha[m]+pull*dA[m], inBeta[m]+pull*dB[m]
			simd.Axpy(2*excess*v.Data[m], v.Data, t.slope.p.Row(m))
		}
		alpha, beta, inAlpha, inBeta = beta, alpha, inBeta, inAlpha
	}
	for m := 0; gradient && t.cost > 0 && m < blocks; m++ {
		inX, inY := spectralGradients(eigens[m], func(lambda float64) float64 {
			return pulls[0][m]*alphaBetaAt(alpha[m], beta[m], lambda).inLambda + pulls[1][m]*alphaBetaAt(beta[m], alpha[m], lambda).inLambda
		})
		t.blocks = append(t.blocks, pairTerm{inX: inX, inY: inY})
	}
	return t, nil
}

// alphaBetaAt returns φ = log(z/(a + b))/(a b) with z = a λ^b + b λ^−a, and its derivatives.
func alphaBetaAt(a, b, lambda float64) (d struct{ phi, inLambda, inAlpha, inBeta float64 }) {
	log := math.Log(lambda)
	u, w := math.Exp(b*log), math.Exp(-a*log)
	z := a*u + b*w
	d.phi, d.inLambda = math.Log(z/(a+b))/(a*b), (u-w)/(lambda*z)
	d.inAlpha = -d.phi/a + ((u-b*w*log)/z-1/(a+b))/(a*b)
	d.inBeta = -d.phi/b + ((w+a*u*log)/z-1/(a+b))/(a*b)
	return d
}
