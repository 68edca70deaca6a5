package main

import (
	"fmt"
	"strings"
	"testing"
)

func scaledObject(spec, trigger, policy string) string {
	return fmt.Sprintf(`kind: ScaledObject
metadata: {name: app, namespace: shop}
spec:
  scaleTargetRef: {name: app}
  %s
  triggers:
    - type: external
      metadata: {scalerAddress: "headroom:9090", policy: %q}
    %s
`, spec, policy, trigger)
}

func TestValidateWarnsOfEachTrap(t *testing.T) {
	const qps = "signals: [{name: qps, total: q, perReplica: 100}]\n"
	const budget = qps + "budgets: [{name: db, capacity: 900, accesses: 3}]"
	const prompt = "advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: 0}}}}"
	for want, object := range map[string]string{
		"metricType: Value multiplies":    scaledObject("", "  metricType: Value", qps),
		"static fallback":                 scaledObject("fallback: {failureThreshold: 3, replicas: 10}", "", qps),
		`\(cpu\) escapes budget db`:       scaledObject(prompt, "- {type: cpu}", budget),
		"window delays budget db by 5m":   scaledObject("", "", budget),
		"floor of 40, above maxReplica":   scaledObject("maxReplicaCount: 30", "", qps+"windows: [{name: w, start: '1:00', end: '2:00', expect: {qps: 4000}}]"),
		"nothing can wake":                scaledObject("", "", "signals: [{name: cpu, podUsage: q, target: 80}]"),
		"nothing uses warmup":             scaledObject("", "", qps+"warmup: 150s"),
		"in the past: it ended at 2020":   scaledObject("", "", "windows: [{name: w, start: 2020-11-11 20:00, duration: 1h, min: 4}]"),
		"useCachedMetrics":                scaledObject("", "  useCachedMetrics: true", qps),
		"no floor for its lead or ramp":   scaledObject(prompt, "", qps+"windows: [{name: w, start: '1:00', end: '2:00', max: 4, lead: 5m}]"),
		"ceiling of 2, under minReplicaC": scaledObject(prompt+"\n  minReplicaCount: 3", "", "windows: [{name: w, start: '1:00', end: '2:00', max: 2}]"),
	} {
		t.Run(want, func(t *testing.T) {
			got := headroom(t, object, "validate", "-f", "-")
			if got.code != 0 {
				t.Errorf("%+v", got)
			}
			wantMatches(t, got.stdout, "standard input:1: warning: shop/app: .*"+want, "warnings: 1")
		})
	}
}

func TestValidateReportsEveryObjectsErrors(t *testing.T) {
	bad := scaledObject("", "", "signals: [{name: qps, total: 1, perReplica: 0}]")
	list := "kind: List\nitems:\n- " + strings.ReplaceAll(strings.Replace(bad, "name: app,", "name: listed,", 1), "\n", "\n  ")
	got := headroom(t, strings.Join([]string{
		bad, "kind: Service\n", list, strings.Replace(bad, "ScaledObject", "ScaledJob", 1),
		"kind: ScaledObject\nspec: {triggers: [{metadata: {policy: {signals: []}}}]}",
		scaledObject("minReplicaCount: 200", "", "x"),
		"{apiVersion: keda.sh/v1alpha1, kind: scaledobject}", strings.Replace(bad, "external", "External", 1),
	}, "\n---\n"), "validate", "-f", "-")
	if got.code != 1 {
		t.Errorf("exit status %d", got.code)
	}
	wantMatches(t, got.stderr, `:1: shop/app: signals\[0\].perReplica: must be above 0`, "shop/listed: signals",
		"ScaledJob is not supported", `write "policy: \|"`, "minReplicaCount is 200 and maxReplicaCount is 100",
		"did you mean ScaledObject", `"External" takes no policy`)
}

func TestValidateWarnsOfAMaximumUnderTheCountThatRuns(t *testing.T) {
	objects := sized("pay", 100, 100) + sized("cart", 100)
	got := headroom(t, objects, "validate", "-f", "-", "--replicas", "100", "--replicas", "pay=140")
	wantMatches(t, got.stdout, "shop/pay: maxReplicaCount is 100, and 140 run now", "warnings: 1")
}

func TestValidateChecksMultiples(t *testing.T) {
	const once, qps, jobs = "start: 2099-11-11 00:00, duration: 2h", "{name: qps, total: q, perReplica: 1}", "{name: jobs, backlog: q, perReplica: 1, drainWithin: 5m}"
	config := tempFile(t, "headroom.yaml", "sources: [{name: p, url: 'http://127.0.0.1:9'}]\ncalendar: [{name: sale, "+once+", expect: 8x}]")
	for _, c := range []struct{ signal, window, want string }{
		{qps, once + ", expect: 8 X", `errors: 0, warnings: 0`},
		{qps, once + ", expect: {qps: 2.5×}", `errors: 0, warnings: 0`},
		{qps, once + ", expect: 0x", `expect.*write one like 8x`},
		{qps, once + ", expect: {qps: '2,5x'}", `expect.*write one like 8x`},
		{qps, "start: '20:00', duration: 2h, expect: 2x", `warning.*recurs and expects a multiple`},
		{jobs, once + ", expect: {jobs: 8x}", `expect.*no history to multiply`},
		{jobs, "calendar: sale", `warning.*no floor for jobs`},
		{"{name: cpu, podUsage: q, target: 1}", once + ", expect: 8x", `expect.*no total or backlog signal`},
	} {
		got := headroom(t, scaled("cart", "{startup: 1m, signals: ["+c.signal+"], windows: [{name: sale, "+c.window+"}]}", "", ""), "validate", "-f", "-", "--config", config)
		wantMatches(t, got.stdout+got.stderr, c.want)
	}
}

func TestAPolicyUnderAMisspelledKeyIsStillHeadrooms(t *testing.T) {
	got := headroom(t, strings.NewReplacer("policy:", "polcy:", "headroom:9090", "10.0.0.7:80").Replace(sized("pay", 100)), "validate", "-f", "-")
	wantMatches(t, got.stderr, `polcy.*did you mean policy`)
}
