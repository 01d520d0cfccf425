package model

import (
	"bytes"
	"strings"

	"github.com/subtend/subtend/internal/modelfile"
)

// A Size says what takes the room in a model's file, in bytes.
type Size struct {
	Total    int64 `json:"total"`
	Examples int64 `json:"examples"` // the training samples that it keeps, or the means of their classes
	Stages   int64 `json:"stages"`   // what the stages before the learner learned
	Learner  int64 `json:"learner"`
	Personal int64 `json:"personal"` // the user's own samples, and what was learned from them
	Other    int64 `json:"other"`    // the guard, the pipeline's text, and the archive's own records
}

// Size measures the file that Write would write.
func (m *Model) Size() (Size, error) {
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		return Size{}, err
	}
	folders, err := modelfile.Sizes(file.Bytes())
	size := Size{Total: int64(file.Len())}
	for folder, bytes := range folders {
		switch {
		case folder == "examples":
			size.Examples += bytes
		case strings.HasPrefix(folder, "view"):
			size.Stages += bytes
		case folder == "head":
			size.Learner += bytes
		case folder == "personal":
			size.Personal += bytes
		default:
			size.Other += bytes
		}
	}
	return size, err
}
