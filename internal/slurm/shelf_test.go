//go:build unix

package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/subtend/subtend/internal/testkit"
)

func planWithShelf(t *testing.T) *Plan {
	plan := &Plan{Parts: 4, Dir: t.TempDir()}
	Must(0, plan.MakeShelf())
	return plan
}

// runTask has one task fetch so many pieces, and checks each. It returns how many it built, and its notes.
func runTask(t *testing.T, plan *Plan, part, pieces int) (built int, notes string) {
	var keys []string
	for k := range pieces {
		keys = append(keys, fmt.Sprint("piece ", k))
	}
	taken := map[int]int{}
	build := func(k int) ([]byte, error) {
		built++
		time.Sleep(2 * time.Millisecond) // so that the tasks meet
		return []byte(keys[k]), nil
	}
	shelf := plan.Shelf(part, func(text string) { notes += text + "\n" })
	err := shelf.Share(t.Context(), keys, build, func(k int, content []byte) error {
		if taken[k]++; string(content) != keys[k] || taken[k] > 1 {
			return fmt.Errorf("%s was %q, and taken %d times", keys[k], content, taken[k])
		}
		return nil
	})
	if err != nil || len(taken) != pieces {
		t.Errorf("%d of %d pieces were taken: %v", len(taken), pieces, err)
	}
	return built, notes
}

func TestTasksAtOnceBuildEachPieceOnce(t *testing.T) {
	const pieces = 20
	plan := planWithShelf(t)
	var tasks sync.WaitGroup
	var total atomic.Int64
	for part := range plan.Parts {
		tasks.Go(func() {
			built, _ := runTask(t, plan, part, pieces)
			total.Add(int64(built))
		})
	}
	tasks.Wait()
	Within(t, "pieces built", float64(total.Load()), pieces, 0)
}

func TestAWaitingTaskTakesOverFromOneThatFails(t *testing.T) {
	plan := planWithShelf(t)
	var heir sync.WaitGroup
	errEnded := errors.New("ended")
	fail := func(int) ([]byte, error) {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		defer cancel()
		if err := plan.Shelf(1, nil).Share(ctx, []string{"piece 0"}, nil, nil); err != context.DeadlineExceeded {
			t.Errorf("a task did not wait until its context ended: %v", err)
		}
		heir.Go(func() {
			built, _ := runTask(t, plan, 2, 1)
			Within(t, "pieces built", float64(built), 1, 0)
		})
		return nil, errEnded
	}
	Refuses(t, plan.Shelf(0, nil).Share(t.Context(), []string{"piece 0"}, fail, nil), "ended")
	heir.Wait()
}

func TestDamagedPiecesAreBuiltAgain(t *testing.T) {
	plan := planWithShelf(t)
	runTask(t, plan, 0, 5)
	files := Must(filepath.Glob(filepath.Join(plan.shelfDir(), "*.piece")))
	flipped := Must(os.ReadFile(files[0]))
	flipped[len(flipped)-1] ^= 1
	Must(0, os.WriteFile(files[0], flipped, 0o666))
	Must(0, os.Truncate(files[1], 0))
	Must(0, os.Truncate(files[2], 30))
	Must(0, os.WriteFile(files[3], Must(os.ReadFile(files[4])), 0o666))
	built, notes := runTask(t, plan, 1, 5)
	if built != 4 || strings.Count(notes, ".piece is damaged, so it is prepared again") != 4 {
		t.Errorf("%d pieces were built again: %s", built, notes)
	}
	if built, notes := runTask(t, plan, 2, 5); built != 0 {
		t.Errorf("%d pieces were not mended: %s", built, notes)
	}
}

func TestTasksGoOnWithoutTheShelf(t *testing.T) {
	plan := planWithShelf(t)
	if mode := Must(os.Stat(plan.shelfDir())).Mode().Perm(); mode != 0o700 {
		t.Errorf("the shelf has the mode %v", mode)
	}
	Must(0, plan.RemoveShelf())
	if built, notes := runTask(t, plan, 0, 3); built != 3 || notes != "" || len(Must(os.ReadDir(plan.Dir))) > 0 {
		t.Errorf("with the shelf removed, %d pieces were built, or some were left behind: %s", built, notes)
	}
	Must(0, os.WriteFile(plan.shelfDir(), nil, 0o666))
	if built, notes := runTask(t, plan, 0, 3); built != 3 || strings.Count(notes, "cannot be shared") != 1 {
		t.Errorf("where nothing can be written, %d pieces were built: %s", built, notes)
	}
}
