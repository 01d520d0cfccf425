// Paper1 makes the tables and figures of Mason, Mhaskar and Guo (2022), on localized kernels for radar gestures.
// docs/papers.md says how to use it, and where it departs from the paper.
//
//	go run ./examples/paper1 -dopnet DIR -lips DIR
package main

import (
	"flag"
	"log"

	"github.com/subtend/subtend/examples/internal/paper"
)

// A study is a run of the script, with the flags that only this paper has.
type study struct {
	*paper.Script
	dopNet, lips string // the user's copies of the paper's data
	unshrunk     bool
}

func main() {
	s := &study{Script: paper.FromFlags("paper1")}
	flag.StringVar(&s.dopNet, "dopnet", "", "the `folder` of Dop-NET, as it was downloaded")
	flag.StringVar(&s.lips, "lips", "", "the lip videos, in a `folder` that has a subfolder for each digit")
	flag.BoolVar(&s.unshrunk, "unshrunk", false, "give the networks whole pictures, as the paper does; it takes days")
	log.SetFlags(0)
	if err := s.RunCommand(s.parts()); err != nil {
		log.Fatal(err)
	}
}

func (s *study) parts() []paper.Part {
	return []paper.Part{
		{Name: "settings", Make: s.settings},
		{Name: "samples", Make: s.onRadar(radar.samples)},
		{Name: "accuracy", Make: s.onRadar(radar.accuracy)},
		{Name: "spectra", Make: s.onRadar(radar.spectra)},
		{Name: "dimension", Make: s.onRadar(radar.dimension)},
		{Name: "size", Make: s.onRadar(radar.trainingSize)},
		{Name: "people", Make: s.onRadar(radar.people)},
		{Name: "video", Make: s.video},
		{Name: "networks", Make: s.onRadar(radar.networks)},
	}
}
