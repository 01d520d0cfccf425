package simd

// The routines in this file run Lanes() small problems in step. An entry is
// Lanes() doubles in a row, one from each problem, and every index and stride
// counts entries. No lane's result depends on another lane.

// MaxLanes is the most that Lanes can be.
const MaxLanes = 8

// Lanes is the number of problems that run in step.
func Lanes() int { return TileCols[float64]() / 2 }

// The size of the block that LaneTile computes.
const LaneTileRows, LaneTileCols = 3, 4

// four is an entry of the pure-Go path.
type four = [4]float64

func entry(x []float64, i int) *four { return (*four)(x[4*i:]) }

// LaneSpread copies each value of src to every lane of an entry of dst.
func LaneSpread(dst, src []float64) {
	_ = dst[len(src)*Lanes()-1]
	switch active {
	case avx512:
		laneSpreadAVX512(len(src), &dst[0], &src[0])
	case vector:
		laneSpreadVector(len(src), &dst[0], &src[0])
	default:
		for i, v := range src {
			*entry(dst, i) = four{v, v, v, v}
		}
	}
}

// LaneDot sets the entry out to Σ_{i<n} x[i] y[i]. Here and below, n is at least 1.
func LaneDot(n int, out, x, y []float64) {
	_, _, _ = out[Lanes()-1], x[n*Lanes()-1], y[n*Lanes()-1]
	switch active {
	case avx512:
		laneDotAVX512(n, &out[0], &x[0], &y[0])
	case vector:
		laneDotVector(n, &out[0], &x[0], &y[0])
	default:
		*entry(out, 0) = dotFour(n, x, y, 1)
	}
}

func dotFour(n int, x, y []float64, yStep int) four {
	var s0, s1, s2, s3 float64
	for i := range n {
		a, b := entry(x, i), entry(y, i*yStep)
		s0 += a[0] * b[0]
		s1 += a[1] * b[1]
		s2 += a[2] * b[2]
		s3 += a[3] * b[3]
	}
	return four{s0, s1, s2, s3}
}

// LaneSubtract does y[i] −= alpha x[i] for i < n, where alpha is an entry.
func LaneSubtract(n int, alpha, x, y []float64) {
	_, _, _ = alpha[Lanes()-1], x[n*Lanes()-1], y[n*Lanes()-1]
	switch active {
	case avx512:
		laneSubtractAVX512(n, &alpha[0], &x[0], &y[0])
	case vector:
		laneSubtractVector(n, &alpha[0], &x[0], &y[0])
	default:
		f := *entry(alpha, 0)
		for i := range n {
			a, b := entry(x, i), entry(y, i)
			b[0], b[1], b[2], b[3] = b[0]-f[0]*a[0], b[1]-f[1]*a[1], b[2]-f[2]*a[2], b[3]-f[3]*a[3]
		}
	}
}

// LaneTile sets a block of LaneTileRows x LaneTileCols entries. Rows of a and c lie stride apart:
//
//	c[i][j] = Σ_{k<n} a[i][k] b[j*bCol + k*bStep]
func LaneTile(n int, a, b, c []float64, stride, bCol, bStep int) {
	lanes := Lanes()
	_, _, _ = a[(2*stride+n)*lanes-1], b[(3*bCol+(n-1)*bStep+1)*lanes-1], c[(2*stride+4)*lanes-1]
	switch active {
	case avx512:
		laneTileAVX512(n, &a[0], &b[0], &c[0], stride, bCol, bStep)
	case vector:
		laneTileVector(n, &a[0], &b[0], &c[0], stride, bCol, bStep)
	default:
		for i := range LaneTileRows {
			for j := range LaneTileCols {
				*entry(c, i*stride+j) = dotFour(n, a[4*i*stride:], b[4*j*bCol:], bStep)
			}
		}
	}
}

// LaneSweep is one pass of Householder's reduction over the lower triangle of a
// symmetric matrix of even order n, whose rows lie stride apart:
//
//	A −= u p' + p u',   and then   y = A v
func LaneSweep(n int, a []float64, stride int, u, p, v, y []float64) {
	last := n*Lanes() - 1
	_, _, _, _, _ = a[(n-1)*stride*Lanes()+last], u[last], p[last], v[last], y[last]
	switch active {
	case avx512:
		laneSweepAVX512(n, &a[0], stride, &u[0], &p[0], &v[0], &y[0])
	case vector:
		laneSweepVector(n, &a[0], stride, &u[0], &p[0], &v[0], &y[0])
	default:
		for r := range n {
			for l := range 4 {
				end := 4*r + l
				row, u, p, v, y := a[4*r*stride:][:end+1], u[:end+1], p[:end+1], v[:end+1], y[:end+1]
				ur, pr, vr, sum := u[end], p[end], v[end], 0.0
				for c := l; c < end; c += 4 {
					x := row[c] - ur*p[c] - pr*u[c]
					row[c], y[c], sum = x, y[c]+x*vr, sum+x*v[c]
				}
				row[end] -= 2 * ur * pr
				y[end] = sum + row[end]*vr
			}
		}
	}
}

// LaneMinors advances two sequences of leading minors of a tridiagonal matrix T by
// n rows, for each of two values of t: those of T + t I, and of I + t T. With d on
// the diagonal and e the square of what joins it to the row before,
//
//	m, before = (d + t) m − e before, m       m, before = (1 + t d) m − t² e before, m
//
// state holds four entries of m and then four of before, in the order t[0], t[0], t[1], t[1].
func LaneMinors(n int, d, e []float64, t *[2]float64, state []float64) {
	_, _, _ = d[n*Lanes()-1], e[n*Lanes()-1], state[8*Lanes()-1]
	switch active {
	case avx512:
		laneMinorsAVX512(n, &d[0], &e[0], t, &state[0])
	case vector:
		laneMinorsVector(n, &d[0], &e[0], t, &state[0])
	default:
		for k, t := range t {
			for l := range 4 {
				s := state[8*k+l:]
				m0, m1, before0, before1 := s[0], s[4], s[16], s[20]
				for i := l; i < 4*n; i += 4 {
					m0, before0 = (d[i]+t)*m0-e[i]*before0, m0
					m1, before1 = (1+t*d[i])*m1-t*t*e[i]*before1, m1
				}
				s[0], s[4], s[16], s[20] = m0, m1, before0, before1
			}
		}
	}
}
