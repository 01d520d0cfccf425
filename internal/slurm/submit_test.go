//go:build unix

package slurm

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/subtend/subtend/internal/testkit"
)

// planWith returns a plan of two parts, in a folder where two shell scripts stand in for Slurm's commands.
func planWith(t *testing.T, sbatch, scancel string) *Plan {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	Must(0, os.WriteFile("sbatch", []byte("#!/bin/sh\n"+sbatch), 0o777))
	Must(0, os.WriteFile("scancel", []byte("#!/bin/sh\n"+scancel), 0o777))
	return &Plan{Parts: 2, Dir: dir}
}

// interrupt submits the plan, and ends the context once sbatch has made the file "submitted".
func interrupt(t *testing.T, plan *Plan, options ...string) error {
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for ctx.Err() == nil {
			if _, err := os.Stat(filepath.Join(plan.Dir, "submitted")); err == nil {
				return
			}
			time.Sleep(5 * time.Millisecond)
		}
	}()
	return plan.Submit(ctx, "subtend", plan.Missing(), options)
}

const thenWait = "\ntouch submitted; exec sleep 60"

func TestCancellingNamesTheJobAndItsCluster(t *testing.T) {
	const obeysQuiet = `case " $* " in *" --qu"* | *" -Q "*) ;; *) echo 7 ;; esac`
	for _, c := range []struct{ sbatch, option, want string }{
		{"echo 123", "--hold", "123"},
		{"echo '123;other'", "--clusters=near,other", "--clusters=other 123"},
		{"echo 'You have 40 hours left'; echo '5;far'", "--hold", "--clusters=far 5"},
		{obeysQuiet, "--quiet", "7"},
		{obeysQuiet, "-Q", "7"},
	} {
		err := interrupt(t, planWith(t, c.sbatch+thenWait, `printf %s "$*" > cancelled`), c.option)
		if got, _ := os.ReadFile("cancelled"); string(got) != c.want || !errors.Is(err, context.Canceled) {
			t.Errorf("with %s, scancel was given %q, and not %q: %v", c.option, got, c.want, err)
		}
	}
}

func TestAJobThatCannotBeCancelledIsReported(t *testing.T) {
	for sbatch, want := range map[string]string{
		"echo '9;far'": "scancel --clusters=far 9 failed (exit status 1): no route",
		"true":         "sbatch had not named it",
	} {
		err := interrupt(t, planWith(t, sbatch+thenWait, "echo no route >&2; exit 1"))
		if !errors.Is(err, ErrNotCancelled) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestThePartsTellWhetherAJobSucceeded(t *testing.T) {
	for sbatch, want := range map[string]string{
		"cp done 0.part; cp done 1.part":         "",
		"cp done 0.part; cp done 1.part; exit 1": "",
		"cp done 0.part":                         "1 of 2 parts did not finish",
		"echo 4; exit 1":                         "2 of 2 parts did not finish",
		"echo 4; echo x.npy is empty > 0.log":    "redo only those; it ends: x.npy is empty",
		"echo invalid partition >&2; exit 1":     "sbatch took no job (exit status 1): invalid partition",
	} {
		plan := planWith(t, sbatch, "")
		Must(0, plan.Put(t.Context(), 0, []byte("a result")))
		Must(0, os.Rename("0.part", "done"))
		err := plan.Submit(t.Context(), "subtend", plan.Missing(), nil)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", sbatch, err, want)
		}
	}
}
