package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/subtend/subtend/data"
	. "github.com/subtend/subtend/internal/testkit"
)

// succeed runs subtend, and returns its output and its notes.
func succeed(t *testing.T, args ...string) (string, string) {
	t.Helper()
	var notes bytes.Buffer
	cmd := exec.Command("subtend", args...)
	cmd.Stderr = &notes
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%q: %v: %s", args, err, &notes)
	}
	return string(out), notes.String()
}

func sameButForTimes(t *testing.T, got, want string) {
	t.Helper()
	var reports [2]map[string]any
	for i, text := range []string{got, want} {
		Must(0, json.Unmarshal([]byte(text), &reports[i]))
		for _, result := range reports[i]["results"].([]any) {
			delete(result.(map[string]any), "seconds")
		}
	}
	if !reflect.DeepEqual(reports[0], reports[1]) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func smallStudy(t *testing.T) (evalArgs []string) {
	t.Chdir(t.TempDir())
	succeed(t, "simulate", "-o", "set", "--people", "3", "--repeats", "5")
	return []string{"eval", "set", "--json", "-p", "db | yen | {pca-knn, pca-locsvm64}", "-p", "auto"}
}

func TestWorkersGiveTheLocalResult(t *testing.T) {
	local := smallStudy(t)
	work := func(args ...string) (out string, tasks int) {
		args = append(args, "--slurm", "it's shared", "--parts", "4", "--plan-only")
		commands, _ := succeed(t, args...)
		for line := range strings.Lines(commands) {
			Must(exec.Command(Program(t, "sh"), "-c", "cd /; "+line).Output())
			tasks++
		}
		out, _ = succeed(t, args...)
		return out, tasks
	}
	want, _ := succeed(t, local...)
	got, _ := work(local...)
	sameButForTimes(t, got, want)

	Must(0, os.Truncate(Must(filepath.Glob("*/*/2.part"))[0], 100))
	_, tasks := work(local...)
	Within(t, "tasks after damage", float64(tasks), 1, 0)

	Must(0, os.WriteFile("set/Wave/A_001.npy", Must(os.ReadFile("set/Wave/A_002.npy")), 0o666))
	if out, _ := exec.Command("subtend", "worker", Must(filepath.Glob("it*/*"))[0], "0").CombinedOutput(); !bytes.Contains(out, []byte("has changed")) {
		t.Errorf("a worker took changed data: %s", out)
	}
	_, tasks = work(local...)
	Within(t, "tasks after a change", float64(tasks), 4, 0)

	const distances = "db | resize(rows=8, cols=40) | cov | airm"
	succeed(t, "transform", "set", "-p", distances, "-o", "local.npy")
	work("transform", "set", "-p", distances, "-o", "joined.npy")
	read := func(name string) []float64 { return Must(data.ReadArray(t.Context(), name, data.Options{})).Re }
	Close(t, "distances", read("joined.npy"), read("local.npy"), 1e-10)
}

func TestWorkersAtOnceShareThePreparedSamples(t *testing.T) {
	local := smallStudy(t)
	spread := append(local, "--slurm", "jobs", "--plan-only")
	pieces := func() []string { return Must(filepath.Glob("jobs/*/prepared/*.piece")) }
	commands, _ := succeed(t, spread...)
	if pieces() != nil {
		t.Error("the planner has prepared samples")
	}
	tasks := strings.Split(strings.TrimSpace(commands), "\n")
	run := func(script string) string {
		return string(Must(exec.Command(Program(t, "sh"), "-c", script).CombinedOutput()))
	}
	notes := run(strings.Join(tasks[1:], " & ") + " & wait")
	for _, piece := range pieces() {
		Must(0, os.Truncate(piece, 100))
	}
	if notes += run(tasks[0]); !strings.Contains(notes, "damaged") {
		t.Errorf("the tasks said %q", notes)
	}
	got, _ := succeed(t, spread...)
	want, _ := succeed(t, local...)
	sameButForTimes(t, got, want)
	if left := Must(filepath.Glob("jobs/*/prepared")); left != nil {
		t.Errorf("%s is left", left)
	}
	succeed(t, append(spread, "--report", "report.html")...) // which needs the samples again
}

// .ci/run runs this beside a cluster of its own, which .ci/with-slurm starts.
func TestSlurmWithAKilledTask(t *testing.T) {
	if os.Getenv("SUBTEND_TEST_SLURM") == "" {
		t.Skip("it runs under .ci/with-slurm")
	}
	local := append(smallStudy(t), "-p", "db | resize(rows=64, cols=64) | cnn1") // long enough to be caught at work
	want, _ := succeed(t, local...)
	spread := append(local, "--slurm", "parts", "--parts", "4", "--sbatch=--partition=all")

	var notes bytes.Buffer
	first := exec.CommandContext(t.Context(), "subtend", append(spread, "--sbatch=--hold")...)
	first.Stderr = &notes
	Must(0, first.Start())
	await := func(state string) string {
		for range 3000 {
			if ids := strings.Fields(string(Must(exec.Command("squeue", "-h", "-r", "-n", "subtend", "-t", state, "-o", "%i").Output()))); len(ids) > 0 {
				return ids[0]
			}
			time.Sleep(5 * time.Millisecond)
		}
		t.Fatalf("no task is %s: %s", state, &notes)
		return ""
	}
	job, _, _ := strings.Cut(await("pending"), "_")
	Must(exec.Command("scontrol", "release", job+"_0").Output())
	Must(exec.Command("scancel", await("running")).Output())
	_ = exec.Command("scontrol", "release", job).Run() // it complains of the task that has ended
	if first.Wait() == nil || !strings.Contains(notes.String(), "1 of 4 parts did not finish") {
		t.Fatalf("the loss of a task went unnoticed: %s", &notes)
	}
	if Must(filepath.Glob("parts/*/prepared/*.piece")) == nil {
		t.Error("no prepared samples were kept for the task that is missing")
	}

	got, again := succeed(t, spread...)
	if sameButForTimes(t, got, want); !strings.Contains(again, "1 of 4 parts are still to do") {
		t.Errorf("the second run said %s", again)
	}
}
