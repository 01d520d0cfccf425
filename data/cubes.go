package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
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
	mostAntennas   = 16
	surelyAntennas = 4 // nobody records a gesture in so few frames, or a frame in so few chirps
	// clutterRatio is how much more the samples vary than the chirps or the frames, where most echoes stand still.
	// A video may vary twice as much one way as the other, so an array of one sign needs surelyClutter.
	clutterRatio, surelyClutter = 2, 4
	clearlyLess                 = 0.9 // of two variances or steps; nearer than this, they are alike
	toneRatio                   = 1.5 // of the chirps' tone to the frames', between which an echo's phase jumps
	leastTone                   = 0.3 // of the samples in a chirp; noise has less,
	toneOfNoise                 = 1.2 // and less than this over the root of its length
	steadyTone                  = 0.5 // of chirps that follow one another through a whole gesture
	highestCrest                = 8   // of a sum of a few tones, or of noise; a map's peaks stand higher
)

var errCubeAxes = errors.New("its axes cannot be told apart")

// withCubeRoles gives a role to each axis of samples that are cubes. kind is what the user said, if anything.
// It refuses those that can only have come from a radar, if their values do not show the roles.
func withCubeRoles(s survey.Summary, kind Kind) (_ survey.Summary, isCube bool, err error) {
	if !mayBeCube(s, kind) || hasNoFrames(s, kind) {
		return s, false, nil
	}
	roles, showsEchoes := cubeRoles(s, kind == Chirps)
	switch {
	case roles != nil:
		s.Axes = s.Typical().WithRoles(roles...).Axes
		return s, true, nil
	case showsEchoes || kind == Chirps || s.Complex || len(s.Shape) != 4:
		const format = "it is %s, and %w; name them in their order, as in %s"
		cure := likelyAxes(s.Shape)
		if kind == "" && !s.Complex {
			cure += "; a video needs --kind frames"
		}
		return s, false, fmt.Errorf(format, nd.ShapeText(s.Shape), errCubeAxes, cure)
	}
	return s, false, nil
}

// likelyAxes words the options that may suit a radar's array of some shape.
func likelyAxes(shape []int) string {
	switch {
	case len(shape) == 3:
		return "--axes time,chirp,sample for one antenna's cube, --axes chirp,channel,sample for chirps " +
			"with no frames, or --axes time,range,doppler for maps"
	case len(shape) == 4:
		return "--axes time,channel,chirp,sample for a raw cube, or --axes time,channel,range,doppler for maps"
	case shape[len(shape)-1] == 2:
		return "--axes time,channel,chirp,sample,channel for a cube with I and Q last"
	}
	return "--axes time,channel,channel,chirp,sample for a cube with an axis of transmitters"
}

// mayBeCube reports whether the samples could be cubes whose axes are yet to be named.
func mayBeCube(s survey.Summary, kind Kind) bool {
	roles := statedRoles(s.Typical())
	isNamed := func(role nd.Role) bool { return role != "" && role != nd.Time && role != nd.Channel }
	if kind != "" && kind != Chirps || slices.ContainsFunc(roles, isNamed) || !slices.Contains(roles, "") {
		return false
	}
	isRadar := kind == Chirps || s.Complex
	isPictures := s.PictureLevels || s.Largest == 255
	switch len(s.Shape) {
	case 3:
		return isRadar || looksLikeChirps(s)
	case 4:
		return isRadar || !isPictures
	case 5: // I and Q, or the transmitters, have an axis of their own
		return isRadar || !isPictures && (s.Swings() || s.Shape[4] == 2)
	}
	return len(s.Shape) > 5 && isRadar
}

// hasNoFrames reports whether three axes are chirps x antennas x samples, and not one antenna's cube.
func hasNoFrames(s survey.Summary, kind Kind) bool {
	if len(s.Shape) != 3 || kind != Chirps && !looksLikeChirps(s) {
		return false
	}
	first, middle, last := s.Along[0].Lines, s.Along[1].Lines, s.Along[2].Lines
	switch {
	case s.Shape[1] <= surelyAntennas || s.Typical().Axis(1).Role == nd.Channel:
		return true
	case s.Shape[1] > mostAntennas, max(first.Variance, middle.Variance) > clutterRatio*last.Variance:
		return false // the samples are not last
	case middle.Variance > clutterRatio*first.Variance: // what stands still differs between antennas
		return true
	}
	return s.Shortest[0] >= fewestChirps && first.Tone > steadyTone
}

