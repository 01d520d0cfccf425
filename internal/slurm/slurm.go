// Package slurm keeps the parts of a job in a shared folder, and has Slurm run the missing ones.
package slurm

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/subtend/subtend/internal/atomicfile"
	"github.com/subtend/subtend/progress"
)

// MaxParts is the size of Slurm's largest job array by default.
const MaxParts = 1000

// A Plan tells a worker how to reach the same job as the planner.
type Plan struct {
	Args     []string `json:"args"` // of the planner's command
	WorkDir  string   `json:"work_dir"`
	Identity string   `json:"identity"`
	Parts    int      `json:"parts"`

	Dir string `json:"-"` // that holds the plan, the parts and the logs
}

// Save writes the plan in a subfolder of root that is named for its identity, so that parts of different jobs never mix.
func (p *Plan) Save(ctx context.Context, root string) (err error) {
	if p.Dir, err = filepath.Abs(filepath.Join(root, fmt.Sprintf("%.8x", sha256.Sum256([]byte(p.Identity))))); err != nil {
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

// Put saves a part's result after its checksum.
func (p *Plan) Put(ctx context.Context, part int, result []byte) error {
	sum := sha256.Sum256(result)
	return write(ctx, p.partPath(part), append(sum[:], result...))
}

// Get returns a part's result, if it is there and whole.
func (p *Plan) Get(part int) ([]byte, error) {
	content, err := os.ReadFile(p.partPath(part))
	if err != nil {
		return nil, err
	}
	if len(content) < sha256.Size || sha256.Sum256(content[sha256.Size:]) != [sha256.Size]byte(content) {
		return nil, fmt.Errorf("%s is damaged", p.partPath(part))
	}
	return content[sha256.Size:], nil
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

// The program and the folder reach the script as arguments, so no path is read as shell text.
const script = `#!/bin/sh
exec "$1" worker "$2" "$SLURM_ARRAY_TASK_ID" --threads "${SLURM_CPUS_PER_TASK:-1}"
`

// Submit runs the given parts as a job array, and waits for it. If ctx ends, the array is cancelled.
func (p *Plan) Submit(ctx context.Context, program string, parts, options []string) error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("sbatch is not on the PATH; run this on a Slurm login node, or use --plan-only")
	}
	if err := write(ctx, filepath.Join(p.Dir, "task.sh"), []byte(script)); err != nil {
		return err
	}
	args := append([]string{"--job-name=subtend", "--output=%a.log"}, options...)
	cmd := exec.CommandContext(ctx, "sbatch", append(args, "--parsable", "--wait", "--array="+strings.Join(parts, ","), "task.sh", program, p.Dir)...)
	var complaint bytes.Buffer
	cmd.Dir, cmd.Stderr = p.Dir, &complaint
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	line, _ := bufio.NewReader(out).ReadString('\n') // empty if the job was refused
	id, _, _ := strings.Cut(strings.TrimSpace(line), ";")
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	err = p.watch(ctx, parts, ended)
	missing := p.Missing()
	switch {
	case ctx.Err() != nil && id != "":
		return errors.Join(ctx.Err(), exec.Command("scancel", id).Run())
	case id == "":
		return fmt.Errorf("sbatch refused the job (%v): %s", err, strings.Join(strings.Fields(complaint.String()), " "))
	case missing != nil:
		return fmt.Errorf("%d of %d parts did not finish; see %s, then run the same command to redo only those", len(missing), p.Parts, filepath.Join(p.Dir, missing[0]+".log"))
	}
	return nil
}

// watch counts the parts as they appear, until sbatch ends.
func (p *Plan) watch(ctx context.Context, parts []string, ended <-chan error) error {
	step, seen := progress.Start(ctx, "waiting", len(parts)), map[string]bool{}
	for tick := time.Tick(2 * time.Second); ; {
		select {
		case err := <-ended:
			return err
		case <-tick:
		}
		for _, part := range parts {
			if _, err := os.Stat(filepath.Join(p.Dir, part+".part")); err == nil && !seen[part] {
				seen[part] = true
				step()
			}
		}
	}
}
