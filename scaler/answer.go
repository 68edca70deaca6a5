package scaler

import (
	"google.golang.org/grpc/codes"
	rpc "google.golang.org/grpc/status"

	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
)

// answer returns what KEDA is told of a status.
func answer(st *status.Status) (value float64, active bool, err error) {
	o := &st.Observation
	switch {
	case st.Shadow && st.OtherTriggers && !st.Formula:
		return 0, false, nil
	case st.TargetKnown && (st.Shadow || st.Err != nil && o.KEDA.ErrorScalesDown(o.Target.Replicas)):
		return holdValue(st), o.Target.Replicas > 0, nil
	case st.Err != nil:
		return 0, false, rpc.Error(codes.InvalidArgument, st.Err.Error())
	case st.Fault != nil:
		return 0, false, rpc.Error(codes.Unavailable, st.Fault.Error())
	case o.KEDA.Pause.All && o.Target.Stale: // KEDA asks about no paused object, so the pause has been lifted unseen
		return 0, false, blindError(st)
	case o.KEDA.Pause.All:
		return holdValue(st), o.Target.Replicas > 0, nil
	}
	return st.Decision.Reported, st.Decision.Active, nil
}

// holdValue keeps the count where it is, even if the policy is broken.
func holdValue(st *status.Status) float64 {
	o := &st.Observation
	switch value, exact := o.HPA.ValueFor(o.Target.Replicas, o.Target.Running); {
	case st.Spec().MetricType == "Value":
		return 1 // the HPA multiplies this by the pods
	case !o.Target.Frozen:
		return st.Decision.Reported
	case exact && o.Target.Replicas > 0:
		return value
	}
	return float64(o.Target.Replicas)
}

func blindError(st *status.Status) error {
	text := st.Object.Key() + ": no signal is usable, so the count holds"
	if st.Observation.Target.Stale {
		text = st.Object.Key() + ": headroom cannot tell how many replicas run, so the count holds"
	}
	for _, w := range st.Decision.Warnings {
		if w.Kind == decide.BadReading {
			text += "; " + w.String()
		}
	}
	return rpc.Error(codes.Unavailable, text)
}
