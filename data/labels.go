package data

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/nd"
)

// labelColumn holds the labels, unless the user names another. In a table that has none, classColumn does.
const (
	labelColumn = "label"
	classColumn = "class"
)

// labelsAreClasses reports whether a path is a text file whose header has classColumn and no labelColumn.
func labelsAreClasses(path string) bool {
	if !isText(path) {
		return false
	}
	handle, content, err := raw.Open(path)
	if err != nil {
		return false // it is reported when the file is read
	}
	defer handle.Close()
	head := table.ReadHead(content)
	has := func(column string) bool {
		names, _, _ := head.Under(column)
		return names != nil
	}
	return has(classColumn) && !has(labelColumn)
}

// labelAsGiven returns the column or variable that holds labels, as the user or the model spells it.
func (o Options) labelAsGiven() string { return cmp.Or(o.LabelColumn, o.trained().Label, labelColumn) }

// labelName returns the name of that column among a sample's Columns.
func (o Options) labelName() string { return table.ColumnName(o.labelAsGiven()) }

// chooseLabels takes each sample's label from its column. A model's column counts only in a set that has it.
func (s *Set) chooseLabels(opts Options) error {
	name, names := opts.labelName(), ColumnNames(s.Samples)
	switch {
	case slices.Contains(names, name):
	case opts.LabelColumn == "":
		name = labelColumn
	default:
		for _, c := range s.stated.Columns {
			names = append(names, c.Name)
		}
		return fmt.Errorf("there is no column %q; %s", name, listColumns(names))
	}
	for _, sample := range s.Samples {
		for key, value := range sample.Columns {
			sample.Columns[key] = norm.NFC.String(value) // é is one letter, however it was typed
		}
	}
	s.respell(name, withoutDecimalZeros)
	for i, sample := range s.Samples {
		s.Samples[i].Label = sample.Columns[name]
	}
	s.findGroups(name, opts)
	s.labelFailures()
	return nil
}

// labelFailures lends a good sample's label to each recording whose own labels could not be read. It
// never loads, so the label is never used, and it is reported for its true fault and not as unlabelled.
func (s *Set) labelFailures() {
	good := slices.IndexFunc(s.Samples, func(sample Sample) bool { return sample.Label != "" })
	for i, sample := range s.Samples {
		if sample.failed && sample.Label == "" && good >= 0 {
			s.Samples[i].Label = s.Samples[good].Label
		}
	}
}

// readLabels returns the columns of each sample of a stack, which has one of counts samples.
func readLabels(ctx context.Context, opts Options, counts []int) ([]map[string]string, error) {
	name := opts.labelName()
	var labels []string
	if isText(opts.Labels) {
		t, err := readTable(opts.Labels)
		if err != nil {
			return nil, err
		}
		for _, heading := range []string{name, cmp.Or(opts.LabelColumn, labelColumn)} {
			if names, rows, err := t.Under(heading); names != nil || err != nil {
				return rowColumns(names, rows), err
			}
		}
		if labels, err = bareLabels(t, name, counts); err != nil {
			return nil, err
		}
	} else {
		f, err := openFile(ctx, opts.Labels, Options{})
		if err != nil {
			return nil, err
		}
		defer f.Close()
		return labelsIn(f, opts.LabelsVar, name, counts)
	}
	return labelColumns(name, labels), nil
}

// labelsIn reads the labels of a stack, which has one of counts samples, from a variable.
func labelsIn(f *file, variable, name string, counts []int) ([]map[string]string, error) {
	fits := func(n *tree.Node) bool { return slices.Contains(counts, labelCount(n)) }
	node, err := pick(f.root, variable, "--labels-var", fits)
	if err != nil {
		return nil, err
	}
	if count := labelCount(node); count > MaxSamples {
		return nil, fmt.Errorf("%d labels are past the limit of %d", count, MaxSamples)
	}
	labels, err := nodeLabels(node)
	if err != nil {
		return nil, err
	}
	all := labelColumns(name, labels)
	return all, addGroupsBeside(f.root, node, all)
}

// addGroupsBeside makes a column of each variable, beside that of the labels, that says whose each sample is.
func addGroupsBeside(root, labels *tree.Node, all []map[string]string) (err error) {
	walkVariables(root, "", func(path string, n *tree.Node) bool {
		name := table.ColumnName(path[strings.LastIndexByte(path, '.')+1:])
		if n == labels || err != nil || len(all) == 0 || labelCount(n) != len(all) {
			return n.Kind != tree.Numbers
		}
		if _, isTaken := all[0][name]; isTaken || !columns.NamesGroup(name) {
			return false
		}
		values, fault := nodeLabels(n)
		if fault != nil {
			err = fmt.Errorf("its variable %s: %w", path, fault)
		}
		for i, value := range values {
			all[i][name] = value
		}
		return false
	})
	return err
}

