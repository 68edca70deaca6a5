package e2e

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

// The tests in this file measure real work against the clock, so they do not run beside the others.

// A worker takes 5 events per second at 3 accesses each. The database's 190 accesses per second
// are then 12 workers, and 10 once a tenth of the events are tried three times.
const capacity = 190

const workerYAML = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  replicas: 1
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}, annotations: {%[2]s: worker}}
    spec:
      containers:
        - name: worker
          image: worker
          args: [-queue=%[1]s, -rate=5, "-address=$(POD_IP):8080", "-permitted-rate=%[5]s"]
          ports: [{name: metrics, containerPort: 8080}]
          env:
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: PGHOST, value: 127.0.0.1}
            - {name: PGPORT, value: "%[3]s"}
            - {name: PGUSER, value: postgres}
            - {name: PGDATABASE, value: %[4]s}
`

// shop is a database with the example worker's schema, and the consumers of its queues.
type shop struct {
	ns        *stack.Namespace
	postgres  *stack.Postgres
	database  string
	consumers []*stack.Workload
}

func openShop(t *testing.T, postgres *stack.Postgres, database string) *shop {
	t.Helper()
	postgres.SQL("postgres", "CREATE DATABASE %s", database)
	postgres.SQL(database, "CREATE EXTENSION pg_stat_statements;\n\\i '%s'", stack.Repo("examples/worker/schema.sql"))
	return &shop{ns: cluster.Namespace(t), postgres: postgres, database: database}
}

// consumer starts a Deployment of one worker on the queue of that name.
func (s *shop) consumer(queue, permittedRateURL string) *stack.Workload {
	s.ns.Apply(fmt.Sprintf(workerYAML, queue, stack.RunProgram, s.postgres.Port, s.database, permittedRateURL))
	w := s.ns.Watch("apps/v1", "Deployment", queue)
	s.consumers = append(s.consumers, w)
	return w
}

func (s *shop) sql(statements string, args ...any) string {
	return s.postgres.SQL(s.database, statements, args...)
}

func (s *shop) backlog(w *stack.Workload) string {
	return fmt.Sprintf(`max(worker_backlog{namespace=%q, queue=%q})`, s.ns.Name, w.Name)
}

func (s *shop) poisonShare(w *stack.Workload) string {
	events := fmt.Sprintf(`worker_events_total{namespace=%q, queue=%q`, s.ns.Name, w.Name)
	return fmt.Sprintf(`sum(rate(%[1]s, outcome="poison"}[15s])) / sum(rate(%[1]s}[15s]))`, events)
}

// waitForWorkers waits until the consumers have that many pods between them, all ready.
func (s *shop) waitForWorkers(want int) {
	s.ns.Eventually(func() error {
		var asked, pods, ready int
		for _, w := range s.consumers {
			asked, pods, ready = asked+w.Replicas(), pods+len(w.Pods()), ready+w.Ready()
		}
		if asked != want || pods != want || ready != want {
			return fmt.Errorf("%s has %d replicas, %d pods and %d ready, want %d", s.database, asked, pods, ready, want)
		}
		return nil
	})
}

// accesses returns how many statements PostgreSQL has run on the shop's tables, and the time of that count.
func (s *shop) accesses() (count, seconds float64) {
	_, err := fmt.Sscan(s.sql(`
		SELECT coalesce(sum(calls), 0), extract(epoch FROM clock_timestamp())
		FROM pg_stat_statements JOIN pg_database ON oid = dbid
		WHERE datname = current_database() AND query ~ 'shop[.]'`), &count, &seconds)
	s.ns.Must(err)
	return count, seconds
}

// meter starts counting accesses. What it returns gives their rate since.
func (s *shop) meter() (accessesPerSecond func() float64) {
	before, began := s.accesses()
	return func() float64 {
		after, ended := s.accesses()
		return (after - before) / (ended - began)
	}
}

// measure returns each shop's accesses per second over the same 15s.
func measure(shops ...*shop) []float64 {
	var meters []func() float64
	for _, s := range shops {
		meters = append(meters, s.meter())
	}
	time.Sleep(15 * time.Second)
	var rates []float64
	for _, meter := range meters {
		rates = append(rates, meter())
	}
	return rates
}

// keepsToBudget also has a lower limit, since workers that do nothing overdraw nothing.
func keepsToBudget(t *testing.T, accessesPerSecond, budget float64) {
	t.Helper()
	if accessesPerSecond > 1.05*budget || accessesPerSecond < 0.7*budget {
		t.Errorf("PostgreSQL counted %.0f accesses/s, want 70%% to 105%% of the budget of %.0f", accessesPerSecond, budget)
	}
}

func TestTwoConsumersKeepToOneDatabasesBudget(t *testing.T) {
	ns := cluster.Namespace(t)
	postgres := ns.Postgres()
	headroom := ns.Headroom("--config", ns.WriteFile("headroom.yaml", fmt.Sprintf(`
