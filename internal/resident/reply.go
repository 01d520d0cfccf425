package resident

import (
	"bytes"
	"errors"
	"io/fs"
	"syscall"

	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/progress"
)

// A reply is the answer to a request, or else Progress on it. Its body has the Array, and then the Model's file.
type reply struct {
	Progress *progress.Event `json:"progress,omitempty"`
	Error    string          `json:"error,omitempty"`
	Errno    int             `json:"errno,omitempty"` // if the system refused a file
	Notes    []string        `json:"notes,omitempty"`

	Array      *arrayInfo  `json:"array,omitempty"`
	Model      *modelInfo  `json:"model,omitempty"`
	Evaluation *evaluation `json:"evaluation,omitempty"`

	body [][]byte
}

// arrayInfo describes doubles in the body. A complex sample has its real part, and then its imaginary part.
type arrayInfo struct {
	Shape   []int `json:"shape"`
	Complex bool  `json:"complex"`
}

type modelInfo struct {
	Pipeline   string    `json:"pipeline"`
	Short      string    `json:"short"`
	Classes    []string  `json:"classes"`
	Background []string  `json:"background"`
	TextLabels bool      `json:"text_labels"`
	Learns     bool      `json:"learns"`
	Regresses  bool      `json:"regresses"`
	Kind       data.Kind `json:"kind"`
	Shape      []int     `json:"shape"` // of a training sample of median size
	Rate       float64   `json:"rate"`
	Channels   []string  `json:"channels"`
	Seed       uint64    `json:"seed"`
	Gives      []int     `json:"gives,omitempty"` // the shape of a result, for a transformer that has just been fitted
}

type evaluation struct {
	Report      *eval.Report `json:"report"`
	Summary     string       `json:"summary"`
	Page        string       `json:"page"`
	Predictions [][]string   `json:"predictions"` // a table, with its header
}

func failure(err error) reply {
	r := reply{Error: err.Error()}
	if errno, isSystem := errors.AsType[syscall.Errno](err); isSystem {
		r.Errno = int(errno)
	}
	if errors.Is(err, fs.ErrNotExist) {
		r.Errno = noSuchFile
	}
	return r
}

// noSuchFile is ENOENT, as Python numbers it on every system.
const noSuchFile = 2

func (r *reply) addNumbers(values []float64, shape ...int) {
	r.Array, r.body = &arrayInfo{Shape: shape}, [][]byte{bytesOf(values)}
}

func (r *reply) addOutput(out *pipe.Output) {
	r.Array = &arrayInfo{Shape: append([]int{out.Len}, out.Shape...), Complex: out.Complex}
	for i := range out.Len {
		entry := out.Entry(i)
		r.body = append(r.body, bytesOf(entry.Re), bytesOf(entry.Im))
	}
}

// addModel gives Python the model's file. Python keeps that, so a model outlives this process.
func (r *reply) addModel(m *pipe.Model) error {
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		return err
	}
	r.body = append(r.body, file.Bytes())
	spec, reading := m.Spec(), m.Reading()
	r.Model = &modelInfo{
		Pipeline:   spec.String(),
		Short:      spec.Short(),
		Classes:    m.Classes(),
		Background: reading.Background,
		TextLabels: m.TextLabels,
		Learns:     spec.Learns(),
		Regresses:  m.Regresses(),
		Kind:       reading.Kind,
		Shape:      reading.Shape,
		Rate:       reading.Rate,
		Channels:   reading.Channels(),
		Seed:       m.Seed(),
	}
	return nil
}
