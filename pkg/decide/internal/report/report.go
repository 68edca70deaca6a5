// Package report finds the value to tell KEDA for a count, and the count that KEDA and the HPA will make of it.
package report

import (
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

// Goal is the count that was decided, and the moves toward it that have to happen.
type Goal struct {
	Replicas int
	Bound    rule.Rule
	Push     rule.Push
	Floor    rule.Floor
}

// Answer is a value for KEDA.
type Answer struct {
	Value      float64
	Landing    int  // the count that the HPA makes of it
	Overshoots bool // it takes the HPA past the goal, on purpose
}

// Exactly returns the answer of an object that the HPA does not move.
func Exactly(replicas int) Answer { return Answer{Value: float64(replicas), Landing: replicas} }

// Aim returns the answer that takes the HPA to a goal, and warns if it will stop short or cannot act.
func Aim(f *observed.Facts, goal Goal) (a Answer, w rule.Warnings) {
	move := rule.Move{From: f.Replicas, To: goal.Replicas, Running: f.Target.Running}
	a.Value, a.Landing = goal.Push.Aim(f.HPA, move)
	isOverMaximum := goal.Replicas > f.HPA.Max
	if isOverMaximum {
		a.Value = max(a.Value, float64(goal.Replicas))
	}
	a.Overshoots = a.Value > float64(goal.Replicas)

	switch {
	case isForbidden(f, a.Landing):
		a = Answer{Value: float64(goal.Replicas), Landing: f.Unmoved()}
	case f.CanGrow() && !isOverMaximum:
		w = warnIfOutOfReach(f, goal, a.Landing)
	}
	if f.Policy.Shadow {
		a = shadow(f)
	}
	return a, append(warnIfHPACannotAct(f, goal), w...)
}

// isForbidden reports whether a pause or the HPA's behavior stops the move to a count.
// KEDA makes the moves to and from zero, and only a pause stops those.
func isForbidden(f *observed.Facts, landing int) bool {
	switch from := f.Unmoved(); {
	case landing > from:
		return !f.CanGrow() && (from > 0 || f.KEDA.Pause.ScaleOut)
	case landing < from:
		return !f.CanShrink() && (landing > 0 || f.KEDA.Pause.ScaleIn)
	}
	return false
}

func warnIfOutOfReach(f *observed.Facts, goal Goal, landing int) (w rule.Warnings) {
	stopsShort := landing < goal.Replicas && goal.Replicas > f.Replicas
	budgetHasNoMoreRoom := goal.Bound.Kind == rule.ByBudget || goal.Replicas == goal.Push.Room && goal.Push.StepUp
	switch {
	case landing < min(goal.Replicas, goal.Floor.Replicas):
		w.Warn(rule.OutOfReach, goal.Floor.Window, "floor.outOfReach", goal.Floor.Window, landing, goal.Replicas)
	case stopsShort && budgetHasNoMoreRoom:
		w.Warn(rule.OutOfReach, goal.Bound.Name, "limit.outOfReach", format.Replicas(goal.Replicas), landing)
	}
	return w
}

// shadow leaves the count to the object's other triggers, or holds it if there are none.
func shadow(f *observed.Facts) Answer {
	a := Answer{Landing: f.Target.Replicas}
	if f.KEDA.OthersSetTheCount() {
		return a
	}
	a.Value = float64(f.Replicas)
	if value, ok := f.HPA.ValueFor(f.Replicas, f.Target.Running); ok {
		a.Value = value
	}
	return a
}
