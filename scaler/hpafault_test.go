package scaler

import (
	"testing"
	"time"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
)

const cannotAct = status.State(decide.HPACannotAct)

func (w *world) stopHPA(kind decide.HPAFaultKind) {
	w.observeWith(func(_ string, t *decide.Target) { t.HPAFault = &decide.HPAFault{Kind: kind, HPA: "keda-hpa-app"} })
}

func (w *world) expectState(name string, want status.State) {
	w.Helper()
	if got := w.Ask("shop", name)[0].Health().State; got != want {
		w.Fatalf("%s is %s, want %s", name, got, want)
	}
}

func TestAnObjectWhoseHPACannotActIsNotScalingUp(t *testing.T) {
	for name, budget := range map[string]string{"alone": "", "in a shared budget": inDB} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, sharedDB, true, func(w *world) {
				r := w.deploy("app", 4, total("3600")+budget)
				w.pass(time.Minute, r)
				w.expectState("app", status.ScalingUp)

				w.stopHPA(decide.HPAAmbiguous)
				w.pass(3*time.Second, r)
				w.expect(r, 36) // for the moment when it can act again
				w.expectState("app", cannotAct)

				w.observeWith(nil)
				w.pass(3*time.Second, r)
				w.expectState("app", status.ScalingUp)
			})
		})
	}
}

func TestAFaultThatANewHPAHasIsReportedOnlyIfItLasts(t *testing.T) {
	for _, kind := range []decide.HPAFaultKind{decide.HPAMissing, decide.HPALacksMetrics, decide.HPAStopped} {
		inWorld(t, "", true, func(w *world) {
			w.stopHPA(kind)
			r := w.deploy("app", 4, total("400"))
			w.pass(45*time.Second, r)
			w.expectState("app", status.Steady)
			w.pass(30*time.Second, r)
			w.expectState("app", cannotAct)
		})
	}
}

func TestTheHPAIsNotBlamedForHeadroomsOwnErrors(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.with(func() { w.load, w.down = 400, true })
		w.stopHPA(decide.HPALacksMetrics)
		r := w.deploy("app", 4, total("q"))
		w.pass(5*time.Minute, r)
		if warning := w.Ask("shop", "app")[0].Warning(decide.HPACannotAct); warning != nil {
			t.Errorf("with the source down: %v", warning)
		}
	})
}

func TestAnotherTriggersFailureIsReportedOnlyIfItStopsAScaleUp(t *testing.T) {
	withCPU := func(o *manifest.ScaledObject) {
		o.Spec.Triggers = append(o.Spec.Triggers, manifest.TriggerSpec{Type: "cpu"})
	}
	for load, want := range map[string]status.State{"400": status.Steady, "3600": cannotAct} {
		inWorld(t, "", true, func(w *world) {
			w.stopHPA(decide.HPALacksMetrics)
			w.pass(2*time.Minute, w.deploy("app", 4, total(load), withCPU))
			w.expectState("app", want)
		})
	}
}
