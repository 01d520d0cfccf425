package columns

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/format/table"
)

// A Use is one column of a file, as a column of its set.
type Use struct {
	Column
	Place int     // in the file
	Scale float64 // turns its values into the set's unit
}

// Uses gives each column its own place.
func Uses(all []Column) []Use {
	uses := make([]Use, len(all))
	for j, c := range all {
		uses[j] = Use{c, j, 1}
	}
	return uses
}

// Having returns the uses that have a role. The result may be uses itself.
func Having(uses []Use, role Role) (some []Use) {
	if !slices.ContainsFunc(uses, func(u Use) bool { return u.Role != role }) {
		return uses
	}
	for _, use := range uses {
		if use.Role == role {
			some = append(some, use)
		}
	}
	return some
}

// Match finds a set's columns in one file: by name if both have names, and otherwise by place. The file
// must have every signal. Where the set's columns do not account for the file's, own judges those.
func Match(set []Column, sheet *table.Sheet, own func() []Column) ([]Use, error) {
	if sheet.Named && !AreNumbered(set) {
		return matchNames(set, sheet, own)
	}
	if !sheet.Named && len(sheet.Columns) == len(set) && hasLayout(set, sheet) {
		return Uses(set), nil
	}
	wanted := Places(set, Signal)
	uses := Uses(WithoutConstants(own(), sheet, func(signals int) bool { return signals == len(wanted) }))
	found := len(Having(uses, Signal))
	switch {
	case found == len(wanted):
	case len(sheet.Columns) == len(set) && sheet.Named && hasLayout(set, sheet):
		return Uses(set), nil
	case len(sheet.Columns) == len(wanted) && !sheet.Named && !TakesClock(set, sheet, uses):
		for j := range uses {
			uses[j].Role = Signal
		}
	default:
		const format = "it has %d columns of signal, and the other files have %d; pick them with --channels"
		return nil, fmt.Errorf(format, found, len(wanted))
	}
	for j := range uses {
		if uses[j].Role == Signal {
			uses[j].Column, wanted = set[wanted[0]], wanted[1:]
		}
	}
	return uses, nil
}

// TakesClock reports whether some signals of a file with no header include
// one that steps as a clock does, in the place where the set has its clock.
func TakesClock(set []Column, sheet *table.Sheet, signals []Use) bool {
	return slices.ContainsFunc(signals, func(u Use) bool {
		wasClock := u.Place < len(set) && (set[u.Place].Role == Clock || set[u.Place].Role == Counter)
		return wasClock && evidenceOf(sheet, u.Place).even
	})
}

// hasLayout reports whether a file has its clocks, counters and markers where the set has them.
func hasLayout(set []Column, sheet *table.Sheet) bool {
	for j, c := range set {
		switch {
		case c.Role == Clock || c.Role == Counter:
			e := evidenceOf(sheet, j)
			if e.holds == table.Numbers && !e.rising && !e.constant {
				return false
			}
		case c.Role == Marker || c.Why == whyHeld:
			if evidenceOf(sheet, j).busy {
				return false
			}
		}
	}
	return true
}

// WithoutConstants leaves out the signals that never change in a file, if it has just so many more than it
// should. One file cannot show whether such a column is a dead channel or a label, but the count can.
func WithoutConstants(judged []Column, sheet *table.Sheet, fits func(signals int) bool) []Column {
	if fits(len(Places(judged, Signal))) {
		return judged
	}
	fewer := slices.Clone(judged)
	for _, j := range Places(judged, Signal) {
		if evidenceOf(sheet, j).constant {
			fewer[j].Role, fewer[j].Why = Label, whyHeld
		}
	}
	if fits(len(Places(fewer, Signal))) {
		return fewer
	}
	return judged
}

// Missing is the error for a file that lacks one of the set's signals.
type Missing struct {
	Name string
	Has  []string
	Cure string
}

func (m Missing) Error() string {
	return fmt.Sprintf("it has no column %q; it has %.300s. %s", m.Name, strings.Join(m.Has, ", "), m.Cure)
}

// A roster gives out columns by name, each of them once, in a time that does not grow with their number.
type roster struct {
	all    []Column
	taken  []bool
	places [len(spellings)]map[string][]int // each is made when it is first needed
}

// spellings are the forms in which names are compared, the strictest first.
var spellings = [...]func(string) string{
	func(name string) string { return name },
	strings.ToLower,
	func(name string) string {
		name, _ = splitUnit(name)
		return strings.ToLower(spacing.Replace(name))
	},
}

func newRoster(all []Column) *roster { return &roster{all: all, taken: make([]bool, len(all))} }

// take returns the place of the first free column that has a name, whatever its case, its spacing and its unit, or -1.
func (r *roster) take(name string) int {
	for k, spell := range spellings {
		if r.places[k] == nil {
			r.places[k] = make(map[string][]int, len(r.all))
			for at, c := range r.all {
				key := spell(c.Name)
				r.places[k][key] = append(r.places[k][key], at)
			}
		}
		key := spell(name)
		for n, at := range r.places[k][key] {
			if !r.taken[at] {
				r.taken[at], r.places[k][key] = true, r.places[k][key][n+1:]
				return at
			}
		}
	}
	return -1
}

