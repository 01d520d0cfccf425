package eeg

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

var le = binary.LittleEndian

var gdfTypes = map[uint32]raw.Type{
	1: {Kind: 'i', Size: 1}, 2: {Kind: 'u', Size: 1}, 3: {Kind: 'i', Size: 2}, 4: {Kind: 'u', Size: 2},
	5: {Kind: 'i', Size: 4}, 6: {Kind: 'u', Size: 4}, 7: {Kind: 'i', Size: 8}, 8: {Kind: 'u', Size: 8},
	16: {Kind: 'f', Size: 4}, 17: {Kind: 'f', Size: 8}, 279: {Kind: 'i', Size: 3}, 535: {Kind: 'u', Size: 3},
}

// Version 2 names units by the codes of ISO 11073.
var gdfUnits = map[uint16]string{4256: "V", 4274: "mV", 4275: "uV", 4276: "nV"}

func float(field []byte) float64 { return math.Float64frombits(le.Uint64(field)) }

// openGDF reads a binary header of version 1 or 2.
func openGDF(file *io.SectionReader, lead []byte) (*Recording, error) {
	version, _ := strconv.ParseFloat(text(lead[4:8]), 64)
	if !(version > 0 && version < 3) {
		return nil, fmt.Errorf("GDF version %q cannot be read", lead[4:8])
	}
	r := &Recording{gdf: version, start: int64(le.Uint64(lead[184:]))}
	r.records = int(max(-2, min(int64(le.Uint64(lead[236:])), math.MaxInt32)))
	r.seconds = float64(le.Uint32(lead[244:])) / float64(le.Uint32(lead[248:]))
	digital := func(field []byte) float64 { return float64(int64(le.Uint64(field))) }
	if version >= 1.9 {
		r.start, digital = 256*int64(le.Uint16(lead[184:])), float
	}
	if version >= 2.21 {
		r.seconds = float(lead[244:])
	}
	f, err := readFields(file, int(le.Uint16(lead[252:])))
	if err != nil {
		return nil, err
	}
	names, _ := f.next(16), f.next(80)
	var units, codes [][]byte
	if version < 1.9 {
		units = f.next(8)
	} else {
		units, codes = f.next(6), f.next(2)
	}
	physicalMin, physicalMax, digitalMin, digitalMax := f.next(8), f.next(8), f.next(8), f.next(8)
	_, samples, types := f.next(80), f.next(4), f.next(4)
	for i, name := range names {
		c := channel{name: text(name), unit: text(units[i]), number: gdfTypes[le.Uint32(types[i])]}
		c.samples = int(int32(le.Uint32(samples[i])))
		if !c.number.Valid() {
			return nil, fmt.Errorf("channel %q has GDF type %d, which cannot be read", c.name, le.Uint32(types[i]))
		}
		if codes != nil {
			c.unit = cmp.Or(gdfUnits[le.Uint16(codes[i])], c.unit)
		}
		c.calibrate(float(physicalMin[i]), float(physicalMax[i]), digital(digitalMin[i]), digital(digitalMax[i]))
		r.channels = append(r.channels, c)
	}
	return r, nil
}

// eventTable follows the data: a mode, a count and a rate, then each position (from 1), then each code.
func (r *Recording) eventTable(file *io.SectionReader) (events []Event, err error) {
	at, lead := r.start+int64(r.records)*r.recordSize, make([]byte, 8)
	if at == file.Size() {
		return nil, nil
	}
	if err := raw.ReadAt(file, lead, at); err != nil {
		return nil, err
	}
	count, rate := int64(le.Uint32(lead[4:])), float64(le.Uint32(lead)>>8)
	if r.gdf >= 1.94 {
		count, rate = int64(le.Uint32(lead)>>8), float64(math.Float32frombits(le.Uint32(lead[4:])))
	}
	if 6*count > file.Size()-at-8 {
		return nil, raw.ErrTruncated
	}
	if !(rate > 0) {
		rate = r.Rate(nd.Range(len(r.channels)))
	}
	table := make([]byte, 6*count)
	err = raw.ReadAt(file, table, at+8)
	for i := range count {
		position := float64(le.Uint32(table[4*i:]))
		code := int(le.Uint16(table[4*count+2*i:]))
		events = append(events, Event{Seconds: (position - 1) / rate, Name: strconv.Itoa(code)})
	}
	return events, err
}
