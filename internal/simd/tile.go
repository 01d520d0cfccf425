package simd

// TileRows is the height of the block of results that Tile computes.
const TileRows = 6

// TileCols is the width of that block.
func TileCols() int {
	if active == avx512 {
		return 16
	}
	return 8
}

// A Term is what Tile adds up.
type Term int

const (
	Product     Term = iota // a·b
	SquaredDiff             // (a − b)²
)

// Tile adds to a block of TileRows x TileCols results:
//
//	c[i*cRow+j] += Σ_k term(a[i*aRow+k*aStep], b[k*bRow+j]),   k < depth
//
// Each sum starts from c and takes k in order, so its bits do not depend on its
// place in the block, or on how a long sum is cut into calls.
func Tile(term Term, depth int, a []float64, aRow, aStep int, b, c []float64, bRow, cRow int) {
	cols := TileCols()
	_, _, _ = a[(TileRows-1)*aRow+(depth-1)*aStep], b[(depth-1)*bRow+cols-1], c[(TileRows-1)*cRow+cols-1]
	switch {
	case active == avx512 && term == Product:
		productAVX512(depth, &a[0], aRow, aStep, &b[0], &c[0], bRow, cRow)
	case active == avx512:
		squaredDiffAVX512(depth, &a[0], aRow, aStep, &b[0], &c[0], bRow, cRow)
	case active == vector && term == Product:
		productVector(depth, &a[0], aRow, aStep, &b[0], &c[0], bRow, cRow)
	case active == vector:
		squaredDiffVector(depth, &a[0], aRow, aStep, &b[0], &c[0], bRow, cRow)
	default:
		for i := range TileRows {
			row := (*[8]float64)(c[i*cRow:])
			if term == Product {
				productRow(depth, a[i*aRow:], aStep, b, bRow, row)
			} else {
				squaredDiffRow(depth, a[i*aRow:], aStep, b, bRow, row)
			}
		}
	}
}

// The Go twins keep one row of the tile in registers.

func productRow(depth int, a []float64, aStep int, rows []float64, bRow int, c *[8]float64) {
	c0, c1, c2, c3, c4, c5, c6, c7 := c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7]
	for k := range depth {
		x, b := a[k*aStep], (*[8]float64)(rows[k*bRow:])
		c0 += x * b[0]
		c1 += x * b[1]
		c2 += x * b[2]
		c3 += x * b[3]
		c4 += x * b[4]
		c5 += x * b[5]
		c6 += x * b[6]
		c7 += x * b[7]
	}
	*c = [8]float64{c0, c1, c2, c3, c4, c5, c6, c7}
}

func squaredDiffRow(depth int, a []float64, aStep int, rows []float64, bRow int, c *[8]float64) {
	c0, c1, c2, c3, c4, c5, c6, c7 := c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7]
	for k := range depth {
		x, b := a[k*aStep], (*[8]float64)(rows[k*bRow:])
		c0 += (x - b[0]) * (x - b[0])
		c1 += (x - b[1]) * (x - b[1])
		c2 += (x - b[2]) * (x - b[2])
		c3 += (x - b[3]) * (x - b[3])
		c4 += (x - b[4]) * (x - b[4])
		c5 += (x - b[5]) * (x - b[5])
		c6 += (x - b[6]) * (x - b[6])
		c7 += (x - b[7]) * (x - b[7])
	}
	*c = [8]float64{c0, c1, c2, c3, c4, c5, c6, c7}
}
