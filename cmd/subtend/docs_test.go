package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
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

// A manualPage is the path of one page of the manual.
type manualPage string

// forEachPage runs a check on the README and on every page in docs.
func forEachPage(t *testing.T, check func(*testing.T, manualPage)) {
	for _, path := range append(Must(filepath.Glob(filepath.Join(Root(), "docs", "*.md"))), readme()) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			check(t, manualPage(path))
		})
	}
}

func readme() string { return filepath.Join(Root(), "README.md") }

func (p manualPage) text() string {
	return strings.ReplaceAll(string(Must(os.ReadFile(string(p)))), "\r", "")
}

// prose is the page without its blocks of code.
func (p manualPage) prose() string {
	return regexp.MustCompile("(?s)```.*?```").ReplaceAllString(p.text(), "")
}

func (p manualPage) blocks(language string) []string {
	return captured("(?s)```"+language+"\n(.*?)```", p.text())
}

// links returns the targets of the page's links that stay in the repository.
func (p manualPage) links() []string {
	isOutside := func(link string) bool { return strings.Contains(link, "://") }
	return slices.DeleteFunc(captured(`\]\(([^)]+)\)`, p.prose()), isOutside)
}

// anchors names the page's headings as GitHub does.
func (p manualPage) anchors() (names []string) {
	for _, heading := range captured(`(?m)^#+ (.*)$`, p.prose()) {
		words := regexp.MustCompile(`[^\pL\d _-]`).ReplaceAllString(strings.ToLower(heading), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

// captured returns the first group of each match of a pattern.
func captured(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// shell runs a script in a folder, and returns what it printed.
func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Program(t, "bash"), "-euo", "pipefail", "-c", script)
	cmd.Dir = dir
	if strings.Contains(script, "$DATA") {
		cmd.Env = append(os.Environ(), "DATA="+PublicData(t))
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%s\n%v: %s", script, err, out)
	}
	return string(out)
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	forEachPage(t, func(t *testing.T, page manualPage) {
		for _, link := range page.links() {
			file, anchor, _ := strings.Cut(link, "#")
			target := page
			if file != "" {
				target = manualPage(filepath.Join(filepath.Dir(string(page)), file))
			}
			if _, err := os.Stat(string(target)); err != nil {
				t.Error(err)
			} else if anchor != "" && !slices.Contains(target.anchors(), anchor) {
				t.Errorf("%s: there is no such heading", link)
			}
		}
		link := "docs/" + filepath.Base(string(page))
		if string(page) != readme() && !slices.Contains(manualPage(readme()).links(), link) {
			t.Error("the README does not link to this page")
		}
	})
}

func TestDocsPipelinesParse(t *testing.T) {
	forEachPage(t, func(t *testing.T, page manualPage) {
		for _, text := range captured(`-p '([^']+)'`, page.text()) {
			if _, err := pipe.Parse(strings.ReplaceAll(text, `\|`, "|")); err != nil {
				t.Error(err)
			}
		}
	})
}

// Each page's sh blocks run in order, in an empty folder. Without the public sets, those before the first $DATA do.
func TestDocsScriptsRun(t *testing.T) {
	forEachPage(t, func(t *testing.T, page manualPage) {
		blocks, dir := page.blocks("sh"), t.TempDir()
		first := slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, "$DATA") })
		if first > 0 {
			shell(t, dir, strings.Join(blocks[:first], ""))
			blocks = blocks[first:]
		}
		if blocks != nil {
			shell(t, dir, strings.Join(blocks, ""))
		}
	})
}

// In a console block, a command after $ runs on the page's files, and prints every word that the page shows under it.
func TestDocsTranscriptsHold(t *testing.T) {
	forEachPage(t, func(t *testing.T, page manualPage) {
		dir := t.TempDir()
		if write := filesOfPage[filepath.Base(string(page))]; write != nil {
			write(docFolder{dir, Rand(1)})
		}
		for _, block := range page.blocks("console") {
			for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
				command, shown, _ := strings.Cut(step, "\n")
				printed := strings.Fields(shell(t, dir, command))
				for word := range strings.FieldsSeq(shown) {
					if !slices.Contains(printed, word) {
						t.Errorf("%s does not print %s", command, word)
					}
				}
			}
		}
	})
}

// A console block with no $ needs a device, a cluster or a download, so only the options of its commands are checked.
func TestDocsOtherCommandsAreUnderstood(t *testing.T) {
	forEachPage(t, func(t *testing.T, page manualPage) {
		for _, block := range page.blocks("console") {
			if strings.HasPrefix(block, "$ ") {
				continue
			}
			for _, command := range captured(`(?m)(?:^| )(subtend [^#|\n]*)`, block) {
				shell(t, t.TempDir(), command+" --help")
			}
			for _, program := range captured(`go run (\S+)`, block) {
				if _, err := os.Stat(filepath.Join(Root(), program, "main.go")); err != nil {
					t.Error(err)
				}
			}
		}
	})
}
