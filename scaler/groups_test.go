package scaler

import (
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/engine/leader"
)

func TestSharedBudgetsAreDividedApartAndOnlyAfterAChange(t *testing.T) {
	const budgets = "budgets: [{name: a, capacity: 1000}, {name: b, capacity: 1000}, {name: c, capacity: 1000}]"
	inWorld(t, budgets, true, func(w *world) {
		w.become(leader.Leader)
		w.deploy("in-a", 2, total("200")+"budgets: [{name: a, accesses: 1}]")
		w.deploy("in-a-and-b", 2, total("200")+"budgets: [{name: a, accesses: 1}, {name: b, accesses: 1}]")
		w.deploy("in-b", 2, total("200")+"budgets: [{name: b, accesses: 1}]")
		w.deploy("in-c", 2, total("200")+"budgets: [{name: c, accesses: 1}]")
		decidedIn := func(d time.Duration) (names []string) {
			began := time.Now()
			time.Sleep(d)
			for _, st := range w.Summaries() {
				if st.Observation.Now.After(began) {
					names = append(names, st.Object.Metadata.Name)
				}
			}
			slices.Sort(names)
			return names
		}
		if got := decidedIn(1500 * time.Millisecond); len(got) != 4 {
			t.Fatalf("at first %v were decided", got)
		}
		if got := decidedIn(2 * time.Second); len(got) != 0 {
			t.Errorf("%v were decided though nothing had changed", got)
		}
		w.scaleTo("in-a", 3)
		if got := decidedIn(time.Second); !slices.Equal(got, []string{"in-a", "in-a-and-b", "in-b"}) {
			t.Errorf("after a scaling in budget a, %v were decided", got)
		}
		if got := decidedIn(6 * time.Second); len(got) != 4 {
			t.Errorf("in a third of an HPA sync, only %v were decided", got)
		}
	})
}
