package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/auto"
	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// readColumns settles the split, and reads the columns that it and the inner folds need.
func (st *study) readColumns() error {
	var labels, subjects []string
	for _, s := range st.samples {
		labels = append(labels, s.Label)
		subjects = append(subjects, s.Columns[data.Subject])
	}
	known, _ := data.Index(slices.DeleteFunc(slices.Clone(subjects), func(s string) bool { return s == "" }))
	if len(known) > 1 && !slices.Equal(subjects, labels) { // people who are the classes cannot be held out
		st.groups = subjects
	}
	var err error
	if st.withinColumns != "" {
		if st.within, err = st.joinedColumns(st.withinColumns); err != nil {
			return err
		}
		if slices.Contains(columnList(st.withinColumns), data.Subject) {
			st.groups = nil
		}
	}
	if st.split.kind == "" {
		st.split = st.defaultSplit()
	}
	switch {
	case st.split.kind == "by":
		err = st.readGroups()
	case st.split.kind == "given" && st.isTest == nil:
		err = st.readSides()
	}
	if err == nil && st.groups != nil {
		st.notePeopleOnBothSides()
	}
	if st.values != nil {
		labels = nil
	}
	return cmp.Or(err, data.CheckSpelling("label", labels), data.CheckSpelling("group", st.groups))
}

// defaultSplit goes by train and test folders, or else by person, or else deals whole recordings into folds.
func (st *study) defaultSplit() Split {
	if column, ok := data.Sides(st.samples); ok {
		return Split{kind: "given", column: column}
	}
	if st.groups != nil {
		return Split{kind: "by", column: data.Subject}
	}
	split := Split{kind: "kfold", folds: defaultFolds, isDefault: true}
	split.people = st.unknownGroup()
	if split.people != "" {
		const format = "the column %s may say who each sample came from, so the samples of each stay in one fold"
		st.note(format, split.people)
	}
	for _, column := range recordingColumns(st.samples) {
		recordings, _ := data.Column(st.samples, column) // one with an empty cell is passed over
		distinct, _ := data.Index(recordings)
		if len(distinct) < 2 || len(distinct) == len(recordings) || !st.variesWithin(recordings) {
			continue
		}
		lonely := st.classInOne(recordings)
		isCut := !slices.ContainsFunc(st.samples, func(s data.Sample) bool { return s.Source == "" })
		switch {
		case lonely == "":
			split.together = column
			st.note("the samples of each %s stay in one fold", column)
			return split
		case column == data.Recording && !isCut:
			const format = "every sample of %q comes from one recording, so a score would not show that the class " +
				"is recognised in another; add recordings, or give --split kfold:5 to part them all the same"
			split.objection = fmt.Sprintf(format, lonely)
			return split
		}
		st.note("every sample of %q comes from one %s, so the score may not hold for another", lonely, column)
	}
	return split
}

// unknownGroup returns the coarsest column that groups the samples as people do, though its name does not say so.
// Its values repeat, and every class has several. Each has one label, unless the name is that of an identifier.
func (st *study) unknownGroup() (found string) {
	const fewestInGroup = 2 // samples, on average
	mostGroups := len(st.samples) / fewestInGroup
	for _, column := range data.ColumnNames(st.samples) {
		values, err := data.Column(st.samples, column)
		if err != nil || !columns.MayNameGroup(column) || st.classInOne(values) != "" || !st.variesWithin(values) {
			continue
		}
		labelOf, isPure := map[string]string{}, true
		for i, value := range values {
			label := st.samples[i].Label
			isPure = isPure && cmp.Or(labelOf[value], label) == label
			labelOf[value] = label
		}
		repeats := len(labelOf) > 1 && len(labelOf) <= mostGroups
		if repeats && (isPure && st.values == nil || columns.NamesIdentifier(column)) {
			found, mostGroups = column, len(labelOf)-1
		}
	}
	return found
}

// recordingColumns lists the columns that tell recordings apart, with the one of that very name first.
func recordingColumns(samples []data.Sample) []string {
	isOther := func(name string) bool { return !columns.NamesRecording(name) }
	names := slices.DeleteFunc(data.ColumnNames(samples), isOther)
	if at := slices.Index(names, data.Recording); at > 0 {
		names[0], names[at] = names[at], names[0]
	}
	return names
}

// classInOne returns a class of several samples that all have one key, or "". It could not be both learnt and tested.
func (st *study) classInOne(keys []string) string { return st.classInOneOf(nd.Range(len(keys)), keys) }

