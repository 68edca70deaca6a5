package changes_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/config/manifest"
)

// starved can take 200 events per second, and the load is what arrives.
const starved = `
signals: [{name: orders, backlog: 6000, arrivalRate: {query: load, keepLastFor: 0s}, perReplica: 100, drainWithin: 1m}]
budgets: [{name: db, capacity: 200, accesses: 1}]`

func fallBehind(w *world) *replica {
	w.deploy("orders", 2, starved)
	w.set("500")
	r := w.start(true)
	w.pass(90 * time.Second)
	if item := w.expect("cannotCatchUp")[0]; item.Signal.Name != "orders" || !strings.Contains(item.Detail.String(), "grows by 300/s") {
		w.Errorf("got %+v", item)
	}
	return r
}

func TestAProblemIsReportedAsItStartsAndAsItEnds(t *testing.T) {
	inWorld(t, func(w *world) {
		fallBehind(w)
		w.start(true)
		w.pass(5 * time.Minute)
		w.expect()
		w.expectEvents("Warning CannotCatchUp: orders cannot catch up")
		w.set("50")
		w.pass(3 * time.Minute)
		if lasted := w.expect("end of cannotCatchUp")[0].Lasted; (lasted - 390*time.Second).Abs() > 30*time.Second {
			t.Errorf("it lasted %v", lasted)
		}
		w.expectEvents("Normal CatchingUp")
		w.set("500")
		w.pass(2 * time.Minute)
		w.expect("cannotCatchUp")
	})
}

func TestABurstIsNoProblem(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deploy("orders", 2, starved)
		w.start(true)
		for range 5 {
			w.set("500")
			w.pass(30 * time.Second)
			w.set("50")
			w.pass(30 * time.Second)
		}
		w.expect()
	})
}

func TestAProblemThatFlapsGoesQuiet(t *testing.T) {
	inWorld(t, func(w *world) {
		fallBehind(w)
		for range 10 {
			w.set("50")
			w.pass(3 * time.Minute)
			w.set("500")
			w.pass(3 * time.Minute)
		}
		w.expect("end of cannotCatchUp", "cannotCatchUp", "end of cannotCatchUp", "cannotCatchUp")
		w.set("50")
		w.pass(5 * time.Minute)
		w.expect("end of cannotCatchUp")
	})
}

func TestABacklogThatCannotBeSeenHasNotCaughtUp(t *testing.T) {
	inWorld(t, func(w *world) {
		fallBehind(w)
		w.set("")
		w.pass(10 * time.Minute)
		w.expect()
	})
}

func TestARestartRepeatsNothingEvenAfterEventsWouldHaveExpired(t *testing.T) {
	inWorld(t, func(w *world) {
		first := fallBehind(w)
		w.pass(70 * time.Minute)
		first.stop()
		w.start(true)
		w.pass(5 * time.Minute)
		w.expect()
		w.set("50")
		w.pass(2 * time.Minute)
		if lasted := w.expect("end of cannotCatchUp")[0].Lasted; lasted < 75*time.Minute {
			t.Errorf("it lasted %v", lasted)
		}
	})
}

func TestAProblemThatEndsDuringARestartIsStillReported(t *testing.T) {
	inWorld(t, func(w *world) {
		fallBehind(w).stop()
		w.set("50")
		w.start(true)
		w.pass(2 * time.Minute)
		w.expect("end of cannotCatchUp")
	})
}

func TestAnEndThatCouldNotBeRecordedIsNotReportedTwice(t *testing.T) {
	inWorld(t, func(w *world) {
		fallBehind(w)
		w.with(func() {
			w.load, w.apiFault = "50", func(*http.Request) (int, bool) { return http.StatusBadGateway, false }
		})
		w.pass(3 * time.Minute)
		w.expect("end of cannotCatchUp")
		w.with(func() { w.apiFault = nil })
		w.pass(10 * time.Minute)
		w.expect()
		w.expectEvents("Normal CatchingUp")
	})
}

