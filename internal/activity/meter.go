package activity

// A Meter measures the movement in a signal, one time sample after another. That is the power Σ (x − m)², where
// the running mean m follows x as m += (x − m)/Memory. Whatever stands still cancels.
//
// With a Memory of 1 or less, m is the time sample before. Such steps shrink as the rate rises and noise does not, so
// they lose a smooth movement. A Memory that is a fixed share of a gesture does not.
type Meter struct {
	Memory float64 // in time samples

	before, mean []float64
	steps        [2]float64 // the powers of the last two steps, the latest first
}

// MemoryFor returns the Memory for samples of some length. It is 1 for complex ones, in which slow change is clutter.
func MemoryFor(length int, isComplex bool) float64 {
	const memoriesInSample = 48
	if isComplex {
		return 1
	}
	return max(1, float64(length)/memoriesInSample)
}

// Start begins a signal, or begins it afresh after a break.
func (m *Meter) Start(x []float64) {
	m.before, m.mean = append(m.before[:0], x...), append(m.mean[:0], x...)
	m.steps = [2]float64{}
}

// Next returns the power at the next time sample. It is 0 if no value has changed.
func (m *Meter) Next(x []float64) (power float64) {
	// A step with this many times the power of both its neighbours is a jump. The mean follows that at once.
	const leastJump = 16
	step := distance(x, m.before)
	if m.Memory <= 1 {
		copy(m.before, x)
		return step
	}
	if m.steps[0] > leastJump*max(step, m.steps[1]) && step > 0 {
		copy(m.mean, m.before)
	}
	if step > 0 {
		power = distance(x, m.mean)
	}
	for k, value := range x {
		m.mean[k] = (1-1/m.Memory)*m.mean[k] + value/m.Memory
	}
	copy(m.before, x)
	m.steps = [2]float64{step, m.steps[0]}
	return power
}

// distance returns Σ (a − b)².
func distance(a, b []float64) (power float64) {
	for k, x := range a {
		power += (x - b[k]) * (x - b[k])
	}
	return power
}
