// Package round rounds to whole replicas without gaining or losing one to floating point:
// 100 / (100 × (1 − 0.8)) comes out as 5.000000000000001, and is 5.
package round

import (
	"math"

	"github.com/headroom/headroom/pkg/policy"
)

// Slack is the relative error that rounding forgives. It is far under one replica in a million.
const Slack = 1e-10

// Up rounds up, to a count from 0 to policy.MaxReplicas.
func Up(x float64) int { return bound(math.Ceil(x * (1 - Slack))) }

// Down rounds down, to a count from 0 to policy.MaxReplicas.
func Down(x float64) int { return bound(math.Floor(x * (1 + Slack))) }

func bound(x float64) int {
	if x > 0 {
		return int(min(x, policy.MaxReplicas))
	}
	return 0
}
