package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/pipe"
)

var update = flag.Bool("update", false, "rewrite docs/stages.md")

func TestStagesPage(t *testing.T) {
	listing, _ := succeed(t, "stages")
	want := "# Stages\n\nThis is what `subtend stages` prints. Each stage shows what it takes and gives, and each option its default.\n"
	parts, titles := regexp.MustCompile(`(?m)^[A-Z ]+$`).Split(listing, -1), regexp.MustCompile(`(?m)^[A-Z ]+$`).FindAllString(listing, -1)
	for i, title := range titles {
		want += "\n## " + title[:1] + strings.ToLower(title[1:]) + "\n\n```text\n" + strings.TrimSpace(parts[i+1]) + "\n```\n"
	}
	path := filepath.Join(Root(), "docs", "stages.md")
	if *update {
		Must(0, os.WriteFile(path, []byte(want), 0o666))
	}
	if strings.ReplaceAll(string(Must(os.ReadFile(path))), "\r", "") != want {
		t.Error("docs/stages.md is out of date; run this test with -update")
	}
}

// Each page's sh blocks run in order, in an empty folder. Other pipelines must parse, and links must lead somewhere.
func TestDocs(t *testing.T) {
	for _, path := range append(Must(filepath.Glob(filepath.Join(Root(), "docs", "*.md"))), filepath.Join(Root(), "README.md")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			all := func(pattern string) (found []string) {
				for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(Must(os.ReadFile(path))), -1) {
					found = append(found, match[1])
				}
				return found
			}
			for _, link := range all(`\]\(([^)#]+)[^)]*\)`) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(path), link)); err != nil {
					t.Error(err)
				}
			}
			for _, text := range all(`-p '([^']+)'`) {
				if _, err := pipe.Parse(strings.ReplaceAll(text, `\|`, "|")); err != nil {
					t.Error(err)
				}
			}
			script := strings.Join(all("(?s)```sh\n(.*?)```"), "")
			if script == "" || testing.Short() {
				return
			}
			cmd := exec.CommandContext(t.Context(), Program(t, "bash"), "-euo", "pipefail", "-c", script)
			if cmd.Dir = t.TempDir(); strings.Contains(script, "$DATA") {
				cmd.Env = append(os.Environ(), "DATA="+PublicData(t))
			}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
}
