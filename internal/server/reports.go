package server

import (
	"context"

	"k8s.io/client-go/rest"

	"github.com/headroom/headroom/internal/report/changes"
	"github.com/headroom/headroom/internal/report/events"
	"github.com/headroom/headroom/internal/report/notify"
)

// connectReports prepares Events and notifications. The cluster is nil when running alone.
func (s *server) connectReports(cluster *rest.Config, receivers []*notify.Receiver) (err error) {
	s.notifier = notify.New(s.log)
	s.notifier.Configure(receivers)
	options := changes.Options{Scaler: s.scaler, Notify: s.notifier.Notify, Interval: s.settings.Interval, Log: s.log}
	if cluster != nil {
		if options.Ledger, err = events.NewLedger(cluster); err != nil {
			return err
		}
	}
	s.reporter = changes.NewReporter(options)
	if s.watcher != nil {
		s.watcher.OnScaling = s.reporter.Scaled
	}
	s.registry.MustRegister(s.notifier, s.reporter)
	return nil
}

func (s *server) report(ctx context.Context) {
	defer s.notifier.Close()
	s.reporter.Run(ctx)
}
