package simd

// TileRows is the height of the block of results that Tile computes, and MaxTileCols is the most that its width can be.
const TileRows, MaxTileCols = 6, 32

// TileCols is that width.
func TileCols[F Float]() int {
	bytes := 64
	if active == avx512 {
		bytes = 128
	}
	return bytes / BytesIn[F]()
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
func Tile[F Float](term Term, depth int, a []F, aRow, aStep int, b, c []F, bRow, cRow int) {
	cols := TileCols[F]()
	_, _, _ = a[(TileRows-1)*aRow+(depth-1)*aStep], b[(depth-1)*bRow+cols-1], c[(TileRows-1)*cRow+cols-1]
	switch {
	case active == pureGo:
		tileInGo(term, depth, a, aRow, aStep, b, c, bRow, cRow)
	case isSingle[F]():
		singleTile(term, depth, first[float32](a), aRow, aStep, first[float32](b), first[float32](c), bRow, cRow)
	default:
		doubleTile(term, depth, first[float64](a), aRow, aStep, first[float64](b), first[float64](c), bRow, cRow)
	}
}

func doubleTile(term Term, depth int, a *float64, aRow, aStep int, b, c *float64, bRow, cRow int) {
	switch {
	case active == avx512 && term == Product:
		productAVX512(depth, a, aRow, aStep, b, c, bRow, cRow)
	case active == avx512:
		squaredDiffAVX512(depth, a, aRow, aStep, b, c, bRow, cRow)
	case term == Product:
		productVector(depth, a, aRow, aStep, b, c, bRow, cRow)
	default:
		squaredDiffVector(depth, a, aRow, aStep, b, c, bRow, cRow)
	}
}

func singleTile(term Term, depth int, a *float32, aRow, aStep int, b, c *float32, bRow, cRow int) {
	switch {
	case active == avx512 && term == Product:
		singleProductAVX512(depth, a, aRow, aStep, b, c, bRow, cRow)
	case active == avx512:
		singleSquaredDiffAVX512(depth, a, aRow, aStep, b, c, bRow, cRow)
	case term == Product:
		singleProductVector(depth, a, aRow, aStep, b, c, bRow, cRow)
	default:
		singleSquaredDiffVector(depth, a, aRow, aStep, b, c, bRow, cRow)
	}
}

func tileInGo[F Float](term Term, depth int, a []F, aRow, aStep int, b, c []F, bRow, cRow int) {
	for i := range TileRows {
		for left := 0; left < TileCols[F](); left += 8 {
			row := (*[8]F)(c[i*cRow+left:])
			if term == Product {
				productRow(depth, a[i*aRow:], aStep, b[left:], bRow, row)
			} else {
				squaredDiffRow(depth, a[i*aRow:], aStep, b[left:], bRow, row)
			}
		}
	}
}

// The Go twins keep eight entries of a row in registers.

func productRow[F Float](depth int, a []F, aStep int, rows []F, bRow int, c *[8]F) {
	c0, c1, c2, c3, c4, c5, c6, c7 := c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7]
	for k := range depth {
		x, b := a[k*aStep], (*[8]F)(rows[k*bRow:])
		c0 += x * b[0]
		c1 += x * b[1]
		c2 += x * b[2]
		c3 += x * b[3]
		c4 += x * b[4]
		c5 += x * b[5]
		c6 += x * b[6]
		c7 += x * b[7]
	}
	*c = [8]F{c0, c1, c2, c3, c4, c5, c6, c7}
}

func squaredDiffRow[F Float](depth int, a []F, aStep int, rows []F, bRow int, c *[8]F) {
	c0, c1, c2, c3, c4, c5, c6, c7 := c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7]
	for k := range depth {
		x, b := a[k*aStep], (*[8]F)(rows[k*bRow:])
		c0 += (x - b[0]) * (x - b[0])
		c1 += (x - b[1]) * (x - b[1])
		c2 += (x - b[2]) * (x - b[2])
		c3 += (x - b[3]) * (x - b[3])
		c4 += (x - b[4]) * (x - b[4])
		c5 += (x - b[5]) * (x - b[5])
		c6 += (x - b[6]) * (x - b[6])
		c7 += (x - b[7]) * (x - b[7])
	}
	*c = [8]F{c0, c1, c2, c3, c4, c5, c6, c7}
}
