// Package modelfile is the container that a model is saved in: a zip archive of meta.json and
// named, typed arrays. It migrates older versions as it opens them, so that nothing else knows their form.
// docs/model-file.md gives the layout.
package modelfile

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/npy"
	"github.com/subtend/subtend/internal/format/raw"
)

// Version is the format that this release writes. It rises when anything in a file changes its meaning.
const Version = 2

const (
	metaName    = "meta.json"
	formatName  = "subtend model"
	maxMetaSize = 16 << 20
)

var errNotModel = errors.New("it is not a subtend model, or it is cut short")

// A Header opens the meta.json of every version.
type Header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// Current is the Header of a file that this release writes.
var Current = Header{formatName, Version}

// Write writes a file with meta, which must embed Current, and the arrays that fill adds.
func Write(out io.Writer, meta any, fill func(*Writer)) error {
	var err error
	buffered := bufio.NewWriter(out)
	w := &Writer{zip: zip.NewWriter(buffered), err: &err}
	w.file(metaName, func(out io.Writer) error { return json.NewEncoder(out).Encode(meta) })
	fill(w)
	if err != nil {
		return err
	}
	if err := w.zip.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// Sizes returns the bytes that each top folder of a file takes. The archive's own records count with meta.json.
func Sizes(file []byte) (map[string]int64, error) {
	members, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	sizes, records := map[string]int64{}, int64(len(file))
	for _, member := range members.File {
		folder, _, _ := strings.Cut(member.Name, "/")
		sizes[folder] += int64(member.CompressedSize64)
		records -= int64(member.CompressedSize64)
	}
	sizes[metaName] += records
	return sizes, nil
}

// An archive is an open file of any version.
type archive struct {
	meta   []byte
	arrays map[string]*raw.Block // by their paths, without .npy
}

// Read decodes a file's meta.json into meta, and then has decode take its arrays.
func Read(ctx context.Context, file *io.SectionReader, meta any, decode func(*Reader)) error {
	text, version, err := readMeta(file)
	if err != nil {
		return err
	}
	var spool raw.Spool
	defer spool.Close()
	a := archive{meta: text}
	a.arrays, err = listArrays(ctx, file, &spool)
	isMigrated := version < Version
	for ; err == nil && version < Version; version++ {
		a, err = migrations[version](a)
	}
	if err == nil {
		err = json.Unmarshal(a.meta, meta)
	}
	if err == nil {
		err = a.decode(decode, isMigrated)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the model is damaged: %w", err)
	}
	return err
}

// decode has every array taken. One that is left over has a damaged name, and may be missed without a word.
// An older version had no array that a model could lack, and some that nothing reads.
func (a archive) decode(take func(*Reader), isMigrated bool) (err error) {
	unread := map[string]bool{}
	for name := range a.arrays {
		unread[name] = true
	}
	take(&Reader{arrays: a.arrays, unread: unread, err: &err})
	if err == nil && len(unread) > 0 && !isMigrated {
		return fmt.Errorf("%q is no part of it", slices.Min(slices.Collect(maps.Keys(unread))))
	}
	return err
}

func listArrays(ctx context.Context, file *io.SectionReader, spool *raw.Spool) (map[string]*raw.Block, error) {
	root, err := npy.OpenArchive(ctx, file, spool)
	if err != nil {
		return nil, err
	}
	arrays := map[string]*raw.Block{}
	for _, node := range root.Children {
		arrays[node.Name] = node.Block
	}
	return arrays, nil
}

// readMeta returns meta.json, if its version is one that this release reads.
func readMeta(file *io.SectionReader) (text []byte, version int, err error) {
	members, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, 0, errNotModel
	}
	member, err := members.Open(metaName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, errNotModel
	}
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(member, maxMetaSize))
	}
	var header Header
	if err == nil {
		err = json.Unmarshal(text, &header)
	}
	switch {
	case err != nil:
		return nil, 0, fmt.Errorf("the model is damaged: %w", err)
	case header.Format != formatName || header.Version < 1:
		return nil, 0, errNotModel
	case header.Version > Version:
		const format = "it has format version %d, and this subtend reads up to %d; upgrade subtend"
		return nil, 0, fmt.Errorf(format, header.Version, Version)
	}
	return text, header.Version, nil
}

// IsModel reports whether a file starts as a model does. It may still be damaged.
func IsModel(path string) bool {
	const zipHeaderSize = 30 // the name of the first member follows it
	file, content, err := raw.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var lead [zipHeaderSize + len(metaName)]byte
	if raw.ReadAt(content, lead[:], 0) != nil {
		return false
	}
	return string(lead[:2]) == "PK" && string(lead[zipHeaderSize:]) == metaName
}
