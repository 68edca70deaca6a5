package trial

import (
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/status"
)

// --set replaces a query before it is read for a file, and after it is read on a server.
func TestSetIsTheSameForFilesAndForLiveObjects(t *testing.T) {
	const object = `{kind: ScaledObject, metadata: {name: app}, spec: {scaleTargetRef: {name: app}, minReplicaCount: 1,
  triggers: [{type: external, metadata: {scalerAddress: "headroom:9090", policy: "{
    signals: [{name: qps, total: sum(qps), perReplica: 100}],
    budgets: [{name: db, capacity: 6000, accesses: 3}]}"}}]}}`
	noon := time.Date(2026, 11, 11, 12, 0, 0, 0, time.UTC)
	c, err := config.Parse("")
	if err != nil {
		t.Fatal(err)
	}
	file, err := manifest.Read("app.yaml", strings.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	decided := func(set ...string) []*status.Status {
		statuses, err := (&Offline{Set: set}).Decide(t.Context(), c, nil, []*manifest.File{file}, noon)
		if err != nil {
			t.Fatal(err)
		}
		return statuses
	}

	for flags, want := range map[string]int{
		"qps=1500":                       15,
		"qps=1500 app:qps.perReplica=50": 30,
		"app:qps=3000 qps=100":           20, // the object's own, and then its budget
		"qps=1500 db.capacity=3000":      10,
		"qps=1500 qps.perReplica=0":      1, // an impossible reading holds the count
	} {
		set := strings.Fields(flags)
		live := decided()
		written := live[0].Policy
		if err := Set(live, set); err != nil {
			t.Fatal(err)
		}
		status.Settle(live, noon)
		onServer, fromFile := live[0].Decision.Desired, decided(set...)[0].Decision.Desired
		if onServer != want || fromFile != want {
			t.Errorf("%s: %d on a server and %d from a file, want %d", flags, onServer, fromFile, want)
		}
		if query := live[0].Proto().GetReadings()[0].GetQuery(); query != "sum(qps)" {
			t.Errorf("%s: the live reading shows the query %q", flags, query)
		}
		if written.Signals[0].Main.Query == nil {
			t.Errorf("%s changed the live policy", flags)
		}
	}
}
