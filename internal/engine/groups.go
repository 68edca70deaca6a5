package engine

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
)

// groups are the triggers that have shared budgets. Two budgets are in one group if they have a member in common,
// so each group can be divided by itself.
type groups struct {
	mu      sync.RWMutex
	version uint64 // the registry's, when they were formed
	all     []*group
	of      map[*Trigger]*group
}

type group struct {
	members []*Trigger

	mu      sync.Mutex
	divided time.Time
	edge    time.Time // the next time at which a member's window opens, starts or ends, or an override ends; zero if none does
}

// withGroups calls use with the present groups, which do not change meanwhile.
func (e *Engine) withGroups(use func(*groups)) {
	g := &e.groups
	if g.mu.RLock(); g.version != e.registry.version.Load() {
		g.mu.RUnlock()
		g.mu.Lock()
		if g.version != e.registry.version.Load() {
			g.form(e.registry.sharingTriggers())
		}
		g.mu.Unlock()
		g.mu.RLock()
	}
	defer g.mu.RUnlock()
	use(g)
}

func (g *groups) form(triggers []*Trigger, version uint64) {
	byBudget := map[string][]*Trigger{}
	for _, t := range triggers {
		for name := range t.sharedBudgets {
			byBudget[name] = append(byBudget[name], t)
		}
	}
	g.version, g.all, g.of = version, nil, make(map[*Trigger]*group, len(triggers))
	for _, first := range triggers {
		if g.of[first] != nil {
			continue
		}
		found := &group{members: []*Trigger{first}}
		g.all, g.of[first] = append(g.all, found), found
		for i := 0; i < len(found.members); i++ {
			for name := range found.members[i].sharedBudgets {
				for _, t := range byBudget[name] {
					if g.of[t] == nil {
						found.members, g.of[t] = append(found.members, t), found
					}
				}
				delete(byBudget, name)
			}
		}
	}
}

// sharedBudgets yields their names.
func (t *Trigger) sharedBudgets(yield func(string) bool) {
	for i := range t.runs.Budgets {
		if b := &t.runs.Budgets[i]; b.Member != nil && !yield(b.Name) {
			return
		}
	}
}

// membersBeside returns the other objects' triggers in the groups that have any of these triggers' shared budgets.
func (e *Engine) membersBeside(triggers []*Trigger) (others []*Trigger) {
	objects, budgets := map[objectKey]bool{}, map[string]bool{}
	for _, t := range triggers {
		if objects[keyOf(t.Object)] = true; t.shares() {
			for name := range t.sharedBudgets {
				budgets[name] = true
			}
		}
	}
	if len(budgets) == 0 {
		return nil
	}
	uses := func(t *Trigger) bool {
		return slices.ContainsFunc(slices.Collect(t.sharedBudgets), func(name string) bool { return budgets[name] })
	}
	e.withGroups(func(all *groups) {
		for _, g := range all.all {
			if slices.ContainsFunc(g.members, uses) {
				others = append(others, g.members...)
			}
		}
	})
	return slices.DeleteFunc(others, func(t *Trigger) bool { return objects[keyOf(t.Object)] })
}

// currentMember is current for a trigger that has a shared budget.
func (e *Engine) currentMember(t *Trigger, now time.Time, maxAge time.Duration) *status.Status {
	maxAge = max(maxAge, 2*time.Second) // the loop checks every second, so a call need not
	fresh := func() *evaluation {
		if ev := t.latest.Load(); ev != nil && now.Sub(time.Unix(0, ev.confirmed.Load())).Abs() < maxAge && !ev.overtaken(t) {
			return ev
		}
		return nil
	}
	if ev := fresh(); ev != nil {
		return &ev.Status
	}
	e.withGroups(func(all *groups) {
		if g := all.of[t]; g != nil {
			g.mu.Lock()
			defer g.mu.Unlock()
			if fresh() == nil {
				e.divide(g)
			}
		}
	})
	if ev := t.latest.Load(); ev != nil {
		return &ev.Status
	}
	return &status.Status{Trigger: t.Trigger, Observation: t.Observe(now), Fault: t.Object.Fault(message.New("object.justChanged"))}
}

