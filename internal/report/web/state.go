package web

import "github.com/headroom/headroom/internal/engine/status"

// subject is a trigger's status, with what the views say of it.
type subject struct {
	*status.Status
	Health status.Health
}

func describe(s *status.Status) subject { return subject{s, s.Health()} }

// tone returns a state's CSS class.
func tone(s status.State) string {
	return [...]string{status.Critical: "bad", status.Warning: "warn", status.Busy: "busy", status.Calm: "calm"}[s.Severity()]
}

// byObject splits statuses, which are in order, into the triggers of each object.
func byObject(statuses []*status.Status) (objects [][]*status.Status) {
	for len(statuses) > 0 {
		n := 1
		for n < len(statuses) && statuses[n].Object == statuses[0].Object {
			n++
		}
		objects, statuses = append(objects, statuses[:n]), statuses[n:]
	}
	return objects
}

// wanted is the count that a trigger leaves its object with. The HPA takes the highest of an object's.
func wanted(s *status.Status) int {
	if s.Shadow || s.Fault != nil {
		return s.Observation.Target.Replicas
	}
	return s.Decision.Desired
}
