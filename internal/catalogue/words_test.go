package catalogue

import (
	"maps"
	"slices"
	"testing"
)

func TestWordsNameRealStagesAndOptions(t *testing.T) {
	for _, name := range slices.AppendSeq(slices.Clone(silent), maps.Keys(fixedPhrases)) {
		if Find(name, nil) == nil {
			t.Errorf("there is no stage %s", name)
		}
	}
	for name, byOptions := range phrasesByOptions {
		step := Find(name, nil).With(nil)
		byOptions(func(option string) string {
			if step.Value(option) == "" {
				t.Errorf("%s has no option %s", name, option)
			}
			return step.Value(option)
		})
	}
}
