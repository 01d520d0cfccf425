package data

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/tree"
	"github.com/subtend/subtend/internal/survey"
	"github.com/subtend/subtend/nd"
)

// A cube is what an FMCW radar's converter gives: frames x antennas x chirps x samples, in some order.
// Every echo is a tone along the samples. What stands still is the same from chirp to chirp and from frame to
// frame, and what moves changes less between chirps than between frames. These thresholds tell the axes by that.
const (
	mostAntennas = 16
	// clutterRatio is how much more the samples vary than the chirps or the frames, where most echoes stand still.
	// A video may vary twice as much one way as the other, so an array of one sign needs surelyClutter.
	clutterRatio, surelyClutter = 2, 4
	clearlyLess                 = 0.9 // of two variances or steps; nearer than this, they are alike
	leastTone                   = 0.3 // of the samples in a chirp; noise has less
	highestCrest                = 8   // of a sum of a few tones, or of noise; a map's peaks stand higher
)

var errCubeAxes = errors.New("its axes cannot be told apart")

// withCubeRoles gives a role to each axis of samples that are cubes. kind is what the user said, if anything.
func withCubeRoles(s survey.Summary, kind Kind) (_ survey.Summary, isCube bool, err error) {
	if !mayBeCube(s, kind) {
		return s, false, nil
	}
	roles := cubeRoles(s, kind == Chirps)
	switch {
	case roles != nil:
		s.Axes = s.Typical().WithRoles(roles...).Axes
		return s, true, nil
	case kind == Chirps && len(s.Shape) == 3:
		const format = "it is %s, and %w; name them in their order, as in --axes time,chirp,sample"
		return s, false, fmt.Errorf(format, nd.ShapeText(s.Shape), errCubeAxes)
	case kind == Chirps || s.Complex && len(s.Shape) == 4:
		const format = "it is %s, and %w; name them in their order, as in --axes time,channel,chirp,sample " +
			"for a raw cube, or --axes time,channel,range,doppler for maps"
		return s, false, fmt.Errorf(format, nd.ShapeText(s.Shape), errCubeAxes)
	}
	return s, false, nil
}

// mayBeCube reports whether the samples could be cubes whose axes are yet to be named.
func mayBeCube(s survey.Summary, kind Kind) bool {
	isNamed := func(role nd.Role) bool { return role != "" && role != nd.Time && role != nd.Channel }
	if kind != "" && kind != Chirps || slices.ContainsFunc(statedRoles(s.Typical()), isNamed) {
		return false
	}
	switch len(s.Shape) {
	case 3: // with few entries in the middle, it is chirps x antennas x samples
		return (kind == Chirps || s.Complex) && s.Shape[1] > mostAntennas
	case 4:
		return kind == Chirps || !s.PictureLevels && (s.Complex || s.Largest != 255)
	}
	return false
}

// cubeRoles returns the role of each axis, or nil if neither the sizes nor the values show them.
// isStated says that the user has called the samples chirps.
func cubeRoles(s survey.Summary, isStated bool) []nd.Role {
	roles := statedRoles(s.Typical())
	varies := func(axis int) bool { return s.Varies[axis] > 0 }
	if varying := axesWhere(roles, varies); len(varying) == 1 && !slices.Contains(roles, nd.Time) {
		roles[varying[0]] = nd.Time
	}
	if len(roles) == 4 && !slices.Contains(roles, nd.Channel) {
		axis := antennaAxis(s, roles)
		if axis < 0 {
			return nil
		}
		roles[axis] = nd.Channel
	}
	var axes []int // of frames, chirps and samples, in the order of the array
	for axis, role := range roles {
		if role != nd.Channel {
			axes = append(axes, axis)
		}
	}
	if len(axes) != 3 {
		return nil
	}
	known := slices.Index(roles, nd.Time)
	order := orderByClutter(s, axes, known)
	if order == nil && (isStated || s.Complex || s.Swings()) {
		order = orderByTones(s, axes, known, isStated)
	}
	if order == nil {
		return nil
	}
	frame, chirp, sample := order[0], order[1], order[2]
	if s.Shape[sample] < fewestChirpSamples || !isStated && s.Along[sample].Lines.Crest > highestCrest {
		return nil
	}
	roles[frame], roles[chirp], roles[sample] = nd.Time, nd.Chirp, nd.Sample
	return roles
}

