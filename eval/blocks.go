package eval

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

// Labels come in blocks if they change from one sample to the next this many times less often than shuffled ones would.
const blockRatio = 3

// joinBlocks keeps neighbours in time on one side of the default split, where the labels of a file's samples come in
// blocks. Whatever drifts slowly would otherwise give away the class of a sample from the one before it.
//
// Each block stays whole. But the only block of a class is tested a part at a time, if pauses lie between its samples.
func (st *study) joinBlocks() {
	if st.values != nil {
		return
	}
	order := st.inTimeOrder()
	pause, blocks := "", st.blocks(order, "")
	if !st.areLong(blocks, "") { // a class such as rest may lie between the repetitions of each of the others
		pause = st.mostInterrupted(blocks)
		if blocks = st.blocks(order, pause); !st.areLong(blocks, pause) {
			return
		}
	}
	ofClass := map[string]int{}
	for _, block := range blocks {
		ofClass[st.classKey(block[0])]++
	}
	keys := make([]string, len(st.samples))
	parted := ""
	for _, block := range blocks {
		parts := 1
		if ofClass[st.classKey(block[0])] == 1 && (pause != "" || !st.isUnbroken(block)) {
			parts, parted = st.split.folds, st.samples[block[0]].Label
		}
		for k, i := range block {
			keys[i] = strconv.Itoa(block[0]) + "." + strconv.Itoa(k*parts/len(block))
		}
	}
	joined := data.Joined(st.unit, keys)
	if countDistinct(joined) == countDistinct(st.unit) {
		return
	}
	st.unit = joined
	if parted == "" {
		st.note("the labels come in blocks, and the samples of each block stay in one fold")
		return
	}
	const format = "the samples of %q all follow one another, so each fold tests one stretch of them; " +
		"if that is their order in time, the score may not hold for another recording"
	st.note(format, parted)
}

// inTimeOrder lists the samples of each file and person together, by their start if that is known.
func (st *study) inTimeOrder() []int {
	order := nd.Range(len(st.samples))
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := st.samples[i], st.samples[j]
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(st.withinOf(i), st.withinOf(j)), a.Start-b.Start)
	})
	return order
}

func (st *study) withinOf(i int) string {
	if st.within == nil {
		return ""
	}
	return st.within[i]
}

// classKey is equal for the samples of one class that the same folds divide.
func (st *study) classKey(i int) string { return strconv.Quote(st.withinOf(i)) + st.samples[i].Label }

// blocks parts the samples into runs that share a file and a label.
// Those of the class pause end no run, and start none.
func (st *study) blocks(order []int, pause string) (blocks [][]int) {
	for _, i := range order {
		s, continues := st.samples[i], false
		if len(blocks) > 0 {
			first := blocks[len(blocks)-1][0]
			isAlike := s.File != "" && s.File == st.samples[first].File && st.withinOf(i) == st.withinOf(first)
			continues = isAlike && (s.Label == st.samples[first].Label || s.Label == pause)
		}
		switch {
		case continues:
			blocks[len(blocks)-1] = append(blocks[len(blocks)-1], i)
		case s.Label != pause:
			blocks = append(blocks, []int{i})
		}
	}
	return blocks
}

// mostInterrupted returns the class that has the most blocks.
func (st *study) mostInterrupted(blocks [][]int) (label string) {
	counts := map[string]int{}
	for _, block := range blocks {
		class := st.samples[block[0]].Label
		if counts[class]++; counts[class] > counts[label] {
			label = class
		}
	}
	return label
}

// areLong compares the number of blocks with the n (1 − Σ share_c²) that shuffled labels would make.
func (st *study) areLong(blocks [][]int, pause string) bool {
	counts, n := map[string]int{}, 0
	for _, s := range st.samples {
		if s.Label != pause {
			counts[s.Label]++
			n++
		}
	}
	squares := 0.0
	for _, count := range counts {
		squares += float64(count) * float64(count)
	}
	return len(counts) > 1 && blockRatio*float64(len(blocks)) <= float64(n)-squares/float64(n)
}

// isUnbroken reports whether most samples of a block start within half their length of the last one's end.
// The empty lines between takes stand for pauses, though the rows are numbered on across them.
func (st *study) isUnbroken(block []int) bool {
	if st.reading.Takes {
		return false
	}
	adjoining := 0
	for k := 1; k < len(block); k++ {
		last, s := st.samples[block[k-1]], st.samples[block[k]]
		if s.End > 0 && 2*(s.Start-last.End) < s.End-s.Start {
			adjoining++
		}
	}
	return 2*adjoining > len(block)
}

// countDistinct counts units, each of which is named by its first sample.
func countDistinct(units []int) (count int) {
	for i, unit := range units {
		if unit == i {
			count++
		}
	}
	return count
}
