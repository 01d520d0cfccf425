package eeg

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

type channel struct {
	name, unit string
	number     raw.Type
	samples    int   // in a record
	offset     int64 // in a record
	place      int   // in a matrix

	// physical = physicalMin + gain·(digital − digitalMin), in the channel's own unit.
	gain, physicalMin, digitalMin float64

	role   role
	reason string // why it is not a signal
}

// calibrate sets the map from digital to physical values. A header with an empty range leaves them as they are.
func (c *channel) calibrate(physicalMin, physicalMax, digitalMin, digitalMax float64) {
	c.gain = 1
	if physicalMin != physicalMax && digitalMin != digitalMax {
		c.gain = (physicalMax - physicalMin) / (digitalMax - digitalMin)
		c.physicalMin, c.digitalMin = physicalMin, digitalMin
	}
}

func (c channel) physical(digital float64) float64 {
	return c.physicalMin + c.gain*(digital-c.digitalMin)
}

// toSI returns the map origin + gain·digital that gives volts, or the channel's own unit if that is not a voltage.
func (c channel) toSI() (origin, gain float64) {
	scale := inVolts(c.unit)
	gain = scale * c.gain
	return scale*c.physicalMin - gain*c.digitalMin, gain
}

// voltage splits a unit into its prefix and the word for volts, which the field's 8 bytes may have cut short.
var voltage = regexp.MustCompile(`(?i)^[\[(]?(.*?) ?v(?:o|ol|olts?)?[\])]?$`)

// voltPrefixes are in lower case. Nobody records megavolts, and ? is what ASCII makes of µ.
var voltPrefixes = map[string]float64{
	"m": 1e-3, "milli": 1e-3, "u": 1e-6, "micro": 1e-6, "?": 1e-6, "n": 1e-9, "nano": 1e-9,
}

// inVolts returns the size of a unit in volts, or 1 if it is not a voltage.
func inVolts(unit string) float64 {
	match := voltage.FindStringSubmatch(unit)
	if match == nil || match[1] == "" {
		return 1
	}
	prefix := match[1]
	if prefix[0] >= utf8.RuneSelf && !strings.Contains(prefix, "/") {
		return 1e-6 // µ is the only prefix outside ASCII, whatever its encoding
	}
	if scale, known := voltPrefixes[strings.ToLower(prefix)]; known {
		return scale
	}
	return 1
}

// Names returns those of all the channels, in the order of the header.
func (r *Recording) Names() []string {
	names := make([]string, len(r.channels))
	for i, c := range r.channels {
		names[i] = c.name
	}
	return names
}

// Select returns the channels that are listed, each by name or by its number from 1 in the header.
// With no list, it returns the signals: a marker, a clock or a counter would give the labels away.
func (r *Recording) Select(wanted []string) (picked []int, err error) {
	if wanted == nil {
		return r.signals()
	}
	names := r.Names()
	for _, name := range wanted {
		at, err := findChannel(names, name)
		if err != nil {
			return nil, err
		}
		if c := r.channels[at]; c.role == notes || c.role == empty {
			return nil, fmt.Errorf("its channel %q has no samples; leave it out of --channels", c.name)
		}
		picked = append(picked, at)
	}
	if picked == nil {
		return nil, errors.New("no channel is picked")
	}
	return picked, nil
}

func (r *Recording) signals() (picked []int, err error) {
	for i, c := range r.channels {
		if c.role == signal {
			picked = append(picked, i)
		}
	}
	if picked != nil {
		return picked, nil
	}
	if others := r.LeftOut(nil); others != nil {
		const format = "it has no signal: %q is %s; to read a channel all the same, name it in --channels"
		return nil, fmt.Errorf(format, others[0].Name, others[0].Reason)
	}
	return nil, errors.New("it has no signal")
}

// findChannel takes a word for a number only if no channel has it as a name.
func findChannel(names []string, word string) (int, error) {
	places, err := nd.FindNames(names, []string{word})
	if err == nil {
		return places[0], nil
	}
	number, notNumber := strconv.Atoi(strings.TrimSpace(word))
	if notNumber != nil || number < 1 || number > len(names) {
		return 0, err
	}
	return number - 1, nil
}

// An Omission is a channel that is not read as a signal.
type Omission struct {
	Name   string
	Reason string // such as "a marker, by its name"
}

// LeftOut lists the markers, clocks, counters and empty channels that are not among those picked.
// The channel in which EDF+ keeps its annotations is part of the format, and is not listed.
func (r *Recording) LeftOut(picked []int) (omissions []Omission) {
	for i, c := range r.channels {
		if c.role != signal && c.role != notes && !slices.Contains(picked, i) {
			omissions = append(omissions, Omission{c.name, c.reason})
		}
	}
	return omissions
}
