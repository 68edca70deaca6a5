// Package lint finds what is wrong with ScaledObjects: errors, and traps that KEDA and the HPA would spring.
package lint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/decode"
	"github.com/headroom/headroom/internal/manifest"
	"github.com/headroom/headroom/internal/phrase"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// Report is what Check found. Each error and warning starts with its file, line and object.
type Report struct {
	Triggers int
	Errors   []error
	Warnings []string
}

// Check looks at every headroom trigger in files.
func Check(files []*manifest.File, platform *decode.Platform, now time.Time) Report {
	var r Report
	for _, f := range files {
		for _, o := range f.Objects {
			for _, t := range o.Compile(platform) {
				r.Triggers++
				if t.Policy == nil {
					for line := range strings.SplitSeq(t.Err.Error(), "\n") {
						r.Errors = append(r.Errors, fmt.Errorf("%s: %s", o.Place, line))
					}
					continue
				}
				for _, trap := range Traps(t, now) {
					r.Warnings = append(r.Warnings, fmt.Sprintf("%s: warning: %s: %s", o.Place, o.Key(), trap))
				}
			}
		}
	}
	return r
}

// Traps lists what would surprise the owner of a trigger whose policy is valid.
func Traps(t *manifest.Trigger, now time.Time) []string {
	c := &checker{Trigger: t, spec: &t.Object.Spec, now: now}
	for _, check := range []func(){c.metricType, c.fallback, c.escapes, c.slowCeiling, c.windows, c.wakes, c.cooldown, c.warmup} {
		check()
	}
	return c.found
}

type checker struct {
	*manifest.Trigger
	spec  *manifest.Spec
	now   time.Time
	found []string
}

func (c *checker) warn(format string, args ...any) {
	c.found = append(c.found, phrase.Sprintf(format, args...))
}

func (c *checker) metricType() {
	if errors.Is(c.Err, manifest.ErrMetricType) {
		c.warn("metricType: %v %v; until then headroom refuses to answer", c.Spec().MetricType, manifest.ErrMetricType)
	}
	if c.Spec().UseCachedMetrics {
		c.warn("useCachedMetrics makes the HPA act on old answers, and headroom answers from memory anyway; remove it")
	}
	if c.spec.Advanced.ScalingModifiers.Formula != "" && !c.Shadow {
		c.warn("scalingModifiers changes headroom's answer on its way to the HPA, so floors and ceilings may not hold; remove it")
	}
}

// reachesZero reports whether KEDA takes the object to zero, or to its idle count, when it is inactive.
func (c *checker) reachesZero() bool {
	return c.spec.MinReplicaCount == 0 || c.spec.IdleReplicaCount != nil
}

func (c *checker) fallback() {
	f := c.spec.Fallback
	if f == nil {
		return
	}
	is := func(behavior string) bool { return strings.EqualFold(cmp.Or(f.Behavior, "static"), behavior) }
	if f.Replicas == 0 && c.reachesZero() {
		c.warn("with fallback.replicas: 0, whatever the behavior, KEDA takes the object to zero or its idle count while headroom is down; set it to 1 or more, or remove fallback")
	}
	if is("static") {
		c.warn("a static fallback can lower the count to %v, even from far above, when KEDA's calls to headroom fail; set fallback.behavior: currentReplicasIfHigher", f.Replicas)
	}
	if is("currentReplicasIfLower") {
		c.warn("a fallback with currentReplicasIfLower can lower the count to %v, even from far above, when KEDA's calls to headroom fail; set fallback.behavior: currentReplicasIfHigher", f.Replicas)
	}
	// A shared budget always allows a member its minimum, and a first replica.
	allowed, raises := max(c.spec.MinReplicaCount, 1), is("static") || is("currentReplicasIfHigher")
	shared := slices.IndexFunc(c.Policy.Budgets, func(b policy.Budget) bool { return b.Member != nil })
	if raises && f.Replicas > allowed && shared >= 0 && !c.Shadow {
		c.warn("KEDA applies the fallback of %v replicas outside the shared budget %v, which can overdraw it; lower fallback.replicas to %v, or set fallback.behavior: currentReplicas",
			f.Replicas, c.Policy.Budgets[shared].Name, allowed)
	}
}

