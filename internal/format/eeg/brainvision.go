package eeg

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/table"
	"github.com/subtend/subtend/nd"
)

// BrainVision keeps a recording in three files: a header, the samples, and the markers.

var brainVisionTypes = map[string]raw.Type{
	"INT_16":        {Kind: 'i', Size: 2},
	"UINT_16":       {Kind: 'u', Size: 2},
	"INT_32":        {Kind: 'i', Size: 4},
	"IEEE_FLOAT_32": {Kind: 'f', Size: 4},
}

// A vhdr is a header of BrainVision.
type vhdr struct {
	*ini
	channels  []channel
	byChannel bool
	points    int // time samples, or 0 if it does not say
}

func openBrainVision(path string, content *io.SectionReader) (*File, error) {
	in, err := readINI(content)
	if err != nil {
		return nil, err
	}
	h := &vhdr{ini: in, points: in.count("DataPoints")}
	for _, key := range []string{"DataFile", "DataFormat", "DataOrientation", "NumberOfChannels", "SamplingInterval"} {
		if h.text(key) == "" {
			h.fail("its header has no %s; it is damaged or cut short", key)
		}
	}
	h.choice("DataType", "TIMEDOMAIN")
	h.byChannel = h.choice("DataOrientation", "MULTIPLEXED", "VECTORIZED") == "VECTORIZED"
	f := &File{companion: true, Packed: h.choice("DataFormat", "BINARY", "ASCII") == "ASCII"}
	layOut := h.binary
	if f.Packed {
		layOut = h.ascii
	}
	h.readChannels(f.Packed)
	if h.err != nil {
		return nil, h.err
	}
	if f.samples, err = findCompanion(path, h.text("DataFile"), "data file"); err != nil {
		return nil, err
	}
	var values matrix
	var length int
	err = f.withSamples(func(content *io.SectionReader) (err error) {
		values, length, err = layOut(content)
		return err
	})
	if err := cmp.Or(h.err, err); err != nil {
		return nil, err
	}
	microseconds, _ := parseDecimal(h.text("SamplingInterval")) // a fault gives no sound rate
	if f.Recording, err = ofMatrix(h.channels, length, rateOf(microseconds), values); err != nil {
		return nil, err
	}
	if err := h.addMarkers(f, path); err != nil {
		return nil, err
	}
	return f, nil
}

func parseDecimal(text string) (float64, error) {
	return strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
}

// rateOf undoes the rounding of an interval such as 3333.333, which stands for 300 Hz.
func rateOf(microseconds float64) float64 {
	const rounding = 1e-6
	rate := 1e6 / microseconds
	if math.Abs(rate-math.Round(rate)) < rounding*rate {
		return math.Round(rate)
	}
	return rate
}

// readChannels reads entries of the form: name, reference, resolution, unit.
func (h *vhdr) readChannels(isText bool) {
	number := raw.Type{Kind: 'f', Size: 8}
	if !isText {
		if h.text("BinaryFormat") == "" {
			h.fail("its header has no BinaryFormat; it is damaged or cut short")
		}
		number = brainVisionTypes[h.choice("BinaryFormat", "INT_16", "UINT_16", "INT_32", "IEEE_FLOAT_32")]
		number.BigEndian = h.choice("UseBigEndianOrder", "NO", "YES") == "YES"
	}
	count := h.count("NumberOfChannels")
	if count < 1 || count > mostChannels {
		h.fail("its NumberOfChannels is %d, and a recording has from 1 to %d", count, mostChannels)
	}
	for n := 1; n <= count && h.err == nil; n++ {
		entry := h.text(fmt.Sprint("Ch", n))
		if entry == "" {
			h.fail("its NumberOfChannels is %d, and it has no entry Ch%d; it is damaged or cut short", count, n)
		}
		fields := splitEntry(entry, 4)
		gain, err := strconv.ParseFloat(cmp.Or(fields[2], "1"), 64)
		_, unitErr := strconv.Atoi(fields[3]) // as it is after a decimal comma
		if err != nil || gain == 0 || !(math.Abs(gain) < 1e30) || unitErr == nil {
			h.fail("its Ch%d is %.60q, which has no sound resolution and unit, as in Cz,,0.1,µV", n, entry)
		}
		name, unit := cmp.Or(fields[0], strconv.Itoa(n)), cmp.Or(fields[3], "µV")
		h.channels = append(h.channels, channel{name: name, unit: unit, number: number, gain: gain})
	}
	if h.text(fmt.Sprint("Ch", count+1)) != "" {
		h.fail("its NumberOfChannels is %d, and it lists more; mend one or the other", count)
	}
}

// binary lays out a data file of numbers. Its size gives its length, as exports often keep the DataPoints of their
// source. That cannot be allowed where the channels follow one another, as it would shift all but the first.
func (h *vhdr) binary(content *io.SectionReader) (matrix, int, error) {
	if h.count("ChannelOffset") != 0 || h.count("SegmentHeaderSize") != 0 {
		h.fail("its data file has headers among the samples; export it again without them")
	}
	g := grid{number: h.channels[0].number, channels: len(h.channels), byChannel: h.byChannel}
	g.start = int64(h.count("DataOffset"))
	size, frame := content.Size()-g.start-int64(h.count("TrailerSize")), int64(g.channels*g.number.Size)
	switch {
	case size <= 0 || size%frame != 0:
		return nil, 0, wrongSize(content.Size(), fmt.Sprint("time samples of ", frame, " bytes each"))
	case size/frame > math.MaxInt32:
		return nil, 0, errors.New("it has more time samples than can be counted; split it")
	case h.byChannel && h.points > 0 && int64(h.points) != size/frame:
		return nil, 0, wrongSize(content.Size(), fmt.Sprint(h.points, " time samples of ", frame, " bytes each"))
	}
	g.length = int(size / frame)
	return g.read, g.length, nil
}

