package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/leader"
	"github.com/headroom/headroom/pkg/decide"
)

// countingStore is an election that this replica has won, with a store that only counts the first save.
type countingStore struct {
	parts, bytes int
	records      []leader.Record
}

func (*countingStore) View() leader.View                      { return leader.View{Term: 1} }
func (*countingStore) Load(context.Context) ([][]byte, error) { return nil, nil }
func (*countingStore) Resume([]leader.Record)                 {}
func (c *countingStore) Records() []leader.Record             { return c.records }

func (c *countingStore) Save(_ context.Context, _ int, data []byte) error {
	c.parts, c.bytes = c.parts+1, c.bytes+len(data)
	return nil
}

// BenchmarkSavedState gives the size of one whole save of 10,000 objects. Each has a scaleDown wait of 10m over
// a load that walks at random, and one in ten has a budget.
func BenchmarkSavedState(b *testing.B) {
	c, err := config.Parse("")
	if err != nil {
		b.Fatal(err)
	}
	now, dice := time.Now(), rand.New(rand.NewPCG(1, 1))
	s := New(Options{Config: c, Now: func() time.Time { return now.Add(10 * time.Minute) }})
	for i := range 10_000 {
		o, policy := new(manifest.ScaledObject), "scaleDown: {for: 10m}\nsignals: [{name: qps, total: 1, perReplica: 100}]\n"
		if i%10 == 0 {
			policy += "budgets: [{name: db, capacity: 90000, accesses: 3}]"
		}
		o.Metadata.Namespace, o.Metadata.Name = fmt.Sprint("team-", i%100), fmt.Sprint("service-", i)
		o.Metadata.UID, o.Spec.ScaleTargetRef.Name = fmt.Sprintf("%016x-%016x", dice.Uint64(), dice.Uint64()), o.Metadata.Name
		o.Spec.Triggers = []manifest.TriggerSpec{{Type: "external", Metadata: map[string]string{"policy": policy}}}
		s.Apply(o)
	}
	for _, t := range s.registry.triggers("", "") {
		o, load := t.Observe(now), 2000.0
		for o.Readings = decide.Constants(t.Policy); o.Now.Before(s.now()); o.Now = o.Now.Add(15 * time.Second) {
			load *= 0.95 + 0.1*dice.Float64()
			o.Readings[0].Value = load
			d := decide.Decide(t.Policy, o)
			o.Memory, o.Target.Replicas, o.Target.Running = d.Memory, d.Desired, d.Desired
		}
		t.memory, t.rememberedAt = o.Memory, s.now()
	}

	var store *countingStore
	for b.Loop() {
		store = &countingStore{records: s.Records()}
		ctx, stop := context.WithCancel(b.Context())
		leader.New(leader.Options{Election: store, Store: store}).Run(ctx, stopAfterFirstSave{store, stop})
	}
	b.ReportMetric(float64(store.parts)/2, "parts") // Run saves as it starts, and again as it stops
	b.ReportMetric(float64(store.bytes)/2/1024, "KiB")
}

type stopAfterFirstSave struct {
	*countingStore
	stop func()
}

func (s stopAfterFirstSave) Records() []leader.Record {
	s.stop()
	return s.records
}
