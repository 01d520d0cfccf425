package hdf5

import (
	"slices"
	"strings"

	"github.com/subtend/subtend/internal/format/raw"
	"github.com/subtend/subtend/internal/format/tree"
)

// isBareDimension recognises the empty data set that netCDF makes for an axis with no coordinates.
func isBareDimension(attributes map[string]attribute) bool {
	return strings.HasPrefix(attributes["NAME"].text(), "This is a netCDF dimension but not a netCDF variable")
}

// applyConventions follows the attributes by which netCDF, and the CF conventions, pack real numbers.
// They count in any HDF5 file.
func (f *file) applyConventions(b *raw.Block, d dataset, attributes map[string]attribute) {
	packing := raw.Packing{
		Scale:   f.oneNumber(attributes, "scale_factor", 1),
		Offset:  f.oneNumber(attributes, "add_offset", 0),
		Missing: attributes["_FillValue"].numbers(),
	}
	number := &b.Re.Type
	if packing.Missing == nil && f.netCDF && len(d.fill) == number.Size && number.Size > 1 {
		// This is netCDF's default for the type. Bytes have none, since they need all their values.
		packing.Missing = make([]float64, 1)
		number.Decode(packing.Missing, d.fill, number.Size)
	}
	packing.Missing = slices.Concat(packing.Missing, attributes["missing_value"].numbers())
	unsigned := number.Kind == 'i' && strings.EqualFold(attributes["_Unsigned"].text(), "true")
	if unsigned {
		number.Kind = 'u'
	}
	for i, v := range packing.Missing {
		switch {
		case number.Kind == 'f' && number.Size == 4: // the attribute may have more digits than the data
			packing.Missing[i] = float64(float32(v))
		case unsigned && v < 0:
			packing.Missing[i] = v + 2*float64(uint64(1)<<(8*number.Size-1))
		}
	}
	if packing.Scale != 1 || packing.Offset != 0 || len(packing.Missing) > 0 {
		b.Packing = &packing
	}
}

// oneNumber returns an attribute that must be a single number if it is there at all.
func (f *file) oneNumber(attributes map[string]attribute, name string, otherwise float64) float64 {
	a, ok := attributes[name]
	if !ok {
		return otherwise
	}
	values := a.numbers()
	if len(values) != 1 {
		f.fail(unsupported{"data set whose " + name + " is not one number", "save its values unpacked"})
		return otherwise
	}
	return values[0]
}

// joinCharacters makes a string of each row of a matrix of characters, which is netCDF's older form of text.
func joinCharacters(matrix *tree.Node) *tree.Node {
	joined := &tree.Node{Kind: tree.Text, Type: "text", Shape: matrix.Shape[:1]}
	for row := range slices.Chunk(matrix.Strings, max(1, matrix.Shape[1])) {
		joined.Strings = append(joined.Strings, strings.Join(row, ""))
	}
	return joined
}
