package engine

import (
	"slices"
	"strconv"

	"github.com/subtend/subtend/internal/modelfile"
	"github.com/subtend/subtend/internal/notation"
	"github.com/subtend/subtend/internal/stage"
	"github.com/subtend/subtend/learn"
)

// Save writes the folders view0, view1 and so on, examples, head and personal. docs/model-file.md gives the layout.
func (f *Fitted) Save(w *modelfile.Writer) {
	examples := w.In("examples")
	saveLabels(examples, f.labels)
	examples.Ints("counts", f.counts)
	saved := map[string]bool{} // a step that views share is saved in the first of them
	for k, v := range f.views {
		own := w.In(ViewFolder(k))
		own.Ints("sizes", v.usual)
		for _, m := range v.fittedMaps {
			if m.mapping != nil && !saved[m.key] {
				m.mapping.Save(own.In(m.folder()))
				saved[m.key] = true
			}
		}
		if v.metric != nil {
			v.points.Save(examples.In(ViewFolder(k)), v.examples.points)
		}
		if v.kernel != nil {
			own.Number("gamma", v.fittedKernel.gamma)
		}
	}
	if f.head != nil {
		f.head.save(w.In("head"))
	}
	if f.trustsGuesses {
		w.In("head").Number("trust", fullTrust)
	}
	if f.own != nil {
		f.saveOwn(w.In("personal"))
	}
}

func saveLabels(w *modelfile.Writer, labels learn.Labels) {
	w.Ints("labels", labels.Of)
	w.Floats("values", labels.Values)
}

func loadLabels(r *modelfile.Reader, classes int) learn.Labels {
	labels := learn.Labels{Of: r.Ints("labels", modelfile.AnySize), Classes: classes}
	if values := r.Floats("values", modelfile.AnySize); len(values) > 0 {
		labels.Values = values
	}
	return labels
}

// ViewFolder names the folder of a view.
func ViewFolder(view int) string { return "view" + strconv.Itoa(view) }

// Load undoes Save, for a pipeline and its number of classes. The result is of no use if r then has an error.
func Load(r *modelfile.Reader, spec notation.Spec, classes int) *Fitted {
	f := &Fitted{plan: planOf(spec)}
	if !r.Require(!spec.IsAuto()) {
		return nil
	}
	examples := r.In("examples")
	f.labels = loadLabels(examples, classes)
	if examples.Has("counts") { // else the examples are all the training samples, as in version 1
		f.counts = examples.Ints("counts", modelfile.AnySize)
		f.labels.Classes = len(f.counts)
	}
	isPersonal := r.Has("personal/weights")
	examples.Require(f.labels.Classes == classes || isPersonal && f.labels.Classes < classes)
	if len(f.labels.Of) > 0 || spec.Learns() {
		examples.Fail(f.labels.Check())
	}
	if f.counts == nil && r.OK() {
		f.counts = f.labels.Counts()
	}
	loaded := map[string]*fittedMap{}
	for k, plan := range f.plan.views {
		v := loadView(r.In(ViewFolder(k)), examples.In(ViewFolder(k)), plan, loaded)
		if !r.OK() {
			return nil
		}
		f.views = append(f.views, v)
		if plan.metric != nil {
			count := len(v.examples.points)
			examples.Require(count == len(f.Examples(0)) && (count == len(f.labels.Of) || !spec.Learns()))
		}
	}
	if spec.Learns() && r.OK() {
		f.head = f.loadHead(r.In("head"))
	}
	f.trustsGuesses = r.Has("head/trust") && r.Number("head/trust") == fullTrust
	if isPersonal && r.Require(spec.Learns()) {
		f.own = f.loadOwn(r.In("personal"), classes)
	}
	return f
}

func loadView(r, examples *modelfile.Reader, plan viewPlan, loaded map[string]*fittedMap) view {
	v := view{viewPlan: plan, usual: r.Ints("sizes", modelfile.AnySize)}
	for _, t := range plan.maps {
		if loaded[t.key] == nil {
			loaded[t.key] = &fittedMap{task: t}
			if op, learns := t.op.(stage.FitOp); learns {
				loaded[t.key].mapping = op.Load(r.In(t.folder()))
			}
		}
		v.fittedMaps = append(v.fittedMaps, loaded[t.key])
	}
	if plan.metric == nil {
		return v
	}
	v.examples = &batch{points: plan.points.Load(examples)}
	if !examples.Require(len(v.examples.points) > 0) || plan.kernel == nil {
		return v
	}
	gamma := r.Number("gamma")
	if r.Require(gamma > 0) {
		kernel, err := v.kernelOp().Kernel.WithGamma(gamma, v.examples.points)
		r.Fail(err)
		v.fittedKernel = fittedKernel{kernel, gamma}
	}
	return v
}

func (f *Fitted) loadHead(r *modelfile.Reader) head {
	if f.isLinear() {
		return f.loadLinear(r)
	}
	learner := f.ruleLearner()
	if learner == nil {
		known := &stage.Training{Labels: f.labels, Metric: f.views[0].measure()}
		return scorerHead{f.learner.op.(stage.ScorerOp).Load(r, known)}
	}
	rule := learner.Load(r, f.labels)
	if !r.OK() {
		return nil
	}
	refs := rule.Refs()
	ascending := slices.IsSorted(refs) && len(slices.Compact(slices.Clone(refs))) == len(refs)
	if !r.Require(ascending && (len(refs) == 0 || refs[len(refs)-1] < len(f.labels.Of))) {
		return nil
	}
	return newRuleHead(rule, f.examples())
}
