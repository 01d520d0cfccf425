package slurm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/subtend/subtend/progress"
)

// The program and the folder reach the script as arguments, so no path is read as shell text.
const script = `#!/bin/sh
exec "$1" worker "$2" "$SLURM_ARRAY_TASK_ID" --threads "${SLURM_CPUS_PER_TASK:-1}"
`

// ErrNotCancelled is part of Submit's error where its context has ended, but the job could not be cancelled.
var ErrNotCancelled = errors.New("the job may still be running")

// Submit runs the given parts as a job array, and waits for it. If ctx ends, the array is cancelled.
// Only the parts tell whether it succeeded, whatever sbatch prints and however it exits.
func (p *Plan) Submit(ctx context.Context, program string, parts, options []string) error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("sbatch is not on the PATH; run this on a Slurm login node, or use --plan-only")
	}
	if err := write(ctx, filepath.Join(p.Dir, "task.sh"), []byte(script)); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "sbatch", slices.Concat(
		[]string{"--job-name=subtend", "--output=%a.log"},
		withoutQuiet(options),
		[]string{"--parsable", "--wait", "--array=" + strings.Join(parts, ","), "task.sh", program, p.Dir},
	)...)
	var printed, complaint bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.Dir, &printed, &complaint
	cmd.WaitDelay = time.Second // a site's wrapper may leave the real sbatch running, with the pipes open
	if err := cmd.Start(); err != nil {
		return err
	}
	p.watch(ctx, parts, cmd)
	job, isKnown := findJob(printed.String())
	missing := p.Missing()
	switch {
	case ctx.Err() != nil && isKnown:
		return cmp.Or(job.cancel(), ctx.Err())
	case ctx.Err() != nil:
		return fmt.Errorf("%w, as sbatch had not named it; if squeue shows it, end it with scancel", ErrNotCancelled)
	case missing == nil:
		return nil
	case !isKnown && len(missing) == len(parts):
		return fmt.Errorf("sbatch took no job (%s): %s", cmd.ProcessState, oneLine(complaint.String()))
	}
	log := filepath.Join(p.Dir, missing[0]+".log")
	return fmt.Errorf("%d of %d parts did not finish; see %s, then run the same command to redo only those%s",
		len(missing), p.Parts, log, quotedEnd(log))
}

// quotedEnd tells how a log ends, if it can be read. That is where a task names a sample that it cannot use.
func quotedEnd(log string) string {
	text, _ := os.ReadFile(log) // a task that never started has none
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	if last := lines[len(lines)-1]; last != "" {
		return "; it ends: " + oneLine(last)
	}
	return ""
}

// withoutQuiet drops --quiet, under which sbatch would not name the job, so that it could not be cancelled.
// What sbatch prints is never shown, so it is quiet all the same.
func withoutQuiet(options []string) []string {
	spellings := []string{"-Q", "--qu", "--qui", "--quie", "--quiet"} // sbatch takes any abbreviation that is unique
	return slices.DeleteFunc(slices.Clone(options), func(option string) bool {
		return slices.Contains(spellings, option)
	})
}

// watch counts the parts as they appear, until sbatch ends.
func (p *Plan) watch(ctx context.Context, parts []string, sbatch *exec.Cmd) {
	ended := make(chan error)
	go func() { ended <- sbatch.Wait() }()
	step, seen := progress.Start(ctx, "waiting", len(parts)), map[string]bool{}
	for tick := time.Tick(2 * time.Second); ; {
		select {
		case <-ended:
			return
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

// A job is an array that Slurm has taken. Its number means something only on its own cluster.
type job struct {
	number  string
	cluster string // empty for the local one
}

// jobLine is what sbatch --parsable prints. A site's wrapper may print other lines around it.
var jobLine = regexp.MustCompile(`(?m)^(\d+)(?:;(\S+))?\s*$`)

func findJob(printed string) (j job, isKnown bool) {
	match := jobLine.FindStringSubmatch(printed)
	if match == nil {
		return job{}, false
	}
	return job{number: match[1], cluster: match[2]}, true
}

func (j job) cancel() error {
	args := []string{j.number}
	if j.cluster != "" {
		args = []string{"--clusters=" + j.cluster, j.number}
	}
	if complaint, err := exec.Command("scancel", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w, as scancel %s failed (%w): %s",
			ErrNotCancelled, strings.Join(args, " "), err, oneLine(string(complaint)))
	}
	return nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
