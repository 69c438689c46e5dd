package soak_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

var (
	seeds = flag.String("seeds", "1-10", "the seeds of the random runs, such as 7 or 1-200,315")
	labs  = flag.Int("labs", 2, "how many labs run side by side")
)

func parseSeeds(t *testing.T, text string) []int {
	t.Helper()

	var all []int

	for part := range strings.SplitSeq(text, ",") {
		ends := strings.Split(part, "-")
		first, err := strconv.Atoi(ends[0])
		require.NoError(t, err, "-seeds")
		final, err := strconv.Atoi(ends[len(ends)-1])
		require.NoError(t, err, "-seeds")
		require.LessOrEqual(t, first, final, "-seeds")

		for seed := first; seed <= final; seed++ {
			all = append(all, seed)
		}
	}

	return all
}

// onLabs runs a subtest for each item, spread over some labs. A lab that a subtest does not hand back sound is replaced.
func onLabs[T any](t *testing.T, items []T, name func(T) string, test func(t *testing.T, s *site, item T) (sound bool)) {
	t.Helper()

	queue := make(chan T, len(items))
	for _, item := range items {
		queue <- item
	}

	close(queue)

	var group sync.WaitGroup

	for range *labs {
		group.Go(func() {
			var s *site

			discard := func() {
				if s != nil {
					assert.NoError(t, s.Down())
				}

				s = nil
			}
			defer discard()

			for item := range queue {
				sound := true

				t.Run(name(item), func(t *testing.T) {
					sound = false

					if s == nil {
						lab, err := labtest.Up(trialLab)
						require.NoError(t, err)

						s = &site{Lab: lab}
						s.awaitSound(t)
					}

					sound = test(t, s, item)
				})

				if !sound {
					discard()
				}
			}
		})
	}

	group.Wait()
}

func TestRandomRunsFinishOrStopSafely(t *testing.T) {
	t.Parallel()
	runSeeds(t, planOf)
}

func runSeeds(t *testing.T, draw func(seed int) plan) {
	t.Helper()

	var mu sync.Mutex

	tally := map[string]int{}

	onLabs(t, parseSeeds(t, *seeds), func(seed int) string { return fmt.Sprint("seed ", seed) }, func(t *testing.T, s *site, seed int) bool {
		tr := newTrial(t, s, draw(seed))

		defer func() {
			if t.Failed() {
				t.Logf("%s\nSeed %d failed. Replay it with: make %[3]s=%[2]d", tr.evidence(), seed, map[bool]string{false: "soak-random SEEDS", true: "soak-converge CONVERGE_SEEDS"}[tr.converges])
			}
		}()

		tr.run()

		for _, problem := range tr.problems {
			t.Error(problem)
		}

		mu.Lock()
		defer mu.Unlock()

		tally["outcome: "+tr.outcome]++
		tally[fmt.Sprintf("job: %s, playbook: %t", tr.job, tr.playbook)]++
		tally[fmt.Sprint("mishaps in one run: ", len(tr.struck))]++

		for _, kind := range tr.struck {
			tally["mishap: "+string(kind)]++
		}

		return tr.tidy
	})

	for _, key := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%4d  %s", tally[key], key)
	}
}
