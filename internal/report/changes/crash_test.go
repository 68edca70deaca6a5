package changes_test

import (
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/window"
)

func TestAPanicInOnePromosCheckStopsNoOtherReport(t *testing.T) {
	inWorld(t, func(w *world) {
		w.deploy("bad", 1, "{startup: 1m, windows: [{name: sale, start: 2000-01-01 01:05, duration: 1h, min: 20}]}")
		w.deploy("good", 1, "signals: [{name: qps, total: q, perReplica: 100}]")
		r := w.start(true)
		w.pass(time.Minute)
		*r.Ask("shop", "bad")[0].Policy.Windows[0].Schedule = window.Schedule{} // only the check searches it again
		w.pass(5 * time.Minute)
		w.set("300")
		w.pass(time.Minute)
		w.expect("1→3 signal/qps")
	})
}
