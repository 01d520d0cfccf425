package nd_test

import (
	"fmt"
	"math"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestCheckNamesWhatIsWrong(t *testing.T) {
	for text, a := range map[string]nd.Array{
		"no axes":                          {},
		"empty (0 x 3)":                    nd.Real(nil, 0, 3),
		"negative":                         nd.Real(nil, -1, -1),
		"at most 8 axes":                   nd.Real([]float64{1}, 1, 1, 1, 1, 1, 1, 1, 1, 1),
		"past the limit":                   nd.Real(nil, 1<<20, 1<<20, 1<<20),
		"do not fill":                      nd.Real([]float64{1}, 2),
		"NaN at position 2":                nd.Complex([]complex128{1, complex(0, math.NaN())}),
		"+Inf at frame 2, row 1, column 2": nd.Real([]float64{0, 0, 0, math.Inf(1)}, 2, 1, 2),
	} {
		Refuses(t, a.Check(), text)
	}
	if err := nd.Real([]float64{1e300, -1e300}).Check(); err != nil {
		t.Errorf("large values were refused: %v", err)
	}
}

func ExampleMatrix_T() {
	m, _ := nd.FromRows([][]float64{{1, 2, 3}, {4, 5, 6}})
	fmt.Println(m.T().Array(), m.T().Row(0))
	// Output: a real matrix of 3 x 2 [1 4]
}
