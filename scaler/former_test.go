package scaler

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/headroom/headroom/internal/engine/leader"
	"github.com/headroom/headroom/pkg/decide"
)

// The clock starts at midnight on that day.
const (
	promoEntry = "calendar: [{name: promo, start: 2000-01-01 00:00, duration: 2h}]\n"
	inPromo    = "windows: [{name: sale, calendar: promo, min: 10}]\n"
)

// refuseAndStop runs an object until a config is refused, and returns the saved state.
func refuseAndStop(t *testing.T, platform, refused, policy string) (saved []leader.Record) {
	inWorld(t, platform, true, func(w *world) {
		w.set(200)
		r := w.deploy("app", 10, policy)
		w.pass(time.Minute, r)
		if w.Reload(w.parse(refused), w.sources()) == nil {
			t.Fatal("the config was taken")
		}
		saved = w.Records()
	})
	return saved
}

func (w *world) expectWarning(kind decide.WarningKind, text string) {
	w.Helper()
	if got := w.Ask("shop", "app")[0].Warning(kind); got == nil || !strings.Contains(got.String(), text) {
		w.Errorf("the warning is %v, want %q", got, text)
	}
}

func TestAnEntryThatARefusedConfigLacksOutlivesRestarts(t *testing.T) {
	const (
		catalog = "metrics: [{name: qps, query: &load q}]\n"
		profile = "profiles: [{name: web, policy: {signals: [{name: qps, total: *load, perReplica: 100}]}}]\n"
		ownSale = "windows: [{name: sale, start: 2000-01-01 00:00, duration: 2h, min: 10}]\n"
		noRate  = "profiles: [{name: web, policy: {signals: [{name: qps, total: q}]}}]"
		budget  = "budgets: [{name: db, capacity: 4000}]\n"
		all     = promoEntry + catalog + profile + budget
	)
	for name, c := range map[string]struct{ policy, refused string }{
		"a calendar entry": {total("q") + inPromo, catalog + profile + budget},
		"a metric":         {total("{metric: qps}") + ownSale, promoEntry},
		"a profile":        {"profile: web\n" + ownSale, catalog},
		"a profile's key":  {"profile: web\n" + ownSale, noRate},
		"a shared budget":  {total("q") + inDB + ownSale, ""},
	} {
		t.Run(name, func(t *testing.T) {
			saved := refuseAndStop(t, all, c.refused, c.policy)
			for range 2 {
				inWorld(t, c.refused, true, func(w *world) {
					time.Sleep(2 * time.Minute)
					w.set(2000)
					r := w.deploy("app", 10, c.policy)
					w.Resume(saved)
					w.become(leader.Leader)
					w.pass(time.Minute, r)
					w.expect(r, 20)
					w.expectWarning(decide.InvalidEdit, "the last valid one is in force")
					saved = w.Records()

					w.scaleTo("app", 20)
					w.set(200)
					w.pass(90*time.Minute, r)
					w.expect(r, 10)

					if err := w.Reload(w.parse(all), w.sources()); err != nil || len(w.Records()) != 1 {
						t.Errorf("with the config fixed: %v, and %d records", err, len(w.Records()))
					}
				})
			}
		})
	}
}

func TestAFormerEntryIsNotForANewObject(t *testing.T) {
	const platform = "metrics: [{name: qps, query: q}]"
	saved := refuseAndStop(t, platform, "", total("{metric: qps}"))
	inWorld(t, "", true, func(w *world) {
		w.deploy("app", 10, total("{metric: qps}"))
		w.Resume(saved)
		w.expectError(w.deploy("new", 10, total("{metric: qps}")), codes.InvalidArgument, "qps")
	})
}

func TestWithItsCalendarEntryLostAnObjectGrowsWithItsLoadAndDoesNotShrink(t *testing.T) {
	for _, windows := range []string{inPromo, "windows: [{name: sale, calendar: promo}]", // the entry had a multiple
		"windows: [{name: sale, calendar: promo, expect: 8x, rampDown: 30m}]"} {
		inWorld(t, "", true, func(w *world) {
			w.set(2000)
			r := w.deploy("app", 10, total("q")+windows, fallbackTo(2))
			w.pass(time.Minute, r)
			w.expect(r, 20)
			w.expectWarning(decide.InvalidEdit, "promo")

			w.scaleTo("app", 20)
			w.set(200)
			w.pass(90*time.Minute, r)
			w.expect(r, 20)

			over := w.parse(strings.Replace(promoEntry, "2h}", "1h, expect: 8x}", 1))
			if err := w.Reload(over, w.sources()); err != nil {
				t.Fatal(err)
			}
			w.pass(time.Hour, r)
			w.expect(r, 2)
		})
	}
}

func TestWithItsCalendarEntryLostACeilingStopsGrowthAndCutsNothing(t *testing.T) {
	for _, c := range []struct {
		running    int
		load, want float64
	}{{2, 2000, 5}, {12, 2000, 12}, {12, 300, 3}} {
		inWorld(t, "", true, func(w *world) {
			w.set(c.load)
			r := w.deploy("app", c.running, total("q")+"windows: [{name: aside, calendar: promo, max: 5}]")
			w.pass(10*time.Minute, r)
			w.expect(r, c.want)
		})
	}
}
