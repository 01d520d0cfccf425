package eval_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/subtend/subtend/eval"
	"github.com/subtend/subtend/pipe"
	"github.com/subtend/subtend/sim"
)

func ExampleRun() {
	set, err := sim.Study{People: 3, Repeats: 5}.Set() // or data.Open
	if err != nil {
		log.Fatal(err)
	}
	report, err := eval.Run(context.Background(), set, []string{"db | yen | pca-knn(k={1,3})"}, eval.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range report.Results {
		fmt.Println(row.Label, "was tried on", len(row.Folds), "people")
	}
	// Output:
	// db | yen | flat | pca(dim=30) | euclid | knn(k=1, balance=false) was tried on 3 people
	// db | yen | flat | pca(dim=30) | euclid | knn(k=3, balance=false) was tried on 3 people
}

// Train, save, load and predict.
func ExampleTrain() {
	ctx := context.Background()
	study := sim.Study{People: 3, Repeats: 10}
	set, _ := study.Set()
	fitted, err := eval.Train(ctx, set, "db | yen | pca-locsvm64", eval.Options{})
	if err != nil {
		log.Fatal(err)
	}
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "gestures.model")
	if err := fitted.Model.Save(ctx, path); err != nil {
		log.Fatal(err)
	}

	model, err := pipe.Load(ctx, path)
	if err != nil {
		log.Fatal(err)
	}
	study.People++ // D is a stranger
	takes, _ := study.Takes()
	recording, _ := takes[3*4*10].Spectrogram() // their first Wave
	prediction, err := model.Predict(ctx, recording)
	fmt.Println(prediction.Label, err)
	// Output: Wave <nil>
}
