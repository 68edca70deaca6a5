package decide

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
	Age      time.Duration      // of a Kept reading; of another trigger's value, the most that it can be
	Pods     map[string]float64 // by pod name, usable samples only; if nil, every pod reads Value
	Forecast *Forecast
	Learning bool // its history has not been read up to the present, and a forecast may be why the replicas run
}

// Fault is what is wrong with a reading, and the fix if there is one.
type Fault struct {
	Kind FaultKind
	Message
}

func (f *Fault) about(in *policy.Input) Message {
	return Message(message.Message(f.Message).About(in.Name))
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
	return Reading{Cause: &Fault{kind, say(code, args...)}}
}

// Forecast is the load expected when a replica asked for now would be serving.
type Forecast struct {
	Value float64
	Ahead time.Duration
	Error float64        // its recent error, as a share of the load
	Plan  *forecast.Plan // for a signal with MaxUnserved, once there is enough history
}

// ForecastOf returns a model's forecast at a time, or nil if it has none.
func ForecastOf(model *forecast.Model, now time.Time) *Forecast {
	f, ok := model.Forecast(now)
	if !ok {
		return nil
	}
	return &Forecast{Value: f.Load(), Ahead: f.At.Sub(now), Error: f.Error, Plan: f.Plan}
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
		var fault Message
		switch reading := &r.o.Readings[i]; {
		case in.Usual != nil: // it matters only to its window, which warns of it
			continue
		case reading.Cause != nil:
			fault = reading.Cause.about(in)
		case reading.Quality == Default || reading.Quality == Kept:
			fault = say("reading.notRefreshed", in.Name)
		default:
			continue
		}
		switch reading := &r.o.Readings[i]; reading.Quality {
		case Default:
			fault = say("reading.usesDefault", fault, reading.Value)
		case Kept:
			fault = say("reading.usesLast", fault)
		case Unusable, Good:
		}
		r.Warnings = append(r.Warnings, Warning{Kind: BadReading, Name: in.Name, Message: fault})
	}
}
