package sim

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/keda"
)

// A fleet is one object's pods during a run, and the controllers that scale them.
type fleet struct {
	*subject
	controller *keda.Controller

	pods          []decide.Pod // oldest first, so the ready ones lead
	ready, placed int
	waitsForRoom  bool // a new pod is unschedulable until the world places it
	created       int  // pods ever, to name them
	lastScaled    time.Time

	flows []flow // by the policy's signals
}

// reset makes it n pods that have long been serving, with no load so far.
func (f *fleet) reset(n int, now time.Time) {
	for i := range f.flows {
		f.flows[i] = f.newFlow(f.flows[i].Signal)
	}
	f.pods = nil
	f.ready = 0
	f.placed = 0
	f.scale(n, longBefore(now))
	f.start(now)
}

// scale adds pods, or removes the newest.
func (f *fleet) scale(n int, now time.Time) {
	for len(f.pods) < n {
		f.created++
		f.pods = append(f.pods, decide.Pod{Name: "pod-" + strconv.Itoa(f.created), Created: now})
		if f.waitsForRoom {
			f.pods[len(f.pods)-1].Stage = decide.Unschedulable
		}
	}
	f.placed = min(f.placed, n)
	if !f.waitsForRoom {
		f.placed = n
	}
	f.pods = f.pods[:n]
	f.ready = min(f.ready, n)
	f.lastScaled = now
}

// lose kills a share of the pods that run. Their controller replaces them.
func (f *fleet) lose(share float64, now time.Time) {
	replicas, lastScaled := len(f.pods), f.lastScaled
	lost := int(math.Round(share * float64(f.placed)))
	f.pods = f.pods[lost:]
	f.ready = max(f.ready-lost, 0)
	f.placed -= lost
	f.scale(replicas, now)
	f.lastScaled = lastScaled
}

// place gives the room that the cluster has left to the fleets that wait for it, in turns. A pod's start is timed from then.
func (w *world) place(now time.Time) {
	room := w.maxPods
	for i := range w.fleets {
		room -= w.fleets[i].placed
	}
	for waiting := true; waiting && room > 0; {
		waiting = false
		for i := range w.fleets {
			f := &w.fleets[i]
			if f.placed == len(f.pods) || room == 0 {
				continue
			}
			f.pods[f.placed].Created = now
			f.pods[f.placed].Stage = decide.Starting
			f.placed++
			f.start(w.now)
			room--
			waiting = true
		}
	}
}

// start makes ready the pods whose time has come.
func (f *fleet) start(now time.Time) {
	for ; f.ready < f.placed; f.ready++ {
		pod := &f.pods[f.ready]
		serving := pod.Created.Add(f.startup)
		if serving.After(now) {
			return
		}
		pod.Ready = true
		pod.Started = serving
	}
}

// obey does what KEDA and the HPA do with an answer, and reports whether the count changed.
func (f *fleet) obey(a Answer, now time.Time) bool {
	current := len(f.pods)
	next := f.controller.Sync(now, current, current, a.Answer)
	if next != current {
		f.scale(next, now)
		f.start(now)
	}
	return next != current
}

func (f *fleet) hasQueue() bool {
	return slices.ContainsFunc(f.flows, func(fl flow) bool { return fl.excess == Waiting })
}

func (f *fleet) target() decide.Target {
	return decide.Target{
		Replicas: len(f.pods), Running: len(f.pods),
		Pods: f.pods, PodsKnown: true,
		LastScaled: f.lastScaled, Startup: f.startup,
	}
}
