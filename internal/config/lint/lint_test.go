package lint_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/lint"
	"github.com/headroom/headroom/internal/config/manifest"
)

const qps = "signals: [{name: qps, total: 500, perReplica: 100}]\n"

// A pitfall is part of a spec, a policy, and a piece of the one warning that they give, if any.
type pitfall struct{ spec, policy, want string }

func check(t *testing.T, pitfalls []pitfall) {
	t.Helper()
	c, err := config.Parse("budgets: [{name: db, capacity: 3600}]")
	if err != nil {
		t.Fatal(err)
	}
	for _, pitfall := range pitfalls {
		file, err := manifest.Read("app.yaml", strings.NewReader(fmt.Sprintf(`{kind: ScaledObject, metadata: {name: app}, spec: {scaleTargetRef: {name: app}, %s,
  advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleDown: {stabilizationWindowSeconds: 0}}}},
  triggers: [{type: external, metadata: {scalerAddress: "headroom:9090", policy: %q}}]}}`, pitfall.spec, pitfall.policy)))
		r := lint.Check([]*manifest.File{file}, &c.Platform, time.Date(2026, 6, 15, 0, 0, 0, 0, time.UTC))
		if err != nil || r.Triggers != 1 || len(r.Errors) > 0 {
			t.Fatalf("%s: got %v and %+v", pitfall.spec, err, r)
		}
		if len(r.Warnings) != min(len(pitfall.want), 1) || !strings.Contains(fmt.Sprint(r.Warnings), pitfall.want) {
			t.Errorf("%s: got %v, want %q", pitfall.spec, r.Warnings, pitfall.want)
		}
	}
}

func TestAFallbackThatCanLowerTheCount(t *testing.T) {
	check(t, []pitfall{
		{"fallback: {failureThreshold: 3, replicas: 0, behavior: currentReplicasIfHigher}", qps, "with fallback.replicas: 0"},
		{"fallback: {failureThreshold: 3, replicas: 0, behavior: currentReplicas}, minReplicaCount: 2, idleReplicaCount: 0", qps, "with fallback.replicas: 0"},
		{"fallback: {failureThreshold: 3, replicas: 0, behavior: currentReplicas}", qps + "shadow: true", "with fallback.replicas: 0"},
		{"fallback: {failureThreshold: 3, replicas: 0, behavior: currentReplicas}, minReplicaCount: 2", qps, ""},
		{"fallback: {failureThreshold: 3, replicas: 0}, minReplicaCount: 2", qps, "a static fallback can lower the count to 0"},
		{"fallback: {failureThreshold: 3, replicas: 5, behavior: currentReplicasIfLower}", qps, "currentReplicasIfLower can lower the count to 5"},
		{"fallback: {failureThreshold: 3, replicas: 5, behavior: currentReplicasIfHigher}", qps, ""},
	})
}

func TestAFallbackThatCanOverdrawASharedBudget(t *testing.T) {
	const member = qps + "budgets: [{name: db, accesses: 3}]\n"
	check(t, []pitfall{
		{"fallback: {failureThreshold: 3, replicas: 9, behavior: currentReplicasIfHigher}, minReplicaCount: 2", member, "outside the shared budget db, which can overdraw it; lower fallback.replicas to 2"},
		{"fallback: {failureThreshold: 3, replicas: 2, behavior: currentReplicasIfHigher}, minReplicaCount: 2", member, ""},
		{"fallback: {failureThreshold: 3, replicas: 1, behavior: currentReplicasIfHigher}", member, ""},
		{"fallback: {failureThreshold: 3, replicas: 9, behavior: currentReplicas}", member, ""},
		{"fallback: {failureThreshold: 3, replicas: 9, behavior: currentReplicasIfHigher}", member + "shadow: true", ""},
		{"fallback: {failureThreshold: 3, replicas: 9, behavior: currentReplicasIfHigher}", qps + "budgets: [{name: own, capacity: 900, accesses: 3}]", ""},
	})
}

