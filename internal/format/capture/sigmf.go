package capture

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// SigMF is what a .sigmf-meta file says.
type SigMF struct {
	// Layout scales integers so that full scale is 1, and centres unsigned ones, as the sigmf package for Python does.
	Layout      Layout
	Annotations []Annotation // by their start
	// Dataset names the file of samples, which lies beside the metadata, if that is not the usual .sigmf-data.
	Dataset string
}

// An Annotation is a labelled run of frames. A Count of 0 reaches to the end of the recording.
type Annotation struct {
	Start int64  `json:"core:sample_start"`
	Count int64  `json:"core:sample_count"`
	Label string `json:"core:label"`
}

type sigmfGlobal struct {
	Datatype     string  `json:"core:datatype"`
	Rate         float64 `json:"core:sample_rate"`
	Channels     int     `json:"core:num_channels"`
	Offset       int64   `json:"core:offset"`
	Trailing     uint32  `json:"core:trailing_bytes"`
	Dataset      string  `json:"core:dataset"`
	MetadataOnly bool    `json:"core:metadata_only"`
}

type sigmfCapture struct {
	Start  int64  `json:"core:sample_start"`
	Header uint32 `json:"core:header_bytes"`
}

// ParseSigMF reads the text of a .sigmf-meta file.
func ParseSigMF(text string) (SigMF, error) {
	var meta struct {
		Global      sigmfGlobal
		Captures    []sigmfCapture
		Annotations []Annotation
	}
	if err := json.Unmarshal([]byte(text), &meta); err != nil {
		return SigMF{}, fmt.Errorf("its SigMF metadata are damaged: %w", err)
	}
	global := meta.Global
	switch {
	case global.MetadataOnly:
		return SigMF{}, errors.New("it comes without its samples (core:metadata_only); fetch the whole recording")
	case strings.ContainsAny(global.Dataset, `/\`):
		const format = "its core:dataset is the path %q; move that file beside the metadata, and give its name alone"
		return SigMF{}, fmt.Errorf(format, global.Dataset)
	case global.Offset < 0:
		return SigMF{}, errors.New("its core:offset is negative")
	}
	layout, err := global.layout()
	if err != nil {
		return SigMF{}, err
	}
	layout.captures = segments(meta.Captures, global.Offset)
	return SigMF{layout, layout.placed(meta.Annotations, global.Offset), global.Dataset}, nil
}

var sigmfType = regexp.MustCompile(`^([rc])([fiu])(8|16|32|64)(?:_(le|be))?$`)

func (g sigmfGlobal) layout() (Layout, error) {
	match := sigmfType.FindStringSubmatch(g.Datatype)
	if match == nil {
		return Layout{}, fmt.Errorf("%q is not a SigMF datatype, such as cf32_le or cu8", g.Datatype)
	}
	words := map[string]string{"c": "iq", "f": "float", "i": "int", "u": "uint"}
	number := words[match[2]] + match[3] + match[4]
	l, err := ParseLayout(fmt.Sprintf("%s %s channels=%d", words[match[1]], number, max(1, g.Channels)))
	l.Rate = max(0, g.Rate)
	l.trailing = int64(g.Trailing)
	l.fullScale = l.Number.Kind != 'f'
	return l, err
}

// segments places the captures in the file. Their indices count from core:offset, the index of the file's
// first sample. A first capture before that shows that its writer counted from the file's start.
func segments(captures []sigmfCapture, offset int64) (all []segment) {
	slices.SortStableFunc(captures, func(a, b sigmfCapture) int { return cmp.Compare(a.Start, b.Start) })
	if len(captures) > 0 && captures[0].Start < offset {
		offset = 0
	}
	var headers int64
	for _, c := range captures {
		headers += int64(c.Header)
		all = append(all, segment{max(0, c.Start-offset), headers})
	}
	return all
}

// placed counts annotations from the file's first frame. One that has no count ends with its capture.
func (l Layout) placed(annotations []Annotation, offset int64) []Annotation {
	slices.SortStableFunc(annotations, func(a, b Annotation) int { return cmp.Compare(a.Start, b.Start) })
	for i := range annotations {
		a := &annotations[i]
		a.Start = max(-1, a.Start) - offset
		_, next := l.captureAt(a.Start)
		if a.Count == 0 && a.Start >= 0 && next != math.MaxInt64 {
			a.Count = next - a.Start
		}
	}
	return annotations
}
