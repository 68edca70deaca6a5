package decide

import (
	"cmp"
	"github.com/headroom/headroom/pkg/policy"
)

// signalKind is the math of one kind of signal. Each kind has a file of its own.
type signalKind struct {
	propose  func(*run, *policy.Signal, *episodes) proposal // called only if none of its readings is unusable
	measure  func(*run, *policy.Signal) Measure             // called only if its main reading is usable
	complete func(*policy.Signal) bool                      // whether a signal that a program built has what the kind needs
}

var signalKinds = map[policy.Kind]*signalKind{
	policy.Total:    &totalKind,
	policy.PodUsage: &podUsageKind,
	policy.Level:    &levelKind,
	policy.Backlog:  &backlogKind,
}

func (r *run) measureSignals() {
	r.Signals = make([]Measure, len(r.p.Signals))
	for i := range r.p.Signals {
		s := &r.p.Signals[i]
		if quality, _ := r.worst(s.Main); quality != Unusable {
			r.Signals[i] = signalKinds[s.Kind].measure(r, s)
			r.Signals[i].Quality = quality
		}
	}
}

func measureOf(value, threshold float64) Measure {
	return Measure{Value: value, Load: value, Threshold: threshold, LowerThreshold: threshold}
}

// proposal is one signal's count.
type proposal struct {
	replicas   int
	reason     Message
	exact      float64 // the replicas before rounding; 0 for a level, which has no such figure
	most       int     // the signal's max
	partitions int     // among which the replicas must divide the load; 0 for none
	catchUp    int     // how many of those are for a backlog alone
	reads      float64 // what activeAbove is compared with

	// These are for an override's factor.
	load           int // the replicas that the load alone asks for, whatever N is
	cold           int // pods that are not measured, and so may be carrying load
	mostMultiplied int // 0 for no limit

	doubted      bool // it may raise the count, and never lower it
	held         bool // it stays at N because its data cannot be trusted
	unusable     bool
	mayBeUnknown bool // its reading is one that some exporters use for "unknown"
	stepsDown    bool
}

func (r *run) takeHighestSignal() {
	r.Blind = len(r.p.Signals) > 0
	r.onlyLearning = true
	memories := make([]signalMemory, len(r.p.Signals))
	for i := range r.p.Signals {
		s := &r.p.Signals[i]
		memories[i] = r.memory.signal(s.Name)
		p, rule := r.propose(s, &memories[i]), Rule{BySignal, s.Name}
		r.record(rule, p.replicas, p.reason)
		r.multiplySignal(&p)
		if i == 0 || p.replicas > r.Desired {
			r.Driver = rule
		}
		switch {
		case p.held && (p.replicas > r.Desired || p.replicas == 0 && r.Desired == 0):
			r.bind(Rule{Kind: ByHold}, p.replicas)
		case !p.held && (p.replicas > r.Desired || r.Bound.Kind == ByHold && p.replicas == r.Desired && p.replicas > 0):
			r.bind(rule, p.replicas)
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
	r.memory.signals = memories

	understated := r.checkPods()
	if len(r.p.Signals) == 0 {
		return
	}
	if r.o.Target.RollingOut && r.Desired < r.n {
		r.step(Rule{Kind: ByRollout}, r.n, say("hold.rollout"))
		r.awake, r.stepsDown = true, false
	}
	if understated {
		if r.Desired < r.n {
			r.step(Rule{Kind: ByHold}, r.n, say("hold.unready"))
		}
		r.doubt, r.onlyLearning, r.awake, r.stepsDown = true, false, r.awake || r.n > 0, false
	}
}

func (r *run) propose(s *policy.Signal, m *signalMemory) proposal {
	quality, culprit := r.worst(s.Main, s.PerReplica, s.ArrivalRate, s.Partitions, s.OldestAge, s.ProcessedRate)
	var p proposal
	if quality == Unusable {
		p = r.hold(culprit)
	} else {
		r.episodes = m.past()
		p = r.proposeUpToMax(s)
		m.keep(r.episodes)
	}

	var why Message
	switch {
	case p.unusable:
	case quality == Default:
		why = say("hold.default", culprit.Name)
	case quality == Kept:
		why = say("hold.lastReading", culprit.Name)
	case p.mayBeUnknown:
		why, quality = say("hold.negative", s.Name, r.o.Readings[s.Main.Index].Negative), Kept
	case r.o.Readings[s.Main.Index].Learning:
		r.sure = max(r.sure, p.replicas)
		why = say("hold.learning")
	default:
		p = r.steady(p, m)
		r.sure = max(r.sure, p.replicas)
		return p
	}
	r.doubt, r.onlyLearning = true, r.onlyLearning && quality == Good && !p.unusable
	if p.replicas < r.n {
		p = proposal{replicas: r.n, held: true, reason: p.reason.then(why), load: p.load, mostMultiplied: p.mostMultiplied}
	}
	p.doubted = true
	return p
}

func (r *run) proposeUpToMax(s *policy.Signal) proposal {
	stepsUp, drainIsLate := r.stepsUp, r.drainIsLate
	p := signalKinds[s.Kind].propose(r, s, &r.episodes)
	if p.most = policy.MaxReplicas; s.Max == nil || p.unusable {
		return p
	}
	most := *s.Max
	p.most = most
	if r.o.HPA.NearestUp(r.o.Target.Running) > most { // a push through the HPA's tolerance would pass it
		r.stepsUp, r.drainIsLate = stepsUp, drainIsLate
	}
	if p.replicas > most {
		p.replicas, p.catchUp, p.reason = most, max(0, p.catchUp-(p.replicas-most)), p.reason.and("signal.max", most)
	}
	p.load, p.exact, p.mostMultiplied = min(p.load, most), min(p.exact, float64(most)), min(cmp.Or(p.mostMultiplied, most), most)
	return p
}

// steady keeps the replicas that a noisy load has recently needed.
func (r *run) steady(p proposal, m *signalMemory) proposal {
	m.load = m.load.add(min(p.exact, policy.MaxReplicas), r.o.Now, r.elapsed)
	if m.load.top <= p.exact {
		return p
	}
	keep := min(r.n, evenly(m.load.top, p.partitions), p.most)
	if p.load = max(p.load, keep); keep > p.replicas {
		p.replicas, p.reason = keep, p.reason.and("signal.noisy", keep)
	}
	return p
}

func (r *run) hold(culprit *policy.Input) proposal {
	return proposal{replicas: r.n, held: true, unusable: true, reason: say("hold.unusable", culprit.Name)}
}
