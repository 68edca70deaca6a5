package systemtest

import (
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"testing"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed to run")
	seeds     = flag.Uint64("seeds", 36, "how many seeds to run")
	only      = flag.String("only", "", "the one rule to check, such as S2")
	events    = flag.Int("events", 25, "how many events a failure prints")
	verbose   = flag.Bool("steps", false, "print the steps of each decision that moved a count")
)

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() {
		*seeds = min(*seeds, 8)
	}
	debug.SetGCPercent(1000) // the heap is a few megabytes, and collecting it would take a third of the time
	m.Run()
}

func TestTheSafetyRulesHold(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if w := runSeed(t, seed); w.violation != "" {
				t.Errorf("seed %d: %sto run it again: make simulation SEED=%[1]d SEEDS=1", seed, w.report(*events))
			}
		})
	}
}

func TestASeedPlaysTheSameEveryTime(t *testing.T) {
	for seed := *firstSeed; seed <= *firstSeed+*seeds/12; seed++ {
		first, second := runSeed(t, seed).timeline, runSeed(t, seed).timeline
		if len(first) == 0 || !slices.Equal(first, second) {
			same := 0
			for same < min(len(first), len(second))-1 && first[same] == second[same] {
				same++
			}
			t.Errorf("seed %d parts at event %d: %v, and then %v", seed, same, first[same], second[same])
		}
	}
}
