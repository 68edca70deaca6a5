package sim

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim/trace"
)

const stepsPerMinute = 4

// served is a service whose pods count their own requests, and take six minutes to start.
func served(t *testing.T, headroom string, load trace.Trace) Object {
	text := "{startup: 6m, signals: [{name: qps, total: q, perReplica: 100, headroom: " + headroom + "}]}"
	o := object(t, text, map[string]trace.Trace{"qps": load})
	o.HPA.Min = 2
	o.Served = []string{"qps"}
	return o
}

func TestAnOutageLosesNothingWhenItEnds(t *testing.T) {
	for minutes := 5.0; minutes <= 50; minutes += 5 {
		o := served(t, "30%", sketch(0, 1790, 20, 1790, 20.01, 0, 20+minutes, 0, 20.01+minutes, 1790, 120, 1790))
		for _, o.Served = range [][]string{nil, {"qps"}} {
			c := simulate(t, o)
			if c.Headroom.Unserved > 0 || minutes >= 10 && c.KEDA.Unserved == 0 {
				t.Errorf("after %v minutes headroom loses %v, and KEDA %v", minutes, c.Headroom.Unserved, c.KEDA.Unserved)
			}
		}
	}
}

func TestALastingFallIsFollowedWithin75Minutes(t *testing.T) {
	for _, fallTakes := range []float64{0.01, 2, 5} {
		o := served(t, "30%", sketch(0, 1790, 20, 1790, 20+fallTakes, 350, 120, 350))
		replicas := simulate(t, o).Headroom.Objects[0].Replicas
		if replicas[75*stepsPerMinute] != 26 || replicas[95*stepsPerMinute] != 5 {
			t.Errorf("after a fall over %v minutes, the counts are %v", fallTakes, slices.Compact(replicas))
		}
	}
}

func TestALoadThatTriplesUnseenIsServedWithinFourStartups(t *testing.T) {
	for _, headroom := range []string{"0%", "10%", "20%"} {
		for _, pods := range []int{1, 2, 3, 5, 8, 9, 10, 13, 20, 26, 50, 100, 200} {
			load := 80 * float64(pods)
			o := served(t, headroom, sketch(0, load, 20, load, 20.01, 3*load, 90, 3*load))
			o.HPA.Min = pods
			run := simulate(t, o).Headroom.Objects[0]
			unserved := slices.Max(run.Signals[0].Excess[(20+4*6)*stepsPerMinute:])
			need := run.Replicas[len(run.Replicas)-1]
			if unserved > 0 || float64(run.PeakReplicas) > 2.5*3*load/100 || need > 3*load/80*1.12+1 {
				t.Errorf("%d pods with %s headroom still lose %v/s, and go %v", pods, headroom, unserved, slices.Compact(run.Replicas))
			}
		}
	}
}

func TestServedAppliesToKEDAToo(t *testing.T) {
	o := served(t, "0%", sketch(0, 1600, 20, 1600, 20.01, 4800, 90, 4800))
	o.HPA.Min = 20
	c := simulate(t, o)
	if c.KEDA.PeakReplicas != 20 || len(c.Notes) > 0 {
		t.Errorf("KEDA reaches %d replicas, with the notes %q", c.KEDA.PeakReplicas, c.Notes)
	}

	o.Served = nil
	c = compare(t, Scenario{Objects: []Object{o}, Duration: time.Hour}, Options{})
	if c.KEDA.PeakReplicas < 44 || !strings.Contains(strings.Join(c.Notes, "\n"), "add --served qps") {
		t.Errorf("KEDA reaches %d replicas, with the notes %q", c.KEDA.PeakReplicas, c.Notes)
	}
}

func TestAForecastLearnsOnlyWhatWasServed(t *testing.T) {
	const text = "{startup: 6m, signals: [{name: qps, total: q, perReplica: 100, forecast: true}]}"
	const twoDays = 2 * 24 * 60
	o := object(t, text, map[string]trace.Trace{"qps": sketch(0, 1600, twoDays+20, 1600, twoDays+20.01, 16000, twoDays+25, 16000)})
	o.HPA.Min = 20
	o.Served = []string{"qps"}
	c := compare(t, Scenario{Objects: []Object{o}, From: eight.Add(2 * day)}, Options{})
	if c.Headroom.PeakReplicas > 40 {
		t.Errorf("it asks for %d replicas, where no pod has reported more than 100/s", c.Headroom.PeakReplicas)
	}
}

func TestAServedLoadHasNoSeriesAtZero(t *testing.T) {
	o := served(t, "30%", sketch(0, 1790, 20, 1790, 20.01, 0, 120, 0, 120.01, 1790, 150, 1790))
	o.HPA.Min, o.KEDA.Polling, o.KEDA.Cooldown = 0, 30*time.Second, 5*time.Minute
	for run, want := range map[*Run]float64{simulate(t, o).Headroom: 26, simulate(t, o).KEDA: 0} {
		replicas := run.Objects[0].Replicas
		if replicas[len(replicas)-1] != want {
			t.Errorf("%s goes %v", run.Name, slices.Compact(replicas))
		}
	}
}
