package sim

import (
	"reflect"
	"time"

	"github.com/headroom/headroom/pkg/policy"
)

// features are the parts of a policy that can be turned off one at a time.
var features = []struct {
	name    string
	turnOff func(*policy.Policy)
}{
	{"headroom", eachSignal(func(s *policy.Signal) { s.Headroom = 0 })},
	{"spare", eachSignal(func(s *policy.Signal) { s.Spare = 0 })},
	{"forecast", eachSignal(func(s *policy.Signal) { s.Forecast = false })},
	{"maxUnserved", eachSignal(func(s *policy.Signal) { s.MaxUnserved = 0 })},
	{"processedRate", eachSignal(func(s *policy.Signal) { s.ProcessedRate = nil })},
	{"warmup", func(p *policy.Policy) { p.Warmup = 0 }},
	{"scaleUp", func(p *policy.Policy) { p.ScaleUpFor = 0 }},
	{"scaleDown", func(p *policy.Policy) {
		p.NoWait = p.NoWait || p.ScaleDownFor > 0
		p.ScaleDownFor = 0
	}},
	{"afterDrop", func(p *policy.Policy) {
		if p.WaitsAfterDrop() {
			p.AfterDrop = new(time.Duration)
		}
	}},
	{"windows", func(p *policy.Policy) { p.Windows = p.Windows[:0] }},
	{"lead", func(p *policy.Policy) {
		for i := range p.Windows {
			w := &p.Windows[i]
			if w.HasFloor() || w.Headroom > 0 {
				w.Lead = new(time.Duration)
				w.Ramp = 0
			}
		}
	}},
	{"rampDown", func(p *policy.Policy) {
		for i := range p.Windows {
			p.Windows[i].RampDown = 0
		}
	}},
	{"budgets", func(p *policy.Policy) { p.Budgets = p.Budgets[:0] }},
	{"classes", eachBudget(func(b *policy.Budget) { b.Classes = b.Classes[:0] })},
	{"measured", eachBudget(func(b *policy.Budget) { b.Measured = nil })},
	{"holdWhen", eachBudget(func(b *policy.Budget) { b.HoldWhen = nil })},
	{"sharing", eachBudget(func(b *policy.Budget) { b.Member = nil })},
}

func eachSignal(change func(*policy.Signal)) func(*policy.Policy) {
	return func(p *policy.Policy) {
		for i := range p.Signals {
			change(&p.Signals[i])
		}
	}
}

func eachBudget(change func(*policy.Budget)) func(*policy.Policy) {
	return func(p *policy.Policy) {
		for i := range p.Budgets {
			change(&p.Budgets[i])
		}
	}
}

// ablations returns Headroom without each feature that some object uses. Only the scaler forgets it:
// without classes, poison costs the downstream as much as ever. Under settings, headroom is not the objects' to lose.
func (s *Simulation) ablations(settings *Settings) (variants []Variant) {
	whole := Headroom()
	for _, feature := range features {
		without := whole
		without.Name = "without " + feature.name
		without.change = feature.turnOff
		for _, sub := range s.subjects {
			before, _ := whole.apply(sub.Policy, sub.HPA, settings)
			after, _ := without.apply(sub.Policy, sub.HPA, settings)
			if !reflect.DeepEqual(before, after) {
				variants = append(variants, without)
				break
			}
		}
	}
	return variants
}
