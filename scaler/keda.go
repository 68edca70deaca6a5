package scaler

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	rpc "google.golang.org/grpc/status"

	"github.com/headroom/headroom/internal/manifest"
	"github.com/headroom/headroom/internal/phrase"
	"github.com/headroom/headroom/internal/status"
	"github.com/headroom/headroom/pkg/decide"
)

// The one metric is the answer: its value is the replicas, against a target of 1.
const metricName = "headroom"

var metricSpec = &externalscaler.GetMetricSpecResponse{
	MetricSpecs: []*externalscaler.MetricSpec{{MetricName: metricName, TargetSize: 1, TargetSizeFloat: 1}},
}

type kedaService struct {
	externalscaler.UnimplementedExternalScalerServer
	s *Scaler
}

// GetMetricSpec never fails: KEDA would drop the metric from the HPA.
func (k *kedaService) GetMetricSpec(context.Context, *externalscaler.ScaledObjectRef) (*externalscaler.GetMetricSpecResponse, error) {
	return metricSpec, nil
}

func (k *kedaService) GetMetrics(ctx context.Context, req *externalscaler.GetMetricsRequest) (*externalscaler.GetMetricsResponse, error) {
	t, now, err := k.s.called(ctx, req.GetScaledObjectRef())
	if err != nil {
		return nil, err
	}
	st := k.s.current(t, now, 0)
	value, _, err := answer(st)
	if err != nil {
		return nil, err
	}
	if st.Decision.Blind {
		return nil, blindError(st)
	}
	if k.s.cluster == nil {
		t.answered(value, now)
	}
	return &externalscaler.GetMetricsResponse{MetricValues: []*externalscaler.MetricValue{
		{MetricName: metricName, MetricValue: int64(math.Ceil(value)), MetricValueFloat: value},
	}}, nil
}

// IsActive comes straight after GetMetrics, and shares its decision.
func (k *kedaService) IsActive(ctx context.Context, ref *externalscaler.ScaledObjectRef) (*externalscaler.IsActiveResponse, error) {
	t, now, err := k.s.called(ctx, ref)
	if err != nil {
		return nil, err
	}
	st := k.s.current(t, now, time.Second)
	_, active, err := answer(st)
	if err == nil && st.Decision.Blind && k.s.cluster == nil && !active {
		err = blindError(st) // alone, a count of 0 may only mean that there has been no answer yet
	}
	return &externalscaler.IsActiveResponse{Result: active}, err
}

// StreamIsActive sends the activity at once, and again whenever it changes.
func (k *kedaService) StreamIsActive(ref *externalscaler.ScaledObjectRef, stream grpc.ServerStreamingServer[externalscaler.IsActiveResponse]) error {
	k.s.streams.Add(1)
	defer k.s.streams.Add(-1)
	var sent *bool
	for ctx := stream.Context(); ; {
		t, now, err := k.s.called(ctx, ref)
		if err != nil {
			return err
		}
		changed := t.changes()
		// Short of a bad policy, a fault passes. Ending the stream would cost up to a minute of KEDA's back-off.
		switch _, active, err := answer(k.s.current(t, now, time.Second)); {
		case rpc.Code(err) == codes.InvalidArgument:
			return err
		case err == nil && (sent == nil || *sent != active):
			sent = &active
			if err := stream.Send(&externalscaler.IsActiveResponse{Result: active}); err != nil {
				return err
			}
		}
		if !k.s.listen(ctx, t, changed) {
			return nil
		}
	}
}

// listen waits for news of a trigger. It reports false if the stream should end.
func (s *Scaler) listen(ctx context.Context, t *trigger, changed <-chan struct{}) bool {
	t.streams.Add(1)
	defer t.streams.Add(-1)
	select {
	case <-changed:
		return true
	case <-ctx.Done():
	case <-s.stopped:
	}
	return false
}

