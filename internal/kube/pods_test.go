package kube

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/headroom/headroom/internal/config/manifest"

	"github.com/headroom/headroom/pkg/decide"
)

var created = time.Date(2026, 6, 15, 4, 0, 0, 0, time.UTC)

// podAt is a pod whose container started, and whose Ready condition last changed, so long after its creation.
func podAt(started, changed time.Duration, ready bool, restarts int32) *corev1.Pod {
	p := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(created), OwnerReferences: []metav1.OwnerReference{{UID: "owner", Controller: new(true)}}}}
	running := &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(created.Add(started))}
	p.Status.ContainerStatuses = []corev1.ContainerStatus{{RestartCount: restarts, State: corev1.ContainerState{Running: running}}}
	status := map[bool]corev1.ConditionStatus{true: corev1.ConditionTrue, false: corev1.ConditionFalse}[ready]
	p.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: status, LastTransitionTime: metav1.NewTime(created.Add(changed))}}
	return p
}

// watchPods delivers each pod's versions in order, as the informer would, and returns what a target then shows.
func watchPods(lives ...[]*corev1.Pod) manifest.Workload {
	o := owners{owned: map[uid][]identified{}}
	for i, versions := range lives {
		var before any
		for _, version := range versions {
			version = version.DeepCopy()
			version.UID = types.UID(fmt.Sprint(i))
			o.replace(before, slimPod(version))
			before = slimPod(version)
		}
	}
	var w manifest.Workload
	pods, _ := o.podsOf(&target{identity: identity{uid: hashUID("owner")}}, created)
	Describe(&w, pods)
	return w
}

func TestNeitherAFlapNorARestartSpoilsTheStartup(t *testing.T) {
	const start, boot = 30 * time.Second, 5 * time.Minute
	starting, ready := podAt(start, 0, false, 0), podAt(start, start+boot, true, 0)
	unready, readyAgain := podAt(start, 12*time.Minute, false, 0), podAt(start, 13*time.Minute, true, 0)
	restarted := podAt(40*time.Minute, 40*time.Minute+boot, true, 1)
	for name, c := range map[string]struct {
		lives [][]*corev1.Pod
		want  time.Duration
	}{
		"a flap that was watched":          {[][]*corev1.Pod{{starting, ready, unready, readyAgain, readyAgain}}, start + boot},
		"a flap before headroom started":   {[][]*corev1.Pod{{ready}, {ready}, {podAt(start, 50*time.Minute, true, 0)}}, start + boot},
		"one that was under way then":      {[][]*corev1.Pod{{ready}, {unready, readyAgain}}, start + boot},
		"nothing but an old flap":          {[][]*corev1.Pod{{podAt(start, 50*time.Minute, true, 0)}}, 0},
		"a slow start that was watched":    {[][]*corev1.Pod{{ready}, {starting, podAt(start, 50*time.Minute, true, 0)}}, 50 * time.Minute},
		"a long wait for a node":           {[][]*corev1.Pod{{ready}, {podAt(25*time.Minute, 25*time.Minute+boot, true, 0)}}, 30 * time.Minute},
		"a restart that was watched":       {[][]*corev1.Pod{{starting, ready, restarted}}, start + boot},
		"restarts before headroom started": {[][]*corev1.Pod{{restarted}, {restarted}}, boot},
	} {
		if got := watchPods(c.lives...).Target.Startup; got != c.want {
			t.Errorf("%s: the startup is %v, want %v", name, got, c.want)
		}
	}
}

func TestAPodThatHasBeenReadyIsToldFromOneThatHasNot(t *testing.T) {
	sidecar := podAt(time.Minute, 0, false, 0)
	sidecar.Status.InitContainerStatuses = []corev1.ContainerStatus{{RestartCount: 1}}
	pending := &corev1.Pod{ObjectMeta: sidecar.ObjectMeta}
	pending.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable}}
	pods := watchPods(
		[]*corev1.Pod{podAt(time.Minute, 0, false, 0)},
		[]*corev1.Pod{podAt(time.Minute, time.Hour, false, 0)},
		[]*corev1.Pod{podAt(0, time.Second, true, 0), podAt(0, 2*time.Second, false, 0)},
		[]*corev1.Pod{sidecar}, []*corev1.Pod{pending},
	).Target.Pods
	if pods[0].Stage != decide.Starting || pods[1].Stage != decide.HasServed || pods[2].Stage != decide.HasServed ||
		!pods[3].Restarted || pods[4].Stage != decide.Unschedulable {
		t.Errorf("got %+v", pods)
	}
}

func TestMixedRevisionsAreNotAlwaysARollout(t *testing.T) {
	const statefulSet = "{kind: StatefulSet, metadata: {uid: %s}, spec: {replicas: 4, updateStrategy: %s}, status: {replicas: 4, updateRevision: b, updatedReplicas: %d}}"
	rolling := func(age time.Duration, root string, subsets ...string) bool {
		o := owners{owned: map[uid][]identified{}}
		top := builtInPaths.slimTarget(parse(t, root)).(*target)
		parents := []uid{top.uid, top.uid}
		for i, text := range subsets {
			subset := builtInPaths.slimTarget(parse(t, text)).(*target)
			subset.owner, parents[i] = top.uid, subset.uid
			o.replace(nil, subset)
		}
		for i, parent := range parents {
			p := NewPod(podAt(0, 0, true, 0))
			p.uid, p.owner, p.revision = uid(i+1), parent, fmt.Sprint("revision-", i)
			o.replace(nil, p)
		}
		_, rollingOut := o.podsOf(top, created.Add(age))
		return rollingOut
	}
	const united = "{kind: UnitedDeployment, metadata: {uid: u}}"
	done := func(uid string) string { return fmt.Sprintf(statefulSet, uid, "{}", 4) }
	for name, c := range map[string]struct{ got, want bool }{
		"OnDelete":                       {rolling(0, fmt.Sprintf(statefulSet, "s", "{type: OnDelete}", 1)), false},
		"a partition that is reached":    {rolling(0, fmt.Sprintf(statefulSet, "s", "{rollingUpdate: {partition: 2}}", 2)), false},
		"a partition that is not":        {rolling(0, fmt.Sprintf(statefulSet, "s", "{rollingUpdate: {partition: 2}}", 1)), true},
		"subsets at rest":                {rolling(0, united, done("a"), done("b")), false},
		"a subset that is rolling out":   {rolling(0, united, done("a"), fmt.Sprintf(statefulSet, "b", "{}", 1)), true},
		"an unknown kind making pods":    {rolling(time.Minute, united), true},
		"an unknown kind at rest":        {rolling(time.Hour, united), false},
		"a Deployment ahead of its pods": {rolling(time.Hour, "{kind: Deployment, metadata: {uid: d}}"), true},
	} {
		if c.got != c.want {
			t.Errorf("%s: rolling out is %v", name, c.got)
		}
	}
}
