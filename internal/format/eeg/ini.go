package eeg

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/table"
)

// An ini is a header or a marker file of BrainVision: lines of key=value, under [sections].
// No key stands in two of the sections that matter, so it keeps them all together, in lower case.
type ini struct {
	values  map[string]string
	markers []string // the entries Mk1, Mk2 and so on
	err     error    // the first fault among the values that were asked for
}

// iniSections are those that are read. Others repeat their keys, and [Comment] is free text.
var iniSections = regexp.MustCompile(`(?i)^\[(common|binary|ascii|channel|marker) infos\]`)

var iniTitle = regexp.MustCompile(`(?i)^[\s;]*brain ?vision`)

func readINI(file *io.SectionReader) (*ini, error) {
	const mostBytes = 64 << 20
	if file.Size() > mostBytes {
		return nil, fmt.Errorf("it is past the limit of %d MiB for a header or for markers", mostBytes>>20)
	}
	text, err := decodeText(file)
	if err != nil {
		return nil, err
	}
	in, isRead := &ini{values: map[string]string{}}, false
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		key, value, isEntry := strings.Cut(line, "=")
		switch {
		case strings.HasPrefix(line, "["):
			isRead = iniSections.MatchString(line)
		case isRead && isEntry && line[0] != ';':
			in.add(strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value))
		}
	}
	if len(in.values)+len(in.markers) == 0 && !iniTitle.MatchString(text) {
		return nil, errors.New("it is not a BrainVision file")
	}
	return in, in.err
}

func (in *ini) add(key, value string) {
	if strings.HasPrefix(key, "mk") { // files that were joined repeat their numbers
		in.markers = append(in.markers, value)
		return
	}
	if known, isRepeated := in.values[key]; isRepeated && known != value {
		in.fail("it gives %.40s twice; remove one of those lines", key)
	}
	in.values[key] = value
}

// decodeText takes what is not Unicode to be in the code page that BrainVision calls ANSI.
func decodeText(file *io.SectionReader) (string, error) {
	if text, err := table.Text(file); err == nil {
		return text, nil
	}
	text, err := io.ReadAll(charmap.Windows1252.NewDecoder().Reader(file))
	return string(text), err
}

func openINI(path string) (*ini, error) {
	handle, content, err := raw.Open(path)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	return readINI(content)
}

func (in *ini) fail(format string, a ...any) {
	if in.err == nil {
		in.err = fmt.Errorf(format, a...)
	}
}

// text returns a value, or "" if there is none.
func (in *ini) text(key string) string { return in.values[strings.ToLower(key)] }

// choice returns a value, which must be one of some words. It is the first of them if there is none.
func (in *ini) choice(key string, words ...string) string {
	for _, word := range words {
		if strings.EqualFold(in.text(key), word) {
			return word
		}
	}
	if in.text(key) != "" {
		in.fail("its %s is %.40q, and only %s can be read", key, in.text(key), strings.Join(words, " or "))
	}
	return words[0]
}

// count returns a whole number from 0 up, which is 0 if there is none.
func (in *ini) count(key string) int {
	if in.text(key) == "" {
		return 0
	}
	n, err := strconv.ParseFloat(in.text(key), 64)
	if err != nil || !(n >= 0 && n <= math.MaxInt32) || n != math.Trunc(n) {
		in.fail("its %s is %.40q, which is not a count", key, in.text(key))
		return 0
	}
	return int(n)
}

// splitEntry returns the first so many fields of a channel's or a marker's entry. \1 stands for a comma.
func splitEntry(entry string, count int) []string {
	all := make([]string, count)
	copy(all, strings.SplitN(entry, ",", count+1))
	for i, field := range all {
		all[i] = strings.TrimSpace(strings.ReplaceAll(field, `\1`, ","))
	}
	return all
}
