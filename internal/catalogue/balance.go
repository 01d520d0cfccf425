package catalogue

import (
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
)

// A balance says whether a learner counts every class the same, however few samples it has.
type balance int

const (
	balanceIfUneven balance = iota
	balanceAlways
	balanceNever
)

func (b *balance) bind() stage.Binding {
	const help = "count every class the same; auto does if one has twice the samples of another"
	return stage.Choice(b, "balance", help).
		Or("auto", balanceIfUneven).Or("true", balanceAlways).Or("false", balanceNever)
}

func (b balance) appliesTo(labels learn.Labels) bool {
	return b == balanceAlways || b == balanceIfUneven && labels.Uneven()
}
