package changes_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/report/changes"
)

const qps = "scaleDown: {for: 0s, afterDrop: 0s}\nsignals: [{name: qps, total: load, perReplica: 500, headroom: 30%}]\n"

func TestAScalingIsReportedOnceWhoeverIsAwake(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deploy("web", 1, qps)
		w.start(true)
		w.start(true)
		standby := w.start(false)
		w.set("620")
		standby.Ask("", "") // as the page does
		w.pass(time.Minute)
		item := w.expect("1→2 signal/qps")[0]
		if want := (changes.Signal{Name: "qps", Kind: "total", Value: 620, Threshold: 350}); *item.Signal != want {
			t.Errorf("got %+v", item.Signal)
		}
		w.expectEvents("Normal ScaledUp: 1 → 2 replicas, bound by signal/qps: 620 at 500 per replica, with 30% headroom")

		for range 2 { // the same counts again are reported again
			w.set("100")
			w.pass(time.Minute)
			w.set("620")
			w.pass(time.Minute)
			w.expect("2→1 signal/qps", "1→2 signal/qps")
		}
	})
}

func TestAReplicaThatKEDADoesNotAskTellsNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deploy("web", 1, qps)
		w.deploy("broken", 1, "signals: 7")
		w.start(false).Ask("", "")
		w.scale(w.objects[0], 5)
		w.pass(90 * time.Second)
		w.expect()
		w.expectEvents()
	})
}

func TestAScalingInAFailoverIsReportedOnce(t *testing.T) {
	for name, firstReports := range map[string]bool{"the first replica reported it": true, "the first replica died before it could": false} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.deploy("web", 1, qps)
				w.set("620")
				w.delay = 1500 * time.Millisecond // so the second's first decision has no readings
				first, second := w.start(true), w.start(false)
				if firstReports {
					w.pass(5 * time.Second)
				}
				first.stop()
				w.scale(w.objects[0], 2)
				time.Sleep(10 * time.Second)
				second.asked = true
				w.pass(time.Minute)
				w.expect("1→2 signal/qps")
			})
		})
	}
}

func TestEachKindOfSignalGivesItsValueAndThresholdFromBeforeTheChange(t *testing.T) {
	for _, c := range []struct {
		signal, load, reported, detail string
		want                           changes.Signal
	}{
		{"level: load, above: 0.5, below: 0.1", "0.9", "4→5", "0.9 is above 0.5: add 1", changes.Signal{Kind: "level", Value: 0.9, Threshold: 0.5}},
		{"level: load, above: 0.5, below: 0.1", "0.05", "4→3", "remove 1", changes.Signal{Kind: "level", Value: 0.05, Threshold: 0.1}},
		{"podUsage: load, target: 0.5", "3", "4→6", "1 warm pods use 3", changes.Signal{Kind: "podUsage", Value: 3, Threshold: 0.5}},
		{"backlog: load, perReplica: 10, drainWithin: 1m", "4800", "4→8", "4,800 waiting", changes.Signal{Kind: "backlog", Value: 4800, Threshold: 10, DrainWithin: time.Minute}},
	} {
		t.Run(c.signal, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.deploy("web", 4, "signals: [{name: idle, total: 0, perReplica: 1}, {name: s, "+c.signal+"}]")
				w.set(c.load)
				w.start(true)
				w.sync()
				w.sync() // decides again, on the new count, before anything has looked
				time.Sleep(5 * time.Second)
				c.want.Name = "s"
				if item := w.expect(c.reported + " signal/s")[0]; *item.Signal != c.want || !strings.Contains(item.Detail.String(), c.detail) {
					t.Errorf("got %+v, because %s", item.Signal, item.Detail)
				}
			})
		})
	}
}

func TestAWindowIsNamedWhenItOpensAndWhenItHasEnded(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deploy("web", 1, qps+`windows: [{name: promo, start: "00:05", end: "00:10", min: 8, lead: 1m}]`)
		w.set("100")
		w.start(true)
		w.pass(9 * time.Minute)
		opened := w.expect("1→8 window/promo")[0]
		if opened.Window.Start.Format(time.TimeOnly) != "00:05:00" || opened.Window.End.Format(time.TimeOnly) != "00:10:00" || opened.Signal != nil {
			t.Errorf("got %+v", opened.Window)
		}
		w.pass(2 * time.Minute)
		if closed := w.expect("8→1 signal/qps")[0].Window; closed == nil || !closed.Closed || !closed.Start.Equal(opened.Window.Start) {
			t.Errorf("got %+v", closed)
		}
		w.set("620")
		w.pass(time.Minute)
		if later := w.expect("1→2 signal/qps")[0].Window; later != nil {
			t.Errorf("the window is long over, yet got %+v", later)
		}
	})
}

func TestACappedScalingStillNamesWhatDroveIt(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deploy("web", 1, qps+"budgets: [{name: db, connections: {perReplica: 10, max: 50}}]")
		w.set("9000")
		w.start(true)
		w.pass(time.Minute)
		if item := w.expect("1→5 budget/db")[0]; item.Budget != "db" || item.Signal.Value != 9000 {
			t.Errorf("got %+v", item)
		}
	})
}

func TestHeadroomTakesNoCreditForAScalingByHand(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deploy("web", 2, qps)
		w.set("620")
		w.start(true)
		w.pass(time.Minute)
		w.scale(w.objects[0], 9)
		w.pass(time.Minute)
		w.expect("2→9 by someone else", "9→2 signal/qps")
	})
}

func TestAShadowReportsNoScalingAndNoProblemButItsOwnPolicy(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deploy("web", 2, "shadow: true\n"+starved)
		w.set("5000")
		w.start(true)
		w.pass(time.Minute)
		w.scale(w.objects[0], 9)
		w.pass(3 * time.Minute)
		w.expect()
		w.deploy("web", 9, "shadow: true\nsignals: 7")
		w.pass(time.Minute)
		w.expect("brokenPolicy")
	})
}

func TestEightHundredScalingsAreClaimedWithinSeconds(t *testing.T) {
	inWorld(t, func(w *world) {
		for i := range 800 {
			w.deploy(fmt.Sprint("web-", i), 1, qps)
		}
		w.set("620")
		w.start(true)
		w.start(true)
		w.pass(20 * time.Second)
		w.expect(slices.Repeat([]string{"1→2 signal/qps"}, 800)...)
	})
}

func TestNewsGoesOutWhateverTheAPIServerDoes(t *testing.T) {
	failTimes := func(n, status int, applied bool) func(*http.Request) (int, bool) {
		return func(r *http.Request) (int, bool) {
			if r.Method != http.MethodPost || n == 0 {
				return 0, false
			}
			n--
			return status, applied
		}
	}
	for name, c := range map[string]struct {
		fault  func(*http.Request) (int, bool)
		within time.Duration
		events []string
	}{
		"it fails for a moment":        {failTimes(2, http.StatusServiceUnavailable, false), 5 * time.Second, []string{"Normal ScaledUp"}},
		"it writes, but gives no word": {failTimes(1, http.StatusGatewayTimeout, true), 3 * time.Second, []string{"Normal ScaledUp"}},
		"it is down":                   {failTimes(1000, http.StatusServiceUnavailable, false), 30 * time.Second, nil},
		"the role forbids it":          {failTimes(1000, http.StatusForbidden, false), 2 * time.Second, nil},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.deploy("web", 1, qps)
				w.load, w.apiFault = "620", c.fault
				w.start(true)
				w.start(false)
				w.pass(c.within)
				w.expect("1→2 signal/qps")
				w.pass(time.Minute)
				w.expect()
				w.expectEvents(c.events...)
			})
		})
	}
}
