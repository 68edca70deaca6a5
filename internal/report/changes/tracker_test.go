package changes

import (
	"fmt"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
)

// decided returns the summary of an object that needs five replicas, and has a window to come.
func decided(name string, replicas int, now time.Time) *status.Summary {
	o := new(manifest.ScaledObject)
	o.Metadata.Namespace, o.Metadata.Name = "shop", name
	o.Spec.Triggers = []manifest.TriggerSpec{{Type: "external", Metadata: map[string]string{
		"policy": "{signals: [{name: qps, total: 500, perReplica: 100}], windows: [{name: promo, start: 2100-01-01 00:00, duration: 1h, min: 9}]}",
	}}}
	st := &status.Status{Trigger: o.CompileTrigger(new(decode.Platform), 0), TargetKnown: true}
	st.Runs = st.Policy
	st.Observation = st.Observe(now)
	st.Observation.Readings, st.Observation.Target = decide.Constants(st.Policy), decide.Target{Replicas: replicas, Running: replicas}
	st.Decide()
	return new(st.Summary())
}

func TestAloneAScalingIsAChangeOfTheCountInTheStatus(t *testing.T) {
	alone, now := tracker{interval: time.Second, alone: true}, time.Unix(1e9, 0)
	var items []Item
	for _, replicas := range []int{2, 2, 5, 5} {
		now = now.Add(time.Second)
		items = append(items, alone.look(now, []*status.Summary{decided("web", replicas, now)})...)
	}
	if len(items) != 1 || items[0].From != 2 || items[0].To != 5 || items[0].Bound.String() != "signal/qps" {
		t.Errorf("got %+v", items)
	}
}

func TestWhatIsNoLongerServedIsForgotten(t *testing.T) {
	now := time.Unix(1e9, 0)
	st := decided("web", 5, now)
	var tr tracker
	tr.look(now, []*status.Summary{st})
	tr.scalings = []scaling{{Scaling: manifest.Scaling{From: 5, To: 9}, object: st.Object, at: now}}
	if items := tr.look(now.Add(keepFor+time.Second), nil); len(items)+len(tr.objects)+len(tr.scalings) > 0 {
		t.Errorf("reported %v, and kept %+v", items, tr)
	}
}

// BenchmarkLook is what each second costs with 10,000 objects, beside deciding for them once.
func BenchmarkLook(b *testing.B) {
	now, statuses := time.Unix(1e9, 0), make([]*status.Summary, 10_000)
	for i := range statuses {
		statuses[i] = decided(fmt.Sprint("web-", i), 5, now)
	}
	b.Run("look", func(b *testing.B) {
		for t := (tracker{interval: time.Second}); b.Loop(); now = now.Add(time.Second) {
			t.look(now, statuses)
		}
	})
	b.Run("decide", func(b *testing.B) {
		for b.Loop() {
			for _, st := range statuses {
				decide.Decide(st.Policy, st.Observation)
			}
		}
	})
}