sources: [{name: prometheus, url: %q}]
budgets: [{name: shop-db, capacity: %d}]
`, cluster.Prometheus.URL, capacity)))

	// KEDA's trigger has only maxReplicaCount to keep to a budget with. It gets two tries: the same
	// maximum as headroom, at which either consumer can use the whole database, and a fixed half each.
	ours, same, halved := openShop(t, postgres, "headroom"), openShop(t, postgres, "keda"), openShop(t, postgres, "keda_halved")
	shops := []*shop{ours, same, halved}
	for _, queue := range []string{"orders", "refunds"} {
		for _, s := range shops {
			s.sql("CALL enqueue('%s', 15000)", queue)
		}
		w := ours.consumer(queue, "")
		w.Scale(stack.ScaledObject{Min: 1, Max: 12}, headroom.Trigger(`
signals:
  - {name: events, backlog: '%s', perReplica: 5, drainWithin: 1m}
budgets:
  - {name: shop-db, accesses: 3, classes: [{name: poison, share: '%s', factor: 3}]}
`, ours.backlog(w), ours.poisonShare(w)))
		for s, most := range map[*shop]int{same: 12, halved: 6} {
			w := s.consumer(queue, "")
			w.Scale(stack.ScaledObject{Min: 1, Max: most}, cluster.Prometheus.Trigger(s.backlog(w), 5*60))
		}
	}
	report := func(phase string) {
		rates := measure(shops...)
		for i, s := range shops {
			t.Logf("%s, %s: %d+%d workers, %.0f accesses/s, %+.0f%% on the budget", phase, s.database,
				s.consumers[0].Replicas(), s.consumers[1].Replicas(), rates[i], 100*(rates[i]/capacity-1))
		}
		keepsToBudget(t, rates[0], capacity)
	}

	ours.waitForWorkers(12)
	same.waitForWorkers(24)
	halved.waitForWorkers(12)
	report("no poison")

	for _, s := range shops {
		s.sql("UPDATE events SET quantity = 1000 WHERE id %% 10 = 0")
	}
	poisoned := time.Now()
	ours.waitForWorkers(10)
	t.Logf("headroom was down to 10 workers %v after the poison began", time.Since(poisoned).Round(time.Second))
	report("10% poison")
}

func TestDrainEndsWhenExplainSaid(t *testing.T) {
	ns := cluster.Namespace(t)
	s := openShop(t, ns.Postgres(), "shop")
	headroom := ns.Headroom()
	orders := s.consumer("orders", "")
	orders.Scale(stack.ScaledObject{Min: 1, Max: 30, ScaleDownWindow: 5 * time.Minute}, headroom.Trigger(`
signals: [{name: orders, backlog: '%s', perReplica: 5, drainWithin: 30s}]
budgets: [{name: db, capacity: %d, accesses: 3}]
`, s.backlog(orders), capacity))

	s.sql("CALL enqueue('orders', 4000)")
	s.waitForWorkers(12)
	decision, err := headroom.Explain(orders)
	ns.Must(err)
	asked := time.Now()
	if len(decision.Drains) != 1 {
		t.Fatalf("want one drain in %+v", decision)
	}
	ns.Eventually(func() error {
		if left := s.sql("SELECT count(*) FROM events"); left != "0" {
			return fmt.Errorf("%s events are left", left)
		}
		return nil
	})

	predicted, took := decision.Drains[0].DrainSeconds, time.Since(asked).Seconds()
	t.Logf("explain said %.1fs, and the drain took %.1fs", predicted, took)
	if math.Abs(took-predicted) > 0.15*predicted {
		t.Error("want them within 15%")
	}
	if placed := s.sql("SELECT count(*) FROM shop.orders"); placed != "4000" {
		t.Errorf("%s orders were placed, want 4000", placed)
	}
}

func TestWorkersObeyThePermittedRate(t *testing.T) {
	ns := cluster.Namespace(t)
	s := openShop(t, ns.Postgres(), "shop")
	headroom := ns.Headroom()
	s.sql("CALL enqueue('orders', 10000)")
	orders := s.consumer("orders", headroom.URL+"/v1/permitted-rate/"+s.ns.Name+"/orders")

	// Three workers at full speed would make 45 accesses per second, and two only 30.
	const budget = 36
	orders.Scale(stack.ScaledObject{Min: 1, Max: 30}, headroom.Trigger(`
signals: [{name: orders, backlog: '%s', perReplica: 5, drainWithin: 1m}]
budgets: [{name: db, capacity: %d, accesses: 3, rateLimited: true}]
`, s.backlog(orders), budget))
	s.waitForWorkers(3)
	orders.Stays(3) // by now every worker has asked again since the last one started

	rate := measure(s)[0]
	t.Logf("3 workers made %.1f accesses/s on a budget of %d", rate, budget)
	keepsToBudget(t, rate, budget)
}
