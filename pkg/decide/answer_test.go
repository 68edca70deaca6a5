package decide_test

import (
	"testing"

	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/keda"
)

var (
	stayAt20  = decide.Answer{Value: 20, Active: true}
	onlyError = decide.Answer{NoValue: true, NoActivity: true}

	lowFallback = keda.Spec{Fallback: 3, FallbackLowers: true}
	paused      = keda.Spec{Pause: keda.Pause{All: true, Replicas: new(0)}}
)

func TestWhatKEDAIsToldOfADecision(t *testing.T) {
	for name, c := range map[string]struct {
		keda                              keda.Spec
		shadow, unread, stale, takingOver bool
		want                              decide.Answer
	}{
		"a good reading":                  {want: decide.Answer{Value: 40, Active: true}},
		"no reading":                      {unread: true, want: decide.Answer{Value: 20, Active: true, NoValue: true}},
		"no reading, and a low fallback":  {unread: true, keda: lowFallback, want: stayAt20},
		"no reading during an election":   {unread: true, takingOver: true, want: stayAt20},
		"a shadow":                        {shadow: true, want: stayAt20},
		"a shadow with no reading":        {shadow: true, unread: true, want: stayAt20},
		"a shadow beside another trigger": {shadow: true, keda: keda.Spec{Others: keda.ExternalOthers}},
		"a shadow beside only cpu, which KEDA would keep active": {
			shadow: true, keda: keda.Spec{Others: keda.OnlyResources}, want: decide.Answer{Active: true},
		},
		"a shadow that a formula passes": {shadow: true, keda: keda.Spec{Others: keda.ExternalOthers, Formula: true}, want: stayAt20},
		"a pause at 0":                   {keda: paused, want: stayAt20},
		"a pause that has ended unseen":  {keda: paused, stale: true, want: onlyError},
		"a shadow's pause, ended unseen": {keda: paused, stale: true, shadow: true, want: stayAt20},
	} {
		p, o := byHand()
		p.Shadow = c.shadow
		o.KEDA = c.keda
		o.TakingOver = c.takingOver
		o.Target.Frozen = c.keda.Pause.All
		o.Target.Stale = c.stale
		if c.unread {
			o.Readings[0] = decide.Reading{}
		}
		d := decide.Decide(p, o)
		if d.Answer() != c.want {
			t.Errorf("%s: got %+v, want %+v", name, d.Answer(), c.want)
		}
	}
}

func TestWhatKEDAIsToldWithNoDecision(t *testing.T) {
	others := keda.Spec{Others: keda.ExternalOthers}
	for name, c := range map[string]struct {
		trigger decide.Undecided
		keda    keda.Spec
		want    decide.Answer
	}{
		"a broken policy":                {want: onlyError},
		"and a low fallback":             {keda: lowFallback, want: stayAt20},
		"and a metricType of Value":      {decide.Undecided{ValuePerPod: true}, lowFallback, decide.Answer{Value: 1, Active: true}},
		"no target":                      {decide.Undecided{TargetUnknown: true}, lowFallback, onlyError},
		"a broken shadow":                {decide.Undecided{Shadow: true}, keda.Spec{}, stayAt20},
		"a shadow with no target":        {decide.Undecided{Shadow: true, TargetUnknown: true}, keda.Spec{}, onlyError},
		"the same, with another trigger": {decide.Undecided{Shadow: true, TargetUnknown: true}, others, decide.Answer{}},
	} {
		_, o := byHand()
		o.KEDA = c.keda
		got := c.trigger.Answer(&o)
		if got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestAnObservationThatFailedHoldsTheCount(t *testing.T) {
	p, given := byHand()
	o, err := decide.Observe(p, noon, given.HPA, 8, map[string]float64{"typo": 1})
	if err == nil {
		t.Fatal("a reading that the policy does not have was accepted")
	}
	got := decide.Decide(p, o).Desired
	if got != 8 {
		t.Errorf("got %d replicas, want the 8 that run", got)
	}
}
