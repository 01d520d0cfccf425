package data

import (
	"context"
	"math"
	"regexp"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

// antennasType is the Type of the node that joins a file's antennas.
const antennasType = "a variable for each antenna"

// namesAntenna matches the variables that hold one antenna each, as Soli's ch0 to ch3 do.
var namesAntenna = regexp.MustCompile(`(?i)^(ch|chan|channel|rx|ant|antenna)[ _-]?\d+$`)

// joinAntennas returns a file's antennas as one array, with those along its second axis. It is nil unless the
// file has several, of one shape, and nothing else that is as large, and no variable has been asked for.
func joinAntennas(f *file, opts Options) *tree.Node {
	if f.root.Kind != tree.Record || opts.variable(f.root) != "" {
		return nil
	}
	var antennas, others []*tree.Node
	for _, n := range f.root.Children {
		if n.Kind == tree.Numbers && namesAntenna.MatchString(n.Name) {
			antennas = append(antennas, n)
		} else if !n.Auxiliary {
			others = append(others, n)
		}
	}
	if len(antennas) < 2 {
		return nil
	}
	shape := f.shapeOf(antennas[0].Shape)
	size, _ := nd.Count(shape...)
	differs := func(n *tree.Node) bool { return !slices.Equal(f.shapeOf(n.Shape), shape) }
	isRival := func(n *tree.Node) bool {
		count, err := nd.Count(n.Shape...)
		return len(f.shapeOf(n.Shape)) > 1 && (err != nil || count >= size)
	}
	if len(shape) == 0 || slices.ContainsFunc(antennas, differs) || slices.ContainsFunc(others, isRival) {
		return nil
	}
	slices.SortStableFunc(antennas, func(a, b *tree.Node) int { return CompareNatural(a.Name, b.Name) })
	read := func() (nd.Array, error) {
		a, err := readAntennas(antennas, shape)
		if err != nil {
			return a, err
		}
		return unflattened(a, opts.rank()), nil
	}
	joined := slices.Insert(slices.Clone(shape), 1, len(antennas))
	return &tree.Node{Kind: tree.Numbers, Type: antennasType, Shape: joined, Read: read}
}

// readAntennas reads variables of one shape into one array.
func readAntennas(antennas []*tree.Node, shape []int) (nd.Array, error) {
	all := nd.Array{Shape: append([]int{len(antennas)}, shape...), Axes: make([]nd.Axis, 1+len(shape))}
	if _, err := nd.Count(all.Shape...); err != nil {
		return all, err
	}
	all.Axes[0].Role = nd.Channel
	for _, n := range antennas {
		a, err := n.Read()
		if err != nil {
			return a, err
		}
		all.Re, all.Im = append(all.Re, a.Re...), append(all.Im, a.Im...)
		all.Axes[0].Names = append(all.Axes[0].Names, n.Name)
	}
	if err := all.CheckShape(); err != nil {
		return all, err
	}
	return all.MoveAxis(0, 1), nil
}

// unflattened makes square maps of time x antennas x values, as Soli's are: range by range, and magnitudes.
// Raw samples in such a shape swing about 0 or about the middle of their range, where most of a map is dark.
// rank is the number of axes that a sample is known to have, or 0.
func unflattened(a nd.Array, rank int) nd.Array {
	const smallestSide, brightestMap = 8, 0.25 // the mean, as a share of the peak
	if len(a.Shape) != 3 || a.IsComplex() || rank != 0 && rank != 4 {
		return a
	}
	side := int(math.Sqrt(float64(a.Shape[2])))
	if side < smallestSide || side*side != a.Shape[2] {
		return a
	}
	if rank == 0 && (f64.Min(a.Re) < 0 || f64.Mean(a.Re) > brightestMap*f64.Max(a.Re)) {
		return a
	}
	a.Shape = []int{a.Shape[0], a.Shape[1], side, side}
	a.Axes = []nd.Axis{{Role: nd.Time}, a.Axes[1], {Role: nd.RangeBin}, {Role: nd.Doppler}}
	return a
}

// labelsItsFrames reports whether a file has a variable for each antenna, and one of labels beside them.
func labelsItsFrames(ctx context.Context, path string, opts Options) bool {
	if !isReadable(path) || formats[extension(path)].single {
		return false
	}
	f, err := openFile(ctx, path, opts)
	if err != nil {
		return false // it is reported, or skipped, when its sample is used
	}
	defer f.Close()
	antennas, labels := joinAntennas(f, opts), findVariable(f.root, labelColumn)
	return antennas != nil && labels != nil && labelCount(labels) == antennas.Shape[0]
}
