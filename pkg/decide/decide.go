// Package decide works out how many replicas should run, and why.
//
// It is pure: no clock, I/O, logger or lock. What must be remembered goes in with the Observation and
// comes out with the Decision. It imports only its siblings under pkg and small helpers as pure as they are.
package decide

import (
	"time"

	"github.com/headroom/headroom/pkg/policy"
)

// Decide returns the replicas that p asks for, with each step that led there.
// A shared budget is divided as if this object were its only member; see Together.
func Decide(p *policy.Policy, o Observation) Decision {
	if p.Shares() {
		return Together([]Object{{Policy: p, Observation: o}})[0]
	}
	r := run{p: p, o: &o}
	r.ask()
	return r.answer()
}

// Object is one policy and what is observed of it.
type Object struct {
	Key         string // namespace/name
	Policy      *policy.Policy
	Observation Observation
}

// Together decides for objects that may share budgets. No decision depends on the objects' order.
func Together(objects []Object) []Decision {
	runs := make([]*run, len(objects))
	for i := range objects {
		runs[i] = &run{key: objects[i].Key, p: objects[i].Policy, o: &objects[i].Observation}
	}
	timeHandovers(runs)
	for _, r := range runs {
		r.ask()
	}
	share(runs)
	decisions := make([]Decision, len(runs))
	for i, r := range runs {
		decisions[i] = r.answer()
	}
	return decisions
}

// ask finds the count that the object would run if no downstream limited it.
func (r *run) ask() {
	r.begin()
	if r.o.Target.Frozen {
		r.freeze()
	} else {
		r.warnOfReadings()
		r.countPods()
		r.findWindows()
		r.takeHighestSignal()
		r.damp()
		r.holdUnseen()
		r.applyWindows()
	}
	r.costBudgets()
}

// answer limits that count, and finds the value that takes the HPA there.
func (r *run) answer() Decision {
	r.recordBudgets()
	if r.o.Target.Frozen {
		r.remember()
		return r.Decision
	}
	r.applyBudgets()
	r.Active = r.Desired > 0 && r.awake
	r.clamp()
	r.applyPause()
	r.report()
	r.remember()
	r.applyIdle()
	r.predictDrains()
	r.warnOfFloors()
	return r.Decision
}

// run is a decision in the making. Desired is the count so far.
type run struct {
	Decision
	key string
	p   *policy.Policy
	o   *Observation

	n     int  // the count that the rules call N
	stay  int  // the count that lowers nothing: N or, with the cluster out of sight, the most that it may be
	live  int  // Desired, were there no backlog
	sure  int  // the most that signals and floors ask for on good readings
	awake bool // something that is not under its activeAbove asks for replicas

	pods     census
	elapsed  time.Duration // since the last decision
	handover time.Duration // for the other members of its shared budgets to let go

	doubt         bool // some signal's readings cannot be trusted to lower the count
	onlyLearning  bool // and all that is missing is a forecast
	buildsOnCount bool // a level or podUsage asks for more than N

	headroom float64 // the highest of the open windows'
	floor    bound   // the highest open floor
	ceiling  bound   // the lowest open window ceiling that no floor overrules
	limits   []limit // one for each budget

	stepsUp, drainIsLate bool // a move up must get through the HPA's tolerance
	stepsDown            bool
	others               int  // the highest proposal among the signals that do not step down
	overshoots           bool // Reported takes the HPA past Desired, on purpose
}

// bound is a floor or a ceiling, and the window that sets it.
type bound struct {
	replicas int
	window   string
	doubt    bool // some open floor rests on a reading that cannot be trusted
}

func (r *run) begin() {
	t := &r.o.Target
	r.Memory, r.elapsed = r.o.Memory.at(r.o)
	r.Current, r.n = t.Replicas, t.Replicas
	r.ceiling.replicas = policy.MaxReplicas
	r.BoundBy = "idle"
	r.Steps = make([]Step, 0, len(r.p.Signals)+len(r.p.Budgets)+1)

	// Within its tolerance the HPA adopts status.replicas, surge included. Building on that count
	// would ratchet it up by one surge after another.
	// A count that is well over headroom's own has another cause.
	if anchor, spec := r.Memory.anchor, &r.o.HPA; t.RollingOut && anchor > 0 && !r.o.Standby && r.n <= spec.NearestUp(spec.NearestUp(anchor)) {
		r.n = min(r.n, anchor)
	}
	if r.stay = r.n; t.Stale {
		r.stay = max(r.n, r.Memory.anchor)
	}
}

// step moves the count and says why. The last step that changes the count binds it.
func (r *run) step(name string, replicas int, reason Message) {
	if replicas != r.Desired {
		r.Desired, r.BoundBy = replicas, name
	}
	r.Steps = append(r.Steps, Step{Name: name, Replicas: replicas, Reason: reason})
}

func (r *run) warn(kind WarningKind, format string, args ...any) {
	r.Warnings = append(r.Warnings, Warning{Kind: kind, Message: say(format, args...)})
}

func (r *run) clamp() {
	switch least, most := r.o.HPA.Min, r.o.HPA.Max; {
	case r.Desired < least:
		r.step("minReplicaCount", least, say("the ScaledObject keeps at least %v", least))
	case r.Desired > most && r.cutOff(): // it may have been raised since, and the HPA enforces the true one
	case r.Desired > most:
		if r.floor.replicas > most {
			r.warn(Conflict, "window %v asks for %v, but maxReplicaCount is %v; raise it", r.floor.window, replicas(r.floor.replicas), most)
		}
		r.step("maxReplicaCount", most, say("the ScaledObject allows at most %v", most))
	}
}
