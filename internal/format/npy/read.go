// Package npy reads and writes numpy's .npy and .npz files.
package npy

import (
	"archive/zip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
)

const magic = "\x93NUMPY"

// What to do about arrays that cannot be read.
const (
	structuredCure = "save each of its fields as an array"
	pickleCure     = "save text with .astype(str), numbers with .astype(float), and unequal samples padded with NaN"
	typeCure       = "save it with .astype(float) or .astype(complex)"
)

// The header is a Python dictionary with these three keys.
var (
	descrKey = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([a-zA-Z])(\d*)[^'"]*['"]|\[)`)
	orderKey = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeKey = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
)

// Open reads the header of an .npy file.
func Open(file *io.SectionReader) (*tree.Node, error) {
	header, start, err := readHeader(file)
	if err != nil {
		return nil, err
	}
	descr := descrKey.FindStringSubmatch(header)
	order := orderKey.FindStringSubmatch(header)
	sizes := shapeKey.FindStringSubmatch(header)
	if descr == nil || order == nil || sizes == nil {
		return nil, errors.New("the npy header is damaged")
	}
	block := raw.Block{File: file, ColumnMajor: order[1] == "True", Shape: []int{}}
	for size := range strings.FieldsFuncSeq(sizes[1], func(r rune) bool { return r == ',' || r == ' ' || r == 'L' }) {
		n, err := strconv.ParseUint(size, 10, 31)
		if err != nil || len(block.Shape) == tree.MaxDepth {
			return nil, fmt.Errorf("the npy header has an impossible shape (%.40s)", sizes[1])
		}
		block.Shape = append(block.Shape, int(n))
	}
	size64, _ := strconv.ParseUint(descr[3], 10, 16)
	kind, size, bigEndian := descr[2], int(size64), descr[1] == ">"
	switch kind {
	case "":
		return &tree.Node{Type: "structured array", Shape: block.Shape, Ragged: true, Cure: structuredCure}, nil
	case "O":
		return &tree.Node{Type: "pickled Python objects", Shape: block.Shape, Ragged: true, Cure: pickleCure}, nil
	case "b":
		kind = "u"
	case "U":
		size *= 4
	}
	if !raw.Fits(block.Shape, max(size, 1), file.Size()-start) {
		return nil, raw.ErrTruncated
	}
	block.Re = raw.Run{Offset: start, Type: raw.Type{Kind: kind[0], Size: size, BigEndian: bigEndian}}
	if kind == "c" && size%2 == 0 {
		block.Interleaved, block.Re.Type.Kind, block.Re.Type.Size = true, 'f', size/2
	}
	switch {
	case (kind == "U" || kind == "S") && size > 0:
		return readStrings(block)
	case !block.Re.Type.Valid():
		return &tree.Node{Type: "numpy type " + descr[2] + descr[3], Shape: block.Shape, Cure: typeCure}, nil
	}
	return tree.FromBlock(block), nil
}

func readHeader(file *io.SectionReader) (header string, dataStart int64, err error) {
	var lead [12]byte
	if n, _ := file.ReadAt(lead[:], 0); n < len(lead) || string(lead[:6]) != magic {
		return "", 0, errors.New("it is not an npy file")
	}
	start, length := int64(10), int64(binary.LittleEndian.Uint16(lead[8:]))
	if lead[6] > 1 {
		start, length = 12, int64(binary.LittleEndian.Uint32(lead[8:]))
	}
	if lead[6] > 3 || length > 1<<20 {
		return "", 0, errors.New("the npy header is damaged")
	}
	text := make([]byte, length)
	err = raw.ReadAt(file, text, start)
	return string(text), start + length, err
}

// readStrings reads bytes (kind S) or UTF-32 (kind U), padded with zeros to a fixed size.
func readStrings(b raw.Block) (*tree.Node, error) {
	unit := raw.Type{Kind: 'u', Size: 1, BigEndian: b.Re.Type.BigEndian}
	if b.Re.Type.Kind == 'U' {
		unit.Size = 4
	}
	node, width := &tree.Node{Kind: tree.Text, Type: "text", Shape: b.Shape}, b.Re.Type.Size/unit.Size
	units := raw.Run{Offset: b.Re.Offset, Type: unit}
	codes, err := raw.Block{File: b.File, Shape: append([]int{width}, b.Shape...), Re: units}.Read()
	if err != nil {
		return nil, err
	}
	for rest := codes.Re; len(rest) > 0; rest = rest[width:] {
		var text strings.Builder
		for _, code := range rest[:width] {
			if unit.Size == 1 {
				text.WriteByte(byte(code))
			} else {
				text.WriteRune(rune(code))
			}
		}
		node.Strings = append(node.Strings, strings.TrimRight(text.String(), "\x00"))
	}
	return node, nil
}

// OpenArchive lists the arrays of an .npz file. Compressed ones are unpacked into spool.
func OpenArchive(ctx context.Context, file *io.SectionReader, spool *raw.Spool) (*tree.Node, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, errors.New("it is not an npz file, or it is cut short")
	}
	root := &tree.Node{Kind: tree.Record}
	for _, member := range archive.File {
		name, ok := strings.CutSuffix(member.Name, ".npy")
		if !ok {
			continue
		}
		node, err := openMember(ctx, file, member, spool)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		node.Name, root.Children = name, append(root.Children, node)
	}
	return root, nil
}

func openMember(ctx context.Context, file *io.SectionReader, member *zip.File, spool *raw.Spool) (*tree.Node, error) {
	r, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	size := int64(member.UncompressedSize64)
	if member.Method != zip.Store {
		unpacked, err := spool.Add(ctx, r, size)
		if err != nil {
			return nil, err
		}
		return Open(unpacked)
	}
	if _, err := io.Copy(io.Discard, r); err != nil { // verifies the checksum
		return nil, fmt.Errorf("the data are damaged: %w", err)
	}
	start, err := member.DataOffset()
	if err != nil {
		return nil, err
	}
	return Open(io.NewSectionReader(file, start, size))
}
