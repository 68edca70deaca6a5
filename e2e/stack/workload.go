package stack

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
)

// Workload is a scale target under watch. Every count that its spec.replicas takes is recorded,
// so a dip between two looks is not missed. Its pods are those labeled app: NAME.
type Workload struct {
	Name string

	ns               *Namespace
	apiVersion, kind string

	mu     sync.Mutex
	counts []int
}

const workloadYAML = `
apiVersion: %s
kind: %s
metadata: {name: %[3]s}
spec:
  replicas: %[4]d
  selector: {matchLabels: {app: %[3]s}}
  template:
    metadata: {labels: {app: %[3]s}, annotations: {%[5]s}}
    spec: {containers: [{name: app, image: app}]}
  %[6]s
`

// Deployment creates a Deployment and waits for its pods. Annotations for the pods, such as
// [ReadyAfter], are given as `key: value`.
func (n *Namespace) Deployment(name string, replicas int, annotations ...string) *Workload {
	n.t.Helper()
	return n.create("apps/v1", "Deployment", name, replicas, annotations, "")
}

// StatefulSet is like [Namespace.Deployment].
func (n *Namespace) StatefulSet(name string, replicas int, annotations ...string) *Workload {
	n.t.Helper()
	return n.create("apps/v1", "StatefulSet", name, replicas, annotations, "podManagementPolicy: Parallel")
}

// Rollout is like [Namespace.Deployment], for an Argo Rollout with a strategy in one line of YAML.
func (n *Namespace) Rollout(name string, replicas int, strategy string, annotations ...string) *Workload {
	n.t.Helper()
	return n.create("argoproj.io/v1alpha1", "Rollout", name, replicas, annotations, "strategy: "+strategy)
}

func (n *Namespace) create(apiVersion, kind, name string, replicas int, annotations []string, more string) *Workload {
	n.t.Helper()
	n.Apply(fmt.Sprintf(workloadYAML, apiVersion, kind, name, replicas, strings.Join(annotations, ", "), more))
	w := n.Watch(apiVersion, kind, name)
	w.WaitForReady(replicas)
	return w
}

// Absent names a workload that is not watched, and need not exist. It can be scaled and explained, but has no history.
func (n *Namespace) Absent(apiVersion, kind, name string) *Workload {
	return &Workload{Name: name, ns: n, apiVersion: apiVersion, kind: kind}
}

// Watch follows a workload that the test has applied itself.
func (n *Namespace) Watch(apiVersion, kind, name string) *Workload {
	n.t.Helper()
	w := n.Absent(apiVersion, kind, name)
	resource := schema.FromAPIVersionAndKind(apiVersion, kind).GroupVersion().WithResource(strings.ToLower(kind) + "s")
	informer := dynamicinformer.NewFilteredDynamicInformer(n.cluster.Dynamic, resource, n.Name, 0, nil,
		func(o *metav1.ListOptions) { o.FieldSelector = "metadata.name=" + name }).Informer()
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    w.record,
		UpdateFunc: func(_, object any) { w.record(object) },
	})
	n.Must(err)
	go informer.RunWithContext(n.t.Context())
	n.Eventually(func() error {
		if len(w.History()) == 0 {
			return fmt.Errorf("%s %s does not exist", kind, name)
		}
		return nil
	})
	n.t.Cleanup(func() {
		if n.t.Failed() {
			events, _ := n.cluster.Kubectl("", "events", "-n", n.Name)
			n.t.Logf("%s went %v. The last events:\n%s", name, w.History(), lastLines(events, 12))
		}
	})
	return w
}

func (w *Workload) record(object any) {
	replicas, _, _ := unstructured.NestedInt64(object.(*unstructured.Unstructured).Object, "spec", "replicas")
	w.mu.Lock()
	defer w.mu.Unlock()
	w.counts = slices.Compact(append(w.counts, int(replicas)))
}

// History returns each count that spec.replicas has taken, oldest first.
func (w *Workload) History() []int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.counts)
}

// Replicas returns spec.replicas.
func (w *Workload) Replicas() int {
	history := w.History()
	return history[len(history)-1]
}

// WaitFor waits until spec.replicas is want.
func (w *Workload) WaitFor(want int) {
	w.ns.t.Helper()
	w.ns.Eventually(func() error {
		if got := w.Replicas(); got != want {
			return fmt.Errorf("%s has %d replicas, want %d", w.Name, got, want)
		}
		return nil
	})
}

// WaitForReady waits until spec.replicas is want, and there are just that many pods, all ready.
func (w *Workload) WaitForReady(want int) {
	w.ns.t.Helper()
	w.WaitFor(want)
	w.ns.Eventually(func() error {
		if pods, ready := len(w.Pods()), w.Ready(); pods != want || ready != want {
			return fmt.Errorf("%s has %d pods, %d of them ready, want %d", w.Name, pods, ready, want)
		}
		return nil
	})
}

