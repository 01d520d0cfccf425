// Fit times one learner on one thread, for compare.py, and prints its answer and its seconds.
//
//	fit svm|cnn1|cnn2 X.npy Y.npy
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime"
	"time"

	"github.com/subtend/subtend/cnn"
	"github.com/subtend/subtend/data"
	"github.com/subtend/subtend/geom"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: fit svm|cnn1|cnn2 X.npy Y.npy")
	}
	runtime.GOMAXPROCS(1)
	ctx := context.Background()
	x := must(data.ReadArray(ctx, os.Args[2], data.Options{}))
	var labels learn.Labels
	for _, class := range must(data.ReadArray(ctx, os.Args[3], data.Options{})).Re {
		labels.Of, labels.Classes = append(labels.Of, int(class)), max(labels.Classes, int(class)+1)
	}
	if os.Args[1] == "svm" {
		start := time.Now()
		rule := must(learn.SVM{C: 10}.Fit(ctx, &nd.Matrix{Rows: x.Shape[0], Cols: x.Shape[1], Data: x.Re}, labels))
		fmt.Println(len(rule.Refs()), time.Since(start).Seconds())
		return
	}
	var pictures []*geom.Vector
	for i := range x.Shape[0] {
		pictures = append(pictures, must(geom.NewVector(x.Slice(i))))
	}
	start, design := time.Now(), map[string]cnn.Design{"cnn1": cnn.CNN1(), "cnn2": cnn.CNN2()}[os.Args[1]]
	_, losses, err := cnn.Trainer{Design: design, Epochs: 1}.Fit(ctx, pictures, labels)
	fmt.Println(must(losses, err)[0], time.Since(start).Seconds())
}
