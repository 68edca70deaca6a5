package metrics

import (
	"context"
	"path"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	rpc "google.golang.org/grpc/status"
)

// method has one method's series, found ahead of time so that a call hashes no labels.
type method struct {
	calls    [codes.Unauthenticated + 1]prometheus.Counter
	duration prometheus.Observer
}

// Calls returns an interceptor that counts and times KEDA's calls.
func Calls(registry prometheus.Registerer) grpc.UnaryServerInterceptor {
	calls := promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "headroom_rpc_calls_total", Help: "KEDA's calls, by their gRPC code.",
	}, []string{"method", "code"})
	durations := promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "headroom_rpc_duration_seconds", Help: "How long the calls that succeeded took.",
		Buckets: []float64{0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.05, 0.25, 1, 2.5}, // the burn rate reads 0.25
	}, []string{"method"})

	methods := map[string]*method{}
	for _, fullName := range []string{
		externalscaler.ExternalScaler_GetMetricSpec_FullMethodName,
		externalscaler.ExternalScaler_GetMetrics_FullMethodName,
		externalscaler.ExternalScaler_IsActive_FullMethodName,
	} {
		m := &method{duration: durations.WithLabelValues(path.Base(fullName))}
		for code := range m.calls {
			m.calls[code] = calls.WithLabelValues(path.Base(fullName), codes.Code(code).String())
		}
		methods[fullName] = m
	}

	return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		m := methods[info.FullMethod]
		if m == nil {
			return handle(ctx, req)
		}
		began := time.Now()
		reply, err := handle(ctx, req)
		m.calls[rpc.Code(err)].Inc()
		if err == nil { // a refusal may wait for the watch on purpose, which is no slowness of headroom's
			m.duration.Observe(time.Since(began).Seconds())
		}
		return reply, err
	}
}
