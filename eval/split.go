package eval

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/data"
)

// A Split is a way to hold samples out. The zero Split follows train and test folders if the set came in
// those. Otherwise it is by:subject where there are several people, and else kfold:5 over whole recordings.
type Split struct {
	kind     string // by, kfold, holdout or given
	column   string // or several, joined by commas
	folds    int
	fraction float64

	// These are of the kfold that stands in for the zero Split.
	isDefault bool
	together  string // the column of recordings, whose samples stay in one fold
	people    string // another such column, which may be one of people
	objection string // why its score would mislead
}

const defaultFolds = 5

// ParseSplit reads by:COLUMN, kfold:K, holdout:FRACTION or given:COLUMN.
func ParseSplit(text string) (Split, error) {
	kind, value, _ := strings.Cut(text, ":")
	s := Split{kind: strings.ToLower(strings.TrimSpace(kind))}
	value = strings.TrimSpace(value)
	switch s.kind {
	case "by", "given":
		s.column = strings.Join(columnList(value), ",")
		if s.column == "" {
			return s, fmt.Errorf("%s needs a column, as in by:subject or given:split", s.kind)
		}
	case "kfold":
		if s.folds, _ = strconv.Atoi(value); s.folds < 2 {
			return s, fmt.Errorf("kfold needs 2 or more folds, as in kfold:5, not %q", value)
		}
	case "holdout":
		if s.fraction, _ = strconv.ParseFloat(value, 64); !(s.fraction > 0 && s.fraction < 1) {
			return s, fmt.Errorf("holdout needs a share between 0 and 1, as in holdout:0.2, not %q", value)
		}
	default:
		if text != "" {
			return s, fmt.Errorf("the split %q is not by:COLUMN, kfold:K, holdout:FRACTION or given:COLUMN", text)
		}
	}
	return s, nil
}

func (s Split) String() string {
	switch s.kind {
	case "":
		return ""
	case "kfold":
		return fmt.Sprint("kfold:", s.folds)
	case "holdout":
		return fmt.Sprint("holdout:", s.fraction)
	}
	return s.kind + ":" + s.column
}

// IsRandom reports whether the split depends on the seed, so that it can be repeated.
func (s Split) IsRandom() bool { return s.kind == "kfold" || s.kind == "holdout" }

// A fold is one division of the samples.
type fold struct {
	name        string
	train, test []int
	examples    []int // held out too, and given to the model with their labels
	// group is shared by the folds that test one person, or other group. It is empty if the split knows of none.
	group string
}

// divide cuts the study's samples into folds.
func (st *study) divide(repeats int) ([]fold, error) {
	if st.within != nil {
		return st.divideWithin(repeats)
	}
	folds, split, err := st.divideSome(st.usable, repeats)
	st.split = split
	return folds, err
}

// divideWithin runs the split inside each value of the columns of Options.Within.
// It passes over a value that cannot be split, unless none can.
func (st *study) divideWithin(repeats int) (all []fold, failure error) {
	values, members := membersOf(st.within, st.usable)
	for _, value := range values {
		folds, _, err := st.divideSome(members[value], repeats)
		if st.values == nil && slices.Max(st.labels(members[value]).Counts()) == len(members[value]) {
			folds, err = nil, errors.New("its samples are all of one class")
		}
		if err != nil {
			st.note("%s %s is left out, as %v", st.withinColumns, value, err)
			failure = cmp.Or(failure, fmt.Errorf("within %s %s: %w", st.withinColumns, value, err))
		}
		for _, f := range folds {
			f.name, f.group = value+"/"+f.name, value
			all = append(all, f)
		}
	}
	if all == nil {
		return nil, failure
	}
	return all, nil
}

// divideSome cuts some samples into folds. It returns the split as it was carried out.
func (st *study) divideSome(all []int, repeats int) (folds []fold, s Split, err error) {
	switch s = st.split; s.kind {
	case "by":
		folds = st.byGroup(all, len(all))
	case "given":
		test := slices.DeleteFunc(slices.Clone(all), func(i int) bool { return !st.isTest[i] })
		folds = []fold{st.holdOut("test", all, test)}
	default:
		if s.folds, err = st.foldsFor(all); err != nil {
			return nil, s, err
		}
		for r := range repeats {
			more := st.kfold(all, s.folds, st.rng(r))
			if s.kind == "holdout" {
				more = []fold{st.holdOut("", all, st.share(all, s.fraction, 0, 1, st.rng(r)))}
			}
			for _, f := range more {
				f.name = strconv.Itoa(len(folds) + 1)
				folds = append(folds, f)
			}
		}
	}
	for _, f := range folds {
		if len(f.train) == 0 && len(f.test) < len(all) {
			const format = "%s leaves 0 samples to train on, as each is a copy of a test sample or overlaps one; " +
				"test on other recordings"
			return nil, s, fmt.Errorf(format, s)
		}
		if len(f.train) == 0 || len(f.test) == 0 {
			const format = "%s leaves %d samples to train on and %d to test"
			return nil, s, fmt.Errorf(format, s, len(f.train), len(f.test))
		}
	}
	return folds, s, nil
}

