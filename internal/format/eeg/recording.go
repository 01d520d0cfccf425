// Package eeg reads EDF, EDF+, BDF and GDF recordings: channels, in physical units, and events.
package eeg

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

var errDamaged = errors.New("its header is damaged")

// A Recording is a parsed header. The data lie in records, each with a run of samples from every channel.
type Recording struct {
	channels   []channel
	start      int64 // of the first record
	recordSize int64
	records    int
	seconds    float64 // of a record
	gdf        float64 // the version, or 0 for EDF and BDF
}

type channel struct {
	name         string
	number       raw.Type
	samples      int   // in a record
	offset       int64 // in a record
	gain, origin float64
}

// An Event is a marked moment.
type Event struct {
	Seconds float64
	Name    string
}

// Open reads the header.
func Open(file *io.SectionReader) (r *Recording, err error) {
	lead := make([]byte, 256)
	if n, _ := file.ReadAt(lead, 0); n < 8 {
		return nil, raw.ErrTruncated
	}
	switch version := string(lead[:8]); {
	case strings.HasPrefix(version, "GDF "):
		r, err = openGDF(file, lead)
	case version == "\xffBIOSEMI":
		r, err = openEDF(file, lead, 3)
	case strings.TrimSpace(version) == "0":
		r, err = openEDF(file, lead, 2)
	default:
		err = errors.New("it is not an EDF, BDF or GDF file")
	}
	if err != nil {
		return nil, err
	}
	seen := map[string]int{}
	for _, c := range r.channels {
		seen[c.name]++
	}
	numbered := map[string]int{}
	for i := range r.channels {
		c := &r.channels[i]
		if c.samples < 0 || c.samples > nd.MaxValues {
			return nil, errDamaged
		}
		c.offset, r.recordSize = r.recordSize, r.recordSize+int64(c.samples)*int64(c.number.Size)
		if name := c.name; seen[name] > 1 {
			c.name = fmt.Sprint(name, "-", numbered[name])
			numbered[name]++
		}
	}
	if r.recordSize == 0 || !(r.seconds > 1e-9 && r.seconds < 1e9) || r.start < 256 {
		return nil, errDamaged
	}
	present := int(min((file.Size()-r.start)/r.recordSize, math.MaxInt32))
	if r.records == -1 { // the recorder never closed the file
		r.records = present
	}
	if r.records < 0 || r.records > present {
		return nil, raw.ErrTruncated
	}
	return r, nil
}

// calibrate sets the map from digital values to volts, or to the channel's own unit if that is not a voltage.
func (c *channel) calibrate(unit string, physical, digital [2]float64) {
	scale := cmp.Or(map[string]float64{"mV": 1e-3, "uV": 1e-6, "uv": 1e-6, "µV": 1e-6, "μV": 1e-6, "\xb5V": 1e-6, "nV": 1e-9}[unit], 1)
	if c.gain = scale; physical[0] != physical[1] && digital[0] != digital[1] {
		c.gain *= (physical[1] - physical[0]) / (digital[1] - digital[0])
		c.origin = scale*physical[0] - c.gain*digital[0]
	}
}

var (
	annotationChannel = regexp.MustCompile(`^[EB]DF Annotations`)
	triggerChannel    = regexp.MustCompile(`(?i)^(status|trigger|trig|markers?|events?|sti ?\d*|stim|dig dtrig)$`)
)

// Select returns the named channels or, with no names, all that are signals.
// A trigger channel is not one, since it would give the labels away.
func (r *Recording) Select(names []string) (picked []int, err error) {
	var all []string
	for i, c := range r.channels {
		if all = append(all, c.name); names == nil && c.samples > 0 && !annotationChannel.MatchString(c.name) && !triggerChannel.MatchString(c.name) {
			picked = append(picked, i)
		}
	}
	if names != nil {
		picked, err = nd.FindNames(all, names)
	}
	if err == nil && (picked == nil || slices.ContainsFunc(picked, func(i int) bool { return r.channels[i].samples == 0 })) {
		err = errors.New("it has no signal")
	}
	return picked, err
}

// perRecord is the most samples that any of the channels has in a record.
func (r *Recording) perRecord(picked []int) (most int) {
	for _, i := range picked {
		most = max(most, r.channels[i].samples)
	}
	return most
}

