package scaler

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/leader"
	"github.com/headroom/headroom/pkg/decide"
)

const (
	sharedDB = "budgets: [{name: db, capacity: 4000}]"
	member   = "budgets: [{name: db, accesses: 1, classes: [{name: poison, share: poison, factor: 3}]}]\n"
)

func TestAStandbyThatAPageViewWokeLongAgoScalesNothingDown(t *testing.T) {
	for name, fault := range map[string]func(*world){
		"the source is down": func(w *world) { w.down = true },
		"the source is slow": func(w *world) { w.delay = 3 * time.Second },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, sharedDB, true, func(w *world) {
				w.set(200)
				r := w.deploy("app", 2, "scaleDown: {for: 60m}\n"+member+total("q"))
				w.Ask("", "")
				time.Sleep(35 * time.Minute)
				w.set(1600)
				w.scaleTo("app", 16)
				w.with(func() { fault(w) })
				for range 20 {
					if got, err := w.call(r); err == nil && got < 16 {
						t.Fatalf("16 replicas are told %v", got)
					}
					time.Sleep(15 * time.Second)
				}
			})
		})
	}
}

func TestAPermittedRateFromBeforeASleepIsUnknown(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.set(2000)
		w.deploy("app", 2, "budgets: [{name: own, capacity: q, accesses: 1}]\n"+total("200"))
		if rate, _, _ := w.Ask("", "")[0].PermittedRate(); rate != 2000 {
			t.Fatalf("at first the rate is %v", rate)
		}
		time.Sleep(3 * time.Minute)
		w.with(func() { w.load, w.delay = 225, 3*time.Second })
		if rate, _, ok := w.Ask("", "")[0].PermittedRate(); ok {
			t.Errorf("on waking the rate is %v", rate)
		}
		time.Sleep(2 * time.Second)
		if rate, _, _ := w.Ask("", "")[0].PermittedRate(); rate != 225 {
			t.Errorf("once it is read the rate is %v", rate)
		}
	})
}

func TestAnElectionCostsNoFailedCall(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.become(leader.Standby)
		w.with(func() { w.load, w.delay = 100, 3*time.Second })
		r := w.deploy("app", 16, total("q"))
		w.expect(r, 16)
		w.pass(time.Minute, r)
		w.expect(r, 16)
		w.become(leader.Leader)
		w.expect(r, 1)
	})
}

func TestOnlyALeaderThatSeesTheClusterGrantsMoreOfASharedBudget(t *testing.T) {
	inWorld(t, sharedDB, true, func(w *world) {
		w.become(leader.Standby)
		w.set(3000)
		r, alone := w.deploy("app", 5, member+total("q")), w.deploy("alone", 5, total("q"))
		w.pass(10*time.Minute, r)
		w.expect(r, 5)
		w.expect(alone, 30)

		w.become(leader.CutOff)
		w.pass(5*time.Second, alone)
		w.expectError(r, codes.Unavailable, "cannot tell how many replicas run")
		w.expect(alone, 30)

		w.become(leader.Standby)
		w.pass(time.Minute, r)
		w.Resume(nil)
		w.become(leader.Leader)
		w.expect(r, 5) // for two quiet syncs
		w.pass(35*time.Second, r)
		w.expect(r, 30)
	})
}

func TestASuccessorGoesOnFromTheRecords(t *testing.T) {
	policy := "scaleDown: {for: 30m}\n" + total("q")
	var records []leader.Record
	inWorld(t, "", true, func(w *world) {
		w.set(500)
		w.deploy("recreated", 60, policy)
		w.deploy("late", 60, policy)
		w.pass(20*time.Minute, w.deploy("app", 60, policy))
		records = w.Records()
	})
	inWorld(t, "", true, func(w *world) {
		time.Sleep(21 * time.Minute)
		w.set(500)
		r, corrupt := w.deploy("app", 60, policy), w.deploy("corrupt", 60, policy)
		recreated := w.deploy("recreated", 60, policy, func(o *manifest.ScaledObject) { o.Metadata.UID = "another" })
		records = append(records, leader.Record{Key: "shop/corrupt", Data: []byte(`{"triggers": 5}`)})
		for i := range records {
			records[i].Saved = time.Now().Add(-time.Minute)
		}
		w.Resume(records)
		w.become(leader.Leader)
		late := w.deploy("late", 60, policy) // its watch was behind
		w.pass(8*time.Minute, r)
		w.expect(r, 60)
		w.pass(90*time.Second, r)
		w.expect(r, 5)
		w.expect(late, 5)
		w.expect(recreated, 60)
		w.expect(corrupt, 60)
	})
}

