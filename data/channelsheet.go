package data

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/subtend/subtend/nd"
)

// A channelSheet is what a BIDS channels.tsv says of a recording's channels. It has no rows if there is none.
type channelSheet struct {
	rows []channelRow
	own  []string // the types that the recording is of; nil if no channel has one of them
}

type channelRow struct {
	name, kind string
	isBad      bool
}

// ownTypes has the types of channel that each kind of recording is made for.
var ownTypes = map[string][]string{"eeg": {"EEG"}, "ieeg": {"ECOG", "SEEG", "DBS"}, "emg": {"EMG"}}

// readChannelSheet reads the table that goes with a recording, with its rows in their own order.
func readChannelSheet(recording string) (sheet channelSheet, path string, err error) {
	path = sidecarOf(recording, "channels")
	if path == "" {
		return sheet, "", nil
	}
	t, err := readSidecar(path, "name")
	if err != nil {
		return sheet, path, err
	}
	_, modality := entitiesOf(recording)
	for i, cells := range t.rows {
		status := strings.ToLower(cells["status"])
		if !slices.Contains([]string{"", "good", "bad"}, status) {
			err := fmt.Errorf("line %d: its status is %.40q, and must be good, bad or n/a", t.lines[i].Line, status)
			return sheet, path, inFile(path, err)
		}
		row := channelRow{cells["name"], strings.ToUpper(cells["type"]), status == "bad"}
		if slices.Contains(ownTypes[modality], row.kind) {
			sheet.own = ownTypes[modality]
		}
		sheet.rows = append(sheet.rows, row)
	}
	return sheet, path, nil
}

// channelSheetOf returns that table with a row for each of the channels that the recording's header names.
func channelSheetOf(recording string, names []string) (channelSheet, error) {
	sheet, path, err := readChannelSheet(recording)
	if path == "" || err != nil {
		return sheet, err
	}
	if sheet.rows == nil {
		return sheet, inFile(path, errors.New("it lists no channel; it is cut short"))
	}
	rows := make([]channelRow, len(names))
	var strays []string
	for i, row := range sheet.rows {
		if at, err := nd.FindNames(names, []string{row.name}); err == nil {
			rows[at[0]] = row
		} else if row.isBad || sheet.isOfOtherType(i) {
			strays = append(strays, row.name)
		}
	}
	sheet.rows = rows
	// A channel that must not be read may have been removed already, or may go by another name.
	if strays != nil && slices.Contains(rows, channelRow{}) {
		const format = "it lists the channel %.40q, which the recording does not have; give it one name in both"
		return sheet, inFile(path, fmt.Errorf(format, strays[0]))
	}
	return sheet, nil
}

// isOfOtherType reports whether a channel is a trigger, or is recorded beside the signals, as the EOG is beside EEG.
func (c channelSheet) isOfOtherType(channel int) bool {
	if c.rows == nil {
		return false
	}
	kind := c.rows[channel].kind
	return kind == "TRIG" || kind != "" && c.own != nil && !slices.Contains(c.own, kind)
}

// ofOwnType returns the channels that are of no other type, or all of them if that leaves none.
func (c channelSheet) ofOwnType(channels []int) []int {
	if own := slices.DeleteFunc(slices.Clone(channels), c.isOfOtherType); len(own) > 0 {
		return own
	}
	return channels
}

func (c channelSheet) bad() (channels []int) {
	for i, row := range c.rows {
		if row.isBad {
			channels = append(channels, i)
		}
	}
	return channels
}

// mostLeftOut is the share of its channels that a set gives up because they are bad in only some recordings.
const mostLeftOut = 1.0 / 3

// settleBadChannels leaves out of the whole set the channels that are bad in a training recording, starting with
// those that most often are. Any others that are bad in a recording are repaired there, and it tells of those.
func (s *Set) settleBadChannels(opts Options) {
	sheets := map[string]channelSheet{}
	for _, sample := range s.Samples {
		if _, isRead := sheets[sample.File]; !isRead && hasEvents(sample.File) {
			sheets[sample.File], _, _ = readChannelSheet(sample.File) // a fault is reported when its sample is used
		}
	}
	wanted := opts.channelsToRead()
	if wanted == nil {
		training := map[string]channelSheet{}
		for _, i := range trainingSide(s.Samples) {
			training[s.Samples[i].File] = sheets[s.Samples[i].File]
		}
		s.leaveOutBadChannels(training)
	}
	var repaired []string
	for _, path := range slices.Sorted(maps.Keys(sheets)) {
		for _, i := range sheets[path].bad() {
			name := sheets[path].rows[i].name
			isRead := hasName(wanted, name) || wanted != nil && areNumbers(wanted) && hasName(wanted, fmt.Sprint(i+1))
			if isRead || wanted == nil && !hasName(s.notSignals, name) && !sheets[path].isOfOtherType(i) {
				repaired = append(repaired, name+" of "+path)
				s.Ignored = append(s.Ignored, Ignored{name + " of " + path, "bad, and interpolated from others"})
			}
		}
	}
	if repaired != nil {
		s.note("interpolated %d bad channels from their neighbours, such as %s", len(repaired), repaired[0])
	}
}

func hasName(names []string, name string) bool {
	_, err := nd.FindNames(names, []string{name})
	return err == nil
}

func (s *Set) leaveOutBadChannels(sheets map[string]channelSheet) {
	badIn, signals := map[string]int{}, map[string]bool{}
	for _, sheet := range sheets {
		for i, row := range sheet.rows {
			if sheet.isOfOtherType(i) {
				continue
			}
			signals[row.name] = true
			if row.isBad {
				badIn[row.name]++
			}
		}
	}
	names := slices.SortedFunc(maps.Keys(badIn), func(a, b string) int {
		return cmp.Or(badIn[b]-badIn[a], CompareNatural(a, b), strings.Compare(a, b))
	})
	var leftOut []string
	for _, name := range names {
		if badIn[name] < len(sheets) && float64(len(leftOut)+1) > mostLeftOut*float64(len(signals)) {
			break
		}
		leftOut = append(leftOut, name)
		s.ignore(name, fmt.Sprintf("bad in %d of %d recordings, by channels.tsv", badIn[name], len(sheets)))
	}
	s.notSignals = append(s.notSignals, leftOut...)
	if leftOut != nil {
		s.note("left out the channels that are marked bad in some recording: %.200s", strings.Join(leftOut, ", "))
	}
}
