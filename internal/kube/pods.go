package kube

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/pkg/decide"
)

// Pod is what headroom keeps of a pod.
type Pod struct {
	identity
	state    decide.Pod
	revision string
	ended    bool // such as an evicted one, which is nobody's replica
	start    start
}

// start is how long a pod took to serve. Its zero value is not known.
type start struct {
	total time.Duration // from its creation until it was ready; after a restart, only the boot
	boot  time.Duration // the part of that after its containers started
	// The Ready condition has only its latest transition, so a pod that failed its probe for 10s at the age of 50m
	// looks like one that took 50m to start. Only a start that was watched is known to be one.
	watched bool
	final   bool // the pod has been unready since, so its condition says nothing more
}

// NewPod cuts a pod down.
func NewPod(p *corev1.Pod) *Pod {
	slim := &Pod{identity: identify(p)}
	slim.ended = p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
	slim.revision = intern(cmp.Or(p.Labels["pod-template-hash"], p.Labels["rollouts-pod-template-hash"], p.Labels["controller-revision-hash"]))
	s := &slim.state
	*s = decide.Pod{Name: p.Name, Created: p.CreationTimestamp.Time, Terminating: p.DeletionTimestamp != nil}

	waiting := false
	for _, c := range p.Status.ContainerStatuses {
		s.Restarted = s.Restarted || c.RestartCount > 0
		if running := c.State.Running; running == nil {
			waiting = true
		} else if running.StartedAt.After(s.Started) {
			s.Started = running.StartedAt.Time
		}
	}
	for _, c := range p.Status.InitContainerStatuses { // native sidecars are among them
		s.Restarted = s.Restarted || c.RestartCount > 0
	}
	for _, c := range p.Status.Conditions {
		switch {
		case c.Type == corev1.PodScheduled:
			if c.Status == corev1.ConditionFalse && c.Reason == corev1.PodReasonUnschedulable {
				s.Stage = decide.Unschedulable
			}
		case c.Type != corev1.PodReady:
		case c.Status == corev1.ConditionTrue:
			slim.becameReady(c.LastTransitionTime.Time)
		default:
			// In a pod that was never ready, the condition dates from its first status, at or before its containers' start.
			if !s.Started.IsZero() && c.LastTransitionTime.Sub(s.Started) > 5*time.Second {
				s.Stage = decide.HasServed
			}
		}
	}
	if waiting && !s.Ready {
		s.Started = time.Time{}
	}
	return slim
}

func slimPod(p *corev1.Pod) identified { return NewPod(p) }

func (p *Pod) becameReady(at time.Time) {
	s := &p.state
	s.Ready, s.Stage = true, decide.HasServed
	p.start.total = max(at.Sub(s.Created), time.Second) // timestamps are in whole seconds
	if p.start.boot = p.start.total; s.Started.IsZero() {
		s.Started = at
	} else {
		p.start.boot = max(at.Sub(s.Started), time.Second)
	}
	if s.Restarted {
		p.start.total = p.start.boot
	}
}

// After returns the pod with what only its earlier version can tell.
func (p *Pod) After(before *Pod) *Pod {
	next := *p
	hadServed := before.state.Stage == decide.HasServed
	if hadServed {
		next.state.Stage = decide.HasServed
	}
	switch {
	case hadServed && (before.start.final || !before.state.Ready || !p.state.Ready || p.state.Restarted != before.state.Restarted):
		if before.start.total > 0 || !p.state.Restarted {
			next.start = before.start
			next.start.final = true
		}
	case p.state.Ready && !p.state.Restarted:
		next.start.watched = before.start.watched || !hadServed
	}
	if next.start == p.start && next.state.Stage == p.state.Stage {
		return p // the informer keeps this one anyway
	}
	return &next
}

// Describe fills in what a target's pods tell of it.
func Describe(w *manifest.Workload, pods []*Pod) {
	t := &w.Target
	t.Pods, t.PodsKnown = make([]decide.Pod, len(pods)), true
	for i, p := range pods {
		t.Pods[i] = p.state
		w.StartupWatched = w.StartupWatched || p.start.watched
	}
	t.Startup, t.SlowestStartup = learnStartup(pods)
}

// learnStartup takes the 90th percentile of the pods' starts, since a promo needs nearly all of its replicas on time.
//
// The wait for a node and an image differs much between pods, and the boot little. So a start that was not watched
// is taken for a readiness flap if its boot is far longer than the quickest.
func learnStartup(pods []*Pod) (usual, slowest time.Duration) {
	longestBoot := 30 * time.Minute
	for _, p := range pods {
		if p.start.total > 0 {
			longestBoot = min(longestBoot, 3*p.start.boot+5*time.Minute)
		}
	}
	took := make([]time.Duration, 0, len(pods))
	for _, p := range pods {
		if s := p.start; s.total > 0 && s.total < time.Hour && (s.watched || s.boot <= longestBoot) {
			took = append(took, s.total)
		}
	}
	if len(took) == 0 {
		return 0, 0
	}
	slices.Sort(took)
	return took[(len(took)*9+9)/10-1], took[len(took)-1]
}
