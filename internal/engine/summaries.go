package engine

import "github.com/headroom/headroom/internal/engine/status"

// This file is for those who read the whole fleet on a timer. Nothing here decides, or wakes the Engine.

// Summaries returns the latest of every trigger, in no order. It returns nothing while the Engine is asleep.
func (e *Engine) Summaries() []*status.Summary {
	return e.summaries("", "", func(*Trigger, *status.Summary) bool { return true })
}

// Reporting returns the summaries that represent the fleet: a leader's, or those behind KEDA's answers. A replica that
// only the page has woken gives none, since its decisions scale nothing and would double the fleet's series.
func (e *Engine) Reporting() []*status.Summary {
	if !e.reporting() {
		return nil
	}
	return e.Summaries()
}

// Served is Summaries for the triggers that KEDA has recently asked this replica about, which leaves out those of
// another installation of headroom. KEDA asks about no paused object, so all of those count.
// An empty namespace or name matches all.
func (e *Engine) Served(namespace, name string) []*status.Summary {
	recently, reporting := e.servesFor(), e.reporting()
	return e.summaries(namespace, name, func(t *Trigger, s *status.Summary) bool {
		return e.calledWithin(t, recently) || reporting && s.Observation.KEDA.Pause.All
	})
}

func (e *Engine) summaries(namespace, name string, wanted func(*Trigger, *status.Summary) bool) []*status.Summary {
	if !e.awake() {
		return nil
	}
	triggers := e.registry.triggers(namespace, name)
	summaries := make([]*status.Summary, 0, len(triggers))
	for _, t := range triggers {
		latest := t.latest.Load()
		if latest != nil && wanted(t, &latest.Summary) {
			summaries = append(summaries, &latest.Summary)
		}
	}
	return summaries
}
