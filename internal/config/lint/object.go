package lint

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
)

// This file checks a ScaledObject as KEDA reads it.

func (r *Report) checkObject(o manifest.Found) {
	for _, problem := range o.CheckSchema() {
		r.warn(o.Place, o.Key(), problem.Placed())
	}
	if version := o.APIVersion(); version != "" && version != "keda.sh/v1alpha1" {
		r.warn(o.Place, o.Key(), message.New("lint.apiVersion", format.Quoted(format.Clip(version, 40))))
	}
	switch spec := &o.Spec; {
	case spec.IdleReplicaCount != nil && *spec.IdleReplicaCount != 0:
		r.warn(o.Place, o.Key(), message.New("lint.idleNotZero", *spec.IdleReplicaCount))
	case spec.IdleReplicaCount != nil && spec.MinReplicaCount == 0:
		r.warn(o.Place, o.Key(), message.New("lint.idleWithoutMinimum"))
	case spec.CooldownPeriod != nil && !o.ReachesZero():
		r.warn(o.Place, o.Key(), message.New("lint.unusedCooldown"))
	}
}

// checkTargets looks for another object on the workload of each of ours. A copy with the same name is the same object, in another overlay.
func (r *Report) checkTargets(ours []manifest.Found, files []*manifest.File) {
	byWorkload := map[string][]manifest.Found{}
	for _, f := range files {
		for _, o := range f.Objects {
			byWorkload[o.Workload()] = append(byWorkload[o.Workload()], o)
		}
	}
	for _, o := range ours {
		for _, other := range byWorkload[o.Workload()] {
			if other.Key() != o.Key() && o.Target().Name != "" && (o.NamesNamespace || filepath.Dir(other.Place) == filepath.Dir(o.Place)) {
				r.warn(o.Place, o.Key(), message.New("lint.sameTarget", other.Key(), other.Place))
				break
			}
		}
	}
}

func (r *Report) checkKEDAKeys(o manifest.Found, t *manifest.Trigger, now time.Time) {
	spec, place := t.Spec(), fmt.Sprintf("triggers[%d].metadata.", t.Index)
	if strings.TrimSpace(spec.Address()) == "" {
		r.warn(o.Place, o.Key(), message.New("lint.noAddress").At(place+"scalerAddress"))
	}
	if spec.Metadata["desiredReplicas"] == "" {
		return
	}
	cron := &t.Policy.Windows[0]
	if cron.Min == 0 {
		r.reject(o.Place, o.Key(), message.New("lint.cronOfZero").At(place+"desiredReplicas"))
	}
	if at, _ := cron.Schedule.DiffersFromKEDA(now); !at.IsZero() {
		r.warn(o.Place, o.Key(), message.New("lint.cronDiffers", at))
	}
}
