package sim

import (
	"cmp"
	"context"
	"time"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/keda"
)

// A world is one run in progress.
type world struct {
	*Simulation
	step    int
	now     time.Time
	started bool // the fleets have the counts that they start with

	fleets  []fleet
	objects []decide.Object // what the scaler sees of each
	answers []Answer
	usage   []usage     // by downstream
	seen    [][]float64 // by downstream, if it is measured: its accesses in each step so far, with those that are reserved
	run     *Run
}

// usage is what a downstream is asked for in one step.
type usage struct{ accesses, accessLimit, connections, connectionLimit float64 }

// Run simulates the whole load, scaled by v.
func (s *Simulation) Run(ctx context.Context, v Variant) (*Run, error) {
	w := s.newWorld(v)
	scaler := v.NewScaler()
	for ; w.step < s.Steps; w.step++ {
		if err := w.advance(ctx, scaler); err != nil {
			return nil, err
		}
		w.record()
	}
	return w.finish(), nil
}

func (s *Simulation) newWorld(v Variant) *world {
	n := len(s.subjects)
	w := &world{
		Simulation: s, now: s.From,
		fleets: make([]fleet, n), objects: make([]decide.Object, n), answers: make([]Answer, n),
		usage: make([]usage, len(s.downstreams)), seen: make([][]float64, len(s.downstreams)),
		run: &Run{Name: v.Name, Settings: v.common(), Objects: make([]ObjectRun, n)},
	}
	for i, sub := range s.subjects {
		p, spec := v.apply(sub.Policy, sub.HPA, v.settingsOf(i))
		o := decide.Observation{HPA: spec, KEDA: sub.KEDA, Overrides: sub.Overrides}
		if v.today && sub.Baseline != nil {
			p = sub.Baseline.Policy
			o.KEDA = sub.Baseline.KEDA
			o.HPA = sub.Baseline.HPA
			o.HPA.Sync = s.Step
		}
		o.Readings = decide.Constants(p)
		w.objects[i] = decide.Object{Key: sub.Key, Policy: p, Observation: o}
		w.run.Objects[i] = ObjectRun{Key: sub.Key, Settings: v.settingsOf(i)}

		f := &w.fleets[i]
		*f = fleet{subject: sub, controller: keda.NewController(o.KEDA, o.HPA, s.From), waitsForRoom: s.maxPods > 0}
		for j := range sub.Policy.Signals {
			f.flows = append(f.flows, newFlow(&sub.Policy.Signals[j]))
		}
	}
	w.settleIn(v)
	return w
}

// settleIn gives each fleet the count that its load asks for, and only then the backlog.
func (w *world) settleIn(v Variant) {
	for i, n := range w.steadyCounts(v) {
		f := &w.fleets[i]
		f.reset(*cmp.Or(f.Replicas, &n), w.now)
		for j := range f.flows {
			fl := &f.flows[j]
			if fl.excess == Waiting {
				fl.waiting = []float64{f.actual(fl.Main, 0)}
			}
		}
	}
	w.place(longBefore(w.now))
	w.started = true
}

// steadyCounts asks from the minimum. A queue that needs 8 consumers and has 2 asks for 15, to make up for what will
// arrive while they start. So it is asked again with those, and again in case a shared budget gave it too few.
func (w *world) steadyCounts(v Variant) (counts []int) {
	const rounds = 3
	for round := range rounds {
		for i := range w.fleets {
			f := &w.fleets[i]
			if round > 0 && f.hasQueue() {
				f.reset(counts[i], w.now)
				f.lastScaled = w.now // so a level takes no further step
			} else {
				f.reset(max(w.objects[i].Observation.HPA.Min, 1), w.now)
			}
		}
		w.place(longBefore(w.now))
		w.look()
		counts = v.steady(w.objects)
	}
	return counts
}

func longBefore(t time.Time) time.Time { return t.AddDate(-1, 0, 0) }

