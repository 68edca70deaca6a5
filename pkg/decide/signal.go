package decide

import (
	"github.com/headroom/headroom/internal/whole"
	"github.com/headroom/headroom/pkg/policy"
)

// proposal is one signal's count.
type proposal struct {
	replicas int
	reason   Message
	exact    float64 // the replicas before rounding; 0 for a level, which has no such figure
	catchUp  int     // how many of those are for a backlog alone
	reads    float64 // what activeAbove is compared with

	doubted   bool // it may raise the count, and never lower it
	held      bool // it stands at N for want of trustworthy data
	unusable  bool
	stepsDown bool
}

func (r *run) takeHighestSignal() {
	held := false
	r.Blind = len(r.p.Signals) > 0
	r.onlyLearning = true
	memories := make([]signalMemory, len(r.p.Signals))
	for i := range r.p.Signals {
		s := &r.p.Signals[i]
		memories[i] = r.Memory.signal(s.Name)
		p, name := r.propose(s, &memories[i]), "signal/"+s.Name
		r.Steps = append(r.Steps, Step{Name: name, Replicas: p.replicas, Reason: p.reason})

		switch {
		case p.held && (p.replicas > r.Desired || p.replicas == 0 && r.Desired == 0):
			r.Desired, r.BoundBy, held = p.replicas, "hold", true
		case !p.held && (p.replicas > r.Desired || held && p.replicas == r.Desired && p.replicas > 0):
			r.Desired, r.BoundBy, held = p.replicas, name, false
		}
		r.live = max(r.live, p.replicas-p.catchUp)
		r.Blind = r.Blind && p.unusable
		r.awake = r.awake || p.replicas > 0 && (p.doubted && r.n > 0 || s.ActiveAbove == nil || p.reads > *s.ActiveAbove)
		if p.stepsDown {
			r.stepsDown = true
		} else {
			r.others = max(r.others, p.replicas)
		}
	}
	r.Memory.signals = memories

	understated := r.checkPods()
	if len(r.p.Signals) == 0 {
		return
	}
	if r.o.Target.RollingOut && r.Desired < r.n {
		r.step("rollout", r.n, say("signals do not scale down during a rollout"))
		r.awake, r.stepsDown = true, false
	}
	if understated {
		if r.Desired < r.n {
			r.step("hold", r.n, say("signals do not scale down while over a quarter of the pods are unready, nor just after"))
		}
		r.doubt, r.onlyLearning, r.awake, r.stepsDown = true, false, r.awake || r.n > 0, false
	}
}

func (r *run) propose(s *policy.Signal, m *signalMemory) proposal {
	quality, culprit := r.worst(s.Main, s.PerReplica, s.ArrivalRate, s.Partitions, s.OldestAge, s.ProcessedRate)
	var p proposal
	switch {
	case quality == Unusable:
		p = r.hold(culprit)
	case s.Kind == policy.Total:
		p = r.total(s)
	case s.Kind == policy.PodUsage:
		p = r.podUsage(s)
	case s.Kind == policy.Level:
		p = r.level(s, m)
	case s.Kind == policy.Backlog:
		p = r.backlog(s, m)
	}

	var why Message
	switch {
	case p.unusable:
	case quality == Default:
		why = say("; but %v is on its default, which never scales down", culprit.Name)
	case quality == Kept:
		why = say("; but %v is on its last good reading, which never scales down", culprit.Name)
	case r.o.Readings[s.Main.Index].Learning:
		r.sure = max(r.sure, p.replicas)
		why = say("; but the count holds until the forecast has read its history")
	default:
		p = r.steady(p, m)
		r.sure = max(r.sure, p.replicas)
		return p
	}
	r.doubt, r.onlyLearning = true, r.onlyLearning && quality == Good && !p.unusable
	if p.replicas < r.n {
		p = proposal{replicas: r.n, held: true, reason: say("%v%v", p.reason, why)}
	}
	p.doubted = true
	return p
}

// steady keeps the replicas that a noisy load has lately needed.
func (r *run) steady(p proposal, m *signalMemory) proposal {
	m.load = m.load.add(min(p.exact, policy.MaxReplicas), r.o.Now, r.elapsed)
	if keep := min(r.n, whole.Up(m.load.top)); keep > p.replicas && m.load.top > p.exact {
		p.replicas, p.reason = keep, p.reason.and("; %v stay, since the load is noisy and lately needed that many", keep)
	}
	return p
}

func (r *run) hold(culprit *policy.Input) proposal {
	return proposal{replicas: r.n, held: true, unusable: true, reason: say("%v is unusable, so the count holds", culprit.Name)}
}

func (r *run) total(s *policy.Signal) proposal {
	reading := &r.o.Readings[s.Main.Index]
	headroom := max(s.Headroom, r.headroom)
	load, f := reading.Value, reading.Forecast
	if s.Forecast && f != nil {
		load = max(load, f.Value)
	}
	p := proposal{reads: reading.Value, exact: r.exactSize(s, load, headroom)}
	if p.replicas, p.reason = r.size(s, load, headroom); load > reading.Value {
		p.reason = say("%v now, and in %v a forecast of %v", reading.Value, f.Ahead, p.reason)
	}
	return p
}

func (r *run) exactSize(s *policy.Signal, load, headroom float64) float64 {
	if load == 0 {
		return 0
	}
	return load/(r.value(s.PerReplica)*(1-headroom)) + float64(s.Spare)
}

// size returns the replicas that a total signal needs for a load.
func (r *run) size(s *policy.Signal, load, headroom float64) (int, Message) {
	if load == 0 {
		return 0, say("no load")
	}
	perReplica := r.value(s.PerReplica)
	n := whole.Up(load/(perReplica*(1-headroom))) + s.Spare
	var reason Message
	if headroom > 0 {
		reason = say("%v at %v a replica, with %v headroom", load, perReplica, percent(headroom))
	} else {
		reason = say("%v at %v a replica", load, perReplica)
	}
	if s.Spare > 0 {
		reason = reason.and(", plus %v spare", s.Spare)
	}
	return min(n, policy.MaxReplicas), reason
}
