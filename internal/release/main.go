// Release builds an archive and a Python wheel for each platform, and their checksums. Run it from the module's root:
//
//	go run ./internal/release DIR [OS/ARCH ...]
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var platforms = []string{"linux/amd64", "linux/arm64", "linux/armv7", "darwin/amd64", "darwin/arm64", "windows/amd64"}

// A file is one that is held in memory.
type file struct {
	name    string
	content []byte
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: go run ./internal/release DIR [OS/ARCH ...]")
	}
	if len(os.Args) > 2 {
		platforms = os.Args[2:]
	}
	if err := release(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func release(out string) error {
	common, err := os.MkdirTemp("", "subtend")
	if err != nil {
		return err
	}
	defer os.RemoveAll(common)
	if err := errors.Join(os.MkdirAll(out, 0o777), gather(common)); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		files, err := build(platform, common)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		for _, f := range files {
			if err := os.WriteFile(filepath.Join(out, f.name), f.content, 0o666); err != nil {
				return err
			}
			sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(f.content), f.name)
			fmt.Println(f.name)
		}
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o666)
}

// gather fills a folder with what every archive holds.
func gather(dir string) error {
	err := errors.Join(os.CopyFS(filepath.Join(dir, "docs"), os.DirFS("docs")), os.Mkdir(filepath.Join(dir, "completions"), 0o777))
	for _, name := range []string{"README.md", "CHANGELOG.md", "LICENSE"} {
		text, readErr := os.ReadFile(name)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(dir, name), text, 0o666))
	}
	for shell, name := range map[string]string{"bash": "subtend.bash", "zsh": "_subtend", "fish": "subtend.fish", "powershell": "subtend.ps1"} {
		text, runErr := exec.Command("go", "run", "./cmd/subtend", "completion", shell).Output()
		err = errors.Join(err, runErr, os.WriteFile(filepath.Join(dir, "completions", name), text, 0o666))
	}
	return err
}

// build returns one platform's archive, and its wheel if it is one of the usual platforms.
func build(platform, common string) ([]file, error) {
	system, arch, _ := strings.Cut(platform, "/")
	name, program := "subtend-"+system+"-"+arch, "subtend"
	if system == "windows" {
		program += ".exe"
	}
	dir, err := os.MkdirTemp("", name)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(filepath.Join(dir, name), os.DirFS(common)); err != nil {
		return nil, err
	}
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=auto", "-ldflags=-s", "-o", filepath.Join(dir, name, program), "./cmd/subtend")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+strings.TrimSuffix(arch, "v7"), "GOARM=7"), os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	archive, err := pack(name, os.DirFS(dir), system == "windows")
	if err != nil || wheelPlatforms[platform] == nil {
		return []file{archive}, err
	}
	binary, err := os.ReadFile(filepath.Join(dir, name, program))
	if err != nil {
		return nil, err
	}
	python, err := wheel(os.DirFS("."), platform, file{program, binary})
	return []file{archive, python}, err
}

func pack(name string, files fs.FS, asZip bool) (file, error) {
	var archive bytes.Buffer
	if asZip {
		w := zip.NewWriter(&archive)
		err := errors.Join(w.AddFS(files), w.Close())
		return file{name + ".zip", archive.Bytes()}, err
	}
	compressed := gzip.NewWriter(&archive)
	w := tar.NewWriter(compressed)
	err := errors.Join(w.AddFS(files), w.Close(), compressed.Close())
	return file{name + ".tar.gz", archive.Bytes()}, err
}
