package server

import (
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"k8s.io/client-go/rest"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/leader"
	"github.com/headroom/headroom/internal/report/web"
	"github.com/headroom/headroom/scaler"
)

// outcome is an election that is over, and a store that is empty.
type outcome struct {
	leaseView leader.View
	saved     func()
}

func (o outcome) View() leader.View                       { return o.leaseView }
func (o outcome) Load(context.Context) ([][]byte, error)  { return nil, nil }
func (o outcome) Save(context.Context, int, []byte) error { o.saved(); return nil }

// testReplica is a server on loopback with no cluster. Its page shows its name.
type testReplica struct {
	*server
	address string
	grpc    *grpc.Server
}

// start starts a replica. It leads if there is no other to follow.
func start(t *testing.T, name string, files config.Server, follows *testReplica) *testReplica {
	t.Helper()
	c, err := config.Parse("cluster: " + name)
	must(t, err)
	s := &server{settings: c.Server, log: slog.New(slog.NewTextHandler(t.Output(), nil)), registry: prometheus.NewRegistry(), election: new(election)}
	if files.TLSCert != "" {
		s.certificates, err = loadCertificates(files, s.log)
		must(t, err)
	}
	leading := make(chan struct{})
	result := outcome{leader.View{Term: 1}, sync.OnceFunc(func() { close(leading) })}
	if follows != nil {
		result.leaseView = leader.View{Leader: follows.address}
	}
	s.replica = leader.New(leader.Options{Election: result, Store: result, Dial: s.dialPeer, Log: s.log})
	s.registry.MustRegister(s.replica)
	s.scaler = scaler.New(engine.Options{Config: c, Role: s.replica.Role})
	s.page = web.New(s.scaler, time.Now)
	s.ready.Store(true)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r := &testReplica{server: s, address: listener.Addr().String(), grpc: s.newGRPC()}
	var running sync.WaitGroup
	running.Go(func() { s.replica.Run(t.Context(), s.scaler) })
	running.Go(func() { s.scaler.Run(t.Context()) })
	running.Go(func() { _ = r.grpc.Serve(listener) })
	t.Cleanup(func() { r.grpc.Stop(); running.Wait() })
	if follows == nil {
		<-leading
	}
	return r
}

func (r *testReplica) get(path string) string {
	w := httptest.NewRecorder()
	r.routes().ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
	return w.Body.String()
}

func (r *testReplica) dial(t *testing.T, transport credentials.TransportCredentials) *grpc.ClientConn {
	conn, err := grpc.NewClient(r.address, grpc.WithTransportCredentials(transport))
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func TestAStandbyForwardsToTheLeader(t *testing.T) {
	first := start(t, "the-leader", config.Server{}, nil)
	second := start(t, "the-standby", config.Server{}, first)
	keda := externalscaler.NewExternalScalerClient(second.dial(t, insecure.NewCredentials()))
	ref := &externalscaler.ScaledObjectRef{Namespace: "shop", Name: "cart", ScalerMetadata: map[string]string{
		"policy": "{signals: [{name: qps, total: 500, perReplica: 100}], budgets: [{name: db, capacity: 900, accesses: 1}]}",
	}}
	ask := func() {
		t.Helper()
		reply, err := keda.GetMetrics(t.Context(), &externalscaler.GetMetricsRequest{ScaledObjectRef: ref})
		if err != nil || reply.GetMetricValues()[0].GetMetricValue() != 5 {
			t.Fatalf("got %v, %v; want 5", reply, err)
		}
	}
	ask()
	stream, err := keda.StreamIsActive(t.Context(), ref)
	must(t, err)
	if activity, err := stream.Recv(); err != nil || !activity.GetResult() {
		t.Errorf("the stream gave %v, %v", activity, err)
	}
	var rate permittedRate
	if text := second.get("/v1/permitted-rate/shop/cart"); json.Unmarshal([]byte(text), &rate) != nil || rate.EventsPerSecond != 900 {
		t.Errorf("the permitted rate is %s", text)
	}
	wantText(t, second.get("/"), "the-leader", "cart")
	if got := second.scaler.Summaries(); len(got) > 0 {
		t.Errorf("the standby decided for %d triggers", len(got))
	}
	const calls = `headroom_rpc_calls_total{code="OK",method="GetMetrics"} `
	wantText(t, second.get("/metrics"), "headroom_leader 0", calls+"1")
	wantText(t, first.get("/metrics"), "headroom_leader 1", calls+"0")

	first.grpc.Stop()
	ask()
	wantText(t, second.get("/"), "the-standby")
	if activity, err := stream.Recv(); err != nil || !activity.GetResult() {
		t.Errorf("with the leader gone, the stream gave %v, %v", activity, err)
	}
}

func TestReflectionListsOnlyWhatItCanDescribe(t *testing.T) {
	conn := start(t, "a", config.Server{}, nil).dial(t, insecure.NewCredentials())
	stream, err := grpc_reflection_v1.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
	must(t, err)
	must(t, stream.Send(&grpc_reflection_v1.ServerReflectionRequest{MessageRequest: new(grpc_reflection_v1.ServerReflectionRequest_ListServices)}))
	reply, err := stream.Recv()
	must(t, err)
	if list := reply.String(); !strings.Contains(list, "headroom.v1.DecisionService") || strings.Contains(list, leader.PeerService) {
		t.Errorf("listed %s", list)
	}
}

func TestOwnAddress(t *testing.T) {
	cluster := &rest.Config{Host: "https://127.0.0.1:6443"}
	for _, c := range []struct{ listening, podIP, want string }{
		{"[::]:9090", "10.1.2.3", "10.1.2.3:9090"},
		{"0.0.0.0:9191", "fd00::7", "[fd00::7]:9191"},
		{"[::ffff:0.0.0.0]:9090", "10.1.2.3", "10.1.2.3:9090"},
		{"127.0.0.2:9090", "10.1.2.3", "127.0.0.2:9090"},
		{"[::]:9090", "", "127.0.0.1:9090"},
	} {
		if got, err := ownAddress(netip.MustParseAddrPort(c.listening), c.podIP, cluster); err != nil || got.String() != c.want {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
	if _, err := ownAddress(netip.MustParseAddrPort("[::]:9090"), "pod", cluster); err == nil || !strings.Contains(err.Error(), podIPVariable) {
		t.Errorf("a pod IP that is no IP gave %v", err)
	}
}
