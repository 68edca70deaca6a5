package server

import (
	"log/slog"
	"net"
	"strings"
	"testing"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	rpc "google.golang.org/grpc/status"

	"github.com/headroom/headroom/scaler"
)

func TestACallThatPanicsFailsAndTheServerGoesOn(t *testing.T) {
	withNoEngine := new(scaler.Scaler)
	s := &server{log: slog.New(slog.DiscardHandler), registry: prometheus.NewRegistry(), scaler: withNoEngine}
	if err := s.connectPeers(nil); err != nil {
		t.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	g := s.newGRPC()
	defer g.Stop()
	go g.Serve(listener) //nolint:errcheck // it ends with Stop
	connection, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()

	keda := externalscaler.NewExternalScalerClient(connection)
	cart := &externalscaler.ScaledObjectRef{Namespace: "shop", Name: "cart"}
	_, errOfCall := keda.IsActive(t.Context(), cart)
	stream, err := keda.StreamIsActive(t.Context(), cart)
	if err != nil {
		t.Fatal(err)
	}
	_, errOfStream := stream.Recv()
	for _, err := range []error{errOfCall, errOfStream} {
		if rpc.Code(err) != codes.Internal || !strings.Contains(err.Error(), "bug in headroom") {
			t.Errorf("got %v", err)
		}
	}
}
