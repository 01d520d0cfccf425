package modelfile

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

// migrations has, for each older version, what turns it into the next.
// They spell out the names of both versions, and use none of today's types, so that they never change.
var migrations = map[int]func(archive) (archive, error){1: fromVersion1}

// meta1 is the meta.json of version 1, whose pipeline spells out every option.
type meta1 struct {
	Pipeline string `json:"pipeline"`
	Input    struct {
		Axes         int      `json:"axes"`
		Complex      bool     `json:"complex"`
		Shape        []int    `json:"shape"`
		Ragged       bool     `json:"ragged"`
		Rate         float64  `json:"rate"`
		Names        []string `json:"names"`
		NamesColumns bool     `json:"names_columns"`
	} `json:"input"`
	Classes []string `json:"classes"`
	Reject  float64  `json:"reject"`
}

func fromVersion1(old archive) (archive, error) {
	var meta meta1
	if err := json.Unmarshal(old.meta, &meta); err != nil {
		return old, err
	}
	if in := meta.Input; in.Axes != len(in.Shape) || in.Axes < 1 || in.Axes > 3 {
		return old, errors.New("its input has no sound shape")
	}
	text, err := json.Marshal(map[string]any{
		"format":   formatName,
		"version":  2,
		"pipeline": meta.pipeline(),
		"reading":  meta.reading(),
		"classes":  meta.Classes,
		"reject":   meta.Reject,
	})
	arrays := map[string]*raw.Block{}
	for name, block := range old.arrays {
		arrays[meta.rename(name)] = block
	}
	return archive{text, arrays}, err
}

// learner1 matches the learners that had no option balance, up to the bracket after their last option.
var learner1 = regexp.MustCompile(`\b((?:ridge|svm|knn|logistic|cnn1|cnn2)\([^()]*)\)`)

// pipeline spells out what version 1 did without saying: fmcw(first=auto) kept range bin 0, and no class was weighed.
func (m meta1) pipeline() string {
	text := strings.ReplaceAll(m.Pipeline, "first=auto", "first=0")
	return learner1.ReplaceAllString(text, "$1, balance=false)")
}

// stageName1 matches each stage's name in a pipeline of version 1, with any options after it.
var stageName1 = regexp.MustCompile(`([a-z][a-z0-9]*)(?:\([^()]*\))?`)

func (m meta1) stages() (names []string) {
	for _, match := range stageName1.FindAllStringSubmatch(m.Pipeline, -1) {
		names = append(names, match[1])
	}
	return names
}

func (m meta1) uses(names ...string) bool {
	return slices.ContainsFunc(m.stages(), func(stage string) bool { return slices.Contains(names, stage) })
}

// reading states what version 1 worked out from the number of axes and from the names of the stages.
func (m meta1) reading() map[string]any {
	in := m.Input
	kind, roles := m.kindAndRoles()
	transposed := strings.HasPrefix(m.Pipeline, "transpose") // what all views share comes first
	// A file that gives a rate is a WAV, an EDF, a capture or a video, and states the standard order.
	standardByFile := in.Rate > 0 && (in.Axes == 3 || in.Shape[0] <= in.Shape[in.Axes-1])
	if transposed && !standardByFile && kind != "spd" {
		roles = slices.Concat(roles[1:], roles[:1])
	}
	axes := nd.AxesOf(roles...)
	if in.NamesColumns {
		axes[in.Axes-1].Names = in.Names
	} else if in.Axes > 1 {
		axes[0].Names = in.Names
	}
	return map[string]any{
		"kind":    kind,
		"axes":    axes,
		"basis":   "surveyed",
		"complex": in.Complex,
		"shape":   in.Shape,
		"ragged":  in.Ragged,
		"rate":    in.Rate,
		"steady": !in.Ragged && !in.Complex && in.Axes < 3 &&
			m.uses("cov", "bandpass") && !m.uses("stft", "db", "floor"),
	}
}

// kindAndRoles gives the roles in the standard order.
func (m meta1) kindAndRoles() (string, []nd.Role) {
	in := m.Input
	signal := []nd.Role{"channel", "time"}[2-min(in.Axes, 2):]
	switch {
	case in.Axes == 3 && m.uses("fmcw"):
		return "chirps", []nd.Role{"chirp", "channel", "sample"}
	case in.Axes == 3:
		return "frames", []nd.Role{"time", "row", "column"}
	case in.Axes == 2 && m.uses("spd"):
		return "spd", []nd.Role{"row", "column"}
	case in.Axes == 2 && m.uses("fmcw"):
		return "chirps", []nd.Role{"sample", "chirp"}
	case in.Axes == 2 && !m.uses("stft") && m.uses("db", "floor", "yen", "log1p"):
		return "spectrogram", []nd.Role{"doppler", "time"}
	case in.Complex || m.uses("iq"):
		return "iq", signal
	case in.Axes == 1 && in.Names != nil:
		return "vector", []nd.Role{"column"}
	case in.Axes == 1 && !m.uses("stft", "cov", "bandpass", "gabor"):
		return "vector", signal
	}
	return "signal", signal
}

var viewEntry1 = regexp.MustCompile(`^(view\d+)/(unit|sizes|gamma|points/.*|(\d+)-(\w+)/(.*))$`)

// rename returns the path that an array has in version 2.
func (m meta1) rename(name string) string {
	switch name {
	case "labels", "values":
		return "examples/" + name
	case "spacing", "separation", "texture_low", "texture_high":
		return "guard/" + name
	}
	match := viewEntry1.FindStringSubmatch(name)
	if match == nil { // it is in the learner's folder
		_, inside, _ := strings.Cut(name, "/")
		return "head/" + inside
	}
	view, entry, place, stage, inside := match[1], match[2], match[3], match[4], match[5]
	switch {
	case entry == "unit":
		return "guard/" + view + "/median_spacing"
	case strings.HasPrefix(entry, "points/"):
		return "examples/" + view + strings.TrimPrefix(entry, "points")
	case stage == "weigh": // a step that svddist implied
		return view + "/" + place + "-svddist/" + inside
	case stage == "flat" && m.uses("cnn1", "cnn2"): // and one that a network implied
		stages := m.stages()
		return view + "/" + place + "-" + stages[len(stages)-1] + "/" + inside
	}
	return name
}
