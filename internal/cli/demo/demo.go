// Package demo plays three hard evenings against the real scaler, with a simulated cluster on a fast clock.
package demo

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/internal/sim/report"
	"github.com/headroom/headroom/internal/sim/trace"
	"github.com/headroom/headroom/internal/text/format"
)

// Every act covers the same time, so that they can also be played at once.
var curtain = time.Date(2026, 11, 11, 19, 48, 0, 0, time.UTC)

const length = 36 * time.Minute

// An act is one object, and the load that it meets.
type act struct {
	object  string
	title   string
	story   string
	traces  map[string]trace.Trace
	values  map[string]float64
	outcome func(headroom, keda *sim.Run) string
}

// script is the demo's acts, in order.
var script = []act{{
	object: "shop/checkout",
	title:  "The promo",
	story:  "At 20:00 the load goes from 1,800 to 4,000 requests/s in 90s. A replica takes 6m to start.",
	traces: map[string]trace.Trace{"qps": rise(1800, 4000)},
	outcome: func(headroom, keda *sim.Run) string {
		return format.Sprintf("headroom opens the window early enough for its replicas to be serving at 20:00, and loses %v requests.\n"+
			"KEDA's cron trigger opens at 20:00, and loses %v. Moved earlier by hand, it would do as well.", lost(headroom), lost(keda))
	},
}, {
	object: "shop/orders",
	title:  "The poisoned backlog",
	story:  "240,000 events wait, and one in ten is tried three times. The database is safe up to 3,600 accesses/s.",
	values: map[string]float64{"orders": 240000},
	outcome: func(headroom, keda *sim.Run) string {
		return format.Sprintf("headroom stops at the %v that the database can bear, and drains the queue in %v.\n"+
			"KEDA goes to %v, overloads the database for %v, and takes %v.",
			format.Replicas(headroom.PeakReplicas), headroom.Drain, keda.PeakReplicas, keda.Overdrawn, keda.Drain)
	},
}, {
	object: "shop/search",
	title:  "The start-up spike",
	story:  "At 20:00 the work grows from 5 cores to 7. Each new pod burns 2 cores more in its first minute.",
	traces: map[string]trace.Trace{"cpu": rise(5, 7)},
	outcome: func(headroom, keda *sim.Run) string {
		return format.Sprintf("headroom leaves warming pods out of the sum, and stops at %v.\n"+
			"KEDA's prometheus trigger takes their spike for load, and runs away to %v.", format.Replicas(headroom.PeakReplicas), keda.PeakReplicas)
	},
}}

// rise is a load that moves between two levels in the 90s after 20:00.
func rise(from, to float64) trace.Trace {
	eight := curtain.Add(12 * time.Minute)
	return trace.Trace{{Time: curtain, Value: from}, {Time: eight, Value: from}, {Time: eight.Add(90 * time.Second), Value: to}, {Time: curtain.Add(length), Value: to}}
}

func model() sim.Model {
	m := sim.DefaultModel()
	m.SpikeUsage = 2
	return m
}

func lost(run *sim.Run) (requests float64) {
	for _, rate := range run.Objects[0].Signals[0].Excess {
		requests += rate * model().Step.Seconds()
	}
	return requests
}

// Run plays each act, and writes what came of it.
func Run(ctx context.Context, w io.Writer) error {
	s, err := newStage(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	fmt.Fprintf(w, "Real:       the scaler, serving gRPC on %s and called through KEDA's own client.\n", s.address)
	fmt.Fprintf(w, "Simulated:  the clock, the load, Prometheus, the pods, the HPA, and stock KEDA's triggers.\n")

	for i, act := range script {
		c, err := s.play(ctx, act)
		if err != nil {
			return fmt.Errorf("%s: %w", act.title, err)
		}
		fmt.Fprintf(w, "\n\n%d. %s\n\n%s\n\n%s\n\n%s\n%s\n", i+1, act.title, indent(act.story, "  "),
			indent(s.triggers[act.object].Spec().Metadata["policy"], "  │ "), report.Outcome(c), indent(act.outcome(c.Headroom, c.KEDA), "  "))
	}
	_, err = fmt.Fprintln(w, "\n\nTo play your own policy on your own load: headroom simulate --help")
	return err
}

func indent(text, prefix string) string {
	return prefix + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+prefix)
}
