package leader

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	rpc "google.golang.org/grpc/status"

	pb "github.com/headroom/headroom/proto/headroom/v1"
)

// wantAnswer makes KEDA's call, checks who answered, and returns how long it took on the fake clock.
func wantAnswer(t *testing.T, conn *grpc.ClientConn, from string) time.Duration {
	t.Helper()
	began := time.Now()
	reply, err := externalscaler.NewExternalScalerClient(conn).GetMetrics(t.Context(), new(externalscaler.GetMetricsRequest))
	if err != nil || reply.GetMetricValues()[0].GetMetricName() != from {
		t.Errorf("got %v, %v; want an answer from %s", reply, err, from)
	}
	return time.Since(began)
}

func TestTheLeaderAnswersForEveryReplica(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, "a", "b")
		b := g.client("b")
		wantAnswer(t, b, "b")
		g.elect("a")
		wantAnswer(t, b, "a")
		wantAnswer(t, g.client("a"), "a")

		list, err := pb.NewDecisionServiceClient(b).ListDecisions(t.Context(), new(pb.ListDecisionsRequest))
		if err != nil || list.GetDecisions()[0].GetName() != "a" {
			t.Errorf("the API was not answered by the leader: %v", err)
		}
		spec, err := externalscaler.NewExternalScalerClient(b).GetMetricSpec(t.Context(), new(externalscaler.ScaledObjectRef))
		if err != nil || spec.GetMetricSpecs()[0].GetMetricName() != "b" {
			t.Errorf("GetMetricSpec was not answered locally: %v, %v", spec, err)
		}
		g.nodes["a"].wantMetrics(t, "headroom_leader 1", `headroom_state_saves_total{result="ok"} 1`)
		g.nodes["b"].wantMetrics(t, "headroom_leader 0", "headroom_election_enabled 1",
			`headroom_forwarded_calls_total{result="ok"} 2`, `headroom_forwarded_calls_total{result="no_leader"} 1`)

		g.nodes["b"].leaseView.Store(&View{Leader: "a", CutOff: true})
		wantAnswer(t, b, "a")
		g.nodes["b"].leaseView.Store(&View{Leader: "a", Disabled: true})
		wantAnswer(t, b, "b")
	})
}

func TestTheLeadersErrorReachesKEDAUnchanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, "a", "b")
		g.elect("a")
		b := g.client("b")
		_, err := externalscaler.NewExternalScalerClient(b).GetMetrics(t.Context(), &externalscaler.GetMetricsRequest{MetricName: "blind"})
		if s := rpc.Convert(err); s.Code() != codes.Unavailable || s.Message() != "a has no reading" || len(s.Details()) > 0 {
			t.Errorf("got %v with details %v", err, s.Details())
		}
		wantAnswer(t, b, "a")
	})
}

func TestAStandbyAnswersAtOnceWithNoLeader(t *testing.T) {
	for name, fault := range map[string]func(*group){
		"the leader was killed":      func(g *group) { g.nodes["a"].server.Stop() },
		"the leader is stopping":     func(g *group) { g.nodes["a"].stop() },
		"its address is not usable":  func(g *group) { g.nodes["b"].leaseView.Store(&View{Leader: "nowhere"}) },
		"it follows another replica": func(g *group) { g.elect("c"); g.nodes["b"].leaseView.Store(&View{Leader: "a"}) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := newGroup(t, "a", "b", "c")
				g.elect("a")
				fault(g)
				for range 3 {
					if took := wantAnswer(t, g.client("b"), "b"); took > 0 {
						t.Errorf("waited %s", took)
					}
				}
				g.nodes["b"].wantLog(t, "the leader does not answer")
			})
		})
	}
}

func TestALostLeaderCostsOneWaitInAll(t *testing.T) {
	for name, fault := range map[string]func(n *node, on bool){
		"silent": func(n *node, on bool) { n.silent.Store(on) },
		"stuck": func(n *node, on bool) {
			if n.delay.Store(0); on {
				n.delay.Store(int64(time.Hour))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := newGroup(t, "a", "b")
				a, b := g.elect("a"), g.client("b")
				fault(a, true)
				var workers sync.WaitGroup
				for range 5 {
					workers.Go(func() {
						var waited time.Duration
						for range 20 {
							waited += wantAnswer(t, b, "b")
							time.Sleep(time.Second)
						}
						if waited > kedaTimeout {
							t.Errorf("a worker waited %s", waited)
						}
					})
				}
				workers.Wait()
				fault(a, false)
				pass(stuckPause)
				wantAnswer(t, b, "a")
			})
		})
	}
}

