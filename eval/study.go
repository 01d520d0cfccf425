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
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// Options are the settings of Run and Train. The zero value is a good one.
type Options struct {
	Split Split
	// Test is a second set to test on, in place of a split.
	Test *data.Set
	// Repeats is how often a random split is drawn; 0 means once.
	Repeats int
	// TrainFractions, if any, are shares of each fold's training samples to give a row each.
	TrainFractions []float64
	// Tune picks among each pipeline's alternatives on inner folds, where Run would give each a row.
	Tune bool
	// SkipBad goes on without the samples that cannot be used.
	SkipBad bool
	// Regress takes the labels as numbers to estimate.
	Regress bool
	// Details adds to a Report what a page about it shows.
	Details bool
	Seed    uint64
}

// A study is a set that has been read, with its labels and groups. Slices are by sample.
type study struct {
	samples []data.Sample
	specs   []pipe.Spec
	probes  map[string]*probe // for each auto, by its text
	cache   *pipe.Cache
	usable  []int
	classes []string
	class   []int
	values  []float64 // of a regression, which has one class
	unit    []int     // for each, the first sample that it copies or overlaps
	groups  []string  // that inner folds keep apart; nil if there are none
	isTest  []bool    // for a given split
	split   Split
	seed    uint64

	copies         int
	notes, skipped []string
	readingNotes   []string // the notes that are not about labels
}

// newStudy checks the labels and the split, and then reads the samples for all the pipelines.
func newStudy(ctx context.Context, set *data.Set, specs []pipe.Spec, opts Options) (*study, error) {
	st := &study{samples: set.Samples, specs: specs, probes: map[string]*probe{}, split: opts.Split, seed: opts.Seed, notes: slices.Clone(set.Notes)}
	if opts.Test != nil {
		if st.split.kind != "" {
			return nil, errors.New("a test set takes the place of a split; give one of them")
		}
		st.samples, st.split = slices.Concat(set.Samples, opts.Test.Samples), Split{kind: "given", column: "test"}
		st.isTest = slices.Concat(make([]bool, len(set.Samples)), slices.Repeat([]bool{true}, len(opts.Test.Samples)))
		st.notes = append(st.notes, opts.Test.Notes...)
	}
	needLabels := slices.ContainsFunc(specs, pipe.Spec.Learns)
	if needLabels {
		if err := st.rejectUnlabelled(opts.SkipBad); err != nil {
			return nil, err
		}
	}
	if opts.Regress {
		if err := st.readValues(specs); err != nil {
			return nil, err
		}
	}
	if err := st.readColumns(needLabels); err != nil {
		return nil, err
	}
	planned, err := st.plannedSpecs(ctx, st.trainable())
	if err != nil {
		return nil, err
	}
	if st.cache, err = pipe.Prepare(ctx, st.samples, planned, opts.SkipBad); err != nil {
		return nil, err
	}
	st.usable, st.notes = st.cache.Usable(), append(st.notes, st.cache.Notes()...)
	st.readingNotes = slices.Clone(st.notes)
	for i, fault := range st.cache.Faults {
		if fault != nil {
			st.skipped, st.cache.Digests[i] = append(st.skipped, fault.Error()), data.Digest{}
		}
	}
	originals, copies := data.Originals(st.cache.Digests)
	st.unit, st.copies = data.Units(st.samples, st.cache.Digests), copies
	st.readLabels(originals)
	if needLabels && !opts.Regress && len(st.classes) < 2 {
		return nil, fmt.Errorf("every sample has the label %q, and two classes are needed", st.classes[0])
	}
	return st, nil
}

// rejectUnlabelled makes a missing label a fault of its sample.
func (st *study) rejectUnlabelled(skipBad bool) error {
	if !slices.ContainsFunc(st.samples, func(s data.Sample) bool { return s.Label != "" }) {
		return errors.New("the samples have no labels; give a manifest with a label column, a subfolder for each class, or --labels")
	}
	st.samples = slices.Clone(st.samples)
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
func (st *study) readValues(specs []pipe.Spec) (err error) {
	for _, spec := range specs {
		err = cmp.Or(err, spec.CheckRegression())
	}
	if err == nil {
		st.values, err = data.Values(st.samples)
	}
	return err
}

// readColumns settles the split, and reads the columns that it and the inner folds need.
func (st *study) readColumns(splits bool) (err error) {
	if !splits {
		return nil
	}
	var labels, subjects []string
	for _, s := range st.samples {
		labels, subjects = append(labels, s.Label), append(subjects, s.Columns[data.Subject])
	}
	known, _ := data.Index(slices.DeleteFunc(slices.Clone(subjects), func(s string) bool { return s == "" }))
	if len(known) > 1 {
		st.groups = subjects
	}
	if st.split.kind == "" {
		if st.split = (Split{kind: "kfold", folds: 5}); st.groups != nil {
			st.split = Split{kind: "by", column: data.Subject}
		}
	}
	switch {
	case st.split.kind == "by":
		if st.groups, err = data.Column(st.samples, st.split.column); err != nil {
			return err
		}
		if distinct, _ := data.Index(st.groups); len(distinct) < 2 {
			return fmt.Errorf("every sample's %s is %q, so none can be held out", st.split.column, distinct[0])
		}
	case st.split.kind == "given" && st.isTest == nil:
		sides, err := data.Column(st.samples, st.split.column)
		if err != nil {
			return err
		}
		for i, side := range sides {
			if side = strings.ToLower(side); side != "train" && side != "test" {
				return fmt.Errorf("%s: its %s is %q, and must be train or test", st.samples[i].Name, st.split.column, sides[i])
			}
			st.isTest = append(st.isTest, side == "test")
		}
	}
	if st.values != nil {
		labels = nil
	}
	return cmp.Or(data.CheckSpelling("label", labels), data.CheckSpelling("group", st.groups))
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
		if st.class[i] = places[k]; st.class[i] != st.class[originals[i]] {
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
func (st *study) training(index []int) pipe.Training {
	t := pipe.Training{Index: index, Seed: st.seed}
	if st.classes != nil {
		t.Labels = learn.Labels{Of: st.class, Classes: len(st.classes), Values: st.values}.Pick(index)
	}
	return t
}

// foldsAtOnce limits how many folds run side by side, as each holds a few tables of its own.
func (st *study) foldsAtOnce() int {
	const budget = 512 << 20
	n := float64(len(st.usable))
	return max(1, int(min(budget/(4*8*n*n), 1024)))
}
