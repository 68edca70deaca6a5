package decide

import (
	"math"
	"time"

	"github.com/headroom/headroom/internal/phrase"
	"github.com/headroom/headroom/pkg/hpa"
	"github.com/headroom/headroom/pkg/policy"
)

// Observation is everything about the world that a decision depends on.
type Observation struct {
	Now      time.Time
	Readings []Reading // one for each of the policy's Inputs, in their order
	Target   Target
	HPA      hpa.Spec

	Fallback       int  // the ScaledObject's fallback.replicas, or 0
	FallbackLowers bool // failed calls can take the count down to Fallback
	Idle           *int // its idleReplicaCount
	Pause          Pause
	Polling        time.Duration // its pollingInterval, which is how late KEDA can be to wake it from zero
	OtherTriggers  bool          // it has a trigger that is no shadow besides this one

	Memory  Memory // from the last Decision, or the zero value
	NoPast  bool   // a single what-if: scaleUp, scaleDown and holdFor are skipped
	Resumed bool   // before Memory began, another replica of headroom may have been answering
	Standby bool   // another replica of headroom may be answering now, and knows more
}

// Pause is what a ScaledObject's annotations stop KEDA from doing.
type Pause struct {
	Replicas          *int // the count that it is paused at, if one is given
	All               bool // the Target is then Frozen too
	ScaleIn, ScaleOut bool
}

// Target is the workload being scaled.
type Target struct {
	Replicas   int // spec.replicas
	Running    int // status.replicas, which includes a rollout's surge
	RollingOut bool
	Frozen     bool // paused, or its policy is broken: it only holds its part of shared budgets
	Stale      bool // the cluster is out of sight, so all of this is as it last was

	Pods      []Pod
	PodsKnown bool // if not, every replica counts as warm

	LastScaled     time.Time     // zero if unknown
	Startup        time.Duration // as learned from its pods, or 0
	SlowestStartup time.Duration // of any of its pods, or 0
}

// Pod is one of the target's pods.
type Pod struct {
	Name        string
	Created     time.Time
	Started     time.Time // when its containers last started; zero while they are not running
	Ready       bool
	Terminating bool

	WasReady, Restarted bool
	Unschedulable       bool
}

// proven reports whether the pod has got past its first start, for better or worse.
func (p *Pod) proven() bool { return p.Ready || p.WasReady || p.Restarted }

// Warm reports whether the pod serves and has been up for long enough to be measured.
func (p *Pod) Warm(now time.Time, warmup time.Duration) bool {
	return p.Ready && !p.Terminating && (warmup == 0 || now.Sub(p.Started) >= warmup)
}

// lingering counts the pods beyond spec.replicas: a rollout's surge, and those on their way out.
func (t *Target) lingering() int {
	terminating := 0
	for i := range t.Pods {
		if t.Pods[i].Terminating {
			terminating++
		}
	}
	return terminating + max(0, max(t.Running, len(t.Pods)-terminating)-t.Replicas)
}

// Quality is how far a reading can be trusted.
type Quality int

// The qualities of a reading.
const (
	Unusable Quality = iota
	Default          // the input's default: it may scale up, never down
	Kept             // the last good reading, while refreshes fail: the same
	Good
)

// Reading is an input's value at one time.
type Reading struct {
	Quality Quality
	Fault   string // what is wrong, and the mend where there is one

	Value    float64
	Pods     map[string]float64 // by pod name, usable samples only; if nil, every pod reads Value
	Forecast *Forecast
	Learning bool // its history has not been read up to the present, and a forecast may be why the replicas run
}

// Forecast is the load expected when a replica asked for now would be serving.
type Forecast struct {
	Value float64
	Ahead time.Duration
	Error float64 // its recent error, as a share of the load
}

// Read returns the reading of a value for an input: good, or unusable if it makes no sense there.
func Read(in *policy.Input, value float64) Reading {
	switch {
	case math.IsNaN(value):
		return Reading{Fault: "is NaN; if that means no load, set onEmpty: zero"}
	case math.IsInf(value, 0):
		return Reading{Fault: "is infinite; look for a division by zero"}
	case value < 0:
		return Reading{Fault: phrase.Sprintf("is negative (%v); wrap the query in clamp_min(…, 0) if that is harmless", value)}
	case value == 0 && in.Range == policy.Positive:
		return Reading{Fault: "is 0, and must be above 0"}
	case value > 1 && in.Range == policy.Share:
		return Reading{Fault: phrase.Sprintf("is %v, and a share is at most 1; divide a percentage by 100", value)}
	}
	return Reading{Quality: Good, Value: value}
}

// Constants returns a policy's readings with its numbers filled in and its queries unread.
func Constants(p *policy.Policy) []Reading {
	readings := make([]Reading, len(p.Inputs))
	for i, in := range p.Inputs {
		if in.Query == nil {
			readings[i] = Read(in, in.Value)
		} else {
			readings[i].Fault = "has not been read"
		}
	}
	return readings
}

func (r *run) value(in *policy.Input) float64 { return r.o.Readings[in.Index].Value }

// worst returns the lowest quality among inputs, and the input that has it. Nil inputs are skipped.
func (r *run) worst(inputs ...*policy.Input) (Quality, *policy.Input) {
	quality, culprit := Good, (*policy.Input)(nil)
	for _, in := range inputs {
		if in != nil && r.o.Readings[in.Index].Quality < quality {
			quality, culprit = r.o.Readings[in.Index].Quality, in
		}
	}
	return quality, culprit
}

func (r *run) warnOfReadings() {
	for i, in := range r.p.Inputs {
		switch reading := &r.o.Readings[i]; {
		case reading.Quality == Default:
			r.warn(BadReading, "%v %v (its default, %v, stands in)", in.Name, reading.Fault, reading.Value)
		case reading.Quality == Kept:
			r.warn(BadReading, "%v %v (its last good reading stands)", in.Name, reading.Fault)
		case reading.Fault != "":
			r.warn(BadReading, "%v %v", in.Name, reading.Fault)
		}
	}
}

// within reports whether t was less than d ago. A time far in the future is the work of a clock that
// has since stepped back, and does not count.
func (r *run) within(t time.Time, d time.Duration) bool {
	ago := r.o.Now.Sub(t)
	return !t.IsZero() && d > 0 && ago < d && ago > -time.Minute
}
