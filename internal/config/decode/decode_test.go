package decode_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/hpa"
)

var owner = decode.Owner{Namespace: "shop", Name: "app", Target: "app"}

func TestAPolicyPastALimitIsRefused(t *testing.T) {
	for want, text := range map[string]string{
		"the limit is 65,536":      strings.Repeat("#", 64<<10+1),
		"nested more than 32":      strings.Repeat("[", 40) + strings.Repeat("]", 40),
		"deep":                     "a: &a [*a]",
		"the limit is 32":          "signals: [" + strings.Repeat("{},", 33) + "]",
		"the limit is 16,384":      "signals: [{name: a, perReplica: 1, total: " + strings.Repeat("q", 16<<10+1) + "}]",
		"more problems follow":     "windows: [" + strings.Repeat("{},", 128) + "]",
		"a second YAML document":   "a: 1\n---\nb: 2",
		"longer than the limit of": "warmup: 200y",
	} {
		if _, err := new(decode.Platform).Trigger(owner, map[string]string{"policy": text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// Whatever the decoder accepts can be decided, and whatever it salvages gives a hold.
func FuzzPolicy(f *testing.F) {
	f.Add(`{profile: web, warmup: 150s, scaleDown: {for: 1h}, signals: [{name: qps, headroom: null, spare: 2}, {name: p, level: 0.9, above: 0.4, step: 50%}]}`)
	f.Add(`{signals: [{name: q, backlog: 1e300, arrivalRate: 800, perReplica: 1e-9, drainWithin: 10m, partitions: 6, processedRate: 3}],
  budgets: [{name: db, accesses: 3, rateLimited: true, classes: [{name: p, share: 2%, factor: 3}], connections: {perReplica: 5}, holdWhen: {level: 1, above: 2}}]}`)
	f.Add("timezone: Asia/Shanghai\nsignals: [&a {name: c, podUsage: {metric: m, default: 3}, target: 80}, {<<: *a, name: d}]\nwindows: [{name: w, start: 0 2 * * 7, end: '9:30', days: Sun, min: 4, ramp: 1h}]")
	f.Add(`{signals: [{name: t, total: 5, perReplica: 2}], windows: [{name: s, calendar: sale, expect: {t: 40}, headroom: 50%}], budgets: [{name: own, capacity: 9, reserved: [{name: a, amount: 1}], accesses: 1}]}`)
	c, err := config.Parse(`
metrics: [{name: m, query: q, match: {namespace: "${namespace}"}}]
profiles: [{name: web, policy: {signals: [{name: qps, total: 900, perReplica: 100, headroom: 30%}]}}]
calendar: [{name: sale, start: "11:00", duration: 2h}]
budgets: [{name: db, capacity: 3600, connections: {max: 100}}]`)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		o := decide.Observation{Now: time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC), HPA: hpa.Spec{Min: 1, Max: 100}, Target: decide.Target{Replicas: 10, Running: 10}}
		p, err := c.Platform.Trigger(owner, map[string]string{"policy": text})
		if err != nil {
			p, o.Target.Frozen = decode.Salvage(err), true
		}
		o.Readings = decide.Constants(p)
		d := decide.Decide(p, o)
		if d.Desired < 1 || d.Desired > 100 || math.IsNaN(d.Reported) {
			t.Errorf("%d replicas, reported as %v", d.Desired, d.Reported)
		}
		for _, step := range d.Steps {
			if reason := step.Reason.String(); reason == "" || strings.Contains(reason, "%!") {
				t.Errorf("%s has the reason %q", step.Rule.String(), reason)
			}
		}
	})
}