// ceiling names the first of the policy's ceilings, if it has any.
func (c *checker) ceiling() (string, bool) {
	if len(c.Policy.Budgets) > 0 {
		return "budget " + c.Policy.Budgets[0].Name, !c.Shadow
	}
	for _, w := range c.Policy.Windows {
		if w.Max != nil {
			return "the ceiling in window " + w.Name, !c.Shadow
		}
	}
	return "", false
}

func (c *checker) escapes() {
	ceiling, ok := c.ceiling()
	for i, other := range c.spec.Triggers {
		if ok && i != c.Index && c.OtherTriggers {
			c.warn("triggers[%v] (%v) escapes %v, since the HPA takes the highest of an object's triggers; make it a signal or a window of this policy", i, other.Type, ceiling)
		}
	}
}

func (c *checker) slowCeiling() {
	ceiling, ok := c.ceiling()
	if window := c.Object.HPA().ScaleDownWindow(); ok && window > time.Minute {
		c.warn("the HPA's scale-down window delays %v by %v; set behavior.scaleDown.stabilizationWindowSeconds: 0, and scaleDown: {for: %v} in the policy", ceiling, window, window)
	}
}

func (c *checker) windows() {
	// A decision with the policy's own numbers shows each window's floor, expected load included.
	o := c.Observe(c.now)
	o.NoPast, o.Readings = true, decide.Constants(c.Policy)
	openings := decide.Decide(c.Policy, o).Windows

	for _, w := range c.Policy.Windows {
		floor := w.Min
		if i := slices.IndexFunc(openings, func(o decide.Opening) bool { return o.Name == w.Name }); i >= 0 {
			floor = openings[i].Floor
		} else if w.Schedule.Once() {
			span, _ := w.Schedule.Next(time.Time{})
			c.warn("window %v is in the past: it ended at %v; mend its date, or remove it", w.Name, span.End)
		} else {
			c.warn("window %v never opens, because it always falls in the hour that the clocks skip; change its times", w.Name)
		}
		if floor > o.HPA.Max {
			c.warn("window %v has a floor of %v, above maxReplicaCount (%v); raise maxReplicaCount", w.Name, floor, o.HPA.Max)
		}
		if w.Max != nil && *w.Max < o.HPA.Min {
			c.warn("window %v has a ceiling of %v, under minReplicaCount (%v), which wins; lower minReplicaCount", w.Name, *w.Max, o.HPA.Min)
		}
		if !w.HasFloor() && (w.Ramp > 0 || w.Headroom == 0 && w.Lead != nil && *w.Lead > 0) {
			c.warn("window %v has no floor for its lead or ramp to raise; give it min or expect, or remove them", w.Name)
		}
	}
}

// wakes looks for an object that could never leave zero: pod usage and levels are measured on pods.
func (c *checker) wakes() {
	canWake := slices.ContainsFunc(c.Policy.Signals, func(s policy.Signal) bool { return s.Kind == policy.Total || s.Kind == policy.Backlog }) ||
		slices.ContainsFunc(c.Policy.Windows, func(w policy.Window) bool { return w.HasFloor() })
	if c.reachesZero() && !canWake && !c.OtherTriggers {
		c.warn("minReplicaCount is 0 and nothing can wake the object, since no pods means nothing to measure; set minReplicaCount: 1, or add a total or backlog signal")
	}
}

// cooldown looks for a first pod that is removed before it serves. A window is safe from that: its lead covers the start.
func (c *checker) cooldown() {
	startup, cooldown := c.Policy.Startup, c.Object.Cooldown()
	if startup != nil && *startup > cooldown && c.reachesZero() && len(c.Policy.Signals) > 0 && !c.Shadow {
		c.warn("startup (%v) is longer than cooldownPeriod (%v), so after a short burst KEDA removes the first pod before it serves; raise cooldownPeriod, or keep one replica running", *startup, cooldown)
	}
}

func (c *checker) warmup() {
	uses := slices.ContainsFunc(c.Policy.Signals, func(s policy.Signal) bool {
		return s.Kind == policy.PodUsage || s.Kind == policy.Level || s.ProcessedRate != nil
	}) || slices.ContainsFunc(c.Policy.Windows, func(w policy.Window) bool { return w.Lead == nil && (w.HasFloor() || w.Headroom > 0) })
	if c.Policy.Warmup > 0 && !uses {
		c.warn("nothing uses warmup: it leaves young pods out of podUsage, level and processedRate, and lengthens a window's lead; remove it, or measure pods with podUsage")
	}
}