func TestABrokenPolicyIsReportedOnceAndItsEventKeepsUp(t *testing.T) {
	inWorld(t, func(w *world) {
		w.start(true)
		w.start(true)
		w.deploy("web", 1, "signals: [{name: qps, total: 1, perReplica: 0}]")
		w.pass(5 * time.Second)
		w.expect("brokenPolicy")
		w.deploy("web", 1, "signals: [{name: qps, total: 1, perReplica: 1, headrom: 1%}]")
		w.pass(5 * time.Second)
		w.expect()
		w.expectEvents("Warning PolicyBroken: shop/web: signals[0].headrom")
		w.deploy("web", 1, qps)
		w.pass(2 * time.Minute)
		w.expect("end of brokenPolicy")
	})
}

func TestAnInvalidEditIsReportedWhileTheLastValidPolicyScales(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deploy("web", 1, qps)
		w.start(true)
		w.deploy("web", 1, qps+"\nwarmpu: 1m")
		w.pass(time.Minute)
		w.expect("brokenPolicy")
		w.set("1000")
		w.pass(time.Minute)
		w.expect("1→3 signal/qps")
		w.expectEvents("Normal ScaledUp", "Warning PolicyBroken: the policy has an error, so the last valid one is in force: warmpu")
	})
}

func TestAnOverrideIsReportedWithItsReasonAndItsEnd(t *testing.T) {
	inWorld(t, func(w *world) {
		o, err := manifest.ParseOverride(`{apiVersion: ` + manifest.OverrideGroup + `/v1alpha1, kind: Override, metadata: {name: inc, namespace: shop},
			spec: {until: 2000-01-01T00:10:00Z, reason: retries, min: 6}}`)
		if err != nil {
			t.Fatal(err)
		}
		w.deploy("web", 1, qps)
		w.start(true).SetOverrides([]*manifest.Override{o})
		w.pass(5 * time.Minute)
		w.expect("1→6 override/inc", "override")
		w.expectEvents("Normal ScaledUp", "Warning OverrideStarted: inc: at least 6, until 2000-01-01 00:10 UTC: retries")
		w.pass(6 * time.Minute)
		w.expect("6→1 minReplicaCount", "end of override")
	})
}

const promo = `windows: [{name: promo, start: "00:05", end: "00:20", min: 8, lead: 1m}]` + "\n"

func TestABudgetHoldsAPromoBack(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deploy("web", 1, qps+promo+"budgets: [{name: db, connections: {perReplica: 10, max: 50}}]")
		w.set("100")
		w.start(true)
		w.pass(10 * time.Minute)
		if item := w.expect("1→5 budget/db", "heldBack")[1]; item.Window.Name != "promo" || item.Budget != "db" || item.Wanted != 8 || item.Allowed != 5 {
			t.Errorf("got %+v", item)
		}
		w.pass(12 * time.Minute)
		w.expect("5→1 signal/qps", "end of heldBack")
	})
}

func TestAPromosPodsAreNotReadyAtItsStart(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deploy("web", 1, promo)
		w.unready = 3
		w.start(true)
		w.pass(299 * time.Second)
		w.expect("1→8 window/promo")
		w.pass(10 * time.Minute)
		if item := w.expect("notReady")[0]; item.Ready != 5 || item.Wanted != 8 || item.Time.Sub(item.Window.Start) > 20*time.Second {
			t.Errorf("got %+v", item)
		}
		w.with(func() { w.unready = 0 })
		w.pass(2 * time.Minute)
		w.expect("end of notReady")
	})
}

func TestAPodThatFailsDuringAPromoWasNotLateForIt(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deploy("web", 1, promo)
		w.start(true)
		w.pass(6 * time.Minute)
		w.with(func() { w.unready = 3 })
		w.pass(5 * time.Minute)
		w.expect("1→8 window/promo")
	})
}

func TestAWindowWithNoLeadHasAMinuteToFill(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deploy("web", 1, strings.Replace(promo, "lead: 1m", "lead: 0s", 1))
		w.unready = 3
		w.start(true)
		w.pass(355 * time.Second)
		w.expect("1→8 window/promo")
		w.pass(30 * time.Second)
		w.expect("notReady")
	})
}
