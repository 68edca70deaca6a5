//go:build !race

// The race detector makes sync.Pool drop what it is given, so allocations under it say nothing of the code.

package decode_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/decode"
)

// list repeats a format that takes the entry's number.
func list(n int, format string) string {
	entries := make([]string, n)
	for i := range entries {
		entries[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(entries, ", ")
}

func TestAPolicyCostsLittleOnALargePlatform(t *testing.T) {
	c, err := config.Parse(fmt.Sprintf("sources: [%s]\nmetrics: [%s]\nprofiles: [{name: wide, policy: {windows: [%s]}}]",
		list(1000, "{name: s%d, url: 'http://127.0.0.1:9'}"), list(5000, "{name: m%d, query: q}"), list(128, "{name: w%d, start: '1:00', end: '2:00', min: 1}")))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := c.Platform.Trigger(decode.Owner{}, map[string]string{"policy": "x"}); fmt.Sprint(err) == "" { // loads the messages, once for the process
		t.Fatal("an error has no text")
	}
	longTarget := decode.Owner{Namespace: "shop", Name: "app", Target: strings.Repeat("t", 20_000)}
	for name, tc := range map[string]struct{ policy, want string }{
		"known metrics":        {"signals: [" + list(32, "{name: a%d, total: {metric: m1}, perReplica: {metric: m2}}") + "]", ""},
		"unknown metrics":      {"signals: [" + list(32, "{name: a%d, total: {metric: x}, perReplica: {metric: y}}") + "]", "is not a known metric"},
		"windows on a profile": {"{profile: wide, windows: [" + list(128, "{name: v%d, start: '1:00', end: '2:00', min: 1}") + "]}", ""},
		"placeholders":         {"signals: [{name: a, perReplica: 1, total: {metric: m1, labels: {a: '" + strings.Repeat("${target}", 1000) + "'}}}]", "expand to over 4,096 bytes"},
		"aliases":              {"windows: [{name: w, start: '1:00', end: '2:00', min: 1, days: [&d '" + strings.Repeat("Mon,", 9000) + "Tue'" + strings.Repeat(", *d", 399) + "]}]", "bytes, aliases expanded"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := c.Platform.Trigger(longTarget, map[string]string{"policy": tc.policy})
		runtime.ReadMemStats(&after)
		if (err == nil) != (tc.want == "") || !strings.Contains(fmt.Sprint(err), tc.want) {
			t.Errorf("%s: got %.200v, want %q", name, err, tc.want)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 2<<20 {
			t.Errorf("%s: allocated %d bytes", name, used)
		}
	}
}
