package signals

import (
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

// proposal is one signal's count.
type proposal struct {
	replicas int
	reason   message.Message
	force    rule.Force
	trust    trust
	doubt    rule.Doubt

	exact      float64 // the replicas before rounding; 0 for a level, which has no such figure
	partitions int     // among which the replicas must divide the load; 0 for none
	catchUp    int     // how many of the replicas are for a backlog alone
	certain    int     // how many rest on good readings
	activity   float64 // what activeAbove is compared with

	// These are for an override's factor.
	forLoad        int // the replicas that the load alone asks for, whatever N is
	coldPods       int // are not measured, and so may be carrying load
	mostMultiplied int // 0 for no limit

	mayMeanUnknown bool // its reading is one that some exporters use for "unknown"
	buildsOnCount  bool
	unknownPods    bool
}

// trust is what has become of a proposal, given the quality of its readings.
type trust int

const (
	trusted  trust = iota
	doubted        // it asks for at least N, and is allowed to
	held           // it asked for less, and stays at N
	unusable       // it has no reading, and stays at N
)

// revise changes the count, and adds a clause that says why.
func (p *proposal) revise(replicas int, code string, args ...any) {
	p.replicas = replicas
	p.reason = p.reason.And(code, args...)
}

// distrust lets a proposal raise the current count, and never lower it.
func (p *proposal) distrust(doubt rule.Doubt, current int, why message.Message) {
	p.doubt = doubt
	p.trust = doubted
	if p.replicas >= current {
		return
	}
	p.trust = held
	p.replicas = current
	p.reason = p.reason.Then(why)
	p.catchUp = 0
	p.coldPods = 0
	if p.force == rule.StepDown {
		p.force = rule.Tolerant
	}
}