func (e *Engine) divideAll() {
	e.withGroups(func(all *groups) {
		for _, g := range all.all {
			g.mu.Lock()
			e.divide(g)
			g.mu.Unlock()
		}
	})
}

// divide decides for all of a group's members at once, if anything has changed. Waits and holds end with time alone,
// so it also does that three times in each sync of the HPA. The caller holds g.mu.
func (e *Engine) divide(g *group) {
	now := e.now()
	evaluations := e.observeAll(g.members, now)
	changed := now.Sub(g.divided).Abs() >= e.Config().Server.HPASyncPeriod/3 || !g.edge.IsZero() && !now.Before(g.edge)
	for i, t := range g.members {
		changed = changed || !evaluations[i].sameInputs(t.latest.Load())
	}
	if changed {
		decideTogether(g.members, evaluations)
		g.divided, g.edge = now, nextEdge(evaluations, now)
	}
	for i, t := range g.members {
		if changed {
			t.mu.Lock()
			t.publish(evaluations[i])
			t.mu.Unlock()
		}
		if ev := t.latest.Load(); ev != nil {
			ev.confirmed.Store(now.UnixNano())
		}
	}
}

func (e *Engine) observeAll(triggers []*Trigger, now time.Time) []*evaluation {
	evaluations := make([]*evaluation, len(triggers))
	for i, t := range triggers {
		t.mu.Lock()
		evaluations[i] = e.observe(t, now)
		t.mu.Unlock()
	}
	return evaluations
}

// decideTogether gives each evaluation that is decidable its decision. It publishes nothing.
func decideTogether(triggers []*Trigger, evaluations []*evaluation) {
	objects := make([]decide.Object, 0, len(triggers))
	for i, t := range triggers {
		if ev := evaluations[i]; ev.decidable {
			objects = append(objects, decide.Object{Key: t.Object.Key(), Policy: t.runs, Observation: ev.Observation})
		}
	}
	decisions := decide.Together(objects)
	for _, ev := range evaluations {
		if ev.decidable {
			ev.take(decisions[0])
			decisions = decisions[1:]
		}
	}
}

// sameInputs compares what can change without an edit. An edit makes a new trigger, which has no evaluation.
func (ev *evaluation) sameInputs(last *evaluation) bool {
	if last == nil {
		return false
	}
	a, b := &ev.Observation, &last.Observation
	x, y := &a.Target, &b.Target
	return ev.decidable == last.decidable && ev.early == last.early && ev.holds == last.holds &&
		a.Standby == b.Standby && a.Resumed == b.Resumed && a.HPA.Behavior == b.HPA.Behavior &&
		x.Replicas == y.Replicas && x.Running == y.Running && x.RollingOut == y.RollingOut && x.Stale == y.Stale &&
		x.LastScaled.Equal(y.LastScaled) && x.Startup == y.Startup && slices.Equal(x.Pods, y.Pods) && slices.Equal(a.Overrides, b.Overrides) &&
		slices.EqualFunc(a.Readings, b.Readings, sameReading)
}

func sameReading(a, b decide.Reading) bool {
	sameForecast := (a.Forecast == nil) == (b.Forecast == nil) && (a.Forecast == nil || a.Forecast.Value == b.Forecast.Value && a.Forecast.Plan == b.Forecast.Plan)
	sameFault := a.Cause == b.Cause || a.Cause != nil && b.Cause != nil && a.Cause.String() == b.Cause.String()
	return a.Quality == b.Quality && a.Value == b.Value && sameFault && a.Learning == b.Learning && sameForecast && maps.Equal(a.Pods, b.Pods)
}

func nextEdge(evaluations []*evaluation, now time.Time) (next time.Time) {
	consider := func(edges ...time.Time) {
		for _, edge := range edges {
			if edge.After(now) && (next.IsZero() || edge.Before(next)) {
				next = edge
			}
		}
	}
	for _, ev := range evaluations {
		for _, w := range ev.Decision.Windows {
			consider(w.Opens, w.Start, w.End)
		}
		for _, o := range ev.Decision.Overrides {
			consider(o.Until)
		}
	}
	return next
}
