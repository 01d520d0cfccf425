// Api calls the Go API for features.py, on samples that it has first read into memory.
// It answers for one sample at a time, as a program that follows a sensor would.
//
//	api train|predict|calibrate X.npy LABELS.csv MODEL
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/subtend/subtend"
	"github.com/subtend/subtend/data"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: api train|predict|calibrate X.npy LABELS.csv MODEL")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Args[3], os.Args[4]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, call, stack, labels, modelPath string) error {
	arrays, samples, err := read(ctx, stack, labels)
	if err != nil {
		return err
	}
	if call == "train" {
		_, err := subtend.Train(ctx, samples, subtend.Options{})
		return err
	}
	model, err := subtend.Load(ctx, modelPath)
	if err != nil {
		return err
	}
	switch call {
	case "calibrate":
		_, err := subtend.Calibrate(ctx, model, samples, subtend.Options{})
		return err
	case "predict":
		for _, a := range arrays {
			if _, err := model.Predict(ctx, a); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("there is no call %q", call)
}

// read returns the arrays of a stack, alone and with their labels and people.
func read(ctx context.Context, stack, labelsPath string) ([]subtend.Array, subtend.Data, error) {
	set, err := data.Open(ctx, stack, data.Options{Labels: labelsPath})
	if err != nil {
		return nil, subtend.Data{}, err
	}
	defer set.Close()
	var arrays []subtend.Array
	var labels, people []string
	for _, sample := range set.Samples {
		a, err := sample.Read(ctx)
		if err != nil {
			return nil, subtend.Data{}, err
		}
		arrays = append(arrays, a)
		labels = append(labels, sample.Label)
		people = append(people, sample.Columns[data.Subject])
	}
	return arrays, subtend.Arrays(arrays, labels, people), nil
}
