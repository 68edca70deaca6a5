package keda

import (
	"slices"
	"time"

	"github.com/headroom/headroom/pkg/hpa"
)

// Answer is what KEDA learns from one of an object's triggers.
type Answer struct {
	Value  float64 // for an AverageValue target of 1
	Active bool
	Failed bool // the call gave an error

	// Unknown stands for triggers whose answers the caller cannot know. They may be why the replicas run, so the
	// HPA is taken to allow a scale-up and no scale-down.
	Unknown Others
}

// Controller is KEDA and the HPA for one object in a simulation: its Spec, and what they remember between syncs.
type Controller struct {
	spec Spec
	hpa  hpa.Controller

	nextPoll   time.Time
	lastActive time.Time
	failures   int // syncs in a row at which a call failed
}

// NewController returns the Controller of an object that was last active at now.
func NewController(s Spec, h hpa.Spec, now time.Time) *Controller {
	return &Controller{spec: s, hpa: hpa.Controller{Spec: s.obeyed(h)}, lastActive: now}
}

// Sync is one evaluation by the HPA, and KEDA's poll if one is due. It returns the target's new spec.replicas.
// current is its spec.replicas now, and running its status.replicas.
func (c *Controller) Sync(now time.Time, current, running int, answers ...Answer) int {
	s, h := &c.spec, c.hpa.Spec
	if s.Pause.All {
		return s.paused(current)
	}
	c.failures++
	if !slices.ContainsFunc(answers, func(a Answer) bool { return a.Failed }) {
		c.failures = 0
	}
	heard := s.hear(h, current, running, answers, c.failures > s.FailureThreshold)

	next := s.Unmoved(h, current)
	if current > 0 && heard.moves(current) { // only KEDA takes a target off zero
		next = c.hpa.Sync(now, heard.value, current, running)
	}
	if !s.ReachesZero(h) || now.Before(c.nextPoll) {
		return next
	}
	c.nextPoll = now.Add(s.Polling)
	if heard.active {
		c.lastActive = now
		return s.woken(h, next)
	}
	if s.sleeps(h, heard) && now.Sub(c.lastActive) >= s.Cooldown {
		return s.asleep(next)
	}
	return next
}

// Settle returns the count that a Controller is heading for, if the triggers go on giving these answers.
// It is where the count rests once polls, the cooldown and the HPA's windows have passed.
func (s *Spec) Settle(h hpa.Spec, current, running int, answers ...Answer) int {
	if s.Pause.All {
		return s.paused(current)
	}
	heard := s.hear(h, current, running, answers, true)
	count := s.Unmoved(h, current)
	if heard.active {
		count = s.woken(h, count)
	}
	grows := heard.landing > count && s.CanGrow(h)
	shrinks := heard.landing < count && s.CanShrink(h)
	if count > 0 && heard.moves(count) && (grows || shrinks) { // the HPA leaves a target at zero alone
		count = heard.landing
	}
	if s.sleeps(h, heard) {
		return s.asleep(count)
	}
	return count
}

// heard is the answers of all of an object's triggers, taken together.
type heard struct {
	value   float64 // of the trigger that asks for most
	landing int     // the count that the HPA makes of that; 0 if no trigger has a value
	active  bool

	partial     bool // some trigger has no value, which stops the HPA's scale-downs
	mayBeActive bool // and that trigger has a say in activity
}

// moves reports whether the HPA acts on what it has heard.
func (a heard) moves(current int) bool { return !a.partial || a.landing > current }

func (s *Spec) hear(h hpa.Spec, current, running int, answers []Answer, fallsBack bool) (all heard) {
	for _, a := range answers {
		if a.Failed && fallsBack {
			a = s.fallback(current)
		}
		if a.Failed || a.Unknown.Exist() {
			all.partial = true
			all.mayBeActive = all.mayBeActive || a.Failed || a.Unknown.CanWake()
			continue
		}
		all.active = all.active || a.Active
		landing := h.Landing(a.Value, running)
		if landing > all.landing {
			all.value = a.Value
			all.landing = landing
		}
	}
	return all
}

// fallback returns what takes the place of a failed call. It is still a failure if the count would stay where it is.
func (s *Spec) fallback(current int) Answer {
	raises := s.FallbackRaises && s.Fallback > current && current > 0 // a failed call wakes nothing
	if !raises && !s.ErrorScalesDown(current) {
		return Answer{Failed: true}
	}
	return Answer{Value: float64(s.Fallback), Active: s.Fallback > 0}
}

func (s *Spec) paused(current int) int {
	if s.Pause.Replicas != nil {
		return *s.Pause.Replicas
	}
	return current
}

// woken returns the count after a poll that finds the object active.
func (s *Spec) woken(h hpa.Spec, count int) int {
	if s.Pause.ScaleOut {
		return count
	}
	return max(count, h.Min, 1)
}

// sleeps reports whether KEDA takes the object to zero, or to its idle count, once the cooldown is over.
func (s *Spec) sleeps(h hpa.Spec, a heard) bool {
	return s.ReachesZero(h) && !a.active && !a.mayBeActive && !s.Pause.ScaleIn
}

func (s *Spec) asleep(count int) int {
	if s.Idle == nil {
		return 0
	}
	return min(count, *s.Idle)
}

// obeyed returns the HPA that KEDA writes for a pause of one direction: its selectPolicy is Disabled.
func (s *Spec) obeyed(h hpa.Spec) hpa.Spec {
	if !s.Pause.ScaleIn && !s.Pause.ScaleOut {
		return h
	}
	h = h.WithBehavior()
	if s.Pause.ScaleIn {
		h.Behavior.Down.Select = hpa.SelectDisabled
	}
	if s.Pause.ScaleOut {
		h.Behavior.Up.Select = hpa.SelectDisabled
	}
	return h
}
