package changes

import (
	"slices"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// decides reports whether a status is an answer that KEDA acts on.
func decides(st *status.Status) bool {
	return !st.Shadow && st.Fault == nil && !st.Observation.Target.Frozen && !st.Decision.Blind
}

// causeOf returns the status that asked for a scaling, or nil. Of an object's triggers, the HPA follows the highest.
func causeOf(s manifest.Scaling, statuses []*status.Status) *status.Status {
	var top *status.Status
	for _, st := range statuses {
		if decides(st) && (top == nil || st.Decision.Reported > top.Decision.Reported) {
			top = st
		}
	}
	if top == nil {
		return nil
	}
	// The HPA may stop short of what is asked, but goes no further. Only KEDA goes to zero.
	d := &top.Decision
	if s.To > s.From && s.To <= max(d.Desired, d.Landing) ||
		s.To < s.From && (s.To >= min(d.Desired, d.Landing) || s.To == 0 && !d.Active) {
		return top
	}
	return nil
}

// explain gives a scaling the reason that a status had for it.
func (item *Item) explain(st *status.Status) {
	d := &st.Decision
	item.bind(d)
	item.Cause = st
	for _, o := range d.Overrides {
		if d.Driver == (decide.Rule{Kind: decide.ByOverride, Name: o.Name}) {
			item.Override = o
		}
	}
	if step := d.Binding(); step != nil {
		item.Detail = step.Reason
	}
	if item.Window = drivingWindow(st); d.Driver.Kind == decide.BySignal {
		item.Signal = signalOf(st, d.Driver.Name, item.To < item.From)
	}
}

func (item *Item) bind(d *decide.Decision) {
	if item.Wanted, item.Bound = d.Desired, d.Bound; d.Bound.Kind == decide.ByBudget {
		item.Budget = d.Bound.Name
	}
}

// drivingWindow returns the window that overruled the signals, or nil.
func drivingWindow(st *status.Status) *Window {
	if st.Decision.Driver.Kind != decide.ByWindow {
		return nil
	}
	return windowOf(st, st.Decision.Driver.Name)
}

func windowOf(st *status.Status, name string) *Window {
	all := st.Decision.Windows
	o := &all[slices.IndexFunc(all, func(o decide.Opening) bool { return o.Name == name })]
	return &Window{Name: o.Name, Start: o.Start, End: o.End}
}

// signalOf returns what a signal reads and is compared with, or nil if it has no usable reading.
func signalOf(st *status.Status, name string, down bool) *Signal {
	i := slices.IndexFunc(st.Policy.Signals, func(s policy.Signal) bool { return s.Name == name })
	s, m := &st.Policy.Signals[i], st.Decision.Signals[i]
	if m.Quality == decide.Unusable {
		return nil
	}
	if down {
		m.Threshold = m.LowerThreshold
	}
	return &Signal{Name: name, Kind: string(s.Kind), Value: m.Value, Threshold: m.Threshold, DrainWithin: s.DrainWithin}
}
