package status

import (
	"math/rand/v2"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/headroom/headroom/pkg/decide"
)

func TestASummaryExplainsWhatWasDecided(t *testing.T) {
	compare := func(s *Status) { s.Comparison = Comparison{}.Add(4, time.Minute) }
	for _, s := range []*Status{
		decided(t, 2, needsFive+lunch, readyPods(2)),
		decided(t, 5, needsFive, rejectEdit),
		decided(t, 5, needsFive, holdAtFive),
		decided(t, 5, needsFive, pause),
		decided(t, 5, needsFive, loseTarget),
		decided(t, 5, shadowed+needsNine, compare),
		decided(t, 5, unread),
		decided(t, 5, broken),
	} {
		summary := s.Summary()
		got := summary.Explain().Proto()
		if !proto.Equal(got, s.Proto()) {
			t.Errorf("got %v, want %v", got, s.Proto())
		}
	}
}

// It would not, if a later decision changed the memory that an earlier one began from.
func TestASummaryStillExplainsItselfAfterLaterDecisions(t *testing.T) {
	const remembers = `
scaleUp: {for: 30s}
scaleDown: {for: 2m}
signals:
  - {name: qps, total: 500, perReplica: 100}
  - {name: p99, level: 0.5, above: 0.7}
  - {name: orders, backlog: 4000, arrivalRate: 300, perReplica: 100, drainWithin: 5m}
budgets: [{name: cache, signal: qps, capacity: 1500, accesses: 1, measured: 900}]
windows: [{name: promo, start: "12:20", duration: 10m, min: 12}]`
	next := *observed(t, 5, remembers)[0]
	if next.Fault != nil {
		t.Fatal(next.Fault)
	}
	dice := rand.New(rand.NewPCG(1, 1))
	var statuses []Status
	for range 200 {
		o := &next.Observation
		o.Readings = decide.Constants(next.Policy)
		for i := range o.Readings {
			o.Readings[i].Value *= 0.5 + dice.Float64()
		}
		next.Decide()
		statuses = append(statuses, next)

		o.Now = o.Now.Add(15 * time.Second)
		o.Memory = next.Decision.Memory
		o.Target = decide.Target{Replicas: next.Decision.Landing, Running: next.Decision.Landing}
	}
	for i, s := range statuses {
		summary := s.Summary()
		got := summary.Explain().Proto()
		if !proto.Equal(got, s.Proto()) {
			t.Fatalf("decision %d: got %v, want %v", i, got, s.Proto())
		}
	}
}

func TestAMembersSummaryKeepsItsPartOfTheSharedBudget(t *testing.T) {
	s, other := observed(t, 3, needsFive+sharesDB)[0], observed(t, 3, needsFive+sharesDB)[0]
	s.Take(decide.Together([]decide.Object{
		{Key: "shop/cart", Policy: s.Runs, Observation: s.Observation},
		{Key: "shop/other", Policy: other.Runs, Observation: other.Observation},
	})[0])
	if s.Decision.Desired >= 5 {
		t.Fatalf("the budget does not bind: %v", s.Proto())
	}
	summary := s.Summary()
	got := summary.Explain().Proto()
	if !summary.Shares() || !proto.Equal(got, s.Proto()) {
		t.Errorf("got %v, want %v", got, s.Proto())
	}
}

func TestOnlyATriggerWithNothingToReportIsQuiet(t *testing.T) {
	if !decided(t, 5, needsFive).Summary().Quiet {
		t.Error("a steady trigger is not quiet")
	}
	for name, s := range map[string]*Status{
		"it asks for more":           decided(t, 2, needsFive),
		"the HPA will ignore it":     decided(t, 52, "signals: [{name: qps, total: 5000, perReplica: 100}]"),
		"a window sets the count":    decided(t, 8, needsFive+lunch),
		"an override is in force":    decided(t, 5, needsFive, holdAtFive),
		"its last edit was rejected": decided(t, 5, needsFive, rejectEdit),
		"it has no reading":          decided(t, 5, unread),
	} {
		if s.Summary().Quiet {
			t.Errorf("quiet, although %s", name)
		}
	}
}

func TestASignalWithNoReadingHasNoLoad(t *testing.T) {
	s := decided(t, 5, "signals: [{name: a, total: sum(a), perReplica: 1}, {name: b, total: 7, perReplica: 1}]")
	got := s.Summary().Loads
	if got[0] >= 0 || got[1] != 7 {
		t.Errorf("got %v, want none and 7", got)
	}
}
