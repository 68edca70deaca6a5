// Package forecasts keeps up to date what is learned from history: the models behind forecasts, and usual peaks.
package forecasts

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/forecast"
	"github.com/headroom/headroom/pkg/policy"
)

const (
	maxLearners = 10_000 // at 60 KB each, or 75 KB with a goal
	// Past that limit a namespace may still have this many, so that another cannot take them all.
	reservedLearners = 100
	pagesPerSecond   = 20 // over all sources
	pagesInFlight    = 8
	// A namespace whose last page took this long waits with its like, for slots of their own.
	slowPage       = 2 * time.Second
	keepLearnerFor = time.Hour
)

// Store keeps a model for each series that a decision has recently wanted a forecast of. It feeds them from
// range queries alone, never from live readings, so a replica that has just started soon knows what the others do.
type Store struct {
	now     func() time.Time
	sources func() source.Set

	limiter     *rate.Limiter
	quick, slow chan struct{} // slots for pages in flight
	reading     sync.WaitGroup

	mu        sync.Mutex
	histories map[historyKey]*history
	tenants   map[string]*tenant // by namespace
	learners  int
}

// historyKey has no namespace for the platform's queries. Tenants that write the same query do not wait for each other.
type historyKey struct {
	request   source.Request
	namespace string
}

// tenant is a namespace's use of the forecasts.
type tenant struct {
	turn chan struct{} // it reads one page at a time
	slow bool          // guarded by turn

	uses, learners int // guarded by the Store's lock; uses counts its histories and its learners
}

// history is one distinct query. Its pages serve every object that has a row in it.
type history struct {
	pager  *source.Pager
	tenant *tenant

	// The rest is guarded by the Store's lock.
	learners map[learnerKey]*learner
	busy     bool
	failedAt time.Time
}

// learnerKey is all that a model depends on, beside its query.
type learnerKey struct {
	match       string
	zeroOnEmpty bool
	startup     time.Duration
	zone        string
	goal        forecast.Goal
	peaks       bool // it is for a usual peak, and not for a forecast
}

type learner struct {
	mu sync.Mutex
	// It has one of these two.
	forecaster *source.Forecaster
	peaks      *source.PeakReader
	until      time.Time // how far the peaks are wanted

	fault  error
	wanted time.Time // last, by a decision

	namespace string // of the object that first wanted it
}

func (l *learner) reader() *source.Reader {
	if l.peaks != nil {
		return &l.peaks.Reader
	}
	return &l.forecaster.Reader
}

// New returns a Store with no models.
func New(now func() time.Time, sources func() source.Set) *Store {
	return &Store{
		now: now, sources: sources, limiter: rate.NewLimiter(pagesPerSecond, pagesPerSecond),
		quick: make(chan struct{}, pagesInFlight), slow: make(chan struct{}, pagesInFlight),
		histories: map[historyKey]*history{}, tenants: map[string]*tenant{},
	}
}

// AddTo gives an observation's readings their forecasts, from memory.
func (f *Store) AddTo(o *decide.Observation, p *policy.Policy, namespace string) {
	for _, w := range source.Forecasted(p, o) {
		reading := &o.Readings[w.Input.Index]
		// A model looks ahead in whole steps, so a learned startup that moves by seconds keeps the same one.
		key := learnerKey{startup: (w.Startup + forecast.Step - 1).Truncate(forecast.Step), zone: w.Zone.String(), goal: w.Goal}
		l := f.learner(w.Input, key, namespace, func() *learner { return &learner{forecaster: source.NewForecaster(w, f.now())} })
		if l == nil {
			if reading.Cause == nil {
				source.SetFault(reading, decide.NoForecast, message.New("forecast.tooMany", message.Subject, maxLearners))
			}
			continue
		}
		l.mu.Lock()
		// Only a clock that stepped leaves a model this far from the present.
		if behind := o.Now.Sub(l.forecaster.Next); behind < -10*time.Minute || behind > 2*forecast.History {
			l.forecaster = source.NewForecaster(w, o.Now)
		}
		l.wanted = o.Now
		l.forecaster.AddTo(reading, o.Now, l.fault)
		l.mu.Unlock()
	}
}

