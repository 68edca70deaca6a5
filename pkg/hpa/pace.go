package hpa

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// This file says how long the HPA takes to move a count. A tenant writes the policies, and the API server takes
// thousands of them, so the number of steps that each is tried for has a limit.

// stepper returns the count that a policy allows after n.
type stepper func(p Policy, n int) int

// ClimbTime returns the longest that the HPA takes to go from one count to a higher one, from the
// moment that the metric asks for it. It gives up at a day.
func (s Spec) ClimbTime(from, to int) time.Duration { return s.climbTime(max(from, 1), to, Policy.up) }

func (s Spec) climbTime(from, to int, step stepper) time.Duration {
	const longest = 24 * time.Hour
	sync := s.SyncPeriod()
	total := sync
	var rules Rules
	if s.Behavior != nil {
		rules = s.Behavior.Up.simplified(sync)
		total += rules.Window
	}
	for n, taken := from, 0; total < longest; {
		next, wait := max(2*n, 4), sync
		if s.Behavior != nil {
			next, wait = rules.pace(n, step)
			wait = inWholeSyncs(wait, sync)
		}
		if next >= to || next <= n {
			break
		}
		// After 32 steps, several are taken at once, so a day's 5,760 cost 120. Steps only grow, so this errs late.
		size := next - n
		steps := min(max(taken/16, 1), (to-1-n)/size)
		n += steps * size
		total += time.Duration(steps) * wait
		taken += steps
	}
	return min(total, longest)
}

// FallTime returns the longest that the HPA takes to go from one count to a lower one, from the
// moment that the metric asks for it. It gives up at an hour, or a hundred steps.
func (s Spec) FallTime(from, to int) time.Duration {
	const longest = time.Hour
	total := s.SyncPeriod() + s.ScaleDownWindow()
	for steps := 0; s.Behavior != nil && steps < 100 && total < longest; steps++ {
		next, wait := s.Behavior.Down.pace(from, Policy.down)
		if next <= max(to, 1) || next >= from {
			break
		}
		from = next
		total += max(wait, s.SyncPeriod())
	}
	return min(total, longest)
}

// simplified replaces a long list of policies with one of each type, and climbs no faster. Both have the longest
// period: beside one of 60s, 4 pods in 15s become 16 pods in 60s.
func (r Rules) simplified(sync time.Duration) Rules {
	const (
		mostPolicies = 8
		mostValue    = 1 << 30 // so that no step overflows
	)
	if len(r.Policies) <= mostPolicies {
		return r
	}
	slowest := slices.MaxFunc(r.Policies, func(a, b Policy) int { return cmp.Compare(a.Period, b.Period) })
	period := inWholeSyncs(slowest.Period, sync)
	policies := make([]Policy, 0, 2)
	for _, p := range r.Policies {
		steps := int(period / inWholeSyncs(p.Period, sync))
		p.Value = min(p.Value*steps, mostValue)
		p.Period = period
		i := slices.IndexFunc(policies, func(kept Policy) bool { return kept.Percent == p.Percent })
		if i < 0 {
			policies = append(policies, p)
		} else if (p.Value > policies[i].Value) == (r.Select == SelectMax) {
			policies[i] = p
		}
	}
	r.Policies = policies
	r.Window += period // the last step, too, stands for several
	return r
}

func inWholeSyncs(d, sync time.Duration) time.Duration {
	return max(sync, (d + sync - 1).Truncate(sync))
}

// pace returns the step from n, and the wait for the next step.
func (r Rules) pace(n int, step stepper) (next int, wait time.Duration) {
	if r.Select == SelectDisabled || len(r.Policies) == 0 {
		return n, 0
	}
	p := r.paceSetter(n, step)
	return step(p, n), p.Period
}

// paceSetter returns the policy that moves n the fastest or, with SelectMin, the slowest.
func (r Rules) paceSetter(n int, step stepper) (setter Policy) {
	var setterMoves float64
	for i, p := range r.Policies {
		moves := math.Abs(float64(step(p, n) - n))
		isFaster := moves*float64(setter.Period) > setterMoves*float64(p.Period)
		if i == 0 || isFaster == (r.Select == SelectMax) {
			setter = p
			setterMoves = moves
		}
	}
	return setter
}

func (p Policy) up(n int) int {
	if p.Percent {
		return n + (n*p.Value+99)/100
	}
	return n + p.Value
}

func (p Policy) down(n int) int {
	if p.Percent {
		return n * (100 - p.Value) / 100
	}
	return n - p.Value
}
