package raw

import (
	"math/rand/v2"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
)

func TestCommonIntegersAreDecodedAsAnyOthers(t *testing.T) {
	const count, stride = 50, 5
	stored := randomBytes(Rand(1), count*stride)
	for _, kind := range []byte("iu") {
		for size := 1; size <= 4; size++ {
			number, got, want := Type{Kind: kind, Size: size}, make([]float64, count), make([]float64, count)
			number.Decode(got, stored, stride)
			for i := range want {
				want[i] = number.decodeOne(stored[i*stride:][:size])
			}
			Close(t, number.String(), got, want, 0)
		}
	}
}

func randomBytes(rng *rand.Rand, count int) []byte {
	data := make([]byte, count)
	for i := range data {
		data[i] = byte(rng.Uint32())
	}
	return data
}