func (w *world) look() {
	for i := range w.fleets {
		f, o := &w.fleets[i], &w.objects[i].Observation
		f.start(w.now)
		o.Now, o.Target = w.now, f.target()
		w.observe(f, o.Readings)
	}
}

// advance simulates one step: the scaler answers, the HPA acts, and the load meets what is ready.
func (w *world) advance(ctx context.Context, scaler Scaler) error {
	if w.step%1024 == 0 && ctx.Err() != nil {
		return ctx.Err()
	}
	w.now = w.Time(w.step)
	if w.losses[w.step] > 0 {
		for i := range w.fleets {
			w.fleets[i].lose(w.losses[w.step], w.now)
		}
	}
	w.look()
	if err := scaler.Answer(ctx, w.objects, w.answers); err != nil {
		return err
	}
	replicas := 0
	for i := range w.fleets {
		f, score := &w.fleets[i], &w.run.Objects[i].Score
		if f.obey(w.answers[i], w.now) {
			score.ScaleEvents++
		}
		score.replicaSteps += len(f.pods)
		score.PeakReplicas = max(score.PeakReplicas, len(f.pods))
		replicas += len(f.pods)
	}
	w.run.PeakReplicas = max(w.run.PeakReplicas, replicas)
	w.place(w.now)
	w.serve()
	return nil
}

// serve passes the load through the replicas to the downstreams. One that is asked for too much
// slows all its users by the same share.
func (w *world) serve() {
	for i, d := range w.downstreams {
		w.usage[i] = usage{accessLimit: d.accessLimit(w.step)}
		if in := d.budget.MaxConnections; in != nil {
			w.usage[i].connectionLimit = d.owner.actual(in, w.step)
		}
	}
	for i := range w.fleets {
		w.attempt(&w.fleets[i], &w.answers[i])
	}
	for i, d := range w.downstreams {
		if u := &w.usage[i]; d.budget.Measured != nil {
			w.seen[i] = append(w.seen[i], u.accesses+d.owner.actual(d.budget.Capacity, w.step)-u.accessLimit)
		}
	}
	anyOverdrawn := false
	for i := range w.fleets {
		f, overdrawn := &w.fleets[i], false
		for j, d := range f.drawsOn {
			b, u := &f.Policy.Budgets[j], &w.usage[d.index]
			if b.Accesses != nil && over(u.accesses, u.accessLimit) {
				fl := &f.flows[b.Signal]
				fl.completed, overdrawn = min(fl.completed, fl.attempted*u.accessLimit/u.accesses), true
			}
			overdrawn = overdrawn || b.MaxConnections != nil && over(u.connections, u.connectionLimit)
		}
		if overdrawn {
			w.run.Objects[i].Overdrawn += w.Step
			anyOverdrawn = true
		}
		for j := range f.flows {
			if fl := &f.flows[j]; fl.settle != nil {
				fl.left = fl.settle(fl, w.Step)
			}
		}
	}
	if anyOverdrawn {
		w.run.Overdrawn += w.Step
	}
}

func over(used, limit float64) bool { return used > limit*(1+round.Slack) }

// attempt works out what a fleet tries to complete, and adds what that costs to its downstreams.
func (w *world) attempt(f *fleet, a *Answer) {
	for j := range f.flows {
		w.offer(f, &f.flows[j])
	}
	for j := range f.Policy.Budgets {
		if b := &f.Policy.Budgets[j]; b.RateLimited && b.Accesses != nil {
			fl := &f.flows[b.Signal]
			fl.attempted = min(fl.attempted, a.permittedRate(b.Name))
		}
	}
	for j := range f.flows {
		f.flows[j].completed = f.flows[j].attempted
	}
	for j, d := range f.drawsOn {
		b, u := &f.Policy.Budgets[j], &w.usage[d.index]
		if in := b.ConnectionsPerReplica; in != nil {
			u.connections += float64(len(f.pods)) * f.actual(in, w.step)
		}
		if b.Accesses != nil {
			u.accesses += f.flows[b.Signal].attempted * f.accessesPerEvent(b, w.step)
		}
	}
}
