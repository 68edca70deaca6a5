package decide

import (
	"time"

	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/forecast"
	"github.com/headroom/headroom/pkg/hpa"
	"github.com/headroom/headroom/pkg/policy"
)

type (
	// Reading is an input's Value at one time, and its Quality.
	Reading = observed.Reading
	// Quality is how far a reading can be trusted.
	Quality = observed.Quality
	// Fault is what is wrong with a reading, and the fix if there is one.
	Fault = observed.Fault
	// FaultKind lets a program tell faults apart.
	FaultKind = observed.FaultKind
	// Forecast is the load expected when a replica asked for now would be serving.
	Forecast = observed.Forecast
)

// The qualities of a reading. Only a good one can scale down.
const (
	Unusable = observed.Unusable
	Default  = observed.Default
	Kept     = observed.Kept
	Good     = observed.Good
)

// The kinds of fault.
const (
	NotRead     = observed.NotRead
	QueryFailed = observed.QueryFailed
	Stale       = observed.Stale
	Empty       = observed.Empty
	BadValue    = observed.BadValue
	NoForecast  = observed.NoForecast
	NoUsualPeak = observed.NoUsualPeak
)

// Read returns the reading of a value for an input: good, or unusable if it makes no sense there.
func Read(in *policy.Input, value float64) Reading { return observed.Read(in, value) }

// Constants returns a policy's readings with its numbers filled in and its queries unread.
func Constants(p *policy.Policy) []Reading { return observed.Constants(p) }

// ForecastOf returns a model's forecast at a time, or nil if it has none.
func ForecastOf(model *forecast.Model, now time.Time) *Forecast {
	f, ok := model.Forecast(now)
	if !ok {
		return nil
	}
	return &Forecast{Value: f.Load(), Ahead: f.At.Sub(now), Error: f.Error, Plan: f.Plan}
}

// GoalOf returns what a signal's model needs to know to meet its MaxUnserved. With none, that is the zero Goal.
func GoalOf(p *policy.Policy, s *policy.Signal, spec hpa.Spec) forecast.Goal {
	if s.MaxUnserved == 0 {
		return forecast.Goal{}
	}
	const many = 1000
	ignoredOfMany := spec.NearestUp(many) - 1 - many
	return forecast.Goal{
		Unserved:   s.MaxUnserved,
		Headroom:   s.Headroom,
		PerReplica: s.PerReplica.Value,
		Tolerance:  float64(ignoredOfMany) / many,
		Kept:       spec.ScaleDownWindow() + p.ScaleDownFor,
	}
}
