package engine

import (
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

func TestAPanicThatTakesSeveralMembersIsKeptToAsFewAsPossible(t *testing.T) {
	for name, c := range map[string]struct {
		panics  func(working []int) bool
		holding []int
	}{
		"two together": {func(w []int) bool { return slices.Contains(w, 2) && slices.Contains(w, 5) }, []int{5}},
		"any two":      {func(w []int) bool { return len(w) > 1 }, []int{0, 1, 2, 3, 4, 5, 6, 7}},
		"whatever":     {func([]int) bool { return true }, []int{0, 1, 2, 3, 4, 5, 6, 7}},
	} {
		var all []*evaluation
		for i := range 8 {
			trigger := &manifest.Trigger{Object: new(manifest.ScaledObject), Index: i}
			all = append(all, &evaluation{Status: status.Status{Trigger: trigger, Runs: new(policy.Policy)}})
		}
		placesOf := func(some []*evaluation, crashed bool) (places []int) {
			for _, ev := range some {
				if ev.Crashed() == crashed {
					places = append(places, ev.Index)
				}
			}
			return places
		}
		contain(all, func(some []*evaluation) {
			if c.panics(placesOf(some, false)) {
				panic(name)
			}
		})
		if got := placesOf(all, true); !slices.Equal(got, c.holding) {
			t.Errorf("%s: %v hold, want %v", name, got, c.holding)
		}
	}
}

func TestNobodyGrowsOrIsCutBesideAMemberWhoseCostIsUnknown(t *testing.T) {
	c, err := config.Parse("budgets: [{name: db, capacity: 4000}]")
	if err != nil {
		t.Fatal(err)
	}
	member := func() *evaluation {
		o := new(manifest.ScaledObject)
		text := "{signals: [{name: qps, total: 3000, perReplica: 100}], budgets: [{name: db, accesses: 1}]}"
		o.Spec.Triggers = []manifest.TriggerSpec{{Type: "external", Metadata: map[string]string{"policy": text}}}
		trigger := o.CompileTrigger(&c.Platform, 0)
		seen, err := decide.Observe(trigger.Policy, time.Unix(1e9, 0), o.HPA(), 15, nil)
		if err != nil {
			t.Fatal(err)
		}
		s := status.Status{Trigger: trigger, Runs: trigger.Policy, Observation: seen, TargetKnown: true}
		return &evaluation{Status: s}
	}
	bad, good := member(), member()
	bad.holdIfItPanics(func() { panic("even its cost") })
	decideTogether([]*evaluation{bad, good})
	if got, held := good.Decision.Desired, bad.Summary().Answer; got != 15 || held.Value != 15 || held.NoValue {
		t.Errorf("the other member gets %d, and this one is told %+v", got, held)
	}
}
