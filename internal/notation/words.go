package notation

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/subtend/subtend/internal/catalogue"
)

// A ViewInWords says what one view of a pipeline keeps of a sample, and how much it counts.
type ViewInWords struct {
	Words string  `json:"words"`
	Share float64 `json:"share"` // of the weight of all the kernels, from 0 to 1
}

// InWords describes the views, the heaviest first. Those that the same words describe count as one.
func (s Spec) InWords() []ViewInWords { return MeanViews([]Spec{s}) }

// MeanViews is InWords for several pipelines at once, with each view's mean share in them.
func MeanViews(specs []Spec) (views []ViewInWords) {
	for _, s := range specs {
		total := 0.0
		for _, v := range s.views {
			total += v.weight()
		}
		for _, v := range s.views {
			words := catalogue.Words(v)
			at := slices.IndexFunc(views, func(other ViewInWords) bool { return other.Words == words })
			if at < 0 {
				at, views = len(views), append(views, ViewInWords{Words: words})
			}
			views[at].Share += v.weight() / total / float64(len(specs))
		}
	}
	slices.SortStableFunc(views, func(a, b ViewInWords) int { return cmp.Compare(b.Share, a.Share) })
	return views
}

// weight is that of the view's kernel, or 1 if it has none.
func (v View) weight() float64 {
	if len(v) == 0 {
		return 1
	}
	weight, _ := strconv.ParseFloat(v[len(v)-1].Value("weight"), 64) // 0 if there is no such option
	return cmp.Or(weight, 1)
}
