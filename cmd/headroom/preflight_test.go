package main

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// scaled is a ScaledObject and its Deployment of two pods. The pod is in flow style, and has a container named app.
func scaled(name, policy, container, pod string) string {
	return fmt.Sprintf(`---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: %[1]s, namespace: shop}
spec: {scaleTargetRef: {name: %[1]s}, minReplicaCount: 2, triggers: [{type: external, metadata: {scalerAddress: "headroom:9090", policy: %[2]q}}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, namespace: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: %[1]s}}
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: "shop/%[1]s:7", resources: {%[3]s}}], %[4]s}}
`, name, policy, container, pod)
}

func sale(floor int) string {
	return fmt.Sprintf("{startup: 1m, windows: [{name: sale, start: 2027-11-11 00:00, duration: 2h, min: %d}]}", floor)
}

func eightfold(signal string) string {
	return fmt.Sprintf("{startup: 1m, signals: [%s], windows: [{name: sale, start: 2027-11-11 00:00, duration: 2h, expect: 8x}]}", signal)
}

func node(name, allocatable, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Node, metadata: {name: %[1]s, labels: {pool: %[1]s}}, spec: {%[3]s}, status: {allocatable: {memory: 64Gi, pods: 110, %[2]s}}}\n", name, allocatable, spec)
}

func runningPod(app, node, more string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %[1]s-%[2]s, namespace: shop, labels: {app: %[1]s}}, "+
		"spec: {nodeName: %[2]q, containers: [{name: app, image: a, resources: {requests: {cpu: 1}}}]}, %[3]s}\n", app, node, more)
}

func quota(spec, used string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: team, namespace: shop}, spec: {%s}, status: {used: {%s}}}\n", spec, used)
}

func preflightOf(t testing.TB, documents string, args ...string) outcome {
	t.Helper()
	return headroom(t, documents, append([]string{"preflight", "--window", "sale", "-f", "-", "--at", "2027-11-08T00:00:00Z"}, args...)...)
}

