package raw

import (
	"bytes"
	"compress/zlib"
	"hash/adler32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func randomBytes(rng *rand.Rand, count int) []byte {
	data := make([]byte, count)
	for i := range data {
		data[i] = byte(rng.Uint32())
	}
	return data
}

func TestAdlerAgreesWithTheStandardLibrary(t *testing.T) {
	Property(t, 20, func(t *testing.T, rng *rand.Rand) {
		for _, data := range [][]byte{randomBytes(rng, rng.IntN(1000)), bytes.Repeat([]byte{255}, rng.IntN(3<<20))} {
			sum, cut := adler{a: 1}, rng.IntN(len(data)+1)
			sum.add(data[:cut])
			sum.add(data[cut:])
			if got, want := sum.value(), adler32.Checksum(data); got != want {
				t.Errorf("%d bytes gave %x, and not %x", len(data), got, want)
			}
		}
	})
}

func TestZlibGivesItsDataOrAnError(t *testing.T) {
	data := randomBytes(Rand(1), 300)
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	Must(w.Write(data))
	Must(0, w.Close())
	unpack := func(stream []byte) ([]byte, error) {
		r, err := NewZlibReader(bytes.NewReader(stream))
		if err != nil {
			return nil, err
		}
		return io.ReadAll(r)
	}
	if !bytes.Equal(Must(unpack(packed.Bytes())), data) {
		t.Error("the data have changed")
	}
	for i := range packed.Len() {
		damaged := slices.Clone(packed.Bytes())
		damaged[i] ^= 1
		if got, err := unpack(damaged); err == nil && !bytes.Equal(got, data) {
			t.Errorf("a change to byte %d gave other data", i)
		}
		if _, err := unpack(packed.Bytes()[:i]); err == nil {
			t.Errorf("just %d bytes were taken for the whole", i)
		}
	}
}

func BenchmarkAdler(b *testing.B) {
	data, sum := randomBytes(Rand(1), 1<<15), adler{a: 1}
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		sum.add(data)
	}
}
