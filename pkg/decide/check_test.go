package decide_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/hpa"
	"github.com/headroom/headroom/pkg/policy"
)

// byHand is a policy that needs 40 replicas, and its observation at 20, as a program might build them.
func byHand() (*policy.Policy, decide.Observation) {
	load := &policy.Input{Name: "qps", Value: 4000}
	each := &policy.Input{Name: "qps.perReplica", Index: 1, Value: 100, Range: policy.Positive}
	p := &policy.Policy{
		Signals: []policy.Signal{{Name: "qps", Kind: policy.Total, Main: load, PerReplica: each}},
		Inputs:  []*policy.Input{load, each},
	}
	target := decide.Target{Replicas: 20, Running: 20}
	return p, decide.Observation{Now: noon, Readings: decide.Constants(p), HPA: hpa.Spec{Min: 1, Max: 100}, Target: target}
}

func TestAPolicyBuiltByHandDecides(t *testing.T) {
	p, o := byHand()
	for _, inputs := range [][]*policy.Input{p.Inputs, nil} {
		p.Inputs = inputs
		if decide.Decide(p, o).Desired != 40 {
			t.Errorf("with %d Inputs listed: %+v", len(inputs), decide.Decide(p, o))
		}
	}
}

func TestMisuseHoldsTheCountAndSaysWhy(t *testing.T) {
	type call struct {
		p *policy.Policy
		o decide.Observation
	}
	for _, c := range []struct {
		says   string
		misuse func(*call)
	}{
		{"Index of another", func(c *call) { c.p.Inputs[1].Index = 0 }},
		{"Index of another", func(c *call) { c.p.Inputs[1].Index, c.p.Inputs = 0, nil }},
		{"no reading", func(c *call) { c.p.Inputs[1].Index = 2 }},
		{"no reading", func(c *call) { c.p.Inputs[1].Index = -1 }},
		{"0 readings", func(c *call) { c.o.Readings = nil }},
		{"nil in Inputs", func(c *call) { c.p.Inputs[0] = nil }},
		{"policy is nil", func(c *call) { c.p = nil }},
		{"HPA.Max is 0", func(c *call) { c.o.HPA = hpa.Spec{} }},
		{"NaN", func(c *call) { c.o.Readings[0].Value = math.NaN() }},
		{"negative", func(c *call) { c.o.Readings[0].Value = -1 }},
		{"PerReplica of 0", func(c *call) { c.o.Readings[1].Value = 0 }},
		{"lacks its Kind", func(c *call) { c.p.Signals[0].Kind = "" }},
		{"lacks its Kind", func(c *call) { c.p.Signals[0].PerReplica = nil }},
		{"lacks its Kind", func(c *call) { c.p.Signals[0].Headroom = 30 }},
		{"lacks its Kind", func(c *call) { c.p.Signals[0].Kind = policy.Backlog }},
		{"lacks its Kind", func(c *call) { c.p.Signals[0].Kind = policy.PodUsage }},
		{"asks for nothing", func(c *call) { c.p.Signals = nil }},
		{"no Schedule", func(c *call) { c.p.Windows = []policy.Window{{Name: "promo", Min: 5}} }},
		{"no time", func(c *call) { c.p.Windows, c.o.Now = []policy.Window{{Name: "promo", Min: 5}}, time.Time{} }},
		{"Signal has no PerReplica", func(c *call) {
			c.p.Budgets = []policy.Budget{{Name: "db", Accesses: c.p.Inputs[1], Signal: 3}}
		}},
		{"no Share", func(c *call) { c.p.Budgets = []policy.Budget{{Name: "db", Classes: []policy.Class{{}}}} }},
		{"Weight", func(c *call) { c.p.Budgets = []policy.Budget{{Name: "db", Member: new(policy.Member)}} }},
	} {
		var wrong call
		wrong.p, wrong.o = byHand()
		c.misuse(&wrong)
		together := decide.Together([]decide.Object{{Policy: wrong.p, Observation: wrong.o}})
		for _, d := range []decide.Decision{decide.Decide(wrong.p, wrong.o), together[0]} {
			isRefused := len(d.Warnings) == 1 && d.Warnings[0].Kind == decide.InvalidCall
			if d.Desired != 20 || !d.Blind || !isRefused || !strings.Contains(d.Warnings[0].String(), c.says) {
				t.Errorf("want a hold at 20 that says %q; got %d, %v", c.says, d.Desired, d.Warnings)
			}
		}
	}
}

func TestNobodyGetsMoreOfASharedBudgetBesideAnObjectThatIsRefused(t *testing.T) {
	a := newApp(t, "budgets: [{name: db, capacity: 4000}]", "app", `
signals: [{name: qps, total: 4000, perReplica: 100}]
budgets: [{name: db, accesses: 1}]`, 5, promptHPA())
	broken := a.observe(noon)
	broken.Readings = nil
	d := decide.Together([]decide.Object{a.object(noon), {Key: "b", Policy: a.policy, Observation: broken}})
	if d[0].Desired != 5 {
		t.Errorf("it goes from 5 to %d", d[0].Desired)
	}
}

func TestObserveRefusesAnUnknownReadingAndHoldsOnAMissingOne(t *testing.T) {
	p := newApp(t, "", "app", "signals: [{name: qps, total: q, perReplica: 100}]", 7, promptHPA()).policy
	_, err := decide.Observe(p, noon, promptHPA(), 7, map[string]float64{"qsp": 100})
	if err == nil || !strings.Contains(err.Error(), `"qps"`) {
		t.Errorf("got %v", err)
	}
	if o, err := decide.Observe(p, noon, promptHPA(), 7, nil); err != nil || decide.Decide(p, o).Desired != 7 {
		t.Errorf("got %+v, %v", decide.Decide(p, o), err)
	}
}