// cubeRoles returns the role of each axis, or nil if the values do not show them all.
// They may still show a radar's echoes. isStated says that the user has called the samples chirps.
func cubeRoles(s survey.Summary, isStated bool) (roles []nd.Role, showsEchoes bool) {
	roles = statedRoles(s.Typical())
	varies := func(axis int) bool { return s.Varies[axis] > 0 }
	if varying := axesWhere(roles, varies); len(varying) == 1 && !slices.Contains(roles, nd.Time) {
		roles[varying[0]] = nd.Time
	}
	if len(roles) == 4 && !slices.Contains(roles, nd.Channel) {
		axis := antennaAxis(s, roles)
		if axis < 0 {
			return nil, false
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
		return nil, false
	}
	known := slices.Index(roles, nd.Time)
	order, isSure := orderByClutter(s, axes, known)
	mayBeAntennas := looksLikeChirps(s) // an echo is a tone along a row of those too
	if order == nil && !mayBeAntennas && (isStated || s.Complex || s.Swings()) {
		order, isSure = orderByTones(s, axes, known, isStated)
	}
	if order == nil {
		return nil, false
	}
	frame, chirp, sample := order[0], order[1], order[2]
	showsEchoes = s.Shape[sample] >= fewestChirpSamples && (isStated || s.Along[sample].Lines.Crest <= highestCrest)
	if !showsEchoes || !isSure || s.Shape[chirp] <= surelyAntennas && len(roles) == 3 {
		return nil, showsEchoes
	}
	roles[frame], roles[chirp], roles[sample] = nd.Time, nd.Chirp, nd.Sample
	return roles, true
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
	if len(short) > 1 && short[0] == 0 && s.Shape[0] > surelyAntennas && !slices.Contains(roles, nd.Time) &&
		s.Shape[short[1]] < mostAntennas {
		short = short[1:]
	}
	if len(short) == 0 || len(short) > 1 && s.Shape[short[0]] == s.Shape[short[1]] {
		return -1
	}
	return short[0]
}

// orderByClutter returns the axes of frames, chirps and samples, if echoes that stand still show the samples, or else
// nil. isSure says that it could tell the other two apart. time is the axis of frames, or -1 if that is not known.
func orderByClutter(s survey.Summary, axes []int, time int) (order []int, isSure bool) {
	lines := func(axis int) survey.LineTraits { return s.Along[axis].Lines }
	rising := slices.SortedStableFunc(slices.Values(axes), func(a, b int) int {
		return cmp.Compare(lines(a).Variance, lines(b).Variance)
	})
	chirp, frame, sample := rising[0], rising[1], rising[2]
	ratio := float64(clutterRatio)
	if !s.Complex && !s.Swings() {
		ratio = surelyClutter
	}
	if lines(sample).Variance <= ratio*lines(frame).Variance || sample == time {
		return nil, false
	}
	switch {
	case time == frame, time < 0 && isMoreTonal(s, chirp, frame):
		return []int{frame, chirp, sample}, true
	case time == chirp, isMoreTonal(s, frame, chirp):
		return []int{chirp, frame, sample}, true
	}
	return []int{frame, chirp, sample}, lines(chirp).Step < clearlyLess*lines(frame).Step
}

// orderByTones is orderByClutter for cubes in which everything moves. Chirps and samples are then both tones,
// and only what moves slowly tells them apart, since it hardly varies from chirp to chirp.
func orderByTones(s survey.Summary, axes []int, time int, isStated bool) (order []int, isSure bool) {
	lines := func(axis int) survey.LineTraits { return s.Along[axis].Lines }
	frame := time
	if time < 0 {
		frame = slices.MinFunc(axes, func(a, b int) int { return cmp.Compare(lines(a).Tone, lines(b).Tone) })
	}
	others := slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return axis == frame })
	chirp, sample := others[0], others[1]
	if lines(sample).Variance < lines(chirp).Variance {
		chirp, sample = sample, chirp
	}
	showsFrames := time >= 0 || isMoreTonal(s, chirp, frame) && isMoreTonal(s, sample, frame)
	isVideo := !s.Complex && clutterRatio*lines(frame).Variance < lines(sample).Variance
	if !showsFrames || !isStated && (!isTonal(s, sample) || isVideo) {
		return nil, false
	}
	// The variance of n values of a fast tone is n / (n − 1) times its power, which flatters a short axis.
	n := float64(s.Shape[sample])
	return []int{frame, chirp, sample}, lines(chirp).Variance < clearlyLess*lines(sample).Variance*(n-1)/n
}

// isTonal reports whether the lines along an axis hold more of a tone than noise of their length would.
func isTonal(s survey.Summary, axis int) bool {
	return s.Along[axis].Lines.Tone > max(leastTone, toneOfNoise/math.Sqrt(float64(s.Shape[axis])))
}

func isMoreTonal(s survey.Summary, axis, other int) bool {
	return isTonal(s, axis) && s.Along[axis].Lines.Tone > toneRatio*s.Along[other].Lines.Tone
}

// takesForCube reports whether a lone array of four axes is one recording of a radar, and not a stack.
func (o Options) takesForCube(node *tree.Node) bool {
	isRadar := o.Kind == Chirps || o.Kind == RangeDoppler || o.Kind == "" && strings.HasPrefix(node.Type, "complex")
	return isRadar && !o.Several && o.Stack == ""
}
