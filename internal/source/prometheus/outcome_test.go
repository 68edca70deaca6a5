package prometheus

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/source"
)

// ask sends one query to a server, and returns how it ended.
func ask(t *testing.T, query string, server http.HandlerFunc) (outcome source.Outcome, err error) {
	t.Helper()
	s := httptest.NewServer(server)
	defer s.Close()
	address, _ := url.Parse(s.URL)
	_, err = New(config.Source{URL: address, Timeout: time.Minute}, s.Client()).Query(t.Context(), source.Request{Expr: query}, time.Unix(1e9, 0))
	return source.OutcomeOf(err), err
}

func TestA422IsTheSourcesFailureOnlyWhenStorageIsDown(t *testing.T) {
	const (
		thanos = "expanding series: proxy Series(): rpc error: code = Aborted desc = receive series from Addr: store:10901: "
		query  = `sum(errors{reason="code = Unavailable"})`
	)
	for _, c := range []struct {
		name, query, text string
		want              source.Outcome
	}{
		{"Thanos has no stores", query, "expanding series: proxy Series(): No StoreAPIs available", source.Failed},
		{"a Thanos store is down", "up", thanos + "rpc error: code = Unavailable desc = connection error", source.Failed},
		{"the cause follows a long list of labels", "up", thanos + strings.Repeat(`{replica="a"},`, 50) + "rpc error: code = Unavailable", source.Failed},
		{"a sidecar's Prometheus is down", "up", thanos + "query Prometheus: dial tcp 127.0.0.1:9090: connect: connection refused", source.Failed},
		{"vmstorage is down", "up", "cannot perform search on vmstorage vm:8401: cannot obtain connection from a pool", source.Failed},
		{"over a Thanos limit", "up", thanos + "rpc error: code = ResourceExhausted desc = exceeded series limit", source.Rejected},
		{"over a VictoriaMetrics limit", "up", "cannot perform search on vmstorage vm:8401: the number of matching unique timeseries exceeds 300000", source.Rejected},
		{"a bad join", "a / b", "many-to-many matching not allowed: matching labels must be unique on one side", source.Rejected},
		{"the error quotes the query", query, fmt.Sprintf("error when executing query=%q: unknown func", query), source.Rejected},
	} {
		got, _ := ask(t, c.query, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusUnprocessableEntity)
			_ = json.NewEncoder(w).Encode(map[string]string{"status": "error", "errorType": "execution", "error": c.text})
		})
		if got != c.want {
			t.Errorf("%s: counted as %s, want %s", c.name, got, c.want)
		}
	}
}

func TestAWarningAboutTheQueryIsNotTheSourcesFailure(t *testing.T) {
	for warnings, want := range map[string]source.Outcome{
		`"PromQL info: metric might not be a counter"`:                    source.Answered,
		`"PromQL warning: bucket label \"le\" is missing"`:                source.Rejected,
		`"PromQL warning: invalid quantile", "receive series from store"`: source.Failed,
	} {
		got, _ := ask(t, "up", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"status":"success","warnings":[%s],"data":{"resultType":"vector","result":[]}}`, warnings)
		})
		if got != want {
			t.Errorf("%s: counted as %s, want %s", warnings, got, want)
		}
	}
}

func TestThanosWithNoStoresIsNotReadAsEmpty(t *testing.T) {
	outcome, err := ask(t, "up", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("partial_response") != "false" {
			fmt.Fprint(w, `{"status":"success","data":{"resultType":"vector","result":[]}}`)
			return
		}
		w.WriteHeader(http.StatusUnprocessableEntity)
		fmt.Fprint(w, `{"status":"error","errorType":"execution","error":"No StoreAPIs available"}`)
	})
	if err == nil || outcome != source.Failed {
		t.Errorf("counted as %s, with the error %v", outcome, err)
	}
}
