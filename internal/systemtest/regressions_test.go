package systemtest

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// This file has fixed scenarios, each for one cause of a broken rule. None depends on what a seed draws.

const minute = time.Minute

// constantLoad is a tenant with a prompt HPA and no wait, whose load needs so many replicas.
func constantLoad(name string, k kind, replicas float64) *plan {
	return &plan{
		name: name, kind: k, min: 1, max: 120, accesses: 1, behavior: promptBehavior(),
		startup: 10 * time.Second, declared: true, levels: []level{{0, replicas}},
	}
}

// costing gives a tenant a measured budget of its own, on which it declares one access for each event.
func (p *plan) costing(accesses float64) *plan {
	p.trueCost = accesses
	return p
}

// atPriority makes that budget a shared one.
func (p *plan) atPriority(priority int) *plan {
	p.sharesMeter, p.priority = true, priority
	return p
}

func (p *plan) then(from time.Duration, replicas float64) *plan {
	p.levels = append(p.levels, level{from, replicas})
	return p
}

// play runs a scenario. The shared budget that every config has needs a member, so it adds one.
func play(t *testing.T, s *scenario) *world {
	bystander := constantLoad("bystander", web, 1)
	bystander.shared, bystander.share = true, 1
	s.plans = append(s.plans, bystander)
	s.capacity = 100 * perReplica
	return run(t, s, dice{rand.New(rand.NewPCG(1, 1))})
}

func requireSafe(t *testing.T, s *scenario) *world {
	t.Helper()
	w := play(t, s)
	if w.violation != "" {
		t.Fatal(w.report(*events))
	}
	return w
}

// A rollout stalls with its pods in a crash loop. An HPA with no behavior adopts the surge, some of it minutes late,
// and headroom takes the count back to where it was before the rollout, and no further.
func TestASurgeThatWasAdoptedLateIsGivenBack(t *testing.T) {
	const count = 69
	p := constantLoad("shop", web, count)
	p.behavior, p.startup = nil, 2*minute
	w := requireSafe(t, &scenario{plans: []*plan{p}, faults: []*fault{
		during(21*minute+15*time.Second, 22*minute, "shop", rollsOut),
		during(21*minute+30*time.Second, 24*minute+30*time.Second, "shop", noScaleOut),
		during(22*minute+15*time.Second, 23*minute, "shop", rollsOut),
		during(22*minute+20*time.Second, 40*minute, "shop", crashLoops),
	}})
	if w.tally.of(holdsWhileUnready).excused() == 0 {
		t.Error("no surge was given back while the pods were unready, so the scenario no longer shows its case")
	}
	fewest := slices.Min(w.tenants[0].past.running)
	if fewest < count {
		t.Errorf("it fell to %d pods, from the %d before the rollout", fewest, count)
	}
}

// When one of these is fixed, remove it from knownCause and from docs/safety.md. Its scenario then guards the fix.
func TestKnownFaultsAreStillThere(t *testing.T) {
	for name, plans := range map[string][]*plan{
		turnedAwayLoadHidesCost: {
			constantLoad("search", web, 32).costing(1.5).atPriority(0),
			constantLoad("shop", web, 25).costing(1.5).atPriority(1),
		},
		sharedExcessTakesManyCuts: {
			constantLoad("orders", queue, 7).costing(3).atPriority(1),
			constantLoad("mail", queue, 20).costing(1.5).atPriority(0),
		},
		smallMemberIsNotCut: {
			constantLoad("orders", queue, 23).costing(3).atPriority(1),
			constantLoad("mail", queue, 25).costing(3).atPriority(0),
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := requireSafe(t, &scenario{plans: plans})
			if w.tally.of(returnsUnderCapacity).KnownFaults[name] == 0 {
				t.Fatal("the fault is gone: remove its exception from knownCause")
			}
			t.Logf("the downstream ends at %.0f of %v accesses/s", w.meter.read(), meteredCapacity)
		})
	}
}
