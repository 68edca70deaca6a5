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
	if err := Check(p, &o); err != nil {
		return refuse(&o, err)
	}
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
// If Check refuses an object, its count holds, and no other gets more of a shared budget.
func Together(objects []Object) []Decision {
	decisions, runs := make([]Decision, len(objects)), make([]run, len(objects))
	valid, refused := make([]*run, 0, len(objects)), false
	for i := range objects {
		o := &objects[i]
		if err := Check(o.Policy, &o.Observation); err != nil {
			decisions[i], refused = refuse(&o.Observation, err), true
			continue
		}
		runs[i] = run{key: o.Key, p: o.Policy, o: &o.Observation}
		valid = append(valid, &runs[i])
	}
	timeHandovers(valid)
	for _, r := range valid {
		r.ask()
		r.unknownMembers = refused
	}
	share(valid)
	for i := range runs {
		if runs[i].p != nil {
			decisions[i] = runs[i].answer()
		}
	}
	return decisions
}

// ask finds the count that the object would run if no downstream limited it.
func (r *run) ask() {
	r.begin()
	r.findOverrides()
	if r.o.Target.Frozen {
		r.freeze()
	} else {
		r.warnOfReadings()
		r.countPods()
		r.findWindows()
		r.measureSignals()
		r.takeHighestSignal()
		r.damp()
		r.holdWhenCutOff()
		r.applyWindows()
		r.applyOverrides()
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
	r.applyFormula()
	r.predictDrains()
	r.warnOfFloors()
	r.warnOfOverrides()
	return r.Decision
}

// run is a decision in the making. Desired is the count so far.
type run struct {
	Decision
	key    string
	p      *policy.Policy
	o      *Observation
	memory *memory // the Decision's

	n     int  // the count that the rules call N
	stay  int  // the count that lowers nothing: N or, with no way to the API server, the most that it may be
	live  int  // Desired, were there no backlog
	sure  int  // the most that signals and floors ask for on good readings
	awake bool // something that is not under its activeAbove asks for replicas

	pods     census
	episodes episodes      // of the signal at hand
	elapsed  time.Duration // since the last decision
	handover time.Duration // for the other members of its shared budgets to release replicas

	unknownMembers bool // Check has refused another object, whose use of the shared budgets is therefore not known

	doubt         bool // some signal's readings cannot be trusted to lower the count
	onlyLearning  bool // and all that is missing is a forecast
	buildsOnCount bool // a level or podUsage asks for more than N
	unknownPods   bool // a reading has pods that the target is not known to have

	headroom      float64 // the highest of the open windows'
	floor         bound   // the highest open floor
	ceiling       bound   // the lowest open ceiling that no floor overrules
	windowCeiling int     // the lowest open one of a window, overruled or not
	overrides     overrides
	limits        []limit // one for each budget

	stepsUp, drainIsLate bool // a move up must get through the HPA's tolerance
	stepsDown            bool
	others               int  // the highest proposal among the signals that do not step down
	overshoots           bool // Reported takes the HPA past Desired, on purpose
}

// bound is a floor or a ceiling, and the window that sets it.
type bound struct {
	replicas int
	window   string
	sized    int  // the highest open floor that does not derive from N
	doubt    bool // some open floor rests on a reading that cannot be trusted
}

func (r *run) begin() {
	t := &r.o.Target
	r.memory = new(memory)
	*r.memory, r.elapsed = r.o.Memory.copy().at(r.o)
	r.Memory = Memory{r.memory}
	r.Current, r.n = t.Replicas, t.Replicas
	r.ceiling.replicas = policy.MaxReplicas
	r.bind(Rule{Kind: ByIdle}, 0)
	r.Steps = make([]Step, 0, len(r.p.Signals)+len(r.p.Budgets)+1)

	// Within its tolerance the HPA adopts status.replicas, surge included. Building on that count
	// would ratchet it up by one surge after another.
	// A count that is well over headroom's own has another cause.
	if anchor, spec := r.memory.anchor, &r.o.HPA; t.RollingOut && anchor > 0 && !r.o.Standby && r.n <= spec.NearestUp(spec.NearestUp(anchor)) {
		r.n = min(r.n, anchor)
	}
	if r.stay = r.n; t.Stale {
		r.stay = max(r.n, r.memory.anchor)
	}
}

// step moves the count and says why. The last step that changes the count binds it.
func (r *run) step(rule Rule, replicas int, reason Message) {
	r.record(rule, replicas, reason)
	if replicas != r.Desired {
		r.bind(rule, replicas)
	}
}

func (r *run) record(rule Rule, replicas int, reason Message) {
	r.Steps = append(r.Steps, Step{Rule: rule, Replicas: replicas, Reason: reason})
}

// bind sets the count, on account of the last step recorded.
func (r *run) bind(rule Rule, replicas int) {
	r.Desired, r.Bound, r.binding = replicas, rule, len(r.Steps)
}

func (r *run) clamp() {
	switch least, most := r.o.HPA.Min, r.o.HPA.Max; {
	case r.Desired < least:
		r.step(Rule{Kind: ByMinimum}, least, say("keda.minimum", least))
	case r.Desired > most && r.cutOff(): // it may have been raised since, and the HPA enforces the true one
	case r.Desired > most:
		if r.floor.replicas > most {
			r.warn(Conflict, r.floor.window, "floor.overMaximum", r.floor.window, replicas(r.floor.replicas), most)
		}
		r.step(Rule{Kind: ByMaximum}, most, say("keda.maximum", most))
	}
}
