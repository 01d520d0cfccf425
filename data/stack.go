package data

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

// MaxSamples is the most samples that a stack may hold.
const MaxSamples = 1 << 20

// addArray adds an open file's array, as one recording or as a stack of them.
func (s *Set) addArray(ctx context.Context, path string, f *file, opts Options) error {
	node, err := pickStack(f, opts)
	if err != nil {
		return err
	}
	node = node.Unwrap()
	if !isStack(f.format, node, opts) {
		s.Form = "one recording"
		s.Samples = []Sample{{Name: path, File: path, Columns: map[string]string{}, Load: func(context.Context) (nd.Array, error) { return f.read(node) }}}
		return nil
	}
	counts := []int{len(node.Children)} // along the first axis and, in a MAT file, the last
	if node.Kind != tree.List {
		if node.Kind != tree.Numbers || len(node.Shape) < 2 {
			return fmt.Errorf("it holds %s, which is not a stack of samples", describe(node))
		}
		if counts = []int{node.Shape[0]}; extension(path) == ".mat" {
			counts = append(counts, node.Shape[len(node.Shape)-1])
		}
	}
	var columns []map[string]string
	count := counts[0]
	if opts.Labels != "" {
		if columns, err = readLabels(ctx, opts, counts); err != nil {
			return inFile(opts.Labels, err)
		}
		if count = len(columns); !slices.Contains(counts, count) {
			return fmt.Errorf("it holds %s, and %s has %d labels; the first axis counts samples", describe(node), opts.Labels, count)
		}
	}
	if count > MaxSamples {
		return fmt.Errorf("a stack of %d samples is past the limit of %d", count, MaxSamples)
	}
	s.Form = "a stack: " + describe(node)
	entry := entries(f.format, node, count != counts[0])
	for i := range count {
		sample := Sample{Name: fmt.Sprintf("%s[%d]", path, i), File: path, Columns: map[string]string{}}
		sample.Load = func(context.Context) (nd.Array, error) { return entry(i) }
		if columns != nil {
			sample.Columns = columns[i]
		}
		s.Samples = append(s.Samples, sample)
	}
	return nil
}

// isStack tells a stack of samples from one recording.
func isStack(f format, node *tree.Node, opts Options) bool {
	axes, rank := len(f.shapeOf(node.Shape)), opts.rank()
	switch {
	case opts.Labels != "" || node.Kind == tree.List:
		return true
	case f.single || axes == rank && axes > 3:
		return false
	case axes > 3: // samples of so many axes are rare, and come with --axes or a model
		return true
	}
	return rank > 0 && axes == rank+1 || opts.Several && axes > 1
}

// pickStack is pick, except that a vector cannot be the stack that labels go with.
func pickStack(f *file, opts Options) (*tree.Node, error) {
	return pick(f.root, opts.variable(f.root), "--var", func(n *tree.Node) bool {
		return holdsSamples(n) && (opts.Labels == "" || n.Kind == tree.List || len(f.shapeOf(n.Shape)) > 1)
	})
}

// entries returns a loader for the entries of a list, or of an array along its first or last axis.
func entries(f format, node *tree.Node, last bool) func(i int) (nd.Array, error) {
	switch b := node.Block; {
	case node.Kind == tree.List:
		return func(i int) (nd.Array, error) { return f.read(node.Children[i]) }
	case b != nil && last == (b.OuterAxis() > 0):
		return func(i int) (nd.Array, error) { return b.Entry(i).Read() }
	}
	// Each entry is spread over the whole array, so read that once.
	whole := sync.OnceValues(func() (nd.Array, error) {
		a, err := node.Read()
		if err != nil || !last {
			return a, err
		}
		return dsp.Transpose(a)
	})
	return func(i int) (nd.Array, error) {
		a, err := whole()
		if err != nil {
			return a, err
		}
		return a.Slice(i), nil
	}
}
