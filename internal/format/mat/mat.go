// Package mat reads MATLAB's MAT files (saved with -v4, -v6, -v7 or
// -v7.3), and writes level 5. It follows MathWorks' "MAT-File Format".
package mat

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/subtend/subtend/internal/format/hdf5"
	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
)

const headerSize = 128

var (
	errNotMAT  = errors.New("it is not a MAT file")
	errDamaged = errors.New("the MAT file is damaged")
)

// Open lists a file's variables. Compressed ones are unpacked into spool.
func Open(ctx context.Context, file *io.SectionReader, spool *raw.Spool) (*tree.Node, error) {
	var header [headerSize]byte
	n, _ := file.ReadAt(header[:], 0)
	if string(header[1:4]) == "HDF" { // as Octave's -hdf5 and h5py write
		return hdf5.Open(ctx, file, false)
	}
	if n >= 4 && slices.Contains(header[:4], 0) { // level 5 opens with text
		return openLevel4(file)
	}
	switch string(header[124:]) {
	case "\x00\x01IM":
		return openLevel5(ctx, file, binary.LittleEndian, spool)
	case "\x01\x00MI":
		return openLevel5(ctx, file, binary.BigEndian, spool)
	case "\x00\x02IM", "\x02\x00MI":
		return hdf5.Open(ctx, file, true)
	}
	return nil, errNotMAT
}
