package observed

import (
	"math"
	"time"

	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/forecast"
	"github.com/headroom/headroom/pkg/policy"
)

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
	Cause   *Fault // what is wrong, if anything is

	Value    float64
	Negative float64            // what was really read, if that was under 0 and is forgiven
	Empty    bool               // the answer was empty or NaN, and onEmpty made that a Value of 0
	Age      time.Duration      // of a Kept reading; of another trigger's value, the most that it can be
	Pods     map[string]float64 // by pod name, usable samples only; if nil, every pod reads Value
	Series   int                // of its freshness selector that have a recent sample; 0 if they are not counted
	Forecast *Forecast
	Learning bool // its history is not all read, and a forecast may be why the replicas run
}

// Fault is what is wrong with a reading, and the fix if there is one.
type Fault struct {
	Kind FaultKind
	message.Message
}

// FaultKind lets a program tell faults apart.
type FaultKind string

// The kinds of fault.
const (
	NotRead     FaultKind = "not-read" // there has been no answer yet
	QueryFailed FaultKind = "query-failed"
	Stale       FaultKind = "stale"
	Empty       FaultKind = "empty"
	BadValue    FaultKind = "bad-value" // out of range, or not one number
	NoForecast  FaultKind = "no-forecast"
	NoUsualPeak FaultKind = "no-usual-peak"
)

func unusable(kind FaultKind, code string, args ...any) Reading {
	return Reading{Cause: &Fault{kind, message.New(code, args...)}}
}

// Forecast is the load expected when a replica asked for now would be serving.
type Forecast struct {
	Value float64
	Ahead time.Duration
	Error float64        // its recent error, as a share of the load
	Plan  *forecast.Plan // for a signal with MaxUnserved, once there is enough history
}

// Read returns the reading of a value for an input: good, or unusable if it makes no sense there.
func Read(in *policy.Input, value float64) Reading {
	switch {
	case in.Trigger() != "" && !(value >= -in.Forgives):
		return unusable(BadValue, "trigger.badValue", message.Subject, value)
	case math.IsNaN(value):
		return unusable(BadValue, "reading.nan", message.Subject)
	case math.IsInf(value, 0):
		return unusable(BadValue, "reading.infinite", message.Subject)
	case value < 0 && -value <= in.Forgives:
		return Reading{Quality: Good, Negative: value}
	case value < 0:
		return unusable(BadValue, "reading.negative", message.Subject, value)
	case value == 0 && in.Range == policy.Positive:
		return unusable(BadValue, "reading.zero", message.Subject)
	case value > 1 && in.Range == policy.Share:
		return unusable(BadValue, "reading.overOne", message.Subject, value)
	}
	return Reading{Quality: Good, Value: value}
}

// Constants returns a policy's readings with its numbers filled in and its queries unread.
func Constants(p *policy.Policy) []Reading {
	readings := make([]Reading, len(p.Inputs))
	for i, in := range p.Inputs {
		if in.Query == nil && in.Usual == nil {
			readings[i] = Read(in, in.Value)
		} else {
			readings[i] = unusable(NotRead, "reading.notRead", message.Subject)
		}
	}
	return readings
}
