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

	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/standalone"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/text/format"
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
	t, err := k.s.trigger(ctx, req.GetScaledObjectRef())
	if err != nil {
		return nil, err
	}
	served := k.s.Serve(t, 0)
	if served.Answer.Err != nil {
		return nil, failure(served.Answer)
	}
	value := served.Answer.Value
	if k.s.alone != nil {
		k.s.alone.Answered(served.Object, value, served.Observation.Now)
	}
	return &externalscaler.GetMetricsResponse{MetricValues: []*externalscaler.MetricValue{
		{MetricName: metricName, MetricValue: int64(math.Ceil(value)), MetricValueFloat: value},
	}}, nil
}

// IsActive comes straight after GetMetrics, and shares its decision.
func (k *kedaService) IsActive(ctx context.Context, ref *externalscaler.ScaledObjectRef) (*externalscaler.IsActiveResponse, error) {
	t, err := k.s.trigger(ctx, ref)
	if err != nil {
		return nil, err
	}
	answer := k.s.Serve(t, time.Second).Answer
	if !answer.ActiveKnown {
		return nil, failure(answer)
	}
	return &externalscaler.IsActiveResponse{Result: answer.Active}, nil
}

// StreamIsActive sends the activity at once, and again whenever it changes.
func (k *kedaService) StreamIsActive(ref *externalscaler.ScaledObjectRef, stream grpc.ServerStreamingServer[externalscaler.IsActiveResponse]) error {
	defer k.s.OpenStream()()
	var sent *bool
	for ctx := stream.Context(); ; {
		t, err := k.s.trigger(ctx, ref)
		if err != nil {
			return err
		}
		changed := t.Changes()
		answer := k.s.Serve(t, time.Second).Answer
		if answer.NeedsEdit { // any other fault passes, and ending the stream costs up to a minute of KEDA's back-off
			return failure(answer)
		}
		if answer.ActiveKnown && (sent == nil || *sent != answer.Active) {
			sent = &answer.Active
			if err := stream.Send(&externalscaler.IsActiveResponse{Result: answer.Active}); err != nil {
				return err
			}
		}
		if !k.s.Listen(ctx, t, changed) {
			return nil
		}
	}
}

// failure returns an answer's error with its gRPC code.
func failure(a status.Answer) error {
	if a.NeedsEdit {
		return rpc.Error(codes.InvalidArgument, a.Err.Error())
	}
	return rpc.Error(codes.Unavailable, a.Err.Error())
}

// trigger finds the trigger that KEDA is asking about.
func (s *Scaler) trigger(ctx context.Context, ref *externalscaler.ScaledObjectRef) (*engine.Trigger, error) {
	namespace, name, metadata := ref.GetNamespace(), ref.GetName(), ref.GetScalerMetadata()
	if namespace == "" || name == "" {
		return nil, rpc.Error(codes.InvalidArgument, "the call names no ScaledObject; give its namespace and name")
	}
	if t := s.Known(namespace, name, metadata); t != nil {
		return t, nil
	}
	if s.alone != nil {
		return s.Adopt(standalone.Object(namespace, name, metadata)), nil
	}
	for waits := 0; ; waits++ {
		code := codes.PermissionDenied
		t, err := s.Find(namespace, name, metadata)
		switch {
		case err == nil:
			return t, nil
		case errors.Is(err, engine.ErrCutOff):
			code = codes.Unavailable
		case errors.Is(err, engine.ErrNoObject):
			code = codes.NotFound
		case !errors.Is(err, engine.ErrNoTrigger):
			return nil, rpc.Error(codes.InvalidArgument, err.Error())
		}
		if waits == 10 || code == codes.Unavailable { // KEDA's watch may be a moment ahead of ours
			return nil, rpc.Errorf(code, "%s: %v", format.Clip(namespace+"/"+name, 320), err)
		}
		select {
		case <-ctx.Done():
			return nil, rpc.FromContextError(ctx.Err()).Err()
		case <-time.After(25 * time.Millisecond):
		}
	}
}
