//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/subtend/subtend/internal/testkit"
)

func TestInterruptLeavesTheOldModelWhole(t *testing.T) {
	dir := t.TempDir()
	data, model := filepath.Join(dir, "data"), filepath.Join(dir, "old.model")
	Must(exec.Command("subtend", "simulate", "-o", data, "--people", "2", "--repeats", "2").Output())
	Must(exec.Command("subtend", "train", data, "-o", model, "-p", "pca-knn").Output())
	before := Must(os.ReadFile(model))

	cmd := exec.Command("subtend", "train", data, "-o", model, "-p", "cnn1(epochs=100000)")
	var complaints strings.Builder
	cmd.Stderr = &complaints
	Must(0, cmd.Start())
	time.Sleep(time.Second)
	Must(0, cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); err == nil || !bytes.Equal(Must(os.ReadFile(model)), before) || len(Must(os.ReadDir(dir))) != 2 {
		t.Errorf("it ended with %v, saying %q, and left %v", err, complaints.String(), Must(os.ReadDir(dir)))
	}
}
