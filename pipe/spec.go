// Package pipe joins the mathematics into pipelines. It has the notation, the
// catalogue of stages, the cache that lets folds share work, and the model file.
//
// Parse turns text into a Spec, which cannot predict. Fitting a Spec gives a Model,
// which cannot be refitted. Package eval is the usual way to do that.
package pipe

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Spec is one checked pipeline: one or more views of a sample, and perhaps a learner.
type Spec struct {
	views   []view
	learner *step
}

// A view is a chain of steps from a recording: maps of points, then perhaps a
// metric, then perhaps a kernel. Views that start alike share that work.
type view []step

// A step is a stage with its options.
type step struct {
	*stage
	args    args // all of them
	given   args // those that were typed
	implied bool // by the next stage, so that it has no text
}

func (s step) text(shown args) string {
	var options []string
	for _, o := range s.options {
		if value, ok := shown[o.Name]; ok {
			options = append(options, o.Name+"="+value)
		}
	}
	if options == nil {
		return s.name
	}
	return s.name + "(" + strings.Join(options, ", ") + ")"
}

func (s step) full() string  { return s.text(s.args) }
func (s step) short() string { return s.text(s.given) }

func (v view) texts(text func(step) string) (parts []string) {
	for _, s := range v {
		if !s.implied {
			parts = append(parts, text(s))
		}
	}
	return parts
}

// key names the result of the view's last step.
func (v view) key() (key string) {
	for _, s := range v {
		key += s.full() + " | "
	}
	return key
}

// unweighted is a view that ends in a kernel, without that kernel's weight.
func (v view) unweighted() view {
	last := v[len(v)-1]
	last.args = maps.Clone(last.args)
	delete(last.args, "weight")
	return append(slices.Clip(v[:len(v)-1]), last)
}

// out is the kind that the view ends in.
func (v view) out() *kind {
	if len(v) == 0 {
		return arrays
	}
	return v[len(v)-1].out
}

func (v view) before(stop func(step) bool) view {
	if at := slices.IndexFunc(v, stop); at >= 0 {
		return v[:at]
	}
	return v
}

// maps is the part of the view that gives points.
func (v view) maps() view { return v.before(func(s step) bool { return s.metric != nil }) }

// front is the part that can run on a sample before anything is fitted. Its last
// step may also have a fit, which then follows.
func (v view) front() view {
	front := v.before(func(s step) bool { return s.each == nil })
	return front[:min(len(front), 1+len(v.before(func(s step) bool { return s.fit != nil })))]
}

// metric returns the view's distance, if it has one.
func (v view) metric() (metric, bool) {
	if at := len(v.maps()); at < len(v) {
		return v[at].metric(v[at].args), true
	}
	return metric{}, false
}

// String spells out every option, and parses back to the same Spec.
func (s Spec) String() string { return s.text(step.full) }

// Short is like String, with only the options that were typed.
func (s Spec) Short() string { return s.text(step.short) }

func (s Spec) text(text func(step) string) string {
	if len(s.views) == 0 {
		return ""
	}
	shared := s.views[0]
	if len(s.views) > 1 {
		shared = shared[:len(shared)-1]
		for _, v := range s.views {
			for len(shared) >= len(v) || v[:len(shared)].key() != shared.key() {
				shared = shared[:len(shared)-1]
			}
		}
	}
	parts := shared.texts(text)
	if len(s.views) > 1 {
		var terms []string
		for _, v := range s.views {
			terms = append(terms, "("+strings.Join(v[len(shared):].texts(text), " | ")+")")
		}
		parts = append(parts, strings.Join(terms, " + "))
	}
	if s.learner != nil {
		parts = append(parts, text(*s.learner))
	}
	if parts == nil {
		return "none"
	}
	return strings.Join(parts, " | ")
}

// Learns reports whether the pipeline ends in a learner.
func (s Spec) Learns() bool { return s.learner != nil }

// CheckRegression refuses a learner that cannot estimate numbers.
func (s Spec) CheckRegression() error {
	if s.learner != nil && !s.learner.regresses {
		return fmt.Errorf("%s tells classes apart, and cannot estimate numbers; use ridge, direct or knn", s.learner.name)
	}
	return nil
}

// Axes is the most axes that the pipeline takes a sample to have, or 0 if it takes any.
func (s Spec) Axes() int {
	for _, st := range slices.Concat(s.views...) {
		if st.axes > 0 || st.out != arrays {
			return st.axes
		}
	}
	return 0
}

// Compares reports whether the pipeline is of use only on several samples.
func (s Spec) Compares() bool {
	return slices.ContainsFunc(s.views, func(v view) bool { return len(v.front()) < len(v) })
}
