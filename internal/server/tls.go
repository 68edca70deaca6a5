package server

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/headroom/headroom/internal/config"
)

// peerName is the server name that a replica asks for, to say that it will show a server's certificate and not a client's.
const peerName = "peer.headroom.internal"

// certificates reads the TLS files at each handshake, which is rare: KEDA and each peer keep one connection.
// Halfway through a rotation they may not match, and then the last good ones serve.
type certificates struct {
	settings config.Server
	log      *slog.Logger
	last     atomic.Pointer[identity]
}

// identity is one reading of the TLS files.
type identity struct {
	own       tls.Certificate
	clientCAs *x509.CertPool // nil unless TLS is mutual
	issuers   *x509.CertPool // those that may have signed another replica's certificate
}

func loadCertificates(settings config.Server, log *slog.Logger) (*certificates, error) {
	first, err := loadIdentity(settings)
	c := &certificates{settings: settings, log: log}
	c.last.Store(first)
	return c, err
}

func (c *certificates) current() *identity {
	if next, err := loadIdentity(c.settings); err != nil {
		c.log.Warn("keeping the last certificate", "error", err)
	} else {
		c.last.Store(next)
	}
	return c.last.Load()
}

func loadIdentity(settings config.Server) (*identity, error) {
	own, err := tls.LoadX509KeyPair(settings.TLSCert, settings.TLSKey)
	if err != nil {
		return nil, fmt.Errorf("--grpc-tls-cert and --grpc-tls-key: %w", err)
	}
	id := &identity{own: own, issuers: x509.NewCertPool()}
	if settings.ClientCA != "" {
		pem, err := os.ReadFile(settings.ClientCA)
		if err != nil {
			return nil, fmt.Errorf("--grpc-client-ca: %w", err)
		}
		if id.clientCAs = x509.NewCertPool(); !id.clientCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--grpc-client-ca: %s contains no PEM certificate", settings.ClientCA)
		}
		id.issuers = id.clientCAs.Clone()
	}
	// A TLS Secret names its issuer in the chain, or in ca.crt.
	for _, file := range []string{settings.TLSCert, filepath.Join(filepath.Dir(settings.TLSCert), "ca.crt")} {
		if pem, err := os.ReadFile(file); err == nil {
			id.issuers.AppendCertsFromPEM(pem)
		}
	}
	return id, nil
}

// server is for the gRPC port.
func (c *certificates) server() *tls.Config {
	return &tls.Config{MinVersion: tls.VersionTLS12, GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		id := c.current()
		config := &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{id.own}, SessionTicketsDisabled: true}
		switch {
		case id.clientCAs == nil:
		case hello.ServerName == peerName:
			config.ClientAuth, config.VerifyConnection = tls.RequireAnyClientCert, id.verifyPeer
		default:
			config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, id.clientCAs
		}
		return config, nil
	}}
}

// client is for connections to other replicas.
func (c *certificates) client() *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12, ServerName: peerName,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &c.current().own, nil },
		// The usual check wants the pod's IP in the certificate, and CAs that never change. verifyPeer takes its place.
		InsecureSkipVerify: true,
		VerifyConnection:   func(state tls.ConnectionState) error { return c.current().verifyPeer(state) },
	}
}

// verifyPeer checks that the other end of a connection, client or server, is a replica of the same Service. It has
// our own certificate or, during a renewal, a server's certificate from our issuer for one of our names.
func (id *identity) verifyPeer(state tls.ConnectionState) error {
	if len(state.PeerCertificates) == 0 {
		return errors.New("the other replica showed no certificate")
	}
	peer := state.PeerCertificates[0]
	if peer.Equal(id.own.Leaf) {
		return nil // the handshake proves that it has the key
	}
	options := x509.VerifyOptions{Roots: id.issuers, Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	for _, intermediate := range state.PeerCertificates[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	if _, err := peer.Verify(options); err != nil {
		return fmt.Errorf("cannot verify the other replica's certificate: %w; give every replica the same Secret, with its issuer in ca.crt", err)
	}
	names := serviceNames(id.own.Leaf)
	if !slices.ContainsFunc(names, func(name string) bool { return peer.VerifyHostname(name) == nil }) {
		return fmt.Errorf("the other replica's certificate is for none of %q; give every replica the same Secret", names)
	}
	return nil
}

// serviceNames returns the names in a certificate that say whose it is. Many services add localhost to theirs,
// so that counts only if there is no other.
func serviceNames(c *x509.Certificate) []string {
	names := slices.DeleteFunc(slices.Clone(c.DNSNames), func(name string) bool { return name == "localhost" })
	for _, ip := range c.IPAddresses {
		if !ip.IsLoopback() {
			names = append(names, ip.String())
		}
	}
	if len(names) == 0 {
		return []string{"localhost", "127.0.0.1", "::1"}
	}
	return names
}
