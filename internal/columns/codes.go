package columns

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/table"
)

// fewColumns is how many labels, markers or clocks may stand beside the signals before they look like signals too.
const fewColumns = 3

// A census sorts the signals of some files by how they move. Those that are the same everywhere
// give nothing away, and are in none of its lists.
type census struct {
	still []int // they hold codes, as labels and markers do
	busy  []int
	idle  []int // they move, but seldom
}

func censusOf(judged []Column, all []witness, shape Shape) (c census) {
	isCode := func(e evidence) bool { return e.held || e.sparse && (e.whole || e.holds == table.Empty) }
	for _, j := range Places(judged, Signal) {
		w := all[j]
		switch {
		case w.always(func(e evidence) bool { return e.constant && !e.sparse && e.value == w[0].value }):
		case w.always(isCode), w.mostly(isCode) && !shape.isStrict():
			c.still = append(c.still, j)
		case w.mostly(func(e evidence) bool { return e.busy }):
			c.busy = append(c.busy, j)
		default:
			c.idle = append(c.idle, j)
		}
	}
	return c
}

// mostlyMoves reports whether the signals move so freely that a column which stands still is unlike them.
func (c census) mostlyMoves() bool { return len(c.busy) > 0 && len(c.idle) <= len(c.busy) }

// suspects returns the still columns that could give labels away, and are not the empty bins of a spectrogram.
// Among signals that seldom move, only a column that is constant in each file stands out.
func (c census) suspects(all []witness) (suspects []int) {
	moving := slices.Concat(c.busy, c.idle)
	if len(moving) == 0 {
		return nil
	}
	// An empty bin lies at the lowest level that the other bins reach, or at one that several share.
	files := len(all[0])
	floors, shared := slices.Repeat([]float64{math.Inf(1)}, files), make([]map[float64]int, files)
	for file := range files {
		for _, j := range moving {
			floors[file] = min(floors[file], all[j][file].lowest)
		}
		shared[file] = map[float64]int{}
		for _, j := range c.still {
			if e := all[j][file]; e.constant {
				shared[file][e.value]++
			}
		}
	}
	for _, j := range c.still {
		isBin := true
		for file, e := range all[j] {
			isShared := e.lowest < floors[file] && shared[file][e.lowest] > fewColumns
			isBin = isBin && (e.lowest == floors[file] || isShared)
		}
		if !isBin && (c.mostlyMoves() || all[j].always(func(e evidence) bool { return e.constant })) {
			suspects = append(suspects, j)
		}
	}
	return suspects
}

// findCodes finds markers and labels under any name: a few columns that stand still among
// signals that move, or one for each class. CheckCodes deals with more.
func findCodes(judged []Column, all []witness, shape Shape) {
	c := censusOf(judged, all, shape)
	isGraded := func(j int) bool { return !all[j].hasTwoLevels() }
	areFew := len(c.still) <= fewColumns && (len(c.still) <= len(c.busy) || len(c.idle) == 0)
	areOneHot := len(c.idle) == 0 && !slices.ContainsFunc(c.still, isGraded)
	codes := c.still
	if shape.isStrict() || !c.mostlyMoves() || !areFew && !areOneHot {
		codes = c.suspects(all)
		if len(codes) > fewColumns && !areOneHot {
			return
		}
	}
	for _, j := range codes {
		judged[j].Role, judged[j].Why = Label, whyHeld
		if slices.ContainsFunc(all[j], func(e evidence) bool { return e.pulses || e.sparse }) {
			judged[j].Role, judged[j].Why = Marker, whyPulses
		}
	}
}

// hasTwoLevels reports whether a column has at most two values in all the files together.
func (w witness) hasTwoLevels() bool {
	levels := map[float64]bool{}
	for _, e := range w {
		levels[e.lowest], levels[e.highest] = true, true
	}
	return len(levels) <= 2 && w.mostly(func(e evidence) bool { return e.binary })
}

// CheckCodes refuses signals that stand still as labels and settings do, where they were too many to leave out.
func CheckCodes(looks []Look, judged []Column, shape Shape) error {
	if shape == Matrix || shape == Samples {
		return nil
	}
	all := witnesses(looks)
	var names []string
	for _, j := range censusOf(judged, all, shape).suspects(all) {
		names = append(names, judged[j].Name)
	}
	if len(names) <= fewColumns {
		return nil
	}
	const format = "the channels %.200s hold one value for long stretches, as labels and settings do; " +
		"list the channels to learn from with --channels, or give --kind spectrogram if they are its bins"
	return fmt.Errorf(format, strings.Join(names, ", "))
}

// FindGroups looks, in files with no header, for the columns that may say whose each row is: those that
// have each of their values in one block of rows. Without labels on the rows, a file must be one block.
func FindGroups(looks []Look, judged []Column, shape Shape) {
	if looks[0].Named || shape == Matrix {
		return
	}
	hasLabels := slices.ContainsFunc(judged, func(c Column) bool { return c.Why == WhyLabels })
	const fewestBlocks = 3 // of a table's feature; one that is only on or off may well be in order
	for j, w := range witnesses(looks) {
		isLeftOut := judged[j].Why == whyHeld || judged[j].Why == whyWords
		inBlocks := w.always(func(e evidence) bool { return e.blocks == 1 || e.blocks > 1 && hasLabels })
		isFeature := shape == Samples && judged[j].Role == Signal && len(Places(judged, Signal)) > 1
		isOneWord := w.always(func(e evidence) bool { return e.word == w[0].word })
		switch {
		case !inBlocks:
		case isLeftOut && (w[0].blocks > 1 || w.differs() || !isOneWord):
			judged[j].Role = Group
		case isFeature && w[0].blocks >= fewestBlocks:
			judged[j].Role, judged[j].Why = Group, whyHeld
		}
	}
}
