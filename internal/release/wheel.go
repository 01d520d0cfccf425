package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// wheelPlatforms has Python's names for each platform. The binary is static, so any C library will do.
// macOS 12 is the oldest that Go runs on.
var wheelPlatforms = map[string][]string{
	"linux/amd64":   {"manylinux2014_x86_64", "musllinux_1_1_x86_64"},
	"linux/arm64":   {"manylinux2014_aarch64", "musllinux_1_1_aarch64"},
	"linux/armv7":   {"linux_armv7l"},
	"darwin/amd64":  {"macosx_12_0_x86_64"},
	"darwin/arm64":  {"macosx_12_0_arm64"},
	"windows/amd64": {"win_amd64"},
}

// A project is what pyproject.toml says of the Python package.
type project struct {
	version, description, license, python string
	dependencies                          []string
}

// readProject takes each key from one line, where TOML's strings and lists are also JSON's.
func readProject(module fs.FS) (p project, err error) {
	text, err := fs.ReadFile(module, "python/pyproject.toml")
	if err != nil {
		return p, err
	}
	read := func(key string, value any) error {
		line := regexp.MustCompile(`(?m)^` + key + ` = (.*)$`).FindSubmatch(text)
		if line == nil || json.Unmarshal(line[1], value) != nil {
			return fmt.Errorf("pyproject.toml needs its %s on one line, in double quotes", key)
		}
		return nil
	}
	err = errors.Join(
		read("version", &p.version),
		read("description", &p.description),
		read("license", &p.license),
		read("requires-python", &p.python),
		read("dependencies", &p.dependencies),
	)
	return p, err
}

func (p project) metadata() (text []byte) {
	const format = "Metadata-Version: 2.4\nName: subtend\nVersion: %s\nSummary: %s\n" +
		"License-Expression: %s\nRequires-Python: %s\n"
	text = fmt.Appendf(text, format, p.version, p.description, p.license, p.python)
	for _, dependency := range p.dependencies {
		text = fmt.Appendf(text, "Requires-Dist: %s\n", dependency)
	}
	return text
}

// wheel returns the Python package with a platform's binary. It is what pip would build there, and needs no Python.
func wheel(module fs.FS, platform string, program file) (file, error) {
	p, err := readProject(module)
	if err != nil {
		return file{}, err
	}
	members, err := sources(module)
	if err != nil {
		return file{}, err
	}
	members["subtend/bin/"+program.name] = program.content

	info := "subtend-" + p.version + ".dist-info/"
	about := []byte("Wheel-Version: 1.0\nGenerator: subtend\nRoot-Is-Purelib: false\n")
	for _, tag := range wheelPlatforms[platform] {
		about = fmt.Appendf(about, "Tag: py3-none-%s\n", tag)
	}
	members[info+"WHEEL"], members[info+"METADATA"] = about, p.metadata()
	members[info+"RECORD"] = append(record(members), info+"RECORD,,\n"...)

	content, err := zipped(members)
	name := fmt.Sprintf("subtend-%s-py3-none-%s.whl", p.version, strings.Join(wheelPlatforms[platform], "."))
	return file{name, content}, err
}

// sources returns the package's files, by their paths in a wheel.
func sources(module fs.FS) (map[string][]byte, error) {
	paths, err := fs.Glob(module, "python/src/subtend/*.py")
	if err != nil {
		return nil, err
	}
	members := map[string][]byte{}
	for _, source := range append(paths, "python/src/subtend/py.typed", "LICENSE") {
		if members["subtend/"+path.Base(source)], err = fs.ReadFile(module, source); err != nil {
			return nil, err
		}
	}
	return members, nil
}

// record lists each member with its hash and size, for installers to check.
func record(members map[string][]byte) (text []byte) {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		sum := sha256.Sum256(members[name])
		hash := base64.RawURLEncoding.EncodeToString(sum[:])
		text = fmt.Appendf(text, "%s,sha256=%s,%d\n", name, hash, len(members[name]))
	}
	return text
}

// zipped gives every member one date, so that equal releases are equal files.
func zipped(members map[string][]byte) ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(members))) { // the metadata go last
		header := zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		mode := os.FileMode(0o644)
		if path.Dir(name) == "subtend/bin" {
			mode = 0o755
		}
		header.SetMode(mode)
		member, err := w.CreateHeader(&header)
		if err != nil {
			return nil, err
		}
		if _, err := member.Write(members[name]); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}
