package overrides

import (
	"time"

	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

// Paused warns of each override of an object that KEDA does not scale.
func (t *Terms) Paused() (w rule.Warnings) {
	for _, o := range t.InForce {
		w.Warn(rule.OverrideLimited, o.Name, "override.paused", o.Name)
	}
	return w
}

// Shortfalls names each override that does not get what it asks for.
func (e *Effect) Shortfalls(f *observed.Facts, got rule.Outcome) (w rule.Warnings) {
	t, asker := e.terms, e.wantedBy
	switch {
	case got.Desired < e.wanted:
		wanted := format.Replicas(e.wanted)
		w.Warn(rule.OverrideLimited, asker.Name, "override.limited", asker.Name, wanted, got.Bound.String(), got.Desired)
	case got.Landing < e.Floor && !f.Policy.Shadow:
		w.Warn(rule.OverrideLimited, asker.Name, "override.outOfReach", asker.Name, format.Replicas(e.Floor), got.Landing)
	}
	if e.unread {
		w.Warn(rule.OverrideLimited, t.factor.Name, "override.unread", t.factor.Name)
	}
	if t.max != nil && !f.Target.Stale {
		w = append(w, t.shortfallsOfMax(f, got)...)
	}
	if t.StopGrowth() && f.KEDA.Others.Exist() && !f.Policy.Shadow {
		name := t.ceiling().Name
		w.Warn(rule.OverrideLimited, name, "override.otherTriggers", name)
	}
	return w
}

func (t *Terms) shortfallsOfMax(f *observed.Facts, got rule.Outcome) (w rule.Warnings) {
	name, lowest := t.max.Name, *t.max.Max
	switch wait := f.HPA.ScaleDownWindow(); {
	case got.Desired > lowest:
		w.Warn(rule.OverrideLimited, name, "override.exceeded", name, lowest, got.Bound.String(), got.Desired)
	case f.Replicas > lowest && wait > time.Minute && !f.Policy.Shadow:
		w.Warn(rule.OverrideLimited, name, "override.waits", name, wait, got.Desired)
	}
	if got.Bound != rule.ByOverride.Named(name) {
		return w
	}
	for _, o := range t.InForce {
		if o.Max != nil && *o.Max > lowest {
			w.Warn(rule.OverrideLimited, o.Name, "override.lowerMax", o.Name, *o.Max, name, lowest)
		}
	}
	return w
}
