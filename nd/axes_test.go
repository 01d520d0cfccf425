package nd_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	. "github.com/subtend/subtend/internal/testkit"
	"github.com/subtend/subtend/nd"
)

func TestRolesThatAreNotStatedFollowTheStandardOrder(t *testing.T) {
	for want, stated := range map[string][]nd.Role{
		"[time]":                    {""},
		"[channel time]":            {"", ""},
		"[time channel]":            {"", nd.Channel},
		"[time row column]":         {"", "", ""},
		"[row column time]":         {"", "", nd.Time},
		"[time channel row column]": {"", "", "", ""},
		"[row column]":              {nd.Row, nd.Column},
	} {
		a := nd.Array{Shape: make([]int, len(stated))}.WithRoles(stated...)
		if got := fmt.Sprint(a.Roles()); got != want {
			t.Errorf("%q gives %s, want %s", stated, got, want)
		}
	}
}

func TestAnyOrderOfAxesHasTheSameStandardOrder(t *testing.T) {
	Property(t, 40, func(t *testing.T, rng *rand.Rand) {
		roles := [][]nd.Role{
			{nd.Doppler, nd.Time}, {nd.Chirp, nd.Channel, nd.Sample}, {nd.Time, nd.Channel, nd.Chirp, nd.Sample},
		}[rng.IntN(3)]
		shape := []int{2, 3, 4, 5}[:len(roles)]
		a := nd.Real(Noise(rng, 1, Must(nd.Count(shape...))).Data, shape...).WithRoles(roles...)
		a.Axes[1].Names = []string{"x", "y", "z"}
		shuffled := a.Permute(rng.Perm(len(roles)))
		if got := shuffled.Standard(); !reflect.DeepEqual(got, a) {
			t.Errorf("%v came back as %v", shuffled.Roles(), got.Roles())
		}
		if got := shuffled.Between(1, 2).Standard(); !reflect.DeepEqual(got, a.Between(1, 2)) || got.Length() != 1 {
			t.Errorf("a stretch of %v is %v", shuffled.Roles(), got)
		}
	})
}

func ExampleArray_Permute() {
	a := nd.Real([]float64{0, 1, 2, 3, 4, 5, 6, 7}, 2, 2, 2)
	fmt.Println(a.Permute([]int{0, 2, 1}).Re, a.Along(1, []int{1}).Re)
	// Output: [0 2 1 3 4 6 5 7] [2 3 6 7]
}
