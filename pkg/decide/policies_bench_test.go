package decide_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/hpa"
	"github.com/headroom/headroom/pkg/parse"
)

// BenchmarkTheSlowestClimb decides for 128 floors that each take most of a day to reach, under 2,000 HPA policies.
func BenchmarkTheSlowestClimb(b *testing.B) {
	text := "windows:\n"
	for i := range 128 {
		text += fmt.Sprintf("- {name: w%d, start: 2030-01-01 00:00, duration: 1h, min: %d}\n", i, 5000+i)
	}
	p, err := parse.Policy(text)
	if err != nil {
		b.Fatal(err)
	}
	spec := hpa.Spec{Min: 1, Max: 10_000}.WithBehavior()
	spec.Behavior.Up.Policies = slices.Repeat([]hpa.Policy{{Value: 1, Period: time.Second}}, 2000)
	o, err := decide.Observe(p, noon, spec, 1, nil)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		decide.Decide(p, o)
	}
}
