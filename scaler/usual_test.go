package scaler

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/engine/status"
)

func (f *lunchFleet) withSale() *Scaler {
	f.policy = "{signals: [{name: qps, total: {metric: qps}, perReplica: 100}], windows: [{name: sale, start: 2026-11-11 11:00, duration: 3h, expect: 1.5x}]}"
	return f.start("cart", "search")
}

func wantFloors(t *testing.T, statuses []*status.Status, want ...int) {
	t.Helper()
	for i, st := range statuses {
		if st.Decision.Desired != want[i] {
			t.Errorf("want %d replicas: %v", want[i], st.Proto())
		}
	}
}

func TestUsualPeaksComeFromOneHistoryAndOutlastAFailover(t *testing.T) {
	f := newLunchFleet(t)
	alone := f.withSale()
	alone.Remove("shop", "search")
	_, forOne := f.pass(alone, time.Minute)

	s := f.withSale()
	statuses, ranges := f.pass(s, time.Minute)
	if wantFloors(t, statuses, 45, 90); ranges != forOne {
		t.Errorf("%d range queries for two objects, and %d for one", ranges, forOne)
	}
	if _, ranges = f.pass(s, 20*time.Minute); ranges != 0 {
		t.Errorf("%d range queries once the figures are fixed", ranges)
	}

	f.refuse = true
	successor := f.withSale()
	successor.Resume(s.Records())
	statuses, _ = f.pass(successor, 15*time.Second)
	wantFloors(t, statuses, 45, 90)
}

func TestTooFewDaysHoldTheCountAndSayWhy(t *testing.T) {
	f := newLunchFleet(t)
	f.since, f.replicas = f.now.AddDate(0, 0, -3), 25
	statuses, _ := f.pass(f.withSale(), time.Minute)
	wantFloors(t, statuses, 25, 25)
	if got := fmt.Sprint(statuses[0].Proto().GetWarnings()); !strings.Contains(got, "qps.usual is unknown: 2 of the 15 days") {
		t.Errorf("got %s", got)
	}
}

func TestAHistoryOfZerosIsNoUsualPeak(t *testing.T) {
	f := newLunchFleet(t)
	f.zeroUntil, f.replicas = f.now.Add(-time.Hour), 25
	statuses, _ := f.pass(f.withSale(), time.Minute)
	wantFloors(t, statuses, 25, 25)
}
