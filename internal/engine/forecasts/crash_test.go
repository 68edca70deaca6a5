package forecasts

import (
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/hpa"
)

func TestAModelThatPanicsStopsNoOtherOfItsQuery(t *testing.T) {
	inWorld(t, func(w *world) {
		readingWith := func(startup string) decide.Reading {
			p := w.policy("{startup: " + startup + ", signals: [{name: qps, total: q, perReplica: 100, forecast: true}]}")
			o, _ := decide.Observe(p, time.Now(), hpa.Spec{Max: 100}, 10, map[string]float64{"qps": 1000})
			w.store.AddTo(&o, p, "shop")
			return o.Readings[p.Signals[0].Main.Index]
		}
		readingWith("1m")
		for _, h := range w.store.histories {
			for _, l := range h.learners {
				l.reader().Take = func(time.Time, float64) { panic("a bad sample") }
			}
		}
		readingWith("9m")
		w.read()
		if bad := readingWith("1m"); !bad.Learning || bad.Cause == nil || !strings.Contains(bad.Cause.String(), "a bad sample") {
			t.Errorf("the one that panics reads %+v", bad)
		}
		if good := readingWith("9m"); good.Learning || good.Forecast == nil {
			t.Errorf("the other reads %+v", good)
		}
	})
}
