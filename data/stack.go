package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/subtend/subtend/dsp"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

// MaxSamples is the most samples that a stack may hold.
const MaxSamples = 1 << 20

// A StackAxis is the axis of a stacked array that counts its samples.
type StackAxis string

// numpy's users count samples along the first axis, and MATLAB's often along the last.
const (
	First StackAxis = "first"
	Last  StackAxis = "last"
)

func (a StackAxis) check() error {
	if a != "" && a != First && a != Last {
		return fmt.Errorf("samples are stacked along the %s or the %s axis, and not %q", First, Last, a)
	}
	return nil
}

const oneRecording = "one recording"

// A stack is the samples in one file's array.
type stack struct {
	samples []Sample
	form    string
	axis    StackAxis // if there was a choice
	doubt   string    // about that choice
	areRows bool      // they are vectors from a matrix
}

// addArray adds an open file's array, as one recording or as a stack of them.
func (s *Set) addArray(ctx context.Context, path string, f *file, opts Options) error {
	found, err := stackIn(ctx, path, f, opts)
	s.Samples = append(s.Samples, found.samples...)
	s.Form, s.stated.Stack = found.form, found.axis
	s.areRows = found.areRows && !f.text // the columns of text have been judged
	if found.doubt != "" {
		s.note("%s", found.doubt)
	}
	return err
}

// openListed replaces each listed file that holds several samples by those: a
// stack with its own labels, a SigMF recording with annotations and no label, or a table for a model of rows.
func (s *Set) openListed(ctx context.Context, opts Options) error {
	areStacks := opts.Labels == "" && cmp.Or(opts.LabelsVar, opts.trained().LabelsVar) != ""
	holdsSeveral := func(sample Sample) bool {
		if sample.listed == nil || sample.bounds != (bounds{}) {
			return false
		}
		if isSigMF(sample.File) {
			return sample.Columns[opts.labelName()] == ""
		}
		if isText(sample.File) {
			return opts.trained().Table
		}
		return areStacks && !formats[extension(sample.File)].single
	}
	if !slices.ContainsFunc(s.Samples, holdsSeveral) {
		return nil
	}
	var mu sync.Mutex
	s.Form += ", with several samples in a file"
	return s.expand(ctx, "opening", func(ctx context.Context, rows []Sample) ([][]Sample, error) {
		whole := rows[0]
		if !holdsSeveral(whole) {
			return eachAlone(rows), nil
		}
		if isSigMF(whole.File) {
			if samples, _ := annotatedSamples(whole); samples != nil { // a fault is reported when the whole is used
				return [][]Sample{samples}, nil
			}
			return eachAlone(rows), nil
		}
		if isText(whole.File) {
			return [][]Sample{rowsOfListed(whole)}, nil
		}
		f, err := openFile(ctx, whole.File, *whole.listed)
		if err != nil {
			return nil, err
		}
		found, err := stackIn(ctx, whole.File, f, *whole.listed)
		if err != nil || found.form == oneRecording {
			return eachAlone(rows), errors.Join(err, f.Close())
		}
		mu.Lock()
		defer mu.Unlock()
		s.open = append(s.open, f)
		s.stated.Stack = max(s.stated.Stack, found.axis)
		return [][]Sample{whole.handDown(found.samples)}, nil
	})
}

// handDown gives the entries of a file's stack what its row of a manifest, or its path, says of it.
func (s Sample) handDown(entries []Sample) []Sample {
	for i, entry := range entries {
		entries[i].Columns = s.part("", nil).Columns
		maps.Copy(entries[i].Columns, entry.Columns)
		entries[i].Load = func(ctx context.Context) (nd.Array, error) {
			a, err := entry.Load(ctx)
			a.Rate = cmp.Or(s.listed.listedRate, a.Rate)
			return a, err
		}
	}
	return entries
}

