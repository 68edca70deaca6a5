package server

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const webhookRoute = "POST /validate"

// serveWebhook answers the API server's AdmissionReviews. The leader does the work, since only it has readings.
func (s *server) serveWebhook(ctx context.Context) error {
	load := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { // at each handshake, so that a renewal needs no restart
		pair, err := tls.LoadX509KeyPair(s.settings.WebhookCert, s.settings.WebhookKey)
		return &pair, err
	}
	if _, err := load(nil); err != nil {
		return fmt.Errorf("--webhook-tls-cert and --webhook-tls-key: %w", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.settings.WebhookAddress)
	if err != nil {
		return fmt.Errorf("--webhook-address: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle(webhookRoute, s.whenReady(s.replica.HTTP(s.decisionRoutes()).ServeHTTP))
	h := &http.Server{
		Handler: mux, TLSConfig: &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: load},
		ReadTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	return until(ctx, func() error { return h.ServeTLS(listener, "", "") }, func(deadline context.Context) { _ = h.Shutdown(deadline) })
}
