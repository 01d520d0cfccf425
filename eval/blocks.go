package eval

import (
	"strconv"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/nd"
)

// Labels come in blocks if they change from one sample to the next this many times less often than shuffled ones would.
const blockRatio = 3

// joinBlocks keeps neighbours in time on one side of the default split, where the labels of a file's samples come in
// blocks. Whatever drifts slowly would otherwise give away the class of a sample from the one before it.
//
// Each block stays whole. A class with only one is cut into as many stretches as there are folds.
func (st *study) joinBlocks() {
	blocks := st.blocks()
	if st.values != nil || !st.areLong(blocks) {
		return
	}
	ofClass := map[string]int{}
	for _, block := range blocks {
		ofClass[st.classKey(block[0])]++
	}
	keys := make([]string, len(st.samples))
	lonely := ""
	for _, block := range blocks {
		stretches := 1
		if ofClass[st.classKey(block[0])] == 1 {
			stretches, lonely = st.split.folds, st.samples[block[0]].Label
		}
		for k, i := range block {
			keys[i] = strconv.Itoa(block[0]) + "." + strconv.Itoa(k*stretches/len(block))
		}
	}
	joined := data.Joined(st.unit, keys)
	if countDistinct(joined) == countDistinct(st.unit) {
		return
	}
	st.unit = joined
	if lonely == "" {
		st.note("the labels come in blocks, and the samples of each block stay in one fold")
		return
	}
	const format = "the samples of %q all follow one another, so each fold tests one stretch of them; " +
		"if that is their order in time, the score may not hold for another recording"
	st.note(format, lonely)
}

// classKey is equal for the samples of one class that the same folds divide.
func (st *study) classKey(i int) string {
	if st.within == nil {
		return st.samples[i].Label
	}
	return strconv.Quote(st.within[i]) + st.samples[i].Label
}

// blocks parts the samples into runs that share a file and a label.
func (st *study) blocks() (blocks [][]int) {
	for i, s := range st.samples {
		if i == 0 || s.File == "" || s.File != st.samples[i-1].File || st.classKey(i) != st.classKey(i-1) {
			blocks = append(blocks, nil)
		}
		blocks[len(blocks)-1] = append(blocks[len(blocks)-1], i)
	}
	return blocks
}

// areLong compares the number of blocks with the n (1 − Σ share_c²) that shuffled labels would make.
func (st *study) areLong(blocks [][]int) bool {
	labels := make([]string, len(st.samples))
	for i, s := range st.samples {
		labels[i] = s.Label
	}
	classes, members := membersOf(labels, nd.Range(len(labels)))
	n := float64(len(labels))
	shuffled := n
	for _, class := range classes {
		shuffled -= float64(len(members[class])*len(members[class])) / n
	}
	return blockRatio*float64(len(blocks)) <= shuffled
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
