package metrics

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	rpc "google.golang.org/grpc/status"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/source"
	promsource "github.com/headroom/headroom/internal/source/prometheus"
)

func TestCallsAreCountedByCodeAndOnlyAnswersAreTimed(t *testing.T) {
	registry := prometheus.NewRegistry()
	intercept := Calls(registry)
	synctest.Test(t, func(t *testing.T) {
		for _, method := range []string{externalscaler.ExternalScaler_GetMetrics_FullMethodName, "/grpc.health.v1.Health/Check"} {
			for _, want := range []error{nil, rpc.Error(codes.InvalidArgument, "bad policy"), errors.New("plain")} {
				reply, err := intercept(t.Context(), nil, &grpc.UnaryServerInfo{FullMethod: method}, func(context.Context, any) (any, error) {
					time.Sleep(time.Second)
					return 7, want
				})
				if reply != 7 || !errors.Is(err, want) {
					t.Errorf("%s gave %v, %v; want 7, %v", method, reply, err, want)
				}
			}
		}
	})
	wantLines(t, scrape(t, registry),
		`headroom_rpc_calls_total{code="OK",method="GetMetrics"} 1`,
		`headroom_rpc_calls_total{code="InvalidArgument",method="GetMetrics"} 1`,
		`headroom_rpc_calls_total{code="Unknown",method="GetMetrics"} 1`,
		`headroom_rpc_calls_total{code="Internal",method="IsActive"} 0`,
		`headroom_rpc_duration_seconds_bucket{method="GetMetrics",le="0.25"} 0`,
		`headroom_rpc_duration_seconds_sum{method="GetMetrics"} 1`)
}

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

func replies(status int, body string) transport {
	return func(*http.Request) (*http.Response, error) {
		reply := httptest.NewRecorder()
		reply.WriteHeader(status)
		fmt.Fprint(reply, body)
		return reply.Result(), nil
	}
}

func TestABadQueryIsToldFromABadSource(t *testing.T) {
	const empty = `"status":"success","data":{"resultType":"vector","result":[]}}`
	for name, c := range map[string]struct {
		want   source.Outcome
		server transport
	}{
		"empty":      {source.Answered, replies(200, "{"+empty)},
		"bad PromQL": {source.Rejected, replies(400, `{"status":"error","error":"parse error"}`)},
		"too large":  {source.Rejected, replies(200, strings.Repeat(" ", 5<<20))},
		"429":        {source.Throttled, replies(429, "")},
		"401":        {source.Failed, replies(401, "")},
		"garbage":    {source.Failed, replies(200, "<html>")},
		"partial":    {source.Failed, replies(200, `{"isPartial":true,`+empty)},
		"down":       {source.Unreachable, func(*http.Request) (*http.Response, error) { return nil, errors.New("connection refused") }},
		"hangs": {source.TimedOut, func(r *http.Request) (*http.Response, error) {
			<-r.Context().Done()
			return nil, r.Context().Err()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			registry := prometheus.NewRegistry()
			settings := config.Source{URL: &url.URL{Scheme: "http", Host: "127.0.0.1:9"}, Timeout: time.Second}
			clients := NewSources(registry).Watch(source.Set{"main": promsource.New(settings, &http.Client{Transport: c.server})})
			synctest.Test(t, func(t *testing.T) { _, _ = clients.Query(t.Context(), source.Request{Source: "main"}, noon) })
			wantLines(t, scrape(t, registry), fmt.Sprintf(`headroom_source_queries_total{outcome="%s",source="main"} 1`, c.want),
				`headroom_source_query_duration_seconds_count{source="main"} 1`)
		})
	}
}
