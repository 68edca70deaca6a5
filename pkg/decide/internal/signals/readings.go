package signals

import (
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
	"github.com/headroom/headroom/pkg/policy"
)

// Measure is what a signal reads, and what that is compared with. The figures are 0 while its Quality is Unusable.
type Measure struct {
	Quality observed.Quality // of its main reading
	Value   float64          // for podUsage, the mean of the warm pods
	Load    float64          // for podUsage, the sum over all of the target's pods; otherwise Value

	// Threshold is what one replica should take or, for a level, the line over which it adds replicas.
	// LowerThreshold is the same, except for a level that has a below.
	Threshold, LowerThreshold float64
}

// Measures reads the policy's signals, and proposes nothing.
func Measures(f *observed.Facts, adjust Adjustments) []Measure {
	measures := make([]Measure, len(f.Policy.Signals))
	for i := range measures {
		e := evaluation{Facts: f, Adjustments: adjust, signal: &f.Policy.Signals[i]}
		measures[i] = e.measure()
	}
	return measures
}

func (e *evaluation) measure() Measure {
	quality := e.Quality(e.signal.Main)
	if quality == observed.Unusable {
		return Measure{}
	}
	m := kinds[e.signal.Kind].measure(e)
	m.Quality = quality
	return m
}

func measureOf(value, threshold float64) Measure {
	return Measure{Value: value, Load: value, Threshold: threshold, LowerThreshold: threshold}
}

// warnOfReadings covers every input but a usual peak, which matters only to its window.
func warnOfReadings(f *observed.Facts) (warnings rule.Warnings) {
	for i, in := range f.Policy.Inputs {
		reading := &f.Readings[i]
		isStandIn := reading.Quality == observed.Default || reading.Quality == observed.Kept
		if in.Usual == nil && (reading.Cause != nil || isStandIn) {
			warnings = append(warnings, rule.Warning{Kind: rule.BadReading, Name: in.Name, Message: faultOf(in, reading)})
		}
	}
	return warnings
}

func faultOf(in *policy.Input, reading *observed.Reading) message.Message {
	fault := message.New("reading.notRefreshed", in.Name)
	if reading.Cause != nil {
		fault = reading.Cause.About(in.Name)
	}
	switch reading.Quality {
	case observed.Default:
		return message.New("reading.usesDefault", fault, reading.Value)
	case observed.Kept:
		return message.New("reading.usesLast", fault)
	default:
		return fault
	}
}
