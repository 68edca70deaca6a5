package main

import (
	"strings"
	"testing"
)

func TestServedNamesATotal(t *testing.T) {
	for name, want := range map[string]string{
		"qps":            "",
		"checkout:qps":   "",
		"qsp":            "did you mean qps?",
		"qps.perReplica": "is not a total signal",
	} {
		out, errs, status := runSimulate(t, "", append([]string{"--served", name}, rehearsedPromo...)...)
		if !strings.Contains(errs, want) || (status == 0) != (want == "") || strings.Contains(out, "is assumed") {
			t.Errorf("--served %s exits with %d, and says:\n%s%s", name, status, out, errs)
		}
	}
}

func TestExplainSaysThatAServerWouldWaitAfterADrop(t *testing.T) {
	for qps, isNoted := range map[string]bool{"qps=0": true, "qps=1500": false} {
		var out strings.Builder
		args := []string{"explain", "-f", rehearsals + "goal.yaml", "--replicas", "18", "--set", qps}
		run(t.Context(), args, nil, &out, &out)
		if strings.Contains(out.String(), "scaleDown.afterDrop") != isNoted {
			t.Errorf("with %s it prints:\n%s", qps, &out)
		}
	}
}
