package decide

import (
	"time"

	"github.com/headroom/headroom/pkg/decide/internal/bounds"
	"github.com/headroom/headroom/pkg/decide/internal/report"
	"github.com/headroom/headroom/pkg/decide/internal/signals"
	"github.com/headroom/headroom/pkg/decide/internal/windows"
)

// freeze is the count of an object that KEDA does not scale. If that is because of a pause, and not of a broken policy,
// its signals and windows are still shown.
func (d *draft) freeze(handover time.Duration) {
	f := &d.facts
	d.count = bounds.Frozen(f)
	if !f.KEDA.Pause.All {
		return
	}
	d.windows = windows.Find(f, handover, &d.memory.windows)
	d.signals.Measures = signals.Measures(f, signals.Adjustments{Headroom: d.windows.Headroom})
	d.count.Note(d.windows.Risks(d.count.Replicas, d.overrides.InForce))
	d.count.Note(d.overrides.Paused())
}

func (d *draft) finishFrozen(uses []BudgetUse) Decision {
	answer, active := report.Exactly(d.count.Replicas), d.count.Replicas > 0
	d.count.Note(d.budgets.Warnings())
	d.remember(answer, active)

	decision := d.decision(answer, active, uses)
	c := call{Observation: d.observation, shadow: d.facts.Policy.Shadow}
	decision.held = new(c.hold(valueToStay(d.observation)))
	return decision
}
