package hpa

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// withPolicies returns an HPA whose policies are the same in both directions.
func withPolicies(selected Select, policies ...Policy) Spec {
	rules := Rules{Select: selected, Policies: policies}
	return Spec{Max: 1_000_000, Behavior: &Behavior{Up: rules, Down: rules}}
}

func randomPolicies(random *rand.Rand, count int) []Policy {
	policies := make([]Policy, count)
	for i := range policies {
		period := time.Duration(1+random.IntN(8)) * 15 * time.Second
		policies[i] = Policy{Percent: random.IntN(2) == 0, Value: 1 + random.IntN(20), Period: period}
	}
	return policies
}

func TestTheWorkOfAClimbIsBoundedWhateverThePolicies(t *testing.T) {
	const policies = 2000
	spec := withPolicies(SelectMax, slices.Repeat([]Policy{{Value: 1, Period: time.Second}}, policies)...)
	tried := 0
	counting := func(p Policy, n int) int {
		tried++
		return p.up(n)
	}
	if got := spec.climbTime(1, 5001, counting); got != 5001*15*time.Second {
		t.Errorf("5,000 steps of one pod take %v", got)
	}
	if tried > 3*policies {
		t.Errorf("%d policies were tried %d times", policies, tried)
	}
}

func TestALongClimbIsTimedFromAbove(t *testing.T) {
	for _, percent := range []int{1, 2, 5, 10} {
		spec := withPolicies(SelectMax, Policy{Percent: true, Value: percent, Period: 15 * time.Second})
		for _, to := range []int{100, 1000, 20_000} {
			estimated := int(spec.ClimbTime(1, to) / spec.SyncPeriod())
			climb := counts(spec, 1, slices.Repeat([]float64{1e6}, estimated)...)
			taken := 1 + slices.IndexFunc(climb, func(n int) bool { return n >= to })
			if taken == 0 || estimated > taken*11/10 {
				t.Errorf("+%d%% to %d is given %d syncs, and took %d", percent, to, estimated, taken)
			}
		}
	}
}

func TestAClimbUnderManyPoliciesIsGivenLongEnough(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		spec := withPolicies(Select(seed%2), randomPolicies(random, 40)...)
		to := 2 + random.IntN(300)
		syncs := int(spec.ClimbTime(1, to) / spec.SyncPeriod())
		if got := counts(spec, 1, slices.Repeat([]float64{1e6}, syncs)...)[syncs-1]; got < to {
			t.Errorf("seed %d: after %d syncs it is at %d of %d", seed, syncs, got, to)
		}
	}
}
