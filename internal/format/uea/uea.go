// Package uea reads the two forms of the UEA and UCR time-series archives: .ts, and Weka's .arff.
package uea

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/nd"
)

// A Case is one labelled series, channels x time, or a vector if it has one channel.
type Case struct {
	Values nd.Array
	Label  string
}

// Read parses either form. In both, lines starting with @ declare, and each line after @data is a case.
func Read(text string, arff bool) (cases []Case, err error) {
	labelled, inData, number := false, false, 0
	for line := range strings.Lines(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")) {
		number++
		line = strings.TrimSpace(line)
		switch words := strings.Fields(strings.ToLower(line[:min(len(line), 200)])); {
		case len(words) == 0 || line[0] == '#' || line[0] == '%':
		case inData:
			c, err := readCase(line, arff, labelled)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", number, err)
			}
			cases = append(cases, c)
		case words[0] == "@data":
			inData = true
		case line[0] != '@':
			return nil, fmt.Errorf("line %d comes before @data, and declares nothing", number)
		case words[0] == "@timestamps" && slices.Contains(words, "true"):
			return nil, errors.New("series with time stamps cannot be read")
		case words[0] == "@classlabel" || words[0] == "@targetlabel":
			labelled = labelled || len(words) > 1 && words[1] == "true"
		case words[0] == "@attribute": // the last one is the label
			labelled = true
		}
	}
	return cases, nil
}

// readCase parses "1,2:3,4:label" or, in ARFF, "1,2,label" or "'1,2\n3,4',label".
func readCase(line string, arff, labelled bool) (c Case, err error) {
	between, last := ":", strings.LastIndexByte(line, ':')
	if arff {
		if between, last = `\n`, strings.LastIndexByte(line, ','); strings.HasSuffix(line, "'") || strings.HasSuffix(line, `"`) {
			last = strings.LastIndexByte(line[:max(0, strings.LastIndexByte(line[:len(line)-1], line[len(line)-1]))], ',')
		}
	}
	if line[0] == '{' {
		return c, errors.New("sparse ARFF cannot be read")
	}
	if labelled && last < 0 {
		return c, errors.New("it has no label")
	}
	if labelled {
		if line, c.Label = line[:last], strings.Trim(line[last+1:], ` '"`); c.Label == "?" {
			c.Label = ""
		}
	}
	channels := strings.Split(strings.Trim(line, ` '"`), between)
	for k, channel := range channels {
		var values []float64
		for cell := range strings.SplitSeq(channel, ",") {
			v, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(cell), "?", "NaN", 1), 64)
			if err != nil {
				return c, fmt.Errorf("%.40q is not a number", cell)
			}
			values = append(values, v)
		}
		for len(values) > 1 && math.IsNaN(values[len(values)-1]) { // padding after a short series
			values = values[:len(values)-1]
		}
		if k > 0 && len(values) != len(c.Values.Re)/k {
			return c, errors.New("its channels differ in length")
		}
		c.Values = nd.Real(append(c.Values.Re, values...), k+1, len(values))
	}
	if len(channels) == 1 {
		c.Values.Shape = c.Values.Shape[1:]
	}
	return c, nil
}
