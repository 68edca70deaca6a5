package sim

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/hpa"
	"github.com/headroom/headroom/pkg/policy"
)

// A Variant is one way to scale the objects. Start from Headroom or KEDA.
type Variant struct {
	Name      string
	NewScaler func() Scaler // called once for each run
	Settings  *Settings     // replace those of the objects, if set

	change func(*policy.Policy)        // may edit the policy and its lists, which are copies
	steady func([]decide.Object) []int // the counts at which a run starts
}

// Settings are what a goal is sought over.
type Settings struct {
	Headroom        float64       // of every total signal
	ScaleDownWindow time.Duration // the HPA's
}

// A Scaler takes the place of KEDA's triggers.
type Scaler interface {
	// Answer is called at each step with what can be observed, and fills in an answer for each object.
	Answer(ctx context.Context, objects []decide.Object, answers []Answer) error
}

// An Answer is what KEDA learns of an object.
type Answer struct {
	Value  float64 // for an AverageValue target of 1
	Active bool
	Failed bool // the count holds

	BoundBy  string
	Budgets  []decide.BudgetUse // for rateLimited consumers to obey
	Warnings []decide.Warning
}

func (a *Answer) permittedRate(budget string) float64 {
	for i := range a.Budgets {
		if b := &a.Budgets[i]; b.Name == budget && b.MaxEventsPerSecond != nil {
			return *b.MaxEventsPerSecond
		}
	}
	return math.Inf(1)
}

// apply returns the policy and the HPA that this variant scales by. A shadow is rehearsed as if it were live.
func (v Variant) apply(written *policy.Policy, spec hpa.Spec) (*policy.Policy, hpa.Spec) {
	p := *written
	p.Signals, p.Windows, p.Budgets, p.Shadow = slices.Clone(p.Signals), slices.Clone(p.Windows), slices.Clone(p.Budgets), false
	if v.change != nil {
		v.change(&p)
	}
	if v.Settings != nil {
		for i := range p.Signals {
			if p.Signals[i].Kind == policy.Total {
				p.Signals[i].Headroom = v.Settings.Headroom
			}
		}
		spec.Behavior = new(*spec.Behavior)
		spec.Behavior.Down.Window = v.Settings.ScaleDownWindow
	}
	return &p, spec
}

// Headroom scales by the real Decide.
func Headroom() Variant {
	return Variant{
		Name:      "headroom",
		NewScaler: func() Scaler { return decider{} },
		steady: func(objects []decide.Object) (counts []int) {
			objects = slices.Clone(objects)
			for i := range objects {
				objects[i].Observation.NoPast = true
			}
			for _, d := range decide.Together(objects) {
				counts = append(counts, d.Desired)
			}
			return counts
		},
	}
}

type decider struct{}

func (decider) Answer(_ context.Context, objects []decide.Object, answers []Answer) error {
	keep := func(i int, d *decide.Decision) {
		objects[i].Observation.Memory = d.Memory
		answers[i] = Answer{Value: d.Reported, Active: d.Active, Failed: d.Blind, BoundBy: d.BoundBy, Budgets: d.Budgets, Warnings: d.Warnings}
	}
	if len(objects) == 1 { // the same decision as Together's, in half the time
		d := decide.Decide(objects[0].Policy, objects[0].Observation)
		keep(0, &d)
		return nil
	}
	decisions := decide.Together(objects)
	for i := range decisions {
		keep(i, &decisions[i])
	}
	return nil
}
