package picture

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/nd"
)

var pgmHeader = regexp.MustCompile(`^P([25])(?:\s|#.*\n)+(\d{1,9})(?:\s|#.*\n)+(\d{1,9})(?:\s|#.*\n)+(\d{1,5})\s`)

// readPGM reads Netpbm's grey format, in binary (P5) or as text (P2).
func readPGM(content []byte) (nd.Array, error) {
	match := pgmHeader.FindSubmatch(content)
	if match == nil {
		return nd.Array{}, errors.New("its PGM header is damaged")
	}
	field := func(i int) int {
		n, _ := strconv.Atoi(string(match[i])) // it is all digits
		return n
	}
	shape, white, body := []int{field(3), field(2)}, float64(max(1, field(4))), content[len(match[0]):]
	number := raw.Type{Kind: 'u', Size: 1}
	if white > 255 && field(1) == 5 {
		number.Size, number.BigEndian = 2, true
	}
	if !raw.Fits(shape, number.Size, int64(len(body))) {
		return nd.Array{}, raw.ErrTruncated
	}
	a, err := raw.Block{File: bytes.NewReader(body), Shape: shape, Re: raw.Run{Type: number}}.Read()
	if err == nil && field(1) == 2 {
		words := bytes.Fields(body)
		if len(words) < len(a.Re) {
			return a, raw.ErrTruncated
		}
		for i := range a.Re {
			if a.Re[i], err = strconv.ParseFloat(string(words[i]), 64); err != nil {
				return a, errors.New("its PGM values are damaged")
			}
		}
	}
	for i := range a.Re {
		a.Re[i] /= white
	}
	return a, err
}
