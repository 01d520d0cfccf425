package data

import (
	"context"
	"fmt"
	"slices"

	"github.com/subtend/subtend/internal/columns"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

// judgeChannels leaves out the clocks, counters, markers and labels among the channels of arrays, which have no
// names to go by. The Reading stores the pick as it does that of the user. cuts says that the recordings will be cut.
func (s *Set) judgeChannels(ctx context.Context, opts Options, cuts bool) error {
	areFew := len(trainingSide(s.Samples)) < fewestOpened && !cuts // there is then nothing to give away
	if areFew || len(s.Samples) == 0 || opts.Channels != nil || !s.holdsBareArrays() {
		return nil
	}
	if s.areRows {
		s.judgeFeatures(ctx, opts)
		return ctx.Err()
	}
	if !opts.mayBeSignals() {
		return nil
	}
	// A role must show in every recording, so the first one clears most sets.
	suspect, _ := lookAtSome(ctx, s.Samples, glance, hasSuspectLine) // a fault is reported when its sample is used
	if slices.Equal(suspect, []bool{false}) {
		return ctx.Err()
	}
	arrays, _ := lookAtSome(ctx, s.Samples, surveyOfRecordings, func(a nd.Array) nd.Array { return a })
	arrays = slices.DeleteFunc(arrays, func(a nd.Array) bool { return !isRealMatrix(a) })
	if len(arrays) == 0 {
		return ctx.Err()
	}
	var traits []survey.Traits
	for _, a := range arrays {
		traits = append(traits, survey.Of(a))
	}
	summary := survey.Summarise(traits)
	time, basis := findTime(summary, opts.Kind)
	if summary.SPD || time < 0 {
		return nil
	}
	found, err := s.leaveOutChannels(arrays, time, columns.Array)
	if !found && err == nil && basis != Stated && summary.Shape[1-time] > fewChannels {
		_, err = s.leaveOutChannels(arrays, 1-time, columns.Matrices) // the survey may have time along the wrong axis
	}
	return err
}

// judgeFeatures leaves the counters and clocks out of a stack of vectors, as is done for a table.
func (s *Set) judgeFeatures(ctx context.Context, opts Options) {
	const mostRows, mostFeatures = 128, 512 // so many rows show a counter; longer vectors are signals
	if opts.Kind != "" && opts.Kind != Vector {
		return
	}
	var features [][]float64
	var names []string
	rows := trainingSide(s.Samples)
	for _, row := range rows[:min(len(rows), mostRows)] {
		a, err := s.Samples[row].Read(ctx)
		if err != nil {
			continue // it is reported, or skipped, when it is used
		}
		if a.IsComplex() || len(a.Re) > mostFeatures || names != nil && len(a.Re) != len(names) {
			return
		}
		if names == nil {
			features, names = make([][]float64, len(a.Re)), channelNames(a, 0)
		}
		for k, v := range a.Re {
			features[k] = append(features[k], v)
		}
	}
	if features == nil {
		return
	}
	judged := columns.Judge([]columns.Look{columns.LookAtValues(features)}, columns.Samples)
	s.keepSignals(judged, names, []nd.Role{nd.Column}, 0)
}

// holdsBareArrays reports whether the set's format may hold anything in a channel, and has not had its columns judged.
func (s *Set) holdsBareArrays() bool {
	path := s.Samples[0].File
	if isText(path) {
		return s.stated.Columns == nil
	}
	return path == "" || isArchive(path) || isReadable(path) && !formats[extension(path)].single
}

func isRealMatrix(a nd.Array) bool {
	return len(a.Shape) == 2 && !a.IsComplex() && min(a.Shape[0], a.Shape[1]) > 1
}

// hasSuspectLine reports whether a row or a column of a matrix could be something other than a signal.
func hasSuspectLine(a nd.Array) bool {
	if !isRealMatrix(a) {
		return false
	}
	for time := range a.Shape {
		mayBeTime := a.Shape[time] > fewChannels || a.Shape[time] >= a.Shape[1-time]
		if mayBeTime && slices.ContainsFunc(linesOf(a, time), columns.IsSuspect) {
			return true
		}
	}
	return false
}

// linesOf returns the channels of a matrix, if time runs along some axis.
func linesOf(a nd.Array, time int) [][]float64 {
	if time == 0 {
		a = a.Permute([]int{1, 0})
	}
	return slices.Collect(slices.Chunk(a.Re, a.Shape[1]))
}

// leaveOutChannels judges the channels of some of the set's recordings, with time along one axis.
// If any is no signal, it makes every sample keep only the others.
func (s *Set) leaveOutChannels(arrays []nd.Array, time int, shape columns.Shape) (found bool, err error) {
	axis := 1 - time
	count := arrays[0].Shape[axis]
	var looks []columns.Look
	for _, a := range arrays {
		if a.Shape[axis] == count {
			looks = append(looks, columns.LookAtValues(linesOf(a, time)))
		}
	}
	if 2*len(looks) <= len(arrays) { // the length of that axis varies
		return false, nil
	}
	judged := columns.Judge(looks, shape)
	if err := columns.CheckCodes(looks, judged, shape); err != nil {
		return false, err
	}
	roles := statedRoles(withTime(arrays[0], time))
	return s.keepSignals(judged, channelNames(arrays[0], axis), roles, axis), nil
}

// keepSignals makes every sample keep just the signals along an axis, and reports whether there was anything else.
func (s *Set) keepSignals(judged []FileColumn, names []string, roles []nd.Role, axis int) bool {
	kept := columns.Places(judged, columns.Signal)
	if len(kept) == len(names) {
		return false
	}
	s.ignoreChannels(names, judged)
	s.stated.Recorded = names
	keptNames := nd.Pick(names, kept)
	s.change(func(_ Sample, a nd.Array) (nd.Array, error) {
		if len(a.Shape) != len(roles) || a.Shape[axis] != len(names) {
			return a, fmt.Errorf("it is %s, and the others have %d channels", a, len(names))
		}
		a = a.WithRoles(roles...)
		a.Axes[axis].Names = channelNames(a, axis)
		places, err := nd.FindNames(a.Axes[axis].Names, keptNames) // a test file may have them in another order
		if err != nil {
			return a, err
		}
		return a.Along(axis, places), nil
	})
	return true
}

// ignoreChannels lists the channels that are no signals.
func (s *Set) ignoreChannels(names []string, judged []FileColumn) {
	uses := columns.Uses(judged)
	for j := range uses {
		uses[j].Name = "channel " + names[j]
	}
	s.ignoreColumns(uses, columns.Timing{})
}
