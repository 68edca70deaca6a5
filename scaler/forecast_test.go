package scaler

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/source/prometheus"
)

// A lunchFleet is a catalog metric with a row for each of two apps. Their load is 1,000 and 2,000, tripled from 12:00 to 13:00.
type lunchFleet struct {
	t        *testing.T
	config   *config.Config
	replicas int
	policy   string

	mu        sync.Mutex
	now       time.Time
	since     time.Time // there are no samples before
	zeroUntil time.Time
	refuse    bool // range queries
	ranges    int
}

func newLunchFleet(t *testing.T) *lunchFleet {
	f := &lunchFleet{t: t, replicas: 10, now: time.Date(2026, 11, 11, 11, 50, 20, 0, time.UTC)}
	f.policy = "signals: [{name: qps, total: {metric: qps}, perReplica: 100, forecast: true}]"
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	var err error
	f.config, err = config.Parse(`
sources: [{name: p, url: "` + server.URL + `"}]
metrics: [{name: qps, query: "sum by (app) (qps)", match: {app: "${name}"}}]`)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func (f *lunchFleet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	seconds := func(key string) int64 { v, _ := strconv.ParseFloat(r.FormValue(key), 64); return int64(v) }
	kind, format, start, end := "vector", `{"metric":{"app":%q},"value":%s}`, seconds("time"), seconds("time")
	if strings.HasSuffix(r.URL.Path, "query_range") {
		kind, format, start, end = "matrix", `{"metric":{"app":%q},"values":[%s]}`, seconds("start"), seconds("end")
		if f.ranges++; f.refuse || end > f.now.Unix() || (end-start)/60 > 11000 {
			http.Error(w, "no", http.StatusUnprocessableEntity)
			return
		}
	}
	var rows []string
	for app, level := range map[string]int{"cart": 1000, "search": 2000} {
		var samples []string
		for at := start; at <= end; at += 60 {
			if t, load := time.Unix(at, 0).UTC(), level; !t.Before(f.since) {
				if t.Before(f.zeroUntil) {
					load = 0
				} else if t.Hour() == 12 {
					load *= 3
				}
				samples = append(samples, fmt.Sprintf(`[%d,"%d"]`, at, load))
			}
		}
		rows = append(rows, fmt.Sprintf(format, app, strings.Join(samples, ",")))
	}
	fmt.Fprintf(w, `{"status":"success","data":{"resultType":%q,"result":[%s]}}`, kind, strings.Join(rows, ","))
}

func (f *lunchFleet) clock() time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.now
}

func (f *lunchFleet) Workload(*manifest.ScaledObject) (w manifest.Workload, err error) {
	w.Target.Replicas, w.Target.Running, w.Target.Startup = f.replicas, f.replicas, 6*time.Minute
	return w, nil
}

func (f *lunchFleet) start(apps ...string) *Scaler {
	sources := source.Set{f.config.Sources[0].Name: prometheus.New(f.config.Sources[0], http.DefaultClient)}
	s := New(engine.Options{Config: f.config, Sources: sources, Cluster: f, Now: f.clock})
	for _, app := range apps {
		f.add(s, app)
	}
	return s
}

func (f *lunchFleet) add(s *Scaler, app string) {
	o := new(manifest.ScaledObject)
	o.Metadata.Namespace, o.Metadata.Name = "shop", app
	o.Spec.Triggers = []manifest.TriggerSpec{{Type: "external", Metadata: map[string]string{"policy": f.policy}}}
	s.Apply(o)
}

// pass lets time go by, in steps of 15s, and returns the statuses then and the range queries that it took.
func (f *lunchFleet) pass(s *Scaler, d time.Duration) (statuses []*status.Status, ranges int) {
	before := f.ranges
	for ; d > 0; d -= 15 * time.Second {
		f.mu.Lock()
		f.now = f.now.Add(15 * time.Second)
		f.mu.Unlock()
		s.Refresh()
		statuses = s.Ask("", "")
	}
	return statuses, f.ranges - before
}

func TestForecastFromOneHistoryForAllObjects(t *testing.T) {
	f := newLunchFleet(t)
	s := f.start("cart", "search")
	statuses, ranges := f.pass(s, 30*time.Second)
	if ranges < 15 || ranges > 22 || statuses[0].Observation.Readings[0].Forecast == nil || statuses[0].Decision.Desired > 11 {
		t.Fatalf("after %d range queries, want a page for each of 15 days and no lunch yet: %v", ranges, statuses[0].Proto())
	}

	statuses, ranges = f.pass(s, 5*time.Minute)
	if ranges != 5 {
		t.Errorf("%d range queries in five minutes, want one per minute", ranges)
	}
	restarted, _ := f.pass(f.start("cart", "search"), 30*time.Second)
	for i, lunch := range []int{30, 60} {
		for _, st := range []*status.Status{statuses[i], restarted[i]} {
			if got := st.Decision.Desired; got < lunch*9/10 || got > lunch*12/10 {
				t.Errorf("just before lunch, want about %d replicas: %v", lunch, st.Proto())
			}
		}
	}

	if statuses, _ = f.pass(s, 62*time.Minute); statuses[0].Decision.Desired != 30 || statuses[0].Observation.Readings[0].Forecast.Value > 2000 {
		t.Errorf("a forecast of the end of lunch must not lower the count: %v", statuses[0].Proto())
	}
}

