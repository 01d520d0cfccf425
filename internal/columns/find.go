package columns

import (
	"slices"
	"strconv"
	"strings"
)

// find returns the place of the column that has a name, whatever its case, its spacing and its unit, or -1.
func find(all []Column, name string) int {
	if at := slices.IndexFunc(all, func(c Column) bool { return c.Name == name }); at >= 0 {
		return at
	}
	if at := slices.IndexFunc(all, func(c Column) bool { return strings.EqualFold(c.Name, name) }); at >= 0 {
		return at
	}
	name = bareName(name)
	return slices.IndexFunc(all, func(c Column) bool { return bareName(c.Name) == name })
}

var spacing = strings.NewReplacer(" ", "", "_", "", ".", "")

// bareName returns a name without its unit, its capitals and its spacing.
func bareName(name string) string {
	name, _ = splitUnit(name)
	return strings.ToLower(spacing.Replace(name))
}

// Find returns the place of the column that has a name, or else a number from 1, or -1.
func Find(all []Column, nameOrNumber string) int {
	if nameOrNumber == "" {
		return -1
	}
	if at := find(all, nameOrNumber); at >= 0 {
		return at
	}
	if number, err := strconv.Atoi(nameOrNumber); err == nil && number >= 1 && number <= len(all) {
		return number - 1
	}
	return -1
}

// AreNumbered reports whether the columns come from files with no header.
func AreNumbered(all []Column) bool {
	for j, c := range all {
		if c.Name != strconv.Itoa(j+1) {
			return false
		}
	}
	return true
}