func TestASlowCallDoesNotMarkTheLeaderAsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, "a", "b")
		a, b := g.elect("a"), g.client("b")
		a.delay.Store(int64(time.Minute))
		list, err := pb.NewDecisionServiceClient(b).ListDecisions(t.Context(), new(pb.ListDecisionsRequest))
		if err != nil || list.GetDecisions()[0].GetName() != "a" {
			t.Errorf("a slow list was not answered by the leader: %v", err)
		}
		if by := serve(g.nodes["b"], httptest.NewRequest(http.MethodGet, "/", nil)).Header().Get("Served-By"); by != "a" {
			t.Errorf("a slow page was served by %s", by)
		}

		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := pb.NewDecisionServiceClient(b).ListDecisions(impatient, new(pb.ListDecisionsRequest)); rpc.Code(err) != codes.DeadlineExceeded {
			t.Errorf("a caller that gave up got %v", err)
		}
		synctest.Wait()
		a.delay.Store(int64(2250 * time.Millisecond)) // the watch, and then a first reading
		wantAnswer(t, b, "a")
	})
}

func TestKEDAsStreamOutlivesLeaders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, "a", "b", "c")
		g.elect("a").active.Store(true)
		g.nodes["c"].active.Store(true)
		ctx, hangUp := context.WithCancel(t.Context())
		defer hangUp()
		stream, err := externalscaler.NewExternalScalerClient(g.client("b")).StreamIsActive(ctx, &externalscaler.ScaledObjectRef{Name: "cart"})
		if err != nil {
			t.Fatal(err)
		}
		var latest atomic.Bool
		go func() {
			for {
				activity, err := stream.Recv()
				if err != nil {
					if ctx.Err() == nil {
						t.Errorf("the stream ended: %v", err)
					}
					return
				}
				latest.Store(activity.GetResult())
			}
		}()
		fedBy := func(name string) {
			t.Helper()
			pass(watchPeriod + pingTimeout)
			for _, n := range g.nodes {
				if streams := n.streams.Load(); (streams == 1) != (n.name == name) || streams > 1 {
					t.Errorf("%s serves %d streams; want one, on %q", n.name, streams, name)
				}
			}
			if n := g.nodes[name]; n != nil && latest.Load() != n.active.Load() {
				t.Errorf("KEDA has not heard from %s", name)
			}
		}
		fedBy("a")
		g.nodes["a"].silent.Store(true)
		fedBy("b")
		g.nodes["a"].silent.Store(false)
		fedBy("a")
		g.nodes["a"].leaseView.Store(new(View))
		fedBy("b")
		g.elect("c")
		fedBy("c")
		g.nodes["c"].server.Stop()
		fedBy("b")
		g.elect("b")
		fedBy("b")
		g.elect("a")
		fedBy("a")
		hangUp()
		fedBy("")
	})
}

func TestTheLeadersRefusalEndsKEDAsStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, "a", "b")
		g.elect("a")
		stream, err := externalscaler.NewExternalScalerClient(g.client("b")).StreamIsActive(t.Context(), &externalscaler.ScaledObjectRef{Name: "typo"})
		if err == nil {
			_, err = stream.Recv()
		}
		if s := rpc.Convert(err); s.Code() != codes.InvalidArgument || s.Message() != "a refuses typo" {
			t.Errorf("got %v", err)
		}
	})
}

func serve(n *node, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	n.HTTP(n).ServeHTTP(w, r)
	return w
}

func TestHTTPIsTunnelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGroup(t, "a", "b")
		a, b := g.elect("a"), g.nodes["b"]
		check := func(path string, bodyBytes int, by, want string) {
			t.Helper()
			r := httptest.NewRequest(http.MethodPost, path, strings.NewReader(strings.Repeat("x", bodyBytes)))
			r.Header.Set("Accept-Language", "zh")
			r.Header.Set("Cookie", "c")
			r.Header.Set("Authorization", "p")
			w := serve(b, r)
			if got := strings.TrimSpace(w.Body.String()); w.Code != http.StatusTeapot || w.Header().Get("Served-By") != by || got != want {
				t.Errorf("got %d %v %q\nwant %q from %s", w.Code, w.Header(), got, want, by)
			}
		}
		const all = "map[Accept-Language:[zh] Authorization:[p] Cookie:[c]]"
		check("/a%2Fb?q=%20", 7, "a", "POST /a%2Fb?q=%20 map[Accept-Language:[zh]] 7")
		check("/large", 1<<20, "b", "POST /large "+all+" 1048576")
		if w := serve(b, httptest.NewRequest(http.MethodGet, "/panic", nil)); w.Header().Get("Served-By") != "b" {
			t.Errorf("after the leader's panic: %d %s", w.Code, w.Body)
		}
		a.wantLog(t, "a bug in the page")
		check("/", 0, "a", "POST / map[Accept-Language:[zh]] 0")
		a.server.Stop()
		check("/", 7, "b", "POST / "+all+" 7")
	})
}
