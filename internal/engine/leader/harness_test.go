package leader

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	rpc "google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	pb "github.com/headroom/headroom/proto/headroom/v1"
)

// pass lets time go by in a synctest bubble, and everything come to rest.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// group is some replicas that share a store, and reach each other with real gRPC over pipes.
type group struct {
	t     *testing.T
	store store
	nodes map[string]*node
	term  int
}

// node is a replica, and all that surrounds it. Its answers contain its name.
type node struct {
	externalscaler.UnimplementedExternalScalerServer
	pb.UnimplementedDecisionServiceServer
	*Replica
	name      string
	leaseView atomic.Pointer[View]
	memory    memory
	logged    lockedBuffer
	listener  *bufconn.Listener
	server    *grpc.Server
	stop      func()

	silent  atomic.Bool  // calls from peers vanish
	delay   atomic.Int64 // of each answer
	streams atomic.Int64
	active  atomic.Bool
}

func newGroup(t *testing.T, names ...string) *group {
	g := &group{t: t, nodes: map[string]*node{}}
	for _, name := range names {
		n := &node{name: name, listener: bufconn.Listen(1 << 20)}
		g.nodes[name] = n
		n.leaseView.Store(new(View))
		n.Replica = New(Options{Election: n, Store: &g.store, Period: 10 * time.Second, Log: slog.New(slog.NewTextHandler(&n.logged, nil)),
			Dial: func(address string) (Conn, error) {
				peer := g.nodes[address]
				if peer == nil {
					return nil, errors.New("no such address")
				}
				return peer.dial(grpc.WithUnaryInterceptor(peer.swallow)), nil
			}})
		n.server = grpc.NewServer(grpc.UnaryInterceptor(n.Unary), grpc.StreamInterceptor(n.Stream))
		externalscaler.RegisterExternalScalerServer(n.server, n)
		pb.RegisterDecisionServiceServer(n.server, n)
		n.Register(n.server, n)

		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { n.Run(ctx, &n.memory) })
		n.stop = func() { cancel(); running.Wait() }
		go n.server.Serve(n.listener) //nolint:errcheck // it ends with Stop
		t.Cleanup(func() { n.stop(); n.server.Stop() })
	}
	pass(time.Millisecond) // so that a test's steps never coincide with a tick
	return g
}

// elect makes one replica the leader, tells the others, and waits until they have all noticed.
func (g *group) elect(name string) *node {
	g.term++
	for _, n := range g.nodes {
		n.leaseView.Store(&View{Leader: name})
	}
	g.nodes[name].leaseView.Store(&View{Term: g.term})
	pass(2 * watchPeriod)
	return g.nodes[name]
}

func (g *group) client(name string) *grpc.ClientConn {
	conn := g.nodes[name].dial(grpc.WithDefaultCallOptions(anySize))
	g.t.Cleanup(func() { conn.Close() })
	return conn
}

func (n *node) dial(option grpc.DialOption) *grpc.ClientConn {
	conn, err := grpc.NewClient("passthrough:"+n.name, option, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.Config{BaseDelay: time.Second, MaxDelay: time.Second}, MinConnectTimeout: time.Second}),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return n.listener.DialContext(ctx) }))
	if err != nil {
		panic(err)
	}
	return conn
}

func (n *node) swallow(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	if n.silent.Load() {
		<-ctx.Done()
	}
	return invoke(ctx, method, req, reply, conn, options...)
}

func (n *node) View() View { return *n.leaseView.Load() }

func (n *node) work(ctx context.Context) {
	select {
	case <-time.After(time.Duration(n.delay.Load())):
	case <-ctx.Done():
	}
}

func (n *node) GetMetricSpec(context.Context, *externalscaler.ScaledObjectRef) (*externalscaler.GetMetricSpecResponse, error) {
	return &externalscaler.GetMetricSpecResponse{MetricSpecs: []*externalscaler.MetricSpec{{MetricName: n.name}}}, nil
}

func (n *node) GetMetrics(ctx context.Context, req *externalscaler.GetMetricsRequest) (*externalscaler.GetMetricsResponse, error) {
	n.work(ctx)
	if req.GetMetricName() == "blind" {
		return nil, rpc.Error(codes.Unavailable, n.name+" has no reading")
	}
	return &externalscaler.GetMetricsResponse{MetricValues: []*externalscaler.MetricValue{{MetricName: n.name}}}, nil
}

func (n *node) StreamIsActive(ref *externalscaler.ScaledObjectRef, stream grpc.ServerStreamingServer[externalscaler.IsActiveResponse]) error {
	if ref.GetName() != "cart" {
		return rpc.Error(codes.InvalidArgument, n.name+" refuses "+ref.GetName())
	}
	n.streams.Add(1)
	defer n.streams.Add(-1)
	if err := stream.Send(&externalscaler.IsActiveResponse{Result: n.active.Load()}); err != nil {
		return err
	}
	<-stream.Context().Done()
	return nil
}

// ListDecisions answers with more than gRPC's default limit of 4 MiB.
func (n *node) ListDecisions(ctx context.Context, _ *pb.ListDecisionsRequest) (*pb.ListDecisionsResponse, error) {
	n.work(ctx)
	return &pb.ListDecisionsResponse{Decisions: []*pb.Decision{{Name: n.name, Namespace: strings.Repeat("x", 5<<20)}}}, nil
}

func (n *node) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/panic" && n.Role() == Leader {
		panic("a bug in the page")
	}
	n.work(r.Context())
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Served-By", n.name)
	w.WriteHeader(http.StatusTeapot)
	fmt.Fprintln(w, r.Method, r.URL.RequestURI(), r.Header, len(body))
}

func (n *node) wantLog(t *testing.T, text string) {
	t.Helper()
	if !strings.Contains(n.logged.String(), text) {
		t.Errorf("%s did not log %q:\n%s", n.name, text, n.logged.String())
	}
}

func (n *node) wantMetrics(t *testing.T, lines ...string) {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(n.Replica)
	families, err := registry.Gather()
	var text strings.Builder
	for _, family := range families {
		_, _ = expfmt.MetricFamilyToText(&text, family)
	}
	for _, line := range lines {
		if err != nil || !strings.Contains(text.String(), "\n"+line+"\n") {
			t.Errorf("%s's metrics lack %s: %v\n%s", n.name, line, err, &text)
		}
	}
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

type memory struct {
	mu      sync.Mutex
	records []Record
}

func (m *memory) Records() []Record {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.records
}

func (m *memory) Resume(records []Record) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.records = records
}

func (m *memory) String() string {
	var all []string
	for _, r := range m.Records() {
		all = append(all, r.Key+"="+string(r.Data))
	}
	return strings.Join(all, " ")
}

type store struct {
	mu     sync.Mutex
	parts  [MaxParts][]byte
	writes []int                        // the parts, in order
	before atomic.Pointer[func() error] // runs before each request, and can fail it
}

func (s *store) hook(f func() error) { s.before.Store(&f) }

func (s *store) begin() error {
	if f := s.before.Load(); f != nil {
		return (*f)()
	}
	return nil
}

func (s *store) Load(context.Context) ([][]byte, error) {
	if err := s.begin(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.parts[:]), nil
}

func (s *store) Save(_ context.Context, part int, data []byte) error {
	if err := s.begin(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.parts[part], s.writes = data, append(s.writes, part)
	return nil
}

// written returns the parts that were written since the last call.
func (s *store) written() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := s.writes
	s.writes = nil
	return writes
}