// called finds the trigger that KEDA is asking about, with its data if that can be had in time.
func (s *Scaler) called(ctx context.Context, ref *externalscaler.ScaledObjectRef) (*trigger, time.Time, error) {
	if ref.GetNamespace() == "" || ref.GetName() == "" {
		return nil, time.Time{}, rpc.Error(codes.InvalidArgument, "the call names no ScaledObject; give its namespace and name")
	}
	now := s.now()
	s.asked(now)
	s.lastKEDA.Store(now.UnixNano())

	t := s.object(ref.GetNamespace(), ref.GetName()).find(ref.GetScalerMetadata())
	if t == nil {
		var err error
		if t, err = s.unseen(ctx, ref); err != nil {
			return nil, now, err
		}
	}
	t.calledAt.Store(now.UnixNano())
	if s.feeds.await(t.inputs) {
		now = s.now()
	}
	return t, now, nil
}

// unseen deals with a trigger that is not known. With a cluster, only one that really stands in the
// ScaledObject is answered, so that a caller cannot make headroom run any other query.
func (s *Scaler) unseen(ctx context.Context, ref *externalscaler.ScaledObjectRef) (*trigger, error) {
	if s.cluster == nil {
		return s.adopt(ref), nil
	}
	for waits, learned := 0, false; ; waits++ {
		o := s.object(ref.GetNamespace(), ref.GetName())
		if t := o.find(ref.GetScalerMetadata()); t != nil {
			return t, nil
		}
		if i := o.indexOf(ref.GetScalerMetadata()); i >= 0 && o.Spec.Triggers[i].HasKEDAKeys() && !learned {
			if s.cutOff(s.now()) { // it has not been reading this trigger's queries, so it cannot tell where the count has gone
				return nil, rpc.Errorf(codes.Unavailable, "%s: this replica of headroom cannot reach the API server, so the count holds", o.Key())
			}
			s.learnAddress(o.Spec.Triggers[i].Address())
			learned = true
			continue
		}
		if err := s.passedOver(o, ref.GetScalerMetadata()); err != nil {
			return nil, rpc.Error(codes.InvalidArgument, err.Error())
		}
		switch key := phrase.Clip(ref.GetNamespace()+"/"+ref.GetName(), 320); {
		case waits < 10: // KEDA's watch may be a moment ahead of ours
		case o == nil:
			return nil, rpc.Errorf(codes.NotFound, "%s: there is no such ScaledObject with an external trigger; a ScaledJob is not supported, since headroom answers in replicas", key)
		default:
			return nil, rpc.Errorf(codes.PermissionDenied, "%s: this trigger does not stand in the ScaledObject, and headroom answers for no other", key)
		}
		select {
		case <-ctx.Done():
			return nil, rpc.FromContextError(ctx.Err()).Err()
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// passedOver says why a trigger that does stand in an object was not compiled: it is one too many, or has no policy.
func (s *Scaler) passedOver(o *object, metadata map[string]string) error {
	if o == nil {
		return nil
	}
	if len(o.triggers) > 0 && errors.Is(o.triggers[0].Err, manifest.ErrTooMany) {
		return o.triggers[0].Err
	}
	if i := o.indexOf(metadata); i >= 0 {
		return o.CompileTrigger(&s.Config().Platform, i).Err
	}
	return nil
}

// answer returns what KEDA is told of a status.
func answer(st *status.Status) (value float64, active bool, err error) {
	o := &st.Observation
	switch {
	case st.Shadow && st.OtherTriggers:
		return 0, false, nil
	case st.TargetKnown && (st.Shadow || st.Err != nil && o.FallbackLowers && o.Fallback < o.Target.Replicas):
		return holdValue(st), o.Target.Replicas > 0, nil
	case st.Err != nil:
		return 0, false, rpc.Error(codes.InvalidArgument, st.Err.Error())
	case st.Fault != nil:
		return 0, false, rpc.Error(codes.Unavailable, st.Fault.Error())
	case o.Pause.All && o.Target.Stale: // KEDA asks about no paused object, so the pause has been lifted unseen
		return 0, false, blindError(st)
	case o.Pause.All:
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
	message := st.Object.Key() + ": no signal is usable, so the count holds"
	if st.Observation.Target.Stale {
		message = st.Object.Key() + ": headroom cannot tell how many replicas run, so the count holds"
	}
	for _, w := range st.Decision.Warnings {
		if w.Kind == decide.BadReading {
			message += "; " + w.String()
		}
	}
	return rpc.Error(codes.Unavailable, message)
}
