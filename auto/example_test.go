package auto_test

import (
	"fmt"

	"github.com/subtend/subtend/auto"
	"github.com/subtend/subtend/nd"
	"github.com/subtend/subtend/pipe"
)

func ExampleNewPlan() {
	covariance := nd.Real([]float64{2, 1, 0, 1, 2, 1, 0, 1, 2}, 3, 3)
	plan, _ := auto.NewPlan(pipe.Auto{Takes: "arrays"}, []auto.Traits{auto.TraitsOf(covariance)})
	fmt.Println(plan.Reading)
	for _, view := range plan.Families[0] {
		fmt.Println(view)
	}
	// Output:
	// SPD matrices
	// spd | logm | euclid
	// spd | tangent | euclid
}
