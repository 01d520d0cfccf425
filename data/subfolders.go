package data

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/columns"
)

// splitColumn says whether a sample came from a train folder or a test folder.
const splitColumn = "split"

const (
	trainSide = "train"
	testSide  = "test"
	spareSide = "validation"
)

// The names of folders that are not classes.
var (
	sideNames = map[string]*regexp.Regexp{
		trainSide: regexp.MustCompile(`(?i)(^|[-_ .])train(ing)?([-_ ]?(set|data))?$`),
		testSide:  regexp.MustCompile(`(?i)(^|[-_ .])(test(ing)?|eval(uation)?|holdout)([-_ ]?(set|data))?$`),
		spareSide: regexp.MustCompile(`(?i)(^|[-_ .])(val|valid|validation|dev)([-_ ]?(set|data))?$`),
	}
	personFolder = regexp.MustCompile(`(?i)^(` + columns.PersonWords + `|vol|ppt)(\d\w*|[-_ ]\w+)$`)
	// maybePersonFolder matches S01 and p3, which could be classes too.
	maybePersonFolder = regexp.MustCompile(`(?i)^[spu][-_]?\d+$`)
	sessionFolder     = regexp.MustCompile(`(?i)^((session|sess|ses|day|visit)[-_ ]?\d\w*|(session|ses)[-_ ]\w+)$`)
	// batchFolder matches the folders that part a set in some other way than by class.
	batchFolder = regexp.MustCompile(`(?i)^(fold|batch|block|trial|take|recording)[-_ ]?\d+$`)
	// modalityFolder matches the folder in which BIDS keeps one kind of recording.
	modalityFolder = regexp.MustCompile(`^(eeg|ieeg|emg|meg|nirs|motion|beh)$`)
)

// Sides returns the column that says train or test, if the samples all came from folders or files of those names.
func Sides(samples []Sample) (column string, ok bool) {
	return splitColumn, !slices.ContainsFunc(samples, func(s Sample) bool { return !s.hasSide })
}

// sidesOf returns train or test for each name, or nil unless they are a train and a test set.
// A validation set is trained on if there is a test set, and is otherwise the test set.
func sidesOf(names []string) (sides []string) {
	for _, name := range names {
		for _, side := range []string{trainSide, testSide, spareSide} {
			if sideNames[side].MatchString(name) {
				sides = append(sides, side)
				break
			}
		}
	}
	if len(sides) < len(names) || !slices.Contains(sides, trainSide) || len(sides) < 2 {
		return nil
	}
	spare := testSide
	if slices.Contains(sides, testSide) {
		spare = trainSide
	}
	for i, side := range sides {
		if side == spareSide {
			sides[i] = spare
		}
	}
	return sides
}

func baseNames(paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}

func allMatch(pattern *regexp.Regexp, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !pattern.MatchString(name) })
}

// addSideFiles adds a folder that holds just a train file and a test file, as those of the UEA archive do.
func (s *Set) addSideFiles(ctx context.Context, top listing, opts Options) (found bool, err error) {
	paths := slices.DeleteFunc(slices.Clone(top.unknown), func(path string) bool { return extension(path) != ".ts" })
	if len(paths) == 0 {
		paths = slices.DeleteFunc(slices.Clone(top.unknown), func(path string) bool { return !isArchive(path) })
	}
	if len(paths) == 0 {
		paths = top.files
	}
	var stems []string
	for _, name := range baseNames(paths) {
		stems = append(stems, strings.TrimSuffix(name, filepath.Ext(name)))
	}
	sides := sidesOf(stems)
	if len(sides) != 2 {
		return false, nil
	}
	if sides[0] == testSide { // the training file settles the columns
		slices.Reverse(sides)
		paths = []string{paths[1], paths[0]}
	}
	for k, path := range paths {
		before := len(s.Samples)
		if err := s.addFile(ctx, path, opts); err != nil {
			return true, inFile(path, err)
		}
		for _, sample := range s.Samples[before:] {
			sample.Columns[splitColumn] = sides[k]
		}
		s.hasColumns = isText(path)
	}
	s.Form += ", in a train file and a test file"
	s.hasSides = true
	return true, nil
}

// A walk goes down through folders of sides, people, sessions and classes, in any order.
type walk struct {
	set                   *Set
	opts                  Options
	levels                []string // the columns that folders gave, outermost first
	unknown, empty, stray []string
}

// addSubfolders adds the samples in a folder's subfolders, with a column for each level of those.
func (s *Set) addSubfolders(ctx context.Context, top listing, opts Options) error {
	if slices.Contains(baseNames(top.unknown), "dataset_description.json") { // BIDS has code and derivatives too
		top.folders = slices.DeleteFunc(top.folders, func(path string) bool {
			return !strings.HasPrefix(filepath.Base(path), "sub-")
		})
	}
	w := &walk{set: s, opts: opts}
	if err := w.descend(ctx, top, map[string]string{}, nil); err != nil {
		return err
	}
	words := map[string]string{splitColumn: "side", Subject: "person", labelColumn: "class"}
	for i, level := range w.levels {
		w.levels[i] = cmp.Or(words[level], level)
	}
	s.Form = "a subfolder for each " + strings.Join(w.levels, " and ")
	if w.levels == nil {
		s.Form = "a folder of recordings"
	}
	if s.hasColumn(splitColumn) {
		s.hasSides = true
	}
	s.noteUnknown(w.unknown)
	s.noteLeftOut(w.empty, "with no samples inside")
	s.noteLeftOut(w.stray, "outside the class folders")
	return nil
}

