package uea

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A ts parses the form of sktime and aeon, in which colons part the channels and the label: "1,2:3,4:label".
type ts struct {
	budget
	labelled, stamped bool
	classes           []string
	channels          int // 0 if the header does not say
}

func (t *ts) declare(keyword, rest string) error {
	first, others := cutWord(rest)
	isTrue := strings.EqualFold(first, "true")
	switch keyword {
	case "@timestamps":
		t.stamped = isTrue
	case "@classlabel", "@targetlabel":
		t.labelled = t.labelled || isTrue
		t.classes = append(t.classes, strings.Fields(others)...)
	case "@dimension", "@dimensions":
		channels, err := strconv.Atoi(first)
		if err != nil {
			return fmt.Errorf("%s must be followed by the number of channels", keyword)
		}
		t.channels = channels
	}
	return nil
}

func (t *ts) start() error { return nil }

func (t *ts) readCase(line string) (c Case, err error) {
	parts := splitOutsideBrackets(line)
	last := strings.TrimSpace(parts[len(parts)-1])
	if t.labelled && (len(parts) == 1 || strings.Contains(last, ",") && !slices.Contains(t.classes, last)) {
		return c, errors.New("it has no label; end it with a colon and its label, or ? for none")
	}
	if t.labelled || last == "" {
		parts = parts[:len(parts)-1]
	}
	if t.labelled && last != missing {
		c.Label = strings.Trim(last, `'"`)
	}
	if t.channels > 0 && len(parts) != t.channels {
		return c, fmt.Errorf("it has %d channels, and @dimensions says %d; correct one of them", len(parts), t.channels)
	}
	parse := parseChannels
	if t.stamped {
		parse = t.parseStampedChannels
	}
	channels, err := parse(parts)
	if err != nil {
		return c, err
	}
	c.Values, err = t.series(channels)
	return c, err
}

// splitOutsideBrackets splits at colons, but not at those of a time stamp such as "(2020-01-01 00:00:00,1.5)".
func splitOutsideBrackets(line string) (parts []string) {
	start, inside := 0, false
	for i := range len(line) {
		switch {
		case line[i] == '(':
			inside = true
		case line[i] == ')':
			inside = false
		case line[i] == ':' && !inside:
			parts = append(parts, line[start:i])
			start = i + 1
		}
	}
	return append(parts, line[start:])
}

func parseChannels(parts []string) (channels [][]float64, err error) {
	for _, part := range parts {
		values, err := parseChannel(part)
		if err != nil {
			return nil, err
		}
		channels = append(channels, values)
	}
	return channels, nil
}

// A stampedChannel is values with the time of each, as it was written.
type stampedChannel struct {
	stamps []string
	values []float64
}

// parseStampedChannels lines the channels up on the time stamps of the longest.
// Where another has no value at one of those times, it is missing.
func (t *ts) parseStampedChannels(parts []string) (channels [][]float64, err error) {
	var all []stampedChannel
	var times []string
	for _, part := range parts {
		channel, err := parseStamped(part)
		if err != nil {
			return nil, err
		}
		all = append(all, channel)
		if len(channel.stamps) > len(times) {
			times = channel.stamps
		}
	}
	for k, channel := range all {
		if err := t.imply(int64(len(times) - len(channel.stamps))); err != nil {
			return nil, err
		}
		values, next := allMissing(len(times)), 0
		for i, stamp := range channel.stamps {
			passed := slices.Index(times[next:], stamp)
			if passed < 0 {
				return nil, fmt.Errorf("channel %d has a value at %.40q, and another has none; "+
					"resample them to the same times", k+1, stamp)
			}
			values[next+passed] = channel.values[i]
			next += passed + 1
		}
		channels = append(channels, values)
	}
	return channels, nil
}

// parseStamped reads "(time,value),(time,value)".
func parseStamped(text string) (channel stampedChannel, err error) {
	text = strings.TrimSpace(text)
	for text != "" && text != missing {
		pair, rest, closed := strings.Cut(text, ")")
		comma := strings.LastIndexByte(pair, ',')
		if !closed || !strings.HasPrefix(pair, "(") || comma < 0 {
			return channel, fmt.Errorf("%.40q is not (time,value); without time stamps, write @timeStamps false", text)
		}
		value, err := parseValue(pair[comma+1:])
		if err != nil {
			return channel, err
		}
		channel.stamps = append(channel.stamps, strings.TrimSpace(pair[1:comma]))
		channel.values = append(channel.values, value)
		text = strings.TrimLeft(rest, ", \t")
	}
	return channel, nil
}
