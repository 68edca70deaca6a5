package scaler

import (
	"fmt"
	"testing"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"google.golang.org/grpc/codes"

	"github.com/headroom/headroom/internal/engine/refresh"
)

func (w *world) deployMany(namespace string, n int, query func(int) string) (refs []*externalscaler.ScaledObjectRef) {
	for i := range n {
		refs = append(refs, w.deploy(fmt.Sprintf("%s/%[1]s-%d", namespace, i), 1, total(query(i))))
	}
	return refs
}

func numbered(prefix string) func(int) string {
	return func(i int) string { return fmt.Sprint(prefix, i) }
}

func TestAStandbySendsNoQueriesAndOneCallWarmsEverything(t *testing.T) {
	inWorld(t, "metrics: [{name: m, query: all, match: {namespace: '${namespace}'}}]", true, func(w *world) {
		refs := w.deployMany("shop", 100, func(i int) string { return []string{"{metric: m}", fmt.Sprint("q", i)}[min(1, i/90)] })
		count := func(when string, want int) {
			if got := len(w.takeQueries()); got != want {
				t.Errorf("%s: %d queries, want %d", when, got, want)
			}
		}
		time.Sleep(time.Hour)
		count("before any call", 0)
		w.pass(time.Millisecond, refs[0])
		count("at the first call", 11)
		w.pass(time.Minute, refs[0])
		count("in a minute", 44)
		time.Sleep(2 * time.Minute)
		w.takeQueries()
		time.Sleep(time.Hour)
		count("when no longer asked", 0)
	})
}

func TestASourceThatHangsCostsTheHPATwoSecondsInAll(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		began := time.Now()
		for _, r := range w.deployMany("shop", 200, numbered("hang")) {
			w.expectError(r, codes.Unavailable, "no signal is usable")
		}
		if took := time.Since(began); took != refresh.Patience {
			t.Errorf("200 calls took %v", took)
		}
	})
}

func TestTheLastReadingIsKeptThenTheDefault(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.set(800)
		plain, withDefault := w.deploy("plain", 8, total("q")), w.deploy("default", 8, total("{query: q, default: 3000, keepLastFor: 1m}"))
		w.expect(plain, 8)
		w.with(func() { w.down = true })
		w.pass(45*time.Second, plain)
		w.expect(withDefault, 8)
		w.pass(45*time.Second, plain)
		w.expect(withDefault, 30)
		w.expect(plain, 8)
		w.pass(45*time.Second, plain)
		w.expectError(plain, codes.Unavailable, "qps could not reach source main")
	})
}

func TestRetriesBackOffAndTheSourcesReturnBringsNoStampede(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		refs := w.deployMany("shop", 600, numbered("q"))
		w.with(func() { w.down = true })
		w.pass(5*time.Minute, refs[0])
		w.takeQueries()
		if w.pass(time.Minute, refs[0]); len(w.takeQueries()) != 600 {
			t.Error("a failing query should be tried once a minute")
		}
		w.with(func() { w.down = false })
		w.pass(62*time.Second, refs[0])
		perSecond := map[int64]int{}
		for _, at := range w.takeQueries() {
			if perSecond[at.Unix()]++; perSecond[at.Unix()] > 2*600/15 {
				t.Fatalf("over twice the usual rate at %v", at)
			}
		}
		for _, r := range refs {
			w.expect(r, 1) // no error, and no scale-down so soon
		}
	})
}

func TestOneTenantsSlowQueriesDelayNobodyElse(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.deployMany("greedy", 3000, numbered("hang"))
		r := w.deploy("app", 1, total("q"))
		for load := 1.0; load <= 5; load++ {
			w.set(1000 * load)
			w.pass(16*time.Second, r)
			w.expect(r, 10*load)
		}
	})
}

func TestWhenTheClockStepsReadingsFollowAndNothingScalesDown(t *testing.T) {
	for _, step := range []time.Duration{3 * time.Hour, -3 * time.Hour} {
		inWorld(t, "", true, func(w *world) {
			r := w.deploy("app", 10, "scaleDown: {for: 30m}\n"+total("q"))
			w.set(1000)
			w.pass(40*time.Minute, r)
			w.set(100)
			w.pass(time.Minute, r)
			w.skew.Store(int64(step))
			for range 8 {
				if got, err := w.call(r); err == nil && got != 10 {
					t.Fatalf("after a step of %v the answer is %v", step, got)
				}
				time.Sleep(5 * time.Second)
			}
			w.set(3000)
			w.pass(16*time.Second, r)
			w.expect(r, 30)
		})
	}
}

func TestADeletedObjectLeavesNothingBehind(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		refs := w.deployMany("shop", 50, numbered("q"))
		w.pass(time.Minute, refs[0])
		for _, r := range refs {
			w.Remove(r.GetNamespace(), r.GetName())
		}
		w.takeQueries()
		time.Sleep(time.Minute)
		if queries, statuses := len(w.takeQueries()), len(w.Summaries()); queries+statuses > 0 {
			t.Errorf("%d queries and %d statuses are left", queries, statuses)
		}
	})
}

func TestAQueryThatTenantsShareWaitsForNoneOfThem(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		for tenant := range 6 {
			w.deployMany(fmt.Sprint("greedy-", tenant), 1000, numbered(fmt.Sprint("hang_", tenant, "_")))
		}
		w.deploy("greedy-0/first", 1, total("q"))
		r := w.deploy("app", 1, total("q"))
		w.pass(time.Minute, r)
		for load := 1.0; load <= 5; load++ {
			w.set(1000 * load)
			w.pass(16*time.Second, r)
			w.expect(r, 10*load)
		}
	})
}

func TestOneTenantsSlowHistoriesDelayNoOtherForecast(t *testing.T) {
	forecasted := func(query string) string {
		return "signals: [{name: qps, total: " + query + ", perReplica: 100, forecast: true}]"
	}
	inWorld(t, "", true, func(w *world) {
		for i := range 300 {
			w.deploy(fmt.Sprintf("greedy-%d/slow-%d", i%30, i), 1, forecasted(fmt.Sprint("hang", i)))
		}
		w.pass(2*time.Minute, w.deploy("greedy-0/first", 1, forecasted("q")))
		w.set(100)
		r := w.deploy("app", 9, forecasted("q"))
		w.pass(16*time.Second, r)
		w.expect(r, 1) // it would hold at 9 until its history had been read
	})
}
