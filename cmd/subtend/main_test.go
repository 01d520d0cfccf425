package main

import (
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"subtend": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/script", Cmds: scriptCommands})
}

var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	// fits checks that no line of the last command's output is too wide for a person to read.
	"fits": func(ts *testscript.TestScript, _ bool, _ []string) {
		const widest = 120
		for line := range strings.SplitSeq(ts.ReadFile("stdout")+ts.ReadFile("stderr"), "\n") {
			if columnsOf(line) > widest {
				ts.Fatalf("a line has %d columns: %s", columnsOf(line), line)
			}
		}
	},
	// exits STATUS ARGS... runs subtend, which must end with that status.
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		exit, ok := errors.AsType[*exec.ExitError](ts.Exec("subtend", args[1:]...))
		if !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
			ts.Fatalf("got %v, want exit status %s", exit, args[0])
		}
	},
}
