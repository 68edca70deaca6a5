package scaler

import (
	"context"
	"math"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"google.golang.org/grpc/codes"
	rpc "google.golang.org/grpc/status"

	"github.com/headroom/headroom/internal/engine/status"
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
func (k *kedaService) GetMetricSpec(
	context.Context, *externalscaler.ScaledObjectRef,
) (*externalscaler.GetMetricSpecResponse, error) {
	return metricSpec, nil
}

func (k *kedaService) GetMetrics(
	ctx context.Context, req *externalscaler.GetMetricsRequest,
) (*externalscaler.GetMetricsResponse, error) {
	t, err := k.s.trigger(ctx, req.GetScaledObjectRef())
	if err != nil {
		return nil, err
	}
	served := k.s.ServeValue(t)
	if served.Answer.NoValue {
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
func (k *kedaService) IsActive(
	ctx context.Context, ref *externalscaler.ScaledObjectRef,
) (*externalscaler.IsActiveResponse, error) {
	t, err := k.s.trigger(ctx, ref)
	if err != nil {
		return nil, err
	}
	answer := k.s.Serve(t, time.Second).Answer
	if answer.NoActivity {
		return nil, failure(answer)
	}
	return &externalscaler.IsActiveResponse{Result: answer.Active}, nil
}

// StreamIsActive sends the activity at once, and again whenever it changes.
func (k *kedaService) StreamIsActive(
	ref *externalscaler.ScaledObjectRef, stream externalscaler.ExternalScaler_StreamIsActiveServer,
) error {
	closeStream := k.s.OpenStream()
	defer closeStream()
	ctx := stream.Context()
	var sent *bool
	for {
		t, err := k.s.trigger(ctx, ref)
		if err != nil {
			return err
		}
		changed := t.Changes()
		answer := k.s.Serve(t, time.Second).Answer
		if answer.NeedsEdit { // any other fault passes, and ending the stream costs up to a minute of KEDA's back-off
			return failure(answer)
		}
		if !answer.NoActivity && (sent == nil || *sent != answer.Active) {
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
		return invalid(a.Err)
	}
	return rpc.Error(codes.Unavailable, a.Err.Error())
}