func labelColumns(name string, labels []string) []map[string]string {
	columns := make([]map[string]string, len(labels))
	for i, label := range labels {
		columns[i] = map[string]string{name: label}
	}
	return columns
}

func rowColumns(names []string, rows []table.Row) []map[string]string {
	columns := make([]map[string]string, len(rows))
	for i, row := range rows {
		columns[i] = map[string]string{}
		for j, name := range names {
			if name != "" {
				columns[i][name] = table.FromText(row.Cell(j))
			}
		}
	}
	return columns
}

// bareLabels reads one row or one column of labels, perhaps under a header that is none of them.
func bareLabels(t table.Table, name string, counts []int) ([]string, error) {
	if len(t.Rows) == 1 {
		return t.Rows[0].Cells, nil
	}
	var labels []string
	for _, row := range t.Rows {
		if len(row.Cells) > 1 {
			return nil, fmt.Errorf("it has no column %q; name one of %.200q with --label", name, t.Rows[0].Cells)
		}
		labels = append(labels, row.Cells[0])
	}
	hasOneOver := !slices.Contains(counts, len(labels)) && slices.Contains(counts, len(labels)-1)
	if hasOneOver && !slices.Contains(labels[1:], labels[0]) {
		labels = labels[1:]
	}
	return labels, nil
}

// labelCount returns how many labels a node could give, or -1.
func labelCount(n *tree.Node) int {
	isOne := func(n *tree.Node) bool { return n.Kind != tree.List && labelCount(n) == 1 }
	count, _ := nd.Count(n.Shape...)
	switch {
	case n.Kind == tree.Text:
		return len(n.Strings)
	case n.Kind == tree.Numbers && (count == 1 || slices.Contains(n.Shape, count)):
		return count
	case n.Kind == tree.List && !slices.ContainsFunc(n.Children, func(c *tree.Node) bool { return !isOne(c) }):
		return len(n.Children)
	}
	return -1
}

func nodeLabels(n *tree.Node) (labels []string, err error) {
	if labelCount(n) < 0 {
		const format = "it holds %s, and labels are a vector of numbers or text; " +
			"if they are one-hot, save the place of each row's 1, as argmax gives it"
		return nil, fmt.Errorf(format, describe(n))
	}
	for _, text := range n.Strings {
		labels = append(labels, strings.TrimSpace(text))
	}
	for _, child := range n.Children {
		one, err := nodeLabels(child)
		if err != nil {
			return nil, err
		}
		labels = append(labels, one...)
	}
	if n.Kind == tree.Numbers {
		a, err := n.Read()
		if err != nil {
			return nil, err
		}
		if i := nd.FirstNonFinite(a.Re); i >= 0 {
			return nil, fmt.Errorf("label %d is %v", i+1, a.Re[i])
		}
		for _, v := range a.Re {
			labels = append(labels, strconv.FormatFloat(v, 'f', -1, 64))
		}
	}
	return labels, nil
}

// LabelNotes says which classes have only one sample.
func LabelNotes(labels []string) []string {
	counts := map[string]int{}
	for _, label := range labels {
		counts[label]++
	}
	lonely := slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return counts[label] > 1 })
	if len(lonely) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%d of the classes, such as %q, have only one sample", len(lonely), lonely[0])}
}

// CheckSpelling refuses values of a column that differ only in case, width, zeros or a
// closing stop. They may be one class, or one person who would then be on both
// sides of a split. Single letters pass if most of them come in both cases.
func CheckSpelling(column string, values []string) error {
	distinct, _ := Index(values)
	seen := map[string]string{}
	var clash error
	clashes, letters := 0, 0
	for _, value := range distinct {
		key := strings.ToLower(strings.TrimRight(norm.NFKC.String(value), ".,;\x00"))
		key = withoutLeadingZeros(withoutDecimalZeros(key))
		if other, ok := seen[key]; ok && key != "" {
			const format = "the %s is spelled both %q and %q; make them the same, or more different"
			clash = fmt.Errorf(format, column, other, value)
			clashes++
			if utf8.RuneCountInString(value) == 1 && !table.IsNumber(value) {
				letters++
			}
		}
		seen[key] = value
	}
	if letters == clashes && 2*letters > len(seen) {
		return nil
	}
	return clash
}

// Values returns each sample's label as a number, or 0 if it has none.
func Values(samples []Sample) ([]float64, error) {
	values := make([]float64, len(samples))
	var cells []string
	for _, s := range samples {
		cells = append(cells, s.Label)
	}
	parse := (table.Table{}).NumberParser(cells)
	for i, cell := range cells {
		value, err := parse(cmp.Or(cell, "0"))
		if err != nil {
			return nil, fmt.Errorf("%s: its label: %w", samples[i].Name, err)
		}
		values[i] = value
	}
	return values, nil
}
