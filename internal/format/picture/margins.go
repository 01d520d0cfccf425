package picture

import "image"

// The share of a picture's edge that is one grey, if it has margins on some side, and if it has them all round.
const (
	paperOnASide  = 0.25
	paperAllRound = 0.9
)

// paperTolerance is how far JPEG moves the colour of paper.
const paperTolerance = 12

func (c colour) isLike(paper colour) bool { return c.squareTo(paper) <= paperTolerance*paperTolerance }

// paperOf returns the commonest grey on a picture's edge, and the share of the edge that is like it.
func paperOf(img image.Image) (paper colour, share float64) {
	size := img.Bounds().Size()
	counts := map[colour]int{}
	count := func(x, y int) {
		c, _ := colourAt(img, x, y)
		if !c.isGrey() {
			return
		}
		counts[c]++
		if counts[c] > counts[paper] {
			paper = c
		}
	}
	for x := range size.X {
		count(x, 0)
		count(x, size.Y-1)
	}
	for y := range size.Y {
		count(0, y)
		count(size.X-1, y)
	}
	alike := 0
	for c, n := range counts {
		if c.isLike(paper) {
			alike += n
		}
	}
	return paper, float64(alike) / float64(2*(size.X+size.Y))
}

const (
	// shortestEdge is the least share of a figure that its plot spans. No stroke of a letter is as long.
	shortestEdge = 0.125
	// smallestPlot is in pixels. The edges of anything smaller cannot be told from a curve.
	smallestPlot = 24
	// A plot's left edge is ink for at least inkedEdge of its height.
	// Beyond the fringe that smoothing gives it, in pixels, ticks take at most inkedMargin.
	inkedEdge, inkedMargin = 0.8, 0.4
	fringe                 = 3
)

// clearMargins sets what lies round a figure's plot to 0. The plot reaches as far as the long unbroken rows and
// columns of ink, and has a straight left edge: a blot on a white floor is no plot, and is left as it is.
func clearMargins(img image.Image, paper colour, levels []float64) {
	size := img.Bounds().Size()
	ink := make([]bool, len(levels))
	for i := range ink {
		c, _ := colourAt(img, i%size.X, i/size.X)
		ink[i] = !c.isLike(paper)
	}
	inRows, inColumns := make([]int, size.Y), make([]int, size.X)
	for y := range inRows {
		inRows[y] = longestRun(ink[y*size.X:], 1, size.X)
	}
	for x := range inColumns {
		inColumns[x] = longestRun(ink[x:], size.X, size.Y)
	}
	top, bottom := extent(inRows, shortestEdge*float64(size.X))
	left, right := extent(inColumns, shortestEdge*float64(size.Y))
	if min(bottom-top, right-left) < smallestPlot {
		return
	}
	inked := func(x int) (share float64) {
		for y := top; y < bottom; y++ {
			if ink[y*size.X+x] {
				share += 1 / float64(bottom-top)
			}
		}
		return share
	}
	if max(inked(left), inked(left+1)) < inkedEdge || inked(max(0, left-fringe)) > inkedMargin {
		return
	}
	for i := range levels {
		x, y := i%size.X, i/size.X
		beforeColourBar := inColumns[x] == 0
		if x < left || x >= right || y < top || y >= bottom || beforeColourBar {
			levels[i] = 0
		}
	}
}

// longestRun returns the most pixels of ink that follow one another, among count that lie stride apart.
func longestRun(ink []bool, stride, count int) (longest int) {
	run := 0
	for i := range count {
		run++
		if !ink[i*stride] {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// extent returns the place of the first run that is long enough, and the place after the last.
func extent(runs []int, enough float64) (lo, hi int) {
	for i, run := range runs {
		if float64(run) < enough {
			continue
		}
		if hi == 0 {
			lo = i
		}
		hi = i + 1
	}
	return lo, hi
}