func TestPreflight(t *testing.T) {
	const (
		oneCPU  = "requests: {cpu: 1, memory: 1Gi}"
		tainted = "taints: [{key: gpu, effect: NoSchedule}]"
	)
	ten, small := scaled("cart", sale(10), oneCPU, ""), node("small", "cpu: 4", "")
	paused := strings.Replace(ten, "namespace: shop}", `namespace: shop, annotations: {autoscaling.keda.sh/paused: "true"}}`, 1)
	for name, c := range map[string]struct{ documents, want string }{
		"it just fits":         {ten + node("a", "cpu: 10", ""), `sale: GO(?s).*10 replicas for 1 object, up from 2, with 10 CPUs and 10 GiB`},
		"a pod is there":       {ten + node("a", "cpu: 10", "") + runningPod("other", "a", ""), `NO-GO(?s).*1 of its 10 new pods do not fit.*add at least 1 node like a`},
		"a pod is Pending":     {ten + node("a", "cpu: 10", "") + runningPod("other", "", ""), `NO-GO`},
		"its own pod is there": {ten + node("a", "cpu: 10", "") + runningPod("cart", "a", ""), `: GO`},
		"a pod has finished":   {ten + node("a", "cpu: 10", "") + runningPod("job", "a", "status: {phase: Succeeded}"), `: GO`},
		"a taint":              {ten + small + node("b", "cpu: 64", tainted), `NO-GO(?s).*6 of its 10`},
		"a toleration":         {scaled("cart", sale(10), oneCPU, "tolerations: [{key: gpu, operator: Exists}]") + node("b", "cpu: 64", tainted), `: GO`},
		"a cordon":             {ten + small + node("b", "cpu: 64", "unschedulable: true"), `NO-GO`},
		"a selector":           {scaled("cart", sale(10), oneCPU, "nodeSelector: {pool: gone}") + small, `NO-GO(?s).*no node is allowed`},
		"GPUs, as limits":      {scaled("cart", sale(3), "limits: {example.com/gpu: 1}", "") + node("a", "cpu: 64, example.com/gpu: 2", ""), `NO-GO(?s).*1 of example.com/gpu`},
		"an init container":    {scaled("cart", sale(3), oneCPU, "initContainers: [{name: i, image: i, resources: {requests: {cpu: 5}}}]") + small, `NO-GO(?s).*add larger ones`},
		"only if packed well": {
			scaled("cart", sale(4), oneCPU, "") + scaled("pay", sale(1), "requests: {cpu: 3}", "") + node("a", "cpu: 6", "") + node("b", "cpu: 4", ""),
			`NO-GO(?s).*only if the scheduler packs them well`,
		},
		"an unchecked rule":     {scaled("cart", sale(3), oneCPU, "runtimeClassName: kata") + small, `: GO(?s).*warning.*not checked: runtime class`},
		"an image":              {ten + node("a", "cpu: 10", ""), `: GO(?s).*warning +shop/cart +images .*not listed on 1 of`},
		"a quota that is exact": {ten + quota("hard: {requests.cpu: 10}", "requests.cpu: 2"), `: GO`},
		"a quota for two":       {ten + scaled("pay", sale(10), oneCPU, "") + quota("hard: {cpu: 19}", "cpu: 4"), `NO-GO, with 2 objects(?s).*need it to be 20`},
		"a quota of pods":       {ten + quota("hard: {count/pods: 9}", "count/pods: 2"), `NO-GO(?s).*need it to be 10`},
		"a quota out of scope":  {ten + quota("hard: {pods: 1}, scopes: [BestEffort]", ""), `: GO`},
		"a quota of limits":     {ten + quota("hard: {limits.cpu: 99}", ""), `NO-GO(?s).*refuses pods that do not set it`},
		"a LimitRange": {
			scaled("cart", sale(3), "", "") + small + "---\n{apiVersion: v1, kind: LimitRange, metadata: {name: l, namespace: shop}, spec: {limits: [{type: Container, default: {cpu: 2}}]}}",
			`NO-GO(?s).*each takes 2 of cpu`,
		},
		"a maximum":       {scaled("cart", sale(140), oneCPU, ""), `NO-GO(?s).*bounds.*raise it to 140.*Not checked: nodes`},
		"a pause":         {paused, `NO-GO(?s).*blocks +shop/cart +paused`},
		"no startup time": {strings.Replace(ten, "startup: 1m, ", "", 1), `NO-GO(?s).*blocks +shop/cart +startup`},
		"no usual peak":   {scaled("cart", eightfold("{name: qps, total: q, perReplica: 1}"), "", ""), `NO-GO(?s).*reading +qps.usual`},
		"too few partitions": {
			scaled("cart", eightfold("{name: jobs, backlog: 0, arrivalRate: 500, perReplica: 100, drainWithin: 5m, partitions: 12}"), "", ""), `NO-GO(?s).*40 consumers`,
		},
		"a short lead":      {strings.Replace(ten, "min: 10", "min: 10, lead: 30s", 1), `NO-GO(?s).*a lead of 30s`},
		"a nightly ceiling": {strings.Replace(ten, "windows: [", "windows: [{name: night, start: '23:00', end: '06:00', max: 5}, ", 1), `: GO(?s).*warning.*night limits it to 5`},
		"a shadow":          {ten + scaled("pay", strings.Replace(sale(9), "{", "{shadow: true, ", 1), "", ""), `: GO(?s).*warning +shop/pay.*shadow`},
		"a sidecar": {
			scaled("cart", sale(4), "requests: {cpu: 1500m}", "") + node("a", "cpu: 9", "") + strings.Replace(runningPod("cart", "a", ""), "name: app", "name: mesh", 1),
			`: GO(?s).*with 10 CPUs`,
		},
		"a DaemonSet": {
			ten + node("a", "cpu: 2", "") + strings.Replace(runningPod("logs", "a", ""), "labels:", "ownerReferences: [{kind: DaemonSet}], labels:", 1), `NO-GO(?s).*at least 9 nodes`,
		},
		"a pinned node":             {scaled("cart", sale(10), oneCPU, "nodeName: small") + small + node("b", "cpu: 64", ""), `NO-GO`},
		"pods that cannot start":    {ten + runningPod("cart", "a", "status: {containerStatuses: [{state: {waiting: {reason: ImagePullBackOff}}}]}"), `NO-GO(?s).*ImagePullBackOff`},
		"a quota with no status":    {ten + strings.Replace(quota("hard: {cpu: 9}", ""), "used: {}", "", 1), `NO-GO(?s).*need it to be 10`},
		"another namespace's quota": {ten + strings.Replace(quota("hard: {cpu: 1}", ""), "shop", "pay", 1), `: GO(?s).*no ResourceQuota in shop`},
		"a LimitRange's max": {
			ten + "---\n{apiVersion: v1, kind: LimitRange, metadata: {name: l, namespace: shop}, spec: {limits: [{type: Container, max: {cpu: 500m}}]}}", `NO-GO(?s).*at most 500m`,
		},
		"an override": {
			ten + "---\n{apiVersion: headroom.headroom.github.io/v1alpha1, kind: Override, metadata: {name: inc, namespace: shop}, spec: {until: 2027-11-11T03:00:00Z, reason: r, factor: 2}}",
			`: GO(?s).*20 replicas`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := preflightOf(t, c.documents)
			if wantMatches(t, got.stdout+got.stderr, c.want); (got.code == 1) != strings.Contains(c.want, "NO-GO") {
				t.Errorf("exit %d", got.code)
			}
		})
	}
}

