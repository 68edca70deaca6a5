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
