// Package eeg reads EDF, EDF+, BDF, GDF, BrainVision and EEGLAB recordings: channels, in physical units, and events.
//
//	r, err := eeg.OpenFile(ctx, path)
//	picked, err := r.Select(nil) // the signals, or else the channels that are listed
//	r.LeftOut(picked)            // the markers, clocks and counters, each with a reason
//	r.Stretches(picked)          // the time samples between gaps; a window must lie inside one
//	events, err := r.Events()
//	r.Holds(picked, lo, hi)      // whether an epoch lies inside one stretch
//	r.Read(picked, lo, hi)
package eeg

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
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

	discontinuous bool      // the header says EDF+D
	parts         []segment // at least one, with a gap before each of the others
	origin        float64   // when the first record starts, on the clock of the annotations
	disorder      error     // why annotations cannot be placed, if they cannot

	// These are set for BrainVision and EEGLAB.
	matrix matrix
	rate   float64
	listed []Event
	trials Trials
}

// Open reads the header of an EDF, BDF or GDF file, finds its gaps, and tells its signals from other channels.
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
	r.numberNamesakes()
	if err := r.locateRecords(file.Size()); err != nil {
		return nil, err
	}
	if err := r.findRoles(file); err != nil {
		return nil, err
	}
	if err := r.findGaps(file); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Recording) findRoles(file *io.SectionReader) error {
	for i := range r.channels {
		if err := r.findRole(file, &r.channels[i]); err != nil {
			return err
		}
	}
	return nil
}

// numberNamesakes tells channels of one name apart, as.
func (r *Recording) numberNamesakes() {
	seen := map[string]int{}
	for _, c := range r.channels {
		seen[c.name]++
	}
	numbered := map[string]int{}
	for i, c := range r.channels {
		if seen[c.name] > 1 {
			r.channels[i].name = fmt.Sprint(c.name, "-", numbered[c.name])
			numbered[c.name]++
		}
	}
}

// locateRecords places each channel in a record, and checks that the file holds the records.
func (r *Recording) locateRecords(size int64) error {
	for i, c := range r.channels {
		if c.samples < 0 || c.samples > nd.MaxValues {
			return errDamaged
		}
		r.channels[i].offset = r.recordSize
		r.recordSize += int64(c.samples) * int64(c.number.Size)
	}
	if r.recordSize == 0 || !(r.seconds > 1e-9 && r.seconds < 1e9) || r.start < 256 {
		return errDamaged
	}
	present := int(max(0, min((size-r.start)/r.recordSize, math.MaxInt32)))
	if r.records == -1 { // the recorder never closed the file
		r.records = present
	}
	if r.records < 0 || r.records > present || r.start > size {
		return raw.ErrTruncated
	}
	return nil
}

// perRecord is the most samples that any of the channels has in a record.
func (r *Recording) perRecord(picked []int) (most int) {
	for _, i := range picked {
		most = max(most, r.channels[i].samples)
	}
	return most
}

// Rate returns the highest sample rate of the channels.
func (r *Recording) Rate(picked []int) float64 {
	return cmp.Or(r.rate, float64(r.perRecord(picked))/r.seconds)
}

// Length returns the number of time samples at that rate.
func (r *Recording) Length(picked []int) int {
	return int(min(int64(r.perRecord(picked))*int64(r.records), math.MaxInt32))
}

// Read returns time samples lo to hi−1 of the channels. Slower channels are interpolated linearly.
// Stretches follow one another with nothing between them.
func (r *Recording) Read(file io.ReaderAt, picked []int, lo, hi int) (nd.Array, error) {
	a, per := nd.Array{Shape: []int{len(picked), hi - lo}, Rate: r.Rate(picked)}, r.perRecord(picked)
	a.Axes = nd.AxesOf(nd.Channel, nd.Time)
	count, err := nd.Count(a.Shape...)
	if err != nil || count == 0 {
		return a, err
	}
	a.Axes[0].Names = nd.Pick(r.Names(), picked)
	if r.matrix != nil {
		a.Re, err = r.readMatrix(file, picked, lo, hi)
		return a, err
	}
	first := lo / per
	last := min(r.records, (hi-1)/per+2)
	if !raw.Fits([]int{last - first}, 1, math.MaxInt/r.recordSize) {
		return a, errors.New("it is too large for this machine")
	}
	records := make([]byte, int64(last-first)*r.recordSize)
	if err := raw.ReadAt(file, records, r.start+int64(first)*r.recordSize); err != nil {
		return a, err
	}
	a.Re = make([]float64, count)
	room := make([]float64, (last-first)*per)
	for k, i := range picked {
		c, row := r.channels[i], a.Re[k*(hi-lo):][:hi-lo]
		digital := room[:(last-first)*c.samples]
		r.decode(digital, c, records)
		if c.samples == per {
			digital = digital[lo-first*per:]
		} else {
			r.interpolate(row, digital, c, first, lo-first*per, per)
			digital = row
		}
		origin, gain := c.toSI()
		for t, v := range digital[:len(row)] {
			row[t] = origin + gain*v
		}
	}
	return a, nil
}

// interpolate fills row from a slower channel's values, which start at some record.
// The row starts so many time samples into that record, and has per of them to a record.
func (r *Recording) interpolate(row, values []float64, c channel, record, start, per int) {
	for t := range row {
		at, share := math.Modf(float64(start+t) * float64(c.samples) / float64(per))
		v, next := values[int(at)], int(at)+1
		if share > 0 && next < len(values) && !(next%c.samples == 0 && r.followsGap(record+next/c.samples)) {
			v += share * (values[next] - v)
		}
		row[t] = v
	}
}

// decode fills values with a channel's digital values in some records.
func (r *Recording) decode(values []float64, c channel, records []byte) {
	for k := 0; k*c.samples < len(values); k++ {
		c.number.Decode(values[k*c.samples:][:c.samples], records[int64(k)*r.recordSize+c.offset:], c.number.Size)
	}
}

// eachRun calls visit with a channel's bytes in each record, until it returns false.
func (r *Recording) eachRun(file io.ReaderAt, c channel, visit func(record int, run []byte) bool) error {
	if r.records == 0 { // and so nothing vouches for the size of a run
		return nil
	}
	run := make([]byte, c.samples*c.number.Size)
	for record := range r.records {
		if err := raw.ReadAt(file, run, r.start+int64(record)*r.recordSize+c.offset); err != nil {
			return err
		}
		if !visit(record, run) {
			break
		}
	}
	return nil
}

// eachValue calls visit with a channel's digital values in order, until it returns false.
func (r *Recording) eachValue(file io.ReaderAt, c channel, visit func(digital float64) bool) error {
	if r.matrix != nil {
		return r.eachInMatrix(file, c, visit)
	}
	var value [1]float64
	return r.eachRun(file, c, func(_ int, run []byte) bool {
		for stored := range slices.Chunk(run, c.number.Size) {
			c.number.Decode(value[:], stored, c.number.Size)
			if !visit(value[0]) {
				return false
			}
		}
		return true
	})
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
