package parse_test

import (
	"fmt"
	"log"
	"time"

	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/hpa"
	"github.com/headroom/headroom/pkg/parse"
)

// From a policy's YAML to a decision.
func Example() {
	p, err := parse.Policy(`
signals:
  - {name: orders, backlog: sum(orders_lag), arrivalRate: 800, perReplica: 100, drainWithin: 10m}
budgets:
  - {name: db, capacity: 3600, accesses: 3, classes: [{name: poison, share: 2%, factor: 3}]}`)
	if err != nil {
		log.Fatal(err)
	}
	o, err := decide.Observe(p, time.Now(), hpa.Spec{Min: 1, Max: 100}, 8, map[string]float64{"orders": 240_000})
	if err != nil {
		log.Fatal(err)
	}
	d := decide.Decide(p, o)
	fmt.Println(d.Desired, "replicas, bound by", d.Bound)
	for _, w := range d.Warnings {
		fmt.Printf("%s: %s\n", w.Kind, w)
	}
	// Output:
	// 11 replicas, bound by budget/db
	// slow-drain: orders drains in 13m20s, not the 10m asked for: db would need 3,744 accesses/s
}

// Each decision leaves a Memory for the next, which is how scaleDown waits.
func Example_overTime() {
	p, err := parse.Policy(`{scaleDown: {for: 2m}, signals: [{name: qps, total: "sum(rate(requests[1m]))", perReplica: 100}]}`)
	if err != nil {
		log.Fatal(err)
	}
	var last decide.Decision
	now := time.Now()
	for _, qps := range []float64{1000, 200, 200, 200} {
		o, err := decide.Observe(p, now, hpa.Spec{Min: 1, Max: 100}, last.Desired, map[string]float64{"qps": qps})
		if err != nil {
			log.Fatal(err)
		}
		o.Memory = last.Memory
		last, now = decide.Decide(p, o), now.Add(time.Minute)
		fmt.Println(last.Desired, last.Bound)
	}
	// Output:
	// 10 signal/qps
	// 10 scaleDown
	// 10 scaleDown
	// 2 signal/qps
}

// Members of a shared budget are decided together.
func ExamplePlatform_Policy() {
	platform, err := parse.Config(`budgets: [{name: db, capacity: 1000, members: [{name: pay, priority: 1}, {name: "*"}]}]`)
	if err != nil {
		log.Fatal(err)
	}
	var objects []decide.Object
	for _, name := range []string{"pay", "mail"} {
		p, err := platform.Policy(parse.Owner{Namespace: "shop", Name: name},
			`{signals: [{name: qps, total: 700, perReplica: 100}], budgets: [{name: db, accesses: 1}]}`)
		if err != nil {
			log.Fatal(err)
		}
		o, err := decide.Observe(p, time.Now(), hpa.Spec{Min: 1, Max: 100}, 1, nil)
		if err != nil {
			log.Fatal(err)
		}
		objects = append(objects, decide.Object{Key: "shop/" + name, Policy: p, Observation: o})
	}
	for i, d := range decide.Together(objects) {
		fmt.Println(objects[i].Key, d.Desired)
	}
	// Output:
	// shop/pay 7
	// shop/mail 3
}

func ExamplePolicy_error() {
	_, err := parse.Policy(`signals: [{name: qps, total: 400, perReplica: 0, headrom: 30%}]`)
	fmt.Println(err)
	// Output:
	// signals[0].perReplica: must be above 0
	// signals[0].headrom: unknown key; did you mean headroom?
}
