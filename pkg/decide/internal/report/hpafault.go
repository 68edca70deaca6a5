package report

import (
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

// warnIfHPACannotAct changes no answer: the HPA may act again at any sync, and must then hear the right count.
func warnIfHPACannotAct(f *observed.Facts, goal Goal) (w rule.Warnings) {
	fault := f.Target.HPAFault
	if fault == nil {
		return nil
	}
	switch fault.Kind {
	case observed.HPAStopped:
		w.Warn(rule.HPACannotAct, fault.HPA, "hpa.stopped", fault.HPA, fault.Detail)
	case observed.HPAAmbiguous:
		w.Warn(rule.HPACannotAct, fault.HPA, "hpa.ambiguous", fault.HPA)
	case observed.HPAHasRival:
		w.Warn(rule.HPACannotAct, fault.HPA, "hpa.hasRival", fault.HPA, fault.Detail)
	case observed.HPAMissing:
		w.Warn(rule.HPACannotAct, fault.HPA, "hpa.missing", fault.HPA)
	case observed.HPALacksMetrics:
		// With one of several metrics failing, the HPA reports the same, and still scales up.
		mayOnlyStopScaleDown := f.KEDA.Others.Exist() && goal.Replicas < f.HPA.NearestUp(f.Target.Replicas)
		if !mayOnlyStopScaleDown {
			w.Warn(rule.HPACannotAct, fault.HPA, "hpa.lacksMetrics", fault.HPA, fault.Detail)
		}
	}
	return w
}
