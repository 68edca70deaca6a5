package config

import (
	"strings"
	"testing"
)

func TestEveryFaultComesAtOnceWithNoCredential(t *testing.T) {
	_, err := Parse(`
interval: 15
soruces: []
stateName: Blue
sources:
  - {name: a, url: "alice:hunter2@prometheus"}
  - {name: b, url: "http://127.0.0.1:9", http: {authorization: hunter2}}
metrics: [{name: m, query: q, match: {app: "${app}"}}]
profiles: [{name: web, policy: {signals: [{name: qps, headrom: 30%}]}}]
budgets: [{name: db, members: [{weight: 0}]}]
calendar: [{name: sale, start: 2026-02-30 00:00, duration: 1h}]`)
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Fatalf("got %v", err)
	}
	for _, want := range []string{"15s", "did you mean sources", "stateName", "sources[0].url", "sources[1].http", "metrics[0].match: ${app}",
		"profiles[0].policy.signals[0].headrom", "budgets[0].capacity", "budgets[0].members[0].weight", "calendar[0].start"} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%q is not in:\n%v", want, err)
		}
	}
}
