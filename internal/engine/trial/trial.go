// Package trial turns what a person gives (files, --set, --replicas) into the statuses that a what-if is asked about.
package trial

import (
	"cmp"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
)

// Observe returns the status of a trigger that is in no cluster, with no decision yet. Its queries are unread.
func Observe(t *manifest.Trigger, cluster *config.Server, target decide.Target, now time.Time) *status.Status {
	o := t.Observe(now)
	cluster.Complete(&o.HPA)
	o.Readings = decide.Constants(t.Policy)
	o.Target = target
	o.Target.Frozen = t.Object.Paused()
	return &status.Status{Trigger: t, Runs: t.Policy, Observation: o, TargetKnown: true}
}

// Set applies each --set to the statuses that have no fault. They must not have been published.
func Set(statuses []*status.Status, set []string) error {
	flags := Flags{Problems: new(yamlcheck.Problems)}
	var working []*status.Status
	for _, s := range statuses {
		if s.Fault == nil {
			working = append(working, s)
			flags.Triggers = append(flags.Triggers, s.Trigger)
		}
	}
	if working == nil {
		return nil
	}
	for _, given := range namedLast(set) {
		found, _ := flags.Set(given)
		for _, r := range found {
			s := working[r.Trigger]
			s.Written = cmp.Or(s.Written, s.Policy)
			s.Trigger = flags.Triggers[r.Trigger]
			s.Runs = s.Policy
			number := s.Policy.Inputs[r.Input.Index]
			s.Observation.Readings[number.Index] = decide.Read(number, number.Value)
		}
	}
	return flags.Problems.Err()
}
