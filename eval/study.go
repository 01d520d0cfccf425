// Package eval compares pipelines on held-out samples, and trains the best.
//
// Nothing is fitted, scaled or chosen on test samples, and identical samples
// never fall on both sides of a split.
package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/auto"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/novelty"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// Options are the settings of Run and Train. The zero value is a good one.
type Options struct {
	Split Split
	// Within names a column, or several with commas between. Run then splits the samples of each value by themselves.
	Within string
	// Test is a second set to test on, in place of a split.
	Test *data.Set
	// Repeats is how often a random split is drawn; 0 means once.
	Repeats int
	// TrainFractions, if any, are shares of each fold's training samples to give a row each.
	TrainFractions []float64
	// Tune picks among each pipeline's alternatives on inner folds, where Run would give each a row.
	Tune bool
	// Personal has Run score each held-out person after the model has learned them.
	Personal
	// SkipBad goes on without the samples that cannot be used.
	SkipBad bool
	// Regress takes the labels as numbers to estimate.
	Regress bool
	// Details adds to a Report what a page about it shows.
	Details bool
	// Outputs has Train also give what a pipeline without a learner makes of the samples.
	Outputs bool
	Seed    uint64

	// Background, for Train, lists the classes that mean that nothing is happening. A feed never announces them.
	Background []string
	// Classes, for Train, says whether the classes are events or states. If it is empty, the samples show it.
	Classes data.ClassKind

	// Outline, for RunInParts and TransformInParts, is that of the same Work as another machine planned it.
	// It is ignored if a file has changed since.
	Outline []byte

	shared     sharing
	keepsModel bool // set by Train, whose guard needs each sample's texture
}

// Columns lists the columns that the options read. They belong in data.Options.Describing.
func (o Options) Columns() []string { return columnList(o.Split.column + "," + o.Within) }

// Check reports settings that no data could satisfy.
func (o Options) Check() error {
	if o.Repeats < 0 || o.Repeats > MaxRepeats {
		return fmt.Errorf("repeats must be from 1 to %d, not %d", MaxRepeats, o.Repeats)
	}
	for _, column := range columnList(o.Within) {
		if o.Split.kind == "by" && o.Split.column == column {
			return fmt.Errorf("%s leaves nothing to train on within one %s; split by another column", o.Split, column)
		}
	}
	for _, f := range o.TrainFractions {
		if !(f > 0 && f <= 1) {
			return fmt.Errorf("a training fraction must be above 0 and at most 1, not %g", f)
		}
	}
	return o.Personal.check(o.Regress)
}

// A study is a set that has been read, with its labels and groups. Slices are by sample.
type study struct {
	samples  []data.Sample
	specs    []notation.Spec
	seed     uint64
	personal Personal
	splices  int // at the end of samples; only Train makes any
	shared   sharing

	// What reading the samples gave:
	settled   data.Reading
	reading   data.Reading // the same, without its guess
	found     findings
	store     *engine.Store
	planners  map[string]*auto.Planner // for each auto, by its text
	usable    []int
	digests   []data.Digest
	hasFolds  bool // as all but a transform have, so that near copies must be found
	shapes    [][]int
	textures  []novelty.Texture // only in a study that makes models
	movements []data.Movement   // only for Train

	classes []string
	class   []int
	values  []float64 // of a regression, which has one class

	split  Split
	unit   []int    // for each, the first sample that it copies or overlaps
	groups []string // that inner folds keep apart; nil if there are none
	isTest []bool   // for a given split

	withinColumns string
	within        []string // the values of those columns; nil if there are none

	copies         int
	notes, skipped []string
	readingNotes   []string // the notes that are not about labels
}

