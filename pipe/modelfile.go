package pipe

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/subtend/subtend/internal/atomicfile"
	"github.com/subtend/subtend/internal/format/npy"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/learn"
)

// FormatVersion is the version of the model files that this release writes.
// It rises when anything in a file changes its meaning.
const FormatVersion = 1

const (
	metaName   = "meta.json"
	formatName = "subtend model"
)

var errNotModel = errors.New("it is not a subtend model, or it is cut short")

type meta struct {
	Format   string   `json:"format"`
	Version  int      `json:"version"`
	Pipeline string   `json:"pipeline"`
	Input    Input    `json:"input"`
	Classes  []string `json:"classes"`
	Reject   float64  `json:"reject"`
}

// Save writes the model to a file, whole or not at all.
func (m *Model) Save(ctx context.Context, path string) error {
	return atomicfile.Write(ctx, path, func(file *os.File) error { return m.Write(file) })
}

// Write writes the model as an npz archive. docs/model-file.md gives the layout.
func (m *Model) Write(out io.Writer) (err error) {
	buffered := bufio.NewWriter(out)
	w := &writer{zip: zip.NewWriter(buffered), err: &err}
	w.file(metaName, func(out io.Writer) error {
		return json.NewEncoder(out).Encode(meta{formatName, FormatVersion, m.spec.String(), m.input, m.classes, m.Reject})
	})
	w.ints("labels", m.labels.Of)
	w.floats("values", m.labels.Values)
	saved := map[string]bool{}
	for k, v := range m.spec.views {
		w := w.in("view%d", k)
		w.ints("sizes", m.views[k].usual)
		w.number("unit", m.views[k].unit)
		for i, s := range v {
			switch key := v[:i+1].key(); {
			case s.fit != nil && !saved[key]:
				m.mappings[key].save(w.in("%d-%s", i, s.name))
				saved[key] = true
			case s.metric != nil:
				s.in.save(w.in("points"), m.views[k].points)
			case s.makeKernel != nil:
				w.number("gamma", m.head.kernels[k].gamma)
			}
		}
	}
	if l := m.spec.learner; l != nil {
		w.floats("spacing", m.spacing)
		w.number("separation", m.separation)
		w.floats("texture_low", m.textures[0][:])
		w.floats("texture_high", m.textures[1][:])
		if w := w.in("%s", l.name); l.fitScorer != nil {
			m.head.scorer.save(w)
		} else {
			l.saveRule(w, m.head.rule)
		}
	}
	if err != nil {
		return err
	}
	if err := w.zip.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// Load reads a model file.
func Load(ctx context.Context, path string) (*Model, error) {
	file, content, err := raw.Open(path)
	var m *Model
	if err == nil {
		defer file.Close()
		m, err = Read(ctx, content, content.Size())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// IsModel reports whether a file starts as a model does. It may still be damaged.
func IsModel(path string) bool {
	file, content, err := raw.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var lead [30 + len(metaName)]byte // a zip file's first header, and the name in it
	return raw.ReadAt(content, lead[:], 0) == nil && string(lead[:2]) == "PK" && string(lead[30:]) == metaName
}

// Read reads a model that Write wrote, in this release or an earlier one.
func Read(ctx context.Context, file io.ReaderAt, size int64) (*Model, error) {
	content := io.NewSectionReader(file, 0, size)
	head, err := readMeta(content)
	if err != nil {
		return nil, err
	}
	var spool raw.Spool
	defer spool.Close()
	r := &reader{err: &err}
	if r.root, err = npy.OpenArchive(ctx, content, &spool); err == nil {
		if m := readModel(head, r); err == nil {
			return m, nil
		}
	}
	return nil, fmt.Errorf("the model is damaged: %w", err)
}

func readMeta(file *io.SectionReader) (head meta, err error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return head, errNotModel
	}
	member, err := archive.Open(metaName)
	if errors.Is(err, fs.ErrNotExist) {
		return head, errNotModel
	}
	var text []byte
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(member, 16<<20))
	}
	if err == nil {
		err = json.Unmarshal(text, &head)
	}
	switch {
	case head.Format == formatName && head.Version > FormatVersion:
		return head, fmt.Errorf("it has format version %d, and this subtend reads up to %d; upgrade subtend", head.Version, FormatVersion)
	case err != nil:
		return head, fmt.Errorf("the model is damaged: %w", err)
	case head.Format != formatName:
		return head, errNotModel
	}
	return head, nil
}

func readModel(head meta, r *reader) *Model {
	specs, err := Parse(head.Pipeline)
	if r.fail(err); !r.require(len(specs) == 1 && head.Input.Axes == len(head.Input.Shape) && head.Input.Axes >= 1 && head.Input.Axes <= 3) {
		return nil
	}
	m := &Model{Reject: head.Reject, spec: specs[0], input: head.Input, classes: head.Classes, mappings: map[string]mapping{}}
	m.labels = learn.Labels{Of: r.ints("labels", anySize), Classes: len(m.classes)}
	if values := r.floats("values", anySize); len(values) > 0 {
		m.labels.Values = values
	}
	if len(m.labels.Of) > 0 || m.spec.Learns() {
		r.fail(m.labels.Check())
	}
	for k, v := range m.spec.views {
		m.readView(v, r.in("view%d", k))
	}
	if l := m.spec.learner; l != nil && r.ok() {
		m.spacing, m.separation = r.floats("spacing", anySize), r.number("separation")
		copy(m.textures[0][:], r.floats("texture_low", len(texture{})))
		copy(m.textures[1][:], r.floats("texture_high", len(texture{})))
		r.require(slices.IsSorted(m.spacing))
		if r := r.in("%s", l.name); l.fitScorer != nil {
			m.head.scorer = l.loadScorer(l.args, m.training(0), r)
		} else if m.head.rule = l.loadRule(l.args, m.training(0), r); r.ok() {
			refs := m.head.rule.Refs()
			r.require(len(refs) == 0 || slices.IsSorted(refs) && refs[len(refs)-1] < len(m.labels.Of))
		}
	}
	return m
}

func (m *Model) readView(v view, r *reader) {
	m.views = append(m.views, modelView{usual: r.ints("sizes", anySize), unit: r.number("unit")})
	k := len(m.views) - 1
	for i, s := range v {
		switch key := v[:i+1].key(); {
		case !r.require(m.views[k].unit > 0):
		case s.fit != nil && m.mappings[key] == nil:
			m.mappings[key] = s.load(s.args, r.in("%d-%s", i, s.name))
		case s.metric != nil:
			points := s.in.load(r.in("points"))
			m.views[k].points = points
			r.require(len(points) > 0 && len(points) == len(m.views[0].points) && (len(points) == len(m.labels.Of) || !m.spec.Learns()))
		case s.makeKernel != nil:
			gamma := r.number("gamma")
			kernel, err := s.makeKernel(s.args, m.training(k), gamma)
			r.fail(err)
			r.require(gamma > 0)
			m.head.kernels = append(m.head.kernels, fittedKernel{kernel, gamma, s.args.float("weight")})
		}
	}
}

// training returns what the model keeps of a view's training samples.
func (m *Model) training(view int) *training {
	v := m.spec.views[view]
	metric, _ := v.metric()
	return &training{Training: Training{Labels: m.labels}, points: m.views[view].points, kind: v.maps().out(), metric: metric}
}
