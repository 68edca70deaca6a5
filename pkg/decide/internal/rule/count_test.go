package rule

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/hpa"
)

var why = message.Text("why")

func signal(name string, replicas int) Constraint {
	return AtLeast(BySignal.Named(name), replicas, why)
}

func override(name string, replicas int) Constraint {
	return AtLeast(ByOverride.Named(name), replicas, why)
}

func held(name string, replicas int) Constraint {
	c := signal(name, replicas)
	c.Held = true
	return c
}

func hold(replicas int) Constraint { return Hold(Rule{Kind: ByHold}, replicas, why) }
func floor(replicas int) Constraint {
	return forced(AtLeast(ByWindow.Named("promo"), replicas, why), Must)
}
func ceiling(replicas int) Constraint {
	return forced(AtMost(ByWindow.Named("night"), replicas, why), Must)
}
func budget(replicas int) Constraint { return AtMost(ByBudget.Named("db"), replicas, why) }

func forced(c Constraint, force Force) Constraint {
	c.Force = force
	return c
}

func fold(constraints ...Constraint) Count {
	c := NewCount(0)
	c.Fold(Ruling{Constraints: constraints})
	return c
}

func TestFoldNamesWhatSetTheCount(t *testing.T) {
	for name, c := range map[string]struct {
		count                Count
		bound, driver, steps string
	}{
		"nothing asks": {
			fold(signal("qps", 0)), "idle", "signal/qps", "signal/qps 0",
		},
		"each signal shows its own proposal": {
			fold(signal("qps", 8), signal("cpu", 3)), "signal/qps", "signal/qps", "signal/qps 8, signal/cpu 3",
		},
		"a hold that changes nothing has no step": {
			fold(signal("qps", 8), hold(5)), "signal/qps", "signal/qps", "signal/qps 8",
		},
		"a hold delays, and drives nothing": {
			fold(signal("qps", 2), hold(5)), "hold", "signal/qps", "signal/qps 2, hold 5",
		},
		"a signal in doubt is a hold": {
			fold(held("qps", 5), signal("cpu", 3)), "hold", "signal/qps", "signal/qps 5, signal/cpu 3",
		},
		"a good reading is the better reason for the same count": {
			fold(held("qps", 5), signal("cpu", 5)), "signal/cpu", "signal/qps", "signal/qps 5, signal/cpu 5",
		},
		"the strongest override that asks for what scaleDown keeps": {
			fold(Hold(Rule{Kind: ByScaleDown}, 5, why), override("a", 5), override("b", 5)),
			"override/b", "override/b", "scaleDown 5, override/a 5, override/b 5",
		},
		"a later constraint takes precedence": {
			fold(ceiling(4), floor(9), budget(7)),
			"budget/db", "window/promo", "window/night 0, window/promo 9, budget/db 7",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var steps []string
			for _, s := range c.count.Steps {
				steps = append(steps, fmt.Sprint(s.Rule, " ", s.Replicas))
			}
			got := [...]string{c.count.Bound.String(), c.count.Driver.String(), strings.Join(steps, ", ")}
			if want := [...]string{c.bound, c.driver, c.steps}; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestOnlyAForcedMovePassesTheHPAsTolerance(t *testing.T) {
	stepDown := forced(signal("pool", 49), StepDown)
	for name, c := range map[string]struct {
		count   Count
		landing int
	}{
		"a signal":                        {fold(signal("qps", 52)), 50},
		"a floor":                         {fold(floor(52)), 56},
		"a floor under a ceiling":         {fold(ceiling(54), floor(52)), 50},
		"a ceiling":                       {fold(signal("qps", 60), ceiling(48)), 45},
		"a ceiling just over a floor":     {fold(signal("qps", 60), ceiling(48), floor(47)), 50},
		"a max just over a floor":         {fold(signal("qps", 60), floor(47), forced(budget(48), Overrule)), 45},
		"a step down":                     {fold(stepDown), 45},
		"a step down past another":        {fold(stepDown, signal("qps", 47)), 50},
		"a step down past a hold":         {fold(stepDown, hold(49)), 50},
		"a floor that a freeze overrules": {fold(floor(52), forced(budget(52), Freeze)), 50},
	} {
		t.Run(name, func(t *testing.T) {
			_, landing := c.count.Push.Aim(hpa.Spec{Min: 1, Max: 100}, Move{From: 50, To: c.count.Replicas, Running: 50})
			if landing != c.landing {
				t.Errorf("50 replicas become %d, want %d", landing, c.landing)
			}
		})
	}
}

// This is what lets a new hold be one constraint, of which no other rule knows.
func TestNoSignalTakesTheHPAUnderAHold(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	forces := []Force{Tolerant, StepUp, CatchUp, StepDown}
	for range 5000 {
		current := 1 + random.IntN(80)
		kept := 1 + random.IntN(current)
		var constraints []Constraint
		for i := range 1 + random.IntN(3) {
			constraints = append(constraints, forced(signal(fmt.Sprint(i), random.IntN(90)), forces[random.IntN(len(forces))]))
		}
		count := fold(append(constraints, hold(kept))...)

		_, landing := count.Push.Aim(hpa.Spec{Min: 1, Max: 100}, Move{From: current, To: count.Replicas, Running: current})
		if landing < kept || !count.Awake {
			t.Fatalf("from %d with a hold at %d, %+v lands at %d; awake: %v", current, kept, constraints, landing, count.Awake)
		}
	}
}