// newStudy checks the labels and the split, and then reads the samples for all the pipelines.
func newStudy(ctx context.Context, set *data.Set, specs []notation.Spec, opts Options) (*study, error) {
	if set == nil || len(set.Samples) == 0 {
		return nil, errors.New("there are no samples")
	}
	st := &study{samples: slices.Clone(set.Samples), specs: specs, split: opts.Split, seed: opts.Seed}
	st.withinColumns = strings.Join(columnList(opts.Within), ",")
	st.notes = slices.Clone(set.Notes)
	if err := st.addTestSet(opts.Test); err != nil {
		return nil, err
	}
	needLabels := slices.ContainsFunc(specs, notation.Spec.Learns)
	st.hasFolds = needLabels || opts.keepsModel
	if needLabels {
		if err := st.rejectUnlabelled(set, opts.SkipBad); err != nil {
			return nil, err
		}
	}
	if opts.Regress {
		if err := st.readValues(specs); err != nil {
			return nil, err
		}
	}
	if needLabels {
		if err := st.readColumns(); err != nil {
			return nil, err
		}
	}
	st.personal, st.shared = opts.Personal, opts.shared
	if err := st.read(ctx, set, opts); err != nil {
		return nil, err
	}
	var originals []int
	originals, st.copies = data.Originals(st.digests)
	if st.hasFolds {
		st.findUnits()
	}
	st.readLabels(originals)
	if needLabels && !opts.Regress && len(st.classes) < 2 {
		return nil, fmt.Errorf("every sample has the label %q, and two classes are needed", st.classes[0])
	}
	return st, nil
}

// addTestSet puts a second set, if there is one, on the test side of a given split.
func (st *study) addTestSet(test *data.Set) error {
	if test == nil {
		return nil
	}
	if st.split.kind != "" {
		return errors.New("a test set takes the place of a split; give one of them")
	}
	st.split = Split{kind: "given", column: "test"}
	st.isTest = slices.Concat(make([]bool, len(st.samples)), slices.Repeat([]bool{true}, len(test.Samples)))
	st.samples = append(st.samples, test.Samples...)
	st.notes = append(st.notes, test.Notes...)
	return nil
}

// rejectUnlabelled makes a missing label a fault of its sample.
func (st *study) rejectUnlabelled(set *data.Set, skipBad bool) error {
	if !slices.ContainsFunc(st.samples, func(s data.Sample) bool { return s.Label != "" }) {
		if hint := set.LabelHint(); hint != "" {
			return errors.New("the samples have no labels, but " + hint)
		}
		return errors.New("the samples have no labels; " +
			"give a manifest with a label column, a subfolder for each class, --paths, --label or --labels, " +
			"or cut recordings at their events with --epoch")
	}
	noLabel := errors.New("it has no label")
	for i, s := range st.samples {
		if s.Label != "" {
			continue
		}
		if !skipBad {
			return fmt.Errorf("%s: %w", s.Name, noLabel)
		}
		st.samples[i].Load = func(context.Context) (nd.Array, error) { return nd.Array{}, noLabel }
	}
	return nil
}

// readValues takes each label as a number.
func (st *study) readValues(specs []notation.Spec) (err error) {
	for _, spec := range specs {
		err = cmp.Or(err, spec.CheckRegression())
	}
	if err == nil {
		st.values, err = data.Values(st.samples)
	}
	return err
}

// readLabels numbers the classes of the usable samples, if they all have labels, and notes what is odd.
func (st *study) readLabels(originals []int) {
	st.class = make([]int, len(st.samples))
	if st.values != nil {
		st.classes = []string{"value"}
		return
	}
	var labels []string
	for _, i := range st.usable {
		labels = append(labels, st.samples[i].Label)
	}
	if slices.Contains(labels, "") {
		return
	}
	classes, places := data.Index(labels)
	st.classes = classes
	conflicts := 0
	for k, i := range st.usable {
		st.class[i] = places[k]
		if st.class[i] != st.class[originals[i]] {
			conflicts++
		}
	}
	if conflicts > 0 {
		st.note("%d samples are identical to one with another label", conflicts)
	}
	st.notes = append(st.notes, data.LabelNotes(labels)...)
}

func (st *study) note(format string, a ...any) {
	if text := fmt.Sprintf(format, a...); !slices.Contains(st.notes, text) {
		st.notes = append(st.notes, text)
	}
}

// training is what a fit may know of the given samples.
func (st *study) training(rows []int) engine.Training {
	t := engine.Training{Rows: rows, Seed: st.seed}
	if st.classes != nil {
		t.Labels = st.labels(rows)
	}
	return t
}

func (st *study) labels(rows []int) learn.Labels {
	return learn.Labels{Of: st.class, Classes: len(st.classes), Values: st.values}.Pick(rows)
}

// foldsAtOnce limits how many folds run side by side, as each holds a few tables of its own.
func (st *study) foldsAtOnce() int {
	const budget, tablesEach, most = 512 << 20, 4, 1024
	n := float64(len(st.usable))
	return max(1, int(min(budget/(tablesEach*8*n*n), most)))
}
