package eeg

import "math"

// Trials describe a file that was cut into epochs before it was saved. They follow one another, with gaps between.
type Trials struct {
	Length int     // of each, in time samples; 0 for a continuous recording
	Start  float64 // of each, in seconds from the event that it was cut at
}

// Trials says how the recording was cut, if it was.
func (r *Recording) Trials() Trials { return r.trials }

// cutInto puts a gap before each trial.
func (r *Recording) cutInto(trials Trials) {
	r.trials, r.parts = trials, nil
	for at := 0; at < r.records; at += trials.Length {
		r.parts = append(r.parts, segment{record: at})
	}
}

// TrialEvents returns, for each trial, the event that it was cut at.
// That is the one at its time 0. A second one there is its alias, and a trial with none goes by "trial".
func (r *Recording) TrialEvents() []Event {
	const tolerance = 1 // time samples; resampling leaves events between them
	length, zero := float64(r.trials.Length), -r.trials.Start*r.rate
	events := make([]Event, len(r.parts))
	misses := make([]float64, len(events))
	for i := range events {
		events[i], misses[i] = Event{Name: "trial"}, math.Inf(1)
	}
	for _, e := range r.listed {
		at := e.Seconds*r.rate - zero
		trial := math.Round(at / length)
		miss := math.Abs(at - trial*length)
		if !(trial >= 0 && trial < float64(len(events)) && miss < tolerance) {
			continue
		}
		switch i := int(trial); {
		case miss < misses[i]:
			events[i], misses[i] = e, miss
		case miss == misses[i] && events[i].Alias == "":
			events[i].Alias = e.Name
		}
	}
	for i := range events {
		events[i].Seconds = (float64(i)*length + zero) / r.rate
	}
	return events
}
