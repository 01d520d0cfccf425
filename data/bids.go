package data

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// bidsSuffix matches the end of a BIDS recording's name, which its events file has in another form.
var bidsSuffix = regexp.MustCompile(`_(eeg|ieeg|emg|meg|nirs|motion|physio)$`)

// eventsBeside returns the path of the BIDS events file that goes with a recording, or "".
func eventsBeside(path string) string {
	stem := bidsSuffix.ReplaceAllString(strings.TrimSuffix(path, filepath.Ext(path)), "")
	for _, candidate := range []string{stem + "_events.tsv", filepath.Join(filepath.Dir(path), "events.tsv")} {
		if _, err := os.Stat(candidate); err == nil && candidate != path {
			return candidate
		}
	}
	return ""
}

// readBIDSEvents reads the events of a recording at some rate. Each goes by its trial_type or its value.
func readBIDSEvents(path string, rate float64) (events []event, err error) {
	t, err := readTable(path)
	if err != nil {
		return nil, err
	}
	names, rows, err := t.Under("onset")
	if err != nil {
		return nil, err
	}
	if names == nil {
		return nil, errors.New(`it has no column "onset", with each event's time in seconds`)
	}
	all := rowColumns(names, rows)
	var onsets []string
	for _, row := range all {
		onsets = append(onsets, row["onset"])
	}
	parse := t.NumberParser(onsets)
	for i, row := range all {
		known := slices.DeleteFunc([]string{row["trial_type"], row["value"]}, func(name string) bool {
			return name == "" || name == "n/a"
		})
		if len(known) == 0 || onsets[i] == "n/a" {
			continue
		}
		onset, err := parse(onsets[i])
		if err != nil {
			return nil, fmt.Errorf("line %d: its onset: %w", rows[i].Line, err)
		}
		events = append(events, event{onset * rate, known[0], known[len(known)-1]})
	}
	slices.SortStableFunc(events, compareEvents)
	return events, nil
}