// ownLabels returns the variable that labels a file's own stack, or "". A model's counts only in a file that has it.
func (o Options) ownLabels(root *tree.Node) string {
	if o.Labels != "" {
		return ""
	}
	if name := o.trained().LabelsVar; o.LabelsVar == "" && findVariable(root, name) != nil {
		return name
	}
	return o.LabelsVar
}

// stackIn returns the samples of an open file's array.
func stackIn(ctx context.Context, path string, f *file, opts Options) (found stack, err error) {
	own := opts.ownLabels(f.root)
	isLabelled := opts.Labels != "" || own != ""
	node, err := pickStack(f, opts, isLabelled)
	if err != nil {
		return found, err
	}
	node = node.Unwrap()
	if !isLabelled && !isStack(f.format, node, opts) {
		read := func(context.Context) (nd.Array, timeline, error) { return f.readMarked(node, opts) }
		return stack{samples: []Sample{markedSample(path, read)}, form: oneRecording}, nil
	}
	counts, err := stackSizes(path, node, opts)
	if err != nil {
		return found, err
	}
	sizes := slices.Collect(maps.Values(counts))
	var labels []map[string]string
	switch {
	case own != "" && f.root.Kind != tree.Record:
		err = errors.New("it has no variables for --labels-var to pick; give a file of labels with --labels")
	case own != "":
		labels, err = labelsIn(f, own, opts.labelName(), sizes)
	case isLabelled:
		labels, err = readLabels(ctx, opts, sizes)
		err = inFile(opts.Labels, err)
	}
	if err != nil {
		return found, err
	}
	maps.DeleteFunc(counts, func(_ StackAxis, count int) bool { return isLabelled && count != len(labels) })
	if len(counts) == 0 {
		const format = "it holds %s, and %s has %d labels; the %s axis counts samples"
		source := cmp.Or(opts.Labels, own)
		return found, fmt.Errorf(format, describe(node), source, len(labels), cmp.Or(opts.Stack, First))
	}
	axis := slices.Collect(maps.Keys(counts))[0]
	if len(counts) > 1 {
		if axis, found.doubt, err = chooseStackAxis(node, opts, isLabelled); err != nil {
			return found, err
		}
	}
	if len(sizes) > 1 || opts.Stack != "" {
		found.axis = axis
	}
	found.form = "a stack: " + describe(node)
	entry := entries(f.format, node, axis == Last)
	for i := range counts[axis] {
		sample := Sample{Name: fmt.Sprintf("%s[%d]", path, i), File: path, Columns: map[string]string{}}
		sample.Load = func(context.Context) (nd.Array, error) {
			a, err := entry(i)
			return withoutPadding(a), err
		}
		if labels != nil {
			sample.Columns = labels[i]
		}
		found.samples = append(found.samples, sample)
	}
	if len(node.Shape) == 2 && node.Kind == tree.Numbers && isLabelled {
		found.areRows = true
		return found, joinSeries(ctx, found.samples, opts)
	}
	return found, nil
}

// stackSizes returns the number of samples along each axis that might count them.
// That is the first or, in a MAT file, the last.
func stackSizes(path string, node *tree.Node, opts Options) (map[StackAxis]int, error) {
	counts := map[StackAxis]int{First: len(node.Children)}
	if node.Kind != tree.List {
		if node.Kind != tree.Numbers || len(node.Shape) < 2 {
			return nil, fmt.Errorf("it holds %s, which is not a stack of samples", describe(node))
		}
		counts = map[StackAxis]int{First: node.Shape[0], Last: node.Shape[len(node.Shape)-1]}
		if opts.Stack != "" || extension(path) != ".mat" {
			axis := cmp.Or(opts.Stack, First)
			counts = map[StackAxis]int{axis: counts[axis]}
		}
	}
	fewest := slices.Min(slices.Collect(maps.Values(counts)))
	if fewest > MaxSamples {
		return nil, fmt.Errorf("a stack of %d samples is past the limit of %d", fewest, MaxSamples)
	}
	maps.DeleteFunc(counts, func(_ StackAxis, count int) bool { return count > MaxSamples })
	return counts, nil
}

