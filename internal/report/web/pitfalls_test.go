package web

import (
	"testing"

	"github.com/headroom/headroom/pkg/hpa"
)

func TestTheAdviceOnTheScaleDownWindowGoesByTheHPA(t *testing.T) {
	const advice = "set behavior.scaleDown.stabilizationWindowSeconds: 0"
	s := newSite(t, "")
	s.behavior = hpa.DefaultBehavior()
	s.behavior.Down.Window = 0
	s.apply("shop/prompt", 3, asksFor(3)+"budgets: [{name: db, capacity: 3300, accesses: 3}]")
	s.get("/object?name=shop/prompt").lacks(advice)

	s.behavior = nil
	s.apply("shop/slow", 3, asksFor(3)+"budgets: [{name: db, capacity: 3300, accesses: 3}]")
	s.get("/object?name=shop/slow").says(advice)
}
