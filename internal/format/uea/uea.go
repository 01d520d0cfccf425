// Package uea reads the two forms of the UEA and UCR time-series archives: .ts, and Weka's .arff.
package uea

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/nd"
)

// missing stands for a value or a label that is not known.
const missing = "?"

// A Case is one series, channels x time, or a vector if it has one channel. Missing values are NaN.
type Case struct {
	Values nd.Array
	Label  string // a class, a regression target, or "" for none
	// Columns holds the ARFF attributes that are not values, such as a subject, by their names in lower case.
	Columns map[string]string
}

// A dialect parses the lines of one form.
type dialect interface {
	// declare reads a line of the header, such as "@attribute x numeric". The keyword is in lower case.
	declare(keyword, rest string) error
	// start ends the header.
	start() error
	readCase(line string) (Case, error)
}

// Read parses either form. In both, lines starting with @ declare, and each line after @data is a case.
func Read(text string, isARFF bool) (cases []Case, err error) {
	var d dialect = &ts{}
	if isARFF {
		d = &arff{}
	}
	inData, number := false, 0
	for line := range strings.Lines(table.WithLineFeeds(text)) {
		number++
		line = strings.TrimSpace(line)
		var keyword, rest string
		if !inData {
			keyword, rest = cutWord(line)
		}
		switch {
		case line == "" || line[0] == '#' || line[0] == '%':
		case inData:
			var c Case
			c, err = d.readCase(line)
			cases = append(cases, c)
		case strings.EqualFold(keyword, "@data"):
			inData = true
			err = d.start()
		case line[0] == '@':
			err = d.declare(strings.ToLower(keyword), rest)
		default:
			err = errors.New("it comes before @data, and declares nothing; start a comment with %")
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if !inData {
		return nil, errors.New("it has no line @data, which must come between its header and its cases")
	}
	return cases, nil
}

// cutWord splits text at its first run of spaces.
func cutWord(text string) (word, rest string) {
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimSpace(text[end:])
}

func parseValue(cell string) (float64, error) {
	if v, ok := table.ParsePlain(cell); ok {
		return v, nil
	}
	cell = strings.TrimSpace(cell)
	if cell == missing {
		return math.NaN(), nil
	}
	v, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a number; write ? for a missing value", cell)
	}
	return v, nil
}

// parseChannel reads values parted by commas. Empty text is a channel that was not recorded.
func parseChannel(text string) (values []float64, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	values = make([]float64, 0, 1+strings.Count(text, ","))
	for cell := range strings.SplitSeq(text, ",") {
		v, err := parseValue(cell)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

// A budget counts the values that a file implies without writing them, since a short line could imply very many.
type budget struct{ implied int64 }

func (b *budget) imply(count int64) error {
	b.implied += count
	if b.implied > nd.MaxValues {
		return fmt.Errorf("the values left out so far are past the limit of %d; split the file", nd.MaxValues)
	}
	return nil
}

// series joins channels. Missing values at the end of all of them are padding, and are dropped.
// A channel that is empty, or one missing value, is missing throughout.
func (b *budget) series(channels [][]float64) (nd.Array, error) {
	length := 1
	for _, channel := range channels {
		length = max(length, lengthWithoutPadding(channel))
	}
	for k, channel := range channels {
		if len(channel) >= length {
			continue
		}
		if lengthWithoutPadding(channel) > 0 {
			return nd.Array{}, fmt.Errorf("its channels differ in length: "+
				"channel %d has %d values, and another has %d; resample them to one length", k+1, len(channel), length)
		}
		if err := b.imply(int64(length)); err != nil {
			return nd.Array{}, err
		}
	}
	values := make([]float64, 0, len(channels)*length)
	for _, channel := range channels {
		if len(channel) < length {
			channel = allMissing(length)
		}
		values = append(values, channel[:length]...)
	}
	if len(channels) == 1 {
		return nd.Real(values), nil
	}
	return nd.Real(values, len(channels), length), nil
}

func lengthWithoutPadding(values []float64) int {
	length := len(values)
	for length > 0 && math.IsNaN(values[length-1]) {
		length--
	}
	return length
}

func allMissing(length int) []float64 { return slices.Repeat([]float64{math.NaN()}, length) }
