package scaler

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/leader"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/window"
)

const (
	aWindow = "windows: [{name: night, start: '03:00', end: '04:00', min: 1}]\n"
	inDB    = "budgets: [{name: db, accesses: 1}]\n"
)

func fallbackTo(replicas int) func(*manifest.ScaledObject) {
	return func(o *manifest.ScaledObject) { o.Spec.Fallback = &manifest.Fallback{Replicas: replicas} }
}

// plantBug makes each decision for an object panic, by a schedule that was never compiled.
func (w *world) plantBug(r *externalscaler.ScaledObjectRef) (fix func()) {
	synctest.Wait()
	planted := &w.Known(r.GetNamespace(), r.GetName(), r.GetScalerMetadata()).Policy.Windows[0]
	good := planted.Schedule
	planted.Schedule = new(window.Schedule)
	return func() {
		synctest.Wait()
		planted.Schedule = good
	}
}

func TestAPanicInADecisionHoldsThatObjectAlone(t *testing.T) {
	for name, fallback := range map[string]func(*manifest.ScaledObject){
		"no fallback": func(*manifest.ScaledObject) {}, "a lower one": fallbackTo(2), "a higher one": fallbackTo(50),
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, "", true, func(w *world) {
				bad, good := w.deploy("bad", 10, total("2000")+aWindow, fallback), w.deploy("good", 10, total("2000"))
				fix := w.plantBug(bad)
				w.pass(time.Minute, good)
				w.expect(bad, 10)
				w.expect(good, 20)
				w.expectState("bad", status.InternalError)
				said := w.Ask("shop", "bad")[0].Proto().GetError()
				if !strings.Contains(said, "shop/bad: its count holds") || !strings.Contains(said, "nil pointer") {
					t.Errorf("it says %q", said)
				}
				ahead := w.AskAt("", "", time.Now().Add(time.Hour))
				if !ahead[0].Crashed() || ahead[1].Decision.Desired != 20 {
					t.Errorf("a what-if gives %v and %d", ahead[0].Fault, ahead[1].Decision.Desired)
				}
				fix()
				w.expect(bad, 20)
			})
		})
	}
}

func TestAMemberThatPanicsKeepsItsPartAndTheOthersShareTheRest(t *testing.T) {
	inWorld(t, sharedDB, true, func(w *world) { // room for 40 replicas
		w.become(leader.Leader)
		bad := w.deploy("bad", 10, total("3000")+aWindow+inDB, fallbackTo(2))
		w.plantBug(bad)
		steady, growing := w.deploy("steady", 8, total("800")+inDB), w.deploy("growing", 10, total("9000")+inDB)
		w.pass(2*time.Minute, growing)
		w.expect(bad, 10)
		w.expect(steady, 8)
		w.expect(growing, 22)
		w.expectState("bad", status.InternalError)
	})
}

func TestAPanicInLookingAtATargetHoldsTheCountLastSeen(t *testing.T) {
	inWorld(t, sharedDB, true, func(w *world) {
		w.become(leader.Leader)
		w.set(3000)
		bad := w.deploy("bad", 10, total("1000")+inDB, fallbackTo(2))
		w.pass(time.Minute, bad)
		w.observeWith(func(name string, _ *decide.Target) {
			if name == "bad" {
				panic("no such pod")
			}
		})
		other := w.deploy("other", 10, total("9000")+inDB)
		w.pass(10*time.Minute, other)
		w.expect(bad, 10)
		w.expect(other, 30)
		w.expectState("bad", status.InternalError)
	})
}

func TestAPanicInARefreshFailsThatQueryAlone(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.set(2000)
		const (
			forecast = "signals: [{name: qps, total: panic, perReplica: 100, forecast: true}]"
			multiple = "windows: [{name: sale, start: '03:00', end: '04:00', expect: 2x}]"
		)
		bad := w.deploy("bad", 10, forecast, fallbackTo(2))
		usual := w.deploy("usual", 10, total("panic")+multiple)
		good := w.deploy("good", 10, total("q"))
		w.pass(5*time.Minute, usual)
		w.expect(bad, 10)
		w.expect(good, 20)
		said := w.Ask("shop", "bad")[0].Warning(decide.BadReading)
		if said == nil || !strings.Contains(said.String(), "bug in headroom") {
			t.Errorf("it says %v", said)
		}
	})
}
