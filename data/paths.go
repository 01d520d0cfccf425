package data

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/table"
)

// A pattern takes columns from the paths below a folder, as "{subject}/{label}_*.csv" does.
type pattern struct {
	columns []string
	levels  []*regexp.Regexp // for each name along a path
	// shortest gives each column as little as it can. wordy lets the label run on over further words.
	shortest, wordy *regexp.Regexp
}

var patternToken = regexp.MustCompile(`\{[^{}/]*\}|\*+|[^{}*]+|[{}]`)

func parsePattern(text string) (p pattern, err error) {
	const anyText, moreWords = `[^/]+?`, `(?:[-_ ]\pL+)*`
	text = strings.Trim(strings.TrimPrefix(strings.ReplaceAll(text, `\`, "/"), "./"), "/")
	var shortest, wordy []string
	for level := range strings.SplitSeq(text, "/") {
		var short, long string
		for _, token := range patternToken.FindAllString(level, -1) {
			name := table.ColumnName(strings.Trim(token, "{}"))
			part := regexp.QuoteMeta(token)
			switch {
			case token[0] == '*':
				part = `[^/]*`
			case token[0] != '{' && token[0] != '}':
			case name == "" || slices.Contains(p.columns, name):
				const format = "in the pattern %q, each pair of braces needs a name of its own, as in {label}_*.csv"
				return p, fmt.Errorf(format, text)
			default:
				p.columns = append(p.columns, name)
				part = "(" + anyText + ")"
			}
			short += part
			if token[0] == '{' && name == labelColumn {
				part = "(" + anyText + moreWords + ")"
			}
			long += part
		}
		compiled, err := regexp.Compile("(?is)^" + short + "$")
		if err != nil {
			return p, fmt.Errorf("the pattern %q cannot be used: %w", text, err)
		}
		p.levels = append(p.levels, compiled)
		shortest, wordy = append(shortest, short), append(wordy, long)
	}
	p.shortest, err = regexp.Compile("(?is)^" + strings.Join(shortest, "/") + "$")
	if err == nil {
		p.wordy, err = regexp.Compile("(?is)^" + strings.Join(wordy, "/") + "$")
	}
	return p, err
}

// A match is a file, or a folder of frames, that a pattern matches.
type match struct{ path, below string }

// find returns what the pattern matches in dir, which lies so far below the top, and the paths that it passes over.
func (p pattern) find(ctx context.Context, dir, below string, opts Options) (found []match, others []string, _ error) {
	level := strings.Count(below, "/")
	l, err := list(dir)
	if err != nil {
		return nil, nil, inFile(dir, err)
	}
	l.takeCaptures(opts)
	isLast := level == len(p.levels)-1
	others = l.unknown
	for i, path := range slices.Concat(l.files, l.folders) {
		name, isFolder := filepath.Base(path), i >= len(l.files)
		switch {
		case !p.levels[level].MatchString(name), !isLast && !isFolder:
			others = append(others, path)
		case isLast:
			found = append(found, match{path, below + name})
		default:
			inside, passed, err := p.find(ctx, path, below+name+"/", opts)
			if err != nil {
				return nil, nil, err
			}
			found, others = append(found, inside...), append(others, passed...)
		}
	}
	return found, others, ctx.Err()
}

// values returns each match's columns. In swipe_left_01.csv, "{label}_*.csv" could mean swipe or swipe_left.
// It means the longer, unless every first word goes on in the same ways, as in wave_ann_01 and push_ann_01.
func (p pattern) values(found []match) [][]string {
	var short, long [][]string
	endings := map[string]map[string]bool{}
	all := map[string]bool{}
	label := slices.Index(p.columns, labelColumn)
	for i, m := range found {
		short = append(short, p.shortest.FindStringSubmatch(m.below)[1:])
		long = append(long, p.wordy.FindStringSubmatch(m.below)[1:])
		if label < 0 {
			continue
		}
		first := short[i][label]
		ending := strings.TrimPrefix(long[i][label], first)
		if endings[first] == nil {
			endings[first] = map[string]bool{}
		}
		endings[first][ending], all[ending] = true, true
	}
	for _, own := range endings {
		if len(own) < len(all) || len(endings) == 1 && len(own) > 1 {
			return long
		}
	}
	return short
}

// addPaths adds the files that the user's pattern matches. A model's pattern counts only if it matches them all.
func (s *Set) addPaths(ctx context.Context, dir string, opts Options) (found bool, err error) {
	text := cmp.Or(opts.Paths, opts.trained().Paths)
	if text == "" {
		return false, nil
	}
	p, err := parsePattern(text)
	if err != nil {
		return false, err
	}
	matches, others, err := p.find(ctx, dir, "", opts)
	mayHoldSamples := func(path string) bool { return isReadable(path) || extension(path) == "" }
	switch {
	case err != nil:
		return false, err
	case opts.Paths == "" && (matches == nil || slices.ContainsFunc(others, mayHoldSamples)):
		return false, nil
	case matches == nil && opts.layout() == "" && slices.ContainsFunc(others, usualCapture.MatchString):
		return false, fmt.Errorf("no file below it of a known kind matches --paths %q; %s", text, needsLayout)
	case matches == nil && others != nil:
		return false, fmt.Errorf("no file below it matches --paths %q; it has, for one, %s", text, others[0])
	}
	for i, values := range p.values(matches) {
		sample := fileSample(matches[i].path, opts)
		for k, name := range p.columns {
			sample.Columns[name] = values[k]
		}
		s.Samples = append(s.Samples, sample)
	}
	s.Form = "the files that match " + text
	if sides, err := Column(s.Samples, splitColumn); err == nil {
		distinct, places := Index(sides)
		if sides = sidesOf(distinct); sides != nil {
			s.hasSides = true
			for i, sample := range s.Samples {
				sample.Columns[splitColumn] = sides[places[i]]
			}
		}
	}
	s.noteLeftOut(others, "not matched by --paths")
	return true, nil
}
