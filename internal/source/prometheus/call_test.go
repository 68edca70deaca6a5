package prometheus_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/source/prometheus"
)

const seven = `{"status":"success","data":{"resultType":"vector","result":[{"metric":{},"value":[1,"7"]}]}}`

func settings(t *testing.T, url string) config.Source {
	c, err := config.Parse(fmt.Sprintf("sources: [{name: p, url: %q, params: {namespace: shop}}]", url))
	if err != nil {
		t.Fatal(err)
	}
	return c.Sources[0]
}

func TestAQuerySurvivesARedirectAndComesBackCompressed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path, moved := strings.CutPrefix(r.URL.Path, "/old"); moved {
			http.Redirect(w, r, path+"?"+r.URL.RawQuery, http.StatusFound)
			return
		}
		if query := r.FormValue("query"); query == "" || r.URL.Query().Get("namespace") != "shop" || r.Header.Get("Accept-Encoding") != "gzip" ||
			(r.Method == http.MethodPost) != (len(query) > 4000) {
			http.Error(w, "", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		compressed := gzip.NewWriter(w)
		defer compressed.Close()
		if _, _ = io.WriteString(compressed, seven); r.FormValue("query") == "huge" {
			_, _ = io.WriteString(compressed, strings.Repeat(" ", 5<<20))
		}
	}))
	defer server.Close()
	long := strings.Repeat("x+", 3000) + "x"
	for _, c := range []struct{ path, query, want string }{
		{"/old", "a + b", "[{ 7}] <nil>"}, {"", long, "[{ 7}] <nil>"}, {"/old", long, "give the source its final URL"}, {"", "huge", "over 4 MiB"},
	} {
		client, _ := prometheus.Connect(settings(t, server.URL+c.path))
		if v, err := client.Query(t.Context(), source.Request{Expr: c.query}, time.Now()); !strings.Contains(fmt.Sprint(v.Series, err), c.want) {
			t.Errorf("%s, %.10s: got %v, %v, want %s", c.path, c.query, v.Series, err, c.want)
		}
	}
}

type transport func(http.ResponseWriter, *http.Request)

func (serve transport) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	serve(recorder, r)
	return recorder.Result(), nil
}

func TestNothingIsSentBeforeRetryAfter(t *testing.T) {
	for _, after := range []string{"30", "Sat, 01 Jan 2000 00:00:30 GMT"} {
		synctest.Test(t, func(t *testing.T) {
			began, sent := time.Now(), []time.Duration(nil)
			client := prometheus.New(settings(t, "http://p"), &http.Client{Transport: transport(func(w http.ResponseWriter, _ *http.Request) {
				if sent = append(sent, time.Since(began)); len(sent) == 1 {
					w.Header().Set("Retry-After", after)
					w.WriteHeader(http.StatusTooManyRequests)
					return
				}
				_, _ = io.WriteString(w, seven)
			})})
			var outcomes []source.Outcome
			for range 3 {
				_, err := client.Query(t.Context(), source.Request{Expr: "q"}, time.Now())
				outcomes = append(outcomes, source.OutcomeOf(err))
				time.Sleep(12 * time.Second)
			}
			if got := fmt.Sprint(sent, outcomes); got != "[0s 30s] [throttled throttled answered]" {
				t.Errorf("%s: got %s", after, got)
			}
		})
	}
}
