package raw

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func TestColumnsBecomeRowsWhateverTheStrips(t *testing.T) {
	for _, shape := range [][]int{{1, 9}, {9, 1}, {3, 5}, {2, 20001}, {800, 43}, {5000, 11}} {
		rows, cols := shape[0], shape[1]
		stored, re, im := make([]int32, 2*rows*cols), make([]float64, rows*cols), make([]float64, rows*cols)
		for k := range re {
			at := k%cols*rows + k/cols
			stored[at], stored[len(re)+at] = int32(k), int32(-k)
			re[k], im[k] = float64(k), float64(-k)
		}
		number := Type{Kind: 'i', Size: 4}
		a := Must(Block{
			File:  bytes.NewReader(Must(binary.Append(nil, binary.LittleEndian, stored))),
			Shape: shape, ColumnMajor: true, Re: Run{0, number}, Im: &Run{int64(4 * len(re)), number},
		}.Read())
		Close(t, fmt.Sprint("the real parts of ", shape), a.Re, re, 0)
		Close(t, fmt.Sprint("the imaginary parts of ", shape), a.Im, im, 0)
	}
}
