package main

import (
	"strings"
	"testing"
)

// statefulSet is like scaled, with more keys in the workload's spec.
func statefulSet(policy, spec string) string {
	return strings.NewReplacer(
		"scaleTargetRef: {", "scaleTargetRef: {kind: StatefulSet, ",
		"kind: Deployment", "kind: StatefulSet",
		"  replicas: 2\n", "  replicas: 2\n  "+spec+"\n",
	).Replace(scaled("cart", policy, "requests: {cpu: 1}", ""))
}

func TestPreflightCountsPodsThatStartInTurn(t *testing.T) {
	const parallel = "podManagementPolicy: Parallel"
	withKeys := func(keys string) string { return strings.Replace(sale(16), "min: 16", "min: 16, "+keys, 1) }
	for name, c := range map[string]struct{ documents, at, want string }{
		"the lead is worked out": {statefulSet(sale(16), ""), "2027-11-10T12:00:00Z", `sale: GO`},
		"a lead for one pod":     {statefulSet(withKeys("lead: 3m"), ""), "2027-11-10T12:00:00Z", `NO-GO(?s).*take 14m`},
		"the same, in parallel":  {statefulSet(withKeys("lead: 3m"), parallel), "2027-11-10T12:00:00Z", `sale: GO`},
		"a long ramp":            {statefulSet(withKeys("lead: 3m, ramp: 20m"), ""), "2027-11-10T12:00:00Z", `sale: GO`},
		"a short ramp":           {statefulSet(withKeys("lead: 3m, ramp: 2m"), ""), "2027-11-10T12:00:00Z", `NO-GO`},
		"too late":               {statefulSet(sale(16), ""), "2027-11-10T23:55:00Z", `NO-GO(?s).*one at a time`},
		"in time, in parallel":   {statefulSet(sale(16), parallel), "2027-11-10T23:55:00Z", `sale: GO`},
	} {
		t.Run(name, func(t *testing.T) { wantMatches(t, preflightOf(t, c.documents, "--at", c.at).stdout, c.want) })
	}
}

func TestExplainOpensAFloorEarlierForPodsThatStartInTurn(t *testing.T) {
	for spec, want := range map[string]string{
		"podManagementPolicy: Parallel": `"desiredReplicas":\s*2\b`,
		"":                              `"desiredReplicas":\s*16\b`,
	} {
		documents := statefulSet(sale(16), spec)
		out := headroom(t, documents, "explain", "-f", "-", "--at", "2027-11-10T23:46:00Z", "-o", "json")
		wantMatches(t, out.stdout, want)
	}
}