// Rate returns the highest sample rate of the channels.
func (r *Recording) Rate(picked []int) float64 { return float64(r.perRecord(picked)) / r.seconds }

// Length returns the number of time samples at that rate.
func (r *Recording) Length(picked []int) int {
	return int(min(int64(r.perRecord(picked))*int64(r.records), math.MaxInt32))
}

// Read returns time samples lo to hi−1 of the channels. Slower channels are interpolated linearly.
func (r *Recording) Read(file io.ReaderAt, picked []int, lo, hi int) (nd.Array, error) {
	a, per := nd.Array{Shape: []int{len(picked), hi - lo}, Rate: r.Rate(picked)}, r.perRecord(picked)
	a.Axes = nd.AxesOf(nd.Channel, nd.Time)
	count, err := nd.Count(a.Shape...)
	if err != nil || count == 0 {
		return a, err
	}
	first, last := lo/per, min(r.records, (hi-1)/per+2)
	records := make([]byte, int64(last-first)*r.recordSize)
	if err := raw.ReadAt(file, records, r.start+int64(first)*r.recordSize); err != nil {
		return a, err
	}
	a.Re = make([]float64, 0, count)
	for _, i := range picked {
		c := r.channels[i]
		digital := r.decode(c, records)
		for t := lo - first*per; t < hi-first*per; t++ {
			at, share := math.Modf(float64(t) * float64(c.samples) / float64(per))
			v := digital[int(at)]
			if share > 0 {
				v += share * (digital[min(int(at)+1, len(digital)-1)] - v)
			}
			a.Re = append(a.Re, c.origin+c.gain*v)
		}
		a.Axes[0].Names = append(a.Axes[0].Names, c.name)
	}
	return a, nil
}

func (r *Recording) decode(c channel, records []byte) []float64 {
	values := make([]float64, int64(len(records))/r.recordSize*int64(c.samples))
	for k := 0; k*c.samples < len(values); k++ {
		c.number.Decode(values[k*c.samples:][:c.samples], records[int64(k)*r.recordSize+c.offset:], c.number.Size)
	}
	return values
}

// Events returns the annotations, the event table, and the moments when a trigger channel takes a new value, in order.
func (r *Recording) Events(file *io.SectionReader) (events []Event, err error) {
	if r.gdf > 0 {
		if events, err = r.eventTable(file); err != nil {
			return nil, err
		}
	}
	var notes annotations
	for _, c := range r.channels {
		isText := annotationChannel.MatchString(c.name)
		if c.samples == 0 || !isText && !triggerChannel.MatchString(c.name) {
			continue
		}
		run, values, before := make([]byte, c.samples*c.number.Size), make([]float64, c.samples), 0
		for k := range r.records {
			if err := raw.ReadAt(file, run, r.start+int64(k)*r.recordSize+c.offset); err != nil {
				return nil, err
			}
			if isText {
				if err := notes.add(string(run), float64(k)*r.seconds, r.seconds); err != nil {
					return nil, err
				}
				continue
			}
			c.number.Decode(values, run, c.number.Size)
			for t, v := range values {
				code := int(math.Round(c.origin + c.gain*v))
				if c.number.Size == 3 { // BioSemi keeps its own state in the top byte
					code = int(v) & 0xffff
				}
				if code != before && code != 0 {
					events = append(events, Event{(float64(k) + float64(t)/float64(c.samples)) * r.seconds, strconv.Itoa(code)})
				}
				before = code
			}
		}
	}
	events = append(events, notes.events...)
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(a.Seconds, b.Seconds) })
	return events, nil
}

// fields walks a header that lists one field for every channel, and then the next.
type fields struct {
	rest  []byte
	count int
}

func readFields(file *io.SectionReader, count int) (*fields, error) {
	if count < 1 || count > 1<<16 {
		return nil, errDamaged
	}
	f := &fields{make([]byte, 256*count), count}
	return f, raw.ReadAt(file, f.rest, 256)
}

func (f *fields) next(width int) [][]byte {
	all := slices.Collect(slices.Chunk(f.rest[:width*f.count], width))
	f.rest = f.rest[width*f.count:]
	return all
}

func text(field []byte) string { return strings.Trim(string(field), " \x00") }
