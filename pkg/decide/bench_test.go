package decide_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/decide"
)

// tenfold reports what work on 10n takes in time and allocated bytes, over what work on n does.
// They take turns, so the machine's mood falls on both alike.
func tenfold(b *testing.B, n int, prepare func(n int) (work func())) {
	b.Helper()
	small, large := prepare(n), prepare(10*n)
	var took, bytes [2]float64
	measure := func(i, times int, work func()) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		start := time.Now()
		for range times {
			work()
		}
		took[i] += float64(time.Since(start)) / float64(times)
		runtime.ReadMemStats(&after)
		bytes[i] += float64(after.TotalAlloc-before.TotalAlloc) / float64(times)
	}
	for b.Loop() {
		measure(0, 100, small)
		measure(1, 10, large)
	}
	b.ReportMetric(took[1]/float64(b.N), "ns/op")
	b.ReportMetric(took[1]/took[0], "x-tenth-time")
	b.ReportMetric(bytes[1]/bytes[0], "x-tenth-bytes")
}

// BenchmarkTenfoldMembers divides one budget among 1,000 members, who ask for about twice what it has.
func BenchmarkTenfoldMembers(b *testing.B) {
	tenfold(b, 100, func(n int) func() {
		d, objects := dice{rand.New(rand.NewPCG(1, 1))}, make([]decide.Object, n)
		for i := range objects {
			const budget = "budgets: [{name: db, capacity: %d, members: [{priority: %d, weight: %d}]}]"
			platform := fmt.Sprintf(budget, 4000*n, d.IntN(2), d.between(1, 3))
			a := newApp(b, platform, fmt.Sprint("m", i), fmt.Sprintf(`
signals: [{name: q, backlog: %d, arrivalRate: %d, perReplica: 100, drainWithin: 10m}]
budgets: [{name: db, accesses: %d}]`, d.IntN(2_000_000), d.IntN(1500), d.between(1, 6)), d.between(1, 20), d.spec())
			objects[i] = decide.Object{Key: a.name, Policy: a.policy, Observation: a.observe(noon)}
		}
		return func() { decide.Together(objects) }
	})
}

// BenchmarkTenfoldPods decides for one target of 1,000 pods, on their CPU.
func BenchmarkTenfoldPods(b *testing.B) {
	tenfold(b, 100, func(n int) func() {
		a := newApp(b, "", "web", "signals: [{name: cpu, podUsage: 0, target: 0.8}]\nwarmup: 150s", n, promptHPA())
		o := a.observe(noon)
		o.Target.PodsKnown, o.Readings[0].Pods = true, map[string]float64{}
		for i := range n {
			name := fmt.Sprint("web-7c9f6d54b8-", i)
			o.Target.Pods = append(o.Target.Pods, decide.Pod{Name: name, Ready: true, Started: noon.Add(-time.Hour)})
			o.Readings[0].Pods[name] = 0.7
		}
		return func() { decide.Decide(a.policy, o) }
	})
}

// BenchmarkDecide makes one decision for the policy that most objects have. A simulation makes millions.
func BenchmarkDecide(b *testing.B) {
	a := newApp(b, "", "web", "signals: [{name: qps, total: 1800, perReplica: 100, headroom: 30%}]", 26, promptHPA())
	o := a.observe(noon)
	b.ReportAllocs()
	for b.Loop() {
		o.Memory = decide.Decide(a.policy, o).Memory
		o.Now = o.Now.Add(sync)
	}
}