func TestAStartThatOutlastsTheCooldown(t *testing.T) {
	check(t, []pitfall{
		{"minReplicaCount: 0", qps + "startup: 10m", "startup (10m) is longer than cooldownPeriod (5m)"},
		{"minReplicaCount: 2, idleReplicaCount: 0, cooldownPeriod: 30", qps + "startup: 1m", "cooldownPeriod (30s)"},
		{"cooldownPeriod: 600", qps + "startup: 10m", ""},
		{"minReplicaCount: 1", qps + "startup: 10m", ""},
		{"minReplicaCount: 0", "{startup: 10m, windows: [{name: day, start: '9:00', end: '17:00', min: 4}]}", ""},
	})
}

func TestAWindowThatDaylightSavingAlwaysSkips(t *testing.T) {
	const window = "windows: [{name: w, start: '15 2 8-14 3 *', days: Sun, end: '2:45', min: 4}]\n"
	check(t, []pitfall{
		{"minReplicaCount: 1", window + "timezone: America/New_York", "window w never opens"},
		{"minReplicaCount: 1", window + "timezone: Asia/Shanghai", ""},
	})
}

func TestFiguresThatDoNotMeanWhatTheirKeysNeed(t *testing.T) {
	total := func(load, perReplica string) string {
		return fmt.Sprintf("signals: [{name: qps, total: '%s', perReplica: '%s'}]\n", load, perReplica)
	}
	const one, sale = "minReplicaCount: 1", "windows: [{name: sale, start: 2030-01-01 20:00, duration: 2h, min: 13}]\n"
	check(t, []pitfall{
		{one, total("max(histogram_quantile(0.9, rate(took_bucket[1m])))", "2"), "looks like a latency"},
		{one, total("sum(rate(took_seconds_sum[1m])) / sum(rate(took_seconds_count[1m]))", "2"), "looks like a latency"},
		{one, total("sum(rate(took_seconds_count[1m]))", "2"), ""},
		{one, total("sum(rate(took_seconds_sum[1m]))", "2"), ""},
		{one, total("q", "avg(rate(requests_total[5m]))"), "looks like the throughput"},
		{one, total("q", "8 * sum(rate(took_seconds_count[5m])) / sum(rate(took_seconds_sum[5m]))"), ""},
		{one, qps + sale + "budgets: [{name: db, accesses: 3}]", "can never allow more than 12"},
		{one, qps + sale + "budgets: [{name: db, accesses: 2, classes: [{name: poison, share: q, factor: 9}]}]", ""},
		{one, qps + sale + "budgets: [{name: own, capacity: q, accesses: 3}]", ""},
		{one, qps + sale + "budgets: [{name: own, connections: {max: 120, perReplica: 10}}]", "can never allow more than 12"},
		{one, qps + "budgets: [{name: own, capacity: 600, reserved: 700, accesses: 3}]", "reserves all of its capacity"},
		{one, qps + "budgets: [{name: own, capacity: 600, accesses: 3, measured: sum(calls_total)}]", "looks like a counter"},
		{one, qps + "budgets: [{name: own, capacity: 600, accesses: 3, measured: 'db:calls_total:rate1m'}]", ""},
		{one, qps + "budgets: [{name: own, capacity: 600, accesses: 3, measured: 'rate(calls_total[10m])'}]", "over its measuredLag"},
		{one, qps + "budgets: [{name: own, capacity: 600, accesses: 3, measured: 'rate(calls_total[10m])', measuredLag: 11m}]", ""},
	})
}

func TestSettingsThatKEDAWouldRefuseOrIgnore(t *testing.T) {
	check(t, []pitfall{
		{"maxReplicas: 30", qps, "spec.maxReplicas: is not a field of KEDA's, so the API server refuses or drops it; did you mean maxReplicaCount"},
		{"behavior: {scaleUp: {}}", qps, "move it to spec.advanced.horizontalPodAutoscalerConfig.behavior"},
		{"fallback: {replicas: 3, behavior: currentReplicas}", qps, "spec.fallback.failureThreshold: is missing"},
		{"idleReplicaCount: 1, minReplicaCount: 3", qps, "supports only 0"},
		{"idleReplicaCount: 0", qps, "both are 0"},
		{"cooldownPeriod: 60, minReplicaCount: 1", qps, "cooldownPeriod does nothing"},
		{"cooldownPeriod: 60, minReplicaCount: 1, idleReplicaCount: 0", qps, ""},
	})
}
