package eeg

import (
	"errors"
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
	r := &Recording{start: int64(whole(lead[184:192])), records: whole(lead[236:244]), seconds: number(lead[244:252])}
	f, err := readFields(file, whole(lead[252:]))
	if err != nil {
		return nil, err
	}
	names, _, units := f.next(16), f.next(80), f.next(8)
	physicalMin, physicalMax, digitalMin, digitalMax := f.next(8), f.next(8), f.next(8), f.next(8)
	_, samples := f.next(80), f.next(8)
	for i, name := range names {
		c := channel{name: text(name), number: raw.Type{Kind: 'i', Size: size}, samples: whole(samples[i])}
		c.calibrate(text(units[i]), [2]float64{number(physicalMin[i]), number(physicalMax[i])}, [2]float64{number(digitalMin[i]), number(digitalMax[i])})
		r.channels = append(r.channels, c)
	}
	return r, failure
}

// annotations gathers the lists of EDF+: onset [\x15 duration] \x14 {text \x14} \x00.
// A record's first list has no text, and says when the record starts.
type annotations struct {
	events  []Event
	origin  float64
	started bool
}

func (a *annotations) add(record string, due, length float64) error {
	for k, list := range strings.FieldsFunc(record, func(r rune) bool { return r == 0 }) {
		parts := strings.Split(list, "\x14")
		onset, _, _ := strings.Cut(parts[0], "\x15")
		seconds, err := strconv.ParseFloat(onset, 64)
		if err != nil || !(math.Abs(seconds) < 1e12) {
			return errors.New("its annotations are damaged")
		}
		if k == 0 && len(parts) > 1 && parts[1] == "" {
			if !a.started {
				a.origin, a.started = seconds, true
			}
			if math.Abs(seconds-a.origin-due) > length/10 {
				return errors.New("it has gaps in time (EDF+D), so its events cannot be placed; export each stretch as a file")
			}
		}
		for _, name := range parts[1:] {
			if name = strings.TrimSpace(name); name != "" {
				a.events = append(a.events, Event{seconds - a.origin, name})
			}
		}
	}
	return nil
}