// axesWhere lists the axes that have no role yet, and of which something holds.
func axesWhere(roles []nd.Role, holds func(axis int) bool) []int {
	return slices.DeleteFunc(nd.Range(len(roles)), func(axis int) bool { return roles[axis] != "" || !holds(axis) })
}

// antennaAxis returns the shortest axis, if it is short and no other is as short, or else -1.
// The first has the frames, however few, unless those are known or no other is short.
func antennaAxis(s survey.Summary, roles []nd.Role) int {
	short := axesWhere(roles, func(axis int) bool { return s.Shape[axis] <= mostAntennas })
	slices.SortStableFunc(short, func(a, b int) int { return s.Shape[a] - s.Shape[b] })
	const surelyAntennas = 4 // nobody records a gesture in so few frames
	if len(short) > 1 && short[0] == 0 && s.Shape[0] > surelyAntennas && !slices.Contains(roles, nd.Time) &&
		s.Shape[short[1]] < mostAntennas {
		short = short[1:]
	}
	if len(short) == 0 || len(short) > 1 && s.Shape[short[0]] == s.Shape[short[1]] {
		return -1
	}
	return short[0]
}

// orderByClutter returns the axes of frames, chirps and samples, if echoes that stand still show them, or else nil.
// time is the axis of frames, or -1 if that is not known.
func orderByClutter(s survey.Summary, axes []int, time int) []int {
	variance := func(axis int) float64 { return s.Along[axis].Lines.Variance }
	rising := slices.SortedStableFunc(slices.Values(axes), func(a, b int) int {
		return cmp.Compare(variance(a), variance(b))
	})
	chirp, frame, sample := rising[0], rising[1], rising[2]
	ratio := float64(clutterRatio)
	if !s.Complex && !s.Swings() {
		ratio = surelyClutter
	}
	if variance(sample) <= ratio*variance(frame) || sample == time {
		return nil
	}
	step := func(axis int) float64 { return s.Along[axis].Lines.Step }
	switch {
	case time == frame, time < 0 && step(chirp) < clearlyLess*step(frame):
		return []int{frame, chirp, sample}
	case time == chirp, step(frame) < clearlyLess*step(chirp):
		return []int{chirp, frame, sample}
	case sample == axes[2]: // nothing moves, so the order must tell: numpy's,
		return axes
	case sample == axes[0]: // or MATLAB's
		return []int{axes[2], axes[1], axes[0]}
	}
	return nil
}

// orderByTones is orderByClutter for cubes in which everything moves.
func orderByTones(s survey.Summary, axes []int, time int, isStated bool) []int {
	lines := func(axis int) survey.LineTraits { return s.Along[axis].Lines }
	rising := slices.SortedStableFunc(slices.Values(axes), func(a, b int) int {
		return cmp.Compare(lines(a).Tone, lines(b).Tone)
	})
	if time < 0 && clutterRatio*lines(rising[0]).Tone < lines(rising[1]).Tone { // an echo's phase jumps between frames
		time = rising[0]
	}
	frame := axes[0]
	if time >= 0 {
		frame = time
	}
	others := slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return axis == frame })
	chirp, sample := others[0], others[1]
	startsWithFrames := frame == 0 || frame == time && frame == axes[0]
	isUsualOrder := startsWithFrames && sample == len(s.Shape)-1 && s.Shape[chirp] <= s.Shape[sample]
	switch {
	case time >= 0 && lines(chirp).Variance < clearlyLess*lines(sample).Variance:
	case time >= 0 && lines(sample).Variance < clearlyLess*lines(chirp).Variance:
		chirp, sample = sample, chirp
	case !isUsualOrder:
		return nil
	}
	isVideo := !s.Complex && clutterRatio*lines(frame).Variance < lines(sample).Variance
	if !isStated && (lines(sample).Tone < leastTone || isVideo) {
		return nil
	}
	return []int{frame, chirp, sample}
}

// takesForCube reports whether a lone array of four axes is one recording of a radar, and not a stack.
func (o Options) takesForCube(node *tree.Node) bool {
	isRadar := o.Kind == Chirps || o.Kind == RangeDoppler || o.Kind == "" && strings.HasPrefix(node.Type, "complex")
	return isRadar && !o.Several && o.Stack == ""
}
