package columns

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/subtend/subtend/internal/testkit"
)

func valuesOf(count int, value func(row float64) float64) (values []float64) {
	for row := range count {
		values = append(values, value(float64(row)))
	}
	return values
}

func TestValuesShowRoles(t *testing.T) {
	const files, rows = 6, 64
	for name, c := range map[string]struct {
		value func(file, row float64) float64
		want  [4]Role // as a Matrix, a Recording, an Array and Matrices
	}{
		"a wave":    {func(f, r float64) float64 { return math.Sin(f + r) }, [4]Role{Signal, Signal, Signal, Signal}},
		"dead":      {func(_, _ float64) float64 { return 0 }, [4]Role{Signal, Signal, Signal, Signal}},
		"a label":   {func(f, _ float64) float64 { return f }, [4]Role{Signal, Label, Label, Label}},
		"a clock":   {func(f, r float64) float64 { return 99*f + r/8 }, [4]Role{Signal, Clock, Clock, Clock}},
		"a counter": {func(_, r float64) float64 { return r }, [4]Role{Signal, Counter, Counter, Signal}},
	} {
		var looks []Look
		for file := range files {
			column := valuesOf(rows, func(row float64) float64 { return c.value(float64(file), row) })
			looks = append(looks, LookAtValues([][]float64{testkit.Noise(testkit.Rand(file), 1, rows).Data, column}))
		}
		for k, shape := range []Shape{Matrix, Recording, Array, Matrices} {
			if judged := Judge(looks, shape); judged[0].Role != Signal || judged[1].Role != c.want[k] {
				t.Errorf("%s, in shape %d: got %v", name, shape, judged)
			}
		}
	}
}

func TestClocksGiveTheirRates(t *testing.T) {
	for name, c := range map[string]struct{ start, step float64 }{
		"seconds":           {0, 0.01},
		"seconds of a day":  {45000, 0.01},
		"milliseconds":      {5000, 10},
		"Unix milliseconds": {1.7e12, 10},
		"spreadsheet days":  {45000, 0.01 / 86400},
		"MATLAB days":       {739000, 0.01 / 86400},
	} {
		values := valuesOf(100, func(row float64) float64 { return c.start + c.step*row })
		testkit.Within(t, name, RoundRate(readClock(values, 0).Rate), 100, 0)
	}
}

func TestModelsStoreCodesForReasons(t *testing.T) {
	stored := string(testkit.Must(json.Marshal(Column{Name: "k", Role: Label, Why: whyHeld})))
	if want := `{"name":"k","role":"label","why":"held"}`; stored != want {
		t.Errorf("got %s", stored)
	}
	for _, text := range []string{stored, `{"why":"a label or a setting, as it holds one value for long stretches"}`} {
		var c Column
		if err := json.Unmarshal([]byte(text), &c); err != nil || c.Why != whyHeld {
			t.Errorf("%s gives %q, %v", text, string(c.Why), err)
		}
	}
}
