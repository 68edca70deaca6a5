package keda

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/hpa"
)

var (
	began    = time.Date(2026, 11, 11, 20, 0, 0, 0, time.UTC)
	inactive = Answer{}
	failed   = Answer{Failed: true}
	unknown  = Answer{Unknown: ExternalOthers}
	cpu      = Answer{Unknown: OnlyResources}
)

func asks(replicas float64) Answer { return Answer{Value: replicas, Active: true} }

// prompt is an HPA with no scale-down window.
func prompt(least, most int) hpa.Spec {
	h := hpa.Spec{Min: least, Max: most}.WithBehavior()
	h.Behavior.Down.Window = 0
	return h
}

// timeline returns the count after each of so many syncs, 15s apart.
func timeline(s Spec, h hpa.Spec, count, syncs int, answers ...Answer) (counts []int) {
	c := NewController(s, h, began)
	for i := range syncs {
		count = c.Sync(began.Add(time.Duration(i)*15*time.Second), count, count, answers...)
		counts = append(counts, count)
	}
	return counts
}

func TestController(t *testing.T) {
	const minute = time.Minute
	static := Spec{Fallback: 10, FallbackLowers: true, FallbackRaises: true, FailureThreshold: 2}
	ifHigher := Spec{Fallback: 10, FallbackRaises: true, FailureThreshold: 2}
	for name, c := range map[string]struct {
		spec    Spec
		least   int
		from    int
		answers []Answer
		want    []int
	}{
		"it wakes to one, and the HPA takes over": {Spec{}, 0, 0, []Answer{asks(8)}, []int{1, 5, 8}},
		"it wakes from idle to the minimum":       {Spec{Idle: new(0)}, 4, 0, []Answer{asks(6)}, []int{4, 6}},
		"with a minimum it leaves zero":           {Spec{}, 1, 0, []Answer{asks(8)}, []int{1, 5, 8}},
		"it sleeps after the cooldown":            {Spec{Cooldown: 45 * time.Second}, 0, 3, []Answer{inactive}, []int{1, 1, 1, 0}},
		"it sleeps only at a poll":                {Spec{Cooldown: minute / 2, Polling: minute}, 0, 1, []Answer{inactive}, []int{1, 1, 1, 1, 0}},
		"it idles under the minimum":              {Spec{Idle: new(0), Cooldown: minute / 2}, 4, 9, []Answer{inactive}, []int{4, 4, 0, 0}},
		"with a minimum it never sleeps":          {Spec{}, 2, 9, []Answer{inactive}, []int{2, 2}},

		"a pause keeps the count":        {Spec{Pause: Pause{All: true}}, 1, 3, []Answer{asks(9)}, []int{3}},
		"a pause can set the count":      {Spec{Pause: Pause{All: true, Replicas: new(0)}}, 1, 3, []Answer{asks(9)}, []int{0}},
		"paused scale-out wakes nothing": {Spec{Pause: Pause{ScaleOut: true}}, 0, 0, []Answer{asks(9)}, []int{0, 0}},
		"paused scale-out adds nothing":  {Spec{Pause: Pause{ScaleOut: true}}, 0, 3, []Answer{asks(9)}, []int{3, 3}},
		"paused scale-in never sleeps":   {Spec{Pause: Pause{ScaleIn: true}}, 0, 3, []Answer{inactive}, []int{3, 3}},

		"the highest trigger wins":             {Spec{}, 1, 4, []Answer{asks(2), asks(7)}, []int{7}},
		"an unknown trigger stops a fall":      {Spec{}, 0, 30, []Answer{inactive, unknown}, []int{30, 30}},
		"cpu stops a fall":                     {Spec{}, 1, 30, []Answer{inactive, cpu}, []int{30, 30}},
		"but not a sleep":                      {Spec{Cooldown: minute / 2}, 0, 30, []Answer{inactive, cpu}, []int{30, 30, 0}},
		"an unknown trigger allows a rise":     {Spec{}, 0, 30, []Answer{asks(40), unknown}, []int{40}},
		"an error holds the count":             {Spec{}, 0, 30, []Answer{failed}, []int{30, 30}},
		"a static fallback cuts":               {static, 1, 90, []Answer{failed}, []int{90, 90, 10}},
		"a fallback may only raise":            {ifHigher, 1, 90, []Answer{failed}, []int{90, 90, 90}},
		"a fallback raises after a threshold":  {ifHigher, 1, 6, []Answer{failed}, []int{6, 6, 10}},
		"a fallback of zero takes it to sleep": {Spec{FallbackLowers: true}, 0, 5, []Answer{failed}, []int{0}},
	} {
		t.Run(name, func(t *testing.T) {
			h := prompt(c.least, 100)
			if got := timeline(c.spec, h, c.from, len(c.want), c.answers...); !slices.Equal(got, c.want) {
				t.Errorf("the counts are %v, want %v", got, c.want)
			}
			if got, want := c.spec.Settle(h, c.from, c.from, c.answers...), c.want[len(c.want)-1]; got != want {
				t.Errorf("it settles at %d, want %d", got, want)
			}
		})
	}
}

func TestSettleIsWhereAControllerComesToRest(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 1))
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	for range 2000 {
		// On its way the HPA can stop within its tolerance of a value. headroom then changes the value, and this does not.
		h := hpa.Spec{Min: random.IntN(4), Max: 4 + random.IntN(60), Tolerance: new(0.0)}
		s := Spec{
			Polling: 30 * time.Second, Cooldown: 5 * time.Minute,
			Pause: Pause{All: oneIn(10), ScaleIn: oneIn(6), ScaleOut: oneIn(6)},
		}
		if h.Min > 0 && oneIn(3) {
			s.Idle = new(0)
		}
		if oneIn(3) {
			s.Fallback = 1 + random.IntN(20)
			s.FallbackLowers = oneIn(2)
			s.FallbackRaises = oneIn(2)
		}
		var answers []Answer
		for range 1 + random.IntN(2) {
			choices := []Answer{inactive, failed, unknown, cpu, asks(float64(1 + random.IntN(80)))}
			answers = append(answers, choices[min(random.IntN(6), 3)])
		}
		from := s.Unmoved(h, random.IntN(3)*random.IntN(30))

		counts := timeline(s, h, from, 60, answers...)
		if got, want := s.Settle(h, from, from, answers...), counts[len(counts)-1]; got != want {
			t.Fatalf("%+v with %+v, from %d on %+v: Settle gives %d, and a Controller %v", s, h, from, answers, got, counts)
		}
	}
}
