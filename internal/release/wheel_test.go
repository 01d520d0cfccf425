package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"strings"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

// .ci/python-check has pip install the wheel of the machine that it runs on.
func TestEveryPlatformHasAWheel(t *testing.T) {
	names := map[string]bool{}
	for _, platform := range platforms {
		made := Must(wheel(os.DirFS(Root()), platform, file{"subtend", []byte("abc")}))
		if names[made.name] || strings.HasSuffix(made.name, "-.whl") {
			t.Errorf("%s has the wheel %s", platform, made.name)
		}
		names[made.name] = true

		members := Must(zip.NewReader(bytes.NewReader(made.content), int64(len(made.content))))
		if mode := Must(fs.Stat(members, "subtend/bin/subtend")).Mode(); mode&0o111 == 0 {
			t.Errorf("the binary has the mode %v", mode)
		}
		record := string(Must(fs.ReadFile(members, Must(fs.Glob(members, "*/RECORD"))[0])))
		const abc = "subtend/bin/subtend,sha256=ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0,3\n" // FIPS 180's example
		if !strings.Contains(record, abc) || strings.Count(record, "\n") != len(members.File) {
			t.Errorf("the record of %d members is\n%s", len(members.File), record)
		}
	}
}