func matchNames(set []Column, sheet *table.Sheet, own func() []Column) (uses []Use, err error) {
	has := make([]Column, len(sheet.Columns))
	var names []string
	for j, c := range sheet.Columns {
		has[j] = Column{Name: c.Name, Unit: c.Unit}
		names = append(names, c.Name)
	}
	free := newRoster(has)
	for j, c := range set {
		at := j
		if j >= len(has) || has[j].Name != c.Name || free.taken[j] {
			at = free.take(c.Name)
		}
		if at < 0 && c.Role == Signal {
			return nil, Missing{c.Name, names, "Rename them, or list them in the right order with --channels"}
		}
		if at < 0 {
			continue
		}
		free.taken[at] = true
		use := Use{has[at], at, 1}
		use.Role, use.Why = c.Role, c.Why
		if c.Role == Signal {
			if use, err = use.as(c); err != nil {
				return nil, err
			}
		}
		uses = append(uses, use)
	}
	if len(uses) == len(has) {
		return uses, nil
	}
	for _, use := range Uses(own()) { // its clock or its marker may go by another name
		if !free.taken[use.Place] && use.Role != Signal {
			uses = append(uses, use)
		}
	}
	return uses, nil
}

// as makes a file's column serve as one of the set's, in the set's unit.
func (u Use) as(c Column) (Use, error) {
	scale, ok := conversion(u.unit(), c.unit())
	if !ok {
		const format = "its column %q is in %s, and that of the other files is in %s; convert it"
		return u, fmt.Errorf(format, u.Name, u.unit(), c.unit())
	}
	return Use{c, u.Place, scale}, nil
}

// InPlaceOf makes the columns that a user listed serve as so many wanted ones, in the units of those.
// They go by name if they have all the wanted names, and otherwise in order.
func InPlaceOf(wanted []Column, listed []Use) (uses []Use, err error) {
	has := make([]Column, len(listed))
	for k, use := range listed {
		has[k] = use.Column
	}
	free := newRoster(has)
	places := make([]int, len(wanted))
	for k, c := range wanted {
		places[k] = free.take(c.Name)
	}
	hasNames := !slices.Contains(places, -1)
	uses = make([]Use, len(wanted))
	for k, c := range wanted {
		use := listed[k]
		if hasNames {
			use = listed[places[k]]
		}
		if uses[k], err = use.as(c); err != nil {
			return nil, err
		}
	}
	return uses, nil
}

// Listed returns the columns of a recording that a user listed, by name or by number from 1.
// Under a header, numbers count the signals. With none, they count all the columns.
func Listed(sheet *table.Sheet, list []string) (uses []Use, err error) {
	look := LookAt(sheet)
	signals := Places(Judge([]Look{look}, Recording), Signal)
	// A sensor at rest may look like a label, and the count of signals is in doubt from there on.
	withHeld := Places(Judge([]Look{look}, Samples), Signal)
	for _, name := range list {
		at := Find(look.columns, name)
		if number, err := strconv.Atoi(name); err == nil && sheet.Named {
			if number < 1 || number > min(len(signals), len(withHeld)) || signals[number-1] != withHeld[number-1] {
				return nil, fmt.Errorf("its first rows show no signal number %d; give --channels names", number)
			}
			at = signals[number-1]
		}
		if at < 0 {
			var names []string
			for _, c := range look.columns {
				names = append(names, c.Name)
			}
			return nil, Missing{name, names, "List some of those with --channels"}
		}
		if sheet.Columns[at].Holds != table.Numbers {
			return nil, fmt.Errorf("its column %q does not hold numbers; list another with --channels", name)
		}
		use := Use{look.columns[at], at, 1}
		use.Role = Signal
		uses = append(uses, use)
	}
	return uses, nil
}

// CheckTurns refuses a recording whose rows take turns between sensors, as a word on each shows.
// Read as one, its channels would jump from one sensor to the other on every row.
func CheckTurns(sheet *table.Sheet, uses []Use) error {
	const rowsLooked, mostSensors = 24, 4
	for _, use := range uses {
		if use.Role == Label || sheet.Columns[use.Place].Holds != table.Words || sheet.Rows() < rowsLooked {
			continue
		}
		var words []string
		for row := range rowsLooked {
			words = append(words, sheet.Cells(row).Cell(use.Place))
		}
		for period := 2; period <= mostSensors; period++ {
			if words[0] != words[1] && slices.Equal(words[period:], words[:rowsLooked-period]) {
				const format = "its rows take turns between %q and %q, in column %d; " +
					"put each time sample on one row, or name that column with --label if it holds labels"
				return fmt.Errorf(format, words[0], words[1], use.Place+1)
			}
		}
	}
	return nil
}