// Stays fails the test unless spec.replicas is want now and for the next five syncs of the HPA.
func (w *Workload) Stays(want int) {
	w.ns.t.Helper()
	w.StaysFor(want, 5*w.ns.cluster.syncPeriod)
}

// StaysFor fails the test unless spec.replicas is want now and for the next d.
func (w *Workload) StaysFor(want int, d time.Duration) {
	w.ns.t.Helper()
	now := len(w.History()) - 1
	w.ns.Consistently(d, func() error {
		if got := w.History()[now:]; !slices.Equal(got, []int{want}) {
			return fmt.Errorf("%s went %v, want it to stay at %d", w.Name, got, want)
		}
		return nil
	})
}

// Pods returns the workload's pods, terminating ones too. They are shared: do not change them.
func (w *Workload) Pods() []*corev1.Pod {
	var pods []*corev1.Pod
	for _, object := range w.ns.cluster.kubelet.pods.List() {
		if pod := object.(*corev1.Pod); pod.Namespace == w.ns.Name && pod.Labels["app"] == w.Name {
			pods = append(pods, pod)
		}
	}
	return pods
}

// Ready counts the pods that are ready and not terminating.
func (w *Workload) Ready() int {
	ready := 0
	for _, pod := range w.Pods() {
		if isReady(pod) {
			ready++
		}
	}
	return ready
}

func isReady(pod *corev1.Pod) bool {
	containers := pod.Status.ContainerStatuses
	return len(containers) > 0 && containers[0].Ready && pod.DeletionTimestamp == nil
}

// SetStartup makes the pods that are created from now on take d to get ready. Unlike [ReadyAfter], it starts no rollout.
func (w *Workload) SetStartup(d time.Duration) {
	k := w.ns.cluster.kubelet
	k.mu.Lock()
	defer k.mu.Unlock()
	k.startups[types.NamespacedName{Namespace: w.ns.Name, Name: w.Name}] = d
}

// Lose removes pods with no time to terminate, as the loss of their node does.
func (w *Workload) Lose(pods ...*corev1.Pod) {
	w.ns.t.Helper()
	atOnce := metav1.DeleteOptions{GracePeriodSeconds: new(int64)}
	for _, pod := range pods {
		w.ns.Must(w.ns.cluster.Client.CoreV1().Pods(pod.Namespace).Delete(w.ns.t.Context(), pod.Name, atOnce))
	}
}

// Age makes the containers of the pods that run now look as if they had started d ago.
func (w *Workload) Age(d time.Duration) {
	w.ns.t.Helper()
	for _, pod := range w.Pods() {
		w.setStatus(pod, RunningStatus(pod, pod.Status.PodIP, time.Now().Add(-d), true))
	}
}

// SetReady makes running pods pass or fail their readiness probes.
func (w *Workload) SetReady(ready bool, pods ...*corev1.Pod) {
	w.ns.t.Helper()
	for _, pod := range pods {
		w.setStatus(pod, RunningStatus(pod, pod.Status.PodIP, pod.Status.StartTime.Time, ready))
	}
}

// Restart makes pods look as if their containers had crashed and just been started again. restarts is their count so far.
func (w *Workload) Restart(restarts int32, ready bool, pods ...*corev1.Pod) {
	w.ns.t.Helper()
	for _, pod := range pods {
		status := RunningStatus(pod, pod.Status.PodIP, time.Now(), ready)
		status.StartTime = pod.Status.StartTime
		for i := range status.ContainerStatuses {
			status.ContainerStatuses[i].RestartCount = restarts
		}
		w.setStatus(pod, status)
	}
}

func (w *Workload) setStatus(pod *corev1.Pod, status corev1.PodStatus) {
	w.ns.t.Helper()
	patch, err := json.Marshal(map[string]any{"status": status})
	w.ns.Must(err)
	_, err = w.ns.cluster.Client.CoreV1().Pods(pod.Namespace).Patch(w.ns.t.Context(), pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	w.ns.Must(err)
}

// PodGauge exports a series for each running pod, with the labels namespace, app and pod, and returns
// their selector. At each scrape, value is given the time since the pod's containers started.
func (w *Workload) PodGauge(name string, value func(age time.Duration) float64) string {
	labels := fmt.Sprintf("namespace=%q,app=%q", w.ns.Name, w.Name)
	w.ns.t.Cleanup(w.ns.cluster.Export(func(out io.Writer) {
		for _, pod := range w.Pods() {
			if started := pod.Status.StartTime; started != nil {
				_, _ = fmt.Fprintf(out, "%s{%s,pod=%q} %v\n", name, labels, pod.Name, value(time.Since(started.Time)))
			}
		}
	}))
	return name + "{" + labels + "}"
}
