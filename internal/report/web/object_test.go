package web

import (
	"context"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headroom/headroom/pkg/decide"
)

func TestObjectShowsItsStepsDrainAndPods(t *testing.T) {
	s := newSite(t, "")
	s.apply("shop/orders", 8, `{warmup: 2m, startup: 0s, budgets: [{name: db, capacity: 3300, accesses: 3}],
		signals: [{name: orders, backlog: 240000, arrivalRate: 800, perReplica: 100, drainWithin: 10m}]}`)
	pod := func(name string, age time.Duration, ready bool) decide.Pod {
		return decide.Pod{Name: name, Created: s.clock.Add(-age), Started: s.clock.Add(-age), Ready: ready}
	}
	s.targets["shop/orders"] = decide.Target{Replicas: 3, Running: 3, PodsKnown: true, Pods: []decide.Pod{
		pod("pending", 20*time.Second, false), pod("young", 30*time.Second, true), pod("veteran", time.Hour, true),
	}}
	s.get("/object?name=shop/orders").says(
		"Slow drain", "db would need 3,600 accesses/s",
		"3 → 11 Bound by budget/db", "12 signal/orders", "11 budget/db",
		"13m20s until it is empty, against a goal of 10m",
		"Warm 1 Starting or warming 2", "young warm in 1m30s", "pending not ready, 20s old",
		"Permitted rate 1,100/s", "240,000", "3 asked for", "2 ready", "since 10:00 UTC",
	).lacks("veteran")
}

// pass lets minutes go by, with KEDA asking and the page sampling.
func (s *site) pass(minutes int) {
	for range minutes {
		s.clock = s.clock.Add(time.Minute)
		s.scaler.Ask("", "")
		s.Sample()
	}
}

func (s *site) cartChart(i int) chart {
	return s.trigger(httptest.NewRequest(http.MethodGet, "/object", nil), s.scaler.Ask("shop", "cart")[0]).Charts[i]
}

func TestChartsCoverTheLastHour(t *testing.T) {
	s := newSite(t, "")
	s.apply("shop/cart", 2, asksFor(2))
	s.pass(70)
	s.apply("shop/cart", 5, asksFor(5))
	s.pass(10)

	want := slices.Concat(slices.Repeat([]float64{200}, 50), slices.Repeat([]float64{500}, 10))
	if got := s.cartChart(0).Series[0].Values; !slices.Equal(got, want) {
		t.Errorf("the load is %v, want %v", got, want)
	}
	if got := s.cartChart(1).Series[1].Values; got[49] != 2 || got[50] != 5 {
		t.Errorf("the replicas are %v, want 2 and then ten of 5", got)
	}
	s.get("/object?name=shop/cart").says("since 10:21 UTC")

	s.clock = s.clock.Add(-30 * time.Minute)
	s.get("/object?name=shop/cart").says("since 10:50 UTC")
}

func TestChartShowsNoLoadThatWasNotRead(t *testing.T) {
	s := newSite(t, "")
	s.apply("shop/cart", 2, asksFor(2))
	s.pass(3)
	renamed := s.object("shop/cart", 2, "broken")
	renamed.Spec.Triggers[0].Name = "renamed" // so it has no last valid policy
	s.scaler.Apply(renamed)
	s.pass(1)
	s.apply("shop/cart", 2, asksFor(2))
	s.pass(1)
	if got := s.cartChart(0).Gaps; !slices.Equal(got, []stretch{{60, 20}}) {
		t.Errorf("got the gaps %v, want the fourth minute of five", got)
	}

	s.apply("shop/cart", 2, "signals: [{name: sessions, total: 7, perReplica: 1}]")
	if got := s.cartChart(0).Gaps; !slices.Equal(got, []stretch{{0, 80}}) {
		t.Errorf("got the gaps %v: a new signal has taken over the past of the old", got)
	}

	s.apply("shop/cart", 2, "signals: [{name: sessions, total: no_source, perReplica: 1}]")
	s.wake()
	if latest := s.cartChart(0).Latest; latest != nil {
		t.Errorf("an unusable reading shows as %v", *latest)
	}
}

func TestHistoryWakesNoStandbyAndGoesWithItsObject(t *testing.T) {
	s := newSite(t, "")
	s.apply("shop/cart", 2, asksFor(2))
	if s.Sample(); len(s.scaler.Summaries()) > 0 {
		t.Fatal("sampling woke the scaler")
	}
	if s.pass(1); len(s.history.tracks) != 1 {
		t.Fatalf("got %d tracks, want 1", len(s.history.tracks))
	}
	s.scaler.Remove("shop", "cart")
	if s.pass(1); len(s.history.tracks) > 0 {
		t.Error("a deleted object keeps its track")
	}
}

func TestRunSamplesUntilItsContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, "")
		s.apply("shop/cart", 2, asksFor(2))
		s.scaler.Ask("", "")
		ctx, cancel := context.WithTimeout(t.Context(), samplePeriod+time.Second)
		defer cancel()
		if s.Run(ctx); len(s.history.tracks) != 1 {
			t.Errorf("got %d tracks, want 1", len(s.history.tracks))
		}
	})
}

// BenchmarkHistory reports what the charts keep for 10,000 objects.
func BenchmarkHistory(b *testing.B) {
	heap := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc) / (1 << 20)
	}
	s := crowded(b, 10_000)
	s.scaler.Ask("", "")
	before := heap()
	for b.Loop() {
		s.Sample()
	}
	b.ReportMetric(heap()-before, "MiB")
	runtime.KeepAlive(s)
}
