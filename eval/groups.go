package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/auto"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/learn"
)

// readColumns settles the split, and reads the columns that it and the inner folds need.
func (st *study) readColumns() error {
	var labels, subjects []string
	for _, s := range st.samples {
		labels = append(labels, s.Label)
		subjects = append(subjects, s.Columns[data.Subject])
	}
	known, _ := data.Index(slices.DeleteFunc(slices.Clone(subjects), func(s string) bool { return s == "" }))
	if len(known) > 1 {
		st.groups = subjects
	}
	switch {
	case st.split.kind != "":
	case st.groups != nil:
		st.split = Split{kind: "by", column: data.Subject}
	default:
		st.split = Split{kind: "kfold", folds: 5}
	}
	var err error
	switch {
	case st.split.kind == "by":
		err = st.readGroups()
	case st.split.kind == "given" && st.isTest == nil:
		err = st.readSides()
	}
	if st.values != nil {
		labels = nil
	}
	return cmp.Or(err, data.CheckSpelling("label", labels), data.CheckSpelling("group", st.groups))
}

// readGroups reads the column of a by:COLUMN split.
func (st *study) readGroups() error {
	groups, err := data.Column(st.samples, st.split.column)
	if err != nil {
		return err
	}
	if distinct, _ := data.Index(groups); len(distinct) < 2 {
		return fmt.Errorf("every sample's %s is %q, so none can be held out", st.split.column, distinct[0])
	}
	st.groups = groups
	return nil
}

// readSides reads the column of a given:COLUMN split.
func (st *study) readSides() error {
	sides, err := data.Column(st.samples, st.split.column)
	if err != nil {
		return err
	}
	for i, side := range sides {
		isTest := strings.EqualFold(side, "test")
		if !isTest && !strings.EqualFold(side, "train") {
			return fmt.Errorf("%s: its %s is %q, and must be train or test", st.samples[i].Name, st.split.column, side)
		}
		st.isTest = append(st.isTest, isTest)
	}
	return nil
}

// findCopies finds the samples that no split may part. It returns, for each sample, the first that it copies.
func (st *study) findCopies() (originals []int) {
	originals, st.copies = data.Originals(st.digests)
	st.unit = data.Units(st.samples, st.digests)
	return originals
}

// heldTogether parts training samples, by their places, into what auto leaves out at once:
// the groups that inner folds keep apart if most classes span them, and else each sample with its copies.
func (st *study) heldTogether(train engine.Training) [][]int {
	partBy := func(key func(i int) string) [][]int {
		keys := make([]string, len(train.Rows))
		for place, i := range train.Rows {
			keys[place] = key(i)
		}
		names, places := data.Index(keys)
		return learn.Labels{Of: places, Classes: len(names)}.Members()
	}
	if st.groups != nil {
		first := map[int]int{}
		for _, i := range slices.Backward(train.Rows) {
			first[st.unit[i]] = i
		}
		groups := partBy(func(i int) string { return st.groups[first[st.unit[i]]] })
		if 2*len(auto.Learnable(train.Labels, groups)) > len(train.Rows) {
			return groups
		}
	}
	return partBy(func(i int) string { return strconv.Itoa(st.unit[i]) })
}
