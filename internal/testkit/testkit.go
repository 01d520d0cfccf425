// Package testkit holds what the tests of several packages share.
package testkit

import (
	"cmp"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/subtend/subtend/nd"
)

// Root returns the top folder of the module.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Reference decodes testdata/reference/NAME.json.
func Reference(t testing.TB, name string, into any) {
	t.Helper()
	ReadJSON(t, filepath.Join(Root(), "testdata", "reference", name+".json"), into)
}

// ReadJSON decodes a file.
func ReadJSON(t testing.TB, path string, into any) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// PublicData returns a path under the public data sets beside the checkout.
// Without them the test is skipped, or fails when CI=true. -short skips it too.
func PublicData(t testing.TB, elem ...string) string {
	t.Helper()
	path := filepath.Join(cmp.Or(os.Getenv("SUBTEND_DATA"), filepath.Join(Root(), "..", "shared", "data")), filepath.Join(elem...))
	_, err := os.Stat(path)
	need(t, err)
	return path
}

// Program returns the path of an outside program, on the same terms as PublicData.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	need(t, err)
	return path
}

func need(t testing.TB, missing error) {
	t.Helper()
	switch {
	case testing.Short():
		t.Skip("-short leaves out public data and outside programs")
	case missing != nil && os.Getenv("CI") == "true":
		t.Fatal(missing)
	case missing != nil:
		t.Skip(missing)
	}
}

// A Matrix decodes from a JSON list of rows.
type Matrix struct{ *nd.Matrix }

// UnmarshalJSON implements json.Unmarshaler.
func (m *Matrix) UnmarshalJSON(text []byte) (err error) {
	var rows [][]float64
	if err = json.Unmarshal(text, &rows); err == nil {
		m.Matrix, err = nd.FromRows(rows)
	}
	return err
}

// Must returns v, and panics if there is an error, which fails the test.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Refuses fails unless err is an error that contains text.
func Refuses(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

// Within fails unless got and want differ by at most tolerance.
func Within(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: got %.17g, want %.17g within %g", what, got, want, tolerance)
	}
}

// Close fails unless got and want agree to a tolerance relative to want's largest magnitude.
func Close(t testing.TB, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d values, want %d", what, len(got), len(want))
	}
	largest := 0.0
	for _, v := range want {
		largest = max(largest, math.Abs(v))
	}
	for i := range got {
		if !(math.Abs(got[i]-want[i]) <= tolerance*largest) {
			t.Fatalf("%s[%d]: got %.17g, want %.17g within %g", what, i, got[i], want[i], tolerance*largest)
		}
	}
}

// Rand returns a seeded generator.
func Rand(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 7)) }

// Property checks a law on the generators of seeds 0 to trials-1, each as a subtest.
func Property(t *testing.T, trials int, law func(t *testing.T, rng *rand.Rand)) {
	for seed := range trials {
		if !t.Run("seed="+strconv.Itoa(seed), func(t *testing.T) { law(t, Rand(seed)) }) {
			return
		}
	}
}

// Noise returns a matrix of standard normal values.
func Noise(rng *rand.Rand, rows, cols int) *nd.Matrix {
	m := nd.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64()
	}
	return m
}
