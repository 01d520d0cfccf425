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
	if areFew || len(s.Samples) == 0 || opts.Channels != nil || !opts.mayBeSignals() || !s.holdsBareArrays() {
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
	kept := columns.Places(judged, columns.Signal)
	if len(kept) == count {
		return false, nil
	}
	names := channelNames(arrays[0], axis)
	s.ignoreChannels(names, judged)
	s.stated.Recorded = names
	s.change(func(_ Sample, a nd.Array) (nd.Array, error) {
		if len(a.Shape) != 2 || a.Shape[axis] != count {
			return a, fmt.Errorf("it is %s, and the others have %d channels", a, count)
		}
		a = withTime(a, time)
		a = a.WithRoles(statedRoles(a)...)
		a.Axes[axis].Names = names
		return a.Along(axis, kept), nil
	})
	return true, nil
}

// ignoreChannels lists the channels that are no signals.
func (s *Set) ignoreChannels(names []string, judged []FileColumn) {
	uses := columns.Uses(judged)
	for j := range uses {
		uses[j].Name = "channel " + names[j]
	}
	s.ignoreColumns(uses, columns.Timing{})
}
