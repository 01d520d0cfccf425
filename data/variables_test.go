package data

import (
	"slices"
	"testing"

	"github.com/subtend/subtend/internal/format/tree"
	. "github.com/subtend/subtend/internal/testkit"
)

func TestStructArrays(t *testing.T) {
	for _, name := range []string{"structs.mat", "structs73.mat"} {
		inFolder(t, files{name: gunzipped(name)})
		for _, variable := range []string{"trials.data", ""} {
			got := Must(labelsAndEnds(t, name, Options{Var: variable, Labels: name, LabelsVar: "trials.label"}))
			if got != "up=5 down=6 up=7" {
				t.Errorf("%s with --var %q gives %s", name, variable, got)
			}
		}
		for _, variable := range []string{"trials{2}.data", "trials(2).data", "trials.data{2}"} {
			checkArray(t, variable, Must(ReadArray(t.Context(), name, Options{Var: variable})), "[2 3] [1 2 3 4 5 6]")
		}
		_, err := labelsAndEnds(t, name, Options{Labels: name})
		Refuses(t, err, "pick one with --labels-var: trials.label, trials.subject")
		isField := func(v Variable) bool { return v.Path == "trials.label" }
		if listed := Must(Variables(t.Context(), name)); !slices.ContainsFunc(listed, isField) {
			t.Errorf("trials.label is not among %v", listed)
		}
	}
}

func structNode(fields ...*tree.Node) *tree.Node {
	return &tree.Node{Kind: tree.Record, Type: "struct", Children: fields}
}

func structArray(name string, records ...*tree.Node) *tree.Node {
	return &tree.Node{Name: name, Kind: tree.List, Type: "struct", Shape: []int{1, len(records)}, Children: records}
}

func TestNestedStructArraysRunInTurn(t *testing.T) {
	trial := func(length int) *tree.Node { return structNode(matMatrix("data", counting(length))) }
	root := structNode(structArray("people",
		structNode(structArray("trials", trial(2), trial(3))),
		structNode(structArray("trials", trial(4))),
	))
	var lengths []int
	for _, entry := range Must(pick(root, "", samplesFlag, holdsSamples)).Children {
		lengths = append(lengths, entry.Shape[0])
	}
	if !slices.Equal(lengths, []int{2, 3, 4}) {
		t.Errorf("the lengths are %v", lengths)
	}
}

func TestNpzVariablesAreNotReplacedByNeighbours(t *testing.T) {
	pickled := func(shape string) []byte {
		return npyWithHeader("{'descr': '|O', 'fortran_order': False, 'shape': "+shape+", }", "pickle")
	}
	stack, vector := npyFile(counting(2, 3, 4)), npyFile(counting(2))
	for want, members := range map[string]files{
		"y (pickled Python objects) cannot be read; save text with .astype(str)": {
			"X": stack, "y": pickled("(2,)"), "subject": vector,
		},
		"gesture (pickled Python objects) cannot be read": {"X": stack, "gesture": pickled("(2,)"), "subject": vector},
		"pick it with --var: features":                    {"clips": pickled("(2,)"), "features": stack, "y": vector},
		"y is float64 (5); save it with one label": {
			"X": stack, "y": npyFile(counting(5)), "subject": vector,
		},
	} {
		inFolder(t, files{"a.npz": npzFile(members)})
		_, err := labelsAndEnds(t, "a.npz", Options{Labels: "a.npz"})
		Refuses(t, err, want)
	}
	for why, members := range map[string]files{
		"the shapes rule them out": {"clips": stack, "gesture": vector, "settings": pickled("()")},
		"the names rule them out":  {"X": stack, "y": vector, "notes": pickled("(2,)")},
	} {
		inFolder(t, files{"a.npz": npzFile(members)})
		if got, err := labelsAndEnds(t, "a.npz", Options{Labels: "a.npz"}); got != "0=11 1=23" {
			t.Errorf("%s, and yet it gives %s, %v", why, got, err)
		}
	}
}

func TestMatlabObjectsAreNotReplacedByNeighbours(t *testing.T) {
	object := func(name, class string) *tree.Node {
		n := tree.FromMatlabObject(class)
		n.Name = name
		return n
	}
	one := func(name string) *tree.Node { return matMatrix(name, counting(1, 1)) }
	twoLabels := func(n *tree.Node) bool { return labelCount(n) == 2 }
	subject := matMatrix("subject", counting(1, 2))
	withString := structArray("s", structNode(one("g")), structNode(object("g", "string")))
	withEmpty := structArray("s", structNode(matMatrix("g", counting(0, 0))), structNode(one("g")))
	for want, variable := range map[string]*tree.Node{
		"g (MATLAB categorical) cannot be read; convert it with cellstr": object("g", "categorical"),
		"s.g{2} (MATLAB string) cannot be read":                          withString,
		"s.g{1} is empty":                                                withEmpty,
	} {
		_, err := pick(structNode(variable, subject), "", "--labels-var", twoLabels)
		Refuses(t, err, want)
	}
	_, err := pick(structNode(object("t", "table"), subject), "", samplesFlag, holdsSamples)
	Refuses(t, err, "table2array")
	harmless := structNode(object("note", "string"), object("f", "function_handle"), subject)
	if got := Must(pick(harmless, "", samplesFlag, holdsSamples)); got != subject {
		t.Errorf("picked %s", got.Name)
	}
}

func TestLevel5ObjectsAreListedByClass(t *testing.T) {
	text := func(four string) []byte { return pack(uint32(4<<16|1), four) }
	const opaque = 17
	body := pack([]uint32{6, 8, opaque, 0}, text("kind"), text("MCOS"), []uint32{1, 6}, "string\x00\x00")
	inFolder(t, files{"a.mat": pack(plainMAT([3]int32{2, 3, 2}), []uint32{14, uint32(len(body))}, body)})
	_, err := ReadArray(t.Context(), "a.mat", Options{Var: "kind"})
	Refuses(t, err, "a.mat: kind (MATLAB string) cannot be read; convert it with cellstr")
}