// foldsFor checks that some samples have enough units to deal out. The default makes do with fewer folds.
func (st *study) foldsFor(all []int) (int, error) {
	s := st.split
	if s.objection != "" {
		return 0, errors.New(s.objection)
	}
	units := len(slices.Concat(st.units(all, st.rng(0))...))
	if s.isDefault && units < len(all) {
		keys := make([]string, len(st.unit))
		for i, unit := range st.unit {
			keys[i] = strconv.Itoa(unit)
		}
		lonely := st.classInOneOf(all, keys)
		if lonely != "" && units <= len(st.classes) || units < 2 {
			const format = "the samples of %q are all copies, or cut from one recording, so none can be held out; " +
				"add recordings, or mark stretches with pauses between them by start and end in a manifest"
			return 0, fmt.Errorf(format, cmp.Or(lonely, st.classes[0]))
		}
		if lonely != "" {
			const format = "the samples of %q are all copies, or cut from one recording, " +
				"so it is never learnt when tested"
			st.note(format, lonely)
		}
		s.folds = min(s.folds, units)
	}
	if s.folds > units {
		return 0, fmt.Errorf("%s needs %d different samples or recordings, and there are %d", s, s.folds, units)
	}
	return s.folds, nil
}

// innerFolds divides training samples for tuning, keeping the same groups apart as the outer split.
func (st *study) innerFolds(train []int) []fold {
	const mostGroupFolds, plainFolds = 8, 5
	folds := st.byGroup(train, mostGroupFolds)
	if len(folds) < 2 {
		folds = st.kfold(train, plainFolds, st.rng(-1))
	}
	return slices.DeleteFunc(folds, func(f fold) bool { return len(f.train) == 0 || len(f.test) == 0 })
}

func (st *study) rng(stream int) *rand.Rand { return rand.New(rand.NewPCG(st.seed, uint64(stream))) }

// holdOut makes a fold that trains on all the samples but the test samples and their copies.
func (st *study) holdOut(name string, all, test []int) fold {
	held := map[int]bool{}
	for _, i := range test {
		held[st.unit[i]] = true
	}
	slices.Sort(test)
	train := slices.DeleteFunc(slices.Clone(all), func(i int) bool { return held[st.unit[i]] })
	return fold{name: name, train: train, test: test}
}

// byGroup holds out each group in turn, or several at a time if there are more than most.
func (st *study) byGroup(all []int, most int) (folds []fold) {
	if st.groups == nil {
		return nil
	}
	names, members := membersOf(st.groups, all)
	tests := make([][]int, min(most, len(names)))
	for g, name := range names {
		tests[g%len(tests)] = append(tests[g%len(tests)], members[name]...)
	}
	for g, test := range tests {
		f := st.holdOut(names[g], all, test)
		f.group = f.name
		folds = append(folds, f)
	}
	return folds
}

// membersOf parts some samples by their keys, which it lists in natural order.
func membersOf(keys []string, all []int) (names []string, members map[string][]int) {
	members = map[string][]int{}
	for _, i := range all {
		if members[keys[i]] == nil {
			names = append(names, keys[i])
		}
		members[keys[i]] = append(members[keys[i]], i)
	}
	slices.SortStableFunc(names, data.CompareNatural)
	return names, members
}

// units gathers each sample with its copies, and shuffles those units within each class.
func (st *study) units(all []int, rng *rand.Rand) (byClass [][][]int) {
	byClass = make([][][]int, max(1, len(st.classes)))
	copies := map[int][]int{}
	for _, i := range all {
		copies[st.unit[i]] = append(copies[st.unit[i]], i)
	}
	for _, i := range all {
		if unit := copies[st.unit[i]]; unit[0] == i {
			byClass[st.class[i]] = append(byClass[st.class[i]], unit)
		}
	}
	for _, units := range byClass {
		rng.Shuffle(len(units), func(a, b int) { units[a], units[b] = units[b], units[a] })
	}
	return byClass
}

// kfold deals the units out like cards, class after class.
func (st *study) kfold(all []int, k int, rng *rand.Rand) (folds []fold) {
	if k == 0 {
		return nil
	}
	tests := make([][]int, k)
	for u, unit := range slices.Concat(st.units(all, rng)...) {
		tests[u%k] = append(tests[u%k], unit...)
	}
	for _, test := range tests {
		folds = append(folds, st.holdOut("", all, test))
	}
	return folds
}

// share draws a fraction of each class's units: at least atLeast of them, and leaving at least spare.
// Rounding carries over from class to class, so that the total is right.
func (st *study) share(all []int, fraction float64, atLeast, spare int, rng *rand.Rand) (drawn []int) {
	owed := 0.0
	for _, units := range st.units(all, rng) {
		owed += fraction * float64(len(units))
		n := max(0, min(max(int(math.Round(owed)), atLeast), len(units)-spare))
		owed -= float64(n)
		drawn = append(drawn, slices.Concat(units[:n]...)...)
	}
	slices.Sort(drawn)
	return drawn
}

// columnList reads the names of columns, with commas between them.
func columnList(text string) (names []string) {
	for name := range strings.SplitSeq(strings.ToLower(text), ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}
