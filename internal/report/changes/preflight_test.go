package changes_test

import (
	"strings"
	"testing"
	"time"
)

func TestAPromoIsCheckedADayAndAnHourAheadAndOnceEach(t *testing.T) {
	inWorld(t, func(w *world) {
		const sale = "startup: 1m\nwindows: [{name: sale, start: 2000-01-02 00:05, duration: 1h, min: 20}]\n"
		w.deploy("cart", 1, sale+"budgets: [{name: db, connections: {perReplica: 10, max: 100}}]")
		first := w.start(true)
		w.pass(7 * time.Minute)
		if item := w.expect("preflight")[0]; !item.NoGo || !strings.Contains(item.Detail.String(), "200 connections would be enough") {
			t.Errorf("a day ahead: %+v", item)
		}
		first.stop()
		w.start(true)
		w.pass(10 * time.Minute)
		w.expect()
		w.expectEvents("Warning PreflightFailed: window sale starts in")

		w.deploy("cart", 1, sale)
		time.Sleep(22*time.Hour + 45*time.Minute)
		w.pass(20 * time.Minute)
		if item := w.expect("preflight")[0]; item.NoGo || !strings.Contains(item.Detail.String(), "starts in 1h with a floor of 20 replicas") {
			t.Errorf("an hour ahead: %+v", item)
		}
	})
}

func TestARecurringWindowIsMentionedOnlyIfItIsAtRisk(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deploy("fine", 1, "{startup: 1m, windows: [{name: rush, start: '01:05', duration: 1h, min: 20}]}")
		w.deploy("capped", 1, "{startup: 1m, windows: [{name: rush, start: '01:05', duration: 1h, min: 200}]}")
		w.start(true)
		w.pass(20 * time.Minute)
		if item := w.expect("preflight")[0]; item.Object.Metadata.Name != "capped" {
			t.Errorf("got %+v", item)
		}
	})
}
