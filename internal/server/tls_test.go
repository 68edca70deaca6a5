package server

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/headroom/headroom/internal/config"
)

const serviceName = "headroom.headroom.svc"

// issue makes a certificate from a template. With no issuer it is a CA.
func issue(t *testing.T, issuer *tls.Certificate, template x509.Certificate) *tls.Certificate {
	public, key, err := ed25519.GenerateKey(nil)
	must(t, err)
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	if issuer == nil {
		template.IsCA, template.BasicConstraintsValid, template.Subject = true, true, pkix.Name{CommonName: "ca"}
		issuer = &tls.Certificate{Leaf: &template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, &template, issuer.Leaf, public, issuer.PrivateKey)
	must(t, err)
	leaf, err := x509.ParseCertificate(der)
	must(t, err)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}

// leaf makes a certificate as the chart has cert-manager do: with one usage, and no IP address.
func leaf(t *testing.T, ca *tls.Certificate, usage x509.ExtKeyUsage, name string) *tls.Certificate {
	return issue(t, ca, x509.Certificate{DNSNames: []string{name, "localhost"}, ExtKeyUsage: []x509.ExtKeyUsage{usage}})
}

// mount writes a Secret's files into a folder. It may have no CA.
func mount(t *testing.T, dir string, own, ca *tls.Certificate, mutual bool) config.Server {
	write := func(name, kind string, der []byte) string {
		path := filepath.Join(dir, name)
		must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	key, err := x509.MarshalPKCS8PrivateKey(own.PrivateKey)
	must(t, err)
	files := config.Server{TLSCert: write("tls.crt", "CERTIFICATE", own.Leaf.Raw), TLSKey: write("tls.key", "PRIVATE KEY", key)}
	if ca != nil {
		if path := write("ca.crt", "CERTIFICATE", ca.Leaf.Raw); mutual {
			files.ClientCA = path
		}
	}
	return files
}

func TestReplicasRecogniseEachOther(t *testing.T) {
	ca, otherCA := issue(t, nil, x509.Certificate{}), issue(t, nil, x509.Certificate{})
	own, renewed := leaf(t, ca, x509.ExtKeyUsageServerAuth, serviceName), leaf(t, ca, x509.ExtKeyUsageServerAuth, serviceName)
	for name, c := range map[string]struct {
		leaders, ca      *tls.Certificate
		mutual, forwards bool
	}{
		"mutual TLS":                           {own, ca, true, true},
		"mutual TLS, halfway through renewal":  {renewed, ca, true, true},
		"mutual TLS, with a CA for KEDA alone": {own, otherCA, true, true},
		"no CA":                                {own, nil, false, true},
		"no client CA, halfway through":        {renewed, ca, false, true},
		"no CA, halfway through":               {renewed, nil, false, false},
		"another issuer":                       {leaf(t, otherCA, x509.ExtKeyUsageServerAuth, serviceName), ca, false, false},
		"another service":                      {leaf(t, ca, x509.ExtKeyUsageServerAuth, "cart.shop.svc"), ca, false, false},
		"a client's certificate":               {leaf(t, ca, x509.ExtKeyUsageClientAuth, serviceName), ca, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			first := start(t, "the-leader", mount(t, t.TempDir(), c.leaders, c.ca, c.mutual), nil)
			second := start(t, "the-standby", mount(t, t.TempDir(), own, c.ca, c.mutual), first)
			if got := strings.Contains(second.get("/"), "the-leader"); got != c.forwards {
				t.Errorf("forwarded: %t, want %t", got, c.forwards)
			}
		})
	}
}

func TestAPeerUsesItsNewFilesWithNoRestart(t *testing.T) {
	oldCA, newCA := issue(t, nil, x509.Certificate{}), issue(t, nil, x509.Certificate{})
	dir := t.TempDir()
	files := mount(t, dir, leaf(t, oldCA, x509.ExtKeyUsageServerAuth, serviceName), oldCA, true)
	first := start(t, "a", files, nil)
	peer := credentials.NewTLS(start(t, "b", files, first).certificates.client())
	mount(t, dir, leaf(t, newCA, x509.ExtKeyUsageServerAuth, serviceName), newCA, true)
	_, err := grpc_health_v1.NewHealthClient(first.dial(t, peer)).Check(t.Context(), new(grpc_health_v1.HealthCheckRequest))
	must(t, err)
}

func TestMutualTLSLetsInOnlyClientsAndPeers(t *testing.T) {
	ca, otherCA := issue(t, nil, x509.Certificate{}), issue(t, nil, x509.Certificate{})
	// The server's certificate has the peers' name as well, so that the clients here can verify it in the usual way.
	own := issue(t, ca, x509.Certificate{DNSNames: []string{serviceName, peerName, "localhost"}})
	r := start(t, "a", mount(t, t.TempDir(), own, ca, true), nil)
	roots := x509.NewCertPool()
	roots.AddCert(ca.Leaf)
	for name, c := range map[string]struct {
		asksFor string
		shows   *tls.Certificate
		letIn   bool
	}{
		"KEDA":                         {serviceName, leaf(t, ca, x509.ExtKeyUsageClientAuth, "keda"), true},
		"a peer":                       {peerName, leaf(t, ca, x509.ExtKeyUsageServerAuth, serviceName), true},
		"a client with no certificate": {serviceName, new(tls.Certificate), false},
		"a peer with no certificate":   {peerName, new(tls.Certificate), false},
		"a client from another CA":     {serviceName, leaf(t, otherCA, x509.ExtKeyUsageClientAuth, "keda"), false},
		"a peer from another CA":       {peerName, leaf(t, otherCA, x509.ExtKeyUsageServerAuth, serviceName), false},
		"another service as a client":  {serviceName, leaf(t, ca, x509.ExtKeyUsageServerAuth, "cart.shop.svc"), false},
		"another service as a peer":    {peerName, leaf(t, ca, x509.ExtKeyUsageServerAuth, "cart.shop.svc"), false},
	} {
		conn := r.dial(t, credentials.NewTLS(&tls.Config{ServerName: c.asksFor, RootCAs: roots,
			GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return c.shows, nil }}))
		if _, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), new(grpc_health_v1.HealthCheckRequest)); (err == nil) != c.letIn {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
