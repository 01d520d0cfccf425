package eeg

import (
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
)

// openEDF reads a header of text fields. EDF has samples of 2 bytes, and BDF of 3.
func openEDF(file *io.SectionReader, lead []byte, size int) (*Recording, error) {
	var failure error
	number := func(field []byte) float64 {
		v, err := strconv.ParseFloat(strings.Replace(text(field), ",", ".", 1), 64)
		if err != nil || !(math.Abs(v) < 1e30) {
			failure, v = errDamaged, 0
		}
		return v
	}
	whole := func(field []byte) int { return int(max(-2, min(number(field), math.MaxInt32))) }
	r := &Recording{
		start:         int64(whole(lead[184:192])),
		discontinuous: string(lead[193:197]) == "DF+D",
		records:       whole(lead[236:244]),
		seconds:       number(lead[244:252]),
	}
	f, err := readFields(file, whole(lead[252:]))
	if err != nil {
		return nil, err
	}
	names, _, units := f.next(16), f.next(80), f.next(8)
	physicalMin, physicalMax, digitalMin, digitalMax := f.next(8), f.next(8), f.next(8), f.next(8)
	_, samples := f.next(80), f.next(8)
	for i, name := range names {
		c := channel{name: text(name), number: raw.Type{Kind: 'i', Size: size}, samples: whole(samples[i])}
		c.unit = text(units[i])
		c.calibrate(number(physicalMin[i]), number(physicalMax[i]), number(digitalMin[i]), number(digitalMax[i]))
		r.channels = append(r.channels, c)
	}
	return r, failure
}
