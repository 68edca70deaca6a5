package refresh

import (
	"log/slog"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/pkg/policy"
)

func TestAnEndedSubscriptionLeavesNothingBehind(t *testing.T) {
	s := New(time.Second, time.Now, func() source.Set { return nil }, slog.New(slog.DiscardHandler))
	defer s.Stop()
	inputs := []*policy.Input{{Query: &policy.Query{Source: "main", Expr: "q", Freshness: "up"}}}
	shop, pay := s.Subscribe("shop", inputs), s.Subscribe("pay", inputs)
	s.Wake()
	s.Wait()
	if s.Unsubscribe(shop); len(s.feeds) != 3 {
		t.Errorf("%d feeds are left for the other namespace, want its value, its newest sample and its count of series", len(s.feeds))
	}
	if s.Unsubscribe(pay); len(s.feeds)+len(s.pools["main"].lanes) > 0 {
		t.Errorf("%d feeds and %d lanes are left", len(s.feeds), len(s.pools["main"].lanes))
	}
}