// ascii reads a data file of text, which has a line for each time sample or for each channel.
func (h *vhdr) ascii(content *io.SectionReader) (matrix, int, error) {
	if content.Size() > table.MaxBytes {
		return nil, 0, fmt.Errorf("it is past the limit of %d GiB for text; export it as binary", table.MaxBytes>>30)
	}
	text, err := decodeText(content)
	if err != nil {
		return nil, 0, err
	}
	stored, err := parseRows(text, h.count("SkipLines"), h.count("SkipColumns"), h.text("DecimalSymbol") == ",")
	if err != nil {
		return nil, 0, err
	}
	if !h.byChannel {
		stored = stored.T()
	}
	if stored.Rows != len(h.channels) {
		const format = "it has %d channels, and the header describes %d; " +
			"it is cut short, or belongs to another recording"
		return nil, 0, fmt.Errorf(format, stored.Rows, len(h.channels))
	}
	return inMemory(stored.Cols, func() ([]float64, error) { return stored.Data, nil }), stored.Cols, nil
}

// parseRows reads lines of numbers, after some lines and some columns that are none.
func parseRows(text string, skipLines, skipColumns int, hasDecimalComma bool) (*nd.Matrix, error) {
	parts := func(r rune) bool { return r <= ' ' || r == ';' || r == ',' && !hasDecimalComma }
	m, number := &nd.Matrix{}, 0
	for line := range strings.Lines(table.WithLineFeeds(text)) {
		number++
		cells := strings.FieldsFunc(line, parts)
		if number <= skipLines || len(cells) == 0 {
			continue
		}
		cells = cells[min(skipColumns, len(cells)):]
		if m.Rows > 0 && len(cells) != m.Cols {
			const format = "line %d has %d numbers, and those before it have %d; it is damaged or cut short"
			return nil, fmt.Errorf(format, number, len(cells), m.Cols)
		}
		m.Rows, m.Cols = m.Rows+1, len(cells)
		if _, err := nd.Count(m.Rows, m.Cols); err != nil {
			return nil, err
		}
		for _, cell := range cells {
			v, err := parseDecimal(cell)
			if err != nil {
				const format = "line %d: %.40q is not a number; check SkipLines and SkipColumns in the header"
				return nil, fmt.Errorf(format, number, cell)
			}
			m.Data = append(m.Data, v)
		}
	}
	if len(m.Data) == 0 {
		return nil, errors.New("it has no numbers")
	}
	return m, nil
}

// latestMarker is how many seconds after its last sample a recorder may still write a marker.
const latestMarker = 1

// addMarkers reads the marker file, if the header names one.
func (h *vhdr) addMarkers(f *File, header string) error {
	if h.text("MarkerFile") == "" {
		return nil
	}
	path, err := findCompanion(header, h.text("MarkerFile"), "marker file")
	if err != nil {
		return err
	}
	marks, err := readMarkers(path)
	if err != nil {
		return fmt.Errorf("its marker file %s: %w", filepath.Base(path), err)
	}
	var breaks, zeros []float64
	for _, m := range marks {
		switch {
		case m.at > float64(f.records)+latestMarker*f.rate:
			const format = "its data file %s ends after %d time samples, and a marker lies at %.0f; " +
				"it is cut short, so copy it again, or remove the markers past its end"
			return fmt.Errorf(format, filepath.Base(f.samples), f.records, m.at+1)
		case strings.EqualFold(m.kind, "New Segment"):
			breaks = append(breaks, m.at)
		case strings.EqualFold(m.kind, "Time 0"):
			zeros = append(zeros, m.at)
		default: // named as MNE names it
			e := Event{Seconds: m.at / f.rate, Name: m.kind + "/" + m.description, Alias: m.description}
			if m.size > 1 { // 1 marks a moment
				e.Duration = lasting(m.size / f.rate)
			}
			f.listed = append(f.listed, e)
		}
	}
	f.breakAt(breaks)
	if length := h.count("SegmentDataPoints"); zeros != nil && length > 0 && f.records%length == 0 {
		f.cutInto(Trials{length, -slices.Min(zeros) / f.rate})
	}
	return h.err
}

// A mark is an entry of a marker file.
type mark struct {
	kind, description string
	at, size          float64 // in time samples; at counts from 0
}

// readMarkers reads entries of the form: type, description, position from 1, size, channel.
func readMarkers(path string) (marks []mark, err error) {
	in, err := openINI(path)
	if err != nil {
		return nil, err
	}
	for i, entry := range in.markers {
		fields := splitEntry(entry, 4)
		position, err := strconv.ParseUint(fields[2], 10, 53)
		if err != nil || strings.Count(entry, ",") < 3 { // a position at the very end may lack digits
			return nil, fmt.Errorf("its marker %d has no position and size; it is damaged or cut short", i+1)
		}
		size, _ := strconv.ParseFloat(fields[3], 64) // 0 if there is none
		marks = append(marks, mark{fields[0], fields[1], float64(max(1, position) - 1), size})
	}
	return marks, nil
}

// namedInBrainVision returns the files that a header names, as far as they can be found.
func namedInBrainVision(header string) (paths []string) {
	in, err := openINI(header)
	if err != nil {
		return nil
	}
	for _, key := range []string{"DataFile", "MarkerFile"} {
		if path, err := findCompanion(header, in.text(key), key); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}
