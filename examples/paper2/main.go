// Paper2 makes the tables and figures of "Dimensionality Reduction of SPD Data Based on Riemannian Manifold Tangent
// Spaces and Isometry" (Entropy 23, 1117). docs/papers.md says how to use it, and where it departs from the paper.
//
//	go run ./examples/paper2 -motion DIR -traffic DIR -bbt DIR -pb DIR -eth80 DIR
package main

import (
	"context"
	"flag"
	"log"

	"github.com/subtend/subtend/examples/internal/paper"
)

func main() {
	script, all := paper.FromFlags("paper2"), experiments()
	for _, e := range all {
		flag.StringVar(&e.source.Path, e.name, "", "the `folder` of "+e.source.Name+", with a subfolder for each class")
	}
	log.SetFlags(0)
	if err := script.RunCommand(parts(script, all)); err != nil {
		log.Fatal(err)
	}
}

func parts(s *paper.Script, all []*experiment) []paper.Part {
	list := []paper.Part{{Name: "settings", Make: func(context.Context) error { return settings(s) }}}
	for _, e := range all {
		list = append(list, paper.Part{Name: e.name, Make: func(ctx context.Context) error { return e.run(ctx, s) }})
	}
	return list
}
