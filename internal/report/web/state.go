package web

import (
	"slices"

	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
)

// subject is a trigger's status, with what the views say of it.
type subject struct {
	*status.Status
	Health status.Health
	To     int // the count that it asks for or, for a whole object, is heading for
}

func describe(s *status.Status) subject {
	if s.Fault != nil {
		return subject{s, s.Health(), s.Decision.Current}
	}
	return subject{s, s.Health(), s.Decision.Desired}
}

// describeObject is one subject for all of an object's triggers.
func describeObject(o status.Object) subject {
	lead, health := o.Health()
	return subject{lead, health, o.Expected()}
}

// tone returns a state's CSS class.
func tone(s status.State) string {
	return [...]string{status.Critical: "bad", status.Warning: "warn", status.Busy: "busy", status.Calm: "calm"}[s.Severity()]
}

// doubts are what makes a view's sums less certain than they look.
type doubts struct {
	Stale  bool // the API server cannot be reached
	Unread int  // objects with a reading that is not current
}

func (d *doubts) add(o status.Object) {
	d.Stale = d.Stale || o[0].Observation.Target.Stale
	if slices.ContainsFunc(o, func(s *status.Status) bool {
		return slices.ContainsFunc(s.Observation.Readings, func(r decide.Reading) bool { return r.Quality != decide.Good && r.Cause != nil })
	}) {
		d.Unread++
	}
}
