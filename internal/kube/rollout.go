package kube

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// rolloutSign is how to tell that a kind of target is rolling out.
type rolloutSign int

const (
	// byNewPods is for a kind that headroom does not know. It may keep pods of several revisions on purpose, so those
	// count as a rollout only while pods are being made.
	byNewPods rolloutSign = iota
	// byStatus is for a StatefulSet, which keeps old revisions under a partition or OnDelete.
	byStatus
	// byStatusOrPods is for a kind that replaces every pod. Its status may be ahead of them.
	byStatusOrPods
)

// readRollout goes by a target's status, which agrees with status.replicas at every moment. The separately watched pods do not.
func (t *target) readRollout(u *unstructured.Unstructured) {
	updated, _ := number(u, ".status.updatedReplicas")
	switch u.GetKind() {
	case "Deployment":
		t.sign, t.state.RollingOut = byStatusOrPods, updated < t.state.Running
	case "Rollout":
		stable := text(u, "status", "stableRS")
		aborted, _, _ := unstructured.NestedBool(u.Object, "status", "abort")
		t.sign, t.state.RollingOut = byStatusOrPods, stable != "" && stable != text(u, "status", "currentPodHash") && !aborted
	case "StatefulSet":
		partition, _ := number(u, ".spec.updateStrategy.rollingUpdate.partition")
		replaces := text(u, "spec", "updateStrategy", "type") != "OnDelete" && text(u, "status", "updateRevision") != ""
		t.sign, t.state.RollingOut = byStatus, replaces && updated < min(t.state.Replicas, t.state.Running)-partition
	default:
		t.sign = byNewPods
	}
}

// rollingOut judges a target by the pods that are its own, and not those of a workload in between.
func (t *target) rollingOut(pods []*Pod, now time.Time) bool {
	const recent = 15 * time.Minute
	if t.state.RollingOut || t.sign == byStatus {
		return t.state.RollingOut
	}
	revision, mixed, active := "", false, t.sign == byStatusOrPods
	for _, p := range pods {
		if p.state.Terminating || p.revision == "" {
			continue
		}
		revision, mixed = p.revision, mixed || revision != "" && revision != p.revision
		active = active || now.Sub(p.state.Created) < recent
	}
	return mixed && active
}
