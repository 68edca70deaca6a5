package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/headroom/headroom/internal/engine/leader"
	"github.com/headroom/headroom/internal/kube"
)

const (
	ownNamespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"
	podIPVariable    = "HEADROOM_POD_IP"
)

// election is what a replica needs in order to campaign.
type election struct {
	lease   *kube.Lease
	cluster *rest.Config
}

// noElection is the election of a replica that has nowhere to keep a Lease.
type noElection struct{}

func (noElection) View() leader.View { return leader.View{Disabled: true} }

// connectPeers prepares this replica's part in the election. The cluster is nil when running alone.
func (s *server) connectPeers(cluster *rest.Config) error {
	options := leader.Options{Election: noElection{}, Dial: s.dialPeer, Period: s.settings.Interval, Log: s.log}
	switch namespace := s.stateNamespace(); {
	case cluster == nil:
	case namespace == "":
		s.log.Warn("running with no leader election: each replica decides alone, and history is lost at a failover; pass --state-namespace to elect a leader")
	default:
		lease, errLease := kube.NewLease(cluster, namespace, s.settings.StateName, s.log)
		store, errStore := kube.NewStore(cluster, namespace, s.settings.StateName)
		if err := errors.Join(errLease, errStore); err != nil {
			return err
		}
		s.election = &election{lease: lease, cluster: cluster}
		options.Election, options.Store = lease, store
	}
	s.replica = leader.New(options)
	s.registry.MustRegister(s.replica)
	return nil
}

func (s *server) stateNamespace() string {
	if s.settings.StateNamespace != "" || s.settings.Kubeconfig != "" { // a kubeconfig may be of another cluster
		return s.settings.StateNamespace
	}
	own, _ := os.ReadFile(ownNamespaceFile) // there is none outside a cluster
	return strings.TrimSpace(string(own))
}

// campaign takes part in the election from when this replica could answer its peers until ctx ends.
func (s *server) campaign(ctx context.Context) error {
	var listening net.Addr
	select {
	case listening = <-s.listening:
	case <-ctx.Done():
		return nil
	}
	address := s.settings.AdvertiseAddress
	if address == "" {
		found, err := ownAddress(listening.(*net.TCPAddr).AddrPort(), os.Getenv(podIPVariable), s.election.cluster)
		if err != nil {
			return fmt.Errorf("cannot work out the address at which other replicas reach this one: %w; pass --advertise-address", err)
		}
		address = found.String()
	}

	// The Lease is held through the last save, so that the successor loads all of it.
	holding, release := context.WithCancel(context.WithoutCancel(ctx))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.election.lease.Run(holding, address) })
	s.replica.Run(ctx, s.scaler)
	release()
	return group.Wait()
}

// ownAddress returns the listener's address. For one that listens on every interface, it takes the pod's IP or,
// if that is not given, the IP from which the API server is reached.
func ownAddress(listening netip.AddrPort, podIP string, cluster *rest.Config) (netip.AddrPort, error) {
	ip := listening.Addr().Unmap()
	var err error
	switch {
	case !ip.IsUnspecified():
	case podIP != "":
		if ip, err = netip.ParseAddr(podIP); err != nil {
			err = fmt.Errorf("%s: %w", podIPVariable, err)
		}
	default:
		ip, err = sourceIP(cluster)
	}
	return netip.AddrPortFrom(ip.Unmap(), listening.Port()), err
}

func sourceIP(cluster *rest.Config) (netip.Addr, error) {
	target, _, err := rest.DefaultServerUrlFor(cluster)
	if err != nil {
		return netip.Addr{}, err
	}
	conn, err := net.Dial("udp", net.JoinHostPort(target.Hostname(), "443")) // this finds a route, and sends nothing
	if err != nil {
		return netip.Addr{}, err
	}
	defer conn.Close()
	return conn.LocalAddr().(*net.UDPAddr).AddrPort().Addr(), nil
}
