// Package columns says what each column of a text file is for: signal, clock, counter, marker, label or group.
// It goes by the column's name and by its values in several files, so that the answer holds for a whole set.
// Anything but a signal could give the labels away, and is never a feature.
package columns

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/format/table"
)

// A Role is what a column is for.
type Role string

// The roles.
const (
	Signal  Role = "signal"  // a channel, or a feature of a table
	Clock   Role = "clock"   // gives the rate, and shows gaps
	Counter Role = "counter" // numbers the rows
	Marker  Role = "marker"  // gives events
	Label   Role = "label"
	Group   Role = "group" // says who or what recording a row came from
	Other   Role = "other"
)

// A Column is one column of a set's files.
type Column struct {
	Name string `json:"name"`           // its number from 1, in files with no header
	Unit string `json:"unit,omitempty"` // from a row of units
	Role Role   `json:"role"`
	Why  Reason `json:"why,omitempty"` // it is no signal
}

// Check reports a column whose role is none of the roles.
func Check(all []Column) error {
	for _, c := range all {
		if !slices.Contains([]Role{Signal, Clock, Counter, Marker, Label, Group, Other}, c.Role) {
			return fmt.Errorf("the role of its column %q cannot be %q", c.Name, c.Role)
		}
	}
	return nil
}

// unit returns the column's unit, from its row of units or from brackets in its name.
func (c Column) unit() string {
	_, unit := splitUnit(c.Name)
	return cmp.Or(c.Unit, unit)
}

// A Look holds what one file shows of its columns.
type Look struct {
	Named    bool
	Rows     int
	columns  []Column
	evidence []evidence
	channels int // as the file states
}

// LookAt gathers the evidence of a file.
func LookAt(sheet *table.Sheet) Look {
	look := Look{Named: sheet.Named, Rows: sheet.Rows(), channels: sheet.Channels}
	look.columns = make([]Column, len(sheet.Columns))
	look.evidence = make([]evidence, len(sheet.Columns))
	for j, c := range sheet.Columns {
		look.columns[j] = Column{Name: c.Name, Unit: c.Unit}
		look.evidence[j] = evidenceOf(sheet, j)
	}
	return look
}

// LookAtValues gathers the evidence of an array's channels or features, which go by their numbers from 1.
func LookAtValues(channels [][]float64) Look {
	look := Look{Rows: len(channels[0])}
	for j, values := range channels {
		look.columns = append(look.columns, Column{Name: strconv.Itoa(j + 1)})
		look.evidence = append(look.evidence, evidenceOfNumbers(values))
	}
	return look
}

// Bare returns every column as a signal, if the file has nothing but numbers and no header to judge them by.
func Bare(sheet *table.Sheet) (all []Column, ok bool) {
	all = make([]Column, len(sheet.Columns))
	for j, c := range sheet.Columns {
		if sheet.Named || c.Holds != table.Numbers {
			return nil, false
		}
		all[j] = Column{Name: c.Name, Role: Signal}
	}
	return all, true
}

// HasNumbersForNames reports whether the header only numbers the columns, as that of pandas does.
func HasNumbersForNames(l Look) bool { return table.IsNumber(l.columns[len(l.columns)-1].Name) }

// Key is the same for files that have the same columns, in any order.
func (l Look) Key() string {
	var names []string
	for _, c := range l.columns {
		name, _ := splitUnit(c.Name)
		names = append(names, strings.ToLower(name))
	}
	slices.Sort(names)
	return strings.Join(names, "\n")
}

// UsualOrderFirst moves to the front a file that spells and orders its columns as most do.
func UsualOrderFirst(looks []Look) {
	alike := func(a Look) (count int) {
		for _, b := range looks {
			if slices.Equal(a.columns, b.columns) {
				count++
			}
		}
		return count
	}
	usual := 0
	for i, look := range looks {
		if alike(look) > alike(looks[usual]) {
			usual = i
		}
	}
	looks[0], looks[usual] = looks[usual], looks[0]
}

// A witness is one column's evidence in each of several files.
type witness []evidence

// mostly reports whether nearly all the files show something. One odd file in ten does not spoil it.
func (w witness) mostly(shows func(evidence) bool) bool {
	count := 0
	for _, e := range w {
		if shows(e) {
			count++
		}
	}
	return float64(count) >= mostlyShare*float64(len(w))
}

// always reports whether every file shows something.
func (w witness) always(shows func(evidence) bool) bool {
	return !slices.ContainsFunc(w, func(e evidence) bool { return !shows(e) })
}

func (w witness) holdOnly(contents ...table.Content) bool {
	return w.mostly(func(e evidence) bool { return slices.Contains(contents, e.holds) && !e.amounts })
}

// witnesses gathers each column of the first file from all the files, which share a Key.
func witnesses(looks []Look) []witness {
	all := make([]witness, len(looks[0].columns))
	for _, look := range looks {
		byName := newRoster(look.columns)
		for j, c := range looks[0].columns {
			at := j
			if look.columns[j].Name != c.Name {
				at = max(0, byName.take(c.Name))
			}
			all[j] = append(all[j], look.evidence[at])
		}
	}
	return all
}

// HasSignal reports whether any of the columns is a signal.
func HasSignal(all []Column) bool { return Places(all, Signal) != nil }

// Places lists the columns that have a role.
func Places(all []Column, role Role) (places []int) {
	for j, c := range all {
		if c.Role == role {
			places = append(places, j)
		}
	}
	return places
}
