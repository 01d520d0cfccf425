package data

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/table"
)

// leadingWord matches a name such as wave_01.csv, and gives the word, its separator and the extension.
var leadingWord = regexp.MustCompile(`^(_?\pL+)([-_. ]).+(\.\w+)$`)

// A naming is the way in which all the files of a set start with one of a few words.
type naming struct {
	words   []string // in order
	rest    string   // what follows the word in a pattern, as in "_*.csv"
	crosses bool     // every word is found in several folders
}

// namingOf reports false unless there are several words, and each starts the names of several files.
func namingOf(samples []Sample) (n naming, ok bool) {
	files, folders := map[string]int{}, map[string]map[string]bool{}
	seen := map[string]bool{}
	for _, sample := range samples {
		if seen[sample.File] {
			continue
		}
		seen[sample.File] = true
		match := leadingWord.FindStringSubmatch(filepath.Base(sample.File))
		if match == nil {
			return n, false
		}
		word, rest := match[1], match[2]+"*"+match[3]
		if n.rest != "" && rest != n.rest {
			return n, false
		}
		n.rest = rest
		files[word]++
		if folders[word] == nil {
			folders[word] = map[string]bool{}
		}
		folders[word][filepath.Dir(sample.File)] = true
	}
	n.words, n.crosses = slices.Sorted(maps.Keys(files)), true
	for _, word := range n.words {
		if files[word] < 2 {
			return n, false
		}
		n.crosses = n.crosses && len(folders[word]) > 1
	}
	return n, len(n.words) > 1
}

// listSome writes the first few of some names.
func listSome(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// checkClassFolders looks for a second set of names, in the files of folders that were taken for classes.
// Either could be the people. Folders that are only numbers are as likely to be, so there it refuses to guess.
func (s *Set) checkClassFolders(opts Options) error {
	const form = "a subfolder for each class"
	if s.Form != form || opts.Reading != nil || opts.LabelColumn != "" || s.hasColumn(Subject) {
		return nil
	}
	n, ok := namingOf(s.Samples)
	if !ok || !n.crosses {
		return nil
	}
	folders, ok := s.folderPattern()
	if !ok {
		return nil
	}
	const format = "the names of the files start with %s; if those are the classes give --paths '%s', " +
		"and if they are people give --paths '%s'"
	asClasses := strings.Replace(folders, "{label}", "{subject}", 1) + "{label}" + n.rest
	advice := fmt.Sprintf(format, listSome(n.words), asClasses, folders+"{subject}"+n.rest)
	if slices.ContainsFunc(s.Samples, func(sample Sample) bool { return !table.IsNumber(sample.Label) }) {
		s.note("the folders are taken for the classes, but %s", advice)
		return nil
	}
	return fmt.Errorf("its folders are numbered, and %s; if they are neither, give --paths '%s*'", advice, folders)
}

// folderPattern returns the start of a pattern for --paths, which gives the columns that the folders have given.
func (s *Set) folderPattern() (pattern string, ok bool) {
	first := s.Samples[0]
	below, err := filepath.Rel(s.folder, filepath.Dir(first.File))
	if s.folder == "" || err != nil || !filepath.IsLocal(below) {
		return "", false
	}
	if below == "." {
		return "", true
	}
	columns := slices.Sorted(maps.Keys(first.Columns))
	for name := range strings.SplitSeq(filepath.ToSlash(below), "/") {
		level := "*"
		if i := slices.IndexFunc(columns, func(column string) bool { return first.Columns[column] == name }); i >= 0 {
			level = "{" + columns[i] + "}"
			columns = slices.Delete(columns, i, i+1)
		}
		pattern += level + "/"
	}
	return pattern, true
}

// LabelHint says which option would give labels to a set that has none. It is empty if the files show no way.
func (s *Set) LabelHint() string {
	if len(s.Samples) == 0 || slices.ContainsFunc(s.Samples, func(sample Sample) bool { return sample.Label != "" }) {
		return ""
	}
	file := s.Samples[0].File
	events, _ := s.Events() // a file that cannot be read is reported when it is loaded
	if file != s.lone.path {
		events, _ = Events(file)
	}
	if len(events) > 1 {
		const format = "%s has the events %s; to cut a sample at each, give its seconds, as in --epoch 0:0.8"
		return fmt.Sprintf(format, filepath.Base(file), listSome(slices.SortedFunc(maps.Keys(events), CompareNatural)))
	}
	n, isNamed := namingOf(s.Samples)
	folders, inFolder := s.folderPattern()
	if !isNamed || !inFolder {
		return ""
	}
	const format = "the names of the files start with %s; if those are the classes, give --paths '%s'"
	return fmt.Sprintf(format, listSome(n.words), folders+"{label}"+n.rest)
}
