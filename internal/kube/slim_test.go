package kube

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/headroom/headroom/pkg/hpa"
)

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	var value any
	u := new(unstructured.Unstructured)
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	if err := recast(value, u); err != nil {
		t.Fatal(err)
	}
	return u
}

func TestWhenATargetIsRollingOut(t *testing.T) {
	for text, want := range map[string]bool{
		"{kind: Deployment, status: {replicas: 5, updatedReplicas: 5}}":          false,
		"{kind: Deployment, status: {replicas: 6, updatedReplicas: 2}}":          true,
		"{kind: Rollout, status: {stableRS: a, currentPodHash: a}}":              false,
		"{kind: Rollout, status: {stableRS: a, currentPodHash: b}}":              true,
		"{kind: Rollout, status: {stableRS: a, currentPodHash: b, abort: true}}": false,
	} {
		if got := builtInPaths.slimTarget(parse(t, text)).(*target).state.RollingOut; got != want {
			t.Errorf("%s: %v", text, got)
		}
	}
}

func TestAnHPAsOwnToleranceAndPoliciesAreRead(t *testing.T) {
	h := slimHPA(parse(t, `{kind: HorizontalPodAutoscaler, status: {lastScaleTime: "2026-06-15T04:00:00Z"},
  spec: {behavior: {scaleUp: {tolerance: 50m, selectPolicy: Min, policies: [{type: Pods, value: 2, periodSeconds: 60}]}}}}`)).(*autoscaler)
	if up := h.behavior.Up; *up.Tolerance != 0.05 || up.Select != hpa.SelectMin || up.Policies[0] != (hpa.Policy{Value: 2, Period: time.Minute}) || h.lastScaled.IsZero() {
		t.Errorf("got %+v", h.behavior)
	}
	if h := slimHPA(parse(t, "{kind: HorizontalPodAutoscaler}")).(*autoscaler); h.behavior != nil {
		t.Error("no behavior must stay none: it selects the HPA's older rules")
	}
}

func TestAnotherScalersMetadataIsNotKept(t *testing.T) {
	o := slimObject(parse(t, `{kind: ScaledObject, metadata: {name: a, annotations: {autoscaling.keda.sh/paused-replicas: "0"}},
  spec: {maxReplicaCount: 7, triggers: [{type: redis, metadata: {password: hunter2}}, {type: external, metadata: {profile: web}}]}}`)).(*scaledObject)
	if kept := fmt.Sprint(o.Spec.Triggers); o.err != nil || strings.Contains(kept, "hunter2") || !strings.Contains(kept, "web") || !o.Paused() || o.HPA().Max != 7 {
		t.Errorf("got %+v", o.ScaledObject)
	}
}

func TestPodsAreFoundByOwnerAndTeachTheStartup(t *testing.T) {
	o := owners{owned: map[uid][]identified{}}
	o.replace(nil, &target{identity: identity{Name: "d", uid: hashUID("d"), owner: hashUID("operator")}})
	o.replace(nil, &identity{Name: "rs", uid: hashUID("rs"), owner: hashUID("d")})
	add := func(name string, took time.Duration, edit func(*corev1.Pod)) *corev1.Pod {
		p := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(created), OwnerReferences: []metav1.OwnerReference{{UID: "rs", Controller: new(true)}}}}
		p.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(created.Add(took))}}
		edit(p)
		o.replace(nil, slimPod(p))
		return p
	}
	add("quick", time.Minute, func(*corev1.Pod) {})
	add("slow", 6*time.Minute, func(*corev1.Pod) {})
	add("flapped", 72*time.Hour, func(*corev1.Pod) {})
	add("restarted", 40*time.Minute, func(p *corev1.Pod) { p.Status.ContainerStatuses = []corev1.ContainerStatus{{RestartCount: 1}} })
	add("evicted", 30*time.Minute, func(p *corev1.Pod) { p.Status.Phase = corev1.PodFailed })
	add("a stranger's", 30*time.Minute, func(p *corev1.Pod) { p.OwnerReferences[0].UID = "other" })
	o.replace(slimPod(add("deleted", 30*time.Minute, func(*corev1.Pod) {})), nil)
	orphan := add("orphaned", 30*time.Minute, func(*corev1.Pod) {})
	owned := slimPod(orphan)
	orphan.OwnerReferences = nil
	o.replace(owned, slimPod(orphan))

	pods, _ := o.podsOf(&target{identity: identity{uid: hashUID("operator")}}, created)
	if startup, slowest := learnStartup(pods); len(pods) != 4 || startup != 6*time.Minute || slowest != startup {
		t.Errorf("%d pods, and a startup of %v, or at the slowest %v", len(pods), startup, slowest)
	}
}
