package progress_test

import (
	"context"
	"fmt"

	"github.com/subtend/subtend/progress"
)

func ExampleWatch() {
	ctx := progress.Watch(context.Background(), func(e progress.Event) { fmt.Println(e.Task, e.Done, "of", e.Total) })
	step := progress.Start(ctx, "reading", 2) // as any long function of the library does
	step()
	step()
	// Output:
	// reading 0 of 2
	// reading 1 of 2
	// reading 2 of 2
}
