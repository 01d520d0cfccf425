package capture

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
)

// An Annotation is a labelled run of frames. A Count of 0 reaches to the end.
type Annotation struct {
	Start int64  `json:"core:sample_start"`
	Count int64  `json:"core:sample_count"`
	Label string `json:"core:label"`
}

var sigmfType = regexp.MustCompile(`^([rc])([fiu])(\d+)(?:_(le|be))?$`)

// ParseSigMF reads the text of a .sigmf-meta file.
func ParseSigMF(text string) (Layout, []Annotation, error) {
	var meta struct {
		Global struct {
			Datatype string  `json:"core:datatype"`
			Rate     float64 `json:"core:sample_rate"`
			Channels int     `json:"core:num_channels"`
			Offset   int64   `json:"core:offset"`
			Trailing uint32  `json:"core:trailing_bytes"`
		}
		Captures []struct {
			Header uint32 `json:"core:header_bytes"`
		}
		Annotations []Annotation
	}
	if err := json.Unmarshal([]byte(text), &meta); err != nil {
		return Layout{}, nil, fmt.Errorf("its SigMF metadata are damaged: %w", err)
	}
	g := meta.Global
	match := sigmfType.FindStringSubmatch(g.Datatype)
	if match == nil {
		return Layout{}, nil, fmt.Errorf("%q is not a SigMF datatype", g.Datatype)
	}
	words := map[string]string{"c": "iq", "f": "float", "i": "int", "u": "uint"}
	l, err := ParseLayout(fmt.Sprintf("%s %s%s%s channels=%d", words[match[1]], words[match[2]], match[3], match[4], max(1, g.Channels)))
	l.Rate, l.trailing = max(0, g.Rate), int64(g.Trailing)
	for k, capture := range meta.Captures {
		if l.Skip += int64(capture.Header); k > 0 && capture.Header > 0 {
			err = errors.New("SigMF data with headers between captures cannot be read")
		}
	}
	for i := range meta.Annotations {
		meta.Annotations[i].Start -= g.Offset
	}
	return l, meta.Annotations, err
}