func TestAGoalIsPlannedFromHistoryAfterARestart(t *testing.T) {
	f := newLunchFleet(t)
	f.policy = "signals: [{name: qps, total: {metric: qps}, perReplica: 100, maxUnserved: 0.1%}]"
	running, _ := f.pass(f.start("cart"), 5*time.Minute)
	restarted, _ := f.pass(f.start("cart"), 30*time.Second)
	for _, st := range []*status.Status{running[0], restarted[0]} {
		plan := st.Proto().GetReadings()[0].GetForecast().GetPlan()
		if got := st.Decision.Desired; got < 29 || got > 36 || plan.GetMaxUnserved() != 0.001 || plan.GetReplayedSeconds() < 6*24*3600 {
			t.Errorf("just before lunch, want about 30 replicas and a week's replay: %v", st.Proto())
		}
	}
}

func TestForecastHoldsTheCountUntilItsHistoryIsRead(t *testing.T) {
	f := newLunchFleet(t)
	s := f.start()
	f.replicas = 30
	f.add(s, "cart")
	if d := s.Ask("", "")[0].Decision; d.Desired != 30 || d.Bound.String() != "hold" {
		t.Errorf("just after a restart: %d replicas, bound by %s", d.Desired, d.Bound.String())
	}
	if statuses, _ := f.pass(s, 15*time.Second); statuses[0].Decision.Desired > 11 {
		t.Errorf("with the history read: %v", statuses[0].Proto())
	}
}

func TestForecastForAnObjectThatComesLater(t *testing.T) {
	f := newLunchFleet(t)
	s := f.start("cart")
	f.pass(s, 5*time.Minute)
	f.add(s, "search")
	statuses, _ := f.pass(s, 30*time.Second)
	if _, ranges := f.pass(s, time.Minute); ranges != 1 || statuses[0].Decision.Desired < 27 || statuses[1].Decision.Desired < 54 {
		t.Errorf("%d range queries per minute, for %v and %v", ranges, statuses[0].Proto(), statuses[1].Proto())
	}
}

func TestForecastIsQuietWithoutHistory(t *testing.T) {
	short := newLunchFleet(t)
	short.since = short.now.Add(-20 * time.Hour)
	statuses, _ := short.pass(short.start("cart"), 5*time.Minute)
	if d := statuses[0].Proto(); d.GetDesiredReplicas() != 10 || len(d.GetWarnings()) > 0 || !strings.Contains(fmt.Sprint(d.GetNotes()), "no forecast yet") {
		t.Errorf("with 20h of history: %v", d)
	}

	refused := newLunchFleet(t)
	refused.refuse = true
	s := refused.start("cart")
	statuses, ranges := refused.pass(s, 5*time.Minute)
	if d := statuses[0].Proto(); d.GetDesiredReplicas() != 10 || ranges > 5 || !strings.Contains(fmt.Sprint(d.GetWarnings()), "its history got HTTP 422") {
		t.Errorf("after %d refused range queries: %v", ranges, d)
	}
	refused.refuse = false
	if statuses, _ = refused.pass(s, 90*time.Second); statuses[0].Decision.Desired < 27 || len(statuses[0].Decision.Warnings) > 0 {
		t.Errorf("once they are answered: %v", statuses[0].Proto())
	}
}

func TestForecastStopsAndResumesWithTheScaler(t *testing.T) {
	f := newLunchFleet(t)
	s := f.start("cart")
	f.pass(s, time.Minute)
	before := f.ranges
	for range 3 {
		f.now = f.now.Add(25 * time.Minute)
		s.Refresh()
	}
	if f.ranges != before {
		t.Errorf("a standby sent %d range queries", f.ranges-before)
	}
	if _, ranges := f.pass(s, 30*time.Second); ranges < 15 {
		t.Errorf("only %d range queries on waking, so it kept its models for over an hour", ranges)
	}
	for _, step := range []time.Duration{0, -48 * time.Hour} {
		f.now = f.now.Add(step)
		if statuses, _ := f.pass(s, 30*time.Second); statuses[0].Observation.Readings[0].Forecast == nil {
			t.Errorf("asked again, with the clock stepped by %v: %v", step, statuses[0].Proto())
		}
	}
}

func TestForecastHoldsTheCountWhileItsHistoryIsRefused(t *testing.T) {
	f := newLunchFleet(t)
	f.replicas, f.refuse = 57, true
	s := f.start("cart")
	if statuses, _ := f.pass(s, 2*time.Hour); statuses[0].Decision.Desired != 57 || statuses[0].Decision.Bound.String() != "hold" {
		t.Errorf("got %v", statuses[0].Proto())
	}
}

func TestAForecastThatHasFallenBehindLowersNoCount(t *testing.T) {
	f := newLunchFleet(t)
	f.now, f.replicas = f.now.Add(3*time.Hour), 25
	s := f.start("cart")
	f.pass(s, time.Minute)
	f.refuse = true
	if statuses, _ := f.pass(s, 3*time.Minute); statuses[0].Decision.Desired != 25 || statuses[0].Observation.Readings[0].Forecast == nil {
		t.Errorf("got %v", statuses[0].Proto())
	}
}
