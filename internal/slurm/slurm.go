// Package slurm keeps the parts of a job in a shared folder, and has Slurm run the missing ones.
package slurm

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/subtend/subtend/internal/atomicfile"
)

// MaxParts is the size of Slurm's largest job array by default.
const MaxParts = 1000

// A Plan tells a worker how to reach the same job as the planner.
type Plan struct {
	Args     []string `json:"args"` // of the planner's command
	WorkDir  string   `json:"work_dir"`
	Identity string   `json:"identity"`
	Parts    int      `json:"parts"`
	Outline  []byte   `json:"outline"` // what the planner has learnt of the data, so that a worker need not

	Dir string `json:"-"` // that holds the plan, the parts and the logs
}

// Save writes the plan in a subfolder of root. That is named for its identity, so that parts of two jobs never mix.
func (p *Plan) Save(ctx context.Context, root string) (err error) {
	name := fmt.Sprintf("%.8x", sha256.Sum256([]byte(p.Identity)))
	if p.Dir, err = filepath.Abs(filepath.Join(root, name)); err != nil {
		return err
	}
	text, err := json.MarshalIndent(p, "", "  ")
	if err = errors.Join(err, os.MkdirAll(p.Dir, 0o777)); err != nil {
		return err
	}
	return write(ctx, filepath.Join(p.Dir, "plan.json"), text)
}

// Open reads a saved plan.
func Open(dir string) (*Plan, error) {
	p := new(Plan)
	text, err := os.ReadFile(filepath.Join(dir, "plan.json"))
	if err == nil {
		p.Dir, err = filepath.Abs(dir)
	}
	if err == nil {
		err = json.Unmarshal(text, p)
	}
	if err != nil {
		return nil, fmt.Errorf("%s holds no plan: %w", dir, err)
	}
	return p, nil
}

func write(ctx context.Context, path string, content []byte) error {
	return atomicfile.Write(ctx, path, func(file *os.File) error {
		_, err := file.Write(content)
		return err
	})
}

func (p *Plan) partPath(part int) string { return filepath.Join(p.Dir, fmt.Sprintf("%d.part", part)) }

// Put saves a part's result.
func (p *Plan) Put(ctx context.Context, part int, result []byte) error {
	return writeSealed(ctx, p.partPath(part), result)
}

// Get returns a part's result, if it is there and whole.
func (p *Plan) Get(part int) ([]byte, error) { return readSealed(p.partPath(part)) }

// writeSealed saves some content after its checksum.
func writeSealed(ctx context.Context, path string, content []byte) error {
	sum := xxh3.Hash128(content).Bytes()
	return write(ctx, path, append(sum[:], content...))
}

var errDamaged = errors.New("damaged")

func readSealed(path string) ([]byte, error) {
	const sumSize = 16
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(content) < sumSize || xxh3.Hash128(content[sumSize:]).Bytes() != [sumSize]byte(content) {
		return nil, fmt.Errorf("%s is %w", path, errDamaged)
	}
	return content[sumSize:], nil
}

// Missing lists the parts that are still to do.
func (p *Plan) Missing() (parts []string) {
	for part := range p.Parts {
		if _, err := p.Get(part); err != nil {
			parts = append(parts, strconv.Itoa(part))
		}
	}
	return parts
}
