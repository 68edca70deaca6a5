package lint

import (
	"regexp"
	"time"

	"github.com/prometheus/common/model"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/policy"
)

// This file checks whether a policy's figures mean what their keys need.

var (
	latency = regexp.MustCompile(`(?s)^[\s(\d.*]*(\w+\s*(by\s*\([^)]*\))?\s*\(\s*)*histogram_(quantile|avg)\s*\(` +
		`|\bquantile\s*=~?\s*"|(seconds|duration|latency)\w*_sum\b.*/.*_count\b`)
	throughput = regexp.MustCompile(`\b(i?rate|increase)\s*\(|:i?rate\d`)
	busyTime   = regexp.MustCompile(`(?i)seconds|duration|time|busy|_sum\b|utili[sz]ation`)
	counter    = regexp.MustCompile(`\w_total\b`)
	lookback   = regexp.MustCompile(`\[(\w+)[\]:]`)
)

func query(in *policy.Input) string {
	if in == nil || in.Query == nil {
		return ""
	}
	return in.Query.Expr
}

func (c *checker) signals() {
	for _, s := range c.Policy.Signals {
		if s.Kind == policy.Total && latency.MatchString(query(s.Main)) {
			c.warn("lint.latencyAsTotal", s.Name)
		}
		// Events over the time spent on them is a capacity. Events over the pods is not.
		rate := query(s.PerReplica)
		if throughput.MatchString(rate) && !busyTime.MatchString(rate) {
			c.warn("lint.throughputAsCapacity", s.Name)
		}
	}
}

func (c *checker) budgets() {
	for i := range c.Policy.Budgets {
		b := &c.Policy.Budgets[i]
		room, fixed := fixedRoom(b)
		if fixed && room <= 0 {
			c.warn("lint.allReserved", b.Name)
		}
		measured := query(b.Measured)
		if counter.MatchString(measured) && !throughput.MatchString(measured) && !lookback.MatchString(measured) {
			c.warn("lint.counterAsMeasured", b.Name)
		}
		for _, found := range lookback.FindAllStringSubmatch(measured, -1) {
			span, err := model.ParseDuration(found[1])
			if err == nil && time.Duration(span) > b.MeasuredLag {
				c.warn("lint.shortLag", b.Name, time.Duration(span), b.MeasuredLag)
				break
			}
		}
	}
}

// fixedRoom returns the most that a capacity which is a number can leave for the members.
func fixedRoom(b *policy.Budget) (room float64, fixed bool) {
	if b.Capacity == nil || b.Capacity.Query != nil {
		return 0, false
	}
	room = b.Capacity.Value
	for _, in := range b.Reserved {
		room -= in.Value
	}
	return room, true
}

// fixedBudgets looks for a budget that could not allow a floor even with no other member, on its most favorable readings.
func (c *checker) fixedBudgets(window string, floor int) {
	for i := range c.Policy.Budgets {
		b, share := &c.Policy.Budgets[i], 1.0
		if b.Member != nil {
			share = b.Member.MaxShare
		}
		most := policy.MaxReplicas
		limit, each := b.MaxConnections, b.ConnectionsPerReplica
		if limit != nil && each != nil && limit.Value > 0 && each.Value > 0 {
			most = round.Down(share * limit.Value / each.Value)
		}
		room, fixed := fixedRoom(b)
		cost := c.leastCost(b)
		if cost > 0 && fixed {
			if b.RateLimited {
				most = min(most, round.Up(share*max(room, 0)/cost))
			} else {
				most = min(most, round.Down(share*max(room, 0)/cost))
			}
		}
		if floor > max(most, c.spec.MinReplicaCount, 1) {
			c.warn("lint.floorOverBudget", window, floor, b.Name, most)
		}
	}
}

// leastCost returns the fewest accesses per second that a replica can cost. A query's Value is 0.
func (c *checker) leastCost(b *policy.Budget) float64 {
	if b.Accesses == nil {
		return 0
	}
	multiple := 1.0
	for _, class := range b.Classes {
		multiple += class.Share.Value * (class.Factor - 1)
		if class.Share.Query != nil {
			multiple += min(0, class.Factor-1)
		}
	}
	return b.Accesses.Value * multiple * c.Policy.Signals[b.Signal].PerReplica.Value
}