func TestPreflightNamesWhatItCannotUse(t *testing.T) {
	ten := scaled("cart", sale(10), "", "")
	wantMatches(t, preflightOf(t, ten, "--window", "sael").stderr, `no object has a window.*did you mean sale`)
	wantMatches(t, preflightOf(t, ten, "--at", "2028-01-01T00:00:00Z").stderr, `no opening left`)
	wantMatches(t, preflightOf(t, ten+node("a", "cpu: lots", "")).stderr, `:15: Node a has a quantity`)
	wantMatches(t, preflightOf(t, scaled("cart", sale(10), "requests: {cpu: -4}", "")).stderr, `-4 of cpu, which is negative`)
	wantMatches(t, preflightOf(t, ten+"---\nkind: List\nitems: []\nkind: List\nitems: []\n").stderr, `--- between two lists`)
	wantMatches(t, preflightOf(t, scaled("cart", eightfold("{name: qps, total: q, perReplica: 1}"), "", ""), "--reserve").stderr, `floor is in doubt`)
}

func TestPreflightDoubtsAUsualPeakThatTodaysLoadDwarfs(t *testing.T) {
	got := preflightOf(t, scaled("cart", eightfold("{name: qps, total: q, perReplica: 100}"), "", ""), "--set", "qps=985", "--set", "qps.usual=1")
	wantMatches(t, got.stdout, `NO-GO(?s).*the load is 985 already`)
}

func TestABudgetThatWouldBeEnoughAllowsForTheOtherFixes(t *testing.T) {
	policy := strings.Replace(sale(140), "{", "{budgets: [{name: db, connections: {perReplica: 10, max: 500}}], ", 1)
	wantMatches(t, preflightOf(t, scaled("cart", policy, "", "")).stdout, "raise it to 140", "1,400 connections would be enough")
}

func TestPrepullAndReserveFollowTheWorkloadsPlacement(t *testing.T) {
	documents := scaled("cart", sale(10), "requests: {cpu: 2}", "nodeSelector: {pool: a}, imagePullSecrets: [{name: registry}]") +
		scaled("other", "{signals: [{name: s, total: 1, perReplica: 1}]}", "", "") + node("a", "cpu: 8", "") + runningPod("cart", "a", "")
	prepull, reserve := preflightOf(t, documents, "--prepull").stdout, preflightOf(t, documents, "--reserve").stdout
	wantMatches(t, prepull, "kind: DaemonSet", "namespace: shop", "image: shop/cart:7", "pool: a", "name: registry")
	wantMatches(t, reserve, "kind: PriorityClass", "replicas: 9", `cpu: "2"`, "pool: a")
	if strings.Contains(prepull+reserve, "other") {
		t.Errorf("an object with no window is in:\n%s%s", prepull, reserve)
	}
}

// BenchmarkPreflight reads 5,000 objects, their 10,000 pods and 1,000 nodes from files, and compares that with a tenth of each.
func BenchmarkPreflight(b *testing.B) {
	timed := func(objects int) time.Duration {
		var documents strings.Builder
		for i := range objects {
			name := fmt.Sprint("app-", i)
			documents.WriteString(scaled(name, sale(4+i%13), fmt.Sprintf("requests: {cpu: %dm, memory: 1Gi}", 250+i%7*125), ""))
			for j := range 2 {
				documents.WriteString(runningPod(name, fmt.Sprint("node-", (i+j)%(objects/5)), ""))
			}
			if i%5 == 0 {
				documents.WriteString(node(fmt.Sprint("node-", i/5), "cpu: 64", ""))
			}
		}
		began := time.Now()
		wantMatches(b, preflightOf(b, documents.String()).stdout[:200], `sale: GO`)
		return time.Since(began)
	}
	for b.Loop() {
		tenth, whole := timed(500), timed(5000)
		b.ReportMetric(whole.Seconds(), "s")
		b.ReportMetric(whole.Seconds()/tenth.Seconds(), "x-tenth")
	}
}
