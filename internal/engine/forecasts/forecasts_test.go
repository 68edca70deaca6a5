package forecasts

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/common/model"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/hpa"
	"github.com/headroom/headroom/pkg/policy"
)

// world is a Store on synctest's clock, with a stand-in source in which every query has always read 1,000.
type world struct {
	*testing.T
	source.Source // only QueryRange is called
	store         *Store

	pages atomic.Int64
	down  atomic.Bool
	load  func(time.Time) float64 // in place of 1,000
}

func inWorld(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2000, 2, 1, 12, 0, 0, 0, time.UTC)))
		w := &world{T: t, load: func(time.Time) float64 { return 1000 }}
		w.restart()
		test(w)
	})
}

func (w *world) restart() {
	w.store = New(time.Now, func() source.Set { return source.Set{"main": w} })
}

type points = source.Series[[]model.SamplePair]

func (w *world) QueryRange(
	_ context.Context, _ source.Request, from, until time.Time, step time.Duration,
) ([]points, error) {
	w.pages.Add(1)
	if w.down.Load() {
		return nil, errors.New("connection refused")
	}
	var series points
	for at := from; !at.After(until); at = at.Add(step) {
		point := model.SamplePair{Timestamp: model.TimeFromUnix(at.Unix()), Value: model.SampleValue(w.load(at))}
		series.Value = append(series.Value, point)
	}
	return []points{series}, nil
}

// read reads all that is due, and returns the number of pages.
func (w *world) read() int {
	w.store.StartDue(w.Context())
	w.store.Wait()
	return int(w.pages.Swap(0))
}

func (w *world) policy(text string) *policy.Policy {
	w.Helper()
	c, err := config.Parse("sources: [{name: main, url: 'http://127.0.0.1:9'}]")
	if err != nil {
		w.Fatal(err)
	}
	p, err := c.Platform.Trigger(decode.Owner{Namespace: "shop", Name: "cart"}, map[string]string{"policy": text})
	if err != nil {
		w.Fatal(err)
	}
	return p
}

const forecasted = "signals: [{name: qps, total: sum(qps), perReplica: 100, forecast: true}]"

func observe(p *policy.Policy) *decide.Observation {
	return &decide.Observation{Now: time.Now(), HPA: hpa.Spec{Max: 100}, Readings: make([]decide.Reading, len(p.Inputs))}
}

// forecast returns the reading that a decision would get, for pods that take so long to start.
func (w *world) forecast(p *policy.Policy, namespace string, startup time.Duration) decide.Reading {
	o := observe(p)
	o.Target.Startup = startup
	w.store.AddTo(o, p, namespace)
	return o.Readings[p.Signals[0].Main.Index]
}

func TestAForecastComesOnceItsHistoryIsReadAndThenTakesAPageAMinute(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.policy(forecasted)
		r := w.forecast(p, "shop", time.Minute)
		if !r.Learning || r.Forecast != nil || w.pages.Load() > 0 {
			w.Fatalf("before any reading: %+v, after %d pages", r, w.pages.Load())
		}
		w.read()
		r = w.forecast(p, "shop", time.Minute)
		if r.Learning || r.Forecast == nil || r.Forecast.Value < 990 || r.Forecast.Value > 1010 {
			w.Fatalf("got %+v and %+v, want a forecast of 1,000", r, r.Forecast)
		}
		pages := 0
		for range 20 {
			time.Sleep(15 * time.Second)
			w.forecast(p, "shop", time.Minute)
			pages += w.read()
		}
		if pages != 5 {
			w.Errorf("%d pages in five minutes", pages)
		}
	})
}

func TestModelsOfOneQueryShareItsPagesWithinANamespace(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.policy(forecasted)
		w.forecast(p, "shop", time.Minute)
		forOne := w.read()

		w.restart()
		w.forecast(p, "shop", 70*time.Second)
		w.forecast(p, "shop", 80*time.Second) // the same in whole minutes
		w.forecast(p, "shop", 5*time.Minute)
		w.forecast(p, "bank", 5*time.Minute)
		pages := w.read()
		if w.store.learners != 3 || pages != 2*forOne {
			w.Errorf("%d models took %d pages, and one takes %d", w.store.learners, pages, forOne)
		}
	})
}

func TestAFailedPageIsExplainedAndTriedAgainAfterAMinute(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.policy(forecasted)
		w.down.Store(true)
		w.forecast(p, "shop", time.Minute)
		w.read()
		w.down.Store(false)

		time.Sleep(45 * time.Second)
		r := w.forecast(p, "shop", time.Minute)
		if !r.Learning || r.Cause == nil || !strings.Contains(r.Cause.String(), "connection refused") {
			w.Errorf("got %+v", r)
		}
		if w.read() > 0 {
			w.Error("it tried again within a minute")
		}
		time.Sleep(20 * time.Second)
		w.read()
		r = w.forecast(p, "shop", time.Minute)
		if r.Learning || r.Cause != nil || r.Forecast == nil {
			w.Errorf("with the source back: %+v", r)
		}
	})
}

func TestAModelThatNobodyWantsCostsNoQueryAndIsForgotten(t *testing.T) {
	inWorld(t, func(w *world) {
		w.forecast(w.policy(forecasted), "shop", time.Minute)
		w.read()
		time.Sleep(5 * time.Minute)
		if w.read() > 0 || w.store.learners != 1 {
			w.Error("after five minutes it should be kept, and not fed")
		}
		time.Sleep(time.Hour)
		w.read()
		s := w.store
		if s.learners+len(s.histories)+len(s.tenants) > 0 {
			w.Errorf("kept %d models, %v and %v", s.learners, s.histories, s.tenants)
		}
	})
}

func TestPastTheLimitANamespaceStillGetsItsReservedModels(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.policy(forecasted)
		w.store.learners = maxLearners // as if another namespace had them
		for i := range reservedLearners + 1 {
			r := w.forecast(p, "shop", time.Duration(i+1)*time.Minute)
			refused := r.Cause != nil && r.Cause.Kind == decide.NoForecast
			if refused != (i == reservedLearners) {
				w.Fatalf("model %d: %+v", i+1, r)
			}
		}
	})
}

func TestAServingModelIsFedBeforeANewOnesLongReplay(t *testing.T) {
	now := time.Date(2000, 2, 1, 12, 0, 0, 0, time.UTC)
	behind := func(durations ...time.Duration) *history {
		h := &history{learners: map[learnerKey]*learner{}}
		for _, d := range durations {
			reader := source.Reader{Next: now.Add(-d)}
			h.learners[learnerKey{startup: d}] = &learner{forecaster: &source.Forecaster{Reader: reader}, wantedAt: now}
		}
		return h
	}
	for want, h := range map[time.Duration]*history{
		2 * time.Minute: behind(time.Minute, 2*time.Minute, 48*time.Hour),
		48 * time.Hour:  behind(-time.Minute, time.Hour, 48*time.Hour),
	} {
		from, due := h.nextPage(now)
		if !due || now.Sub(from) != want {
			t.Errorf("the page starts %v ago, want %v", now.Sub(from), want)
		}
	}
}
