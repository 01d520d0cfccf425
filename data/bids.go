package data

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/eeg"
	"github.com/subtend/subtend/internal/format/table"
)

// modalities are the kinds of recording that a BIDS folder is read for. Of several, the first is taken.
var modalities = []string{"eeg", "ieeg", "emg"}

// addBIDS adds the recordings of a BIDS folder, or of one subject's or one session's part of it.
func (s *Set) addBIDS(ctx context.Context, dir string, top listing, opts Options) (found bool, err error) {
	if len(top.folders) == 1 && top.files == nil && !isBelowTop(top.folders[0]) { // an archive unpacks into one
		dir = top.folders[0]
	}
	all, err := findBIDS(ctx, dir, 0)
	if err != nil {
		return true, err
	}
	recordings, others := all.ofFirstModality()
	if recordings == nil {
		return false, nil
	}
	tables, lostHeaders := map[string]sidecarTable{}, map[string]bool{}
	for _, path := range recordings {
		sample := fileSample(path, opts)
		if fault := refuseCompanion(path); fault != nil {
			header := eeg.HeaderOf(path)
			if lostHeaders[header] { // another of its companions stands for it
				continue
			}
			sample, lostHeaders[header] = sample.failing(fault), true
		}
		if err := describeBIDS(sample, tables); err != nil {
			return true, err
		}
		s.Samples = append(s.Samples, sample)
	}
	s.Form, s.isBIDS = "a BIDS folder", true
	s.noteLeftOut(others, "of another kind than the recordings")
	return true, nil
}

// bidsFiles are those in the folders of modalities, but for sidecars and companions.
type bidsFiles []string

func findBIDS(ctx context.Context, dir string, depth int) (found bidsFiles, err error) {
	const deepest = 3 // subject, session and modality
	l, err := list(dir)
	if err != nil {
		return nil, inFile(dir, err)
	}
	if modalityFolder.MatchString(nameOfFolder(dir)) {
		isMetadata := func(path string) bool { return extension(path) == ".json" }
		found = slices.DeleteFunc(slices.Concat(l.files, l.unknown), isMetadata)
	}
	for _, folder := range l.folders {
		if depth < deepest && isBelowTop(folder) {
			inside, err := findBIDS(ctx, folder, depth+1)
			if err != nil {
				return nil, err
			}
			found = append(found, inside...)
		}
	}
	return found, ctx.Err()
}

// ofFirstModality parts the recordings from the other files. A companion that has lost its header counts as one.
func (all bidsFiles) ofFirstModality() (recordings, others []string) {
	for _, modality := range modalities {
		others = nil
		for _, path := range all {
			entities, suffix := entitiesOf(path)
			if entities["sub"] != "" && suffix == modality && (hasEvents(path) || refuseCompanion(path) != nil) {
				recordings = append(recordings, path)
			} else {
				others = append(others, path)
			}
		}
		if recordings != nil {
			break
		}
	}
	return recordings, others
}

// describeBIDS gives a recording a column for each entity in its name, and those that the
// tables of participants and of sessions have for it. tables holds those that have been read.
func describeBIDS(sample Sample, tables map[string]sidecarTable) error {
	entities, _ := entitiesOf(sample.File)
	for key, value := range entities {
		switch key {
		case "sub":
			sample.Columns[Subject] = "sub-" + value
		case "ses":
			sample.Columns["session"] = "ses-" + value
		case Recording: // that column names the file
		default:
			sample.Columns[table.ColumnName(key)] = value
		}
	}
	for _, about := range []struct{ suffix, idColumn, entity string }{
		{"sessions", "session_id", "ses"},
		{"participants", "participant_id", "sub"},
	} {
		path := sidecarOf(sample.File, about.suffix)
		if _, isRead := tables[path]; path != "" && !isRead {
			t, err := readSidecar(path, about.idColumn)
			if err != nil {
				return err
			}
			tables[path] = t
		}
		idColumn := table.ColumnName(about.idColumn)
		for _, row := range tables[path].rows {
			if strings.TrimPrefix(row[idColumn], about.entity+"-") != entities[about.entity] {
				continue
			}
			for name, value := range row {
				if name != idColumn && name != Recording && value != "" && sample.Columns[name] == "" {
					sample.Columns[name] = value
				}
			}
		}
	}
	return nil
}

// checkEventFiles tells of the recordings of a BIDS folder that gave no epoch, or were cut without an events.tsv.
// One that has neither epochs nor that file has a fault, if others of its task have theirs.
func (s *Set) checkEventFiles(recordings []Sample) {
	gaveEpochs, taskHasFiles := map[string]bool{}, map[string]bool{}
	for _, sample := range s.Samples {
		gaveEpochs[sample.File] = true
	}
	for _, r := range recordings {
		taskHasFiles[r.Columns["task"]] = taskHasFiles[r.Columns["task"]] || eventsBeside(r.File) != ""
	}
	var unused, byMarkers []string
	for _, r := range recordings {
		switch lacksFile := taskHasFiles[r.Columns["task"]] && eventsBeside(r.File) == ""; {
		case lacksFile && !gaveEpochs[r.File]:
			const format = "its %s_events.tsv is missing, and others of its task have theirs; put that file beside it"
			stem := bidsSuffix.ReplaceAllString(stemOf(filepath.Base(r.File)), "")
			s.Samples = append(s.Samples, r.failing(fmt.Errorf(format, stem)))
		case lacksFile:
			byMarkers = append(byMarkers, r.File)
		case !gaveEpochs[r.File]:
			unused = append(unused, r.File)
		}
	}
	s.noteLeftOut(unused, "with no epoch in it")
	if byMarkers != nil {
		const format = "%d recordings, such as %s, have no events.tsv, and are cut at their own markers"
		s.note(format, len(byMarkers), byMarkers[0])
	}
}
