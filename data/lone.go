package data

import (
	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/format/table"
)

// A loneFile is the one file that a set was opened from. It can be described without being read again.
type loneFile struct {
	path    string
	file    *file   // if it stays open
	markers []event // if it is text
}

func (l *loneFile) keepMarkers(sheet *table.Sheet, opts Options) {
	uses, _ := opts.usesOf(sheet, rowsOf) // a fault is reported when the sheet becomes a recording
	l.markers, _ = eventsOf(sheet, columns.Having(uses, columns.Marker))
}

// Variables lists those of the file that the set was opened from, as the function Variables does. A folder has none.
func (s *Set) Variables() []Variable {
	if s.lone.file == nil || !hasVariables(s.lone.path) {
		return nil
	}
	return listVariables(s.lone.file.root, "", nil)
}

// Events counts those of the file that the set was opened from, as the function Events does. A folder has none.
func (s *Set) Events() (map[string]int, error) {
	switch path := s.lone.path; {
	case path == "":
		return nil, nil
	case isText(path) && eventsBeside(path) == "":
		return countEvents(s.lone.markers), nil
	default:
		return Events(path)
	}
}
