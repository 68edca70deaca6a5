package web

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
)

// With these a track is 768 bytes, so 10,000 triggers take about 8 MiB.
const (
	trackMinutes = 60
	trackSignals = 2
)

const samplePeriod = 15 * time.Second

// history has a track for each trigger that the Scaler is deciding for.
type history struct {
	mu     sync.Mutex
	tracks map[trackKey]*track
}

type trackKey struct {
	namespace, name string
	trigger         int
}

func keyOf(s *status.Status) trackKey {
	return trackKey{s.Object.Metadata.Namespace, s.Object.Metadata.Name, s.Index}
}

// track is a ring of one sample for each minute, from first to last.
type track struct {
	first, last int32 // minutes since 1970
	signals     [trackSignals]string
	samples     [trackMinutes]sample
}

type sample struct {
	replicas, ready uint16
	loads           [trackSignals]float32 // negative where there was no reading
}

// Run keeps the charts' history until ctx ends.
func (p *Page) Run(ctx context.Context) {
	ticker := time.NewTicker(samplePeriod)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			p.Sample()
		}
	}
}

// Sample does at once what Run would do next. It is for a caller whose clock runs fast.
// It wakes no standby, which has no statuses and so keeps no history.
func (p *Page) Sample() {
	statuses, now := p.scaler.Statuses(), p.now()
	h := &p.history
	h.mu.Lock()
	defer h.mu.Unlock()
	kept := make(map[trackKey]*track, len(statuses))
	for _, s := range statuses {
		if !s.TargetKnown {
			continue
		}
		t := h.tracks[keyOf(s)]
		if t == nil {
			t = new(track)
		}
		t.record(s, now)
		kept[keyOf(s)] = t
	}
	h.tracks = kept
}

// of returns a copy of a trigger's track, which ends with s.
func (h *history) of(s *status.Status, now time.Time) *track {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := new(track)
	if kept := h.tracks[keyOf(s)]; kept != nil {
		*t = *kept
	}
	t.record(s, now)
	return t
}

func (t *track) record(s *status.Status, now time.Time) {
	minute := int32(now.Unix() / 60)
	if minute < t.last || minute > t.last+1 {
		t.first = minute // the track is new, or the clock has stepped
	}
	t.first, t.last = max(t.first, minute-trackMinutes+1), minute

	next := sample{replicas: uint16(min(s.Observation.Target.Replicas, math.MaxUint16)), ready: uint16(min(s.Pods().Ready, math.MaxUint16))}
	for i := range next.loads {
		next.loads[i] = -1
		if s.Fault != nil || i >= len(s.Decision.Signals) {
			continue
		}
		signal := &s.Policy.Signals[i]
		if t.signals[i] != signal.Name { // an edit has put another signal here, and the past is not its own
			for j := range t.samples {
				t.samples[j].loads[i] = -1
			}
		}
		t.signals[i] = signal.Name
		if m := s.Decision.Signals[i]; m.Quality > decide.Default {
			next.loads[i] = float32(min(m.Load, math.MaxFloat32))
		}
	}
	t.samples[minute%trackMinutes] = next
}

func (t *track) start() time.Time { return time.Unix(int64(t.first)*60, 0) }

// values returns one figure of each sample, oldest first.
func (t *track) values(figure func(*sample) float64) []float64 {
	values := make([]float64, t.last-t.first+1)
	for i := range values {
		values[i] = figure(&t.samples[(int(t.first)+i)%trackMinutes])
	}
	return values
}