// descend adds what lies in the folders of l.
// known has the columns that the folders above gave, and above their pattern for --paths.
func (w *walk) descend(ctx context.Context, l listing, known map[string]string, above []string) error {
	const deepest = 8
	if len(above) > deepest {
		return fmt.Errorf("its folders are more than %d deep; match the files with --paths", deepest)
	}
	insides := make([]listing, len(l.folders))
	for i, dir := range l.folders {
		inside, err := list(dir)
		if err != nil {
			return inFile(dir, err)
		}
		inside.takeCaptures(w.opts)
		insides[i] = inside
	}
	column, values := w.levelOf(baseNames(l.folders), insides, known)
	if column == labelColumn && known[labelColumn] != "" {
		if w.opts.Reading == nil {
			return inFile(l.folders[0], twoUnknownLevels(above, insides))
		}
		column = ""
		known = maps.Clone(known)
		delete(known, labelColumn)
	}
	pattern := "*"
	if column != "" {
		pattern = "{" + column + "}"
		if !slices.Contains(w.levels, column) {
			w.levels = append(w.levels, column)
		}
	}
	w.stray = append(w.stray, l.files...)
	for i, dir := range l.folders {
		inside, columns := insides[i], maps.Clone(known)
		if column != "" {
			columns[column] = values[i]
		}
		w.unknown = append(w.unknown, inside.unknown...)
		switch {
		case len(inside.files)+len(inside.folders) == 0:
			w.empty = append(w.empty, dir)
		case holdsMoreLevels(inside, columns):
			if err := w.descend(ctx, inside, columns, append(slices.Clone(above), pattern)); err != nil {
				return err
			}
		default:
			w.addSamples(dir, inside, columns)
		}
	}
	return ctx.Err()
}

// addSamples adds a folder's files, and its folders of frames, which may be named for people.
func (w *walk) addSamples(dir string, inside listing, columns map[string]string) {
	before := len(w.set.Samples)
	w.set.addEntries(dir, inside, columns, w.opts)
	if len(inside.files) == 0 && columns[Subject] == "" && allMatch(personFolder, baseNames(inside.folders)) {
		for _, video := range w.set.Samples[before:] {
			video.Columns[Subject] = filepath.Base(video.File)
		}
	}
}

// levelOf returns the column that folders of these names give, and each one's value. It is "" if they give none.
func (w *walk) levelOf(names []string, insides []listing, known map[string]string) (column string, values []string) {
	goesDeeper := slices.ContainsFunc(insides, func(l listing) bool { return len(l.files) == 0 && holdsFolders(l) })
	opts := w.opts
	labelsAreElsewhere := known[labelColumn] != "" || goesDeeper || opts.Events != nil || opts.LabelsVar != "" ||
		opts.LabelColumn != "" && opts.labelName() != labelColumn
	switch sides := sidesOf(names); {
	case sides != nil:
		return splitColumn, sides
	case allMatch(personFolder, names),
		allMatch(maybePersonFolder, names) && labelsAreElsewhere && known[Subject] == "":
		return Subject, names
	case allMatch(sessionFolder, names):
		return "session", names
	case allMatch(batchFolder, names):
		return strings.ToLower(batchFolder.FindStringSubmatch(names[0])[1]), names
	case known[Subject] != "" && allMatch(modalityFolder, names):
		return "", nil
	case len(names) == 1 && goesDeeper && len(known) == 0: // an archive unpacks into one folder
		return "", nil
	}
	return labelColumn, names
}

// holdsFolders reports whether a folder has subfolders that are not videos, or that are named as no video is.
func holdsFolders(l listing) bool {
	if len(l.folders) == 0 {
		return false
	}
	first, _ := list(l.folders[0]) // what cannot be listed is reported when it is read
	isVideo := len(first.folders) == 0 && (len(first.files) == 0 || slices.ContainsFunc(first.files, isPicture))
	return !isVideo || sidesOf(baseNames(l.folders)) != nil
}

// holdsMoreLevels tells a folder of more folders from one of samples, each of which may be a folder of frames.
func holdsMoreLevels(l listing, known map[string]string) bool {
	if known[labelColumn] == "" {
		return len(l.folders) > 0 && len(l.folders) >= len(l.files)
	}
	return len(l.files) == 0 && holdsFolders(l)
}

// twoUnknownLevels is the error for folders of which either the outer or the inner could be the classes.
func twoUnknownLevels(above []string, insides []listing) error {
	last := "*"
	if files := insides[0].files; len(files) > 0 {
		last += extension(files[0])
	}
	outer := strings.Join(above, "/")
	const format = "it is a folder within a class's folder; " +
		"say which are the classes, as with --paths '%s' or --paths '%s'"
	return fmt.Errorf(format,
		strings.Replace(outer, "{label}", "{subject}", 1)+"/{label}/"+last, outer+"/{subject}/"+last)
}
