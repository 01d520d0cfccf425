package nd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Role says what runs along an axis.
type Role string

// The roles. A radar's chirps are its slow time, and the samples within one chirp its fast time.
const (
	Time     Role = "time"
	Channel  Role = "channel"
	Doppler  Role = "doppler"
	RangeBin Role = "range"
	Chirp    Role = "chirp"
	Sample   Role = "sample"
	Row      Role = "row"
	Column   Role = "column"
)

var allRoles = []Role{Time, Channel, Doppler, RangeBin, Chirp, Sample, Row, Column}

// An Axis describes one axis of an Array.
type Axis struct {
	Role  Role     `json:"role"`            // empty if nothing has said
	Names []string `json:"names,omitempty"` // of each entry, such as the channels, if they have any
}

// AxesOf returns an axis for each role.
func AxesOf(roles ...Role) []Axis {
	axes := make([]Axis, len(roles))
	for i, role := range roles {
		axes[i].Role = role
	}
	return axes
}

// CheckRoles refuses an unknown role, and a second axis of time.
func CheckRoles(roles []Role) error {
	for i, role := range roles {
		if !slices.Contains(allRoles, role) {
			return fmt.Errorf("an axis cannot be %q; the roles are %s", role, RolesText(allRoles, ", "))
		}
		if role == Time && slices.Contains(roles[:i], Time) {
			return fmt.Errorf("only one axis can be %s", Time)
		}
	}
	return nil
}

// RolesText joins the names of roles.
func RolesText(roles []Role, separator string) string {
	words := make([]string, len(roles))
	for i, role := range roles {
		words[i] = string(role)
	}
	return strings.Join(words, separator)
}

// Axis describes axis i. It is the zero Axis if nothing is known.
func (a Array) Axis(i int) Axis {
	if i < 0 || i >= len(a.Axes) {
		return Axis{}
	}
	return a.Axes[i]
}

// StatesTime reports whether the array itself says which of its axes is time.
func (a Array) StatesTime() bool {
	return slices.ContainsFunc(a.Axes, func(axis Axis) bool { return axis.Role == Time || axis.Role == Chirp })
}

// Roles returns the role of each axis. Those that are not stated follow the standard
// order, which is time for a vector, channel x time for a matrix, and time x row x column for frames.
func (a Array) Roles() []Role {
	roles := make([]Role, len(a.Shape))
	var blank []int
	for i := range roles {
		roles[i] = a.Axis(i).Role
		if roles[i] == "" {
			blank = append(blank, i)
		}
	}
	if len(blank) > 0 && !a.StatesTime() {
		if timeComesLast(len(roles)) {
			roles[blank[len(blank)-1]] = Time
			blank = blank[:len(blank)-1]
		} else {
			roles[blank[0]] = Time
			blank = blank[1:]
		}
	}
	for _, i := range blank {
		roles[i] = Channel
	}
	if n := len(blank); n >= 2 {
		roles[blank[n-2]] = Row
		roles[blank[n-1]] = Column
	}
	return roles
}

// timeComesLast is the standard order's rule: time runs along a matrix's columns, and frames follow one another.
func timeComesLast(axes int) bool { return axes <= 2 }

// WithRoles returns the array with a role for each of its axes. They keep their names.
func (a Array) WithRoles(roles ...Role) Array {
	axes := AxesOf(roles...)
	for i := range axes {
		axes[i].Names = a.Axis(i).Names
	}
	a.Axes = axes
	return a
}

// TimeAxis returns the axis of time, or else that of chirps, or -1 if there is neither.
func (a Array) TimeAxis() int { return timeAxisOf(a.Roles()) }

func timeAxisOf(roles []Role) int {
	if at := slices.Index(roles, Time); at >= 0 {
		return at
	}
	return slices.Index(roles, Chirp)
}

// StandardOrder lists the axes as the standard order has them. Time is last in a matrix, and otherwise first.
// Channels come next, and the samples of a chirp last. Axes with no time among them stay as they are.
func StandardOrder(roles []Role) []int {
	order := Range(len(roles))
	time := timeAxisOf(roles)
	if time < 0 {
		return order
	}
	const first, early, middle, late, last = 0, 1, 2, 3, 4
	place := func(axis int) int {
		switch {
		case axis == time && timeComesLast(len(roles)):
			return last
		case axis == time:
			return first
		case roles[axis] == Channel:
			return early
		case roles[axis] == Sample:
			return late
		}
		return middle
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(place(a), place(b)) })
	return order
}

// Standard returns a well-shaped array with its axes in the standard order.
func (a Array) Standard() Array { return a.Permute(StandardOrder(a.Roles())) }

// IsStandard reports whether the axes are in the standard order.
func (a Array) IsStandard() bool { return slices.IsSorted(StandardOrder(a.Roles())) }

// Permute reorders the axes of a well-shaped array, so that axis i of the result is axis order[i] of a.
// Each axis takes its role and its names along.
func (a Array) Permute(order []int) Array {
	if slices.IsSorted(order) {
		return a
	}
	out := a.Map(Pick(a.Shape, order), func(x []float64) []float64 { return permuted(x, a.Shape, order) })
	if a.Axes != nil {
		out.Axes = Pick(a.Axes, order)
	}
	return out
}

// MoveAxis moves one axis of a well-shaped array to another place, and leaves the rest in their order.
func (a Array) MoveAxis(from, to int) Array {
	others := slices.Delete(Range(len(a.Shape)), from, from+1)
	return a.Permute(slices.Insert(others, to, from))
}

func permuted(x []float64, shape, order []int) []float64 {
	all := Range(len(shape))
	if cut := order[0]; slices.Equal(order, slices.Concat(all[cut:], all[:cut])) { // a rotation is one transpose
		rows := product(shape[:cut])
		return (&Matrix{Rows: rows, Cols: len(x) / rows, Data: x}).T().Data
	}
	out := make([]float64, 0, len(x))
	var gather func(order []int, offset int)
	gather = func(order []int, offset int) {
		stride := product(shape[order[0]+1:])
		for i := range shape[order[0]] {
			if len(order) == 1 {
				out = append(out, x[offset+i*stride])
			} else {
				gather(order[1:], offset+i*stride)
			}
		}
	}
	gather(order, 0)
	return out
}

func product(sizes []int) int {
	total := 1
	for _, n := range sizes {
		total *= n
	}
	return total
}

// Pick returns the entries at the given places, in that order.
func Pick[T any](all []T, places []int) []T {
	some := make([]T, len(places))
	for i, at := range places {
		some[i] = all[at]
	}
	return some
}
