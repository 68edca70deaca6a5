package stack

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Service describes the stand-in for a web service that a workload's pods run.
type Service struct {
	// Capacity is the most requests per second that one pod serves. What it is sent beyond that is lost.
	Capacity float64
	// FailsProbes makes a pod unready for 5s once it has been sent over twice its capacity for 3s.
	FailsProbes bool
	// Pushed gives samples their own timestamps, as a remote write does. They can then be late,
	// and nothing marks a series as ended.
	Pushed bool
}

const (
	overloadUntilUnready = 3 * time.Second
	unreadyAfterOverload = 5 * time.Second
)

// Traffic is a stand-in for an upstream and its load balancer, which shares requests evenly among the ready pods.
// No request is really sent. Each pod counts only what it served, so its metric is as wrong as a real pod's:
// it never shows more than the pod's capacity, and it goes away with the pod.
type Traffic struct {
	// Prometheus is this test's to stop. It scrapes each pod as a target of its own.
	Prometheus *Source
	// Counter is the selector of the pods' counters.
	Counter string

	workload *Workload
	service  Service

	mu                sync.Mutex
	requestsPerSecond float64
	countedUntil      time.Time
	lostRequests      float64
	servers           map[string]*server // by the pod's name
}

// server is the program in one pod. It listens from when the pod is first ready.
type server struct {
	pod *corev1.Pod

	servedRequests  float64
	overloadedSince time.Time // zero while it is not
	unreadyUntil    time.Time // zero while it passes its probes
	scrapes         scrapes
}

// Serve sends the workload's pods a steady load, and starts a Prometheus that scrapes them.
func (w *Workload) Serve(service Service, requestsPerSecond float64) *Traffic {
	w.ns.t.Helper()
	t := &Traffic{workload: w, service: service, requestsPerSecond: requestsPerSecond, countedUntil: time.Now()}
	job, discover := t.startExporter()

	ctx := w.ns.t.Context()
	var running sync.WaitGroup
	running.Go(func() {
		for ; ctx.Err() == nil; pause(ctx, 250*time.Millisecond) {
			t.advance()
			t.probe(ctx)
			discover()
		}
	})
	w.ns.t.Cleanup(running.Wait)
	t.Prometheus = w.ns.startPrometheus(job, "")
	return t
}

// Send changes the load at once. With 0 the upstream is down.
func (t *Traffic) Send(requestsPerSecond float64) {
	t.advance()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requestsPerSecond = requestsPerSecond
}

// Lost returns how many requests no pod has served, since the start.
func (t *Traffic) Lost() float64 {
	t.advance()
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lostRequests
}

// advance shares out the requests that have been sent since it was last called.
func (t *Traffic) advance() {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	seconds := now.Sub(t.countedUntil).Seconds()
	t.countedUntil = now

	ready := t.followPods()
	capacity := float64(len(ready)) * t.service.Capacity
	served := min(t.requestsPerSecond, capacity)
	t.lostRequests += (t.requestsPerSecond - served) * seconds
	overloaded := t.requestsPerSecond > 2*capacity
	for _, s := range ready {
		s.servedRequests += served / float64(len(ready)) * seconds
		if !overloaded {
			s.overloadedSince = time.Time{}
		} else if s.overloadedSince.IsZero() {
			s.overloadedSince = now
		}
	}
}

// followPods starts a server in each pod that has become ready, drops those whose pods have gone,
// and returns those that get requests.
func (t *Traffic) followPods() (ready []*server) {
	servers := map[string]*server{}
	for _, pod := range t.workload.Pods() {
		s, started := t.servers[pod.Name]
		if !started && !isReady(pod) {
			continue
		}
		if !started {
			s = &server{}
		}
		s.pod = pod
		servers[pod.Name] = s
		if isReady(pod) {
			ready = append(ready, s)
		}
	}
	t.servers = servers
	return ready
}

// probe reports the pods that overload has made unready, and those that have recovered.
func (t *Traffic) probe(ctx context.Context) {
	if !t.service.FailsProbes {
		return
	}
	for pod, ready := range t.changesOfReadiness(time.Now()) {
		status := RunningStatus(pod, pod.Status.PodIP, pod.Status.StartTime.Time, ready)
		t.workload.ns.cluster.kubelet.report(ctx, pod, status)
	}
}

func (t *Traffic) changesOfReadiness(now time.Time) map[*corev1.Pod]bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	changes := map[*corev1.Pod]bool{}
	for _, s := range t.servers {
		passing := s.unreadyUntil.IsZero()
		switch {
		case passing && !s.overloadedSince.IsZero() && now.Sub(s.overloadedSince) >= overloadUntilUnready:
			s.unreadyUntil = now.Add(unreadyAfterOverload)
			changes[s.pod] = false
		case !passing && now.After(s.unreadyUntil):
			s.unreadyUntil = time.Time{}
			s.overloadedSince = time.Time{}
			changes[s.pod] = true
		}
	}
	return changes
}