// learner finds an input's learner or, unless create is nil or there are too many, makes it.
func (f *Store) learner(in *policy.Input, key learnerKey, namespace string, create func() *learner) *learner {
	key.match, key.zeroOnEmpty = fmt.Sprintf("%q", in.Query.Match), in.Query.ZeroOnEmpty
	query := historyKey{source.ValueRequest(in), namespace}
	if query.request.Platform {
		query.namespace = ""
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	h := f.histories[query]
	if h != nil && h.learners[key] != nil {
		return h.learners[key]
	}
	if t := f.tenants[namespace]; create == nil || !key.peaks && f.learners >= maxLearners && t != nil && t.learners >= reservedLearners {
		return nil
	}
	if h == nil {
		h = &history{pager: source.NewPager(query.request), tenant: f.join(query.namespace), learners: map[learnerKey]*learner{}}
		f.histories[query] = h
	}
	l := create()
	h.learners[key], l.wanted, l.namespace = l, f.now(), namespace
	f.count(key, f.join(namespace), +1)
	return l
}

// count leaves out the learners of peaks, which are small.
func (f *Store) count(key learnerKey, t *tenant, by int) {
	if !key.peaks {
		f.learners, t.learners = f.learners+by, t.learners+by
	}
}

func (f *Store) join(namespace string) *tenant {
	if f.tenants[namespace] == nil {
		f.tenants[namespace] = &tenant{turn: make(chan struct{}, 1)}
	}
	f.tenants[namespace].uses++
	return f.tenants[namespace]
}

func (f *Store) leave(namespace string) {
	if f.tenants[namespace].uses--; f.tenants[namespace].uses == 0 {
		delete(f.tenants, namespace)
	}
}

// Wait returns when no history is being read.
func (f *Store) Wait() { f.reading.Wait() }

// StartDue starts reading each history that has something new, and forgets what has long not been wanted.
func (f *Store) StartDue(ctx context.Context) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := f.now()
	for query, h := range f.histories {
		if h.busy {
			continue
		}
		for key, l := range h.learners {
			if _, idle := l.progress(now); idle > keepLearnerFor {
				delete(h.learners, key)
				f.count(key, f.tenants[l.namespace], -1)
				f.leave(l.namespace)
			}
		}
		if len(h.learners) == 0 {
			delete(f.histories, query)
			f.leave(query.namespace)
		}
		if _, due := h.due(now); due {
			h.busy = true
			f.reading.Go(func() {
				for f.readPage(ctx, h) {
				}
			})
		}
	}
}

// progress returns the first time that a learner has not read, and how long nobody has wanted it.
func (l *learner) progress(now time.Time) (next time.Time, idle time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if next = l.reader().Next; l.peaks != nil && !next.Before(l.until) {
		next = now.Add(time.Hour) // nothing is due until another day is wanted
	}
	return next, now.Sub(l.wanted).Abs()
}

// due returns where the next page should start. Models that are serving come first, so that a new object's
// long replay does not make them stale. Among the others the earliest does, so that they come to share pages.
func (h *history) due(now time.Time) (from time.Time, due bool) {
	if now.Sub(h.failedAt).Abs() < time.Minute {
		return from, false
	}
	var serving bool
	for _, l := range h.learners {
		next, idle := l.progress(now)
		if next.After(now) || idle > time.Minute {
			continue
		}
		if recent := now.Sub(next) < 10*time.Minute; !due || recent && !serving || recent == serving && next.Before(from) {
			from, serving, due = next, recent, true
		}
	}
	return from, due
}

// readPage waits its turn and reads a page, if one is still due. Otherwise it reports false, and the history is no longer busy.
func (f *Store) readPage(ctx context.Context, h *history) bool {
	h.tenant.turn <- struct{}{}
	defer func() { <-h.tenant.turn }()

	f.mu.Lock()
	from, due := h.due(f.now())
	h.busy = due
	f.mu.Unlock()
	if !due || f.limiter.Wait(ctx) != nil {
		return false
	}
	slots := f.quick
	if h.tenant.slow {
		slots = f.slow
	}
	slots <- struct{}{}
	began := time.Now()
	page, err := h.pager.Read(ctx, f.sources(), from, f.now())
	h.tenant.slow = time.Since(began) > slowPage
	<-slots

	f.mu.Lock()
	if err != nil {
		h.failedAt = f.now()
	}
	learners := maps.Clone(h.learners)
	f.mu.Unlock()
	for _, l := range learners {
		l.mu.Lock()
		if l.fault = err; err == nil {
			l.fault = l.reader().Read(page)
		}
		l.mu.Unlock()
	}
	return true
}
