package main

import (
	"fmt"
	"slices"
	"testing"
)

func TestTheExampleQueueIsSteadyAtAConstantLoad(t *testing.T) {
	example := textOf(t, "../../examples/queue.yaml")
	for _, arriving := range []int{10, 55, 150, 190} {
		for _, startup := range []string{"30s", "6m"} {
			day := counts(t, "headroom", example, "--duration", "24h", "--startup", startup,
				"--set", "mail=0", "--set", fmt.Sprint("mail.arrivalRate=", arriving))
			completed := 0
			for _, replicas := range day {
				completed += 20 * replicas
			}
			changes := slices.Compact(slices.Clone(day))
			if len(changes)-1 > 20 || completed < arriving*len(day) {
				t.Errorf("at %d/s with a startup of %s, the counts were %v", arriving, startup, changes)
			}
		}
	}
}