func TestATriggerNeverInheritsAnothersHistory(t *testing.T) {
	const wait = "scaleDown: {for: 30m, afterDrop: 0s}\n"
	for name, first := range map[string]string{"a shadow": "shadow: true\n" + wait + total("100"), "a live one": wait + total("100")} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, "", true, func(w *world) {
				w.set(4000)
				r := w.deploy("app", 40, wait+total("q"), func(o *manifest.ScaledObject) {
					o.Spec.Triggers = []manifest.TriggerSpec{{Type: "external", Metadata: ref("app", first).GetScalerMetadata()}, o.Spec.Triggers[0]}
				})
				w.pass(40*time.Minute, r)
				w.set(500)
				w.pass(10*time.Minute, r)
				w.deploy("app", 40, wait+total("q"))
				w.pass(19*time.Minute, r)
				w.expect(r, 40)
				w.pass(2*time.Minute, r)
				w.expect(r, 5) // and it keeps its own
			})
		})
	}
}

func TestNoErrorIsGivenThatAFallbackWouldScaleDownOn(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.with(func() { w.down = true })
		for _, c := range []struct {
			behavior string
			replicas int
			holds    bool
		}{{"currentReplicasIfHigher", 0, true}, {"currentReplicasIfLower", 2, true}, {"", 2, true}, {"currentReplicasIfHigher", 2, false}, {"static", 9, false}} {
			for _, policy := range []string{total("q"), "signals: [{"} {
				got, err := w.call(w.deploy("app", 5, policy, func(o *manifest.ScaledObject) {
					o.Spec.Fallback = &manifest.Fallback{Replicas: c.replicas, Behavior: c.behavior}
				}))
				if (err == nil) != c.holds || c.holds && got != 5 {
					t.Errorf("%+v, with %q: %v, %v", c, policy, got, err)
				}
			}
		}
	})
}

func TestALeaderWarnsOfAPausedPromoThoughNobodyCalls(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.become(leader.Leader)
		w.deploy("app", 20, `{startup: 1m, windows: [{name: promo, start: "20:00", end: "21:00", min: 40}]}`, func(o *manifest.ScaledObject) {
			o.Metadata.Annotations.PausedReplicas = new("20")
		})
		time.Sleep(10 * time.Minute)
		if len(w.Reporting()) != 1 || len(w.Served("", "")) != 1 {
			t.Fatal("the paused object is not reported")
		}
		if d := w.Reporting()[0].Explain().Decision; len(d.Windows) != 1 || len(d.Warnings) != 1 || d.Warnings[0].Kind != decide.FloorAtRisk {
			t.Errorf("got %v and %v", d.Windows, d.Warnings)
		}
	})
}

func TestAnotherVendorsTriggerIsLeftAlone(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.set(700)
		keys := func(address, query string) map[string]string {
			return map[string]string{"scalerAddress": address, "query": query, "threshold": "100"}
		}
		with := func(metadata map[string]string) func(*manifest.ScaledObject) {
			return func(o *manifest.ScaledObject) { o.Spec.Triggers[0].Metadata = metadata }
		}
		w.deploy("theirs", 1, "", with(keys("vendor.tools:9090", "their_language")))
		w.deploy("ours-too", 1, "", with(keys("scaler.platform:9090", "q")))
		r := w.deploy("ours", 1, "", with(keys("scaler.platform:9090", "q")))
		r.ScalerMetadata = keys("scaler.platform:9090", "q")
		w.expect(r, 7)
		var names []string
		for _, st := range w.Ask("", "") {
			names = append(names, st.Object.Metadata.Name)
		}
		if got := strings.Join(names, " "); got != "ours ours-too" || len(w.takeQueries()) != 1 {
			t.Errorf("it decides for %s", got)
		}
	})
}

func TestAnObjectAsItWasBeforeACutScalesNothingDown(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.set(3000)
		paused := w.deploy("paused", 5, total("q"), func(o *manifest.ScaledObject) { o.Metadata.Annotations.PausedReplicas = new("2") })
		noGrowth := w.deploy("no-growth", 5, total("q"), func(o *manifest.ScaledObject) { o.Metadata.Annotations.PausedScaleOut = new("true") })
		capped := w.deploy("capped", 5, total("q"), func(o *manifest.ScaledObject) { o.Spec.MaxReplicaCount = new(10) })
		w.expect(paused, 5) // KEDA's watch is a moment ahead
		w.expect(capped, 10)
		w.become(leader.CutOff)
		w.pass(time.Minute, capped)
		w.expectError(paused, codes.Unavailable, "cannot tell")
		w.expectError(noGrowth, codes.Unavailable, "cannot tell")
		w.expect(capped, 30)
	})
}

func TestAPermittedRateFromBeforeABrokenEditIsUnknown(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		policy := "budgets: [{name: own, capacity: q, accesses: 1}]\n" + total("200")
		w.set(2000)
		w.pass(time.Minute, w.deploy("app", 2, policy))
		w.pass(3*time.Minute, w.deploy("app", 2, policy+"typo: 1", named("renamed")))
		w.with(func() { w.down = true })
		w.deploy("app", 2, policy)
		if rate, _, ok := w.Ask("", "")[0].PermittedRate(); ok {
			t.Errorf("the rate is %v", rate)
		}
	})
}