// classInOneOf is classInOne among some of the samples.
func (st *study) classInOneOf(some []int, keys []string) string {
	if st.values != nil {
		return ""
	}
	first, count, spans := map[string]string{}, map[string]int{}, map[string]bool{}
	for _, i := range some {
		label := st.samples[i].Label
		if count[label] == 0 {
			first[label] = keys[i]
		}
		count[label]++
		spans[label] = spans[label] || keys[i] != first[label]
	}
	for _, i := range some {
		if label := st.samples[i].Label; count[label] > 1 && !spans[label] {
			return label
		}
	}
	return ""
}

// variesWithin reports whether some keys tell samples apart inside most values of Options.Within, if that is set.
func (st *study) variesWithin(keys []string) bool {
	if st.within == nil {
		return true
	}
	values, members := membersOf(st.within, nd.Range(len(keys)))
	varying := 0
	for _, value := range values {
		if distinct, _ := data.Index(nd.Pick(keys, members[value])); len(distinct) > 1 {
			varying++
		}
	}
	return 2*varying > len(values)
}

// joinedColumns returns each sample's values in some columns, with commas between them.
func (st *study) joinedColumns(names string) ([]string, error) {
	joined := make([]string, len(st.samples))
	for k, name := range columnList(names) {
		values, err := data.Column(st.samples, name)
		if err != nil {
			return nil, err
		}
		for i, value := range values {
			if k > 0 {
				joined[i] += ","
			}
			joined[i] += value
		}
	}
	return joined, nil
}

// readGroups reads the column of a by:COLUMN split.
func (st *study) readGroups() error {
	groups, err := st.joinedColumns(st.split.column)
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

// notePeopleOnBothSides says so if a given split tests on people that it trains on.
func (st *study) notePeopleOnBothSides() {
	trained, both := map[string]bool{}, map[string]bool{}
	for i, isTest := range st.isTest {
		trained[st.groups[i]] = trained[st.groups[i]] || !isTest
	}
	for i, isTest := range st.isTest {
		if isTest && st.groups[i] != "" && trained[st.groups[i]] {
			both[st.groups[i]] = true
		}
	}
	if len(both) > 0 {
		st.note("%d people are on both sides of the split, so the score may not hold for a stranger", len(both))
	}
}

// findUnits finds the samples that no split may part.
func (st *study) findUnits() {
	if near := data.NearCopies(st.samples, st.digests); near > 0 {
		st.note("%d samples are near copies of others, and stay on their side of the split", near)
	}
	st.unit = data.Units(st.samples, st.digests)
	if overlapping := data.Overlapping(st.samples, st.digests); overlapping > 0 {
		st.note("%d samples overlap others, and stay on their side of the split", overlapping)
	}
	for _, column := range []string{st.split.together, st.split.people} {
		if column != "" {
			keys, _ := data.Column(st.samples, column) // defaultSplit has read it
			st.unit = data.Joined(st.unit, keys)
		}
	}
	if st.split.isDefault {
		st.joinBlocks()
	}
}

// heldTogether parts training samples, by their places, into what auto leaves out at once:
// the groups that inner folds keep apart if most classes span them, and else each sample with its copies.
func (st *study) heldTogether(train engine.Training) [][]int {
	if groups := st.wholeGroups(train); groups != nil {
		return groups
	}
	return placesBy(train.Rows, func(i int) string { return strconv.Itoa(st.unit[i]) })
}

// wholeGroups returns the groups that inner folds keep apart, or nil unless most classes span them.
func (st *study) wholeGroups(train engine.Training) [][]int {
	if st.groups == nil {
		return nil
	}
	first := map[int]int{}
	for _, i := range slices.Backward(train.Rows) {
		first[st.unit[i]] = i
	}
	groups := placesBy(train.Rows, func(i int) string { return st.groups[first[st.unit[i]]] })
	if 2*len(auto.Learnable(train.Labels, groups)) <= len(train.Rows) {
		return nil
	}
	return groups
}

// placesBy parts the places of some samples by a key of each.
func placesBy(samples []int, key func(i int) string) [][]int {
	keys := make([]string, len(samples))
	for place, i := range samples {
		keys[place] = key(i)
	}
	names, places := data.Index(keys)
	return learn.Labels{Of: places, Classes: len(names)}.Members()
}
