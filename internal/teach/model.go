package teach

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/internal/teach/takes"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

// The files in the folder's hidden part.
const learnerName, trainedName = "model.json", "trained.model"

// A learner holds the model.
type learner struct {
	memory
	trained *pipe.Model  // as training left it, or else the base
	current *pipe.Model  // with the corrections since
	learnt  []takes.Take // those corrections
	job     *job         // nil unless it is training
	failure string       // why training last failed
}

// A memory is what a learner needs after a restart.
type memory struct {
	Base    string         `json:"base"`    // the digest of the base model, if there is one
	Trained map[int]string `json:"trained"` // the class of each take that it was trained on; nil before training
	// Corrections has the numbers of the takes that have come from wrong answers since.
	Corrections []int    `json:"corrections"`
	Verdict     *verdict `json:"verdict"`
	Saved       saved    `json:"saved"`
}

// saved describes the latest file that the page has written.
type saved struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
	Bytes  int64  `json:"bytes"`
	Of     string `json:"of"` // what the model had learnt
}

// Made reports whether a model is the one last saved from a folder of takes, and owes nothing to any other.
// Such a model is no base, since training on the takes gives all that it knows.
func Made(dir string, model *pipe.Model) bool {
	var m memory
	digest, err := digestOf(model)
	return err == nil && takes.Recall(dir, learnerName, &m) == nil && m.Base == "" && m.Saved.Digest == digest
}

func digestOf(model *pipe.Model) (string, error) {
	if model == nil {
		return "", nil
	}
	hash := sha256.New()
	err := model.Write(hash)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// restoreModel goes on with the model of the last session, if that had the same base.
func (s *Session) restoreModel() error {
	l := &s.learner
	base, err := digestOf(s.opts.Base)
	if err = errors.Join(err, s.folder.Recall(learnerName, &l.memory)); err != nil {
		return err
	}
	l.trained = s.opts.Base
	if l.Base == base && l.Trained != nil {
		l.trained, err = pipe.Load(s.ctx, s.folder.Hidden(trainedName))
	}
	if l.Base != base || err != nil {
		l.memory, l.trained = memory{Base: base}, s.opts.Base
	}
	if !errors.Is(err, fs.ErrNotExist) {
		s.fail("the model must be trained again", err)
	}
	l.current = l.trained
	s.learnCorrections()
	return nil
}

// learnCorrections brings the model up to date with the corrections, which may have been undone or relabelled.
func (s *Session) learnCorrections() {
	l := &s.learner
	isOther := func(t takes.Take) bool { return !slices.Contains(l.Corrections, t.Number) }
	corrections := slices.DeleteFunc(s.folder.All(), isOther)
	isSame := func(a, b takes.Take) bool { return a.Number == b.Number && a.Class == b.Class }
	if l.trained == nil || slices.EqualFunc(corrections, l.learnt, isSame) {
		return
	}
	model, err := s.calibrated(s.ctx, l.trained, corrections)
	if err != nil {
		s.fail("the model cannot learn from the correction until it is trained again", err)
		l.Corrections = nil
		model, corrections = l.trained, nil
	}
	l.current, l.learnt = model, corrections
}

// samplesFor returns takes as samples that suit a model, each named by its file.
func (s *Session) samplesFor(m *pipe.Model, some []takes.Take) []data.Sample {
	samples := make([]data.Sample, len(some))
	for i, t := range some {
		load := func(ctx context.Context) (nd.Array, error) { return s.folder.ReadAs(ctx, t, m.Reading()) }
		samples[i] = data.Sample{Name: t.File, Label: t.Class, Load: load}
	}
	return samples
}

// calibrated returns a model that has also learnt some takes.
func (s *Session) calibrated(ctx context.Context, m *pipe.Model, some []takes.Take) (*pipe.Model, error) {
	if len(some) == 0 {
		return m, nil
	}
	taught, err := m.Calibrate(ctx, s.samplesFor(m, some))
	background := m.Reading().Background
	if err != nil || !slices.Contains(taught.Classes(), Background) || slices.Contains(background, Background) {
		return taught, err
	}
	return taught.WithBackground(append(background, Background)...)
}

// knows returns the class of each take that the model has learnt.
func (l *learner) knows() map[int]string {
	known := classesOf(l.learnt)
	for number, class := range l.Trained {
		known[number] = class
	}
	return known
}

func classesOf(some []takes.Take) map[int]string {
	classes := map[int]string{}
	for _, t := range some {
		classes[t.Number] = t.Class
	}
	return classes
}

// fingerprint differs between models that have learnt different takes.
func (l *learner) fingerprint() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v %#v", l.Trained, classesOf(l.learnt))))
}

// save writes the model, with its corrections, to the output.
func (s *Session) save() error {
	l, path := &s.learner, s.opts.Output
	if l.current == nil {
		return errors.New("there is no model to save; train one first")
	}
	if s.opts.CheckOutput != nil {
		if err := s.opts.CheckOutput(path); err != nil {
			return err
		}
	}
	if err := l.current.Save(s.ctx, path); err != nil {
		return err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	absolute, _ := filepath.Abs(path) // without it, the page only offers to save again
	l.Saved = saved{absolute, fmt.Sprintf("%x", sha256.Sum256(content)), int64(len(content)), l.fingerprint()}
	return s.folder.Remember(learnerName, l.memory)
}

// isSaved reports whether the output holds the model as it is.
func (s *Session) isSaved() bool {
	last := s.learner.Saved
	absolute, _ := filepath.Abs(s.opts.Output)
	info, err := os.Stat(s.opts.Output)
	return err == nil && last.Path == absolute && last.Bytes == info.Size() && last.Of == s.learner.fingerprint()
}
