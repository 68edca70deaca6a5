package engine

import (
	"time"

	"github.com/headroom/headroom/pkg/decide"
)

// hpaPatience is for how many syncs an HPA may have a fault that passes by itself: a minute, by default.
const hpaPatience = 4

// dropPassingHPAFault leaves an observation only the fault that a person should look at. The caller holds t.mu.
func (t *Trigger) dropPassingHPAFault(o *decide.Observation) {
	fault := o.Target.HPAFault
	latest := t.latest.Load()
	failedItsCall := latest != nil && latest.Answer.NoValue // which has a warning of its own
	isExplained := fault == nil || t.Object.Paused() || fault.Kind == decide.HPALacksMetrics && failedItsCall
	if isExplained {
		t.hpaFaultSince = time.Time{}
		o.Target.HPAFault = nil
		return
	}
	if t.hpaFaultSince.IsZero() {
		t.hpaFaultSince = o.Now
	}
	if fault.MayPass() && o.Now.Sub(t.hpaFaultSince) < hpaPatience*o.HPA.SyncPeriod() {
		o.Target.HPAFault = nil
	}
}

func sameHPAFault(a, b *decide.HPAFault) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}