// chooseStackAxis decides between the first and the last axis where the labels do not: by the
// shape of a model's samples, and else by the values. Without labels, the first is the default.
func chooseStackAxis(node *tree.Node, opts Options, isLabelled bool) (axis StackAxis, doubt string, err error) {
	last := len(node.Shape) - 1
	if trained := opts.trained(); len(trained.Shape) == last {
		switch asFirst, asLast := trained.likeness(node.Shape[1:]), trained.likeness(node.Shape[:last]); {
		case asFirst > asLast:
			return First, "", nil
		case asLast > asFirst:
			return Last, "", nil
		}
		return cmp.Or(trained.Stack, First), "", nil
	}
	if last > 1 {
		if axis := stackAxisByValues(node); axis != "" {
			return axis, "", nil
		}
	}
	if isLabelled {
		const format = "it holds %s, so its first or its last axis may count the samples; " +
			"say which with --stack first or --stack last"
		return "", "", fmt.Errorf(format, describe(node))
	}
	if last > 1 {
		const format = "took the first axis of %s to count the samples; --stack last takes the last"
		doubt = fmt.Sprintf(format, describe(node))
	}
	return First, doubt, nil
}

// stackAxisByValues returns "" unless one end of an array plainly lies within its samples:
// they are covariance matrices, or their values run smoothly along it and not along the other end.
func stackAxisByValues(node *tree.Node) StackAxis {
	const smooth, rough = 0.8, 0.3 // correlations of neighbours
	a, err := node.Read()
	if err != nil || a.Check() != nil {
		return ""
	}
	last := len(a.Shape) - 1
	lastEntry := a.Along(last, []int{0})
	lastEntry.Shape, lastEntry.Axes = a.Shape[:last], nil
	spdIfFirst, spdIfLast := survey.Of(a.Slice(0)).SPD, survey.Of(lastEntry).SPD
	along := survey.Of(a).Along
	switch {
	case spdIfFirst && !spdIfLast:
		return First
	case spdIfLast && !spdIfFirst:
		return Last
	case min(a.Shape[0], a.Shape[last]) < shortestSignal: // too few neighbours to tell
	case along[last].Correlation > smooth && along[0].Correlation < rough:
		return First
	case along[0].Correlation > smooth && along[last].Correlation < rough:
		return Last
	}
	return ""
}

// likeness is 2 for the shape of the Reading's samples, 1 for one that differs only in length, and otherwise 0.
func (r Reading) likeness(shape []int) int {
	if r.Transpose {
		shape = slices.Concat(shape[len(shape)-1:], shape[:len(shape)-1])
	}
	switch {
	case slices.Equal(shape, r.Shape):
		return 2
	case r.fits(shape):
		return 1
	}
	return 0
}

// isStack tells a stack of samples with no labels from one recording.
func isStack(f format, node *tree.Node, opts Options) bool {
	axes, rank := len(f.shapeOf(node.Shape)), opts.rank()
	switch {
	case node.Kind == tree.List:
		return true
	case f.single || axes == rank && axes > 3 || opts.LabelColumn != "":
		return false
	case node.Type == antennasType, axes == 4 && rank == 0 && opts.takesForCube(node),
		opts.takesForFramesOfPoints(node.Shape):
		return false
	case axes > 3 || opts.Stack != "": // samples of so many axes are rare, and come with --axes or a model
		return true
	}
	return rank > 0 && axes == rank+1 || opts.Several && axes > 1
}

// pickStack is pick, except that a vector cannot be the stack that labels go with.
func pickStack(f *file, opts Options, isLabelled bool) (*tree.Node, error) {
	if !isLabelled {
		return pickRecording(f, opts)
	}
	labels := findVariable(f.root, opts.ownLabels(f.root))
	return pick(f.root, opts.variable(f.root), "--var", func(n *tree.Node) bool {
		return holdsSamples(n) && n != labels && (n.Kind == tree.List || len(f.shapeOf(n.Shape)) > 1)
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
