package web

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/status"
)

// With these a track is 768 bytes, so 10,000 triggers take about 8 MiB.
const (
	trackMinutes = 60
	trackSignals = status.ChartedSignals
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

func keyOf(t *manifest.Trigger) trackKey {
	return trackKey{t.Object.Metadata.Namespace, t.Object.Metadata.Name, t.Index}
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
// It wakes no standby, which has no decisions and so keeps no history.
func (p *Page) Sample() {
	summaries, now := p.scaler.Summaries(), p.now()
	h := &p.history
	h.mu.Lock()
	defer h.mu.Unlock()
	kept := make(map[trackKey]*track, len(summaries))
	for _, s := range summaries {
		if !s.TargetKnown {
			continue
		}
		t := h.tracks[keyOf(s.Trigger)]
		if t == nil {
			t = new(track)
		}
		t.record(s, now)
		kept[keyOf(s.Trigger)] = t
	}
	h.tracks = kept
}

// of returns a copy of a trigger's track, which ends with s.
func (h *history) of(s *status.Status, now time.Time) *track {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := new(track)
	if kept := h.tracks[keyOf(s.Trigger)]; kept != nil {
		*t = *kept
	}
	t.record(new(s.Summary()), now)
	return t
}

func (t *track) record(s *status.Summary, now time.Time) {
	minute := int32(now.Unix() / 60)
	if minute < t.last || minute > t.last+1 {
		t.first = minute // the track is new, or the clock has stepped
	}
	t.first, t.last = max(t.first, minute-trackMinutes+1), minute

	for i, name := range signalNames(s) {
		if name == "" || name == t.signals[i] {
			continue
		}
		t.signals[i] = name // an edit has put another signal here, and the past is not its own
		for j := range t.samples {
			t.samples[j].loads[i] = -1
		}
	}
	target := &s.Observation.Target
	next := sample{
		replicas: uint16(min(target.Replicas, math.MaxUint16)),
		ready:    uint16(min(target.CountPods(now, 0).Ready, math.MaxUint16)),
		loads:    s.Loads,
	}
	t.samples[minute%trackMinutes] = next
}

// signalNames returns the names that go with a summary's loads. One is empty if there is no such signal now.
func signalNames(s *status.Summary) (names [trackSignals]string) {
	if s.Err != nil || !s.TargetKnown {
		return names
	}
	for i := range min(len(names), len(s.Policy.Signals)) {
		names[i] = s.Policy.Signals[i].Name
	}
	return names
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
